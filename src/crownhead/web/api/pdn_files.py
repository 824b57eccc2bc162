"""Routes that parse and write PDN."""

import itertools
from typing import Annotated

from fastapi import APIRouter, Query, Request

from crownhead import pdn
from crownhead.errors import FileError
from crownhead.messages import create_message, join_messages
from crownhead.web.api.connections import cancel_on_disconnect
from crownhead.web.api.game_trees import GameTree, deserialize_game, serialize_game
from crownhead.web.api.models import FILE_BODY_SCHEMA, ResponseModel
from crownhead.web.api.translations import MessageInfo, serialize_messages
from crownhead.web.api.upload_reader import ReaderDependency, UploadReader
from crownhead.web.service import ServiceDependency

MAX_GAMES = 50_000
_MAX_REPORTED_PROBLEMS = 3

router = APIRouter(prefix="/pdn")


class ParsedGame(ResponseModel):
    """A game, with the first few errors and warnings from parsing it."""

    game: GameTree
    errors: list[str]
    error_messages: list[MessageInfo | None]
    warnings: list[str]
    warning_messages: list[MessageInfo | None]
    more: bool
    """Whether another game follows this one in the file."""
    is_variant_assumed: bool
    """Whether no tag names the game's variant."""


class PdnResponse(ResponseModel):
    pdn: str


@router.post("/read", openapi_extra=FILE_BODY_SCHEMA)
async def read_game(
    request: Request,
    service: ServiceDependency,
    reader: ReaderDependency,
    game: Annotated[int, Query(ge=1, le=MAX_GAMES, description="The game's number, starting at 1.")] = 1,
) -> ParsedGame:
    """Parse one game of the PDN file whose bytes are the request body."""
    content = await request.body()
    return await cancel_on_disconnect(request, service.run_in_executor(_parse_game, content, game, reader))


@router.post("/write")
async def write_game(game: GameTree, service: ServiceDependency) -> PdnResponse:
    """Return a game as PDN. If it has no result but ends in a terminal position, it gets that result."""
    return await service.run_in_executor(lambda: PdnResponse(pdn=str(deserialize_game(game))))


def _parse_game(content: bytes, game_number: int, reader: UploadReader) -> ParsedGame:
    texts = list(
        itertools.islice(reader.iter_game_texts(content, "the text"), game_number - 1, game_number + 1)
    )
    if not texts:
        raise FileError(
            create_message(
                "reader.no_game" if game_number == 1 else "reader.no_such_game", number=str(game_number)
            )
        )
    game = reader.parse_game(texts[0], game_number)
    if not game.playable:
        raise FileError(join_messages([*map(str, game.errors)], "; "), remedy=reader.suggest_remedy(game))
    tree = serialize_game(game)
    errors = _format_problems(game.errors)
    if tree.partial:
        errors.append(create_message("reader.partial", number=str(game_number)))
    warnings = _format_problems(game.warnings)
    if reader.guessed_encoding:
        warnings.append(create_message("reader.guessed_encoding", encoding=reader.guessed_encoding))
    return ParsedGame(
        game=tree,
        errors=errors,
        error_messages=serialize_messages(errors),
        warnings=warnings,
        warning_messages=serialize_messages(warnings),
        more=len(texts) > 1,
        is_variant_assumed=bool(reader.assumed_variants),
    )


def _format_problems(problems: list[pdn.Problem]) -> list[str]:
    return [str(problem) for problem in problems[:_MAX_REPORTED_PROBLEMS]]
