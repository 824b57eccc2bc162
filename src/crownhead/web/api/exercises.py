"""Routes that evaluate a user's quiz moves, retried mistakes and draw offers, using `crownhead.review`."""

import functools
from collections.abc import Callable
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Request
from pydantic import Field

from crownhead.errors import IllegalMoveError
from crownhead.messages import create_message
from crownhead.review import draw_offers, retries, solve_problem
from crownhead.review.parse_errors import restore_parse_errors
from crownhead.review.position_evaluator import PositionEvaluator
from crownhead.review.problems import quiz
from crownhead.review.problems.findings import describe_findings
from crownhead.rules import Move
from crownhead.rules.illegal_moves import describe_outcome
from crownhead.search import Limit
from crownhead.web.api.connections import cancel_on_disconnect
from crownhead.web.api.game_trees import GameTree, deserialize_game
from crownhead.web.api.models import (
    MAX_PLIES,
    PartialMoveRequest,
    PositionRequest,
    ResponseModel,
    Side,
    to_color,
    to_side,
)
from crownhead.web.api.translations import MessageInfo, serialize_message
from crownhead.web.service import Service, ServiceDependency

router = APIRouter()


class QuizTask(ResponseModel):
    color: Side
    """The solver's side."""
    win: bool
    """True if the solver must win, and false if it must draw."""
    note: str = ""
    """A warning if the published result is unconfirmed or refuted."""
    note_message: MessageInfo | None = None


class QuizTaskRequest(PositionRequest):
    result: str = "*"
    """The problem's published result."""


class QuizAttemptRequest(PartialMoveRequest):
    """An attempt at the problem `fen`, in which `moves` have been played."""

    book: list[str] = Field(default=[], max_length=MAX_PLIES)
    """The moves of the published solution, if there is one."""

    def parse_solution(self) -> list[Move]:
        board = PositionRequest(fen=self.fen, variant=self.variant, moves=self.book).to_board()
        return list(board.move_stack)


class QuizVerdictRequest(QuizAttemptRequest):
    task: QuizTask


class VerdictResponse(ResponseModel):
    state: Literal["open", "slip", "astray", "solved", "failed", "wrong", "void"]
    message: str
    verdict_message: MessageInfo | None
    """The translatable form of `message`."""

    @classmethod
    def from_verdict(cls, verdict: quiz.AttemptStatus | retries.RetryResult) -> Self:
        return cls(
            state=verdict.state, message=verdict.message, verdict_message=serialize_message(verdict.message)
        )


class QuizAnswer(ResponseModel):
    line: list[str]
    """The best move and its continuation."""
    proven: bool
    """False if the line is only the published solution or the engine's estimate."""


class FindingsRequest(GameTree):
    faulty: bool = False
    """Whether the problem's record in the collection had a parse error."""
    with_messages: bool = False
    """Whether to return each finding as an object that also has its translatable form."""


class Finding(ResponseModel):
    text: str
    message: MessageInfo | None


class RetryRequest(PositionRequest):
    """The position before a mistake, and a move to try instead."""

    answer: str
    """The move to try."""
    mistake: str
    """The move that was played in the game."""
    best: str
    """The best move according to the review."""
    best_chance: Annotated[float, Field(ge=0, le=1)]
    """The expected points of `best`."""


class DrawOfferRequest(PositionRequest):
    to: Side
    """The engine's side."""


class DrawOfferResponse(ResponseModel):
    accepted: bool
    reason: str
    message: MessageInfo | None


@router.post("/quiz/task")
async def get_quiz_task(body: QuizTaskRequest, request: Request, service: ServiceDependency) -> QuizTask:
    """Return the solver's side in a problem, and whether it must win or draw."""
    job = functools.partial(quiz.determine_task, body.to_board(), body.result)
    task = await _run_with_evaluator(request, service, job)
    return QuizTask(
        color=to_side(task.color),
        win=task.must_win,
        note=task.note,
        note_message=serialize_message(task.note),
    )


@router.post("/quiz/standing")
async def evaluate_quiz_attempt(
    body: QuizVerdictRequest, request: Request, service: ServiceDependency
) -> VerdictResponse:
    """Return the verdict on the solver's last move or, on the solver's turn, on the attempt so far."""
    task = quiz.Task(to_color(body.task.color), body.task.win)
    job = functools.partial(
        quiz.evaluate_attempt, body.to_board(), task, published_solution=body.parse_solution()
    )
    return VerdictResponse.from_verdict(await _run_with_evaluator(request, service, job))


@router.post("/quiz/answer")
async def find_quiz_answer(
    body: QuizAttemptRequest, request: Request, service: ServiceDependency
) -> QuizAnswer:
    """Return the best line for the side to move, as a hint or as the defence."""
    board = body.to_board()
    moves = body.list_candidate_moves(board)
    job = functools.partial(quiz.find_answer, board, published_solution=body.parse_solution(), moves=moves)
    line = await _run_with_evaluator(request, service, job)
    return QuizAnswer(line=[*map(str, line.pv or [line.move])], proven=bool(line.score.outcome))


@router.post("/quiz/findings")
async def list_quiz_findings(
    body: FindingsRequest, request: Request, service: ServiceDependency
) -> list[str] | list[Finding]:
    """Return the findings of `crownhead solve` on a problem.

    They are sentences about its illegal moves, key moves, published solution and second solutions.
    """
    game = deserialize_game(body, fill_result=False)
    restore_parse_errors(game, is_faulty=body.faulty)
    limit = Limit(nodes=service.evaluation_nodes)
    job = service.pool.run(lambda engine: describe_findings(solve_problem(game, engine=engine, limit=limit)))
    texts = await cancel_on_disconnect(request, job)
    if not body.with_messages:
        return texts
    return [Finding(text=text, message=serialize_message(text)) for text in texts]


@router.post("/retry")
async def evaluate_retry(body: RetryRequest, request: Request, service: ServiceDependency) -> VerdictResponse:
    """Return whether the move `answer` recovers the expected points that `mistake` lost."""
    board = body.to_board()
    answer, mistake, best = map(board.parse_move, (body.answer, body.mistake, body.best))

    def evaluate_answer(evaluator: PositionEvaluator) -> retries.RetryResult:
        return retries.evaluate_retry(
            board, answer, mistake=mistake, best=best, best_points=body.best_chance, evaluator=evaluator
        )

    return VerdictResponse.from_verdict(await _run_with_evaluator(request, service, evaluate_answer))


@router.post("/draw")
async def evaluate_draw_offer(
    body: DrawOfferRequest, request: Request, service: ServiceDependency
) -> DrawOfferResponse:
    """Return whether the engine accepts a draw offer."""
    board = body.to_board()
    if outcome := board.outcome():
        raise IllegalMoveError(create_message("error.game_over", outcome=describe_outcome(outcome)))
    job = functools.partial(draw_offers.evaluate_draw_offer, board, to_color(body.to))
    is_accepted, reason = await _run_with_evaluator(request, service, job)
    return DrawOfferResponse(accepted=is_accepted, reason=reason, message=serialize_message(reason))


async def _run_with_evaluator[Result](
    request: Request, service: Service, job: Callable[[PositionEvaluator], Result]
) -> Result:
    pool_job = service.pool.run(
        lambda engine: job(PositionEvaluator(engine, service.endgames, service.evaluation_nodes))
    )
    return await cancel_on_disconnect(request, pool_job)
