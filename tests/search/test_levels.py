import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Color, CrownheadError, Engine, Limit
from crownhead.book.book_file import Entry, write_book
from crownhead.formats.pdn.move_lists import push_moves
from crownhead.search.levels import LEVELS, choose_move, get_level_name

SHOT_FEN = "B:W18,22,27,28,31,32:B1,2,3,5,9,11,12"


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=1)


def sample_moves(engine, board, level, count, limit=None):
    return [str(choose_move(engine, board, level, random.Random(seed), limit).move) for seed in range(count)]


def test_level_1_blunders_and_level_7_does_not(engine):
    board = Board("B:W22,29,30,31,32:B1,2,3,4,14")  # 14-17 and 14-18 each lose a man

    def count_blunders(level):
        return sum(
            choose_move(engine, board, level, random.Random(seed)).move.from_square == 14
            for seed in range(60)
        )

    assert count_blunders(1) > 5
    assert count_blunders(7) == 0
    with pytest.raises(CrownheadError, match="level"):
        choose_move(engine, board, len(LEVELS) + 1, random.Random())


@pytest.mark.slow
def test_fractional_level_has_intermediate_blunder_rate(engine):
    board = Board("B:W22,29,30,31,32:B1,2,3,4,14")
    rates = [
        sum(move[:2] == "14" for move in sample_moves(engine, board, level, 1500))
        for level in (1, 1.5, 2, 3, 5)
    ]
    assert rates == sorted(set(rates), reverse=True)
    assert get_level_name(2.5) == "beginner to casual"


def test_level_1_sees_its_own_jumps_and_wins(engine):
    """Level 1 overlooks only the opponent's replies, so it finds a double jump and a win in one move."""
    assert set(sample_moves(engine, Board("B:W14,15,23,29,32:B1,2,10"), 1, 50)) == {"10x19x26"}
    assert set(sample_moves(engine, Board("B:W29:B18,25"), 1, 50)) == {"18-22"}


@pytest.mark.parametrize("level", [0.99, 10.01, float("nan"), "3", True, None])
def test_choose_move_rejects_invalid_level(engine, level):
    with pytest.raises(CrownheadError, match="from 1 to 10"):
        choose_move(engine, Board(), level, random.Random())


@given(st.floats(1, 7), st.integers(0, 10**6), st.integers(0, 90), st.sampled_from(["english", "no-kings"]))
def test_choose_move_is_legal_and_reproducible(engine, level, seed, plies, variant):
    board = Board(variant=variant)
    rng = random.Random(seed)
    while len(board.move_stack) < plies and board.legal_moves:
        board.push(rng.choice(board.legal_moves))

    def choose_seeded_move():
        engine.new_game()
        return choose_move(engine, board, level, random.Random(seed)).move

    assert choose_seeded_move() == choose_seeded_move() in (board.legal_moves or [None])


@pytest.mark.parametrize("variant", ["english", "no-kings"])
@pytest.mark.parametrize("level", LEVELS)
def test_every_level_varies_its_games(engine, level, variant):
    def play_game(seed):
        board = Board(variant=variant)
        rng = random.Random(seed)
        engine.new_game()
        for _ in range(4):
            board.push(choose_move(engine, board, level, rng, Limit(nodes=4000)).move)
            board.push(board.legal_moves[-1])
        return board.move_stack

    assert len({play_game(seed) for seed in range(10)}) >= 3


def test_max_level_varies_its_first_move(tmp_path):
    entries = {Board().fen(): Entry({"11-15": 5, "9-14": 3, "11-16": 0, "12-16": -5}, 1)}
    entries[push_moves(Board(), "11-15").fen()] = Entry({"23-19": -5}, 1)
    write_book(tmp_path / "test.book", "english", entries)
    engine = Engine(hash_mb=1, book=tmp_path / "test.book")
    assert len(set(sample_moves(engine, Board(), 10, 12))) >= 3


def test_analysis_does_not_affect_skill_limited_level():
    engine = Engine(hash_mb=1)
    board = Board(SHOT_FEN)
    expected = sample_moves(engine, board, 3, 40)
    engine.new_game()
    engine.search(board, Limit(depth=12))
    assert sample_moves(engine, board, 3, 40) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fen", "defender_level", "game_count", "min_wins"),
    [("B:WK32:BK1,K5", 10, 20, 18), ("B:WK28,K32:BK1,K2,K3,K4,K5", 5, 10, 9)],
)
def test_level_3_converts_won_endgame(engine, fen, defender_level, game_count, min_wins):
    """With three pieces, level 10 defends perfectly from the tablebases."""
    defender = Engine(hash_mb=1)
    wins = 0
    for seed in range(game_count):
        board = Board(fen)
        rng = random.Random(seed)
        while not board.outcome():
            player, level = (engine, 3) if board.turn is Color.BLACK else (defender, defender_level)
            board.push(choose_move(player, board, level, rng, Limit(nodes=10_000)).move)
        wins += board.outcome().winner is Color.BLACK
    assert wins >= min_wins
