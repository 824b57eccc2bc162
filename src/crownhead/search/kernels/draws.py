"""Draw detection in the search tree, and the scaling of evaluations by the draw clock.

A draw by repetition or by a move limit depends on the path to a position. Detection therefore returns the
earliest ply involved, from which an ancestor can tell whether its own value is valid for every path.
"""

from crownhead.jit import inline
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import (
    REPETITIONS,
    get_draw_clock,
    get_quiet_plies,
    restart_draw_counters,
)
from crownhead.rules.movegen import DRAW_PLIES, can_step, find_jumpers
from crownhead.rules.ruleset import NEVER
from crownhead.search.constants import NO_DRAW_PLY, ROOT_KEY_INDEX
from crownhead.search.kernels.state import SearchState, get_root_position

_MIN_CYCLE_PLIES = 4
# A cycle makes no progress, so it scores as a draw even in variants without a repetition rule.
_DRAWING_OCCURRENCES = 3 if REPETITIONS == NEVER else REPETITIONS
# Each ply of the draw clock beyond `_UNSCALED_PLIES` reduces an evaluation by 1 / 2**`_SCALING_SHIFT`.
_UNSCALED_PLIES = 8
_SCALING_SHIFT = 7


@inline
def scale_by_draw_clock(value: int, draw_clock: int) -> int:
    """Scale `value` towards 0 as `draw_clock` grows, which makes the stronger side seek progress."""
    penalty = abs(value) * max(draw_clock - _UNSCALED_PLIES, 0) >> _SCALING_SHIFT
    return value - penalty if value > 0 else value + penalty


@inline
def compute_scaling_difference(value: int, draw_clock: int, later_draw_clock: int) -> int:
    """Return how much further `value` is scaled at `later_draw_clock` than at `draw_clock`, or 0."""
    return abs(value) * max(later_draw_clock - max(draw_clock, _UNSCALED_PLIES), 0) >> _SCALING_SHIFT


@inline
def _find_repetition_ply(state: SearchState, key: int, ply: int, counters: int) -> int:
    """Return the ply of the earlier occurrence that makes `key` a draw by repetition, or `NO_DRAW_PLY`.

    One repetition within the tree is a draw, because the side that allowed it can do no better next time.
    Negative plies belong to the game's history.
    """
    occurrences = 1
    first_ply = max(ply - get_quiet_plies(counters), -ROOT_KEY_INDEX)
    for earlier_ply in range(ply - _MIN_CYCLE_PLIES, first_ply - 1, -2):
        if state.keys[ROOT_KEY_INDEX + earlier_ply] == key:
            occurrences += 1
            if earlier_ply >= 0 or occurrences == _DRAWING_OCCURRENCES:
                return earlier_ply
    return NO_DRAW_PLY


@inline
def find_draw_ply(state: SearchState, position: Position, key: int, ply: int, counters: int) -> int:
    """Return the earliest ply on which a draw at `position` depends, or `NO_DRAW_PLY` if it is not drawn."""
    draw_clock = get_draw_clock(counters)
    if draw_clock < _MIN_CYCLE_PLIES:
        return NO_DRAW_PLY
    if draw_clock >= DRAW_PLIES and (can_step(position) or find_jumpers(position)):
        return ply - draw_clock
    return _find_repetition_ply(state, key, ply, counters)


@inline
def init_search_draw_counters(state: SearchState) -> None:
    """Set `search_draw_counters` to `root_draw_counters`, without any draw that has occurred at the root.

    A host that requests a move has not drawn the game. With an expired counter every move would score 0.
    """
    position = get_root_position(state)
    counters = state.root_draw_counters
    if _find_repetition_ply(state, state.keys[ROOT_KEY_INDEX], 0, counters) != NO_DRAW_PLY:
        counters -= get_quiet_plies(counters)  # excludes the game's history from repetition detection
    if get_draw_clock(counters) >= DRAW_PLIES:
        counters = restart_draw_counters(position, counters)
    state.search_draw_counters = counters
