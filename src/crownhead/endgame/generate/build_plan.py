"""The remaining work of a build."""

import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from crownhead.endgame.format.files import CorruptFileError, TablebaseFile, get_file_path, get_slice_path
from crownhead.endgame.format.slices import Material
from crownhead.endgame.generate import costs
from crownhead.endgame.results import Estimate
from crownhead.errors import FileError
from crownhead.rules.ruleset import Rules

_DISK_MARGIN = 1.1


class BuildPlan:
    """The slices to solve and the materials to merge, in dependency order. `paths` lists the output files.

    With `check_blocks`, every block of each existing file is validated, and a corrupt file logs a warning.
    """

    def __init__(
        self, directory: Path, rules: Rules, materials: Sequence[Material], *, check_blocks: bool
    ) -> None:
        self.directory = directory
        self.rules = rules
        self.materials = materials
        self._check_blocks = check_blocks
        self.paths = [get_file_path(directory, rules, material.name) for material in materials]
        self.unmerged = [
            material
            for material, path in zip(materials, self.paths, strict=True)
            if not self._is_file_valid(path)
        ]
        # Version 1 files suffice if they cover the whole request, but a build cannot use them as input.
        version_1_paths = [
            get_file_path(directory, rules, str(pieces)) for pieces in range(2, materials[-1].pieces + 1)
        ]
        if self.unmerged and all(map(self._is_file_valid, version_1_paths)):
            self.paths = version_1_paths
            self.unmerged = []
        slices = (table_slice for material in self.unmerged for table_slice in material.list_slices(rules))
        self.unsolved = [
            table_slice
            for table_slice in slices
            if not self._is_file_valid(get_slice_path(directory, rules, table_slice))
        ]

    def estimate(self, workers: int, memory: int | None) -> Estimate:
        """Return the remaining cost. Raise an error if the build exceeds `memory` or the installed memory."""
        if not self.unsolved:
            return Estimate(0, 0.0, 0, 0)
        memory_needs = [costs.estimate_memory(table_slice, self.rules) for table_slice in self.unsolved]
        budget = costs.choose_memory_budget(memory, costs.BASE_MEMORY + max(memory_needs), workers)
        available_bytes = budget - costs.BASE_MEMORY
        seconds = sum(
            costs.estimate_seconds(table_slice, self.rules) / min(workers, available_bytes // memory_need)
            for table_slice, memory_need in zip(self.unsolved, memory_needs, strict=True)
        )
        disk_bytes = costs.estimate_disk_bytes(self.unsolved, self.rules)
        return Estimate(
            sum(table_slice.position_count for table_slice in self.unsolved), seconds, disk_bytes, budget
        )

    def check_disk_space(self) -> None:
        """Raise `FileError` if the disk is too small. Merging a material temporarily doubles its size."""
        if not self.unmerged:
            return
        largest_material_bytes = max(
            costs.estimate_disk_bytes(material.list_slices(self.rules), self.rules)
            for material in self.unmerged
        )
        required_bytes = _DISK_MARGIN * (
            costs.estimate_disk_bytes(self.unsolved, self.rules) + largest_material_bytes
        )
        if (free_bytes := shutil.disk_usage(self.directory).free) < required_bytes:
            raise FileError(
                f"this build needs {required_bytes / 1e6:,.0f} MB more in {self.directory}, and its disk has "
                f"{free_bytes / 1e6:,.0f} MB free. Free disk space, "
                "or set CROWNHEAD_HOME to a directory on another disk"
            )

    def _is_file_valid(self, path: Path) -> bool:
        if not path.exists():
            return False
        try:
            file = TablebaseFile(path)
            if self._check_blocks:
                file.check()
        except CorruptFileError as error:
            if self._check_blocks:
                logging.getLogger("crownhead").warning(
                    "%s is damaged (%s), and will be built again.", path, error.cause
                )
            return False
        return True
