"""The Gymnasium environment: one game against a skill level or any other player."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from crownhead.arena import EnginePlayer, Player, PlayerFaultError, Usage, parse_player
from crownhead.arena.game import DEFAULT_TIMEOUT_SECONDS, play_move
from crownhead.bots import move_count
from crownhead.envs import common
from crownhead.envs.rendering import render_frame
from crownhead.rules import Board, Color, Variant


class CheckersEnv(gymnasium.Env[common.Planes, Any]):
    """A Gymnasium environment in which a step is the learner's move and the opponent's reply.

    The reward is 1 for a win, -1 for a loss, and otherwise 0. `info["action_mask"]` marks the legal actions.
    An illegal action loses the game and sets `info["illegal"]`. If the opponent forfeits, `info["forfeit"]`
    gives the reason.

    Args:
        opponent: A level, a player specification such as `"random"`, or a `Player`.
        color: The learner's color: `"black"`, `"white"`, or `"random"` to sample it for each game.
        variant: The name of the variant.
        render_mode: `"ansi"`, `"human"`, `"rgb_array"` or `None`.

    Attributes:
        board: The current game.
    """

    metadata = {"render_modes": common.RENDER_MODES, "render_fps": common.RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        opponent: float | str | Player = 1,
        *,
        color: str = "random",
        variant: Variant = "english",
        render_mode: str | None = None,
    ) -> None:
        self.board = Board(variant=variant)
        self.render_mode = common.validate_render_mode(render_mode)
        self.observation_space = common.create_observation_space(variant)
        self.action_space = gymnasium.spaces.Discrete(move_count(variant))
        if isinstance(opponent, str):
            opponent = parse_player(opponent, variant=variant)
        self._opponent = opponent if isinstance(opponent, Player) else EnginePlayer(level=opponent or 0)
        self._color_choices = common.parse_color_choices(color)
        self._learner_side = Color.BLACK
        self._is_over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[common.Planes, dict[str, Any]]:
        """Start a game, in which the opponent may move first, and return the observation and the info."""
        super().reset(seed=seed)
        self.board = Board(variant=self.board.variant)
        self._learner_side = self._color_choices[self.np_random.integers(len(self._color_choices))]
        self._opponent.prepare(self.board.variant)
        self._opponent.new_game(int(self.np_random.integers(1 << 32)))
        if self.board.turn is not self._learner_side:
            self._make_opponent_move()
        self._is_over = False
        return self._create_observation()

    def step(self, action: Any) -> tuple[common.Planes, float, bool, bool, dict[str, Any]]:
        """Play `action` and the reply, and return `(observation, reward, terminated, truncated, info)`."""
        if self._is_over:
            raise gymnasium.error.ResetNeeded("step() requires a game in progress: call reset()")
        reward, termination_info = self._play_both_moves(action)
        self._is_over = reward is not None
        observation, info = self._create_observation()
        return observation, reward or 0.0, self._is_over, False, info | termination_info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the mask of legal actions. Learners that support masking call a method of this name."""
        return common.create_action_mask(self.board, not self._is_over).view(np.bool_)

    def render(self) -> Any:
        """Return the current frame in `render_mode`. The `"human"` mode prints it instead."""
        return render_frame(self.board, self.render_mode)

    def close(self) -> None:
        """Close the opponent."""
        self._opponent.close()

    def _play_both_moves(self, action: Any) -> tuple[float | None, dict[str, Any]]:
        """Return the final reward, or `None` if the game continues, and the entries to add to the info."""
        if (move := common.decode_action(self.board, action)) is None:
            return -1.0, {"illegal": True}
        self.board.push(move)
        if not self.board.outcome():
            try:
                self._make_opponent_move()
            except PlayerFaultError as error:
                return 1.0, {"forfeit": str(error)}
        outcome = self.board.outcome()
        return common.compute_reward(self._learner_side, outcome.winner) if outcome else None, {}

    def _make_opponent_move(self) -> None:
        play_move(self._opponent, self.board, Usage(), DEFAULT_TIMEOUT_SECONDS)

    def _create_observation(self) -> tuple[common.Planes, dict[str, Any]]:
        """Return the observation and the info, after rendering in the `human` mode."""
        if self.render_mode == "human":
            self.render()
        observation = common.create_observation(self.board, self._learner_side)
        return observation, {"action_mask": self.action_masks().view(np.int8)}
