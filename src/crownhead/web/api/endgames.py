"""Routes that list and build the tablebases."""

import copy
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from crownhead.errors import InvalidArgumentError
from crownhead.messages import create_message
from crownhead.rules.variants import get_rules
from crownhead.web.api.models import RequestModel, ResponseModel
from crownhead.web.api.translations import MessageInfo, serialize_message
from crownhead.web.service import ServiceDependency
from crownhead.web.tablebase_builder import MAX_PIECES_PER_SIDE, BuildStatus

router = APIRouter(prefix="/endgames")


class BuildOption(ResponseModel):
    """A possible build, with its estimated time, and its estimated disk space and memory in bytes."""

    pieces: int
    per_side: int | None
    """The maximum number of pieces on one side, or null for no limit."""
    done: bool
    """Whether these tablebases are already complete."""
    seconds: float
    bytes: int
    memory: int


class TablebaseStatus(ResponseModel):
    pieces: int
    """The piece count that the tablebases cover, or 0 with `--no-endgames`."""
    choices: list[BuildOption]
    """The possible builds. The list is empty while a build is running."""
    build: BuildStatus | None
    """The latest build since the server started."""
    error_message: MessageInfo | None = None
    """The translatable form of `build.error`."""


class BuildRequest(RequestModel):
    pieces: Annotated[int, Field(ge=min(MAX_PIECES_PER_SIDE), le=max(MAX_PIECES_PER_SIDE))]
    variant: str = "english"


@router.get("")
def get_tablebase_status(service: ServiceDependency, variant: str = "english") -> TablebaseStatus:
    """Return the tablebases' coverage, the possible builds, and the progress of the latest build."""
    if not service.endgames or not service.builder:
        return TablebaseStatus(pieces=0, choices=[], build=None)
    # Without a snapshot, a build that ends during this call would be reported as finished with no options.
    build_status = copy.copy(service.builder.status)
    variant_name = get_rules(variant).name
    covered_piece_count = service.endgames.pieces(variant_name)
    options = []
    for piece_count, per_side in () if build_status and build_status.running else MAX_PIECES_PER_SIDE.items():
        try:
            estimate = service.endgames.estimate(piece_count, variant=variant_name, per_side=per_side)
        except InvalidArgumentError:  # too many pieces for `variant` or for the available memory
            break
        options.append(
            BuildOption(pieces=piece_count, per_side=per_side, done=not estimate.positions, **vars(estimate))
        )
    return TablebaseStatus(
        pieces=covered_piece_count,
        choices=options,
        build=build_status,
        error_message=serialize_message(build_status.error if build_status else None),
    )


@router.post("/build")
def start_build(body: BuildRequest, service: ServiceDependency) -> TablebaseStatus:
    """Start a tablebase build, which continues after the client disconnects."""
    if not service.builder:
        raise InvalidArgumentError(create_message("error.no_tablebases"))
    service.builder.start(body.pieces, get_rules(body.variant).name)
    return get_tablebase_status(service, body.variant)


@router.post("/stop")
def stop_build(service: ServiceDependency) -> TablebaseStatus:
    """Request that the running build stop. Its completed tables are kept."""
    if service.builder:
        service.builder.stop()
    return get_tablebase_status(service)
