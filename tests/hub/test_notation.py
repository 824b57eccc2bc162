import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import AmbiguousMoveError, Board, IllegalMoveError
from crownhead.formats import hub
from crownhead.rules.variants import ENGLISH


def test_message_supports_values_quotes_and_flags():
    line = '  pos  pos=Bbw moves="11-15 23-19" empty="" flag\r\n'
    assert hub.read_message(line) == ("pos", {"pos": "Bbw", "moves": "11-15 23-19", "empty": "", "flag": ""})
    assert hub.write_message("error", message='a "b"\nc=d', move_time=1, x=None) == (
        "error message=\"a 'b' c=d\" move-time=1"
    )


@given(st.text())
def test_message_value_cannot_inject_arguments_or_lines(text):
    hub.read_message(text)
    line = hub.write_message("error", message=text, after=1)
    assert len(line.splitlines()) == 1
    assert list(hub.read_message(line).arguments) == ["message", "after"]


def test_position_is_written_flipped_and_read():
    assert hub.write_position(Board()) == "Bbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww"
    flipped = hub.flip_position("BeeeeeeeeeeeeeeeeeeeeeeeweeeBeeww")
    assert hub.read_position(flipped, ENGLISH).fen() == "W:WK5:B1,2,9"


def test_read_move_accepts_captures_in_any_order():
    board = Board("B:W6,7,14,K15:B2")
    assert [hub.write_move(move) for move in board.legal_moves] == ["2x18x6x14", "2x18x7x15"]
    assert str(hub.read_move(board, "02x18x15x07")) == "2x11x18"
    with pytest.raises(AmbiguousMoveError):
        hub.read_move(board, "2x18")
    with pytest.raises(IllegalMoveError, match="2x18x6x14 2x18x7x15"):
        hub.read_move(board, "2x18x6x15")


def test_read_move_accepts_circular_jump():
    board = Board("B:W14,15,22,23:BK10")
    assert hub.read_move(board, "10x10x14x15x22x23").to_square == 10


@given(st.integers(0, 10**6))
def test_positions_and_moves_round_trip(seed):
    board = Board()
    rng = random.Random(seed)
    while board.outcome() is None:
        parsed_board = hub.read_position(hub.write_position(board), ENGLISH)
        assert parsed_board == board
        move = board.push(rng.choice(board.legal_moves))
        parsed_board.push(hub.read_move(parsed_board, hub.write_move(move)))
        assert parsed_board == board
