"""Detection of a solution's tactical themes from its moves. `Puzzle.themes` defines them."""

from crownhead.pdn import Game
from crownhead.puzzles.goals import count_lost_pieces, has_broken_through
from crownhead.review.material import count_pieces
from crownhead.rules import Color
from crownhead.rules.board import get_board_rules

_SHOT_NAMES = {(2, 1): "two for one", (3, 1): "three for one", (3, 2): "three for two"}
_ENDGAME_PIECE_RATIO = 1 / 3  # relative to the initial piece count of both sides


def detect_themes(game: Game) -> list[str]:
    """Return the themes of a `game` whose main line is a solution for the side that moves first."""
    start = game.board()
    end = game.final_board()
    moves = game.moves
    solver = start.turn
    rules = get_board_rules(start)
    captured_count = count_lost_pieces(end, start, solver.opponent)
    lost_count = count_lost_pieces(end, start, solver)
    piece_count = sum(count_pieces(start, side) for side in Color)
    is_giveaway = rules.blocked_side_wins
    is_piece_offered = len(moves) > 1 and moves[1].is_jump
    is_blocked = (
        not is_giveaway and not end.legal_moves and end.turn is not solver and count_pieces(end, end.turn) > 0
    )
    is_king_trapped = _count_net_kings_captured(game) > 0 or (is_blocked and bool(end.kings(end.turn)))
    shot_name = _SHOT_NAMES.get((captured_count, lost_count), "shot")
    conditions = {
        shot_name: not is_giveaway and captured_count > lost_count > 0,
        "breakthrough": not is_giveaway and has_broken_through(end, start),
        "trapped king": not is_giveaway and is_king_trapped,
        "block": is_blocked,
        "sacrifice": is_piece_offered and captured_count < lost_count,
        "exchange": is_piece_offered and captured_count == lost_count,
        "quiet move": not is_piece_offered,
        "only move": game.winner is None,
        "ending": piece_count <= _ENDGAME_PIECE_RATIO * 2 * rules.grid.max_pieces,
    }
    return [theme for theme, is_present in conditions.items() if is_present]


def _count_net_kings_captured(game: Game) -> int:
    """Return the number of kings that the solver captures minus the number that it loses."""
    board = game.board()
    solver = board.turn
    net_count = 0
    for move in game.moves:
        king_count = len(set(move.captured) & set(board.kings(board.turn.opponent)))
        net_count += king_count if board.turn is solver else -king_count
        board.push(move)
    return net_count
