"""The opponents of a vector environment: a random player or a skill level for each game."""

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from crownhead.bots import Batch, move_index
from crownhead.bots.indices import CODES_BY_INDEX
from crownhead.errors import InvalidArgumentError
from crownhead.jit import get_kernel_address
from crownhead.rules import Board
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.move_generator import get_move_generator
from crownhead.rules.ruleset import Rules
from crownhead.search import Engine
from crownhead.search.levels import (
    LEVELS,
    MAX_SKILL_LIMITED_LEVEL,
    choose_move,
    get_levels,
    search_won_endgame,
    validate_level,
)
from crownhead.search.skill_searcher import SkillKernels

if TYPE_CHECKING:
    from crownhead.envs import kernels

type Opponent = float | str

_RANDOM_LEVEL = 0
_SEED_LIMIT = 1 << 62


class EnvironmentKernels(KernelModule):
    module = "envs.kernels"
    if TYPE_CHECKING:
        RANDOM_OPPONENT = kernels.RANDOM_OPPONENT
        ENGINE_OPPONENT = kernels.ENGINE_OPPONENT
        apply_actions = staticmethod(kernels.apply_actions)
        make_opponent_moves = staticmethod(kernels.make_opponent_moves)


class Opponents:
    """One opponent per game.

    A kernel moves for random players and skill-limited levels. An `Engine` moves for higher levels, and for
    a skill-limited level that has a won endgame.
    """

    def __init__(self, opponent: Opponent | Sequence[Opponent], game_count: int, rules: Rules) -> None:
        specs = [opponent] if np.ndim(opponent) == 0 else list(opponent)  # type: ignore[arg-type]
        if np.ndim(opponent) and len(specs) != game_count:
            raise InvalidArgumentError(
                f"opponent must be one value, or one for each of the {game_count} games, got {len(specs)}"
            )
        spec_levels = [_RANDOM_LEVEL if spec == "random" else validate_level(spec) for spec in specs]
        levels = np.resize(spec_levels, game_count)
        # A fractional part is the probability of playing a move at the next level.
        self._base_levels = levels.astype(np.int64)
        self._level_fractions = levels % 1
        self._has_fractional_levels = bool(self._level_fractions.any())
        env_kernels = kernels_for(rules, EnvironmentKernels)
        self._skill_addresses = np.full(len(LEVELS) + 1, env_kernels.ENGINE_OPPONENT, np.int64)  # by level
        self._skill_addresses[_RANDOM_LEVEL] = env_kernels.RANDOM_OPPONENT
        self._moves = get_move_generator(rules).allocate_move_list()
        self._engine = Engine()
        self._search_address = 0
        self._state_address = 0
        if levels.any():
            self._init_skill_search(rules)

    def _init_skill_search(self, rules: Rules) -> None:
        skill_kernels = kernels_for(rules, SkillKernels)
        levels = get_levels(rules)
        numbers = range(1, MAX_SKILL_LIMITED_LEVEL + 1)
        skills = [levels[number].get_skill(number, levels[number].limit) for number in numbers]
        self._skills = np.array(skills, skill_kernels.SKILL)  # must outlive the addresses taken below
        self._skill_addresses[numbers] = self._skills.ctypes.data + self._skills.itemsize * np.arange(
            len(skills)
        )
        self._search_address = get_kernel_address(skill_kernels.search_with_skill)
        self._state_address = self._engine.get_skill_searcher(rules.name).worker.address

    def clear_search_state(self) -> None:
        self._engine.new_game()

    def make_moves(
        self,
        batch: Batch,
        learner_sides: NDArray[np.int64],
        rng: np.random.Generator,
        rewards: NDArray[np.float32],
    ) -> None:
        """Move in each game where the opponent is to move, and subtract the move's reward from `rewards`."""
        levels = self._base_levels
        if self._has_fractional_levels:
            levels = levels + (rng.random(len(batch)) < self._level_fractions)
        seeds = rng.integers(_SEED_LIMIT, size=len(batch), dtype=np.int64)
        games = batch.game_states
        env_kernels = kernels_for(batch.rules, EnvironmentKernels)
        env_kernels.make_opponent_moves(
            games,
            batch.histories,
            learner_sides,
            self._skill_addresses[levels],
            seeds,
            self._search_address,
            self._state_address,
            self._moves,
            rewards,
        )
        needs_engine = (games["side"] != learner_sides) & (games["is_over"] == 0)
        for index in np.flatnonzero(needs_engine).tolist():
            action = self._choose_engine_action(batch.board(index), int(levels[index]), int(seeds[index]))
            game_slice = slice(index, index + 1)
            opponent_rewards = np.zeros(1, np.float32)
            env_kernels.apply_actions(
                games[game_slice],
                batch.histories[game_slice],
                np.array([action], np.int64),
                CODES_BY_INDEX,
                self._moves,
                opponent_rewards,
                np.zeros(1, bool),
            )
            rewards[game_slice] -= opponent_rewards

    def _choose_engine_action(self, board: Board, level: int, seed: int) -> int:
        rng = random.Random(seed)
        if level > MAX_SKILL_LIMITED_LEVEL:
            move = choose_move(self._engine, board, level, rng).move
        else:
            move = search_won_endgame(self._engine, board, rng, LEVELS[level].limit).move
        assert move is not None
        return move_index(board, move)
