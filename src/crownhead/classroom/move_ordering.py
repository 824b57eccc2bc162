"""Alpha-beta with move ordering: it stores each node's best move, and searches that move first next time.

A second search of the same tree is alpha-beta's best case, in which every cutoff follows the first move.
Real engines approximate it by ordering moves from a shallower search.

It is written as negamax: each side maximizes, and negates the values of the other.
"""

from math import inf

from crownhead.classroom.algorithms import Choice, Scorer
from crownhead.rules import Board, Move

BestMoveTable = dict[tuple[Move, ...], Move | None]  # keyed by the moves from the root


def search_with_ordering(board: Board, depth: int, score: Scorer, best_moves: BestMoveTable) -> Choice:
    def negamax(path: tuple[Move, ...], alpha: float, beta: float) -> float:
        if len(path) == depth or board.outcome():
            return -score(board) if len(path) % 2 else score(board)
        best_value = -inf
        previous_best_move = best_moves.get(path)
        for move in sorted(board.legal_moves, key=lambda move: move != previous_best_move):
            board.push(move)
            value = -negamax((*path, move), -beta, -max(alpha, best_value))
            board.pop()
            if value > best_value:
                best_value = value
                best_moves[path] = move
            if best_value >= beta:
                break
        return best_value

    return negamax((), -inf, inf), best_moves.get(())
