"""The results of positions without a jump, computed by fixed-point iteration.

Steps that leave the slice are applied once. Men never step backwards, so the slice divides into *tiles* (one
band of each side), which are solved from the most advanced to the least. Within a tile, each unresolved
position starts as a draw, and the two sides are updated alternately until no value changes. A tile usually
fits in the CPU cache.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.dimensions import STRIP_BITS, STRIP_SIZE
from crownhead.endgame.format.index import get_position_index
from crownhead.endgame.format.values import MAX_DISTANCE
from crownhead.endgame.generate.bit_parallel.flying_kings import FlyingKingMoveTable, gather_flying_steps
from crownhead.endgame.generate.bit_parallel.placements import (
    LINE_WORDS,
    PLACEMENT_TABLE,
    PlacementRecord,
    PlacementTable,
    Planes,
    allocate_transpose_buffer,
    get_line_address,
    get_strip_masks,
    mask_legal_and_quiet,
)
from crownhead.jit import (
    INT,
    VOID,
    allocate_aligned,
    cast_to_pointer,
    cast_to_record,
    find_lowest_bit,
    get_array_type,
    inline,
    kernel,
    load_flag,
    subroutine,
)
from crownhead.jit.records import create_dtype
from crownhead.jit.vector512 import (
    HALF_WORDS,
    VECTOR_BYTES,
    broadcast_halves,
    has_set_bits,
    load_vector,
    store_vector,
    swap_halves,
    transpose_bit_matrices,
)
from crownhead.rules.compiled import RULES


class _Side(Protocol):
    """The solver state of one side, for the positions with that side to move."""

    placement_table: int
    planes: int
    targets: int  # the address of the result of `PlacementTable.list_step_targets`
    target_width: int  # the row length of `targets`
    flying_moves: int  # the address of a `FlyingKingMoveTable`, or 0
    first_strip: int  # the first strip of the current tile
    strip_count: int  # the number of strips in the current tile
    initial_lines: int  # per line of the tile: its results before any step, and its quiet mask
    last_changed: int  # per strip of the tile: the last pass that changed it
    distances: int  # the address of the output array of win distances, or 0
    max_distance: int  # in plies; longer distances are clamped to it


_SIDE = create_dtype(_Side)
_FLYING_KINGS = RULES.flying_kings
_PASSES_PER_ROUND = 4  # when computing DTZ: each side's losses, then each side's wins


@inline
def _count_strip_rows(table: PlacementRecord, strip: int) -> int:
    return int(min(STRIP_SIZE, table.placement_count - (strip << STRIP_BITS)))


@subroutine
def _gather_steps(children: int, targets: int, width: int, strip: int, row_count: int, buffer: int) -> None:
    """Fill `buffer` with the best step results of `strip`, against the lines at `children`."""
    steps = cast_to_pointer(targets + 4 * width * (strip << STRIP_BITS), np.int32)
    for row in range(row_count):
        best_results = broadcast_halves(0, 0)
        for step_index in range(row * width, row * width + width):
            best_results |= load_vector(children + steps[step_index] * VECTOR_BYTES)
        store_vector(buffer + row * VECTOR_BYTES, swap_halves(best_results))
    for row in range(row_count, STRIP_SIZE):
        store_vector(buffer + row * VECTOR_BYTES, broadcast_halves(0, 0))


@kernel(VOID(INT, INT, INT, INT, INT, get_array_type(np.int32, 2), INT))
def _apply_steps(
    planes: int,
    mover_address: int,
    other_address: int,
    children: int,
    sentinel_index: int,
    targets: Any,
    buffer: int,
) -> None:
    mover = cast_to_record(mover_address, PLACEMENT_TABLE)
    other = cast_to_record(other_address, PLACEMENT_TABLE)
    for strip in range(mover.strip_count):
        row_count = _count_strip_rows(mover, strip)
        has_steps = False
        for row in range(row_count):
            has_steps |= targets[strip << STRIP_BITS | row, 0] != sentinel_index
        for other_strip in range(other.strip_count if has_steps else 0):
            lines = children + other_strip * (sentinel_index + 1) * VECTOR_BYTES
            _gather_steps(lines, np.int64(targets.ctypes.data), targets.shape[1], strip, row_count, buffer)  # type: ignore[arg-type]
            transpose_bit_matrices(buffer, row_count)
            for row in range(_count_strip_rows(other, other_strip)):
                placement = other_strip << STRIP_BITS | row
                _, quiet = mask_legal_and_quiet(get_strip_masks(mover, strip), other, placement)
                address = get_line_address(planes, other, strip, placement)
                store_vector(
                    address, load_vector(address) & ~(load_vector(buffer + row * VECTOR_BYTES) & quiet)
                )


@inline
def _count_band_rows(other: PlacementRecord) -> int:
    return int(min(other.strips_per_band << STRIP_BITS, other.placement_count))


@subroutine
def _init_tile(us: _Side, them: _Side) -> None:
    mover = cast_to_record(us.placement_table, PLACEMENT_TABLE)
    other = cast_to_record(them.placement_table, PLACEMENT_TABLE)
    first_placement = them.first_strip << STRIP_BITS
    for strip_offset in range(us.strip_count):
        cast_to_pointer(us.last_changed, np.int64)[strip_offset] = (
            _PASSES_PER_ROUND - 1 if us.distances else 0
        )
        masks = get_strip_masks(mover, us.first_strip + strip_offset)
        for row in range(min(_count_band_rows(other), other.placement_count - first_placement)):
            legal, quiet = mask_legal_and_quiet(masks, other, first_placement + row)
            address = get_line_address(us.planes, other, us.first_strip + strip_offset, first_placement + row)
            initial_lines = (
                us.initial_lines + 2 * (strip_offset * _count_band_rows(other) + row) * VECTOR_BYTES
            )
            store_vector(initial_lines, load_vector(address))
            store_vector(initial_lines + VECTOR_BYTES, quiet)
            initial_results = load_vector(address) & ~(quiet & broadcast_halves(-1, 0))
            # A win takes at least one ply, so the first loss passes must not see any wins.
            store_vector(
                address,
                initial_results | legal & broadcast_halves(0, -1) if us.distances else initial_results,
            )


@inline
def _record_win_distances(
    us: _Side, change: int, strip: int, placement: int, other_placement_count: int, extra_moves: int
) -> None:
    """Store `extra_moves` as the distance of each position set in the second half of the line at `change`."""
    width_bits = cast_to_record(us.placement_table, PLACEMENT_TABLE).width_bits
    distances = cast_to_pointer(
        us.distances + get_position_index(strip << STRIP_BITS, placement, other_placement_count, width_bits),
        np.uint8,
    )
    for word in range(HALF_WORDS):
        remaining_lanes = cast_to_pointer(change, np.int64)[HALF_WORDS + word]
        while remaining_lanes:
            distances[word << 6 | find_lowest_bit(remaining_lanes)] = min(extra_moves, us.max_distance // 2)
            remaining_lanes &= remaining_lanes - 1


@subroutine
def _update_tile(us: _Side, them: _Side, pass_index: int, buffer: int) -> bool:
    """Recompute one side's positions in the tile from the opponent's, and return whether any changed."""
    mover = cast_to_record(us.placement_table, PLACEMENT_TABLE)
    other = cast_to_record(them.placement_table, PLACEMENT_TABLE)
    win_pass_mask = -(pass_index >> 1 & 1)
    update_mask, oldest_relevant_pass = (
        (broadcast_halves(~win_pass_mask, win_pass_mask), pass_index - _PASSES_PER_ROUND)
        if us.distances
        else (broadcast_halves(-1, -1), pass_index - 1)
    )
    extra_moves = pass_index // _PASSES_PER_ROUND if us.distances else 0
    any_changed = False
    for other_strip_offset in range(them.strip_count):
        if cast_to_pointer(them.last_changed, np.int64)[other_strip_offset] < oldest_relevant_pass:
            continue
        other_strip = them.first_strip + other_strip_offset
        children = get_line_address(them.planes, mover, other_strip, 0)
        for strip_offset in range(us.strip_count):
            strip = us.first_strip + strip_offset
            changes = broadcast_halves(0, 0)
            row_count = _count_strip_rows(mover, strip)
            _gather_steps(children, us.targets, us.target_width, strip, row_count, buffer)
            if _FLYING_KINGS and us.flying_moves:
                gather_flying_steps(
                    us.flying_moves,
                    mover,
                    strip,
                    row_count,
                    children,
                    get_strip_masks(other, other_strip),
                    buffer,
                )
            transpose_bit_matrices(buffer, row_count)
            lines = get_line_address(us.planes, other, strip, other_strip << STRIP_BITS)
            initial_lines = (
                us.initial_lines
                + 2
                * (strip_offset * _count_band_rows(other) + (other_strip_offset << STRIP_BITS))
                * VECTOR_BYTES
            )
            for row in range(_count_strip_rows(other, other_strip)):
                offset = row * VECTOR_BYTES
                updated_line = load_vector(initial_lines + 2 * offset) & ~(
                    load_vector(buffer + offset) & load_vector(initial_lines + 2 * offset + VECTOR_BYTES)
                )
                change = (updated_line ^ load_vector(lines + offset)) & update_mask
                store_vector(lines + offset, load_vector(lines + offset) ^ change)
                changes |= change
                if extra_moves and has_set_bits(change):
                    store_vector(buffer + offset, change)
                    _record_win_distances(
                        us,
                        buffer + offset,
                        strip,
                        other_strip << STRIP_BITS | row,
                        other.placement_count,
                        extra_moves,
                    )
            if has_set_bits(changes):
                cast_to_pointer(us.last_changed, np.int64)[strip_offset] = max(
                    pass_index, _PASSES_PER_ROUND - 1 if us.distances else 0
                )
                any_changed = True
    return any_changed


@kernel(VOID(get_array_type(_SIDE), INT, INT))
def _solve_tiles(sides: Any, buffer: int, stop_address: int) -> None:
    mover = cast_to_record(sides[0].placement_table, PLACEMENT_TABLE)
    other = cast_to_record(sides[1].placement_table, PLACEMENT_TABLE)
    passes_per_round = _PASSES_PER_ROUND if sides[0].distances else 1
    for first_strip in range(
        (mover.strip_count - 1) // mover.strips_per_band * mover.strips_per_band, -1, -mover.strips_per_band
    ):
        for other_first_strip in range(
            (other.strip_count - 1) // other.strips_per_band * other.strips_per_band,
            -1,
            -other.strips_per_band,
        ):
            sides[0].first_strip = first_strip
            sides[0].strip_count = min(mover.strips_per_band, mover.strip_count - first_strip)
            sides[1].first_strip = other_first_strip
            sides[1].strip_count = min(other.strips_per_band, other.strip_count - other_first_strip)
            for side in range(2):
                _init_tile(sides[side], sides[1 - side])
            pass_index = 0
            last_change = passes_per_round - 1
            while pass_index <= last_change + passes_per_round:
                if load_flag(stop_address):
                    return
                if _update_tile(sides[pass_index & 1], sides[~pass_index & 1], pass_index, buffer):
                    last_change = max(last_change, pass_index)
                pass_index += 1


def apply_steps(
    planes: Planes, mover: PlacementTable, other: PlacementTable, children: Planes, targets: NDArray[np.int32]
) -> None:
    """Update `planes` with the steps that lead to the lines `targets` of the solved table `children`."""
    if targets.size:
        buffer = allocate_transpose_buffer()
        sentinel_index = children.shape[1] - 1
        addresses = planes.ctypes.data, mover.address, other.address, children.ctypes.data
        _apply_steps(*addresses, sentinel_index, targets, buffer.ctypes.data)


def solve_tiles(
    planes: Sequence[Planes],
    placement_tables: Sequence[PlacementTable],
    targets: Sequence[NDArray[np.int32]],
    flying_moves: Sequence[FlyingKingMoveTable | None],
    stop_address: int,
    distances: Sequence[NDArray[np.uint8]] = (),
) -> None:
    """Solve both sides' `planes` over the steps within the slice, unless the flag at `stop_address` is set.

    If `distances` is not empty, a win in `2 * n + 1` plies with `n > 0` has `n` written at its position
    index.
    """
    sides = np.zeros(2, _SIDE)
    buffer = allocate_transpose_buffer()
    live_buffers = []
    for side in range(2):
        strips_per_band = placement_tables[side].material.strips_per_band
        other = placement_tables[1 - side].material
        initial_lines = allocate_aligned(
            2 * strips_per_band * min(other.strips_per_band * STRIP_SIZE, other.placement_count) * LINE_WORDS,
            np.int64,
        )
        last_changed = np.zeros(strips_per_band, np.int64)
        sides[side] = (
            *(
                placement_tables[side].address,
                planes[side].ctypes.data,
                targets[side].ctypes.data,
                targets[side].shape[1],
                move_table.address if (move_table := flying_moves[side]) else 0,
            ),
            *(
                0,
                0,
                initial_lines.ctypes.data,
                last_changed.ctypes.data,
                distances[side].ctypes.data if distances else 0,
                MAX_DISTANCE,
            ),
        )
        live_buffers.append((initial_lines, last_changed))
    _solve_tiles(sides, buffer.ctypes.data, stop_address)
