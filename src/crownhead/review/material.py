"""Material counts and static exchange evaluation."""

from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules

_FLYING_KING_VALUE = 3  # in men
_MAX_EXCHANGE_PLIES = 8  # bounds the work in composed positions with many jumps


def count_pieces(board: Board, color: Color) -> int:
    return len(board.men(color)) + len(board.kings(color))


def get_piece_balance(board: Board, color: Color) -> int:
    """Return the piece count of `color` minus the opponent's, or 0 in a giveaway variant."""
    if get_board_rules(board).blocked_side_wins:
        return 0
    return count_pieces(board, color) - count_pieces(board, color.opponent)


def get_material_balance(board: Board, color: Color) -> int:
    """Return the piece balance of `color`, with a flying king counted as `_FLYING_KING_VALUE` men."""
    rules = get_board_rules(board)
    balance = get_piece_balance(board, color)
    if rules.flying_kings and not rules.blocked_side_wins:
        balance += (len(board.kings(color)) - len(board.kings(color.opponent))) * (_FLYING_KING_VALUE - 1)
    return balance


def is_quiet(board: Board) -> bool:
    """Return whether the side to move has no jump."""
    return not any(move.is_jump for move in board.legal_moves)


def has_won_material(board: Board, start: Board, winner: Color) -> bool:
    """Return whether `winner` has captured since `start`, and leads in the quiet position on `board`.

    The material balance must be at least that of `start`.
    """
    return (
        count_pieces(board, winner.opponent) < count_pieces(start, winner.opponent)
        and get_material_balance(board, winner) >= max(1, get_material_balance(start, winner))
        and is_quiet(board)
    )


def count_extra_pieces_lost(board: Board, move: Move, alternative: Move) -> int:
    """Return how many more pieces `move` loses than `alternative` in the jumps that follow immediately."""
    return max(0, _evaluate_exchange(board, alternative) - _evaluate_exchange(board, move))


def _evaluate_exchange(board: Board, move: Move, depth: int = _MAX_EXCHANGE_PLIES) -> int:
    """Return the mover's piece balance after `move`, by negamax over jumps to `depth` plies."""
    board.push(move)
    jumps = [reply for reply in board.legal_moves if reply.is_jump] if depth else []
    balances = [_evaluate_exchange(board, jump, depth - 1) for jump in jumps]
    if not (jumps and get_board_rules(board).must_jump):
        balances.append(get_piece_balance(board, board.turn))  # stand pat
    board.pop()
    return -max(balances)
