"""The results of a search."""

from dataclasses import dataclass

from crownhead.rules import Move
from crownhead.search.score import Score


@dataclass(frozen=True)
class Line:
    """One root move and its evaluation.

    Attributes:
        move: The root move.
        score: Its score for the side to move.
        pv: The principal variation, which starts with `move`.
    """

    move: Move
    score: Score
    pv: tuple[Move, ...]


@dataclass(frozen=True)
class SearchResult:
    """The result of a search, or of one of its iterations.

    Attributes:
        move: The best move, or None if there is no legal move.
        score: Its score for the side to move.
        pv: Its principal variation.
        depth: The depth reached, or 0 for a move from the opening book or the tablebases.
        nodes: The number of nodes searched.
        seconds: The elapsed time.
        lines: All the requested lines, best first.
    """

    move: Move | None
    score: Score
    pv: tuple[Move, ...]
    depth: int
    nodes: int
    seconds: float
    lines: tuple[Line, ...]


def create_result(lines: tuple[Line, ...], depth: int, nodes: int, seconds: float) -> SearchResult:
    """Return the result whose best line is `lines[0]`, or a loss without a move if `lines` is empty."""
    if not lines:
        return SearchResult(None, Score(outcome="loss", plies=0), (), depth, nodes, seconds, ())
    best_line = lines[0]
    return SearchResult(best_line.move, best_line.score, best_line.pv, depth, nodes, seconds, lines)
