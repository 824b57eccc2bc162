"""The PettingZoo environment, in which the caller controls both sides."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from crownhead.bots import move_count
from crownhead.envs import common
from crownhead.envs.rendering import Frame, render_frame
from crownhead.rules import Board, Color, Variant

_AGENTS = {Color.BLACK: "player_0", Color.WHITE: "player_1"}


class CheckersAECEnv(AECEnv):  # type: ignore[misc]
    """An agent environment cycle (AEC) for one game. Create it with `crownhead.envs.env`."""

    metadata = {  # noqa: RUF012
        "name": "checkers_v0",
        "render_modes": common.RENDER_MODES,
        "render_fps": common.RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(self, variant: Variant, render_mode: str | None) -> None:
        super().__init__()
        self.board = Board(variant=variant)
        self.render_mode = common.validate_render_mode(render_mode)
        self.possible_agents = list(_AGENTS.values())
        self.action_spaces = {agent: spaces.Discrete(move_count(variant)) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=common.create_observation_space(variant),
                action_mask=spaces.Box(0, 1, (move_count(variant),), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. The game is deterministic, so `seed` only seeds the action spaces' sampling."""
        if seed is not None:
            for agent_index, space in enumerate(self.action_spaces.values()):
                space.seed(len(_AGENTS) * int(seed) + agent_index)
        self.board = Board(variant=self.board.variant)
        self._is_over = False
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = _AGENTS[self.board.turn]
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        side = Color(self.possible_agents.index(agent))
        can_move = side is self.board.turn and not self._is_over
        return {
            "observation": common.create_observation(self.board, side),
            "action_mask": common.create_action_mask(self.board, can_move),
        }

    def step(self, action: Any) -> None:
        if self._is_over:
            self._was_dead_step(action)
            return
        side = self.board.turn
        if (move := common.decode_action(self.board, action)) is None:
            self.infos[_AGENTS[side]] = {"illegal": True}
            self._terminate(side.opponent)
        else:
            self.board.push(move)
            if outcome := self.board.outcome():
                self._terminate(outcome.winner)
        self.agent_selection = _AGENTS[side.opponent]
        if self.render_mode == "human":
            self.render()

    def render(self) -> Frame:
        return render_frame(self.board, self.render_mode)

    def close(self) -> None:
        pass

    def _terminate(self, winner: Color | None) -> None:
        self._is_over = True
        self.rewards = {agent: common.compute_reward(side, winner) for side, agent in _AGENTS.items()}
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()
