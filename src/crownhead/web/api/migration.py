"""The migration of version 1 of the browser's storage into the collection."""

import hashlib
import sqlite3
import time
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, JsonValue, ValidationError

from crownhead import pdn
from crownhead.collection import autosave, game_store, migration
from crownhead.collection.database import open_transaction
from crownhead.collection.importer import Importer
from crownhead.collection.notes import write_notes
from crownhead.collection.records import Kind
from crownhead.errors import InvalidArgumentError
from crownhead.messages import create_message
from crownhead.rules import Board
from crownhead.rules.variants import get_rules
from crownhead.web.api.game_trees import GameNode, GameTree, deserialize_game
from crownhead.web.api.models import RequestModel, Side
from crownhead.web.api.reviews import ReviewMessage
from crownhead.web.service import ServiceDependency

QUIZ_SOURCE = "Quiz from this browser"
_KINDS_BY_VIEW: dict[str, Kind] = {
    "play": "played",
    "watch": "watched",
    "analyse": "analysed",
    "review": "imported",
}

router = APIRouter(prefix="/collection")


class MigrationRequest(RequestModel):
    """One entry of version 1 of the browser's storage."""

    name: Literal["play", "watch", "analyse", "review", "review/quiz"]
    value: dict[str, JsonValue]
    puzzles: dict[str, JsonValue] | None = None
    """For a review, the stored progress in retrying its mistakes."""


class _StoredLine(BaseModel):
    fen: str | None = None
    variant: str = "english"
    moves: list[str] = []


class _StoredProblem(_StoredLine):
    title: str = ""
    result: str = "*"


class _StoredSettings(BaseModel):
    level: int = 3


class _StoredState(BaseModel):
    """The union of the fields that the views stored in version 1."""

    game: GameTree = GameTree()
    line: _StoredLine = _StoredLine()
    settings: _StoredSettings = _StoredSettings()
    levels: dict[Side, int] = {"black": 7, "white": 7}
    color: Side = "black"
    given: int = 0  # the number of imposed opening plies
    resigned: bool = False
    report: ReviewMessage | None = None
    problems: list[_StoredProblem] = []
    index: int = 0
    solved: list[int] = []


@router.post("/carry")
def migrate_entry(body: MigrationRequest, service: ServiceDependency) -> int | None:
    """Migrate one entry of version 1 of the browser's storage into the collection.

    The response is the game's id, or null if the entry has no game. The route is idempotent.
    """
    try:
        state = _StoredState.model_validate(body.value)
        puzzle_state = _StoredState.model_validate(body.puzzles or {})
    except ValidationError:
        raise InvalidArgumentError(create_message("error.damaged_storage", name=body.name)) from None
    with open_transaction(service.collection.path, write=True) as db:
        if body.name == "review/quiz":
            return _migrate_quiz(db, state)
        game, notes = _convert_state(body.name, state, puzzle_state)
        if not (game.root.variations or game.root.comment or game.board() != Board()):
            return None
        pdn_text = game_store.create_validated_entry(game).pdn
        writer = "carried:" + hashlib.sha256(f"{body.name} {pdn_text}".encode()).hexdigest()[:32]
        migration.add_reason(game, notes.get("play", {}).get("ending"))
        entry = game_store.create_validated_entry(game)
        change = autosave.Change(writer, 1, _KINDS_BY_VIEW[body.name], entry, notes=notes)
        game_id, _ = autosave.apply_change(db, change)
        return game_id


def _convert_state(
    view: str, state: _StoredState, puzzle_state: _StoredState
) -> tuple[pdn.Game, dict[str, Any]]:
    """Return the game and the notes of `view`. Version 1 could store illegal moves, which are dropped."""
    if view == "analyse":
        return deserialize_game(state.game, skip_illegal=True), {view: {}}
    if view == "review":
        return deserialize_game(state.game, skip_illegal=True), {
            view: state.report and state.report.model_dump(),
            **dict.fromkeys(_list_solved_puzzle_notes(state.report, puzzle_state), True),
        }
    line = state.line
    levels = state.levels
    tags = {"Event": "Casual game"}
    note: dict[str, Any] = {"levels": {color: [level] for color, level in levels.items()}}
    if view == "play":
        levels = {"white" if state.color == "black" else "black": state.settings.level}
        note = {"color": state.color, "opponent": state.settings.level, "given": state.given}
        if state.resigned:
            note["ending"] = {"kind": "resignation", "loser": state.color}
            tags["Result"] = "0-1" if state.color == "black" else "1-0"
    tags |= {"Black": "You", "White": "You"}
    tags |= {color.title(): f"Crownhead, level {level}" for color, level in levels.items()}
    nodes = [GameNode(parent=ply - 1 if ply else None, move=move) for ply, move in enumerate(line.moves)]
    tree = GameTree(fen=line.fen, variant=line.variant, tags=tags, nodes=nodes)
    return deserialize_game(tree, skip_illegal=True), {view: note}


def _list_solved_puzzle_notes(review: ReviewMessage | None, puzzle_state: _StoredState) -> list[str]:
    """Return the note names of the solved puzzles.

    Version 1 stored indices into the game's mistakes or, if it had none, into its inaccuracies.
    """
    verdicts = {
        f"puzzle.{ply}.{move_review.move}": move_review.verdict
        for ply, move_review in enumerate((review and review.moves) or [])
    }
    names = [name for name, verdict in verdicts.items() if verdict in ("mistake", "losing")]
    names = names or [name for name, verdict in verdicts.items() if verdict == "inaccuracy"]
    return [name for index, name in enumerate(names) if index in puzzle_state.solved]


def _migrate_quiz(db: sqlite3.Connection, state: _StoredState) -> int | None:
    """Import the problems of a quiz, and return the id of the current one."""
    games = [
        pdn.Game.from_board(
            Board(problem.fen, get_rules(problem.variant).name),
            {"Event": problem.title, "Result": problem.result},
        )
        for problem in state.problems
    ]
    importer = Importer(QUIZ_SOURCE, time.time())
    importer.import_batch(db, [*map(game_store.create_validated_entry, games)])
    game_ids = importer.ids
    for index, game_id in enumerate(game_ids):
        if index in state.solved:
            write_notes(db, game_id, {"solved": True})
    if state.index not in range(len(game_ids)):
        return None
    write_notes(db, game_ids[state.index], {"quiz": {"source": QUIZ_SOURCE}})
    return game_ids[state.index]
