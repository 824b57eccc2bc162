"""`crownhead export`."""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.cli.output import print_json

if TYPE_CHECKING:
    from crownhead.rules.ruleset import Rules

group = typer.Typer(
    no_args_is_help=True, help="Export the engine as a web page, an npm package or a C library."
)

OutputDirectory = Annotated[Path, typer.Argument(help="The output directory.")]
VariantNames = Annotated[
    list[str] | None,
    typer.Option("--variant", help="A variant to include, english by default. It may be repeated."),
]


@group.command("web")
def export_web(
    directory: OutputDirectory,
    variant_names: VariantNames = None,
    games_path: Annotated[
        Path | None, typer.Option("--games", metavar="FILE", help="A PDN file of games to publish.")
    ] = None,
    puzzles_path: Annotated[
        Path | None,
        typer.Option("--puzzles", metavar="FILE", help="A PDN file of problems, with solutions, to publish."),
    ] = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write a static site, with the engine as a JavaScript module.

    Either all files are written or none is. With --json, the key files lists them.
    """
    from crownhead.export.club import read_club
    from crownhead.export.site import build_site_files

    variants = _get_variants(variant_names)
    club = read_club(variants, games_path, puzzles_path, encoding) if games_path or puzzles_path else None
    build_files = _create_module_builder(variants, functools.partial(build_site_files, club=club))
    _write_export(directory, build_files, "index.html", overwrite, as_json)


@group.command("module")
def export_module(
    directory: OutputDirectory,
    variant_names: VariantNames = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write the JavaScript engine alone, as a package for npm install.

    Either all files are written or none is. With --json, the key files lists them.
    """
    from crownhead.export.package import build_package_files

    build_files = _create_module_builder(_get_variants(variant_names), build_package_files)
    _write_export(directory, build_files, "package.json", overwrite, as_json)


@group.command("library")
def export_library(
    directory: OutputDirectory,
    variant: options.Variant = "english",
    target_name: Annotated[
        str | None,
        typer.Option(
            "--target",
            help="linux-x64, linux-arm64, windows-x64, macos-x64 or macos-arm64. By default, this platform.",
        ),
    ] = None,
    checkerboard: Annotated[
        bool, typer.Option("--checkerboard", help="Write a CheckerBoard engine, by default for Windows.")
    ] = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write a shared library, its header and an example.

    Either all files are written or none is. With --json, the key files lists them.
    """
    from crownhead.export.library import build_checkerboard_files, build_library_files
    from crownhead.export.targets import get_library_target
    from crownhead.rules.variants import get_rules

    rules = get_rules(variant)
    target = get_library_target(target_name or ("windows-x64" if checkerboard else None))
    if checkerboard:
        _write_export(directory, lambda: build_checkerboard_files(rules, target), None, overwrite, as_json)
    else:
        _write_export(
            directory, lambda: build_library_files(rules, target), "crownhead.h", overwrite, as_json
        )


def _get_variants(variant_names: list[str] | None) -> list[Rules]:
    from crownhead.rules.variants import get_rules

    return [get_rules(name) for name in dict.fromkeys(variant_names or ["english"])]


def _create_module_builder(
    variants: Sequence[Rules],
    package_module: Callable[[Sequence[Rules], Mapping[str, bytes]], dict[str, bytes]],
) -> Callable[[], dict[str, bytes]]:
    """Return a function that compiles `variants` and calls `package_module`."""
    from crownhead.export.module import build_module_files

    return lambda: package_module(variants, build_module_files(variants))


def _write_export(
    directory: Path,
    build_files: Callable[[], dict[str, bytes]],
    known_file_name: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Build and write an export. `known_file_name` is checked for a conflict before the slow build."""
    from crownhead import storage
    from crownhead.export.output import write_files

    with storage.lock_directory(directory):
        if known_file_name and not overwrite:
            storage.check_no_overwrite(directory / known_file_name)
        print("Compiling the engine for export.", file=sys.stderr)
        files = {directory / name: content for name, content in build_files().items()}
        if not overwrite:
            for path in files:
                storage.check_no_overwrite(path)
        write_files(files)
    if as_json:
        print_json({"files": [str(path) for path in files]})
    else:
        print(f"Wrote {len(files)} {'file' if len(files) == 1 else 'files'} in {directory}")
