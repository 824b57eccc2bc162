"""Search when a draw rule has ended the game, or is about to, and the host still requests a move."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Color, Engine, Limit, Score, Termination
from crownhead.search.levels import choose_move
from tests.search.minimax import MATERIAL

LONE_KING_MOVES = "48-39 5-32 39-17 32-43 47-15 43-25 17-3 25-43 15-20 43-25"
# Only kings can move. 18-14 and 18-15 each lose one.
KINGS_FEN = "W:WK18,K32:BK1,K10"
LOSING_MOVES = {"18-14", "18-15"}


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=1, endgames=False, book=False)


@pytest.fixture(scope="module")
def material_engine():
    return Engine(evaluation=MATERIAL, hash_mb=1, endgames=False, book=False)


def make_board(fen, moves="", variant="english"):
    board = Board(fen, variant)
    for move in moves.split():
        board.push(move)
    return board


def search_to_depth(engine, board, depth, **options):
    engine.new_game()
    return engine.search(board, Limit(depth=depth), **options)


@pytest.mark.parametrize("endgames", [True, False])
def test_search_finds_win_after_lone_king_count_expires(endgames):
    board = make_board("W:WK47,K48:BK5", LONE_KING_MOVES, "international")
    result = Engine(hash_mb=1, endgames=endgames).search(board, Limit(depth=6), lines=len(board.legal_moves))
    assert (str(result.move), result.score) == ("20-14", Score(outcome="win", plies=3))
    assert {str(line.move): line.score for line in result.lines}["3-8"] == Score(outcome="loss", plies=2)
    assert board.outcome().termination is Termination.LONE_KING


@pytest.mark.slow
@pytest.mark.parametrize("level", [3, 7, 8, 10])
def test_level_finds_win_after_lone_king_count_expires(engine, level):
    board = make_board("W:WK47,K48:BK5", LONE_KING_MOVES, "international")
    assert str(choose_move(engine, board, level, random.Random(1)).move) == "20-14"


@pytest.mark.parametrize("fen_clock", [79, 80, 500])
@pytest.mark.parametrize("level", [6, 7, 8, 9, 10])
def test_level_keeps_its_kings_from_last_ply_of_count(engine, level, fen_clock):
    board = Board(f"{KINGS_FEN}:H{fen_clock}")
    moves = {
        str(choose_move(engine, board, level, random.Random(seed), Limit(nodes=5000)).move)
        for seed in range(12)
    }
    assert not moves & LOSING_MOVES


@pytest.mark.slow
@pytest.mark.parametrize("fen_clock", [29, 30, 59])
def test_russian_search_keeps_its_kings_until_lidraughts_count_expires(material_engine, fen_clock):
    fen = "W:WKa5,Ka3,Kg1:BKb8,Kd8,Kf8"
    lines = search_to_depth(material_engine, Board(fen, "russian"), 4, lines=30).lines
    safe_moves = {line.move for line in lines if line.score >= Score(0)}
    board = Board(f"{fen}:H{fen_clock}", "russian")
    assert board.legal_moves[0] not in safe_moves
    assert search_to_depth(material_engine, board, 4).move in safe_moves


def test_tie_break_keeps_draw_score_and_legal_pv(material_engine):
    result = search_to_depth(material_engine, Board(f"{KINGS_FEN}:H79"), 6)
    assert (result.score, result.pv) == (Score(0), (result.move,))
    assert str(result.move) not in LOSING_MOVES


def test_tie_break_never_restarts_count_for_losing_side(material_engine):
    fen = "W:WK32,6:BK3,K4,K8,K12"
    assert str(search_to_depth(material_engine, Board(fen), 4).move) in {"6-1", "6-2"}
    result = search_to_depth(material_engine, Board(f"{fen}:H79"), 4)
    assert (result.move.from_square, result.score) == (32, Score(0))


def test_search_ignores_repetition_that_has_already_drawn(material_engine):
    board = make_board("W:WK32:BK1,K2,K3", "32-28 1-5 28-32 5-1 " * 2)
    assert board.outcome().termination is Termination.REPETITION
    result = search_to_depth(material_engine, board, 4)
    expected = search_to_depth(material_engine, Board(board.fen()), 4)
    assert (result.move, result.score) == (expected.move, expected.score)
    assert result.score < Score(-200)


@pytest.mark.parametrize(
    ("fen", "moves"),
    [("B:WK32:BK1,K5:H80", ""), ("B:WK32:BK1,K5", "1-6 32-27 6-1 27-32 " * 2)],
    ids=["count", "repetition"],
)
def test_tablebase_converts_win_when_host_plays_on(fen, moves):
    board = make_board(fen, moves)
    engine = Engine(hash_mb=1)
    expected = engine.search(Board("B:WK32:BK1,K5"), Limit(depth=4)).score
    assert engine.search(board, Limit(depth=4)).score == expected
    for _ in range(expected.plies):
        board.push(engine.search(board, Limit(depth=4)).move)
    assert board.outcome().winner is Color.BLACK


@given(st.lists(st.integers(1, 32), min_size=5, max_size=5, unique=True), st.integers(80, 400))
def test_four_kings_keep_their_advantage_after_count_expires(material_engine, squares, fen_clock):
    fen = "B:WK{}:BK{},K{},K{},K{}".format(*squares)
    assert search_to_depth(material_engine, Board(f"{fen}:H{fen_clock}"), 3).score > Score(0)
