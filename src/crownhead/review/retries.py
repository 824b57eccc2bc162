"""Evaluation of a user's second attempt at a move that a review marked."""

from typing import Literal, NamedTuple

from crownhead.messages import create_message
from crownhead.review import classification
from crownhead.review.position_evaluator import PositionEvaluator
from crownhead.rules import Board, Move
from crownhead.search.wdl_model import expected_points

RetryState = Literal["solved", "wrong", "void"]
# The state and the message key for each result of `classify_retry`.
RETRY_RESULTS: dict[int, tuple[RetryState, str]] = {
    classification.RETRY_VOID: ("void", "retry.void"),
    classification.RETRY_BEST: ("solved", "retry.best"),
    classification.RETRY_WRONG: ("wrong", "retry.wrong"),
    classification.RETRY_UNCONFIRMED: ("wrong", "retry.unconfirmed"),
    classification.RETRY_GOOD: ("solved", "retry.good"),
}


class RetryResult(NamedTuple):
    """The state `void` means that a deeper search finds no move that is better than the mistake."""

    state: RetryState
    message: str


def evaluate_retry(
    board: Board, answer: Move, *, mistake: Move, best: Move, best_points: float, evaluator: PositionEvaluator
) -> RetryResult:
    """Determine whether `answer` recovers the expected points that `mistake` lost.

    `best` is the review's best move, and `best_points` is its expected points according to the review.
    """
    if answer == mistake:
        return RetryResult("wrong", create_message("retry.same_move"))
    points = {
        move: expected_points(evaluator.evaluate_move(board, move), variant=board.variant)
        for move in dict.fromkeys([answer, mistake, best])
    }
    result_code = classification.classify_retry(
        points[answer], points[mistake], points[best], best_points, answer == best
    )
    state, message_key = RETRY_RESULTS[result_code]
    return RetryResult(state, create_message(message_key, answer=answer, mistake=mistake, best=best))
