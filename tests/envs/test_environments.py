import importlib.util
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402

from crownhead import Board, Color, CrownheadError  # noqa: E402
from crownhead.arena import EnginePlayer, Player, RandomPlayer, play_game  # noqa: E402
from crownhead.bots import legal_mask, move_at, move_index, planes  # noqa: E402
from crownhead.envs import CheckersEnv, CheckersVectorEnv, env  # noqa: E402

ENV_ID = "crownhead/Checkers-v0"
ILLEGAL_ACTION = 1425
requires_pettingzoo = pytest.mark.skipif(
    importlib.util.find_spec("pettingzoo") is None, reason="PettingZoo is not installed"
)


def sample_actions(masks, rng):
    return np.array([rng.choice(np.flatnonzero(mask)) for mask in masks])


def collect_first_rewards(envs, seed=1):
    """Return the reward of each environment's first game, for a learner that moves at random."""
    rng = np.random.default_rng(seed)
    results = np.zeros(envs.num_envs)
    terminated = np.zeros(envs.num_envs, bool)
    _, info = envs.reset(seed=seed)
    while not terminated.all():
        _, rewards, done, _, info = envs.step(sample_actions(info["action_mask"], rng))
        results += rewards * ~terminated
        terminated |= done
    return results


def decode_own_men(observation, side):
    """Return the squares set in plane 0 of `observation`, undoing the rotation if `side` is White."""
    squares = [4 * row + column // 2 + 1 for row, column in zip(*np.nonzero(observation[0]), strict=True)]
    return sorted(squares if side is Color.BLACK else [33 - square for square in squares])


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo warns about dict observations
@pytest.mark.parametrize("variant", ["english", "no-kings"])
@requires_pettingzoo
def test_aec_passes_pettingzoo_api_and_seed_tests(variant):
    from pettingzoo.test import api_test, seed_test

    api_test(env(variant=variant), num_cycles=300)
    seed_test(lambda: env(variant=variant))


@pytest.mark.parametrize("opponent", ["random", 2.5])
def test_env_passes_gymnasium_checker(opponent):
    check_env(gymnasium.make(ENV_ID, opponent=opponent).unwrapped)


@requires_pettingzoo
@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_aec_matches_board_from_both_perspectives(seed):
    environment = env()
    board = Board()
    rewards = {}
    environment.reset(seed=seed)
    for agent in environment.agent_iter():
        observation, rewards[agent], terminated, _, _ = environment.last()
        assert decode_own_men(environment.observe("player_1")["observation"], Color.WHITE) == board.men(
            Color.WHITE
        )
        assert terminated == bool(board.outcome())
        action = None if terminated else environment.action_space(agent).sample(observation["action_mask"])
        if not terminated:
            assert (observation["observation"] == planes(board)).all()
            assert (observation["action_mask"] == legal_mask(board)).all()
            board.push(move_at(board, action))
        environment.step(action)
    black_reward = {Color.BLACK: 1, Color.WHITE: -1, None: 0}[board.outcome().winner]
    assert rewards == {"player_0": black_reward, "player_1": -black_reward}


@pytest.mark.parametrize("color", ["black", "white"])
def test_env_rewards_outcome_and_is_deterministic_per_seed(color):
    environment = CheckersEnv(1, color=color)
    side = Color[color.upper()]

    def play_seeded(seed):
        observation, info = environment.reset(seed=seed)
        rng = np.random.default_rng(0)
        terminated = False
        while not terminated:
            assert (
                environment.board.turn is side and (environment.action_masks() == info["action_mask"]).all()
            )
            observation, reward, terminated, _, info = environment.step(
                sample_actions([info["action_mask"]], rng)[0]
            )
            assert decode_own_men(observation, side) == environment.board.men(side)
        assert reward == {side: 1, side.opponent: -1, None: 0}[environment.board.outcome().winner]
        return environment.board.move_stack

    games = [play_seeded(seed) for seed in (1, 2, 3, 4, 1)]
    assert games[0] == games[-1] and len(set(games)) == 4


@requires_pettingzoo
def test_aec_illegal_action_loses():
    aec_env = env()
    aec_env.reset()
    aec_env.step(ILLEGAL_ACTION)
    assert aec_env.rewards == {"player_0": -1, "player_1": 1} and all(aec_env.terminations.values())


def test_gymnasium_illegal_action_loses():
    single_env = CheckersEnv("random")
    single_env.reset()
    _, reward, terminated, _, info = single_env.step(ILLEGAL_ACTION)
    assert (reward, terminated, info["illegal"]) == (-1, True, True)
    vector_env = CheckersVectorEnv(3, "random", color="black")
    vector_env.reset()
    _, rewards, done, _, info = vector_env.step([ILLEGAL_ACTION, move_index(Board(), "11-15"), -1])
    assert rewards.tolist() == [-1, 0, -1]
    assert done.tolist() == info["illegal"].tolist() == [True, False, True]


def test_opponent_forfeit_rewards_learner():
    class CrashingPlayer(Player):
        def choose(self, board):
            raise RuntimeError("simulated crash")

    environment = CheckersEnv(CrashingPlayer(), color="black")
    environment.reset()
    _, reward, terminated, _, info = environment.step(move_index(Board(), "11-15"))
    assert (reward, terminated) == (1, True) and "simulated crash" in info["forfeit"]


@pytest.mark.parametrize("opponent", [None, ["random", 1, 2.5, 3, 7.1]])
def test_vector_env_matches_board_and_autoresets(opponent):
    envs = gymnasium.make_vec(ENV_ID, 5, opponent=opponent, color="white")
    rng = np.random.default_rng(1)
    observation, info = envs.reset(seed=1)
    done = np.zeros(5, bool)
    finished_count = 0
    for _ in range(120):
        was_done = done
        observation, rewards, done, truncated, info = envs.step(sample_actions(info["action_mask"], rng))
        assert observation in envs.observation_space and not truncated.any() and "illegal" not in info
        for game_index, board in enumerate(map(envs.board, range(5))):
            assert done[game_index] == bool(board.outcome())
            side = Color.WHITE if opponent else board.turn
            assert decode_own_men(observation[game_index], side) == board.men(side)
            if done[game_index]:
                rewarded_side = Color.WHITE if opponent else board.turn.opponent
                assert (
                    rewards[game_index]
                    == {rewarded_side: 1, rewarded_side.opponent: -1, None: 0}[board.outcome().winner]
                )
                finished_count += 1
            else:
                assert (info["action_mask"][game_index] == legal_mask(board)).all() and rewards[
                    game_index
                ] == 0
            assert not was_done[game_index] or len(board.men(Color.WHITE)) == 12
    assert finished_count >= 5


def test_vector_env_is_deterministic_per_seed():
    envs = CheckersVectorEnv(8, 3.5)

    def play_seeded(seed):
        collect_first_rewards(envs, seed)
        return [envs.board(game_index).fen() for game_index in range(8)]

    assert play_seeded(1) == play_seeded(1) != play_seeded(2)


@pytest.mark.slow
def test_vector_level_strength_matches_arena():
    with EnginePlayer(level=1, hash_mb=1) as level:
        winners = [play_game(RandomPlayer(), level, seed=seed).winner for seed in range(300)]
    arena_mean = (winners.count(Color.BLACK) - winners.count(Color.WHITE)) / 300
    means = [collect_first_rewards(CheckersVectorEnv(300, level, color="black")).mean() for level in (1, 2)]
    assert means[0] == pytest.approx(arena_mean, abs=0.2) and means[1] < means[0] - 0.2


def test_render_returns_rgb_and_ansi_frames():
    envs = CheckersVectorEnv(2, None, render_mode="rgb_array")
    envs.reset()
    envs.step([move_index(Board(), move) for move in ("11-15", "9-13")])
    first, second = envs.render()
    assert first.shape == (384, 384, 3) and first.dtype == np.uint8 and (first != second).any()
    text_env = CheckersEnv("random", color="black", render_mode="ansi")
    text_env.reset()
    assert text_env.render() == str(Board())


@requires_pettingzoo
def test_aec_human_rendering_prints_board(capsys):
    env(render_mode="human").reset()
    assert str(Board()) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("create_env", "message"),
    [
        (lambda: CheckersEnv(11), "from 1 to 10"),
        (lambda: CheckersEnv(color="green"), "unknown color"),
        pytest.param(lambda: env(render_mode="film"), "unknown render_mode", marks=requires_pettingzoo),
        (lambda: CheckersVectorEnv(0), "num_envs"),
        (lambda: CheckersVectorEnv(3, [1, 2]), "one for each"),
        (lambda: CheckersVectorEnv(3, "alice.py"), "from 1 to 10"),
    ],
)
def test_constructors_reject_invalid_arguments(create_env, message):
    with pytest.raises(CrownheadError, match=message):
        create_env()


def test_manual_examples_run():
    manual = (Path(__file__).parents[2] / "docs" / "environments.md").read_text(encoding="utf-8")
    aec, single, vector = ({"code": code} for code in re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    for namespace in (single, vector):
        exec(namespace["code"], namespace)
    if importlib.util.find_spec("pettingzoo"):
        exec(aec["code"], aec)
        assert aec["env"].unwrapped.board.outcome()
    assert single["env"].unwrapped.board.outcome()
    assert vector["planes"].shape == (256, 5, 8, 8) and "illegal" not in vector["info"]


def test_vector_reset_accepts_seed_list():
    envs = gymnasium.make_vec(ENV_ID, num_envs=16, opponent="random")
    first, repeated, other = (envs.reset(seed=list(range(start, start + 16)))[0] for start in (1, 1, 2))
    assert np.array_equal(first, repeated) and not np.array_equal(first, other)
    with pytest.raises(ValueError, match="one seed or 16, got 2"):
        envs.reset(seed=[1, 2])


def test_vector_env_truncates_and_autoresets():
    envs = gymnasium.make_vec(ENV_ID, num_envs=2, opponent=None, max_episode_steps=2)
    start_observation, info = envs.reset(seed=1)
    for _ in range(2):
        for is_last in (False, True):
            observation, _, terminated, truncated, info = envs.step(info["action_mask"].argmax(axis=1))
            assert (terminated.any(), truncated.tolist()) == (False, [is_last] * 2)
        observation, rewards, terminated, truncated, info = envs.step(info["action_mask"].argmin(axis=1))
        assert np.array_equal(observation, start_observation) and "illegal" not in info
        assert not (rewards.any() or terminated.any() or truncated.any())


@pytest.mark.parametrize(
    ("version", "message"), [((3, 14, 0), "from the 'rl' extra"), ((3, 15, 0), "no release for Python 3.15")]
)
def test_env_without_pettingzoo_reports_cause(monkeypatch, version, message):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    monkeypatch.setitem(sys.modules, "pettingzoo.utils.wrappers", None)
    monkeypatch.setattr(sys, "version_info", version)
    with pytest.raises(CrownheadError, match=message):
        env()
