"""The engine's response to a draw offer."""

from crownhead.messages import create_message
from crownhead.review.classification import INACCURACY_THRESHOLD
from crownhead.review.material import count_pieces
from crownhead.review.position_evaluator import PositionEvaluator
from crownhead.rules import Board, Color
from crownhead.search.wdl_model import LOSS_THRESHOLD, expected_points

_MAX_PIECE_COUNT = 16  # with more pieces on the board, a draw is accepted only in a lost position


def evaluate_draw_offer(board: Board, color: Color, evaluator: PositionEvaluator) -> tuple[bool, str]:
    """Return whether the engine accepts a draw as `color`, and the reason. The game must not be over."""
    score = evaluator.evaluate_position(board)
    points = expected_points(score if board.turn is color else -score, variant=board.variant)
    if points > 0.5 + INACCURACY_THRESHOLD:
        return False, create_message("draw_offer.stands_better")
    if points > LOSS_THRESHOLD and sum(count_pieces(board, side) for side in Color) > _MAX_PIECE_COUNT:
        return False, create_message("draw_offer.too_early")
    return True, create_message("draw_offer.no_win")
