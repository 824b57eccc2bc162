"""The WebSocket route that reviews a game, using `crownhead.review`."""

import asyncio
import math
from typing import Annotated

from fastapi import APIRouter, WebSocket
from pydantic import Field

from crownhead import pdn
from crownhead.review import GameReview, MoveReview, review_game
from crownhead.review.game_tree import list_tree_nodes
from crownhead.review.verdicts import format_dispute
from crownhead.rules import Color
from crownhead.rules.ruleset import Rules
from crownhead.search import Engine, Limit
from crownhead.web.api.connections import Publisher, serve_stream
from crownhead.web.api.game_trees import GameTree, deserialize_game
from crownhead.web.api.models import PositionRequest, ResponseModel, Score, ScoredMove, Side, to_side
from crownhead.web.api.translations import MessageInfo, serialize_message
from crownhead.web.service import ServiceDependency

_NODES_PER_SECOND = 6_000_000  # converts time to a node limit, so that verdicts do not depend on CPU load
_MAX_FIRST_PASS_SECONDS = 120  # shared among all the positions of a game

router = APIRouter()


class ReviewRequest(PositionRequest):
    seconds: Annotated[float, Field(gt=0, le=1)] = 0.05
    """The nominal search time per position."""
    game: GameTree | None = None
    """A game with tags, annotations and variations, which replaces `fen`, `variant` and `moves`."""


class ReviewedMove(ScoredMove):
    """The JSON form of a `MoveReview`. Scores are for the side that moved, and `line` starts with `best`."""

    verdict: str
    mark: str
    loss: float
    best: str
    best_score: Score
    line: list[str]
    only: bool = False
    gift: int = 0


class ReviewedVariationMove(ReviewedMove):
    moves: list[str]
    """The moves from the root, including this one."""


class DisputedVerdict(ResponseModel):
    """An annotator's verdict on the position after `moves`, which `line` contradicts."""

    moves: list[str]
    text: str
    message: MessageInfo | None
    line: list[str]


class ReviewMessage(ResponseModel):
    """A message of the review stream. `progress` is from 0 to 1. Only the last message has other fields."""

    progress: float
    moves: list[ReviewedMove] | None = None
    accuracy: dict[Side, float | None] | None = None
    variations: list[ReviewedVariationMove] | None = None
    disputes: list[DisputedVerdict] | None = None


@router.websocket("/review")
async def stream_review(socket: WebSocket, service: ServiceDependency) -> None:
    """Receive a `ReviewRequest`, and send a `ReviewMessage` at each progress update and at the end."""

    async def handle_request(body: ReviewRequest, publish: Publisher) -> None:
        game = deserialize_game(body.game) if body.game else pdn.Game.from_board(body.to_board())
        limit = compute_review_limit(game, body.seconds)
        loop = asyncio.get_running_loop()

        def on_progress(done_count: int, total_count: int) -> None:
            if done_count < total_count:
                loop.call_soon_threadsafe(publish, ReviewMessage(progress=done_count / total_count))

        def run_review(engine: Engine) -> ReviewMessage:
            return serialize_review(review_game(game, engine=engine, limit=limit, progress=on_progress))

        async with service.review_semaphore:
            publish(await service.pool.run(run_review, priority=0))

    await serve_stream(socket, ReviewRequest, handle_request)


def compute_review_limit(game: pdn.Game, seconds: float) -> Limit:
    """Return the node limit for each position of `game`, given the nominal `seconds` per position."""
    seconds = min(seconds, _MAX_FIRST_PASS_SECONDS / len(list_tree_nodes(game)))
    return Limit(nodes=math.ceil(seconds * _NODES_PER_SECOND))


def serialize_review(review: GameReview) -> ReviewMessage:
    """Return `review` as the last message of the stream."""
    nodes = list_tree_nodes(review.game)
    rules = review.game.root.rules
    variations = [
        ReviewedVariationMove(
            **vars(_serialize_move_review(move_review, rules)),
            moves=[*map(str, nodes[move_review.node_index].get_move_history())],
        )
        for move_review in review.variations
    ]
    disputes = [
        DisputedVerdict(
            moves=[*map(str, nodes[dispute.node_index].get_move_history())],
            text=format_dispute(dispute, rules),
            message=serialize_message(format_dispute(dispute, rules)),
            line=[*map(str, dispute.line)],
        )
        for dispute in review.disputes
    ]
    return ReviewMessage(
        progress=1,
        moves=[_serialize_move_review(move_review, rules) for move_review in review.moves],
        accuracy={to_side(color): review.accuracy(color) for color in Color},
        variations=variations,
        disputes=disputes,
    )


def _serialize_move_review(move_review: MoveReview, rules: Rules) -> ReviewedMove:
    return ReviewedMove(
        move=str(move_review.move),
        score=Score.from_score(move_review.score, rules),
        verdict=move_review.verdict,
        mark=move_review.mark,
        loss=move_review.loss,
        best=str(move_review.best),
        best_score=Score.from_score(move_review.best_score, rules),
        line=[*map(str, move_review.line)],
        only=move_review.only,
        gift=move_review.gift,
    )
