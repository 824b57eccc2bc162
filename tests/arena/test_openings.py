import pytest

from crownhead import Board
from crownhead.arena import ballots, read_openings
from crownhead.errors import FileError

FENS = ["B:W18,K27:B12", "W:W21,22:B1,K2"]


def play_moves(moves):
    board = Board()
    for move in moves.split():
        board.push(move)
    return board


def test_ballots_include_156_of_174_by_default():
    all_ballots, default_ballots = ballots(barred=True), ballots()
    assert (len({board.fen() for board in all_ballots}), len(default_ballots)) == (174, 156)
    assert all(len(board.move_stack) == 3 for board in all_ballots)
    assert play_moves("10-14 22-18 12-16") in default_ballots  # the White Doctor
    assert (
        play_moves("11-16 22-18 10-15") in all_ballots
        and play_moves("11-16 22-18 10-15") not in default_ballots
    )
    assert play_moves("9-14 21-17 14x21") not in all_ballots


def test_ballots_use_acf_move_order():
    orders = {" ".join(map(str, board.move_stack)) for board in ballots(barred=True)}
    assert {"10-14 23-19 6-10", "11-15 23-19 9-14", "10-15 21-17 9-13", "12-16 24-20 10-15"} <= orders
    assert not {"9-14 23-19 6-9", "9-14 23-19 11-15"} & orders
    first_move_counts = [
        sum(order.startswith(first) for order in orders) for first in ("9-13", "9-14", "10-14", "10-15")
    ]
    assert first_move_counts == [35, 23, 26, 26]


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(FENS).encode(),
        f"# two endings\r\n\r\n{FENS[0]}  # first\r\n{FENS[1].lower()}.\r\n".encode("utf-16"),
        f'"{FENS[0]}",,\n"{FENS[1]}",,\n,,\n'.encode("utf-8-sig"),
        f'[FEN "{FENS[0]}"]\n[FEN "{FENS[1]}"]\n'.encode(),
        f'[Event "a"]\n[FEN "{FENS[0]}"]\n*\n\n[Event "b"]\n[FEN "{FENS[1]}"]\n*\n'.encode(),
    ],
)
def test_read_openings_parses_positions(content, tmp_path):
    (tmp_path / "o").write_bytes(content)
    assert [board.fen() for board in read_openings(tmp_path / "o")] == FENS


@pytest.mark.parametrize("text", ["1. 11-15 23-19 *\n1. 9-14 22-18 *\n", "11-15 23-19\n9-14 22-18\n"])
def test_read_openings_parses_moves(text, tmp_path):
    (tmp_path / "o").write_text(text)
    assert read_openings(tmp_path / "o") == [play_moves("11-15 23-19"), play_moves("9-14 22-18")]


def test_read_openings_parses_moves_after_position(tmp_path):
    (tmp_path / "o").write_text("B:W21,22:B9,10 9-13\nB:W21, 22:B9, 10\nB:W21 22:B9 10")
    assert [board.fen() for board in read_openings(tmp_path / "o")] == [
        "W:W21,22:B10,13",
        *["B:W21,22:B9,10"] * 2,
    ]


def test_read_openings_accepts_mixed_positions_and_moves(tmp_path):
    (tmp_path / "o").write_text(f"{FENS[0]}\n11-15 23-19\n")
    assert read_openings(tmp_path / "o") == [Board(FENS[0]), play_moves("11-15 23-19")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no openings"),
        ("B:W18:B12\n\nB:W33:B1", "line 3: .*33"),
        ("B:W9:B", "line 1: the game is already over"),
        ('[Event "a"]\n1. 11-15 11-15 *', "game 1, line 2"),
        ("1. 11-15 23-19\n2. 9-14 22-18", "line 2: it may be another opening"),
        ("11-15 23-19\n9-14 or 9-13", "line 2: 'or' stands among the moves"),
        ("11-15 23-19\n9-14 22-", "line 2: '22-' is not a move"),
        ("11-15 23-19 8 11", "line 1: '8 11' is not a move"),
        ("11-15, 23-19, 8 11", "line 1: '8 11' is not a move"),
        ("11 15 23 19 8-11", "line 1: '11 15 23 19' is not a move"),
        ("11-15 23-19\n14-Sep", "line 2: '14-Sep' has neither"),
        ("B:W18:B12,14 First", "line 1: invalid FEN"),
    ],
)
def test_read_openings_reports_error_location(text, message, tmp_path):
    (tmp_path / "o").write_text(text)
    with pytest.raises(FileError, match=message):
        read_openings(tmp_path / "o")


def test_read_openings_parses_eleven_man_ballots(shared):
    assert len(read_openings(shared / "positions" / "ballots-11-man.txt")) == 1600


@pytest.mark.parametrize(
    "text",
    [
        "Openings\n11-15 23-19\n9-14 22-18\n",
        'first,reply\n"11-15","23-19"\n"9-14","22-18"\n',
        "id;moves;name\n1;11-15 23-19;Old Fourteenth\n2;9-14 22-18;Double Corner\n",
        "11-15 23-19 Old 14th\n9-14 22-18 (Double Corner)\n",
        "Old Fourteenth: 11\u201315, 23\u201319\nDouble Corner: 9 - 14, 22 - 18\n",
        "Old Fourteenth,11-15 23-19,1954\nDouble Corner,9-14 22-18,2001-03-04,12\n",
        "1. 11-15 23-19\n1. 9-14 22-18\n",
        "11-15 23-19\n9-14 22-18 *\n",
    ],
)
def test_read_openings_parses_one_opening_per_line(text, tmp_path):
    (tmp_path / "o").write_text(text, "utf-8")
    assert read_openings(tmp_path / "o") == [play_moves("11-15 23-19"), play_moves("9-14 22-18")]
