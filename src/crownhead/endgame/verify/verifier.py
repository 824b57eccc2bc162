"""Verification of tablebase files: their checksums, values and totals."""

import secrets
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.catalogue import Catalogue
from crownhead.endgame.format.dimensions import SIDE_CODE_COUNT
from crownhead.endgame.format.files import TablebaseFile
from crownhead.endgame.format.slices import Material, SideMaterial, list_successor_tables
from crownhead.endgame.format.values import WDL, select_metric
from crownhead.endgame.generate import costs
from crownhead.endgame.jobs import StopFlag, run_jobs
from crownhead.endgame.kernel_modules import BitParallelKernels, VerifierKernels
from crownhead.endgame.lru_cache import LruCache
from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.errors import FileError
from crownhead.rules.bitboard import BLACK, WHITE, Position
from crownhead.rules.compiled import kernels_for
from crownhead.rules.fen import format_fen
from crownhead.rules.ruleset import Rules

_MAX_CACHE_WORDS = 1 << 21
_Table = tuple[TablebaseFile, int]  # a file and the index of a table record in it


class Verifier:
    """A verifier of the materials in `paths`. With `sample`, it checks about that many values, uniformly."""

    def __init__(
        self, rules: Rules, catalogue: Catalogue, paths: Mapping[Material, Path], sample: int | None
    ) -> None:
        self._rules = rules
        self._catalogue = catalogue
        self._kernels = kernels_for(self._rules, VerifierKernels)
        self._files: dict[Path, TablebaseFile] = {}
        self.faults: list[str] = []
        for path in (path for path in catalogue.files if path in paths.values()):
            try:
                self._files[path] = TablebaseFile(path)
                self._files[path].check()
            except FileError as error:
                self.faults.append(str(error))
        if self.faults:
            self._files.clear()
        self.byte_count = sum(file.size for file in self._files.values())
        tables: dict[tuple[SideMaterial, SideMaterial], _Table] = {}
        for file in self._files.values():
            tables |= {
                file.get_sides(table_index): (file, table_index) for table_index in range(len(file.records))
            }
        self._tables: list[_Table] = []
        for material, path in paths.items() if self._files else ():
            expected_tables = [
                sides for table_slice in material.list_slices(rules) for sides in table_slice.tables
            ]
            if all(sides in tables for sides in expected_tables):
                self._tables += [tables[sides] for sides in expected_tables]
            else:
                self.faults.append(f"{path}: tables are missing")
        total_positions = sum(map(_count_positions, self._tables))
        self._sample_fraction = sample / total_positions if sample and sample < total_positions else None
        self.position_count = sum(map(self._count_positions_to_check, self._tables))

    def run(self, workers: int, memory: int | None, on_checked: Callable[[int], object]) -> int:
        """Check the tables, append to `faults`, and return the number of positions checked.

        `on_checked` is called with the position count of each completed table.
        """
        if self.faults:
            return 0
        budget = costs.choose_memory_budget(memory, costs.BASE_MEMORY, workers)
        cache = LruCache(budget - costs.BASE_MEMORY)
        faults: dict[int, str] = {}

        def should_decode(table_index: int) -> bool:
            return not self._sample_fraction and not self._tables[table_index][0].has_distances

        def estimate_bytes(table_index: int) -> int:
            file, record = self._tables[table_index]
            sides = file.get_sides(record)
            return sum(
                costs.count_plane_bytes(*table)
                for table in [sides, *list_successor_tables(*sides, self._rules)]
            )

        def check_table(table_index: int, stop: StopFlag) -> None:
            table = self._tables[table_index]
            result = np.zeros(1, self._kernels.CHECK_RESULT)
            if should_decode(table_index):
                self._check_planes(table, cache, stop, result)
            else:
                self._check_by_probing(table, stop, result)
            if fault := self._describe_fault(table, result[0]):
                faults[table_index] = fault

        run_jobs(
            dict.fromkeys(range(len(self._tables)), ()),
            check_table,
            workers,
            lambda table_index, _: on_checked(self._count_positions_to_check(self._tables[table_index])),
            lambda table_index: estimate_bytes(table_index) / budget if should_decode(table_index) else 0,
        )
        self.faults += [faults[table_index] for table_index in sorted(faults)]
        return self.position_count

    def _count_positions_to_check(self, table: _Table) -> int:
        return (
            max(1, round(_count_positions(table) * self._sample_fraction))
            if self._sample_fraction
            else _count_positions(table)
        )

    def _check_by_probing(self, table: _Table, stop: StopFlag, result: NDArray[Any]) -> None:
        file, table_index = table
        mover, other = file.get_sides(table_index)
        metric = select_metric(mover.pieces + other.pieces) if file.has_distances else WDL
        reader = TablebaseReader(self._rules, list(self._files.values()), cached=not self._sample_fraction)
        sets = (
            mover.list_men_sets(BLACK),
            other.list_men_sets(WHITE),
            mover.list_king_sets(BLACK),
            other.list_king_sets(WHITE),
        )
        probe_cache = np.zeros(
            min(2 << self._count_positions_to_check(table).bit_length(), _MAX_CACHE_WORDS), np.int64
        )
        probe_cache[0] = secrets.randbits(63)
        sample_size = self._count_positions_to_check(table) if self._sample_fraction else 0
        if _count_positions(table):
            self._kernels.check_by_probing(
                reader.context, *sets, probe_cache, metric, sample_size, stop.address, result.ctypes.data
            )

    def _check_planes(self, table: _Table, cache: LruCache, stop: StopFlag, result: NDArray[Any]) -> None:
        solver = kernels_for(self._rules, BitParallelKernels).BitParallelSolver(
            self._rules,
            lambda table_slice: TablebaseFile(self._catalogue.current_format_paths[table_slice.material]),
            cache,
        )
        mover, other = table[0].get_sides(table[1])
        children = {
            sides: solver.get_planes(*sides, stop)
            for sides in list_successor_tables(mover, other, self._rules)
        }
        tables = np.zeros((SIDE_CODE_COUNT * SIDE_CODE_COUNT, 2), np.int64)
        for (next_mover, next_other), child in children.items():
            tables[next_mover.code * SIDE_CODE_COUNT + next_other.code] = child.ctypes.data, child[0].nbytes
        planes = solver.get_planes(mover, other, stop)
        placements = (
            solver.get_placement_table(mover).get_bitboards(BLACK),
            solver.get_placement_table(other).get_bitboards(WHITE),
        )
        crowning = self._rules.crowning_mask
        result_address = result.ctypes.data
        self._kernels.check_planes(
            planes.ctypes.data, *placements, other.code, tables, crowning, stop.address, result_address
        )

    def _describe_fault(self, table: _Table, result: Any) -> str | None:
        file, table_index = table
        record = file.records[table_index]
        mover, other = file.get_sides(table_index)
        location = f"{file.path}, table {mover.name}-{other.name}"
        if result["fault_count"]:
            own, opponent, kings = result["last_fault"].tolist()
            fen = format_fen(Position(own, opponent, kings, BLACK), self._rules.notation)
            return f"{location}: {result['fault_count']:,} values disagree with their successors, as at {fen}"
        counts_match = (result["counts"] == record["counts"]).all()
        if self._sample_fraction or (counts_match and result["longest_win"] == record["longest_win"]):
            return None
        return f"{location}: the stored totals disagree with the positions"


def _count_positions(table: _Table) -> int:
    file, table_index = table
    return int(file.records[table_index]["counts"].sum())
