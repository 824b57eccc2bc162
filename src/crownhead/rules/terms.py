"""The value types, such as `Color`, `Piece` and `Outcome`. Stored pickles name this module."""

import enum
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

type Variant = Literal[
    "english",
    "no-kings",
    "optional-jumps",
    "giveaway",
    "russian",
    "brazilian",
    "pool",
    "italian",
    "spanish",
    "czech",
    "international",
    "frisian",
    "frysk",
    "antidraughts",
    "breakthrough",
    "russian-giveaway",
]
"""The name of a variant. A type checker rejects any other string, as `Board` does at run time."""


class Color(enum.Enum):
    """A side: `BLACK` or `WHITE`. In English checkers, Black starts on squares 1-12 and moves first."""

    BLACK = 0
    WHITE = 1

    @property
    def opponent(self) -> Color:
        """The other side."""
        return Color.WHITE if self is Color.BLACK else Color.BLACK

    def __str__(self) -> str:
        return self.name.title()


class Piece(NamedTuple):
    """A man or a king.

    Attributes:
        color: The side that owns the piece.
        king: Whether the piece is a king.
    """

    color: Color
    king: bool

    def symbol(self) -> str:
        """Return `b` or `w` for a man, and `B` or `W` for a king."""
        letter = self.color.name[0]
        return letter if self.king else letter.lower()


class Termination(enum.Enum):
    """The rule that ended a game.

    Attributes:
        NO_PIECES: The side to move has no pieces.
        BLOCKED: The side to move has pieces but no legal move.
        REPETITION: The position has occurred three times, or four in Italian draughts.
        FORTY_MOVES: Each side has made 40 moves without a capture or a move of a man.
        QUIET_MOVES: The same rule, in a variant whose limit is not 40 moves.
        LONE_KING: The move limit of an ending against a lone king has expired.
        ENDING: The move limit of another ending with few pieces has expired.
        CROWNED: A man was crowned, in a variant where that wins.
    """

    NO_PIECES = "no pieces left"
    BLOCKED = "no move left"
    REPETITION = "threefold repetition"
    FORTY_MOVES = "the 40-move rule"
    QUIET_MOVES = "the limit on moves of kings"
    LONE_KING = "the limit on moves against a lone king"
    ENDING = "the limit on moves in an ending of few pieces"
    CROWNED = "a man crowned"


@dataclass(frozen=True)
class Outcome:
    """The result of a finished game. `str(outcome)` describes it in a sentence.

    Attributes:
        winner: The side that won, or `None` for a draw.
        termination: The rule that ended the game.
    """

    winner: Color | None
    termination: Termination
    _first_mover: Color = field(default=Color.BLACK, repr=False, compare=False)
    _winner_is_stuck: bool = field(default=False, repr=False, compare=False)
    _repetitions: int = field(default=3, repr=False, compare=False)

    def result(self) -> str:
        """Return `1-0` if the side that moves first won, `0-1` if it lost, and `1/2-1/2` for a draw."""
        return format_result(self.winner, self._first_mover)

    def __str__(self) -> str:
        if self.termination is Termination.REPETITION and self._repetitions == 4:
            return "Draw by fourfold repetition"
        if self.winner is None:
            return f"Draw by {self.termination.value}"
        if self.termination is Termination.CROWNED:
            return f"{self.winner} wins by crowning a man"
        blocked_side = self.winner if self._winner_is_stuck else self.winner.opponent
        return f"{self.winner} wins: {blocked_side} has {self.termination.value}"


def format_result(winner: Color | None, first_mover: Color) -> str:
    """Return the PDN result, in which the points of `first_mover` come first."""
    return "1/2-1/2" if winner is None else "1-0" if winner is first_mover else "0-1"
