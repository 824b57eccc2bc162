"""Routes that prepare an engine, search for a move and stream an analysis."""

import dataclasses
from typing import Annotated

from fastapi import APIRouter, Request, WebSocket
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from crownhead.errors import InvalidArgumentError
from crownhead.messages import create_message
from crownhead.rules.board import get_board_rules
from crownhead.rules.variants import get_rules
from crownhead.search import Engine, Limit, SearchResult
from crownhead.search.levels import LEVELS, MAX_LEVEL, choose_move
from crownhead.web.agents import BUILT_IN_PLAYERS, choose_built_in_move
from crownhead.web.analysis_scheduler import run_time_sliced_analysis
from crownhead.web.api.connections import Publisher, cancel_on_disconnect, serve_stream
from crownhead.web.api.models import (
    PartialMoveRequest,
    PositionRequest,
    RequestModel,
    ResponseModel,
    Score,
    ScoredMove,
)
from crownhead.web.service import ServiceDependency

MAX_MULTI_PV = 5
_PARTIAL_MOVE_LIMIT = Limit(depth=6)
_MAX_CLOCK_SECONDS = 86_400

router = APIRouter()


class MoveRequest(PartialMoveRequest):
    clock: Annotated[float, Field(ge=0, le=_MAX_CLOCK_SECONDS)] | None = None
    """The engine's remaining time in seconds, in a timed game."""
    increment: Annotated[float, Field(ge=0, le=_MAX_CLOCK_SECONDS)] = 0
    """The seconds that are added after each move."""
    level: Annotated[float, Field(ge=min(LEVELS), le=MAX_LEVEL)] = MAX_LEVEL
    agent: str | None = None
    """The name of one of the server's agents or built-in players, which moves instead of `level`."""


class ReadyRequest(RequestModel):
    variant: str = "english"
    level: Annotated[float, Field(ge=min(LEVELS), le=MAX_LEVEL)] | None = None
    """The engine's level, or null if no engine will play."""


class ReadyResponse(ResponseModel):
    run: str
    """An identifier that changes each time the server starts."""


class MoveResponse(ResponseModel):
    move: str
    score: Score | None
    """The move's score, or null if an agent chose it."""


class AnalysisRequest(PositionRequest):
    lines: Annotated[int, Field(ge=1, le=MAX_MULTI_PV)] = 1


class AnalysisLine(ScoredMove):
    pv: list[str]


class AnalysisMessage(ResponseModel):
    depth: int
    nodes: int
    seconds: float
    lines: list[AnalysisLine]


@router.post("/ready")
async def wait_until_ready(body: ReadyRequest, request: Request, service: ServiceDependency) -> ReadyResponse:
    """Respond when the kernels for `variant` and `level` are compiled and loaded."""
    await service.prepare_variant(get_rules(body.variant), None if body.level is None else int(body.level))
    return ReadyResponse(run=request.app.state.run_id)


@router.post("/move")
async def get_move(body: MoveRequest, request: Request, service: ServiceDependency) -> MoveResponse:
    """Return the move that a level or an agent plays."""
    board = body.to_board()
    candidate_moves = body.list_candidate_moves(board)
    if body.agent in BUILT_IN_PLAYERS:
        move = await run_in_threadpool(choose_built_in_move, body.agent, board, service.rng.getrandbits(32))
        return MoveResponse(move=str(move), score=None)
    if body.agent is not None:
        if body.agent not in service.agents:
            raise InvalidArgumentError(create_message("error.unknown_agent", agent=repr(body.agent)))
        move = await run_in_threadpool(service.agents[body.agent].choose_move, board, service.rng)
        return MoveResponse(move=str(move), score=None)
    limit = None
    if body.level == MAX_LEVEL:
        base_limit = service.limit or LEVELS[MAX_LEVEL].limit
        limit = dataclasses.replace(base_limit, clock=body.clock, increment=body.increment)

    def search_move(engine: Engine) -> SearchResult:
        # Transposition table entries from a deep analysis would strengthen a weak level.
        engine.new_game()
        if body.through:
            return engine.search(board, limit or _PARTIAL_MOVE_LIMIT, moves=candidate_moves)
        return choose_move(engine, board, body.level, service.rng, limit)

    result = await cancel_on_disconnect(request, service.pool.run(search_move))
    return MoveResponse(move=str(result.move), score=Score.from_score(result.score, get_board_rules(board)))


@router.websocket("/analysis")
async def stream_analysis(socket: WebSocket, service: ServiceDependency) -> None:
    """Receive an `AnalysisRequest`, and send an `AnalysisMessage` as depths complete."""

    async def handle_request(body: AnalysisRequest, publish: Publisher) -> None:
        board = body.to_board()
        rules = get_board_rules(board)

        def on_depth(result: SearchResult) -> None:
            lines = [
                AnalysisLine(
                    move=str(line.move), score=Score.from_score(line.score, rules), pv=[*map(str, line.pv)]
                )
                for line in result.lines
            ]
            publish(
                AnalysisMessage(depth=result.depth, nodes=result.nodes, seconds=result.seconds, lines=lines)
            )

        await run_time_sliced_analysis(service.pool, board, body.lines, service.analysis_seconds, on_depth)

    await serve_stream(socket, AnalysisRequest, handle_request)
