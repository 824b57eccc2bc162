"""The tie-break between root moves that all score 0 because a draw counter expires within the horizon.

A host may use a longer limit, so the engine plays the drawing move that is best if the game continues.
"""

from crownhead.jit import inline
from crownhead.jit.records import RecordArray
from crownhead.rules.draw_counters import get_draw_clock, restart_draw_counters, update_draw_counters
from crownhead.rules.movegen import DRAW_PLIES
from crownhead.search.constants import INFINITY
from crownhead.search.kernels.negamax import make_move, search_root_child
from crownhead.search.kernels.state import SearchState, get_root_position

# The main search of a forced draw reaches any depth at once, so the tie-break needs its own depth limit.
_MAX_TIE_BREAK_DEPTH = 10


@inline
def _search_root_move(state: SearchState, move: int, depth: int, counters: int, alpha: int, beta: int) -> int:
    position = get_root_position(state)
    child = make_move(state, position, move, 0, False)
    child_counters = update_draw_counters(position, move, counters)
    return search_root_child(state, child, depth - 1, child_counters, alpha, beta)


@inline
def verify_draw(state: SearchState, move: int, depth: int) -> bool:
    """Search the root's `move` under the draw rules, and return whether it scores at least 0."""
    value = _search_root_move(state, move, depth, state.search_draw_counters, -1, 1)
    return value >= 0 and not state.is_stopped


@inline
def find_best_drawing_move(state: SearchState, moves: RecordArray, first_index: int, depth: int) -> int:
    """Return the index of the drawing move in `moves[first_index:]` that is best with restarted counters.

    `moves[first_index]` must score 0 at `depth`. It is kept if no counter expires within `depth` plies.
    """
    counters = state.search_draw_counters
    restarted_counters = restart_draw_counters(get_root_position(state), counters)
    if restarted_counters == counters or get_draw_clock(counters) + depth < DRAW_PLIES:
        return first_index
    best_value = -INFINITY
    best_index = first_index
    tie_break_depth = min(depth, _MAX_TIE_BREAK_DEPTH)
    for index in range(first_index, state.root_move_count):
        value = _search_root_move(
            state, moves[index], tie_break_depth, restarted_counters, best_value, INFINITY
        )
        if state.is_stopped:
            break
        if value > best_value and (index == first_index or verify_draw(state, moves[index], depth)):
            best_value = value
            best_index = index
    return best_index
