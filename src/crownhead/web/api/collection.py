"""Routes that save, open, list, delete and explore the games of the collection.

The handlers are synchronous, so FastAPI runs them in threads, where they may block on the disk or a lock.
"""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field, JsonValue
from starlette.responses import Response

from crownhead.collection import Record, autosave, game_store, notes, selection
from crownhead.collection.collection import iter_pdn_blocks
from crownhead.collection.database import open_transaction
from crownhead.collection.records import Kind
from crownhead.collection.sources import release_games, resolve_source
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.dates import DateRange
from crownhead.formats.pdn.query import Query as PositionQuery
from crownhead.pdn import Pattern
from crownhead.rules import Board
from crownhead.rules.variants import get_rules
from crownhead.web.api.game_trees import GameTree, deserialize_game, serialize_game
from crownhead.web.api.models import (
    PlayerName,
    PositionRequest,
    RequestModel,
    ResponseModel,
    SafePositiveInt,
    Side,
    to_color,
)
from crownhead.web.service import ServiceDependency

MAX_PAGE_SIZE = 500
_Identifier = Annotated[str, Field(pattern=r"^[\w.:-]{1,64}$")]

router = APIRouter(prefix="/collection")


class SaveRequest(RequestModel):
    """One change to a game or its notes."""

    writer: _Identifier
    """A name that the client chooses for its series of changes to one game."""
    sequence: SafePositiveInt
    """The number of this change. A change is ignored unless it exceeds the writer's previous one."""
    id: SafePositiveInt | None = None
    """The game that the writer started from, or null for a new game."""
    revision: SafePositiveInt | None = None
    """The revision of the game that the writer started from."""
    kind: Kind = "analysed"
    game: GameTree | None = None
    """The whole game, or null to save only `notes`."""
    notes: dict[_Identifier, JsonValue] = Field({})
    """The notes to replace, by name. Other notes are unchanged."""
    study_of: SafePositiveInt | None = None
    """The game of which a new analysis is a study."""
    correct: bool = False
    """Whether the change may alter the moves, result or tags of a finished game."""
    if_current: bool = False
    """Whether to drop the change if the game has a newer revision."""


class SaveResponse(ResponseModel):
    """The game in which a change was stored."""

    id: int
    revision: int
    kind: Kind
    study_of: int | None
    stale: bool
    """Whether the game has a newer revision than `revision`."""
    restored: bool
    """Whether the change restored a deleted game."""


class OpenResponse(ResponseModel):
    ply: int | None
    """The ply at which the main line reaches the position `at`, or null if it does not."""
    record: Record
    game: GameTree
    notes: dict[str, JsonValue]


class GameFilterQuery(RequestModel):
    search: str = ""
    source: str | None = None
    """The name of an imported file."""
    kind: Kind | None = None
    problems: bool = False
    """Whether to select only problems."""
    deleted: bool = False
    """Whether to select the deleted games instead of the others."""
    note: _Identifier | None = None
    """The name of a note that the games must have."""
    variant: str | None = None
    pattern: str = ""
    """Pieces that must stand on their squares at some ply, as in `W21,K24:B1,3`."""
    empty: str = ""
    """Squares that must be empty at that ply, as in `16,20`."""
    material: str = ""
    """The piece counts at that ply, as in `W3m1k:B2-4`."""
    either_color: bool = False
    """Whether that position also matches with the colors reversed and the board rotated."""
    since: str = ""
    """The earliest date, as in `1954`, `1954-06` or `1954-06-30`."""
    until: str = ""
    """The latest date."""

    def to_filter(self) -> selection.GameFilter:
        conditions = self.pattern, self.empty, self.material
        return selection.GameFilter(
            self.search,
            self.source,
            self.kind,
            None if self.variant is None else get_rules(self.variant).name,
            self.problems,
            self.deleted,
            self.note,
            Pattern(*conditions, self.either_color) if any(conditions) else None,
            DateRange.from_bounds(self.since, self.until),
        )


class GamePageQuery(GameFilterQuery):
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=0, le=MAX_PAGE_SIZE)


class SourceSummary(ResponseModel):
    """An imported file, with its counts of games, problems and solved problems."""

    name: str
    games: int
    problems: int
    solved: int


class GamePage(ResponseModel):
    total: int
    """The number of matching games on all pages."""
    games: list[Record]


class DeleteRequest(RequestModel):
    ids: list[SafePositiveInt] | None = None
    filter: GameFilterQuery | None = None
    """Selects the games if `ids` is null."""
    deleted: bool = True
    """False restores the games."""


class ExploreRequest(PositionRequest):
    """A position. `offset` and `limit` select a page of the games that reach it, newest first."""

    player: PlayerName | None = None
    """Restricts the statistics to this player's games."""
    color: Side | None = None
    """Restricts them to the games in which `player` had this side."""
    offset: int = Field(0, ge=0, le=game_store.MAX_ID // 2)
    limit: int = Field(10, ge=0, le=MAX_PAGE_SIZE)


class MoveStatistics(ResponseModel):
    move: str
    games: int
    black_wins: int
    draws: int
    white_wins: int


class ExploreResponse(ResponseModel):
    opening: str | None
    ballot: str | None
    total: int
    moves: list[MoveStatistics]
    games: list[Record]
    left_out: int
    """The number of games that are excluded because they had a parse error."""
    left_out_games: list[Record]


@router.post("/save")
def save_game(body: SaveRequest, service: ServiceDependency) -> SaveResponse:
    """Save a change. The route is idempotent for a given `writer` and `sequence`.

    A change that would overwrite another writer's work or a finished game is stored as a study.
    """
    # An imported game that has no result must not silently gain one.
    game = body.game and deserialize_game(body.game, fill_result=body.kind != "imported")
    fields = {name: value for name, value in body if name != "game"}
    change = autosave.Change(entry=game_store.create_validated_entry(game) if game else None, **fields)
    with open_transaction(service.collection.path, write=True) as db:
        writer_state = autosave.get_writer_state(db, body.writer)
        old_record = game_store.find_record(db, writer_state.id if writer_state else body.id)
        game_id, revision = autosave.apply_change(db, change)
        record = game_store.get_record(db, game_id)
    was_deleted = old_record is not None and old_record.id == game_id and old_record.deleted
    return SaveResponse(
        id=game_id,
        revision=revision,
        kind=record.kind,
        study_of=record.study_of,
        stale=record.revision != revision,
        restored=was_deleted and not record.deleted,
    )


@router.get("/open")
def open_game(
    service: ServiceDependency,
    writer: _Identifier | None = None,
    id: SafePositiveInt | None = None,
    note: _Identifier | None = None,
    at: str | None = None,
) -> OpenResponse | None:
    """Return a game with its notes, or null if there is no match.

    It is the game that `writer` last saved, or else the game `id`, or else the game to which `note` was most
    recently written. `at` is the FEN of a position to find in its main line.
    """
    with open_transaction(service.collection.path) as db:
        writer_state = autosave.get_writer_state(db, writer) if writer else None
        record = game_store.find_record(db, writer_state.id if writer_state else id)
        if record and record.kind == "analysed" and note and notes.is_play_state_note(note):
            record = game_store.find_record(db, record.study_of)
        if note and (not record or record.deleted):
            record = notes.find_last_game_with_note(db, note)
        if not record:
            return None
        game = game_store.load_game(db, record.id)
        game_notes = notes.read_notes(db, record.id)
    ply = PositionQuery(position=Board(at, get_rules(record.variant).name)).find_ply(game) if at else None
    return OpenResponse(ply=ply, record=record, game=serialize_game(game), notes=game_notes)


@router.get("/games")
def list_games(query: Annotated[GamePageQuery, Query()], service: ServiceDependency) -> GamePage:
    """Return one page of the matching games."""
    game_filter = query.to_filter()
    with open_transaction(service.collection.path) as db:
        total, records = game_filter.get_page(db, query.limit, query.offset)
    return GamePage(total=total, games=records)


@router.get("/sources")
def list_sources(service: ServiceDependency, deleted: bool = False) -> list[SourceSummary]:
    """List the imported files, newest first. With `deleted`, list those that have deleted games."""
    with open_transaction(service.collection.path) as db:
        rows = selection.list_sources(db, deleted)
    return [
        SourceSummary.model_validate(dict(zip(SourceSummary.model_fields, row, strict=True))) for row in rows
    ]


@router.get("/export", response_class=Response)
def export_games(query: Annotated[GameFilterQuery, Query()], service: ServiceDependency) -> Response:
    """Return the matching games as PDN."""
    with open_transaction(service.collection.path) as db:
        game_ids = [*query.to_filter().get_solved_flags(db)]
    # The response is not streamed, so that a damaged game gives an error instead of a truncated file.
    content = "".join(iter_pdn_blocks(service.collection, game_ids))
    return Response(content, media_type="application/x-draughts-pdn")


@router.post("/delete")
def delete_games(body: DeleteRequest, service: ServiceDependency) -> list[int]:
    """Delete or restore games, and return their ids.

    Deletion by a `source` filter keeps a game that another source also contains.
    """
    game_ids = body.ids
    if game_ids is None:
        if not body.filter:
            raise InvalidArgumentError("either ids or filter is required")
        with open_transaction(service.collection.path, write=True) as db:
            game_ids = [*body.filter.to_filter().get_solved_flags(db)]
            if body.deleted and body.filter.source is not None:
                return release_games(db, resolve_source(db, body.filter.source), game_ids)
    (service.collection.delete if body.deleted else service.collection.restore)(*game_ids)
    return game_ids


@router.post("/purge")
def purge_games(service: ServiceDependency) -> int:
    """Permanently remove the deleted games, and return their count."""
    return service.collection.purge()


@router.post("/explore")
def explore_position(body: ExploreRequest, service: ServiceDependency) -> ExploreResponse:
    """Return the moves that were played from a position, their results, and the games that reach it."""
    color = to_color(body.color) if body.color else None
    exploration = service.collection.explore(
        body.to_board(), games=body.offset + body.limit, player=body.player, color=color
    )
    moves = [vars(statistics) | {"move": str(statistics.move)} for statistics in exploration.moves]
    return ExploreResponse.model_validate(
        vars(exploration) | {"moves": moves, "games": exploration.games[body.offset :]}
    )
