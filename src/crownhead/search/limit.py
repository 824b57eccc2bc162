"""`Limit`: the conditions that end a search."""

import math
import numbers
from dataclasses import KW_ONLY, dataclass

from crownhead.errors import InvalidArgumentError
from crownhead.search.time_manager import NEUTRAL_INSTABILITY, TimeControl, compute_time_limits

MAX_DEPTH = 100
_MAX_COUNTS = {"depth": MAX_DEPTH, "nodes": 10**18, "moves_to_go": 10**6}


@dataclass(frozen=True)
class Limit:
    """The limits of a search, which ends at the first one that it reaches.

    With a `clock`, a move gets up to three times its share of the time if the alternatives are hard to
    refute, the best move changes or the score falls.

    Attributes:
        time: The seconds for this move.
        depth: The depth in plies, from 1 to 100.
        nodes: The number of nodes, summed over all threads.
        clock: The seconds left for the game, or for the next `moves_to_go` moves.
        increment: The seconds added to `clock` after each move.
        moves_to_go: The number of moves until the next time control.
    """

    time: float | None = None
    depth: int | None = None
    nodes: int | None = None
    _: KW_ONLY
    clock: float | None = None
    increment: float = 0.0
    moves_to_go: int | None = None

    def __post_init__(self) -> None:
        for name in ("time", "clock", "increment"):
            seconds = getattr(self, name)
            is_valid = isinstance(seconds, numbers.Real) and 0 <= float(seconds) < math.inf
            if seconds is not None and not is_valid:
                raise InvalidArgumentError(
                    f"{name} must be a number of seconds, finite and at least 0, got {seconds!r}"
                )
        for name, maximum in _MAX_COUNTS.items():
            count = getattr(self, name)
            is_valid = isinstance(count, numbers.Integral) and 1 <= int(count) <= maximum
            if count is not None and not is_valid:
                raise InvalidArgumentError(f"{name} must be an integer from 1 to {maximum:,}, got {count!r}")


def get_time_control(limit: Limit) -> TimeControl:
    """Return the time fields of `limit` in the form that the time manager takes."""
    return TimeControl(
        math.inf if limit.time is None else limit.time,
        math.inf if limit.clock is None else limit.clock,
        limit.increment,
        limit.moves_to_go or 0,
    )


def get_time_limits(limit: Limit, instability: float = NEUTRAL_INSTABILITY) -> tuple[float, float]:
    """Return the soft and hard time limits of `limit`, in seconds."""
    return compute_time_limits(get_time_control(limit), instability)
