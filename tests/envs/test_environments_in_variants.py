"""The reinforcement-learning environments in variants other than English checkers."""

import numpy as np
import pytest

from crownhead.bots import move_count
from tests.variant_params import select_variants

LIDRAUGHTS_VARIANTS = ["frisian", "frysk", "antidraughts", "breakthrough", "russian-giveaway"]


@pytest.mark.slow
def test_international_environments_match_their_spaces():
    envs = pytest.importorskip("crownhead.envs")
    env = envs.CheckersVectorEnv(16, 4, variant="international")
    rng = np.random.default_rng(1)
    total_reward = 0
    _, info = env.reset(seed=1)
    for _ in range(100):
        observations, rewards, _, _, info = env.step(
            (info["action_mask"] * (1 + rng.random((16, 3524)))).argmax(1)
        )
        assert "illegal" not in info
        total_reward += rewards.sum()
    assert (total_reward < -16, observations in env.observation_space) == (True, True)
    single_env = envs.CheckersEnv(variant="international", render_mode="rgb_array")
    assert single_env.reset(seed=1)[0] in single_env.observation_space
    assert single_env.render().shape == (480, 480, 3)


def test_international_aec_environment_matches_its_space():
    pytest.importorskip("pettingzoo")
    envs = pytest.importorskip("crownhead.envs")
    aec_env = envs.env(variant="international")
    aec_env.reset()
    assert aec_env.agent_selection == "player_1"
    assert aec_env.last()[0] in aec_env.observation_space("player_1")


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant", select_variants("russian", candidates=["russian", "giveaway", *LIDRAUGHTS_VARIANTS])
)
def test_random_agent_loses_to_level_without_illegal_moves(variant):
    envs = pytest.importorskip("crownhead.envs")
    env = envs.CheckersVectorEnv(32, 4, variant=variant)
    rng = np.random.default_rng(1)
    total_reward = 0
    _, info = env.reset(seed=1)
    for _ in range(100):
        _, rewards, _, _, info = env.step(
            (info["action_mask"] * (1 + rng.random((32, move_count(variant))))).argmax(1)
        )
        assert "illegal" not in info
        total_reward += rewards.sum()
    assert total_reward < -40
