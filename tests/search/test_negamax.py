"""The values and moves of the main search, with the tablebases and the opening book disabled."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Engine, Limit, Score, Termination
from crownhead.endgame import Endgames
from tests.search.minimax import MATERIAL, WIN_VALUE, compute_minimax
from tests.strategies import played_boards


@pytest.fixture(scope="module")
def engines():
    return {
        evaluation: Engine(evaluation=evaluation, hash_mb=2, endgames=False, book=False)
        for evaluation in (None, MATERIAL)
    }


def search_new_game(engine, board, **limit):
    engine.new_game()
    return engine.search(board, Limit(**limit))


@given(st.sampled_from(["english", "no-kings"]).flatmap(played_boards))
def test_depth_one_search_equals_minimax_with_quiescence(engines, board):
    board = Board(board.fen(), board.variant)
    score = search_new_game(engines[MATERIAL], board, depth=1).score
    assert {"win": WIN_VALUE, "loss": -WIN_VALUE, None: score.value}[score.outcome] == compute_minimax(
        board, 1
    )


@given(played_boards(), st.integers(1, 4))
def test_multi_pv_lines_are_distinct_legal_and_sorted(engines, board, line_count):
    result = engines[None].search(board, Limit(depth=5), lines=line_count)
    assert len({line.move for line in result.lines}) == min(line_count, len(board.legal_moves))
    assert [line.score for line in result.lines] == sorted(
        (line.score for line in result.lines), reverse=True
    )
    assert (result.move, result.score, result.pv) == (
        result.lines[0].move,
        result.lines[0].score,
        result.lines[0].pv,
    )
    for line in result.lines:
        replay = board.copy()
        assert tuple(replay.push(move) for move in line.pv) == (line.move, *line.pv[1:])


def test_proven_scores_agree_with_tablebases(engines):
    rng = random.Random(1)
    tablebases = Endgames()
    proven_count = 0
    for _ in range(120):
        a, b, c, d = rng.sample(range(5, 29), 4)
        board = Board(f"B:W{a}{rng.choice(['', f',K{b}'])}:BK{c},{d}")
        score = search_new_game(engines[None], board, nodes=20_000).score
        if score.outcome:
            expected = tablebases.probe(board)
            assert score.outcome == expected.outcome, board
            assert score.plies >= expected.plies, board
            proven_count += 1
    assert proven_count >= 20


def test_search_prefers_shortest_win(engines):
    result = search_new_game(engines[None], Board("B:W29:B18,25,K1"), depth=12)
    assert (str(result.move), result.score) == ("18-22", Score(outcome="win", plies=1))


def test_two_kings_beat_one_without_repetition(engines):
    board = Board("B:WK32:BK1,K5")
    first_result = search_new_game(engines[None], board, depth=66)
    assert first_result.score == Score(outcome="win", plies=31)
    assert str(first_result.move) in ("1-6", "5-9")
    visited_fens = []
    while not board.outcome():
        result = engines[None].search(board, Limit(nodes=200_000))
        assert result.score.plies == 31 - len(visited_fens)
        board.push(result.move)
        visited_fens.append(board.fen())
    assert board.outcome().termination is Termination.NO_PIECES
    assert len(visited_fens) == len(set(visited_fens)) == 31


def play_cycle(plies):
    """Return three kings against one, after `plies` plies of a four-ply cycle."""
    board = Board("W:WK32:BK1,K2,K3")
    for ply in range(plies):
        board.push(["32-28", "1-5", "28-32", "5-1"][ply % 4])
    return board


def make_board_before_threefold():
    """Return a live game in which White's 32-28 gives the third occurrence of a position."""
    cycled_board = play_cycle(8)
    board = Board(play_cycle(1).fen())
    for move in cycled_board.move_stack[1:]:
        board.push(move)
    assert board.outcome() is None
    return board


def test_losing_side_takes_threefold_repetition(engines):
    result = search_new_game(engines[MATERIAL], make_board_before_threefold(), depth=4)
    assert (str(result.move), result.score) == ("32-28", Score(0))


def test_second_occurrence_in_history_is_not_a_draw(engines):
    assert search_new_game(engines[MATERIAL], play_cycle(4), depth=2).score < Score(-200)


def test_repetition_draw_does_not_contaminate_tt(engines):
    engine = engines[MATERIAL]
    search_new_game(engine, make_board_before_threefold(), depth=10)
    assert engine.search(play_cycle(0), Limit(depth=6)).score < Score(-200)


def play_quiet_moves(fen, plies):
    """Return the board after `plies` random king moves that allow no jump and repeat no position."""
    rng = random.Random(3)
    board = Board(fen)
    visited_fens = set()
    while board.quiet_plies < plies:
        board.push(rng.choice(board.legal_moves))
        if not board.quiet_plies or board.legal_moves[0].is_jump or board.fen() in visited_fens:
            board.pop()
        visited_fens.add(board.fen())
    return board


def test_search_detects_forty_move_draw(engines):
    board = play_quiet_moves("B:WK32,K28:BK1,K2,K3", 78)
    assert search_new_game(engines[MATERIAL], board, depth=6).score == Score(0)
    assert search_new_game(engines[MATERIAL], Board(board.fen()), depth=6).score > Score(100)


def test_winning_side_moves_man_to_avoid_forty_move_draw(engines):
    result = search_new_game(engines[MATERIAL], play_quiet_moves("B:WK32,K28:BK1,K2,4", 78), depth=6)
    assert str(result.move) == "4-8"
    assert result.score > Score(50)


def test_search_handles_crowded_position(engines):
    board = Board("B:WK29,K30:BK5,K6,K7,K8,K13,K14,K15,K16,K22,K23,K24,K2")
    assert search_new_game(engines[None], board, depth=6).move in board.legal_moves


def test_search_returns_legal_move_for_every_ballot(shared):
    engine = Engine(hash_mb=2)
    for fen in (shared / "positions" / "ballots-11-man.txt").read_text().split():
        assert engine.search(Board(fen), Limit(depth=4)).move in Board(fen).legal_moves
