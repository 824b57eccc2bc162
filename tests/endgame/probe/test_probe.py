import dataclasses
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Move
from crownhead.endgame import Endgames, Ending

ENDGAMES = Endgames()


@st.composite
def boards(draw, variant):
    squares = draw(st.lists(st.integers(1, 32), min_size=2, max_size=4, unique=True))
    split = draw(st.integers(1, len(squares) - 1))

    def format_side(squares, crowning_row):
        kings = [
            variant == "english" and (square in crowning_row or draw(st.booleans())) for square in squares
        ]
        return ",".join(f"{'K' * king}{square}" for king, square in zip(kings, squares, strict=True))

    white = format_side(squares[:split], range(1, 5))
    black = format_side(squares[split:], range(29, 33))
    return Board(f"{draw(st.sampled_from('BW'))}:W{white}:B{black}", variant)


def test_two_kings_against_one_has_dtm_31():
    ending = ENDGAMES.probe(Board("B:WK32:BK1,K5"))
    assert (ending.outcome, ending.plies) == ("win", 31)
    assert str(ending.move) in ("1-6", "5-9")


@pytest.mark.parametrize(
    ("fen", "ending"),
    [
        ("W:W29:B22,25", Ending("loss", 0, None)),
        ("B:W9:B", Ending("loss", 0, None)),
        ("W:W18:B14", Ending("win", 1, Move(18, 9))),
        ("W:W9:B", None),
        ("B:W21-32:B1-12", None),
        ("B:W30,31,32:B1,2,3", None),
    ],
)
def test_probe_handles_edge_cases(fen, ending):
    assert ENDGAMES.probe(Board(fen)) == ending


def test_five_piece_best_move_preserves_wdl():
    board = Board("B:WK29,K32:BK1,K2,K3")
    ending = ENDGAMES.probe(board)
    board.push(ending.move)
    assert (ending.outcome, ending.plies, ENDGAMES.probe(board).outcome) == ("win", None, "loss")


def test_no_kings_variant_uses_separate_tables():
    # Without crowning, the side that runs out of moves first loses. In English checkers both men are crowned.
    assert ENDGAMES.probe(Board("B:W28:B25", "no-kings")) == Ending("loss", 2, Move(25, 29))
    assert ENDGAMES.probe(Board("B:W28:B25")).outcome == "draw"


@pytest.mark.parametrize("variant", ["english", "no-kings"])
@given(data=st.data())
def test_result_is_consistent_with_successors(variant, data):
    board = data.draw(boards(variant))
    ending = ENDGAMES.probe(board)
    replies = {}
    for move in board.legal_moves:
        board.push(move)
        replies[move] = ENDGAMES.probe(board)
        board.pop()
    loss_distances = [reply.plies for reply in replies.values() if reply.outcome == "loss"]
    if loss_distances:
        assert (ending.outcome, ending.plies) == ("win", min(loss_distances) + 1)
    elif any(reply.outcome == "draw" for reply in replies.values()):
        assert (ending.outcome, ending.plies, replies[ending.move].outcome) == ("draw", None, "draw")
    else:
        assert (ending.outcome, ending.plies) == (
            "loss",
            max((reply.plies + 1 for reply in replies.values()), default=0),
        )
    if ending.plies:
        assert replies[ending.move].plies == ending.plies - 1


def test_probe_matches_reference_solver(shared):
    for line in (shared / "positions/endgames.jsonl").read_text().splitlines():
        case = json.loads(line)
        ending = ENDGAMES.probe(Board(case["fen"]))
        assert (ending.outcome, ending.plies) == (case["outcome"], case["plies"]), case


def test_stats_match_reference_solver(shared):
    cases = [
        json.loads(line) for line in (shared / "positions/endgame-counts.jsonl").read_text().splitlines()
    ]
    for case in cases:
        assert ENDGAMES.probe(Board(case.pop("longest_win_fen"))).plies == case["longest_win"]
    rows = [dataclasses.asdict(row) for row in ENDGAMES.stats(4)]
    assert len(rows) == len(cases)
    assert all(case in rows for case in cases)


def test_open_endgames_is_picklable(tmp_path):
    endgames = Endgames(tmp_path)
    assert endgames.pieces() == 5
    assert pickle.loads(pickle.dumps(endgames)).folder == tmp_path
