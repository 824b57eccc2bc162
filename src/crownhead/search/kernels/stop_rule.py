"""The rule that ends iterative deepening, shared by `Engine` and the exports. A limit of 0 means no limit."""

from collections.abc import Sequence

from crownhead.jit.records import RecordArray
from crownhead.jit.shared import shared
from crownhead.search.constants import MATE, MIN_MATE
from crownhead.search.time_manager import TimeControl, compute_time_limits

_FORCED_MOVE_DEPTH = 6  # enough for an approximate score and a ponder move


@shared
def clamp_limit(limit: int, maximum: int) -> int:
    """Return `limit` capped at `maximum`, or `maximum` if `limit` is 0."""
    return min(limit, maximum) if limit else maximum


@shared
def get_game_depth_limit(depth_limit: int, legal_move_count: int) -> int:
    """Return the depth limit for a move in a timed game, where a forced move gets only a short search."""
    return clamp_limit(depth_limit, _FORCED_MOVE_DEPTH) if legal_move_count == 1 else depth_limit


@shared
def _is_mate_confirmed(value: int, depth: int) -> bool:
    """Return whether `value` is a mate score and a shorter mate is unlikely after `depth`."""
    return abs(value) >= MIN_MATE and depth >= 2 * (MATE - abs(value)) + 4


@shared
def should_stop(
    values: Sequence[int] | RecordArray,
    depth: int,
    max_depth: int,
    elapsed_seconds: float,
    time_control: TimeControl,
    instability: float,
) -> bool:
    """Return whether the search ends after the iteration at `depth`, whose lines have `values`."""
    are_mates_confirmed = True
    for value in values:
        are_mates_confirmed &= _is_mate_confirmed(value, depth)
    soft_limit, _ = compute_time_limits(time_control, instability)
    return are_mates_confirmed or depth >= max_depth or elapsed_seconds >= soft_limit
