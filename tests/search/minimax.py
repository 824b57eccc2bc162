"""A plain minimax search, as the reference for the engine's values."""

from crownhead.evaluation import Heuristics

MATERIAL = Heuristics.material()
WIN_VALUE = 10_000


def compute_minimax(board, depth):
    """Return the negamax value of `board` at `depth`, extending the search while a jump is pending."""
    if not board.legal_moves:
        return -WIN_VALUE
    if depth <= 0 and not board.legal_moves[0].is_jump:
        return MATERIAL(board)
    values = []
    for move in board.legal_moves:
        board.push(move)
        values.append(-compute_minimax(board, depth - 1))
        board.pop()
    return max(values)
