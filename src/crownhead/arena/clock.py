"""A player's game clock, and the syntax of time controls."""

import contextlib
import dataclasses
import math
from typing import Any

from crownhead.errors import InvalidArgumentError
from crownhead.rules import Color
from crownhead.search import Limit

_EXPECTED_REMAINING_MOVES = 25


class GameClock:
    """One player's remaining seconds for each colour, as it may play both. They are None without a clock."""

    def __init__(self, limit: Limit) -> None:
        self._limit = limit
        self._remaining = dict.fromkeys(Color, limit.clock)

    def get_remaining(self, side: Color) -> float | None:
        return self._remaining[side]

    def get_move_limit(self, side: Color) -> Limit:
        remaining = self._remaining[side]
        return self._limit if remaining is None else dataclasses.replace(self._limit, clock=max(remaining, 0))

    def allocate_time(self, side: Color) -> tuple[float, float]:
        """Return the soft and hard limits for the next move, in seconds."""
        remaining = self._remaining[side]
        move_time = math.inf if self._limit.time is None else self._limit.time
        if remaining is None:
            return move_time, move_time
        soft_limit = min(remaining / _EXPECTED_REMAINING_MOVES + self._limit.increment, remaining / 2)
        return min(max(soft_limit, 0), move_time), min(remaining, move_time)

    def record_move(self, side: Color, seconds: float) -> None:
        """Subtract `seconds` from the clock of `side`, and add the increment."""
        if (remaining := self._remaining[side]) is not None:
            self._remaining[side] = remaining - seconds + self._limit.increment


def parse_clock(text: str | None) -> dict[str, Any]:
    """Return the keyword arguments of `Limit` for a time control such as `60` or `60+0.5`."""
    if text is None:
        return {}
    seconds, plus, increment = text.partition("+")
    with contextlib.suppress(ValueError):
        if float(seconds) > 0:
            return {"clock": float(seconds), "increment": float(increment) if plus else 0.0}
    raise InvalidArgumentError(f"clock must be SECONDS or SECONDS+INCREMENT, as in 60+0.5, got {text!r}")
