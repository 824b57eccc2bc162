"""Three improvements to alpha-beta. Each class adds one idea to the previous one.

They are written as negamax: a value is for the side to move, and is negated when it passes to the parent.
`score` therefore returns a leaf's value for the side to move there.
"""

from collections import Counter
from math import inf

from crownhead.classroom.algorithms import Choice, Scorer
from crownhead.rules import Board, Move


class DeepeningSearch:
    """Iterative deepening with move ordering. It returns the value of minimax.

    Alpha-beta prunes most when it tries the best move first. The shallower searches are cheap, and predict
    that move well enough to save more nodes than they cost, unless the depth is low or most leaves tie.
    """

    def __init__(self, score: Scorer) -> None:
        self.score = score
        self.best_moves: dict[int, Move] = {}  # by `Board.key()`
        self.history: Counter[Move] = Counter()  # History heuristic: how often a move was best anywhere.

    def search(self, board: Board, depth: int) -> Choice:
        for current_depth in range(min(1, depth), depth + 1):
            value = self.search_root(board, current_depth)
        return value, self.best_moves.get(board.key())

    def search_root(self, board: Board, depth: int) -> float:
        return self.negamax(board, depth, -inf, inf)

    def negamax(self, board: Board, depth: int, alpha: float, beta: float) -> float:
        if board.outcome():
            return self.score(board)
        if depth == 0:
            return self.search_horizon(board, alpha, beta)
        return self.search_moves(board, depth, alpha, beta)

    def search_horizon(self, board: Board, alpha: float, beta: float) -> float:
        return self.score(board)

    def search_moves(self, board: Board, depth: int, alpha: float, beta: float) -> float:
        previous_best = self.best_moves.get(board.key())
        moves = sorted(board.legal_moves, key=lambda move: (move != previous_best, -self.history[move]))
        best_value = -inf
        best_move = moves[0]
        for move in moves:
            board.push(move)
            value = -self.negamax(board, depth - 1, -beta, -max(alpha, best_value))
            board.pop()
            if value > best_value:
                best_value = value
                best_move = move
            if best_value >= beta:
                break
        if best_value > alpha:  # Otherwise every value is an upper bound, and no move is known to be best.
            self.best_moves[board.key()] = best_move
            self.history[best_move] += depth * depth
        return best_value


class TranspositionSearch(DeepeningSearch):
    """Adds a transposition table, which reuses the result of a position that another move order reached.

    It returns the value of minimax unless a draw rule applies within the search. Such a draw depends on the
    moves that led to a position, which its key omits.
    """

    def search_root(self, board: Board, depth: int) -> float:
        # A lower and an upper bound, by key and depth. Engines also reuse deeper results, which is stronger,
        # but no longer equals minimax.
        self.table: dict[tuple[int, int], tuple[float, float]] = {}
        return super().search_root(board, depth)

    def search_moves(self, board: Board, depth: int, alpha: float, beta: float) -> float:
        key = board.key(), depth
        lower, upper = self.table.get(key, (-inf, inf))
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper
        value = super().search_moves(board, depth, alpha, beta)
        # A value outside the window is only a bound.
        self.table[key] = (value if value > alpha else lower, value if value < beta else upper)
        return value


class QuiescenceSearch(TranspositionSearch):
    """Adds quiescence search, which plays out the pending jumps at the horizon.

    An evaluation in the middle of an exchange is wrong by a man or more. This search evaluates only quiet
    positions, so its value differs from that of minimax when a leaf has a jump.
    """

    def search_horizon(self, board: Board, alpha: float, beta: float) -> float:
        jumps = [move for move in board.legal_moves if move.is_jump]
        # Stand pat: the evaluation applies only if the side to move has a move that is not a jump.
        best_value = self.score(board) if len(jumps) < len(board.legal_moves) else -inf
        for move in jumps:
            if best_value >= beta:
                break
            board.push(move)
            best_value = max(best_value, -self.negamax(board, 0, -beta, -max(alpha, best_value)))
            board.pop()
        return best_value
