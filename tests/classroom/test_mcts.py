import random
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board
from crownhead.classroom import search_mcts
from crownhead.classroom.playouts import play_random_game
from tests.classroom.test_algorithms import boards


@given(boards(), st.integers(1, 60), st.integers(0, 1000))
def test_visits_and_points_are_conserved(board, simulations, seed):
    initial_moves = board.move_stack
    root = search_mcts(board, simulations, seed=seed)
    assert (root.visits, board.move_stack) == (simulations, initial_moves)
    assert root == search_mcts(board, simulations, seed=seed)
    if not board.outcome():
        assert sum(child.visits for child in root.children) == simulations
        assert root.points + sum(child.points for child in root.children) == simulations


@pytest.mark.parametrize(("fen", "expected"), [("B:W29:B18,25", "18-22"), ("B:W17,19,24:B16,18,23", "16-20")])
def test_mcts_finds_winning_move(fen, expected):
    assert str(search_mcts(Board(fen), 2000, seed=1).best_child.move) == expected


@pytest.mark.parametrize(
    ("fen", "variant"),
    [("W:W21,22:B10,11,12", "english"), ("B:WK32:BK1,K2:H70", "english"), ("B:W21,22:B10,12", "no-kings")],
)
def test_compiled_playout_has_distribution_of_python_playout(fen, variant):
    rng = random.Random(0)
    start = Board(fen, variant)

    def play_in_python(board):
        while board.legal_moves and board.quiet_plies < 80:  # Playouts ignore repetitions.
            board.push(rng.choice(board.legal_moves))
        return None if board.legal_moves else board.turn.opponent

    expected = Counter(play_in_python(start.copy()) for _ in range(300))
    actual = Counter(play_random_game(start, rng) for _ in range(300))
    assert all(abs(actual[winner] - expected[winner]) < 35 for winner in actual | expected)


def test_tree_command_draws_visit_counts(cli, tmp_path):
    path = tmp_path / "t.svg"
    report = cli("tree", "--algorithm", "mcts", "--simulations", 90, "--out", path, "--json").json
    visits = report["visits"]
    assert (sum(visits.values()), visits[report["pv"][0]]) == (90, max(visits.values()))
    labels = [text.text or "" for text in ElementTree.parse(path).iterfind(".//{*}text")]
    assert all(any(label.endswith(f"% of {count}") for label in labels) for count in visits.values())
