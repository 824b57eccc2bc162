"""The draw counters and king-move counts in the FENs of Russian, Brazilian and Frisian draughts."""

import pickle

import pytest

from crownhead import Board, Termination
from crownhead.pdn import Game
from tests.formats.pdn.helpers import parse_single_game
from tests.rules.test_draws import assert_batch_matches_board, play_quiet_moves


@pytest.mark.parametrize(
    ("fen", "expected_fen"),
    [
        ("W:W45:B1,K48:H0:F2:+0+142", "W:W45:B1,K48"),
        ("B:WK42,45:B16:H0:F9:+207+242", "B:WK42,45:B16:+0+242"),
        ("W:WK42:BK7,K16:H0:F9:+0+116", "W:WK42:BK7,K16"),
    ],
    ids=["captured white king", "captured black king", "no men"],
)
def test_frisian_fen_ignores_stale_king_count(fen, expected_fen):
    assert Board(fen, "frisian").fen() == expected_fen


@pytest.mark.parametrize("variant", ["russian", "brazilian"])
@pytest.mark.parametrize(
    ("fen", "remaining_plies"), [("W:WK29,21,22:BK3,12:H40:F60", 20), ("W:WKc1,e1,g1:BKb8,a7,h8:H100", 20)]
)
def test_fen_clock_counts_from_start_of_ending(variant, fen, remaining_plies):
    board = Board(fen, variant)
    assert (board.outcome(), board.quiet_plies) == (None, 0)
    assert play_quiet_moves(board)
    assert (len(board.move_stack), board.outcome().termination) == (remaining_plies, Termination.ENDING)
    if variant == "russian":
        assert_batch_matches_board(board)


def test_ending_clock_round_trips_until_capture():
    board = Board("W:WK29,21,22:BK3,12:H40:F60", "russian")
    assert board.fen() == "W:Wa3,c3,Ka1:BKf8,h6:H40:F60"
    board.push("a3-b4")
    for board_copy in (
        board.copy(),
        pickle.loads(pickle.dumps(board)),
        parse_single_game(str(Game.from_board(board))).final_board(),
    ):
        assert (board_copy.fen(), board_copy.outcome()) == ("B:Wb4,c3,Ka1:BKf8,h6:H41:F60", None)
    board.push("f8:a3")
    assert board.fen() == "W:Wc3,Ka1:Bh6,Ka3"


@pytest.mark.parametrize(
    "fen", ["W:WKc1,Ke1:BKb8,Kd8:H30", "W:WKc1,a1,e1,g1:BKb8,a7,h8,d8:H30"], ids=["no men", "eight pieces"]
)
def test_fen_clock_counts_quiet_plies_outside_endings_with_men(fen):
    assert Board(fen, "russian").outcome().termination is Termination.QUIET_MOVES
