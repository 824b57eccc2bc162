"""One test for each rule of English checkers."""

import pytest

from crownhead import Board, Color, IllegalMoveError, Outcome, Piece, Termination


def list_move_texts(board):
    return [str(move) for move in board.legal_moves]


def create_board_after(fen, moves, variant="english"):
    board = Board(fen, variant)
    for move in moves.split():
        board.push(move)
    return board


def test_black_moves_first():
    assert Board().turn is Color.BLACK
    assert list_move_texts(Board()) == ["9-13", "9-14", "10-14", "10-15", "11-15", "11-16", "12-16"]


def test_men_step_forward_and_kings_both_ways():
    assert list_move_texts(Board("B:W32:B14")) == ["14-17", "14-18"]
    assert list_move_texts(Board("W:W14:B1")) == ["14-9", "14-10"]
    assert list_move_texts(Board("B:W32:BK14")) == ["14-9", "14-10", "14-17", "14-18"]


def test_man_cannot_jump_backwards():
    assert list_move_texts(Board("B:W10:B14")) == ["14-17", "14-18"]
    assert list_move_texts(Board("B:W10:BK14")) == ["14x7"]


def test_man_can_jump_king():
    assert create_board_after("B:WK18,32:B14", "14x23").fen() == "W:W32:B23"


def test_jump_is_compulsory():
    board = create_board_after(None, "10-15 22-18")
    assert list_move_texts(board) == ["15x22"]
    with pytest.raises(IllegalMoveError, match=r"a jump is compulsory.*15x22"):
        board.push("9-13")


def test_jump_must_be_completed():
    board = Board("W:W26:B14,22")
    assert list_move_texts(board) == ["26x17x10"]
    with pytest.raises(IllegalMoveError, match=r"must be finished.*26x17x10"):
        board.push("26x17")


def test_shorter_jump_is_legal():
    assert list_move_texts(Board("B:W14,15,23:B10")) == ["10x17", "10x19x26"]
    assert create_board_after("B:W14,15,23:B10", "10x17").fen() == "W:W15,23:B17"


def test_crowning_ends_move():
    board = Board("B:W26,27,32:B22")
    assert list_move_texts(board) == ["22x31"]
    with pytest.raises(IllegalMoveError, match="ends before its last square"):
        board.push("22x31x24")
    board.push("22x31")
    assert board.fen() == "W:W27,32:BK31"


def test_king_continues_jump_from_crowning_row():
    assert list_move_texts(Board("B:W26,27,32:BK22")) == ["22x31x24"]


def test_step_crowns_either_color():
    assert create_board_after("B:W6:B27", "27-31 6-2").fen() == "B:WK2:BK31"


def test_king_can_jump_back_to_origin():
    board = Board("B:W6,7,14,15:BK2")
    assert list_move_texts(board) == ["2x9x18x11x2", "2x11x18x9x2"]
    board.push("2x9x18x11x2")
    assert board.fen() == "W:W:BK2"


def test_piece_is_captured_only_once():
    assert list_move_texts(Board("B:W14:BK10")) == ["10x17"]
    routes = Board("B:W9,10,11,17,18,19,25,26,27:BK8").legal_moves
    assert max(len(move.captured) for move in routes) == 9
    assert all(len(set(move.captured)) == len(move.captured) for move in routes)


def test_jumps_with_equal_endpoints_are_distinct():
    assert list_move_texts(Board("B:W6,7,14,K15:B2")) == ["2x9x18", "2x11x18"]
    assert create_board_after("B:W6,7,14,K15:B2", "2x9x18").fen() == "W:W7,K15:B18"
    assert create_board_after("B:W6,7,14,K15:B2", "2x11x18").fen() == "W:W6,14:B18"


def test_blocked_side_loses():
    board = create_board_after("B:W29:B18,25", "18-22")
    assert board.outcome() == Outcome(Color.BLACK, Termination.BLOCKED)
    assert board.outcome().result() == "1-0"
    assert str(board.outcome()) == "Black wins: White has no move left"


def test_side_without_pieces_loses():
    board = create_board_after("W:W18:B14", "18x9")
    assert board.fen() == "B:W9:B"
    assert Board(board.fen()).outcome() == board.outcome() == Outcome(Color.WHITE, Termination.NO_PIECES)
    assert board.outcome().result() == "0-1"


def test_threefold_repetition_draws():
    board = Board("B:WK32:BK1")
    for move in ["1-6", "32-27", "6-1", "27-32"] * 2:
        assert board.outcome() is None
        board.push(move)
    assert board.outcome() == Outcome(None, Termination.REPETITION)
    assert board.outcome().result() == "1/2-1/2"
    board.pop()
    assert board.outcome() is None


def test_play_can_continue_after_draw():
    board = create_board_after("B:WK32:BK1", "1-6 32-27 6-1 27-32 " * 2 + "1-5")
    assert board.outcome() is None


def play_unique_king_steps(board, ply_count):
    """Play `ply_count` king steps that neither repeat a position nor allow a jump."""
    visited_fens = {board.fen()}
    for _ in range(ply_count):
        assert board.outcome() is None
        for move in board.legal_moves:
            if board.piece_at(move.from_square).king:
                board.push(move)
                is_on_own_half = (move.to_square <= 12) == (board.turn is Color.WHITE)
                if board.fen() not in visited_fens and is_on_own_half and not 12 < move.to_square < 21:
                    break
                board.pop()
        else:
            pytest.fail("every king step repeats a position or leaves the three back rows")
        visited_fens.add(board.fen())
    return board


def test_forty_move_rule_draws():
    board = play_unique_king_steps(Board("B:WK30,K31,K32:BK1,K2,K3"), 80)
    assert board.quiet_plies == 80
    assert board.outcome() == Outcome(None, Termination.FORTY_MOVES)


@pytest.mark.parametrize(
    ("fen", "moves", "quiet_plies"),
    [
        ("B:WK32:BK1,12", "1-6 32-27", 2),
        ("B:WK32:BK1,12", "1-6 32-27 12-16", 0),
        ("B:WK18,K32:BK6", "6-10 18-14 10x17", 0),
        ("B:WK5:B27", "27-31", 0),
    ],
)
def test_capture_or_man_move_resets_quiet_plies(fen, moves, quiet_plies):
    assert create_board_after(fen, moves).quiet_plies == quiet_plies


def test_no_kings_does_not_crown():
    board = create_board_after("B:W14:B27", "27-31 14-10", "no-kings")
    assert board.piece_at(31) == Piece(Color.BLACK, king=False)
    assert board.outcome() == Outcome(Color.WHITE, Termination.BLOCKED)
    assert Board(board.fen(), "no-kings") == board
