"""Mate search: an AND/OR search that proves wins and losses without evaluation or forward pruning.

The main search reduces the moves that evaluate worst, which are usually sacrifices. This search spends the
least depth on sacrifices, because they force the reply. It stores its proofs in the transposition table,
where the main search finds them. Its depth limit grows with each iteration, so it finds every short win.

A proof must reach `state.mate_search_target`. Once the root is proven the target rises: first to a win with a
known distance, searching past WDL-only tablebase results, and then to each shorter win.
"""

from crownhead.jit import INT, inline, recursive
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import POSITION
from crownhead.rules.draw_counters import get_draw_clock, update_draw_counters
from crownhead.rules.hashing import hash_position
from crownhead.rules.movegen import (
    MUST_JUMP,
    apply_move,
    find_forced_jumpers,
    find_jumpers,
    generate_moves_with_jumpers,
    is_jump,
)
from crownhead.search.constants import INFINITY, MATE, MIN_WIN, NO_DRAW_PLY, NO_VALUE, ROOT_KEY_INDEX
from crownhead.search.kernels import transposition_table as tt
from crownhead.search.kernels.draws import find_draw_ply
from crownhead.search.kernels.quiescence import MAX_MAIN_SEARCH_PLY, probe_exact_value
from crownhead.search.kernels.signals import should_abort
from crownhead.search.kernels.state import STATE_TYPE, SearchState
from crownhead.search.kernels.tablebase_probe import is_wdl_only

# The depth that a move consumes. A jump consumes none.
_QUIET_MOVE_COST = 2
_SACRIFICE_COST = 1
# Failed proofs are stored in the TT too, under a separate key for each attacking side and target.
_FAILURE_KEY_MULTIPLIER = 0x3C6EF372FE94F82B


@inline
def _is_target_met(value: int, is_attacker: int, target: int) -> bool:
    return value >= target if is_attacker else value <= -target


@inline
def _is_win_below_target(value: int, is_attacker: int, target: int) -> bool:
    """Return whether `value` is a win for the attacking side that is not known to be short enough."""
    return _is_target_met(value, is_attacker, MIN_WIN) and not _is_target_met(value, is_attacker, target)


@recursive(INT(STATE_TYPE, POSITION, INT, INT, INT, INT))
def search_mate(
    state: SearchState, position: Position, depth: int, ply: int, counters: int, is_attacker: int
) -> int:
    """Return a proven win for the side to move if it `is_attacker`, or else a proven loss, or 0 if none."""
    state.nodes += 1
    key = hash_position(position)
    target = state.mate_search_target
    draw_clock = get_draw_clock(counters)
    if MATE - ply < target or find_draw_ply(state, position, key, ply, counters) != NO_DRAW_PLY:
        return 0
    jumpers = find_jumpers(position)
    if not jumpers:
        value = probe_exact_value(state, position, depth, ply, counters, True)
        if value != NO_VALUE and not (
            is_wdl_only(value) and _is_win_below_target(value, is_attacker, target)
        ):
            return value if _is_target_met(value, is_attacker, target) else 0
    if depth <= 0 and not (jumpers and MUST_JUMP):
        return 0
    state.is_stopped |= state.nodes >= state.mate_search_node_limit
    if ply >= MAX_MAIN_SEARCH_PLY or state.is_stopped or should_abort(state):
        return 0

    depth = max(depth, 0)
    tt_entry = tt.probe_entry(state, key)
    if tt.is_proven(tt_entry):
        value = tt.get_cutoff_value(tt_entry, 0, ply, draw_clock, 0)
        if value != NO_VALUE and not _is_win_below_target(value, is_attacker, target):
            return value if _is_target_met(value, is_attacker, target) else 0
    failure_key = key + _FAILURE_KEY_MULTIPLIER * (1 + is_attacker + 2 * (target - MIN_WIN))
    failure_entry = tt.probe_entry(state, failure_key)
    if failure_entry != tt.MISS and tt.get_depth(failure_entry) >= depth:
        return 0

    state.keys[ROOT_KEY_INDEX + ply] = key
    moves = state.moves[ply]
    move_count = generate_moves_with_jumpers(position, jumpers, moves)
    # Start with the move from the last failed proof, or else with the main search's TT move.
    first_index = tt.get_move_index(tt_entry if failure_entry == tt.MISS else failure_entry)
    if first_index >= move_count:
        first_index = 0
    best_value = -INFINITY
    best_index = first_index
    for move_rank in range(move_count):
        move_index = first_index if move_rank == 0 else move_rank - (move_rank <= first_index)
        move = moves[move_index]
        child = apply_move(position, move, state.crowning)
        is_sacrifice = find_forced_jumpers(child) != 0
        cost = 0 if is_jump(move) else _SACRIFICE_COST if is_sacrifice else _QUIET_MOVE_COST
        child_counters = update_draw_counters(position, move, counters)
        value = -search_mate(state, child, depth - cost, ply + 1, child_counters, 1 - is_attacker)
        if state.is_stopped:
            return 0
        if value > best_value:
            best_value = value
            best_index = move_index
        # The attacker needs one move that wins, and the defender one that does not lose.
        if _is_target_met(value, is_attacker, target) == bool(is_attacker):
            break

    if not _is_target_met(best_value, is_attacker, target):
        tt.store_entry(
            state, failure_key, tt.pack_entry(ply, draw_clock, depth, tt.NO_BOUND, 0, 0, best_index)
        )
        return 0
    bound = tt.LOWER_BOUND if is_attacker else tt.UPPER_BOUND
    static_eval = tt.get_static_eval(tt_entry)
    tt.store_entry(
        state, key, tt.pack_entry(ply, draw_clock, depth, bound, best_value, static_eval, best_index)
    )
    return best_value
