"""The evaluation of leaves in the textbook searches."""

import operator

from crownhead.errors import InvalidArgumentError
from crownhead.evaluation.base import Evaluation, call_evaluation
from crownhead.rules import Board

MAX_DEPTH = 64
WIN_VALUE = 1_000_000  # a win in n plies is WIN_VALUE - n, so the shortest win scores highest
MAX_LEAF_ESTIMATE = WIN_VALUE // 2
_MAX_WIN_DISTANCE = 200


def material(board: Board) -> int:
    """Return the material balance for the side to move, with a man worth 100 and a king worth 150."""
    own_color = board.turn
    opponent_color = own_color.opponent
    man_balance = len(board.men(own_color)) - len(board.men(opponent_color))
    king_balance = len(board.kings(own_color)) - len(board.kings(opponent_color))
    return 100 * man_balance + 150 * king_balance


def evaluate_leaf(board: Board, ply: int, evaluate: Evaluation) -> int:
    """Return the value for MAX of a leaf that is `ply` plies from the root."""
    outcome = board.outcome()
    if outcome is None:
        value = max(-MAX_LEAF_ESTIMATE, min(MAX_LEAF_ESTIMATE, call_evaluation(evaluate, board)))
    elif outcome.winner is None:
        value = 0
    else:
        value = WIN_VALUE - ply if outcome.winner is board.turn else ply - WIN_VALUE
    return -value if ply % 2 else value


def format_value(value: float) -> str:
    """Format `value` in hundredths of a man (`+12`), or as a distance in plies (`win in 3`)."""
    if abs(value) > MAX_LEAF_ESTIMATE:
        plies = get_win_distance(value)
        return ("win" if value > 0 else "loss") + (f" in {plies}" if plies else "")
    return f"{value:+g}" if value else "0"


def get_win_distance(value: float) -> int | None:
    """Return the plies to the win or loss that `value` stands for, or None if it is on a student's scale."""
    plies = WIN_VALUE - abs(value)
    return round(plies) if 0 < plies <= _MAX_WIN_DISTANCE else None


def check_depth(depth: int) -> None:
    if not 0 <= operator.index(depth) <= MAX_DEPTH:
        raise InvalidArgumentError(f"depth must be from 0 to {MAX_DEPTH}, got {depth}")
