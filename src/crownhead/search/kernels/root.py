"""The search of the root node, with aspiration windows."""

from crownhead.jit import find_lowest_bit, inline
from crownhead.rules.draw_counters import update_draw_counters
from crownhead.rules.hashing import hash_position
from crownhead.rules.movegen import is_jump
from crownhead.search.constants import INFINITY, MIN_WIN, NO_VALUE
from crownhead.search.kernels.negamax import make_move, search_root_child, update_pv
from crownhead.search.kernels.reductions import compute_base_reduction
from crownhead.search.kernels.signals import MAX_DEFERRED_MOVES, clear_busy, should_abort, try_mark_busy
from crownhead.search.kernels.state import SearchState, get_root_position
from crownhead.search.kernels.tie_break import find_best_drawing_move, verify_draw
from crownhead.search.parameters import FIXED_POINT_ONE

_ASPIRATION_MIN_DEPTH = 5


@inline
def _set_best_move(state: SearchState, pv_index: int, move_index: int, value: int) -> None:
    """Move the root move at `move_index` to `pv_index`, keeping the order of the rest, and record its PV."""
    move = state.root_moves[move_index]
    for index in range(move_index, pv_index, -1):
        state.root_moves[index] = state.root_moves[index - 1]
    state.root_moves[pv_index] = move
    state.root_values[pv_index] = value
    update_pv(state, 0, move)
    state.root_pv_lengths[pv_index] = state.pv_lengths[0]
    for ply in range(state.pv_lengths[0]):
        state.root_pvs[pv_index, ply] = state.pvs[0, ply]
    state.completed_pv_count = pv_index + 1


@inline
def _search_window(state: SearchState, depth: int, pv_index: int, alpha: int, beta: int) -> int:
    """Search the root moves from `pv_index` on with the window (`alpha`, `beta`). Return the best value."""
    position = get_root_position(state)
    move_count = state.root_move_count
    best_value = -INFINITY
    can_defer = state.is_multithreaded and move_count < MAX_DEFERRED_MOVES
    deferred_mask = 0
    for iteration in range(pv_index, move_count + MAX_DEFERRED_MOVES):
        move_index = iteration
        if iteration >= move_count and deferred_mask:
            move_index = find_lowest_bit(deferred_mask)
            deferred_mask &= deferred_mask - 1
        if move_index >= move_count or should_abort(state):
            break
        move = state.root_moves[move_index]
        child = make_move(state, position, move, 0, move_index > pv_index)
        counters = update_draw_counters(position, move, state.search_draw_counters)

        # ABDADA: defer a move that another thread is searching until the other moves are done.
        is_exclusive = can_defer and pv_index < iteration < move_count
        if is_exclusive and not try_mark_busy(state, hash_position(child)):
            deferred_mask |= 1 << move_index
            continue

        # Principal variation search, with late move reductions.
        start_nodes = state.nodes
        value = alpha + 1
        if move_index > pv_index:
            reduction = 0
            if not is_jump(move):
                move_rank = move_index - pv_index
                reduction = compute_base_reduction(state, depth, move_rank, True) // FIXED_POINT_ONE
            if reduction:
                value = search_root_child(state, child, depth - 1 - reduction, counters, alpha, alpha + 1)
            if value > alpha:
                value = search_root_child(state, child, depth - 1, counters, alpha, alpha + 1)
        if is_exclusive:
            clear_busy(state, hash_position(child))
        if value > alpha:
            value = search_root_child(state, child, depth - 1, counters, alpha, beta)
        if state.is_stopped:
            break

        if move_index == pv_index:
            state.first_move_nodes += state.nodes - start_nodes
        best_value = max(best_value, value)
        if value > alpha:
            alpha = value
            _set_best_move(state, pv_index, move_index, value)
            if deferred_mask:  # the indices of the moves before `move_index` have increased by one
                deferred_mask += deferred_mask & (1 << move_index) - 1
            if value >= beta:
                break
    return best_value


@inline
def search_root(state: SearchState, pv_index: int) -> None:
    """Find the best of the root moves from `pv_index` on, and store it there with its value and its PV.

    A stopped search stores the best move so far, and counts it in `completed_pv_count` if there is one.
    """
    # Aspiration windows: start with a narrow window around the previous value, and widen it on a failure.
    previous_value = state.root_values[pv_index]
    delta = state.parameters.aspiration_window
    alpha = -INFINITY
    beta = INFINITY
    if state.depth >= _ASPIRATION_MIN_DEPTH and previous_value != NO_VALUE and abs(previous_value) < MIN_WIN:
        alpha = previous_value - delta
        beta = previous_value + delta
    while True:
        value = _search_window(state, state.depth, pv_index, alpha, beta)
        if state.is_stopped or alpha < value < beta:
            break
        delta *= 2
        if value <= alpha:
            alpha = value - delta if abs(value) + delta < MIN_WIN else -INFINITY
        else:
            beta = value + delta if abs(value) + delta < MIN_WIN else INFINITY

    if value == 0 and not state.is_stopped:
        move_index = find_best_drawing_move(state, state.root_moves, pv_index, state.depth)
        # Searching the move again restores its PV.
        if move_index != pv_index and verify_draw(state, state.root_moves[move_index], state.depth):
            _set_best_move(state, pv_index, move_index, 0)
