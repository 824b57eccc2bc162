"""Routes for training progress: solved problems, the classic endgames and repertoire drills."""

import sqlite3
import time
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from crownhead.collection import game_store, notes, spaced_repetition
from crownhead.collection.database import open_transaction
from crownhead.collection.importer import Importer
from crownhead.collection.selection import GameFilter
from crownhead.errors import InvalidArgumentError
from crownhead.messages import create_message
from crownhead.pdn import Game
from crownhead.review.problems.classic_endgames import CLASSIC_ENDGAMES
from crownhead.rules import Board, Color
from crownhead.rules.variants import ENGLISH
from crownhead.web.api.models import (
    MAX_PLIES,
    RequestModel,
    ResponseModel,
    SafePositiveInt,
    Side,
    to_color,
    to_side,
)
from crownhead.web.service import ServiceDependency

CLASSICS_SOURCE = "Classic endings"
_MAX_PROGRESS_IDS = 1000

router = APIRouter(prefix="/collection")


class ProblemStatus(ResponseModel):
    id: int
    solved: bool


class ClassicEndgameInfo(ResponseModel):
    name: str
    fen: str
    variant: str
    idea: str
    solved: bool


class ClassicsImportResponse(ResponseModel):
    source: str
    ids: list[int]


class DrillRequest(RequestModel):
    id: SafePositiveInt
    """The game whose variations are drilled."""
    color: Side
    line: str | None = None
    """The line that the user has just completed, if any."""
    missed: bool = False
    """Whether the user made a wrong move in `line`."""
    moves: list[str] = Field(default=[], max_length=MAX_PLIES)
    """A prefix for the next line. It is ignored if no line starts with it."""


class DrillResponse(ResponseModel):
    line: str
    """The next line to play."""
    lines: int
    """The number of lines in the game."""
    due: int
    """The number of lines that are due for repetition."""


class ProgressRequest(RequestModel):
    ids: list[SafePositiveInt] = Field(max_length=_MAX_PROGRESS_IDS)


class GameProgress(ResponseModel):
    id: int
    solved: bool
    """Whether the game is a problem that has been solved."""
    retried: int
    """The number of mistakes that have been retried successfully."""
    lines: int
    """The number of lines in the game's drills."""
    due: int
    """The number of those lines that are due for repetition."""


@router.post("/progress")
def get_progress(body: ProgressRequest, service: ServiceDependency) -> list[GameProgress]:
    """Return the training progress in each of the games `ids`."""
    with open_transaction(service.collection.path) as db:
        return [_read_game_progress(db, game_id) for game_id in body.ids]


@router.get("/problems")
def list_problems(
    service: ServiceDependency, source: Annotated[str | None, Query()] = None
) -> list[ProblemStatus]:
    """List the problems of the imported file `source`, or of the whole collection."""
    with open_transaction(service.collection.path) as db:
        solved_flags = GameFilter(source=source, problems=True).get_solved_flags(db)
    return [ProblemStatus(id=game_id, solved=is_solved) for game_id, is_solved in solved_flags.items()]


@router.get("/classics")
def list_classic_endgames(service: ServiceDependency) -> list[ClassicEndgameInfo]:
    """List the classic endgames of English checkers, and whether each is solved."""
    game_filter = GameFilter(source=CLASSICS_SOURCE, problems=True)
    with open_transaction(service.collection.path) as db:
        solved_flags = game_filter.get_solved_flags(db)
        solved_fens = {record.fen for record in game_filter.list_records(db) if solved_flags[record.id]}
    return [
        ClassicEndgameInfo(
            name=endgame.name,
            fen=endgame.fen,
            variant=ENGLISH.name,
            idea=endgame.idea,
            solved=Board(endgame.fen, ENGLISH.name).fen() in solved_fens,
        )
        for endgame in CLASSIC_ENDGAMES
    ]


@router.post("/classics")
def import_classic_endgames(service: ServiceDependency) -> ClassicsImportResponse:
    """Import the classic endgames as problems, so that progress can be stored. The route is idempotent."""
    games = [
        Game.from_board(
            Board(endgame.fen, ENGLISH.name),
            {"Event": endgame.name, "Idea": endgame.idea, "Result": endgame.result},
        )
        for endgame in CLASSIC_ENDGAMES
    ]
    importer = Importer(CLASSICS_SOURCE, changed=0)
    with open_transaction(service.collection.path, write=True) as db:
        importer.import_batch(db, map(game_store.create_validated_entry, games))
    return ClassicsImportResponse(source=CLASSICS_SOURCE, ids=importer.ids)


@router.post("/drill")
def advance_drill(body: DrillRequest, service: ServiceDependency) -> DrillResponse:
    """Record the result of a drilled line, and choose the next line by spaced repetition."""
    note_name = f"drill.{body.color}"
    now = time.time()
    with open_transaction(service.collection.path, write=True) as db:
        game_id = game_store.get_record(db, body.id).id
        lines = spaced_repetition.list_drill_lines(game_store.load_game(db, game_id), to_color(body.color))
        if not lines:
            raise InvalidArgumentError(create_message(f"error.no_drill_move.{body.color}"))
        progress = _parse_line_progress(lines, notes.read_notes(db, game_id).get(note_name))
        if body.line and body.line in lines:
            progress[body.line] = spaced_repetition.update_progress(progress.get(body.line), body.missed, now)
            notes.write_notes(db, game_id, {note_name: progress})
    due_count = len(spaced_repetition.list_due_lines(lines, progress, now))
    matching_lines = [line for line in lines if line.split()[: len(body.moves)] == body.moves]
    next_line = spaced_repetition.choose_next_line(matching_lines or lines, progress, now)
    return DrillResponse(line=next_line, lines=len(lines), due=due_count)


def _parse_line_progress(
    lines: list[str], note: dict[str, Any] | None
) -> dict[str, spaced_repetition.LineProgress]:
    return {line: spaced_repetition.LineProgress(*note[line]) for line in lines if note and line in note}


def _read_game_progress(db: sqlite3.Connection, game_id: int) -> GameProgress:
    game_notes = notes.read_notes(db, game_id)
    line_count = 0
    due_count = 0
    for color in Color:
        side = to_side(color)
        drill_note = game_notes.get(f"drill.{side}")
        if drill_note or game_notes.get("drill") == {"color": side}:
            lines = spaced_repetition.list_drill_lines(game_store.load_game(db, game_id), color)
            progress = _parse_line_progress(lines, drill_note)
            line_count += len(lines)
            due_count += len(spaced_repetition.list_due_lines(lines, progress, time.time()))
    retried_count = sum(name.startswith("puzzle.") for name in game_notes)
    return GameProgress(
        id=game_id, solved="solved" in game_notes, retried=retried_count, lines=line_count, due=due_count
    )
