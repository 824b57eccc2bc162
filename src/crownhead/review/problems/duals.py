"""Classification of an alternative move as a dual (a second solution) or a transposition."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from crownhead.review.position_evaluator import (
    PositionEvaluator,
    clamp_nodes,
    probe_fastest_win,
    probe_move_scores,
)
from crownhead.rules import Board, Move
from crownhead.rules.bitboard import Position
from crownhead.rules.board import get_board_position
from crownhead.search import Limit

DualKind = Literal["real", "order", "time"]

_MAX_TRANSPOSITION_PLIES = 8
_MAX_NODES = 5_000  # for each search that selects the solver's move


@dataclass(frozen=True)
class Dual:
    """A move outside the solution that also preserves the result.

    Attributes:
        ply: The number of plies before the move, so 0 for a second key.
        label: The move number, such as `3.` or `3...`.
        fen: The position before the move.
        move: The alternative move.
        kind: `real` for a second solution. Otherwise the defender can transpose into the solution within 8
            plies: `order` means that this takes as many moves as the solution, and `time` that it takes more.
        proven: Whether the move is proven to preserve the result, rather than estimated to.
    """

    ply: int
    label: str
    fen: str
    move: Move
    kind: DualKind
    proven: bool


class DualClassifier:
    """Searches for transpositions into a solution, given as `positions` with the ply of each."""

    def __init__(
        self, positions: Iterable[tuple[Position, int]], evaluator: PositionEvaluator, limit: Limit
    ) -> None:
        self._evaluator = evaluator
        self._limit = clamp_nodes(limit, _MAX_NODES)
        self._plies_by_position: dict[Position, int] = {}
        for position, ply in positions:
            self._plies_by_position[position] = min(ply, self._plies_by_position.get(position, ply))
        self._side_bitboards = {bitboard for position in self._plies_by_position for bitboard in position[:2]}
        self._solver_move_cache: dict[Position, list[Move]] = {}

    def classify_move(self, board: Board, move: Move) -> DualKind:
        """Classify the solver's `move`. The move stack of `board` must start at the problem's position."""
        delay = self._search_transposition(board, move, _MAX_TRANSPOSITION_PLIES, is_solver_move=True)
        return "real" if delay is None else "time" if delay else "order"

    def _search_transposition(self, board: Board, move: Move, depth: int, is_solver_move: bool) -> int | None:
        """Return the extra plies of the transposition that the defender can force after `move`, or None."""
        board.push(move)
        try:
            position = get_board_position(board)
            if position in self._plies_by_position:
                extra_plies = len(board.move_stack) - self._plies_by_position[position]
                return extra_plies if extra_plies >= 0 else None  # a shorter path is a dual
            if depth == 1 or board.outcome():
                return None
            if is_solver_move:
                delays = (
                    self._search_transposition(board, reply, depth - 1, is_solver_move=False)
                    for reply in self._list_defender_moves(board, depth)
                )
                return min((delay for delay in delays if delay is not None), default=None)
            max_delay = 0
            for solver_move in self._list_solver_moves(board):
                delay = self._search_transposition(board, solver_move, depth - 1, is_solver_move=True)
                if delay is None:
                    return None
                max_delay = max(max_delay, delay)
            return max_delay
        finally:
            board.pop()

    def _list_defender_moves(self, board: Board, depth: int) -> list[Move]:
        """Return the defender's moves to search, without those that worsen its tablebase WDL.

        After its first move, that is only jumps and moves that give it a piece placement from the solution.
        """
        proven_scores = probe_move_scores(board, self._evaluator.endgames)
        best_score = next(iter(proven_scores.values()), None)
        moves = []
        for move in board.legal_moves:
            board.push(move)
            is_candidate = (
                depth == _MAX_TRANSPOSITION_PLIES
                or move.is_jump
                or get_board_position(board).opponent in self._side_bitboards
            )
            board.pop()
            if is_candidate and (not best_score or proven_scores[move].outcome == best_score.outcome):
                moves.append(move)
        return moves

    def _list_solver_moves(self, board: Board) -> list[Move]:
        """Return the best move and the other moves of equal tablebase WDL.

        Unless that WDL is a draw, other non-capturing king moves are omitted, as they may make no progress.
        """
        position = get_board_position(board)
        if position not in self._solver_move_cache:
            evaluator = self._evaluator
            proven_scores = probe_move_scores(board, evaluator.endgames)
            best_move = (
                probe_fastest_win(board, evaluator.endgames)
                or evaluator.search_position(board, self._limit).move
            )
            men = board.men(board.turn)
            self._solver_move_cache[position] = [best_move] + [
                move
                for move, score in proven_scores.items()
                if move != best_move
                and score.outcome == proven_scores[best_move].outcome
                and (move.is_jump or move.from_square in men or score.outcome == "draw")
            ]
        return self._solver_move_cache[position]
