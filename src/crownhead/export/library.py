"""The export of the engine as a shared library, for a C program or for CheckerBoard."""

import math

from crownhead.errors import InvalidArgumentError
from crownhead.export.embedded_data import build_embedded_data
from crownhead.export.license import build_license_file
from crownhead.export.linking import COMMON_SOURCES, SOURCE_DIRECTORY, link_binary
from crownhead.export.targets import Target
from crownhead.rules.ruleset import Rules

# CheckerBoard numbers the squares of Czech draughts incorrectly, and has no 10x10 board.
_CHECKERBOARD_VARIANTS = ("english", "italian", "spanish", "russian", "brazilian", "pool")


def build_library_files(rules: Rules, target: Target) -> dict[str, bytes]:
    """Return the library, its header, an example and the licence, keyed by file name."""
    binaries = _link_shared_library(rules, target, f"crownhead-{rules.name}", [])
    sources = {name: (SOURCE_DIRECTORY / name).read_bytes() for name in ("crownhead.h", "example.c")}
    return binaries | sources | build_license_file()


def build_checkerboard_files(rules: Rules, target: Target) -> dict[str, bytes]:
    """Return a CheckerBoard engine and its licence, keyed by file name."""
    if rules.name not in _CHECKERBOARD_VARIANTS:
        raise InvalidArgumentError(
            f"CheckerBoard cannot play {rules.title}: choose one of {', '.join(_CHECKERBOARD_VARIANTS)}"
        )
    name = f"crownhead-{rules.name}64"  # the names of engines for 64-bit CheckerBoard end in 64
    file_name = target.file_name_pattern.format(name)
    binary = _link_shared_library(rules, target, name, ["checkerboard.c"])[file_name]
    # Engines for several variants share CheckerBoard's directory, so no file name may be common to them.
    return {file_name: binary} | build_license_file(name)


def _link_shared_library(
    rules: Rules, target: Target, name: str, extra_sources: list[str]
) -> dict[str, bytes]:
    flags = ["-shared"]
    if "macos" in target.name:
        flags.append(f"-Wl,-install_name,@rpath/{target.file_name_pattern.format(name)}")
    sources = [*COMMON_SOURCES, "native.c", *extra_sources]
    return link_binary(rules, build_embedded_data(rules, math.inf), target, name, sources, flags)
