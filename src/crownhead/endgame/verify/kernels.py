"""Kernels that check stored values by a one-ply forward search, independently of the solvers."""

from typing import Annotated, Any, Protocol

import numpy as np

from crownhead.endgame.format.dimensions import SIDE_CODE_COUNT, STRIP_BITS, STRIP_SIZE
from crownhead.endgame.format.index import encode_side_material, get_placement_index
from crownhead.endgame.format.records import PROBE_CONTEXT
from crownhead.endgame.format.values import (
    DRAW,
    DTM,
    LOSS,
    UNKNOWN,
    WDL,
    WIN,
    WIN_VALUE,
    back_up_value,
    to_wdl,
)
from crownhead.endgame.probe.lookup import NO_MOVE_VALUE, get_child_metric, probe_value
from crownhead.jit import (
    INT,
    VOID,
    cast_to_pointer,
    cast_to_record,
    get_array_type,
    inline,
    kernel,
    load_flag,
    subroutine,
)
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.jit.stack import allocate_stack_array
from crownhead.jit.vector512 import HALF_WORDS, VECTOR_BYTES, broadcast_halves, load_vector, store_vector
from crownhead.rules.bitboard import BLACK, WHITE, Position
from crownhead.rules.hashing import hash_position
from crownhead.rules.movegen import (
    BLOCKED_SIDE_WINS,
    MUST_JUMP,
    apply_move,
    can_step,
    find_forced_jumpers,
    find_jumpers,
    generate_jumps,
    generate_moves,
    generate_steps,
)
from crownhead.rules.routes import get_squares_between


class CheckResult(Protocol):
    """The WDL counts and the faults that a check of one table accumulates."""

    counts: Annotated[RecordArray, np.int64, 3]
    longest_win: int
    fault_count: int
    last_fault: Annotated[RecordArray, np.int64, 3]


CHECK_RESULT = create_dtype(CheckResult)
_ENTRY_WORDS = 4
_LOSS_BITS = 3  # a loss, as `_read_wdl_bits` encodes it
_SETS = get_array_type(np.int64)
_PLACEMENTS = get_array_type(np.int64, 2)


@inline
def _record_fault(result: CheckResult, position: Position) -> None:
    result.fault_count += 1
    result.last_fault[0], result.last_fault[1], result.last_fault[2], _ = position


@inline
def _probe_cached(context: int, position: Position, metric: int, cache: Any) -> int:
    """Return `probe_value` through a hash table: distance probes are slow, and transpositions are common."""
    own, opponent, kings, side = position
    slot = hash_position(position) >> 32 & len(cache) - _ENTRY_WORDS
    if cache[slot] != own or cache[slot + 1] != opponent or cache[slot + 2] != kings:
        cache[slot] = own
        cache[slot + 1] = opponent
        cache[slot + 2] = kings
        cache[slot + 3] = probe_value(context, own, opponent, kings, side, metric)
    return int(cache[slot + 3])


@inline
def _search_one_ply(context: int, position: Position, metric: int, moves: Any, cache: Any) -> int:
    move_count = generate_moves(position, moves)
    best_value = -WIN_VALUE
    # Move ordering: moves that need only a WDL probe come first, since they are cheap and can cause a cutoff.
    for iteration in range(2 * move_count):
        move = moves[iteration if iteration < move_count else iteration - move_count]
        child_metric = get_child_metric(position, move, metric)
        if (child_metric == WDL) != (iteration < move_count):
            continue
        child = apply_move(position, move, cast_to_record(context, PROBE_CONTEXT).crowning)
        if child_metric:
            value = _probe_cached(context, child, child_metric, cache)
        else:
            value = probe_value(context, child.own, child.opponent, child.kings, child.side, child_metric)
        if value == UNKNOWN:
            return UNKNOWN
        best_value = max(best_value, back_up_value(value, child_metric))
        if best_value == WIN_VALUE - 1:
            break
    return best_value if move_count else NO_MOVE_VALUE


@inline
def _verify_value(context: int, position: Position, metric: int, moves: Any, cache: Any) -> int:
    """Return the value of `position`, or `UNKNOWN` if the stored value contradicts its successors."""
    own, opponent, kings, side = position
    if find_forced_jumpers(position):  # positions with a forced jump are not stored
        return probe_value(context, own, opponent, kings, side, metric)
    stored_value = probe_value(context, own, opponent, kings, side, WDL)
    searched_value = _search_one_ply(context, position, metric if stored_value > 0 else WDL, moves, cache)
    if stored_value > 0 and (metric == DTM or searched_value != WIN_VALUE - 1):
        stored_value = probe_value(context, own, opponent, kings, side, metric)
    return stored_value if stored_value == searched_value else UNKNOWN


@inline
def _check_position(
    context: int, position: Position, metric: int, moves: Any, cache: Any, result: CheckResult
) -> None:
    value = _verify_value(context, position, metric, moves, cache)
    result.counts[to_wdl(value)] += 1
    if value == UNKNOWN:
        _record_fault(result, position)
    elif value > 0 and metric:
        result.longest_win = max(result.longest_win, WIN_VALUE - value)


@kernel(VOID(INT, _SETS, _SETS, _SETS, _SETS, _SETS, INT, INT, INT, INT))
def check_by_probing(
    context: int,
    men_sets: Any,
    other_men_sets: Any,
    king_sets: Any,
    other_king_sets: Any,
    cache: Any,
    metric: int,
    sample_size: int,
    stop_address: int,
    result_address: int,
) -> None:
    """Check every position of a table, or `sample_size` random ones if it is not 0, seeded by `cache[0]`."""
    result = cast_to_record(result_address, CHECK_RESULT)
    moves = allocate_stack_array()
    seed = cache[0]
    cache[0] = 0
    checked_count = 0
    while checked_count < sample_size and not load_flag(stop_address):
        for index, sets in enumerate((men_sets, other_men_sets, king_sets, other_king_sets)):
            seed = seed * 0x5851F42D4C957F2D + 1
            moves[index] = sets[(seed >> 32 & 0xFFFFFFFF) * len(sets) >> 32]
        own = moves[0] | moves[2]
        opponent = moves[1] | moves[3]
        kings = moves[2] | moves[3]
        if moves[0] + moves[1] + moves[2] + moves[3] == own | opponent:
            _check_position(context, Position(own, opponent, kings, BLACK), metric, moves, cache, result)
            checked_count += 1
    for men in men_sets[: 0 if sample_size else len(men_sets)]:
        for other_men in other_men_sets:
            for own_kings in king_sets:
                if load_flag(stop_address):
                    return
                if men & other_men or own_kings & (men | other_men):
                    continue
                for other_kings in other_king_sets:
                    if not other_kings & (men | other_men | own_kings):
                        position = Position(
                            men | own_kings, other_men | other_kings, own_kings | other_kings, BLACK
                        )
                        _check_position(context, position, metric, moves, cache, result)


@inline
def _get_child_line(tables: Any, mover: int, strip: int, child: Position) -> int:
    """Return the address of the line that contains `child`, for side code `mover` and `strip`."""
    men = child.opponent & ~child.kings
    kings = child.opponent & child.kings
    side_code = encode_side_material(men, kings, BLACK)
    table = tables[mover * SIDE_CODE_COUNT + side_code]
    return int(table[0] + strip * table[1] + get_placement_index(men, kings, BLACK, side_code) * VECTOR_BYTES)


@inline
def _read_wdl_bits(line: int, lane: int) -> int:
    """Return the two bits of `lane`: bit 0 if the side to move loses, and bit 1 if it does not win."""
    words = cast_to_pointer(line + 8 * (lane >> 6), np.int64)
    return int(words[0] >> (lane & 63) & 1 | (words[HALF_WORDS] >> (lane & 63) & 1) << 1)


@subroutine
def _gather_jump_bits(position: Position, jumping_pieces: int, tables: Any, crowning: int, moves: Any) -> int:
    wdl_bits = 0
    for index in range(generate_jumps(position, jumping_pieces, moves)):
        child = apply_move(position, moves[index], crowning)
        men = child.own & ~child.kings
        kings = child.own & child.kings
        side_code = encode_side_material(men, kings, WHITE)
        placement = get_placement_index(men, kings, WHITE, side_code)
        wdl_bits |= _read_wdl_bits(
            _get_child_line(tables, side_code, placement >> STRIP_BITS, child), placement & STRIP_SIZE - 1
        )
    return wdl_bits


@kernel(VOID(INT, _PLACEMENTS, _PLACEMENTS, INT, _PLACEMENTS, INT, INT, INT))
def check_planes(
    planes: int,
    mover_bitboards: Any,
    other_bitboards: Any,
    other_code: int,
    tables: Any,
    crowning: int,
    stop_address: int,
    result_address: int,
) -> None:
    """Check every WDL of a decoded table, which is much faster than probing.

    The bitboard arrays give each placement's occupied squares and kings. For each pair of side codes that a
    move can reach, `tables` gives the address of the planes and the strip stride in bytes.
    """
    result = cast_to_record(result_address, CHECK_RESULT)
    moves = allocate_stack_array()
    scratch = allocate_stack_array()
    # For each blockable step, `paths` has the squares that it crosses, and `flying_lines` its child line.
    paths = allocate_stack_array()
    flying_lines = allocate_stack_array()
    step_results = np.int64(scratch.ctypes.data)
    other_placement_count = other_bitboards.shape[1]
    for first in range(0, mover_bitboards.shape[1], STRIP_SIZE):
        lines = planes + (first >> STRIP_BITS) * (other_placement_count + 1) * VECTOR_BYTES
        for other_first in range(0, other_placement_count, STRIP_SIZE):
            if load_flag(stop_address):
                return
            for placement in range(first, min(first + STRIP_SIZE, mover_bitboards.shape[1])):
                own = mover_bitboards[0, placement]
                own_kings = mover_bitboards[1, placement]
                if not own:
                    continue
                mover_only_position = Position(own, 0, own_kings, BLACK)
                best_results = broadcast_halves(0, 0)
                flying_count = 0
                for index in range(generate_steps(mover_only_position, moves)):
                    child = apply_move(mover_only_position, moves[index], crowning)
                    line = _get_child_line(tables, other_code, other_first >> STRIP_BITS, child)
                    paths[flying_count] = get_squares_between(moves[index] & own, child.opponent & ~own)
                    flying_lines[flying_count] = line
                    if paths[flying_count]:
                        flying_count += 1
                    else:
                        best_results |= load_vector(line)
                store_vector(step_results, best_results)
                win_count = 0
                loss_count = 0
                position_count = 0
                for other in range(other_first, min(other_first + STRIP_SIZE, other_placement_count)):
                    position = Position(
                        own, other_bitboards[0, other], own_kings | other_bitboards[1, other], BLACK
                    )
                    stored_bits = _read_wdl_bits(lines + other * VECTOR_BYTES, placement - first)
                    if own & position.opponent or not position.opponent:
                        if stored_bits:
                            _record_fault(result, position)
                        continue
                    jumping_pieces = find_jumpers(position)
                    child_bits = (
                        _gather_jump_bits(position, jumping_pieces, tables, crowning, moves)
                        if jumping_pieces
                        else 0
                    )
                    if not (MUST_JUMP and jumping_pieces):
                        child_bits |= _read_wdl_bits(step_results, other - other_first)  # type: ignore[arg-type]
                        for index in range(flying_count):
                            if not paths[index] & position.opponent:
                                child_bits |= _read_wdl_bits(flying_lines[index], other - other_first)
                    if BLOCKED_SIDE_WINS and not (jumping_pieces or can_step(position)):
                        child_bits = _LOSS_BITS
                    won = child_bits & 1
                    lost = 1 - (child_bits >> 1)
                    if stored_bits != lost | (1 - won) << 1:
                        _record_fault(result, position)
                    win_count += won
                    loss_count += lost
                    position_count += 1
                result.counts[WIN] += win_count
                result.counts[LOSS] += loss_count
                result.counts[DRAW] += position_count - win_count - loss_count
