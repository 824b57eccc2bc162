import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, InvalidFenError
from tests.rules import reference


def test_fen_lists_every_square_of_start_position():
    assert Board().fen() == "B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12"


@pytest.mark.parametrize(
    "text",
    [
        "B:W21-32:B1-12",
        "B:B1-12:W21-32",
        "b:w21-32:b1-12",
        "B:W21-32:B1-12.",
        " B : W 21 - 32 : B 1-4, 5-12 \r\n",
        "B:W32,31,21-30,:B1 2 3 4-12",
        '[FEN "B:W21-32:B1-12"]',
        "[fen \u201cB:W21\u201332:B1\u201312.\u201d]",
        "\ufeff'B:W21-32:B1-12'",
        "R:W21-32:R1-12",
        "B:W21-32:B1-12:H0:F1",
    ],
)
def test_parser_accepts_informal_spellings(text):
    assert Board(text) == Board()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w:wk1-3,20:bk 9", "W:WK1,K2,K3,20:BK9"),
        ("B:W9:B", "B:W9:B"),
        ("W:W:BK2.", "W:W:BK2"),
    ],
)
def test_fen_normalizes_kings_and_empty_sides(text, expected):
    assert Board(text).fen() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B:W33:B1", "square 33 is outside 1-32"),
        ("B:W21:B0-3", "square 0 is outside 1-32"),
        ("B:W10:B10", "square 10 is used twice"),
        ("B:W10,K10:B1", "square 10 is used twice"),
        ("X:W21:B1", "side to move must be B or W"),
        ("B:W13-32:B1-12", "White has 20 pieces"),
        ("W:W1:B5", "White's man on 1 is on its crowning row"),
        ("W:W10:B29", "Black's man on 29 is on its crowning row"),
        ("hello", "expected the side to move"),
        ("", "expected the side to move"),
        ("B:W:B", "the board is empty"),
        ("B:W21", "Black's pieces are missing"),
        ("B:W21:W22", "White's pieces are listed twice"),
        ("B:21:B1", "starts with B or W"),
        ("B:W32-21:B1", "runs backwards"),
        ("B:WQ21:B1", "'Q21' is not a square"),
        ("B:W21:B" + "1," * 600, "over 1000 characters"),
        (b"B:W21:B1", "a FEN is text"),
    ],
)
def test_parser_rejects_invalid_fen_with_cause(text, cause):
    with pytest.raises(InvalidFenError, match=cause):
        Board(text)


def test_no_kings_allows_man_on_crowning_row():
    assert Board("W:W1:B5", "no-kings").fen() == "W:W1:B5"


@given(reference.positions())
def test_fen_round_trips(position):
    assert Board(reference.format_fen(position)).fen() == reference.format_fen(position)


@given(st.from_regex(r"[BWx]:W[K0-3,\- ]{0,6}:B[K0-3,\- ]{0,6}", fullmatch=True) | st.text(max_size=20))
def test_parser_accepts_or_rejects_arbitrary_text(text):
    try:
        board = Board(text)
    except InvalidFenError as error:
        assert repr(text) in str(error)
    else:
        assert Board(board.fen()) == board


def test_parser_accepts_every_11_man_ballot(shared):
    lines = (shared / "positions" / "ballots-11-man.txt").read_text().split()
    assert len(lines) == 1600
    assert all(Board(line).legal_moves for line in lines)


def test_fen_preserves_quiet_ply_counter():
    board = Board("W:WK1,30:B5,K32:H78:F60")
    assert (board.quiet_plies, board.fen()) == (78, "W:WK1,30:B5,K32:H78:F60")
    board.push("1-6")
    assert (board.outcome(), board.fen()) == (None, "B:WK6,30:B5,K32:H79:F61")
    for board_copy in (board.copy(), pickle.loads(pickle.dumps(board))):
        board_copy.push("32-27")
        assert (str(board_copy.outcome()), board_copy.root().quiet_plies) == ("Draw by the 40-move rule", 78)
    board.push("5-9")
    assert board.fen() == "W:WK6,30:B9,K32"


def test_fen_counter_applies_to_lone_king_limit():
    board = Board("W:WK46,K47:BK1:H9", "international")
    assert board.outcome() is None
    board.push("47-42")
    assert "lone king" in str(board.outcome())
