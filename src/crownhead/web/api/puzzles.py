"""Routes for the shipped puzzles, the collection's puzzles, and the user's attempts at both."""

import contextlib
import functools
from typing import Annotated, Self

from fastapi import APIRouter, Request
from pydantic import Field

from crownhead import pdn, puzzles
from crownhead.collection import Record, game_store, notes, puzzle_progress
from crownhead.collection.database import open_transaction
from crownhead.collection.selection import GameFilter
from crownhead.errors import FileError
from crownhead.puzzles import self_play
from crownhead.puzzles.puzzle import GRADES, PUZZLE_EVENT
from crownhead.rules import Board
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules
from crownhead.search import Engine
from crownhead.web.api.connections import cancel_on_disconnect
from crownhead.web.api.game_trees import GameTree, serialize_game
from crownhead.web.api.models import RequestModel, ResponseModel, SafePositiveInt
from crownhead.web.service import ServiceDependency

router = APIRouter()
collection_router = APIRouter(prefix="/collection")


class PuzzleInfo(ResponseModel):
    id: int | None
    """The id in the collection, or null for a shipped puzzle."""
    grade: int
    game: GameTree
    """The position and its solution."""
    source_game_id: int | None
    """The id of the game of the collection in which the puzzle was found, if that is known."""

    @classmethod
    def from_puzzle(
        cls, puzzle: puzzles.Puzzle, game_id: int | None, source_game_id: int | None = None
    ) -> Self:
        return cls(
            id=game_id, grade=puzzle.grade, game=serialize_game(puzzle.game), source_game_id=source_game_id
        )


class PuzzleAttempt(RequestModel):
    fen: str
    grade: Annotated[int, Field(ge=min(GRADES), le=max(GRADES))]
    solved: bool
    at: SafePositiveInt
    """The Unix time in milliseconds."""


class PuzzleAttemptRequest(PuzzleAttempt):
    variant: str
    id: SafePositiveInt | None = None
    """The puzzle's id, if it is in the collection."""


class CollectionPuzzles(ResponseModel):
    puzzles: list[PuzzleInfo]
    tries: list[PuzzleAttempt]


class PuzzleSearchRequest(RequestModel):
    variant: str = "english"
    """The variant whose games are searched first."""
    self_play: bool = False
    """Whether to search a new self-play game instead of one from the collection."""


class PuzzleSearchResponse(ResponseModel):
    games: int
    """The number of games that were searched: 0 or 1."""
    made: int
    """The number of puzzles that were added."""
    left: int
    """The number of games that remain to be searched."""


@functools.cache
def list_shipped_puzzles(rules: Rules) -> list[PuzzleInfo]:
    return [PuzzleInfo.from_puzzle(puzzle, None) for puzzle in puzzles.shipped_puzzles(rules.name)]


@router.get("/puzzles")
def get_shipped_puzzles(variant: str = "english") -> list[PuzzleInfo]:
    """List the puzzles that ship with Crownhead."""
    return list_shipped_puzzles(get_rules(variant))


@collection_router.get("/puzzles")
def get_collection_puzzles(service: ServiceDependency, variant: str = "english") -> CollectionPuzzles:
    """Return the collection's puzzles, newest first, and all attempts, including those at shipped puzzles."""
    rules = get_rules(variant)
    with open_transaction(service.collection.path) as db:
        records = GameFilter(PUZZLE_EVENT, variant=rules.name, problems=True).list_records(db)
        games = {record.id: game_store.load_game(db, record.id) for record in records}
        source_game_ids = {
            game_id: notes.read_notes(db, game_id).get(puzzle_progress.SOURCE_GAME_NOTE) for game_id in games
        }
        attempts = [
            PuzzleAttempt(**attempt._asdict()) for attempt in puzzle_progress.list_attempts(db, rules)
        ]
    puzzle_infos = []
    for game_id, game in games.items():
        # A puzzle in a newer format is skipped, and remains available in the quiz of its source file.
        with contextlib.suppress(FileError):
            if puzzle := puzzles.Puzzle.of(game):
                puzzle_infos.append(PuzzleInfo.from_puzzle(puzzle, game_id, source_game_ids[game_id]))
    return CollectionPuzzles(puzzles=puzzle_infos, tries=attempts)


@collection_router.post("/tried")
def record_attempt(body: PuzzleAttemptRequest, service: ServiceDependency) -> None:
    """Record an attempt at a puzzle. The route is idempotent."""
    rules = get_rules(body.variant)
    attempt = puzzle_progress.Attempt(Board(body.fen, rules.name).fen(), body.grade, body.solved, body.at)
    with open_transaction(service.collection.path, write=True) as db:
        puzzle_progress.add_attempt(db, rules, attempt)
        if body.solved and (record := game_store.find_record(db, body.id)):
            notes.write_notes(db, record.id, {"solved": True})


@collection_router.post("/puzzles")
async def generate_puzzles(
    body: PuzzleSearchRequest, request: Request, service: ServiceDependency
) -> PuzzleSearchResponse:
    """Search the next unsearched game for puzzles, and add them to the collection."""
    rules = get_rules(body.variant)
    collection_path = service.collection.path

    def get_next_game() -> tuple[Record | None, pdn.Game | None]:
        if body.self_play:
            seed = service.rng.getrandbits(32)
            return None, next(self_play.generate_seed_games(rules, seed, puzzle_count=1))
        with open_transaction(collection_path) as db:
            record = puzzle_progress.find_unsearched_game(db, rules)
            return record, game_store.load_game(db, record.id) if record else None

    def search_next_game(engine: Engine) -> PuzzleSearchResponse:
        record, game = get_next_game()
        if game is None:
            return PuzzleSearchResponse(games=0, made=0, left=0)
        new_puzzles = (puzzles.find_puzzles if record else self_play.play_and_find_puzzles)(
            game, engine=engine
        )
        with open_transaction(collection_path, write=True) as db:
            added_count = puzzle_progress.store_puzzles(db, (puzzle.game for puzzle in new_puzzles), record)
            return PuzzleSearchResponse(games=1, made=added_count, left=puzzle_progress.count_unsearched(db))

    async with service.review_semaphore:
        return await cancel_on_disconnect(request, service.pool.run(search_next_game, priority=0))
