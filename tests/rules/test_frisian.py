"""Frisian draughts and Frysk!: orthogonal jumps, capture priority, king runs and draw rules."""

import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Color, CrownheadError, Termination
from crownhead.rules.board import get_board_position
from crownhead.rules.hashing import hash_position_unpacked
from crownhead.rules.variants import FRISIAN
from crownhead.web.api.jumps import list_landing_squares
from tests.rules.test_draws import play_quiet_moves

THREE_KING_STEPS = "47-41 1-6 41-47 6-11 47-42 11-16"


def create_frisian_board(fen=None, moves=""):
    board = Board(fen, "frisian")
    for move in moves.split():
        board.push(move)
    return board


def format_legal_moves(board):
    return " ".join(map(str, board.legal_moves))


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("W:W28:B18,27", "28x8 28x26"),
        ("W:WK46:B26", "46x6 46x16"),
        ("W:W28:B23,K27", "28x26"),  # capturing a king has priority over a man
        ("W:W28:B14,23,K27", "28x19x10"),  # two men have priority over a king
        ("W:W38:B12,22,K30,32,K39", "38x40x20"),  # two kings have priority over three men
        ("W:WK5,46:B4,41", "5x1 5x2 5x3"),  # for equal value, the king must capture
        ("W:W25:B26", "25-20"),  # a jump does not wrap around a row
        ("W:W10:BK50", "10-4 10-5"),  # a jump does not wrap around a column
    ],
)
def test_legal_jumps_follow_frisian_rules(fen, expected):
    assert format_legal_moves(create_frisian_board(fen)) == expected


def test_straight_orthogonal_jump_resolves_landing_squares():
    board = create_frisian_board("W:WK46:B36,16")
    assert (board.parse_move("46x6").captured, str(board.parse_move("46x26x6"))) == ((36, 16), "46x26x6")
    board = create_frisian_board("W:WK45:B35,1")
    assert list_landing_squares(board.legal_moves[0], FRISIAN)[1] == [board.legal_moves[0].squares[1]]


def test_king_run_error_is_absent_in_other_variants():
    with pytest.raises(CrownheadError, match="the piece on 10 cannot go to 32"):
        Board("B:WK1:BK10,K20").push("10-32")


def test_king_cannot_make_four_consecutive_steps():
    board = create_frisian_board("W:W45,K47:B1", THREE_KING_STEPS)
    assert (format_legal_moves(board), board.fen()) == ("45-40", "W:WK42,45:B16:+0+342")
    with pytest.raises(CrownheadError, match="the king on 42 has moved three times running"):
        board.push("42-37")
    assert "42-37" in format_legal_moves(create_frisian_board("W:WK47:B1", THREE_KING_STEPS))


def test_side_with_only_restricted_king_moves_loses():
    outcome = create_frisian_board("W:W46,K48:B1", "48-42 1-6 42-47 6-11 47-41 11-16").outcome()
    assert (outcome.winner, outcome.termination) == (Color.BLACK, Termination.BLOCKED)


@pytest.mark.parametrize(
    ("fen", "move", "expected_fen"),
    [
        ("W:WK42,45:B37,1:+0+342", "42x31", "B:WK31,45:B1"),  # a capture is legal, and resets the run
        ("W:WK42,45:B1:+0+342", "45-40", "B:W40,K42:B1"),
        ("W:WK42,45,K50:B1:+0+342", "50-44", "B:WK42,K44,45:B1:+0+144"),
        ("B:WK42,45:B37,1:+0+342", "37x48", "W:W45:B1,K48"),  # the king is captured
        ("B:WK42,45,K50:B1:+0+342", "1-6", "W:WK42,45,K50:B6:+0+342"),
        ("B:W12,K50:B7:+0+350", "7x18", "W:WK50:B18"),  # the last man is captured
        ("B:WK12,45,K50:B7:+0+350", "7x18", "W:W45,K50:B18:+0+350"),  # another king is captured
        ("B:W45:BK2,6:+102+0", "2-7", "W:W45:B6,K7:+207+0"),
    ],
)
def test_move_updates_king_run(fen, move, expected_fen):
    assert create_frisian_board(fen, move).fen() == expected_fen


def test_king_run_affects_hash_equality_and_pickle():
    boards = [
        create_frisian_board(f"W:WK42,45,K50:B16,K1{runs}") for runs in ("", ":+0+142", ":+0+150", ":+101+0")
    ]
    assert len({hash_position_unpacked(*get_board_position(board)) for board in boards}) == len(boards)
    assert [board == boards[0] for board in boards] == [True, False, False, False]
    assert pickle.loads(pickle.dumps(boards)) == boards


@given(st.integers(0, 2**32), st.integers(1, 19), st.integers(1, 19))
def test_fen_round_trips_run_of_any_king(seed, black_king_count, white_king_count):
    rng = random.Random(seed)
    squares = rng.sample([*range(1, 25), *range(27, 51)], black_king_count + white_king_count)
    kings_by_man = {25: squares[:black_king_count], 26: squares[black_king_count:]}
    black, white = (
        ",".join("K" * (square != man) + str(square) for square in sorted([man, *kings]))
        for man, kings in kings_by_man.items()
    )
    runs = "".join(f"+{rng.randint(1, 3)}{rng.choice(kings):02}" for kings in kings_by_man.values())
    assert create_frisian_board(fen := f"W:W{white}:B{black}:{runs}").fen() == fen


def test_parser_accepts_lidraughts_fen():
    assert create_frisian_board("W:WK42,45:B16:H0:F4:+0+342") == create_frisian_board(
        "W:W45,K47:B1", THREE_KING_STEPS
    )
    assert create_frisian_board("W:WK42,45:B16:H2:F4:+0+342").fen() == "W:WK42,45:B16:H2:F4:+0+342"
    assert (
        create_frisian_board("W:WK42:B16:+0+342")
        == create_frisian_board("W:WK42:B16:+0+0")
        == create_frisian_board("W:WK42:B16")
    )


@pytest.mark.parametrize(
    ("variant", "runs", "cause"),
    [
        ("frisian", "+342+0", "a king on 42, and Black has none there"),
        ("frisian", "+0+345", "a king on 45, and White has none there"),
        ("frisian", "+0+399", "a king on 99"),
        ("frisian", "+0+442", "is not a count"),
        ("frisian", "+342", "is not a count"),
        ("international", "+0+342", "as in Frisian draughts, not international draughts"),
    ],
)
def test_parser_rejects_invalid_king_runs(variant, runs, cause):
    with pytest.raises(CrownheadError, match=cause):
        Board(f"W:WK42,45:B16:{runs}", variant)


@pytest.mark.parametrize("variant", ["frisian", "frysk"])
@pytest.mark.parametrize(("fen", "ply_count"), [("W:WK46,K47:BK1", 14), ("W:WK47:BK1", 4)])
def test_king_endings_are_drawn_at_limit(variant, fen, ply_count):
    board = Board(fen, variant)
    assert play_quiet_moves(board)
    assert (len(board.move_stack), board.outcome().termination) == (ply_count, Termination.ENDING)


def test_king_against_king_limit_starts_at_capture():
    board = create_frisian_board("B:WK7,K47:BK1:H12", "1x12")
    assert play_quiet_moves(board)
    assert len(board.move_stack) == 1 + 4


def test_repetition_and_quiet_plies_do_not_draw():
    assert create_frisian_board("W:WK47,K48:BK1,K6", "47-42 1-7 42-47 7-1 " * 70).outcome() is None


def test_frysk_starts_with_five_men_per_side():
    assert Board(variant="frysk") == Board("W:W46-50:B1-5", "frysk")
