"""The Gymnasium vector environment: thousands of games in one `Batch`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import error, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from crownhead.bots import Batch, move_count
from crownhead.bots.indices import CODES_BY_INDEX
from crownhead.envs import common
from crownhead.envs.opponents import EnvironmentKernels, Opponent, Opponents
from crownhead.envs.rendering import render_frame
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Variant
from crownhead.rules.compiled import kernels_for

MAX_GAMES = 1 << 18  # a game takes 7 kB, including its observation and its mask


class CheckersVectorEnv(VectorEnv[common.Planes, Any, Any]):
    """A Gymnasium vector environment whose games behave like those of `CheckersEnv`.

    A finished game is reset at the next step, which ignores its action. Until then its mask allows action 0,
    so no mask is ever empty.

    Args:
        num_envs: The number of games, at most 262,144.
        opponent: A level, `"random"`, or a list with one of those per game. With `None`, the learner moves
            for both sides, and a reward belongs to the side that moved.
        color: The learner's color: `"black"`, `"white"`, or `"random"` to sample it for each game.
        variant: The name of the variant.
        render_mode: `"ansi"`, `"human"`, `"rgb_array"` or `None`.
        max_episode_steps: The number of steps after which a game is truncated. The default is no limit.
    """

    metadata = {  # noqa: RUF012
        "render_modes": common.RENDER_MODES,
        "render_fps": common.RENDER_FPS,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int,
        opponent: Opponent | Sequence[Opponent] | None = 1,
        *,
        color: str = "random",
        variant: Variant = "english",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or not 1 <= num_envs <= MAX_GAMES:
            raise InvalidArgumentError(f"num_envs must be from 1 to {MAX_GAMES:,}, got {num_envs!r}")
        has_step_limit = max_episode_steps not in (None, -1)  # Gymnasium passes -1 for no limit
        if has_step_limit and not (isinstance(max_episode_steps, int | np.integer) and max_episode_steps > 0):
            raise InvalidArgumentError(
                f"max_episode_steps must be a positive integer, got {max_episode_steps!r}"
            )
        self._max_steps = max_episode_steps if max_episode_steps and has_step_limit else math.inf
        self.num_envs = int(num_envs)
        self.render_mode = common.validate_render_mode(render_mode)
        self.single_observation_space = common.create_observation_space(variant)
        self.single_action_space = spaces.Discrete(move_count(variant))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._color_choices = np.array([side.value for side in common.parse_color_choices(color)], np.int64)
        self.batch = Batch([Board(variant=variant)] * self.num_envs)
        """Internal: the games."""
        self._opponents = None if opponent is None else Opponents(opponent, self.num_envs, self.batch.rules)
        self._learner_sides = np.zeros(self.num_envs, np.int64)
        self._step_counts = np.zeros(self.num_envs, np.int64)
        self._moves = self.batch.allocate_move_list()
        self._has_been_reset = False

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[common.Planes, dict[str, Any]]:
        """Restart the games, and return the observations and the info.

        Args:
            seed: One seed, or a list with one per game. The games share a random number generator, so a
                change to any element of the list changes all the games.
            options: With `{"reset_mask": mask}`, only the games in `mask` are restarted.
        """
        seed = self._combine_seeds(seed)
        super().reset(seed=seed)
        if seed is not None and self._opponents:
            self._opponents.clear_search_state()
        reset_mask = (options or {}).get("reset_mask") if self._has_been_reset else None
        self._reset_games(
            np.ones(self.num_envs, bool) if reset_mask is None else np.asarray(reset_mask, bool)
        )
        self._has_been_reset = True
        return self._finish_step(np.zeros(self.num_envs, np.float32))

    def step(
        self, actions: ArrayLike
    ) -> tuple[common.Planes, NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """Play `actions` and the replies. Return `(observations, rewards, terminated, truncated, info)`."""
        if not self._has_been_reset:
            raise error.ResetNeeded("step() requires games in progress: call reset()")
        action_array = np.asarray(actions)
        if action_array.shape != (self.num_envs,) or action_array.dtype.kind not in "iu":
            raise InvalidArgumentError(
                f"expected {self.num_envs} integer actions, "
                f"got {action_array.dtype} of shape {action_array.shape}"
            )
        batch = self.batch
        needs_reset = batch.done | self._is_truncated
        rewards = np.zeros(self.num_envs, np.float32)
        is_illegal = np.zeros(self.num_envs, bool)
        batch.reserve_history()
        kernels_for(batch.rules, EnvironmentKernels).apply_actions(
            batch.game_states,
            batch.histories,
            action_array.astype(np.int64),
            CODES_BY_INDEX,
            self._moves,
            rewards,
            is_illegal,
        )
        # The kernel also applied the actions of truncated games, whose results must be discarded.
        rewards[needs_reset] = 0
        is_illegal[needs_reset] = False
        self._step_counts += 1
        self._reset_games(needs_reset)
        observations, info = self._finish_step(rewards)
        if is_illegal.any():
            info |= {"illegal": is_illegal, "_illegal": is_illegal}
        return observations, rewards, batch.done, self._is_truncated, info

    def board(self, number: int) -> Board:
        """Return game `number` as a new `Board`, whose history has only the moves that draw rules count."""
        return self.batch.board(number)

    def render(self) -> Any:
        """Return one frame per game. The `"human"` mode instead prints the first game."""
        if self.render_mode in (None, "human"):
            return render_frame(self.board(0), self.render_mode)
        return tuple(render_frame(self.board(index), self.render_mode) for index in range(self.num_envs))

    @property
    def _is_truncated(self) -> NDArray[np.bool_]:
        return self._step_counts >= self._max_steps

    def _combine_seeds(self, seed: int | Sequence[int | None] | None) -> int | None:
        if seed is None or isinstance(seed, int | np.integer):
            return None if seed is None else int(seed)
        if len(seed) != self.num_envs:
            raise InvalidArgumentError(f"expected one seed or {self.num_envs}, got {len(seed)}")
        indexed_seeds = [(index, game_seed) for index, game_seed in enumerate(seed) if game_seed is not None]
        if not indexed_seeds:
            return None
        return int(np.random.SeedSequence(np.ravel(indexed_seeds).tolist()).generate_state(1)[0])

    def _reset_games(self, mask: NDArray[np.bool_]) -> None:
        self._step_counts[mask] = 0
        self.batch.reset(mask)
        color_indices = self.np_random.integers(len(self._color_choices), size=np.count_nonzero(mask))
        self._learner_sides[mask] = self._color_choices[color_indices]

    def _finish_step(self, rewards: NDArray[np.float32]) -> tuple[common.Planes, dict[str, Any]]:
        """Make the opponents' moves, which update `rewards`, and return the observations and the info."""
        batch = self.batch
        if self._opponents:
            self._opponents.make_moves(batch, self._learner_sides, self.np_random, rewards)
        observations = batch.planes()
        masks = batch.legal_masks()
        masks[batch.done, 0] = True
        if self._opponents:
            ended_by_learner = batch.turns != self._learner_sides
            observations[ended_by_learner] = common.flip_perspective(observations[ended_by_learner])
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": masks.view(np.int8), "_action_mask": np.ones(self.num_envs, bool)}
        return observations, info
