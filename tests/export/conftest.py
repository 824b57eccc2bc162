import os

import pytest

from crownhead.rules.variants import get_rules

pytest.importorskip("ziglang")

# Each variant needs a compilation. Russian draughts covers flying kings and the endgame draw counters.
EXPORTED_VARIANTS = os.environ.get("CROWNHEAD_EXPORTED", "english russian").split()


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    return directory


@pytest.fixture(scope="session", params=EXPORTED_VARIANTS)
def variant(request):
    return request.param


@pytest.fixture(scope="session")
def module_directory(tmp_path_factory, get_module_files):
    return write_files(tmp_path_factory.mktemp("module"), get_module_files("english", *EXPORTED_VARIANTS))


@pytest.fixture(scope="session")
def library_directory(tmp_path_factory, variant):
    from crownhead.export.library import build_library_files
    from crownhead.export.targets import get_library_target

    return write_files(
        tmp_path_factory.mktemp("library"), build_library_files(get_rules(variant), get_library_target(None))
    )
