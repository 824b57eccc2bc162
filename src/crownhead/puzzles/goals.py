"""A puzzle's goal: the score that satisfies it, and the position that ends the solution."""

import enum

from crownhead.book.book import copy_and_push
from crownhead.review.material import count_pieces, get_material_balance, has_won_material, is_quiet
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules
from crownhead.rules.ruleset import Rules
from crownhead.search import Score
from crownhead.search.wdl_model import LOSS_THRESHOLD, WIN_THRESHOLD, compute_expected_points


class Goal(enum.Enum):
    """A member's value is the threshold in expected points above which a score satisfies the goal."""

    WIN = WIN_THRESHOLD
    DRAW = LOSS_THRESHOLD

    def compute_margin(self, score: Score, rules: Rules) -> float:
        """Return the expected points of `score` minus the goal's threshold."""
        return compute_expected_points(score, rules) - self.value

    def is_demonstrable(self, start: Board, key: Move) -> bool:
        """Return whether a short solution from `start` can demonstrate the goal.

        For a draw, the solver must be behind in material, or `key` must allow a jump.
        """
        if self is Goal.DRAW and not get_board_rules(start).has_kings:  # such a variant has no draws
            return False
        if self is Goal.WIN or get_material_balance(start, start.turn) < 0:
            return True
        return not is_quiet(copy_and_push(start, key))

    def is_reached(self, board: Board, start: Board) -> bool:
        """Return whether the result or material on `board` shows the goal of the side to move at `start`."""
        solver = start.turn
        if outcome := board.outcome():
            return outcome.winner is (solver if self is Goal.WIN else None)
        if get_board_rules(board).blocked_side_wins:  # material does not indicate the result in giveaway
            return False
        if self is Goal.WIN:
            return has_won_material(board, start, solver) or (
                is_quiet(board) and has_broken_through(board, start)
            )
        has_captured = count_lost_pieces(board, start, solver.opponent) > 0
        return has_captured and get_material_balance(board, solver) >= 0 and is_quiet(board)


def count_lost_pieces(board: Board, start: Board, color: Color) -> int:
    return count_pieces(start, color) - count_pieces(board, color)


def has_broken_through(board: Board, start: Board) -> bool:
    """Return whether the side to move at `start` has sacrificed a piece and crowned the only king."""
    solver = start.turn
    has_first_king = board.kings(solver) and not start.kings(solver) and not board.kings(solver.opponent)
    return bool(has_first_king) and count_lost_pieces(board, start, solver) > 0
