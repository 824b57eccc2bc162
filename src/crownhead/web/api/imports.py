"""The route that imports a PDN file into the collection."""

import hashlib
import itertools
from typing import Annotated

from fastapi import APIRouter, Query, Request

from crownhead.collection import Import
from crownhead.collection.sources import sanitize_source_name
from crownhead.errors import InvalidArgumentError
from crownhead.messages import create_message
from crownhead.web.api.models import FILE_BODY_SCHEMA, ResponseModel
from crownhead.web.api.translations import MessageInfo, serialize_messages
from crownhead.web.api.upload_reader import ReaderDependency, UploadReader
from crownhead.web.service import Service, ServiceDependency

_MAX_REPORTED_MESSAGES = 20
_VARIANT_SAMPLE_SIZE = 20  # the file is rejected if all of its first games seem to be of another variant

router = APIRouter(prefix="/collection")


class ImportResponse(ResponseModel):
    source: str
    added: int
    duplicates: int
    problem_count: int
    problems: list[str]
    """The first 20 of the `problem_count` parse errors."""
    problem_messages: list[MessageInfo | None]
    difference_count: int
    differences: list[str]
    """The first 20 of the `difference_count` differences from similar games in the collection."""
    difference_messages: list[MessageInfo | None]
    first: int
    """The id of the file's first game."""
    added_ids: tuple[int, ...]
    """The ids of the new games. Deleting them undoes the import."""
    replaced_ids: tuple[int, ...]
    """The ids of the games from an earlier import of the same bytes, which are now deleted."""
    assumed: list[str]
    """The variants that were assumed for games whose tags name none."""
    guessed_encoding: str | None
    """The detected encoding, if the file is not Unicode."""


@router.post("/import", openapi_extra=FILE_BODY_SCHEMA)
async def import_file(
    request: Request,
    service: ServiceDependency,
    name: Annotated[str, Query(min_length=1, max_length=255, description="The file's name.")],
    reader: ReaderDependency,
) -> ImportResponse:
    """Import the PDN file whose bytes are the request body. The import continues after a disconnect."""
    source = sanitize_source_name(name)
    result = await service.run_in_executor(_import_games, service, reader, await request.body(), source)
    if not result.ids:
        cause = result.problems[0] if result.problems else create_message("reader.expected")
        raise InvalidArgumentError(create_message("reader.unreadable", cause=cause))
    problems = [*map(str, result.problems[:_MAX_REPORTED_MESSAGES])]
    differences = [*map(str, result.differences[:_MAX_REPORTED_MESSAGES])]
    return ImportResponse(
        source=source,
        added=result.added,
        duplicates=result.duplicates,
        problem_count=len(result.problems),
        problems=problems,
        problem_messages=serialize_messages(problems),
        difference_count=len(result.differences),
        differences=differences,
        difference_messages=serialize_messages(differences),
        first=result.ids[0],
        added_ids=result.added_ids,
        replaced_ids=result.replaced_ids,
        assumed=sorted(reader.assumed_variants),
        guessed_encoding=reader.guessed_encoding,
    )


def _import_games(service: Service, reader: UploadReader, content: bytes, source: str) -> Import:
    games = (
        reader.parse_game(text, number)
        for number, text in enumerate(reader.iter_game_texts(content, source), 1)
    )
    sample = [*itertools.islice(games, _VARIANT_SAMPLE_SIZE)]
    if sample and all(map(reader.suggest_remedy, sample)):
        message = create_message("reader.unreadable", cause=sample[0].errors[0])
        raise InvalidArgumentError(message, remedy=reader.suggest_remedy(sample[0]))
    games_until_shutdown = itertools.takewhile(
        lambda _: not service.shutdown_event.is_set(), itertools.chain(sample, games)
    )
    return service.collection.import_games(
        games_until_shutdown, source=source, file_digest=hashlib.sha256(content).hexdigest()
    )
