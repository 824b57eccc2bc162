"""The driver of the bit-parallel solver, which solves slices and decodes their successor tables."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.encoder import DISTANCE_CODE_COUNT, DONT_CARE, encode_values
from crownhead.endgame.format.files import Table, TablebaseFile
from crownhead.endgame.format.slices import SideMaterial, Slice, count_indices
from crownhead.endgame.format.values import DTZ, WIN, select_metric
from crownhead.endgame.generate.bit_parallel.capture_sets import CaptureSets
from crownhead.endgame.generate.bit_parallel.flying_kings import FlyingKingMoveTable
from crownhead.endgame.generate.bit_parallel.jumps import apply_jumps, reset_lower_priorities
from crownhead.endgame.generate.bit_parallel.placements import (
    KING_STEPS,
    MEN_STEPS,
    PlacementTable,
    Planes,
    allocate_planes,
)
from crownhead.endgame.generate.bit_parallel.steps import apply_steps, solve_tiles
from crownhead.endgame.generate.bit_parallel.streams import decode_wdl, encode_wdl, fill_with_losses
from crownhead.endgame.jobs import StopFlag
from crownhead.endgame.lru_cache import LruCache
from crownhead.rules.ruleset import Rules


class BitParallelSolver:
    """A thread-safe solver. `open_slice_file` returns the file that contains a solved slice."""

    def __init__(
        self, rules: Rules, open_slice_file: Callable[[Slice], TablebaseFile], cache: LruCache
    ) -> None:
        self._rules = rules
        self._crowning = rules.crowning_mask
        self._open_slice_file = open_slice_file
        self._cache = cache

    def solve(self, table_slice: Slice, stop: StopFlag) -> list[Table]:
        """Return the tables of `table_slice`, whose successors must already be solved."""
        has_dtz = select_metric(table_slice.pieces) == DTZ
        planes = [self._init_planes(*sides, stop) for sides in table_slice.tables]
        planes += [planes[0].copy()] if len(planes) == 1 else []
        initial_planes = [side.copy() for side in planes] if has_dtz else []
        placement_tables = [self.get_placement_table(side_material) for side_material in table_slice]
        solve_tiles(
            planes,
            placement_tables,
            *self._get_internal_steps(table_slice, MEN_STEPS | KING_STEPS),
            stop.address,
        )
        distances = self._solve_dtz(table_slice, planes, initial_planes, stop) if has_dtz else []
        tables = []
        for side, (mover, other) in enumerate(table_slice.tables):
            stop.raise_if_set()
            wdl_stream, counts = encode_wdl(planes[side], placement_tables[side], placement_tables[1 - side])
            distance_stream = b""
            longest_win = 0
            if has_dtz:
                distance_stream = encode_values(distances[side], DISTANCE_CODE_COUNT)
                # As `int8`, `DONT_CARE` is -1, so it never determines the maximum.
                max_extra_moves = max(0, int(distances[side].view(np.int8).max()))
                longest_win = 2 * max_extra_moves + 1 if counts[WIN] else 0
            tables.append(Table(mover, other, wdl_stream, distance_stream, counts.tolist(), longest_win))
            self._cache.put((mover, other), planes[side])
        return tables

    def get_placement_table(self, side_material: SideMaterial) -> PlacementTable:
        return self._cache.get(side_material, lambda: PlacementTable(side_material))

    def get_planes(self, mover: SideMaterial, other: SideMaterial, stop: StopFlag) -> Planes:
        """Return the planes of a solved table, including the positions with a jump."""
        return self._cache.get((mover, other), lambda: self._decode_planes(mover, other, stop))

    def _get_capture_sets(self, side_material: SideMaterial, remainder: SideMaterial) -> CaptureSets:
        return self._cache.get(
            (side_material, remainder, CaptureSets),
            lambda: CaptureSets(side_material, self.get_placement_table(remainder), self._crowning),
        )

    def _decode_planes(self, mover: SideMaterial, other: SideMaterial, stop: StopFlag) -> Planes:
        planes = allocate_planes(mover, other)
        if not mover.pieces:
            planes.fill(0 if self._rules.blocked_side_wins else -1)
            return planes
        file = self._open_slice_file(Slice.from_sides(mover, other))
        records = file.records
        (table_index,) = np.flatnonzero((records["mover"] == mover.code) & (records["other"] == other.code))
        file.check(int(table_index))
        stream = int(file.addresses[table_index] + records["offsets"][table_index, 0])
        decode_wdl(planes, self.get_placement_table(mover), self.get_placement_table(other), stream)
        if self._rules.must_jump:
            self._apply_jumps(planes, mover, other, stop)
        return planes

    def _init_planes(self, mover: SideMaterial, other: SideMaterial, stop: StopFlag) -> Planes:
        """Return the planes of a table with only the moves that leave its slice applied."""
        planes = allocate_planes(mover, other)
        placement_tables = (self.get_placement_table(mover), self.get_placement_table(other))
        fill_with_losses(planes, *placement_tables)
        for side_material in mover.list_after_advance(self._rules):
            # Evict the table, since no other slice needs it soon.
            children = self._cache.pop((other, side_material))
            if children is None:
                children = self._decode_planes(other, side_material, stop)
            apply_steps(
                planes, *placement_tables, children, self._get_step_targets(mover, side_material, MEN_STEPS)
            )
            del children
        self._apply_jumps(planes, mover, other, stop)
        return planes

    def _apply_jumps(self, planes: Planes, mover: SideMaterial, other: SideMaterial, stop: StopFlag) -> None:
        placement_tables = self.get_placement_table(mover), self.get_placement_table(other)
        capture_sets = {
            remainder: self._get_capture_sets(other, remainder)
            for remainder in other.list_materials_after_capture(self._rules)
        }
        priorities = sorted({priority for sets in capture_sets.values() for priority in sets.priorities})
        for priority in priorities:
            remainders = [
                remainder for remainder in capture_sets if priority in capture_sets[remainder].priorities
            ]
            for remainder in remainders if priority > priorities[0] else ():
                reset_lower_priorities(planes, *placement_tables, capture_sets[remainder], priority)
            for remainder in remainders:
                stop.raise_if_set()
                sides = mover.list_after_jump(other.pieces - remainder.pieces, self._rules)
                children = {
                    side_material: self.get_planes(remainder, side_material, stop) for side_material in sides
                }
                apply_jumps(
                    planes,
                    (*placement_tables, self.get_placement_table(remainder)),
                    capture_sets[remainder],
                    priority,
                    children,
                )
                del children

    def _solve_dtz(
        self, table_slice: Slice, solved_planes: list[Planes], initial_planes: list[Planes], stop: StopFlag
    ) -> list[NDArray[np.uint8]]:
        """Return each side's DTZ array by solving the slice again, ply by ply, with man steps resolved."""
        placement_tables = [self.get_placement_table(side_material) for side_material in table_slice]
        for side, side_material in enumerate(table_slice):
            targets = self._get_step_targets(side_material, side_material, MEN_STEPS)
            apply_steps(
                initial_planes[side],
                placement_tables[side],
                placement_tables[1 - side],
                solved_planes[1 - side],
                targets,
            )
        distances = [
            np.full(count_indices(table_slice[side], table_slice[1 - side]), DONT_CARE, np.uint8)
            for side in range(2)
        ]
        if table_slice.first.kings or table_slice.second.kings:
            solve_tiles(
                initial_planes,
                placement_tables,
                *self._get_internal_steps(table_slice, KING_STEPS),
                stop.address,
                distances,
            )
        return distances

    def _get_internal_steps(
        self, table_slice: Slice, step_kinds: int
    ) -> tuple[list[NDArray[np.int32]], list[FlyingKingMoveTable | None]]:
        """Return each side's step targets within the slice, and its flying-king move table."""
        return [
            self._get_step_targets(side_material, side_material, step_kinds) for side_material in table_slice
        ], [self._get_flying_king_table(side_material.kings) for side_material in table_slice]

    def _get_flying_king_table(self, king_count: int) -> FlyingKingMoveTable | None:
        has_flying_kings = king_count and self._rules.flying_kings
        return (
            self._cache.get((king_count, FlyingKingMoveTable), lambda: FlyingKingMoveTable(king_count))
            if has_flying_kings
            else None
        )

    def _get_step_targets(
        self, side_material: SideMaterial, target_material: SideMaterial, step_kinds: int
    ) -> NDArray[np.int32]:
        return self._cache.get(
            (side_material, target_material, step_kinds),
            lambda: self.get_placement_table(side_material).list_step_targets(
                target_material, step_kinds, self._crowning
            ),
        )
