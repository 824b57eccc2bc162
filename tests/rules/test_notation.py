import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import AmbiguousMoveError, Board, CrownheadError, IllegalMoveError, InvalidMoveError, Move


@pytest.mark.parametrize(
    "text", ["11-15", "11x15", "11X15", " 11 - 15\n", "11\u201315", "11-15!?", "011-15", "\uff11\uff11-15"]
)
def test_parse_move_accepts_informal_step(text):
    assert Board().parse_move(text) == Move(11, 15)


@pytest.mark.parametrize("text", ["26x17x10", "26-17-10", "26x10", "26-10", "26\u00d710", "26:10"])
def test_push_accepts_informal_jump(text):
    assert str(Board("W:W26:B14,22").push(text)) == "26x17x10"


def test_abbreviation_is_rejected_if_results_differ():
    with pytest.raises(AmbiguousMoveError, match="2x9x18 or 2x11x18"):
        Board("B:W6,7,14,K15:B2").push("2x18")


def test_abbreviation_is_accepted_if_results_are_equal():
    board = Board("B:W6,7,14,15:BK2")
    board.push("2x2")
    assert board.fen() == "W:W:BK2"


def test_exact_route_takes_precedence_over_abbreviation():
    board = Board("B:W7,8,14,15,16:BK10")
    assert [(move.from_square, move.to_square) for move in board.legal_moves] == [(10, 17)] * 3
    assert board.parse_move("10x17").captured == (14,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "write a step as 11-15"),
        ("e2e4", "write a step as 11-15"),
        ("11", "write a step as 11-15"),
        ("11-15 23-19", "write a step as 11-15"),
        ("11-33", "square 33 is outside 1-32"),
        ("0-1", "square 0 is outside 1-32"),
        ("1-" * 500, "over 200 characters"),
        (None, "a Move or text"),
        ((11, 15), "a Move or text"),
    ],
)
def test_push_rejects_malformed_move(text, cause):
    with pytest.raises(InvalidMoveError, match=cause):
        Board().push(text)


def test_parse_move_rejects_non_string():
    with pytest.raises(InvalidMoveError, match="text"):
        Board().parse_move(1115)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("15-19", "square 15 is empty"),
        ("22-18", "is White's, and Black is to move"),
        ("11-18", "cannot go to 18"),
        ("1-5", "cannot go to 5"),
    ],
)
def test_illegal_move_error_gives_cause_and_legal_moves(text, cause):
    with pytest.raises(IllegalMoveError, match=rf"{cause}.*9-13, 9-14, .* and 12-16"):
        Board().push(text)


def test_push_rejects_move_after_loss():
    with pytest.raises(IllegalMoveError, match="the game is over"):
        Board("B:W9:B").push("9-5")


def test_move_exposes_route_captures_and_text():
    move = Move(26, 17, 10)
    assert (move.from_square, move.to_square, move.captured, move.is_jump) == (26, 10, (22, 14), True)
    assert (str(move), repr(move)) == ("26x17x10", "Move(26, 17, 10)")
    assert (str(Move(11, 15)), Move(11, 15).captured, Move(11, 15).is_jump) == ("11-15", (), False)


def test_move_equality_compares_routes():
    assert len({Move(11, 15), Move(11, 15), Move(15, 11), Move(2, 9, 18), Move(2, 11, 18)}) == 4
    assert Move(11, 15) != "11-15"


def test_move_converts_numpy_squares_to_int():
    move = Move(*np.array([11.0, 15.0]))
    assert (str(move), [type(square) for square in move.squares]) == ("11-15", [int, int])


@pytest.mark.parametrize(
    "squares",
    [(), (11,), (11, 11), (11, 12), (5, 12), (11, 34), (45, 51), (11, 15, 19), (10, 17, 10), ("1", "5")],
)
def test_move_rejects_impossible_route(squares):
    with pytest.raises(InvalidMoveError):
        Move(*squares)


@pytest.mark.slow
@given(st.text("0123456789-x !", max_size=12) | st.text(max_size=12))
def test_push_leaves_board_unchanged_when_text_is_rejected(text):
    board = Board()
    try:
        assert board.push(text) in Board().legal_moves
    except CrownheadError as error:
        assert isinstance(error, ValueError)
        assert (board, board.move_stack) == (Board(), ())


def test_flying_jump_accepts_any_collinear_landing_square():
    board = Board("W:WK47:B14,19,29,31,42", "international")
    assert board.parse_move("47x33x24x13x36").captured == (42, 29, 19, 31)
    assert board.parse_move("47x33x20x9x36").captured == (42, 29, 14, 31)
    with pytest.raises(AmbiguousMoveError):
        board.parse_move("47x33x36")


def test_parse_move_accepts_russian_short_form():
    board = Board(variant="russian")
    move_texts = [str(board.push(text)) for text in ("\u0441d4", "FE5", "d:f6", "ge5!")]
    assert move_texts == ["c3-d4", "f6-e5", "d4:f6", "g7:e5"]
    with pytest.raises(AmbiguousMoveError, match="c5-d4 or c3-d4"):
        Board("W:WKc5,c3:Bh6", "russian").parse_move("cd4")
    with pytest.raises(IllegalMoveError, match="a3 cannot go to d4"):
        board.parse_move("ad4")
