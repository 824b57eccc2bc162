"""The mistakes that a review found in a stored game, and the game phase of each move."""

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

from crownhead.collection import game_store, notes
from crownhead.pdn import Game
from crownhead.review.annotations import MARKS
from crownhead.review.provenance import Provenance
from crownhead.rules import Board, Color
from crownhead.rules.board import get_board_rules
from crownhead.search import Limit
from crownhead.search.wdl_model import compute_expected_points

REVIEW_NOTE = "review"
_LIMIT_FIELDS = ("time", "depth", "nodes")
_NODES_BY_EFFORT = {0: 300_000, 1: 1_500_000, 2: 6_000_000}  # the page stores the index of its effort
OPENING, MIDDLE_GAME, ENDING = PHASES = "opening", "middle game", "ending"
_ACCURACY_TAGS = tuple(f"{color}Accuracy" for color in Color)
_OPENING_PLIES = 20
_ENDING_PIECE_DIVISOR = 3  # the ending begins when at most 1/3 of the pieces remain
_STUDY_IDS_QUERY = (
    "SELECT study.id FROM games study JOIN games record ON study.study_of = record.id "
    "WHERE record.id = ? AND study.line = record.line AND NOT study.deleted"
)


class Mistake(NamedTuple):
    """A reviewed move's `verdict`, its `loss` in expected points (a win is 1), and the `best` move."""

    verdict: str
    loss: float
    best: str


def find_mistakes(db: sqlite3.Connection, id: int, game: Game) -> dict[int, Mistake] | None:
    """Map ply to mistake from the review of game `id` or of a study with its moves. None means no review."""
    for reviewed_id in [id, *(study for (study,) in db.execute(_STUDY_IDS_QUERY, (id,)).fetchall())]:
        mistakes = _parse_review_note(notes.read_notes(db, reviewed_id).get(REVIEW_NOTE), game)
        if mistakes is None:
            mistakes = _parse_review_remarks(
                game if reviewed_id == id else game_store.load_game(db, reviewed_id)
            )
        if mistakes is not None:
            return mistakes
    return None


def serialize_limit(limit: Limit) -> dict[str, float]:
    """Return the value of `limit` in a review's note."""
    return {name: value for name in _LIMIT_FIELDS if (value := getattr(limit, name)) is not None}


def is_reviewed_to(db: sqlite3.Connection, id: int, limit: Limit) -> bool:
    """Return whether game `id` has a review that searched at least as far as `limit`.

    A review whose effort was not stored, or was limited in another unit, does not count.
    """
    requested = serialize_limit(limit)
    game = game_store.load_game(db, id)
    for reviewed_id in [id, *(study for (study,) in db.execute(_STUDY_IDS_QUERY, (id,)).fetchall())]:
        review: Any = notes.read_notes(db, reviewed_id).get(REVIEW_NOTE)
        if _parse_review_note(review, game) is not None:
            try:
                stored = review.get("limit") or {"nodes": _NODES_BY_EFFORT[review["effort"]]}
                return all(requested[name] <= value for name, value in stored.items())
            except AttributeError, KeyError, TypeError:
                return False
        if (
            _parse_review_remarks(game if reviewed_id == id else game_store.load_game(db, reviewed_id))
            is not None
        ):
            return False
    return False


def classify_phase(board: Board) -> str:
    """Return the game phase of `board`, whose move stack must begin at the standard start position."""
    own, opponent, *_ = get_board_rules(board).start_position
    own_pieces, opponent_pieces, *_ = board.raw_position
    if _ENDING_PIECE_DIVISOR * (own_pieces | opponent_pieces).bit_count() <= (own | opponent).bit_count():
        return ENDING
    return OPENING if len(board.move_stack) < _OPENING_PLIES else MIDDLE_GAME


def _parse_review_note(review: Any, game: Game) -> dict[int, Mistake] | None:
    """Parse the page's review note. Return None if it is malformed or its moves are not those of `game`."""
    try:
        move_reviews = review["moves"]
        if [move_review["move"] for move_review in move_reviews] != [*map(str, game.moves)]:
            return None
        return {
            ply: Mistake(
                move_review["verdict"], min(1.0, max(0.0, move_review["loss"])), str(move_review["best"])
            )
            for ply, move_review in enumerate(move_reviews)
            if move_review["verdict"] in MARKS
        }
    except TypeError, KeyError:
        return None


def _parse_review_remarks(game: Game) -> dict[int, Mistake] | None:
    """Parse the comments that `crownhead review` writes. Return None if `game` has no accuracy tag."""
    return None if game.tags.keys().isdisjoint(_ACCURACY_TAGS) else dict(_iter_remarked_mistakes(game))


def _iter_remarked_mistakes(game: Game) -> Iterator[tuple[int, Mistake]]:
    provenance = Provenance(game)
    for ply, node in enumerate(game.root.mainline()):
        if fault := provenance.get_fault(node):
            loss = compute_expected_points(fault.best_score, node.rules) - compute_expected_points(
                fault.score, node.rules
            )
            yield ply, Mistake(fault.verdict, max(0.0, loss), fault.best)
