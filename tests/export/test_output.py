"""An export writes all of its files or none."""

import errno
import itertools
import os

import pytest

FILES = {"index.html": b"page", "crownhead.h": b"header", "static/site/a.js": b"script", "engine": b"code"}


@pytest.fixture(params=["web", "module", "library"])
def command(request, monkeypatch):
    monkeypatch.setattr("crownhead.export.module.build_module_files", lambda _: {})
    monkeypatch.setattr("crownhead.export.site.build_site_files", lambda *_, **__: FILES)
    monkeypatch.setattr("crownhead.export.package.build_package_files", lambda *_: FILES)
    monkeypatch.setattr("crownhead.export.library.build_library_files", lambda *_: FILES)
    return "export", request.param


def read_tree(directory):
    """Map every path to its content, or to False for a directory."""
    return {
        path.relative_to(directory).as_posix(): path.is_file() and path.read_bytes()
        for path in directory.rglob("*")
    }


def fill_disk(monkeypatch, function_name, successful_calls):
    original = getattr(os, function_name)
    call_counter = itertools.count()

    def call_or_fail(*arguments, **options):
        if next(call_counter) >= successful_calls:
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(*arguments, **options)

    monkeypatch.setattr(os, function_name, call_or_fail)


@pytest.mark.slow
@pytest.mark.parametrize(
    "old_files", [{}, {"index.html": b"old page", "engine": b"old code", "notes": b"mine"}]
)
@pytest.mark.parametrize(
    ("function_name", "successful_calls"), [("fsync", 0), ("fsync", 3), ("replace", 1), ("mkdir", 2)]
)
def test_full_disk_leaves_directory_unchanged(
    cli, command, tmp_path, old_files, function_name, successful_calls
):
    for name, content in old_files.items():
        (tmp_path / name).write_bytes(content)
    arguments = *command, tmp_path, *["--overwrite"] * bool(old_files)
    with pytest.MonkeyPatch.context() as patch:
        fill_disk(patch, function_name, successful_calls)
        run = cli(*arguments)
    assert run.status == 2
    assert "No space left on device" in run.err
    assert read_tree(tmp_path) == old_files

    assert cli(*arguments).status == 0
    assert read_tree(tmp_path) == old_files | FILES | {"static": False, "static/site": False}
