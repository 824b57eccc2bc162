"""The route that probes the opening book and the tablebases."""

from collections.abc import Iterable, Iterator

from fastapi import APIRouter

from crownhead import search
from crownhead.book.graph import PROVEN_WIN_VALUE
from crownhead.endgame.probe.build_hints import format_build_hint
from crownhead.review.position_evaluator import probe_move_scores
from crownhead.rules import Board, Move
from crownhead.rules.board import get_board_rules
from crownhead.search.book_probe import load_book
from crownhead.web.api.models import PositionRequest, ResponseModel, Score, ScoredMove
from crownhead.web.service import ServiceDependency
from crownhead.web.tablebase_builder import is_buildable

router = APIRouter()


class ProbeResponse(ResponseModel):
    """Each list has the best move first, and is empty if the position is not covered."""

    book: list[ScoredMove]
    endgame: list[ScoredMove]
    advice: str | None
    """A sentence that names the tablebases which would cover the position."""
    buildable: bool
    """Whether `endgames/build` can build those tablebases."""


# The handler is synchronous, so FastAPI runs it in a thread, where a probe may block on the disk.
@router.post("/knowledge")
def probe_position(body: PositionRequest, service: ServiceDependency) -> ProbeResponse:
    """Return the book moves of a position, and the tablebase score of each legal move."""
    board = body.to_board()
    rules = get_board_rules(board)
    hint = format_build_hint(board, service.endgames) if service.endgames and not board.outcome() else None

    def serialize_moves(move_scores: Iterable[tuple[Move, search.Score]]) -> list[ScoredMove]:
        return [
            ScoredMove(move=str(move), score=Score.from_score(score, rules)) for move, score in move_scores
        ]

    return ProbeResponse(
        book=serialize_moves(_iter_book_scores(service.book_option, board)) if service.book_option else [],
        endgame=serialize_moves(probe_move_scores(board, service.endgames).items()),
        advice=hint,
        buildable=bool(hint) and is_buildable(board),
    )


def _iter_book_scores(book_option: object, board: Board) -> Iterator[tuple[Move, search.Score]]:
    for move, value in load_book(book_option, board.variant).moves(board).items():
        proven_score = search.Score(outcome="win" if value > 0 else "loss")
        yield move, proven_score if abs(value) >= PROVEN_WIN_VALUE else search.Score(value)
