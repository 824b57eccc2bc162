"""Environments for reinforcement learning, which require the `rl` extra.

Importing this package registers `crownhead/Checkers-v0` for Gymnasium's `make` and `make_vec`. Observations
are the `planes` of `crownhead.bots` from the agent's perspective, and actions are move indices.
"""

from crownhead.extras import import_extra

import_extra("gymnasium", "rl")

import gymnasium  # noqa: E402

from crownhead.envs.aec_factory import env  # noqa: E402
from crownhead.envs.single import CheckersEnv  # noqa: E402
from crownhead.envs.vector import CheckersVectorEnv  # noqa: E402

__all__ = ["CheckersEnv", "CheckersVectorEnv", "env"]

gymnasium.register(
    "crownhead/Checkers-v0",
    entry_point="crownhead.envs:CheckersEnv",
    vector_entry_point="crownhead.envs:CheckersVectorEnv",
)
