"""Extension of a principal variation (PV) for display.

A search's PV ends at a transposition table or tablebase hit, often before the material gain.
"""

from collections.abc import Sequence
from typing import NamedTuple

from crownhead.review.material import has_won_material, is_quiet
from crownhead.review.position_evaluator import DEFAULT_NODES, PositionEvaluator, clamp_nodes
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules
from crownhead.search import Limit, Line
from crownhead.search.wdl_model import predict_wdl

_MAX_EXTENSION_NODES = 100_000  # for each search that extends the PV
_DEFAULT_PLIES = 10  # the minimum length of a PV without a gain
_SHORT_WIN_PLIES = 12  # a proven win within this distance is extended to the end of the game
_RELIABLE_PLIES = 4  # the later moves of an unproven PV were searched at a low depth


class ExtendedPv(NamedTuple):
    """`has_gain` is true if the expected winner has won material or the game by the end of `moves`."""

    moves: tuple[Move, ...]
    has_gain: bool = False


def extend_pv(
    start: Board, line: Line, winner: Color | None, evaluator: PositionEvaluator, limit: Limit, max_plies: int
) -> ExtendedPv:
    """Extend `line` from `start` until `winner` has won material or the game.

    If that does not happen within `max_plies`, return about `_DEFAULT_PLIES` moves.
    """
    board = start.copy()
    shallow_limit = clamp_nodes(limit, _MAX_EXTENSION_NODES)
    is_short_win = line.score.plies is not None and line.score.plies <= _SHORT_WIN_PLIES
    moves: list[Move] = []
    fallback_length = None  # the number of plies to return if there is no gain
    while True:
        for move in _get_reliable_prefix(line):
            moves.append(board.push(move))
            if outcome := board.outcome():
                is_won = bool(winner and outcome.winner is winner)
                return ExtendedPv(tuple(moves if is_won else moves[:fallback_length]), is_won)
            if winner and not is_short_win and has_won_material(board, start, winner):
                return ExtendedPv(tuple(moves), has_gain=True)
            if fallback_length is None and len(moves) >= _DEFAULT_PLIES and is_quiet(board):
                fallback_length = len(moves)
            if len(moves) >= max_plies or (fallback_length and not winner):
                return ExtendedPv(tuple(moves[:fallback_length]))
        line = evaluator.search_position(board, shallow_limit)
        if winner and predict_winner(board, line) is not winner:
            # The shallow search may have missed the win, so verify its score with the full limit.
            line = evaluator.search_position(board, clamp_nodes(limit, DEFAULT_NODES))
            winner = winner if predict_winner(board, line) is winner else None


def predict_winner(board: Board, line: Line) -> Color | None:
    """Return the side that the score of `line` predicts to win, or None for a draw."""
    wdl = predict_wdl(line.score, get_board_rules(board))
    return None if wdl == "draw" else board.turn if wdl == "win" else board.turn.opponent


def _get_reliable_prefix(line: Line) -> Sequence[Move]:
    """Return the PV of `line`, truncated after its last jump unless the score has a distance to mate.

    Without that distance, the moves after the last jump may make no progress.
    """
    if line.score.plies:
        return line.pv
    length = max((ply for ply, move in enumerate(line.pv, 1) if move.is_jump), default=1)
    return line.pv[: length if line.score.outcome else min(length, _RELIABLE_PLIES)]
