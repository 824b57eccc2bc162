"""The conditions for forced-jump extensions and singular extensions."""

from crownhead.jit import inline
from crownhead.search.constants import MIN_WIN
from crownhead.search.kernels import transposition_table as tt
from crownhead.search.kernels.state import SearchState

_SINGULAR_TT_DEPTH_MARGIN = 3


@inline
def _can_extend(state: SearchState, ply: int) -> bool:
    """Return whether `ply` is below twice the root depth, a limit that prevents unbounded extensions."""
    return ply < 2 * state.depth


@inline
def should_extend_forced_jump(state: SearchState, depth: int, ply: int) -> bool:
    """Return whether a jump that is the only legal move is near enough to the horizon to be extended."""
    return depth <= state.parameters.forced_jump_max_depth and _can_extend(state, ply)


@inline
def is_singular_candidate(state: SearchState, tt_entry: int, depth: int, ply: int) -> bool:
    """Return whether `tt_entry` is a lower bound that is deep enough to test its move for singularity."""
    return (
        depth >= state.parameters.singular_min_depth
        and tt.get_bound(tt_entry) & tt.LOWER_BOUND != 0
        and tt.get_depth(tt_entry) >= depth - _SINGULAR_TT_DEPTH_MARGIN
        and abs(tt.get_value(tt_entry, ply)) < MIN_WIN
        and _can_extend(state, ply)
    )
