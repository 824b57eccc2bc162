"""`Score`: an estimate or a proven outcome."""

import functools
import math
from dataclasses import dataclass
from typing import Literal

from crownhead.errors import InvalidArgumentError
from crownhead.rules.ruleset import Rules
from crownhead.search.constants import MATE, MIN_MATE, MIN_WIN


@functools.total_ordering
@dataclass(frozen=True)
class Score:
    """The value of a position for the side to move, such as `Score(35)` or `Score(outcome="win", plies=7)`.

    A better score compares greater, and `-score` is the opponent's score.

    Attributes:
        value: The estimate in hundredths of a man, or None if the outcome is proven.
        outcome: The proven outcome, or None for an estimate.
        plies: For a win or a loss, the distance to the position in which a side has no move, if it is known.
    """

    value: int | None = None
    outcome: Literal["win", "loss", "draw"] | None = None
    plies: int | None = None

    def __post_init__(self) -> None:
        if (self.value is None) == (self.outcome is None):
            raise InvalidArgumentError(
                f"a score needs either value or outcome, got value={self.value!r}, outcome={self.outcome!r}"
            )
        if self.outcome not in (None, "win", "loss", "draw"):
            raise InvalidArgumentError(f"outcome must be 'win', 'loss' or 'draw', got {self.outcome!r}")
        if self.plies is not None and self.outcome not in ("win", "loss"):
            raise InvalidArgumentError(f"plies requires the outcome 'win' or 'loss', got {self.outcome!r}")

    def _get_sort_key(self) -> tuple[float, float]:
        plies = math.inf if self.plies is None else self.plies
        if self.outcome == "win":
            return math.inf, -plies
        if self.outcome == "loss":
            return -math.inf, plies
        # A proven draw sorts just below an estimate of 0, which may still be a win.
        return self.value or 0, self.outcome is None

    def __lt__(self, other: Score) -> bool:
        return self._get_sort_key() < other._get_sort_key() if isinstance(other, Score) else NotImplemented

    def __neg__(self) -> Score:
        if self.value is not None:
            return Score(-self.value)
        if self.outcome == "draw":
            return self
        return Score(outcome="loss" if self.outcome == "win" else "win", plies=self.plies)

    def __str__(self) -> str:
        if self.value is not None:
            return f"{self.value / 100:+.2f}"
        if self.plies is None:
            return str(self.outcome)
        return f"{self.outcome} in {self.plies} {'ply' if self.plies == 1 else 'plies'}"


def decode_score(value: int) -> Score:
    """Convert a `value` on the kernels' integer scale to a `Score`."""
    if abs(value) < MIN_WIN:
        return Score(value)
    plies = MATE - abs(value) if abs(value) >= MIN_MATE else None
    return Score(outcome="win" if value > 0 else "loss", plies=plies)


def get_terminal_score(rules: Rules) -> Score:
    """Return the score of a side that has no legal move."""
    return Score(outcome="win" if rules.blocked_side_wins else "loss", plies=0)
