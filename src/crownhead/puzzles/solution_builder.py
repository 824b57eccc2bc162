"""Construction of a puzzle's solution, with the solver's equally good moves as variations."""

from crownhead.pdn import Game, Node
from crownhead.puzzles.goals import Goal
from crownhead.review.position_evaluator import PositionEvaluator, scale_limit
from crownhead.rules import Board, Move
from crownhead.rules.board import get_board_rules
from crownhead.search import Limit

MAX_PLIES = 15
_MAX_CORRECT_MOVES = 3  # a position with more correct moves is trivial
_MAX_QUIET_MOVES = 3  # the solver's moves that are not jumps and are not answered by a jump
_MAX_VARIATIONS = 6
_DEFENDER_LIMIT_FACTOR = 0.25


class _InvalidSolutionError(Exception):
    """The solution has too many alternatives, or a search of a later position refutes the key."""


def build_solution(
    start: Board, key: Move, goal: Goal, evaluator: PositionEvaluator, limit: Limit
) -> Game | None:
    """Return the solution that starts with `key`, or None if the best defence prevents `goal`."""
    rules = get_board_rules(start)
    game = Game.from_board(start, {"Result": rules.format_result(start.turn if goal is Goal.WIN else None)})
    builder = _SolutionBuilder(start, goal, evaluator, limit)
    try:
        is_complete = builder.extend_line(game.root.add_variation(key), 0)
    except _InvalidSolutionError:
        return None
    return game if is_complete else None


class _SolutionBuilder:
    def __init__(self, start: Board, goal: Goal, evaluator: PositionEvaluator, limit: Limit) -> None:
        self._start = start
        self._goal = goal
        self._evaluator = evaluator
        self._limit = limit
        self._variation_count = 0

    def extend_line(self, node: Node, quiet_move_count: int) -> bool:
        """Add the moves that follow `node`, and return whether their main line reaches the goal."""
        board = node.board()
        if self._goal.is_reached(board, self._start):
            return True
        if board.outcome() or len(board.move_stack) >= MAX_PLIES:
            return False
        if board.turn is not self._start.turn:
            reply = self._find_best_reply(board)
            quiet_move_count += not (reply.is_jump or board.move_stack[-1].is_jump)
            if quiet_move_count > _MAX_QUIET_MOVES:
                return False
            return self.extend_line(node.add_variation(reply), quiet_move_count)
        best_move, *alternatives = self._find_correct_moves(board)
        if not self.extend_line(node.add_variation(best_move), quiet_move_count):
            return False
        self._variation_count += len(alternatives)
        if self._variation_count > _MAX_VARIATIONS:
            raise _InvalidSolutionError
        for move in alternatives:
            variation = node.add_variation(move)
            if not self.extend_line(variation, quiet_move_count):
                # The move is correct but exceeds the length limits, so the variation ends with it.
                variation.variations.clear()
        return True

    def _find_best_reply(self, board: Board) -> Move:
        if len(board.legal_moves) == 1:
            return board.legal_moves[0]
        return self._evaluator.search_position(board, scale_limit(self._limit, _DEFENDER_LIMIT_FACTOR)).move

    def _find_correct_moves(self, board: Board) -> list[Move]:
        """Return the moves whose score satisfies the goal, best first."""
        remaining_moves = list(board.legal_moves)
        if len(remaining_moves) == 1:
            return remaining_moves
        correct_moves = []
        while remaining_moves:
            line = self._evaluator.search_position(board, self._limit, remaining_moves)
            if self._goal.compute_margin(line.score, get_board_rules(board)) <= 0:
                break
            correct_moves.append(line.move)
            remaining_moves.remove(line.move)
            if len(correct_moves) > _MAX_CORRECT_MOVES:
                raise _InvalidSolutionError
        if not correct_moves:
            raise _InvalidSolutionError
        return correct_moves
