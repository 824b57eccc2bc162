"""Sacrifices, which forward pruning is most likely to miss. Only the packaged tablebases are used."""

import functools
import json
import random

import numpy as np
import pytest
from hypothesis import given

from crownhead import Board, Color, Engine, Limit, Score
from crownhead.endgame import Endgames
from crownhead.evaluation import Heuristics, Network
from crownhead.jit import allocate_aligned
from crownhead.rules.board import get_board_rules
from crownhead.search.constants import MATE, MIN_MATE
from crownhead.search.kernels.signals import create_signals
from crownhead.search.parameters import UNPRUNED_PARAMETERS, SearchParameters
from crownhead.search.root_plan import RootPlan
from crownhead.search.worker import Worker
from tests.search.minimax import MATERIAL, WIN_VALUE, compute_minimax
from tests.strategies import played_boards


@pytest.fixture(scope="module")
def search_fen(tmp_path_factory):
    engine = Engine(hash_mb=8, endgames=Endgames(tmp_path_factory.mktemp("empty-tablebases")), book=False)

    @functools.cache
    def search_cached(fen, nodes):
        engine.new_game()
        return engine.search(Board(fen), Limit(nodes=nodes))

    return search_cached


def create_worker(board, evaluation, parameters):
    worker = Worker(
        allocate_aligned(1 << 16, np.int64),
        create_signals(),
        evaluation,
        get_board_rules(board),
        parameters=parameters,
    )
    worker.begin_search(board, RootPlan(tuple(board.legal_moves)))
    return worker


def load_problems(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_search_solves_beginner_problem_with_mate_distance(search_fen):
    result = search_fen("W:WK13,K19,28:B20,27,K31", 100_000)
    assert (str(result.move), result.score) == ("19-24", Score(outcome="win", plies=9))


def test_search_finds_loser_mate_distance_past_wdl_tablebase(search_fen):
    board = Board("W:WK13,K19,28:B20,27,K31")
    board.push("19-24")
    assert search_fen(board.fen(), 100_000).score == Score(outcome="loss", plies=8)


def test_search_proves_every_short_win(search_fen, shared):
    wins = load_problems(shared / "positions" / "short-wins.jsonl")
    assert [win for win in wins if search_fen(win["fen"], 100_000).score.outcome != "win"] == []


def test_search_finds_exact_distance_of_most_short_wins(search_fen, shared):
    wins = load_problems(shared / "positions" / "short-wins.jsonl")
    assert sum(search_fen(win["fen"], 100_000).score.plies == win["plies"] for win in wins) >= 0.95 * len(
        wins
    )


def is_solved(search_fen, problem):
    good_moves = map(Board(problem["fen"]).parse_move, problem["good"])
    return search_fen(problem["fen"], 500_000).move in good_moves


@pytest.mark.slow
def test_search_solves_every_published_problem(search_fen, shared):
    problems = load_problems(shared / "positions" / "problems.jsonl")
    assert [problem for problem in problems if not is_solved(search_fen, problem)] == []


def test_unpruned_probcut_finds_shot_hidden_by_wrong_evaluation():
    board = Board("W:WK9,K19,29:B17,18,K26")
    network = Network.default()
    values = [
        create_worker(board, network, parameters).search_fixed_nodes(200_000).value
        for parameters in (SearchParameters(probcut_unpruned_min_depth=100), SearchParameters())
    ]
    assert values[0] < 100 < values[1]


def test_three_kings_beat_two_with_few_nodes(tmp_path):
    engine = Engine(hash_mb=1, endgames=Endgames(tmp_path), book=False)
    board = Board("B:WK1,K32:BK14,K15,K18")  # the defense in both double corners lasts longest
    while not board.outcome():
        board.push(engine.search(board, Limit(nodes=10_000 if board.turn is Color.BLACK else 50_000)).move)
    assert board.outcome().winner is Color.BLACK


@pytest.mark.parametrize("fen", ["B:WK10,23,24:B15,K16,K31", "W:WK1,13,K15:BK2,22", "W:WK7,15,22:B6,18"])
def test_mate_search_finds_wins_that_main_search_misses(fen):
    value_without, value_with_mate_search = (
        create_worker(Board(fen), Heuristics.default(), parameters).search_fixed_nodes(10_000).value
        for parameters in (SearchParameters(mate_search_node_fraction=0), SearchParameters())
    )
    assert value_without < MIN_MATE <= value_with_mate_search


def test_mate_search_agrees_with_tablebases():
    rng = random.Random(2)
    tablebases = Endgames()
    proven_count = 0
    for _ in range(150):
        a, b, c, d = rng.sample(range(5, 29), 4)
        board = Board(f"B:W{a},{rng.choice(['', 'K'])}{b}:BK{c},{rng.choice(['', 'K'])}{d}")
        value = (
            create_worker(board, Heuristics.default(), SearchParameters(mate_search_node_fraction=60))
            .search_fixed_nodes(8000)
            .value
        )
        if abs(value) >= MIN_MATE:
            expected = tablebases.probe(board)
            assert expected.outcome == ("win" if value > 0 else "loss"), board
            assert MATE - abs(value) >= expected.plies, board
            proven_count += 1
    assert proven_count >= 20


@given(played_boards())
def test_unpruned_search_equals_minimax(board):
    board = Board(board.fen())
    worker = create_worker(board, MATERIAL, UNPRUNED_PARAMETERS)
    iteration = None
    for _ in range(3):
        iteration = worker.search_next_depth(iteration)
    value = iteration.lines[0].value
    assert max(-WIN_VALUE, min(value, WIN_VALUE)) == compute_minimax(board, 3)
