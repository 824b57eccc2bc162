import runpy
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from crownhead import Board
from crownhead.arena import AgentPlayer, RandomPlayer, play_game
from crownhead.bots import Batch, move_at

pytest.importorskip("optax")

from examples import learn_to_play

pytestmark = pytest.mark.slow
FORCED_WIN_FEN = "B:W20,21:B10,11,16"  # Of the four moves, only 10-14 wins in three plies.


def run_example(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["learn_to_play.py", *map(str, arguments)])
    runpy.run_path(learn_to_play.__file__, run_name="__main__")


def measure_policy(weights, board, game_count=1000):
    """Return the mean reward of the policy's first choice against random moves, with alternating colors."""
    games = Batch([board] * game_count)
    rng = np.random.default_rng(1)
    total_reward = 0
    while not games.done.all():
        is_own_turn = games.turns == np.arange(game_count) % 2
        policy_moves = learn_to_play.SearchTrees(weights, games, 0).moves[:, 0]
        rewards, _ = games.step(np.where(is_own_turn, policy_moves, games.random_moves(rng)))
        total_reward += rewards @ np.where(is_own_turn, 1, -1)
    return total_reward / game_count


@pytest.mark.slow
def test_interrupted_training_saves_improved_network(monkeypatch, tmp_path):
    def interrupt_schedule(seconds):
        yield from [0.01] * 4
        raise KeyboardInterrupt

    monkeypatch.setattr(learn_to_play, "schedule_learning_rates", interrupt_schedule)
    settings = {"HIDDEN_SIZES": (32,), "MAX_EDGE_COUNT": 4, "SIMULATION_COUNT": 8, "MINIBATCH_SIZE": 128}
    for name, value in settings.items():
        monkeypatch.setattr(learn_to_play, name, value)
    board = Board("B:W22,23:B10,11", "no-kings")  # A game that is small enough to learn in a second.
    with pytest.raises(KeyboardInterrupt):
        learn_to_play.train_agent(tmp_path / "zero.py", board, 1, np.random.default_rng(1))
    with np.load(tmp_path / "zero.npz") as archive:
        trained = dict(archive)
    untrained = learn_to_play.create_weights(board, np.random.default_rng(1))
    assert measure_policy(untrained, board) < 0.3 and measure_policy(trained, board) > 0.6


@pytest.mark.parametrize(("variant", "expected_value"), [("english", 1), ("giveaway", -1)])
def test_search_backs_up_result_for_side_to_move(variant, expected_value):
    boards = [Board(fen, variant) for fen in ("B:W18:B14", "W:W18:B14")]  # The only move takes the last man.
    weights = learn_to_play.create_weights(boards[0], np.random.default_rng(1))
    trees = learn_to_play.SearchTrees(weights, Batch(boards), 5)
    trees.run_simulations()
    assert trees.visit_counts[trees.roots].sum(axis=1).tolist() == [5, 5]
    assert trees.value_sums[trees.roots, 0].tolist() == [5 * expected_value] * 2


def test_search_keeps_highest_priors_beyond_edge_limit(monkeypatch):
    weights = learn_to_play.create_weights(Board(), np.random.default_rng(1))
    all_edges = learn_to_play.SearchTrees(weights, Batch(1), 0)
    assert {move_at(Board(), int(index)) for index in all_edges.moves[0, :7]} == set(Board().legal_moves)
    monkeypatch.setattr(learn_to_play, "MAX_EDGE_COUNT", 2)
    two_edges = learn_to_play.SearchTrees(weights, Batch(1), 0)
    assert two_edges.priors[0].tolist() == sorted(all_edges.priors[0], reverse=True)[:2]


def test_written_agent_plays_forced_win(monkeypatch, tmp_path):
    agent_path = tmp_path / "zero.py"
    run_example(monkeypatch, agent_path, "--minutes", 0)
    assert "import jax" not in agent_path.read_text(encoding="utf-8")
    with closing(AgentPlayer(agent_path)) as agent:
        game = play_game(agent, RandomPlayer(), Board(FORCED_WIN_FEN), seed=1)
    assert [str(move) for move in game.board.move_stack] == ["10-14", "21-17", "14x21"]
    with pytest.raises(ValueError, match="trained for english, but the game is no-kings"):
        runpy.run_path(str(agent_path))["choose"](Board(variant="no-kings"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["alice.py"], "exists, got alice.py"),
        (["trained.py"], "exists, got trained.py"),
        (["zero"], "must be NAME.py"),
        (["missing/zero.py"], "No such file or directory"),
        (["zero.py", "--minutes", "nan"], "--minutes"),
        (["zero.py", "--seed", "-1"], "--seed"),
        (["zero.py", "--variant", "chess"], "unknown variant 'chess'"),
    ],
)
def test_command_rejects_invalid_arguments(monkeypatch, tmp_path, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    files = {"alice.py": "source", "trained.npz": "weights"}
    for name, text in files.items():
        Path(name).write_text(text)
    with pytest.raises(SystemExit, match="2"):
        run_example(monkeypatch, "--minutes", 0, *arguments)
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
