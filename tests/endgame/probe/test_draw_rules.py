"""Tests of probing with running draw counters and repetitions."""

import functools

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from crownhead import Board, Engine, Limit, Score
from crownhead.arena.adjudication import Adjudicator
from crownhead.endgame import Endgames
from crownhead.review.position_evaluator import probe_move_scores

ENDGAMES = Endgames()


@pytest.mark.parametrize(("quiet_plies", "is_won"), [(0, True), (59, True), (60, False), (74, False)])
def test_win_requires_dtm_within_remaining_plies(cli, quiet_plies, is_won):
    board = Board(f"B:WK1:BK8,K15:H{quiet_plies}")
    expected = Score(outcome="win", plies=21) if is_won else Score(outcome="draw")
    ending = ENDGAMES.probe(board)
    assert (ending.outcome, ending.plies, ending.in_doubt) == (expected.outcome, expected.plies, False)
    assert next(iter(probe_move_scores(board, ENDGAMES).values())) == expected
    assert Adjudicator(4, "english")(board).winner == (board.turn if is_won else None)
    assert cli("endgame", "probe", "--fen", board.fen(), "--json").json["outcome"] == expected.outcome
    assert (Engine(hash_mb=1).search(board, Limit(depth=3)).score.outcome == "win") == is_won


def test_zeroing_move_preserves_win_at_limit():
    board = Board("B:WK32:BK19,K23,1:H79")
    wins = [move for move, score in probe_move_scores(board, ENDGAMES).items() if score.outcome == "win"]
    assert {move.from_square for move in wins} == {1}
    assert ENDGAMES.probe(board).move in wins


def test_probe_finds_draw_by_threefold_repetition():
    board = Board("B:WK32:BK1,K5")
    for move in ("1-6", "32-27", "6-1", "27-32", "1-6", "32-27", "6-1"):
        board.push(move)
    assert (ENDGAMES.probe(board).outcome, str(ENDGAMES.probe(board).move)) == ("draw", "27-32")


def test_unresolved_result_is_not_adjudicated(monkeypatch):
    monkeypatch.setattr("crownhead.endgame.probe.draw_rules._MAX_PROBES", 10)
    board = Board("B:WK1:BK8,K15:H60")
    assert ENDGAMES.probe(board).in_doubt
    assert (Adjudicator(4, "english")(board), probe_move_scores(board, ENDGAMES)) == (None, {})


def test_lone_king_limit_turns_long_win_into_draw():
    fen = "W:WK5,K46,K23:BK1"
    assert ENDGAMES.probe(Board(f"{fen}:H31", "international")).outcome == "draw"


@functools.cache
def compute_minimax_value(fen, quiet_plies):
    """Return the minimax value, searching until the quiet-ply counter resets."""
    board = Board(f"{fen}:H{quiet_plies}")
    if not quiet_plies or board.outcome():
        return 0 if board.outcome() and board.legal_moves else probe_wdl(Board(fen))
    values = []
    for move in board.legal_moves:
        board.push(move)
        values.append(-compute_minimax_value(":".join(board.fen().split(":")[:3]), board.quiet_plies))
        board.pop()
    return max(values)


def probe_wdl(board):
    return {"win": 1, "draw": 0, "loss": -1}[ENDGAMES.probe(board).outcome] if board.legal_moves else -1


@given(st.permutations(range(5, 29)), st.sampled_from("BW"), st.sampled_from(["", "K"]), st.integers(74, 79))
def test_probe_matches_minimax(squares, turn, kind, quiet_plies):
    fen = f"{turn}:WK{squares[0]}:BK{squares[1]},{kind}{squares[2]}"
    assume(Board(fen).legal_moves)
    assert probe_wdl(Board(f"{fen}:H{quiet_plies}")) == compute_minimax_value(fen, quiet_plies)


@given(st.permutations(range(6, 46)), st.integers(2, 3), st.lists(st.booleans(), min_size=4, max_size=4))
def test_proven_win_converts_within_later_draw_counters(squares, winner_piece_count, crowned):
    pieces = [f"{'K' * is_king}{square}" for is_king, square in zip(crowned, squares, strict=False)]
    board = Board(
        f"W:W{','.join(pieces[:winner_piece_count])}:B{','.join(pieces[winner_piece_count:])}",
        "international",
    )
    ending = ENDGAMES.probe(board)
    winner = board.turn
    assume(ending.outcome == "win" and not ending.in_doubt)
    while not board.outcome():
        board.push(ENDGAMES.probe(board).move)
    assert board.outcome().winner is winner
