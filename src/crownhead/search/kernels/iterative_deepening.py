"""One iteration of iterative deepening: a share of mate search, then a root search for each multi-PV line."""

from crownhead.jit import inline, popcount
from crownhead.rules.draw_counters import update_draw_counters
from crownhead.rules.movegen import apply_move
from crownhead.search.constants import ENDGAME_MAX_PIECES, MAX_PLY, MIN_MATE, MIN_WIN, NO_VALUE
from crownhead.search.kernels.mate_search import search_mate
from crownhead.search.kernels.quiescence import evaluate_position
from crownhead.search.kernels.root import search_root
from crownhead.search.kernels.state import SearchState, get_root_position
from crownhead.search.parameters import FIXED_POINT_ONE

_MIDDLEGAME_BUDGET_DIVISOR = 16
_MIN_MATE_SEARCH_NODES = 200  # a smaller budget would be spent on returning to the interrupted node
# Once the root is proven the main search uses few nodes, so the mate search gets this many more per depth.
_PROVEN_ROOT_NODES_PER_DEPTH = 1000


@inline
def _run_mate_search(state: SearchState) -> None:
    """Spend the mate search's node budget on proving that any root move wins, or that the best one loses."""
    position = get_root_position(state)
    node_budget = state.parameters.mate_search_node_fraction * state.nodes // FIXED_POINT_ONE
    if popcount(position.own | position.opponent) > ENDGAME_MAX_PIECES:
        node_budget //= _MIDDLEGAME_BUDGET_DIVISOR
    best_value = state.root_values[0]
    target = MIN_WIN
    if best_value != NO_VALUE and abs(best_value) >= MIN_WIN:
        target = max(abs(best_value) + 1, MIN_MATE)
        node_budget += state.depth * _PROVEN_ROOT_NODES_PER_DEPTH
    if target != state.mate_search_target:
        state.mate_search_target = target
        state.mate_search_depth = 1
    if node_budget - state.mate_search_nodes < _MIN_MATE_SEARCH_NODES:
        return

    start_nodes = state.nodes
    state.mate_search_node_limit = state.nodes + node_budget - state.mate_search_nodes
    is_win_proven = False
    while not (state.is_stopped or is_win_proven) and state.mate_search_depth < MAX_PLY:
        for move_index in range(state.root_move_count):
            move = state.root_moves[move_index]
            child = apply_move(position, move, state.crowning)
            counters = update_draw_counters(position, move, state.search_draw_counters)
            # The opponent defends after every move, and also attacks after the best one.
            for is_attacker in range(1 + (move_index == 0)):
                if not state.is_stopped:
                    value = search_mate(state, child, state.mate_search_depth, 1, counters, is_attacker)
                    is_win_proven |= value < 0
        state.mate_search_depth += not state.is_stopped
    state.mate_search_nodes += state.nodes - start_nodes
    # An exhausted budget must not stop the main search, which detects any other stop condition again.
    state.is_stopped = 0


@inline
def _fill_unsearched_lines(state: SearchState) -> None:
    """Give each line that was not searched its root move and the root's static evaluation."""
    for pv_index in range(state.completed_pv_count, state.multi_pv):
        state.root_values[pv_index] = evaluate_position(state, get_root_position(state))
        state.root_pv_lengths[pv_index] = 1
        state.root_pvs[pv_index, 0] = state.root_moves[pv_index]
    state.completed_pv_count = state.multi_pv


@inline
def _sort_lines(state: SearchState) -> None:
    """Sort the completed lines by descending value, with a stable insertion sort."""
    moves = state.root_moves
    values = state.root_values
    lengths = state.root_pv_lengths
    pvs = state.root_pvs
    for sorted_count in range(1, state.completed_pv_count):
        index = sorted_count
        while index and values[index] > values[index - 1]:
            previous = index - 1
            moves[previous], moves[index] = moves[index], moves[previous]
            values[previous], values[index] = values[index], values[previous]
            lengths[previous], lengths[index] = lengths[index], lengths[previous]
            for ply in range(max(lengths[previous], lengths[index])):
                pvs[previous, ply], pvs[index, ply] = pvs[index, ply], pvs[previous, ply]
            index = previous


@inline
def search_next_depth(state: SearchState) -> int:
    """Search the next depth. Return the number of lines, or 0 if the iteration must be discarded."""
    state.depth += 1
    _run_mate_search(state)
    state.completed_pv_count = 0
    state.first_move_nodes = 0
    for pv_index in range(state.multi_pv):
        if not state.is_stopped:
            search_root(state, pv_index)
    if state.depth == 1:
        _fill_unsearched_lines(state)  # the first iteration must produce a move even if it is stopped
    elif state.is_stopped and state.multi_pv > 1:
        return 0  # multi-PV lines are comparable only if they come from the same depth
    _sort_lines(state)
    return state.completed_pv_count
