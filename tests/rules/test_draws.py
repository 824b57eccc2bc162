"""The variant-specific draw rules, in `Board`, in `Batch` and in the search."""

import numpy as np
import pytest

from crownhead import Board, Engine, Limit, Score, Termination
from crownhead.bots import Batch, move_index
from crownhead.evaluation import Heuristics
from crownhead.rules.board import get_board_position
from tests.variant_params import select_variants

LONG_DIAGONAL = {4, 8, 11, 15, 18, 22, 25, 29}  # a1-h8, in the square numbers of Russian draughts


def play_quiet_moves(board, is_allowed=lambda board, move: True, visited=()):
    """Play without a capture, crowning or repetition until the game is drawn. Return whether it was."""
    if board.outcome():
        return not board.outcome().winner
    # Prefer a move of a man only when the quiet-ply limit is close.
    should_move_man = board.quiet_plies > 24
    for move in sorted(
        board.legal_moves, key=lambda move: board.piece_at(move.from_square).king == should_move_man
    ):
        is_king = board.piece_at(move.from_square).king
        if is_allowed(board, move):
            board.push(move)
            is_quiet = (
                board.piece_at(move.to_square).king == is_king and get_board_position(board) not in visited
            )
            is_quiet &= not any(reply.is_jump for reply in board.legal_moves)
            if is_quiet and play_quiet_moves(board, is_allowed, (*visited, get_board_position(board))):
                return True
            board.pop()
    return False


def is_diagonal_reserved_for_black(board, move):
    return (move.to_square in LONG_DIAGONAL) == (str(board.turn) == "Black")


def is_off_diagonal(board, move):
    return move.to_square not in LONG_DIAGONAL


def allow_any_move(board, move):
    return True


ENDING_LIMIT_CASES = [
    ("russian", "W:WKc1:BKb8", allow_any_move, 10, "LONE_KING"),
    ("russian", "W:WKc1,Ke1,Kg1:BKh8", is_diagonal_reserved_for_black, 10, "LONE_KING"),
    ("russian", "W:WKc1,Ke1,Kg1:BKb8", is_off_diagonal, 30, "QUIET_MOVES"),
    ("russian", "W:WKc1,g1:BKb8,a7", allow_any_move, 60, "ENDING"),
    ("russian", "W:WKc1,e1,g1:BKb8,a7,h8", allow_any_move, 120, "ENDING"),
    ("brazilian", "W:WKc1,g1:BKb8", allow_any_move, 10, "LONE_KING"),
    ("brazilian", "W:WKc1,g1:BKb8,a7", allow_any_move, 60, "ENDING"),
    ("pool", "B:WK29:BK1,K2,K3", allow_any_move, 25, "LONE_KING"),
    ("pool", "W:WK29:BK1,K2,K3", allow_any_move, 26, "LONE_KING"),
    ("spanish", "W:WK1,K2,K3:BK29", allow_any_move, 24, "LONE_KING"),
    ("frisian", "W:WK46,K47:BK1", allow_any_move, 14, "ENDING"),
    ("russian-giveaway", "W:WKc1:BKb8", allow_any_move, 30, "QUIET_MOVES"),
]


@pytest.mark.parametrize(("variant", "fen", "is_allowed", "ply_count", "termination"), ENDING_LIMIT_CASES)
def test_board_draws_ending_at_limit(variant, fen, is_allowed, ply_count, termination):
    board = Board(fen, variant)
    assert play_quiet_moves(board, is_allowed)
    assert (len(board.move_stack), board.outcome().termination.name) == (ply_count, termination)


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant", select_variants("russian", "frisian", candidates={case[0]: 0 for case in ENDING_LIMIT_CASES})
)
def test_batch_draws_ending_at_limit(variant):
    for fen, is_allowed in [
        (fen, is_allowed) for name, fen, is_allowed, _, _ in ENDING_LIMIT_CASES if name == variant
    ]:
        board = Board(fen, variant)
        assert play_quiet_moves(board, is_allowed)
        assert_batch_matches_board(board)


def assert_batch_matches_board(board):
    replay = board.root()
    batch = Batch([replay])
    for move in board.move_stack:
        assert not batch.done[0]
        batch.step(np.array([move_index(replay, move)]))
        replay.push(move)
    assert batch.done[0]
    assert batch.board(0).outcome() == board.outcome()


def test_leaving_long_diagonal_pauses_its_counter():
    board = Board("W:WKc1,Ke1,Kg1:BKh8", "russian")
    for move in ("c1-a3", "h8-g7", "a3-c1", "g7-f8", "g1-h2", "f8-g7"):  # four of these plies are counted
        board.push(move)
    assert play_quiet_moves(board, is_diagonal_reserved_for_black)
    assert len(board.move_stack) == 12


def test_spanish_limit_requires_stronger_king_on_long_diagonal():
    board = Board("W:WK2,K3,K4:BK30", "spanish")
    diagonal = {1, 5, 10, 14, 19, 23, 28, 32}
    assert play_quiet_moves(board, lambda _, move: move.to_square not in diagonal)
    assert (len(board.move_stack), board.outcome().termination) == (40, Termination.QUIET_MOVES)


def test_crowning_restarts_ending_limit():
    board = Board("W:WKc1,g7,a1:BKb8,a7:H20", "russian")
    board.push("g7-h8")
    assert play_quiet_moves(board)
    assert len(board.move_stack) == 1 + 60


def test_italian_draws_at_fourth_occurrence():
    board = Board("W:WK32:BK1", "italian")
    for move in ("32-28", "1-5", "28-32", "5-1") * 3:
        assert board.outcome() is None
        board.push(move)
    assert board.outcome().termination is Termination.REPETITION
    assert str(board.outcome()) == "Draw by fourfold repetition"


@pytest.mark.parametrize(
    ("variant", "fen", "moves"),
    [
        ("antidraughts", "W:WK47:BK1", "47-41 1-6 41-47 6-1"),
        ("russian-giveaway", "W:WKc1:BKb8", "c1-d2 b8-c7 d2-c1 c7-b8"),
    ],
)
def test_giveaway_variants_draw_at_third_occurrence(variant, fen, moves):
    board = Board(fen, variant)
    for move in 2 * moves.split():
        assert board.outcome() is None
        board.push(move)
    assert board.outcome().termination is Termination.REPETITION


def test_antidraughts_has_no_quiet_ply_limit():
    assert Board("W:WK47:BK1:H9999", "antidraughts").outcome() is None


def search_score(board):
    engine = Engine(evaluation=Heuristics.material(), hash_mb=1, endgames=False)
    return engine.search(board, Limit(depth=2)).score


def test_search_scores_ending_limit_as_draw():
    board = Board("W:WKc1,g1,e1:BKb8,a7", "russian")
    assert search_score(board) > Score(50)
    assert play_quiet_moves(board)
    board.pop()
    board.pop()
    assert (board.quiet_plies + 2 < 30, search_score(board)) == (True, Score(0))


@pytest.mark.every_game
@pytest.mark.parametrize(("cycle_count", "is_drawn"), [(2, False), (3, True)])
def test_search_requires_fourth_occurrence_in_italian(cycle_count, is_drawn):
    board = Board("B:WK28:BK1,K2,K3", "italian")
    for move in (("1-5", "28-32", "5-1", "32-28") * cycle_count)[:-1]:
        board.push(move)
    engine = Engine(evaluation=Heuristics.material(), hash_mb=1, endgames=False)
    assert (engine.search(board, Limit(depth=1)).score == Score(0)) == is_drawn
