"""The result of `solve_problem`."""

from dataclasses import dataclass
from typing import Literal

from crownhead.pdn import Game
from crownhead.review.problems.duals import Dual
from crownhead.rules import Color, Move
from crownhead.search import Score
from crownhead.search.wdl_model import predict_result

Soundness = Literal["sound", "fails", "unknown"]


@dataclass(frozen=True)
class Flaw:
    """A move of the written solution that changes the result.

    Attributes:
        ply: The number of plies before the move.
        label: The move number, such as `3.` or `3...`.
        color: The side that plays the move.
        fen: The position before the move.
        move: The incorrect move.
        result: The PDN result after `move`.
        refutation: The principal variation after `move`.
        better: A move that preserves the result.
        proven: Whether the change of result is proven, rather than estimated.
        variation: The moves from the main line up to `move`, or an empty string in the main line.
    """

    ply: int
    label: str
    color: Color
    fen: str
    move: Move
    result: str
    refutation: tuple[Move, ...]
    better: Move
    proven: bool
    variation: str


@dataclass(frozen=True)
class Solution:
    """The analysis of a problem and of its written solution.

    Attributes:
        game: The problem.
        score: The score of its first position, for the side to move.
        line: The principal variation. A win is extended until the game ends, or until the winner has captured
            a piece and leads by at least as much material as at the start.
        keys: All first moves that preserve the result.
        keys_proven: Whether it is proven that `keys` preserve the result and that no other move does.
        solution: `sound` or `fails` if that is proven of the written solution, otherwise `unknown`, and None
            if the game has no moves. A solution also fails if its result differs from the published one.
        flaw: The first written move that is proven to change the result, or else the first estimated to.
        duals: The second solutions in the main line, up to the move that wins material. Without a written
            solution, only the keys are compared, with `line`. Positions where the search cannot confirm a
            published win are skipped.
        transpositions: The alternative moves that return to the solution.
        duals_proven: Whether the list of alternative moves is proven to be correct and complete.
        stalls: Whether one side leads but `line` makes no progress, in which case `result` is a draw.
    """

    game: Game
    score: Score
    line: tuple[Move, ...]
    keys: tuple[Move, ...] = ()
    keys_proven: bool = False
    solution: Soundness | None = None
    flaw: Flaw | None = None
    duals: tuple[Dual, ...] = ()
    transpositions: tuple[Dual, ...] = ()
    duals_proven: bool = False
    stalls: bool = False

    @property
    def move(self) -> Move | None:
        """The key move, or None if there is no legal move."""
        return self.line[0] if self.line else None

    @property
    def result(self) -> str:
        """`1-0`, `0-1` or `1/2-1/2`. It is proven if `score.outcome` is set, and otherwise a prediction."""
        root = self.game.root
        return predict_result(root.turn, self.score, root.rules, stalls=self.stalls)

    @property
    def agrees(self) -> bool | None:
        """Whether the proven result equals the published one, or None if either is missing."""
        if not self.score.outcome or self.game.result == "*":
            return None
        return self.result == self.game.result

    @property
    def fails_at(self) -> Move | None:
        """The move at which the written solution is proven to fail, if any."""
        return self.flaw.move if self.flaw and self.flaw.proven else None

    @property
    def proven(self) -> bool:
        """Whether the result, the keys, the written solution's soundness and the duals are all proven."""
        return bool(
            self.score.outcome and self.keys_proven and self.duals_proven and self.solution != "unknown"
        )
