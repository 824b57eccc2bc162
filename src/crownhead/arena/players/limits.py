"""The search limit and move timeout of built-in and Hub engines."""

from crownhead.arena.game import DEFAULT_TIMEOUT_SECONDS
from crownhead.errors import InvalidArgumentError
from crownhead.search import Limit

DEFAULT_LIMIT = Limit(time=0.1)
MIN_TIMEOUT_SECONDS = 10.0
_TIMEOUT_FACTOR = 30  # Engines treat the move time as an average, so one move may take much longer.


def resolve_limit(limit: Limit | None) -> Limit:
    """Return `limit` if it bounds every search, or `DEFAULT_LIMIT` for None."""
    if limit is None:
        return DEFAULT_LIMIT
    if limit.moves_to_go or all(part is None for part in (limit.time, limit.clock, limit.depth, limit.nodes)):
        raise InvalidArgumentError(
            f"a player's limit must set time, clock, depth or nodes, and not moves_to_go, got {limit}"
        )
    return limit


def compute_move_timeout(limit: Limit) -> float:
    """Return the seconds after which an engine with this `limit` is considered hung."""
    if limit.time:
        return max(MIN_TIMEOUT_SECONDS, _TIMEOUT_FACTOR * limit.time)
    return DEFAULT_TIMEOUT_SECONDS if limit.clock is None else limit.clock + MIN_TIMEOUT_SECONDS
