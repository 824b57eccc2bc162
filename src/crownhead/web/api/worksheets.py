"""The route that renders a printable worksheet of problems."""

import asyncio
import functools
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from pydantic import Field
from starlette.responses import Response

from crownhead import pdn
from crownhead.collection import Collection, game_store
from crownhead.collection.database import open_transaction
from crownhead.collection.selection import GameFilter
from crownhead.errors import InvalidArgumentError
from crownhead.messages import (
    Language,
    create_message,
)
from crownhead.puzzles.puzzle import GRADES, load_shipped_games
from crownhead.review.parse_errors import restore_parse_errors
from crownhead.review.worksheets import entries, layout
from crownhead.review.worksheets.rendering import MEDIA_TYPES, render_worksheet
from crownhead.rules.variants import get_rules
from crownhead.search import Engine, Limit
from crownhead.web.api.connections import cancel_on_disconnect
from crownhead.web.api.models import RequestModel
from crownhead.web.service import Service, ServiceDependency

MAX_WORKSHEET_PROBLEMS = 240

router = APIRouter(prefix="/collection")


class WorksheetQuery(RequestModel):
    source: str | None = None
    """The name of an imported file. Without it, the shipped puzzles of `variant` and `grade` are used."""
    variant: str = "english"
    grade: int = Field(min(GRADES), ge=min(GRADES), le=max(GRADES))
    title: str = Field("Problems", max_length=200)
    skip: int = Field(0, ge=0, le=game_store.MAX_ID // 2)
    """The number of problems to skip."""
    count: int = Field(24, ge=1, le=MAX_WORKSHEET_PROBLEMS)
    """The maximum number of problems to print."""
    per_page: int = 6
    paper: Literal["a4", "letter"] = "a4"
    format: Literal["pdf", "html"] = "pdf"
    answers: bool = True
    language: Language = "en"


@router.get("/sheet", response_class=Response)
async def get_worksheet(
    query: Annotated[WorksheetQuery, Query()], request: Request, service: ServiceDependency
) -> Response:
    """Return the PDF or HTML worksheet that `crownhead games sheet` writes.

    The header `Crownhead-Unproven` lists the numbers of the problems whose answer is not proven.
    """
    grid = layout.get_grid(query.per_page)
    games = await asyncio.to_thread(_load_problems, service.collection, query)
    worksheet_entries = await cancel_on_disconnect(request, _create_entries(games, service))
    worksheet = layout.paginate_entries(
        worksheet_entries,
        query.title,
        grid,
        first_number=query.skip + 1,
        include_answers=query.answers,
        language=query.language,
    )
    content = await service.run_in_executor(render_worksheet, worksheet, query.format, query.paper)
    headers = {"Crownhead-Unproven": ",".join(map(str, worksheet.unproven_numbers))}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[query.format])


def _load_problems(collection: Collection, query: WorksheetQuery) -> list[pdn.Game]:
    if query.source is None:
        games = [
            game
            for game in load_shipped_games(get_rules(query.variant).name)
            if game.tags["Grade"] == str(query.grade)
        ]
        games = games[query.skip : query.skip + query.count]
    else:
        with open_transaction(collection.path) as db:
            records = GameFilter(source=query.source, problems=True).list_records(db, query.count, query.skip)
            games = [
                restore_parse_errors(game_store.load_game(db, record.id), is_faulty=record.faulty)
                for record in records
            ]
        games = [*filter(entries.is_problem, games)]
    if not games:
        raise InvalidArgumentError(create_message("error.no_problem", number=str(query.skip + 1)))
    return games


async def _create_entries(games: list[pdn.Game], service: Service) -> list[entries.Entry]:
    """Return the entries for `games`. Each search is a separate pool job, so that moves can run between."""
    limit = Limit(nodes=min(entries.DEFAULT_NODES, service.evaluation_nodes))

    def solve_entry(game: pdn.Game, engine: Engine) -> entries.Entry:
        return entries.solve_entry(game, engine=engine, limit=limit)

    return [
        await service.pool.run(functools.partial(solve_entry, game), priority=0)
        if entries.needs_engine(game)
        else entries.create_entry(game)
        for game in games
    ]
