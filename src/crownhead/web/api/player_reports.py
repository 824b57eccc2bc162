"""Routes that list the collection's players and report on one of them."""

import functools
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from crownhead.collection import Report
from crownhead.collection.database import open_transaction
from crownhead.collection.players import search_players
from crownhead.rules.variants import get_rules
from crownhead.web.api.models import PlayerName, ResponseModel
from crownhead.web.api.translations import MessageInfo, serialize_messages
from crownhead.web.service import ServiceDependency

_MAX_LISTED_PLAYERS = 50

router = APIRouter(prefix="/collection")


class PlayerSummary(ResponseModel):
    name: str
    games: int


@dataclass(frozen=True)
class PlayerReport(Report):
    """The report, with the translatable form of the `reason` of each of its `omissions`."""

    omission_messages: list[MessageInfo | None]


@router.get("/players")
def list_players(
    service: ServiceDependency, search: Annotated[str, Query(max_length=200)] = ""
) -> list[PlayerSummary]:
    """List the players whose names contain the words of `search`, in descending order of game count."""
    with open_transaction(service.collection.path) as db:
        rows = search_players(db, search, _MAX_LISTED_PLAYERS)
        return [PlayerSummary(name=name, games=game_count) for name, game_count in rows]


@router.get("/report")
async def get_player_report(
    player: PlayerName, service: ServiceDependency, variant: str | None = None
) -> PlayerReport:
    """Return the report on `player` that `crownhead games report` prints."""
    report = await service.run_in_executor(
        functools.partial(
            service.collection.report, player, variant=None if variant is None else get_rules(variant).name
        )
    )
    reasons = [omission.reason for omission in report.omissions]
    return PlayerReport(**vars(report), omission_messages=serialize_messages(reasons))
