"""A search that determines whether a tablebase win can be converted before a draw rule applies.

The tables ignore the draw rules. The winner must end the game, or reset the draw counters while preserving
the win, before a counter reaches its limit. The search visits only won positions.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from crownhead.endgame.format.records import PROBE_CONTEXT
from crownhead.endgame.format.values import DTM, DTZ, MAX_DISTANCE, UNKNOWN, WDL, WIN_VALUE, back_up_value
from crownhead.endgame.probe.lookup import EXTRA_PLIES, probe_value
from crownhead.jit import (
    INT,
    cast_to_record,
    get_array_type,
    inline,
    kernel,
    recursive,
    shift_right,
    subroutine,
)
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.jit.stack import allocate_stack_array
from crownhead.rules.bitboard import MAX_DRAW_HISTORY_PLIES, Position
from crownhead.rules.diagonals import GRID, POSITION
from crownhead.rules.draw_counters import (
    get_draw_clock,
    get_max_plies_to_win,
    get_quiet_plies,
    init_draw_counters,
    update_draw_counters,
)
from crownhead.rules.hashing import hash_position
from crownhead.rules.move_encoding import MAX_MOVES
from crownhead.rules.movegen import DRAW_PLIES, apply_move, generate_moves

TOO_LATE = -1
UNRESOLVED = 0
IN_TIME = 1
_CACHE_BITS = 17


class SearchState(Protocol):
    """The state that the searches from one root position share."""

    context: int
    metric: int  # the metric of the root position
    probes_left: int
    repeated_count: int
    # Positions that draw if they occur again.
    repeated_keys: Annotated[RecordArray, np.int64, (MAX_DRAW_HISTORY_PLIES,)]
    moves: Annotated[RecordArray, np.int64, (MAX_DRAW_HISTORY_PLIES + 1, MAX_MOVES[GRID])]
    # The transposition table. An entry is a key, the largest quiet-ply count proven `IN_TIME`, and the
    # smallest proven `TOO_LATE`.
    cache: Annotated[RecordArray, np.int64, (1 << _CACHE_BITS, 3)]


SEARCH_STATE = create_dtype(SearchState)


@inline
def _probe_counted(state: SearchState, position: Position, metric: int) -> int:
    state.probes_left -= 1
    return probe_value(state.context, position.own, position.opponent, position.kings, position.side, metric)


@subroutine
def _is_pv_in_time(state: SearchState, position: Position, draw_counters: int) -> bool:
    """Return whether the DTM-optimal line ends before any draw counter expires, including later ones."""
    moves = allocate_stack_array()
    crowning = cast_to_record(state.context, PROBE_CONTEXT).crowning
    for _ in range(MAX_DISTANCE):
        move_count = generate_moves(position, moves)
        best_value = -UNKNOWN
        best_move = 0
        if not move_count:
            break
        if get_draw_clock(draw_counters) >= DRAW_PLIES:
            return False
        for move in moves[:move_count]:
            value = _probe_counted(state, apply_move(position, move, crowning), DTM)
            if value != UNKNOWN and back_up_value(value, DTM) > best_value:
                best_value = back_up_value(value, DTM)
                best_move = move
        if not best_move:
            break
        draw_counters = update_draw_counters(position, best_move, draw_counters)
        position = apply_move(position, best_move, crowning)
    return True


@inline
def _resolve_by_distance(state: SearchState, position: Position, draw_counters: int) -> int:
    """Resolve a decisive, non-terminal position from its stored distance, or return `UNRESOLVED`."""
    key = hash_position(position)
    elapsed_plies = get_draw_clock(draw_counters)
    is_reset = draw_counters == init_draw_counters(position, 0)
    if elapsed_plies >= DRAW_PLIES:
        return TOO_LATE
    for index in range(state.repeated_count):
        if state.repeated_keys[index] == key:
            return TOO_LATE
    is_dtm = state.metric == DTM
    is_within_limit = False
    # Positions with fewer pieces use another metric, but occur only after a counter reset or against a lone
    # king.
    if is_dtm or (state.metric == DTZ and elapsed_plies == get_quiet_plies(draw_counters) > 0):
        value = _probe_counted(state, position, state.metric)
        plies = WIN_VALUE - abs(value) - EXTRA_PLIES * is_dtm
        if value != UNKNOWN and plies > get_max_plies_to_win(position, draw_counters):
            return TOO_LATE
        is_within_limit = (
            value != UNKNOWN and elapsed_plies + plies <= DRAW_PLIES and not state.repeated_count
        )
    if not is_dtm:
        return IN_TIME if is_within_limit or is_reset or not elapsed_plies else UNRESOLVED
    return (
        IN_TIME
        if (is_within_limit or is_reset) and _is_pv_in_time(state, position, draw_counters)
        else UNRESOLVED
    )


@recursive(INT(get_array_type(SEARCH_STATE), POSITION, INT, INT, INT))
def _search_node(states: Any, position: Position, draw_counters: int, is_winners_turn: int, ply: int) -> int:
    state = states[0]
    moves = state.moves[ply]
    crowning = cast_to_record(state.context, PROBE_CONTEXT).crowning
    move_count = generate_moves(position, moves)
    result = _resolve_by_distance(state, position, draw_counters) if move_count else IN_TIME
    if result != UNRESOLVED or state.probes_left <= 0 or ply == MAX_DRAW_HISTORY_PLIES:
        return result
    quiet_ply_count = get_quiet_plies(draw_counters)
    key = hash_position(position) + draw_counters - quiet_ply_count
    entry = state.cache[shift_right(key, 64 - _CACHE_BITS)]
    if entry[0] == key and not entry[1] < quiet_ply_count < entry[2]:
        return IN_TIME if quiet_ply_count <= entry[1] else TOO_LATE

    cutoff_result = IN_TIME if is_winners_turn else TOO_LATE
    result = -cutoff_result
    # Move ordering: zeroing moves first, since they are the most likely to cause a cutoff.
    for iteration in range(2 * move_count):
        move = moves[iteration % move_count]
        child = apply_move(position, move, crowning)
        child_counters = update_draw_counters(position, move, draw_counters)
        if result == cutoff_result or (get_quiet_plies(child_counters) == 0) != (iteration < move_count):
            continue
        value = _probe_counted(state, child, WDL) if is_winners_turn else -1
        if value < 0:
            child_result = _search_node(states, child, child_counters, 1 - is_winners_turn, ply + 1)
            result = result if child_result == -cutoff_result else child_result
        elif value == UNKNOWN:
            result = UNRESOLVED

    if entry[0] != key:
        entry[0] = key
        entry[1] = -1
        entry[2] = DRAW_PLIES
    if result != UNRESOLVED:
        entry[1 if result == IN_TIME else 2] = quiet_ply_count
    return result


@kernel(INT(get_array_type(SEARCH_STATE), INT, INT, INT, INT, INT, INT))
def search_draw_rules(
    states: Any, own: int, opponent: int, kings: int, side: int, draw_counters: int, is_winners_turn: int
) -> int:
    """Return `IN_TIME` or `TOO_LATE` for a decisive position, or `UNRESOLVED` at the probe limit."""
    return _search_node(states, Position(own, opponent, kings, side), draw_counters, is_winners_turn, 0)


@kernel(INT(get_array_type(SEARCH_STATE), INT, INT, INT, INT, INT))
def is_pv_in_time(states: Any, own: int, opponent: int, kings: int, side: int, draw_counters: int) -> int:
    """Return whether the DTM-optimal line from a decisive position ends before a draw rule applies."""
    return _is_pv_in_time(states[0], Position(own, opponent, kings, side), draw_counters)
