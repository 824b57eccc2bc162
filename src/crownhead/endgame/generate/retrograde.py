"""Retrograde analysis: solving a slice one position at a time, with distance to mate (DTM).

Men never step backwards, so a slice divides into *cells*, one for each placement of the men, which are solved
from the most advanced to the least. A jump or a man's step leaves the cell for a solved position. Only king
steps stay in the cell, and values propagate along their unmoves, one ply at a time. A cell fits in the CPU
cache, and each position has its moves and its unmoves generated once.
"""

from typing import Any, Protocol

import numpy as np

from crownhead.endgame.format.encoder import DISTANCE_CODE_COUNT, DONT_CARE, WDL_CODE_COUNT, encode_values
from crownhead.endgame.format.files import Table
from crownhead.endgame.format.index import KING_SPANS, get_position_index, rank_square_set
from crownhead.endgame.format.records import PROBE_CONTEXT
from crownhead.endgame.format.slices import SideMaterial, Slice, count_indices
from crownhead.endgame.format.values import DTM, WIN_VALUE, back_up_value, to_wdl
from crownhead.endgame.probe.lookup import NO_MOVE_VALUE, probe_value
from crownhead.jit import (
    INT,
    VOID,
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
from crownhead.jit.stack import allocate_stack_array
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import ALL_SQUARES, get_empty_squares
from crownhead.rules.movegen import (
    BLOCKED_SIDE_WINS,
    MUST_JUMP,
    apply_move,
    can_step,
    count_king_steps,
    find_forced_jumpers,
    find_jumpers,
    generate_jumps,
    generate_steps,
    get_king_targets,
)

# The kind of each position, stored in an array parallel to the values.
_UNUSED = 0
_JUMP = 1
_QUIET = 2


class _Side(Protocol):
    """The solver state of one side. Its table has the shape from `_get_table_shape`."""

    men_sets: int
    men_count: int
    first_men_index: int
    king_sets: int
    king_count: int
    values: int
    kinds: int
    cell_offset: int  # the start of the current cell in `values` and `kinds`
    unresolved_counts: int  # per position in the cell: the king steps not yet proven to lose
    exit_values: int  # per position in the cell: the best value of a move that leaves the cell


_SIDE = create_dtype(_Side)
_NEVER_LOST = 64  # added to the unresolved count of a position that has a drawing move out of the cell
# SWAR constants for four 16-bit values in a 64-bit word.
_LANES = 0x0001000100010001
_HIGH_BITS = ~0x7FFF7FFF7FFF7FFF


@inline
def _get_distance(value: int) -> int:
    return WIN_VALUE - abs(value) if value else 0


@subroutine
def _evaluate_jumps(context: int, position: Position, crowning: int) -> int:
    """Return the best value of any jump from `position`."""
    jumps = allocate_stack_array()
    best_value = -WIN_VALUE
    for jump_index in range(generate_jumps(position, find_jumpers(position), jumps)):
        own, opponent, kings, side = apply_move(position, jumps[jump_index], crowning)
        best_value = max(
            best_value, back_up_value(probe_value(context, own, opponent, kings, side, DTM), DTM)
        )
    return best_value


@subroutine
def _init_cell(context: int, us: _Side, them: _Side, row: int, column: int, side: int) -> int:
    """Evaluate the moves that leave the cell, count those that stay, and return the maximum distance."""
    men = cast_to_pointer(us.men_sets, np.int64)[row]
    other_men = cast_to_pointer(them.men_sets, np.int64)[column]
    values = cast_to_pointer(us.values + 2 * us.cell_offset, np.int16)
    kinds = cast_to_pointer(us.kinds + us.cell_offset, np.uint8)
    unresolved_counts = cast_to_pointer(us.unresolved_counts, np.uint8)
    exit_values = cast_to_pointer(us.exit_values, np.int16)
    crowning = cast_to_record(context, PROBE_CONTEXT).crowning
    king_count = us.king_count
    other_king_count = them.king_count

    # The men's steps are the same throughout the cell. `child_cells` has the address of each step's target
    # cell, or 0 if the step leaves the slice.
    steps = allocate_stack_array()
    child_cells = allocate_stack_array()
    step_count = generate_steps(Position(men, other_men, 0, side), steps)
    for step in range(step_count):
        steps[step] &= ALL_SQUARES
        child_men_index = rank_square_set(men ^ steps[step], side) - us.first_men_index
        start = them.values + 2 * (column * us.men_count + child_men_index) * king_count * other_king_count
        child_cells[step] = start if child_men_index < us.men_count else 0

    max_distance = 0
    for own_king_index in range(king_count):
        own_kings = cast_to_pointer(us.king_sets, np.int64)[own_king_index]
        if own_kings & (men | other_men):
            continue
        for other_king_index in range(other_king_count):
            other_kings = cast_to_pointer(them.king_sets, np.int64)[other_king_index]
            if other_kings & (men | other_men | own_kings):
                continue
            index = own_king_index * other_king_count + other_king_index
            kings = own_kings | other_kings
            position = Position(men | own_kings, other_men | other_kings, kings, side)
            best_value = -WIN_VALUE
            king_step_count = 0
            if find_forced_jumpers(position):
                kinds[index] = _JUMP
                best_value = probe_value(context, position.own, position.opponent, kings, side, DTM)
            else:
                kinds[index] = _QUIET
                for step in range(step_count):
                    if child_cells[step] and not steps[step] & kings:
                        value = cast_to_pointer(child_cells[step], np.int16)[
                            other_king_index * king_count + own_king_index
                        ]
                        best_value = max(best_value, back_up_value(value, DTM))
                for step in range(step_count):
                    if best_value < WIN_VALUE - 1 and not child_cells[step] and not steps[step] & kings:
                        child = apply_move(position, steps[step], crowning)
                        value = probe_value(context, child.own, child.opponent, child.kings, 1 - side, DTM)
                        best_value = max(best_value, back_up_value(value, DTM))
                if not MUST_JUMP:
                    best_value = max(best_value, _evaluate_jumps(context, position, crowning))
                if BLOCKED_SIDE_WINS and not (can_step(position) or find_jumpers(position)):
                    best_value = NO_MOVE_VALUE
                king_step_count = count_king_steps(own_kings, get_empty_squares(position))
            unresolved_counts[index] = king_step_count + (0 if best_value else _NEVER_LOST)
            exit_values[index] = best_value
            values[index] = best_value if best_value > 0 or not king_step_count else 0
            max_distance = max(max_distance, _get_distance(best_value))
    return max_distance


@subroutine
def _propagate_unmoves(us: _Side, them: _Side, men: int, side: int, plies: int) -> int:
    """Propagate the values of `side` at distance `plies` along the opponent's king unmoves.

    Return the maximum distance assigned.
    """
    cell = us.values + 2 * us.cell_offset
    values = cast_to_pointer(cell, np.int16)
    predecessor_values = cast_to_pointer(them.values + 2 * them.cell_offset, np.int16)
    kinds = cast_to_pointer(them.kinds + them.cell_offset, np.uint8)
    unresolved_counts = cast_to_pointer(them.unresolved_counts, np.uint8)
    exit_values = cast_to_pointer(them.exit_values, np.int16)
    king_count = us.king_count
    other_king_count = them.king_count
    size = king_count * other_king_count
    value = WIN_VALUE - plies if plies & 1 else plies - WIN_VALUE
    predecessor_value = back_up_value(value, DTM)
    max_distance = 0
    for word in range(0, size, 4):
        # SWAR zero test on four values at once. It flags every match, but can also give false positives.
        differences = cast_to_pointer(cell, np.int64)[word >> 2] ^ (value & 0xFFFF) * _LANES
        flags = (differences - _LANES) & ~differences & _HIGH_BITS
        while flags:
            index = word + (find_lowest_bit(flags) >> 4)
            flags &= flags - 1
            if index >= size or values[index] != value:
                continue
            own_king_index = index // other_king_count
            other_kings = cast_to_pointer(them.king_sets, np.int64)[index - own_king_index * other_king_count]
            empty = ALL_SQUARES & ~(
                men | other_kings | cast_to_pointer(us.king_sets, np.int64)[own_king_index]
            )
            remaining_kings = other_kings
            while remaining_kings:
                king = remaining_kings & -remaining_kings
                remaining_kings ^= king
                origins = get_king_targets(king, empty)
                while origins:
                    origin = origins & -origins
                    origins ^= origin
                    predecessor_index = (
                        rank_square_set(other_kings ^ king ^ origin, 1 - side) * king_count + own_king_index
                    )
                    if kinds[predecessor_index] != _QUIET:
                        continue
                    if value < 0:
                        if predecessor_values[predecessor_index] < predecessor_value:
                            predecessor_values[predecessor_index] = predecessor_value
                            max_distance = max(max_distance, plies + 1)
                    elif not predecessor_values[predecessor_index]:
                        unresolved_counts[predecessor_index] -= 1
                        if not unresolved_counts[predecessor_index]:
                            predecessor_values[predecessor_index] = max(
                                predecessor_value, exit_values[predecessor_index]
                            )
                            max_distance = max(
                                max_distance, _get_distance(predecessor_values[predecessor_index])
                            )
    return max_distance


@kernel(VOID(INT, get_array_type(_SIDE), INT))
def _solve_cells(context: int, sides: Any, stop_address: int) -> None:
    black = sides[0]
    white = sides[1]
    size = black.king_count * white.king_count
    for row in range(black.men_count - 1, -1, -1):
        for column in range(white.men_count - 1, -1, -1):
            if load_flag(stop_address):
                return
            black_men = cast_to_pointer(black.men_sets, np.int64)[row]
            white_men = cast_to_pointer(white.men_sets, np.int64)[column]
            if black_men & white_men:
                continue
            men = black_men | white_men
            black.cell_offset = (row * white.men_count + column) * size
            white.cell_offset = (column * black.men_count + row) * size
            max_distance = 0
            plies = 0
            for side in range(2):
                own_index, other_index = (column, row) if side else (row, column)
                max_distance = max(
                    max_distance,
                    _init_cell(context, sides[side], sides[1 - side], own_index, other_index, side),
                )
            while plies <= max_distance:
                for side in range(2):
                    max_distance = max(
                        max_distance, _propagate_unmoves(sides[side], sides[1 - side], men, side, plies)
                    )
                plies += 1


@kernel(
    INT(
        get_array_type(np.int16, 4),
        get_array_type(np.uint8, 4),
        *[INT] * 3,
        get_array_type(np.uint8, 2),
        get_array_type(np.int64),
    )
)
def _collect_stored_values(
    values: Any, kinds: Any, span: int, other_span: int, width_bits: int, stored: Any, counts: Any
) -> int:
    """Write the WDLs and distances to `stored` by index, update `counts`, and return the longest win."""
    men_count, other_men_count, king_count, other_king_count = values.shape
    longest_win = 0
    for men in range(men_count):
        for other_men in range(other_men_count):
            for kings in range(king_count):
                for other_kings in range(other_king_count):
                    value = values[men, other_men, kings, other_kings]
                    kind = kinds[men, other_men, kings, other_kings]
                    counts[to_wdl(value)] += kind != _UNUSED
                    longest_win = max(longest_win, WIN_VALUE - value if value > 0 else 0)
                    if kind == _QUIET:
                        own_index = men * span + kings
                        other_index = other_men * other_span + other_kings
                        index = get_position_index(
                            own_index, other_index, other_men_count * other_span, width_bits
                        )
                        stored[0, index] = to_wdl(value)
                        stored[1, index] = WIN_VALUE - value >> 1 if value > 0 else DONT_CARE
    return longest_win


def solve_dtm(table_slice: Slice, context: int, stop_address: int) -> list[Table]:
    """Return the tables of `table_slice`, probing its solved successors through `context`.

    The result is incomplete if the flag at `stop_address` is set.
    """
    sides = np.zeros(2, _SIDE)
    result_arrays = []
    live_buffers = []
    for side, side_material in enumerate(table_slice):
        shape = _get_table_shape(side_material, table_slice[1 - side])
        size = int(np.prod(shape))
        # Values are read four at a time, so the array is padded.
        values = np.zeros(size + 4, np.int16)[:size].reshape(shape)
        kinds = np.zeros(shape, np.uint8)
        unresolved_counts = np.empty(shape[2] * shape[3], np.uint8)
        exit_values = np.empty(shape[2] * shape[3], np.int16)
        men = side_material.list_men_sets(side)
        kings = side_material.list_king_sets(side)
        sides[side] = (
            *(men.ctypes.data, len(men), side_material.men_indices.start, kings.ctypes.data, len(kings)),
            *(
                values.ctypes.data,
                kinds.ctypes.data,
                0,
                unresolved_counts.ctypes.data,
                exit_values.ctypes.data,
            ),
        )
        result_arrays.append((values, kinds))
        live_buffers.append((unresolved_counts, exit_values))
    _solve_cells(context, sides, stop_address)
    tables = []
    for (mover, other), arrays in zip(table_slice.tables, result_arrays, strict=False):
        stored = np.full((2, count_indices(mover, other)), DONT_CARE, np.uint8)
        counts = np.zeros(3, np.int64)
        spans = int(KING_SPANS[mover.kings]), int(KING_SPANS[other.kings])
        longest_win = _collect_stored_values(*arrays, *spans, mover.width_bits, stored, counts)
        streams = encode_values(stored[0], WDL_CODE_COUNT), encode_values(stored[1], DISTANCE_CODE_COUNT)
        tables.append(Table(mover, other, *streams, counts.tolist(), longest_win))
    return tables


def _get_table_shape(mover: SideMaterial, other: SideMaterial) -> tuple[int, int, int, int]:
    return (
        len(mover.men_indices),
        len(other.men_indices),
        len(mover.list_king_sets(0)),
        len(other.list_king_sets(0)),
    )
