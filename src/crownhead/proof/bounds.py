"""`Bounds`: what is proven of a position's result."""

from collections.abc import Iterable
from dataclasses import dataclass

from crownhead.endgame.results import WdlName
from crownhead.messages import create_message
from crownhead.proof.strategy import Strategy
from crownhead.rules import Color


@dataclass(frozen=True)
class Bounds:
    """The proven range of a position's result under optimal play. `str` describes it in a sentence.

    Attributes:
        turn: The side to move.
        lower_bound: That side's worst possible result: `"loss"`, `"draw"` or `"win"`.
        upper_bound: Its best possible result.
    """

    turn: Color
    lower_bound: WdlName
    upper_bound: WdlName

    @property
    def outcome(self) -> WdlName | None:
        """The result for the side to move if both bounds are equal, and otherwise None."""
        return self.lower_bound if self.lower_bound == self.upper_bound else None

    def __str__(self) -> str:
        if self.outcome == "draw":
            return create_message("proof.result.draw")
        if (self.lower_bound, self.upper_bound) == ("loss", "win"):
            return create_message("proof.result.unknown")
        color = self.turn.opponent if self.lower_bound == "loss" else self.turn
        return create_message(f"proof.result.{'wins' if self.outcome else 'draws'}.{color.name.lower()}")


def compute_bounds(turn: Color, strategies: Iterable[Strategy]) -> tuple[WdlName, WdlName]:
    """Return the lower and upper bound for `turn` that the verified `strategies` prove."""
    claims = {(strategy.color is turn, strategy.claim) for strategy in strategies}
    if (True, "win") in claims:
        return "win", "win"
    if (False, "win") in claims:
        return "loss", "loss"
    return "draw" if (True, "draw") in claims else "loss", "draw" if (False, "draw") in claims else "win"
