"""Evaluation of positions and moves by the rules, then the tablebases, then a search.

With one thread and a node limit, the results are deterministic and independent of CPU load.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import Self

from crownhead.endgame import Endgames
from crownhead.endgame.probe.draw_rules import rank_moves_with_draw_rules
from crownhead.endgame.probe.root_moves import RankedMove, probe_position
from crownhead.endgame.tablebases import get_reader
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Move
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.search import Engine, Limit, Line, Score
from crownhead.search.limit import MAX_DEPTH

DEFAULT_NODES = 1_500_000


def probe_move_scores(board: Board, endgames: Endgames | None) -> dict[Move, Score]:
    """Return the tablebase score of each legal move under the draw rules, best first.

    The result is empty if the position is not in `endgames`, or if a move-count rule makes a score uncertain.
    """
    return {
        ranked.move: Score(outcome=ranked.result.outcome, plies=ranked.result.dtm)
        for ranked in _probe_ranked_moves(board, endgames)
    }


def probe_fastest_win(board: Board, endgames: Endgames | None) -> Move | None:
    """Return the winning move with the lowest DTM or DTZ, or None if `endgames` gives no such move."""
    best = next(iter(_probe_ranked_moves(board, endgames)), None)
    return best.move if best and best.result.outcome == "win" and best.result.metric else None


def _probe_ranked_moves(board: Board, endgames: Endgames | None) -> list[RankedMove]:
    reader = endgames and get_reader(endgames, get_board_rules(board))
    if not (reader and probe_position(reader, get_board_position(board))):
        return []
    ranked_moves = rank_moves_with_draw_rules(reader, board)
    return [] if any(ranked.in_doubt for ranked in ranked_moves) else ranked_moves


def merge_scores(proven_score: Score | None, search_score: Score) -> Score:
    """Return `proven_score` if there is one, unless `search_score` agrees with it and can add a distance."""
    if not proven_score or (proven_score.outcome == search_score.outcome and proven_score.plies is None):
        return search_score
    return proven_score


def check_limit_is_finite(limit: Limit) -> None:
    if limit.time is None and limit.depth is None and limit.nodes is None:
        raise InvalidArgumentError(f"limit must set time, depth or nodes, got {limit!r}")


def scale_limit(limit: Limit, factor: float, extra_depth: int = 0) -> Limit:
    """Return `limit` with its time and nodes multiplied by `factor`, and `extra_depth` added to its depth."""
    return Limit(
        time=limit.time and limit.time * factor,
        depth=limit.depth and min(limit.depth + extra_depth, MAX_DEPTH),
        nodes=limit.nodes and math.ceil(limit.nodes * factor),
    )


def clamp_nodes(limit: Limit, max_nodes: int) -> Limit:
    return dataclasses.replace(limit, nodes=min(limit.nodes or max_nodes, max_nodes))


class PositionEvaluator:
    """Combines tablebase probes with searches by `engine`, which should use the same `endgames`.

    Every method except `search_position` clears the engine's search state, and searches `nodes` nodes.
    """

    def __init__(self, engine: Engine, endgames: Endgames | None, nodes: int = DEFAULT_NODES) -> None:
        self.engine = engine
        self.endgames = endgames
        self.nodes = nodes

    @classmethod
    def from_engine(cls, engine: Engine) -> Self:
        """Return an evaluator that uses the tablebases of `engine`."""
        endgames = engine.endgames
        return cls(engine, Endgames() if endgames is True else endgames or None)

    def find_best_line(self, board: Board, moves: Sequence[Move] | None = None) -> Line:
        """Return the line of the best of `moves`, by default all legal moves. There must be at least one."""
        self.engine.new_game()
        return self.search_position(board, Limit(nodes=self.nodes), moves)

    def search_position(self, board: Board, limit: Limit, moves: Sequence[Move] | None = None) -> Line:
        """Return the line of the best of `moves` within `limit`, reusing the transposition table."""
        root_moves = moves or board.legal_moves
        proven_scores = {
            move: score
            for move, score in probe_move_scores(board, self.endgames).items()
            if move in root_moves
        }
        if proven_scores:
            best_outcome = next(iter(proven_scores.values())).outcome
            root_moves = [move for move, score in proven_scores.items() if score.outcome == best_outcome]
        line = self.engine.search(board, limit, moves=root_moves).lines[0]
        # Jumps that differ only in their path have one move code, and the search may return any of them.
        move = next(move for move in root_moves if move.code == line.move.code)
        return Line(move, merge_scores(proven_scores.get(move), line.score), (move, *line.pv[1:]))

    def evaluate_move(self, board: Board, move: Move) -> Score:
        """Return the score of the legal `move` for the side that plays it, without a distance to mate."""
        board = board.copy()
        sign = 1
        # Follow forced moves: they may reach a tablebase draw, which a search would not report as proven.
        while not (score := probe_move_scores(board, self.endgames).get(move)):
            board.push(move)
            sign = -sign
            if outcome := board.outcome():
                if outcome.winner:
                    score = Score(outcome="win" if outcome.winner is board.turn else "loss")
                else:
                    score = Score(outcome="draw")
                break
            if len(board.legal_moves) > 1:
                score = self.evaluate_position(board)
                break
            (move,) = board.legal_moves
        score = Score(outcome=score.outcome) if score.outcome else score
        return score if sign > 0 else -score

    def evaluate_position(self, board: Board) -> Score:
        """Return the score for the side to move, which must have a legal move."""
        proven_scores = probe_move_scores(board, self.endgames)
        return next(iter(proven_scores.values()), None) or self.find_best_line(board).score
