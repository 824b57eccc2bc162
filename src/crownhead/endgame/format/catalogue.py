"""Discovery of the tablebase files in a directory and in the package, without opening them."""

import contextlib
import os
from pathlib import Path

from crownhead.endgame.format.dimensions import MAX_PIECES
from crownhead.endgame.format.files import PACKAGED_DIRECTORY, get_file_path
from crownhead.endgame.format.slices import Material, list_materials
from crownhead.rules.ruleset import Rules


class Catalogue:
    """The available files. `paths` maps each material to its file, if all its successors are available too.

    A current-format file in `directory` takes precedence, then a version 1 file, then the packaged file.
    """

    def __init__(self, directory: Path, rules: Rules) -> None:
        self._rules = rules
        self.paths: dict[Material, Path] = {}
        self.current_format_paths: dict[Material, Path] = {}
        """Like `paths`, but excluding files of format version 1."""
        built_names = _list_file_names(directory)
        packaged_names = _list_file_names(PACKAGED_DIRECTORY)
        for material in list_materials(MAX_PIECES, MAX_PIECES, rules):
            name = f"{rules.name}-{material.name}.edb"
            version_1_name = f"{rules.name}-{material.pieces}.edb"
            source_directory = (
                directory if name in built_names else PACKAGED_DIRECTORY if name in packaged_names else None
            )
            if (not source_directory and version_1_name not in built_names) or not material.get_successors(
                rules
            ) <= self.paths.keys():
                continue
            if source_directory:
                self.paths[material] = self.current_format_paths[material] = source_directory / name
            if version_1_name in built_names and source_directory is not directory:
                self.paths[material] = get_file_path(directory, rules, str(material.pieces))

    @property
    def files(self) -> list[Path]:
        """The distinct paths, with version 1 files first."""
        current_paths = set(self.current_format_paths.values())
        return sorted(dict.fromkeys(self.paths.values()), key=current_paths.__contains__)

    @property
    def complete_pieces(self) -> int:
        """The largest piece count for which every position is available."""
        missing = (
            material
            for material in list_materials(MAX_PIECES, MAX_PIECES, self._rules)
            if material not in self.paths
        )
        return min((material.pieces for material in missing), default=MAX_PIECES + 1) - 1


def _list_file_names(directory: Path) -> set[str]:
    with contextlib.suppress(OSError):
        return set(os.listdir(directory))
    return set()
