"""The ten playing levels, from one that a small child can beat to full strength.

Levels 1 to 7 use the skill-limited search. The rest use the full search and the opening book, and choose
among the best lines with noise.
"""

import dataclasses
import functools
import numbers
import random
from typing import NamedTuple

from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Move, Variant
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.rules.ruleset import Rules
from crownhead.search.engine import Engine
from crownhead.search.kernels import move_selection
from crownhead.search.limit import Limit
from crownhead.search.result import Line, SearchResult, create_result


class Level(NamedTuple):
    """The settings of one level.

    Attributes:
        name: The name shown to players.
        limit: The default search limit.
        depth_drop_probability: The probability of halving the depth for a move, applied repeatedly. At depth
            0 the level does not see the opponent's jumps.
        evaluation_noise: The maximum random offset to a root move's value, in hundredths of a man.
    """

    name: str
    limit: Limit
    depth_drop_probability: float
    evaluation_noise: int

    def get_skill(self, number: int, limit: Limit) -> tuple[int, float, int, bool]:
        """Return the fields of a `skill.Skill` for this level, whose `number` is at most 7."""
        assert self.limit.depth
        return move_selection.create_skill(
            number, self.limit.depth, self.depth_drop_probability, self.evaluation_noise, limit.depth or 0
        )


# Tuned for equal Elo intervals. After changing these or the search, run `crownhead levels --measure`.
LEVELS = {
    1: Level("first game", Limit(depth=1), 0.8, 40),
    2: Level("beginner", Limit(depth=1), 0.46, 40),
    3: Level("casual", Limit(depth=2), 0.54, 35),
    4: Level("keen", Limit(depth=3), 0.36, 30),
    5: Level("club", Limit(depth=4), 0.35, 24),
    6: Level("strong club", Limit(depth=6), 0.25, 14),
    7: Level("expert", Limit(depth=8), 0.18, 8),
    8: Level("master", Limit(nodes=30_000), 0, 4),
    9: Level("grandmaster", Limit(nodes=500_000), 0, 2),
    10: Level("full strength", Limit(time=1.0), 0, 2),
}
# Overrides for levels 1 to 7 in variants where the defaults give unequal intervals. To compute them, run
# `benchmarks/calibrate_levels.py`.
_DEPTH_DROP_PROBABILITIES = {"international": (0.69, 0.4, 0.53, 0.4, 0.41, 0.3, 0.26)}
MAX_LEVEL = max(LEVELS)
MAX_SKILL_LIMITED_LEVEL = 7
_SEED_BITS = 62


@functools.cache
def get_levels(rules: Rules) -> dict[int, Level]:
    """Return the levels of the variant `rules`. Their names and limits are the same in every variant."""
    overrides = {
        number: LEVELS[number]._replace(depth_drop_probability=probability)
        for number, probability in enumerate(_DEPTH_DROP_PROBABILITIES.get(rules.name, ()), 1)
    }
    return LEVELS | overrides


def validate_level(level: object) -> float:
    """Return `level`, as an `int` if it is integral. Raise an error unless it is a number from 1 to 10."""
    if isinstance(level, bool) or not isinstance(level, numbers.Real) or not 1 <= float(level) <= MAX_LEVEL:
        raise InvalidArgumentError(f"level must be a number from 1 to {MAX_LEVEL}, got {level!r}")
    return int(float(level)) if float(level).is_integer() else float(level)


def get_level_name(level: float) -> str:
    """Return the name of `level`: "casual" for 3, or "beginner to casual" for 2.5."""
    lower_level = int(validate_level(level))
    name = LEVELS[lower_level].name
    return name if level == lower_level else f"{name} to {LEVELS[lower_level + 1].name}"


def sample_level(level: float, rng: random.Random) -> int:
    """Return the integer level for one move. Only a fractional `level` consumes a number from `rng`."""
    level = validate_level(level)
    return level if isinstance(level, int) else move_selection.select_level(level, rng.random())


def clamp_limit_to_level(level: int, limit: Limit | None) -> Limit:
    """Return `limit` capped at the depth and nodes of `level`, with the level's time if it has none."""
    level_limit = LEVELS[level].limit
    limit = limit or level_limit
    depth = min(filter(None, (level_limit.depth, limit.depth)), default=None)
    nodes = min(filter(None, (level_limit.nodes, limit.nodes)), default=None)
    seconds = level_limit.time if limit.time is None and limit.clock is None else limit.time
    return dataclasses.replace(limit, time=seconds, depth=depth, nodes=nodes)


def prepare_level(engine: Engine, level: float, variant: Variant) -> None:
    """Compile or load the kernels that `level` needs in addition to those of `Engine.prepare`."""
    if int(validate_level(level)) <= MAX_SKILL_LIMITED_LEVEL:
        engine.get_skill_searcher(variant)


def choose_move(
    engine: Engine, board: Board, level: float, rng: random.Random, limit: Limit | None = None
) -> SearchResult:
    """Return the move that `level` plays. `limit` replaces its limit, but cannot deepen levels 1 to 7."""
    number = sample_level(level, rng)
    settings = get_levels(get_board_rules(board))[number]
    limit = limit or settings.limit
    if not board.legal_moves:
        return engine.search(board, limit)
    if number > MAX_SKILL_LIMITED_LEVEL:
        return _search_with_noise(engine, board, number, rng, limit)
    searcher = engine.get_skill_searcher(board.variant)
    result = searcher.search(board, settings.get_skill(number, limit), rng.getrandbits(_SEED_BITS), limit)
    return result or search_won_endgame(engine, board, rng, limit)


def search_won_endgame(engine: Engine, board: Board, rng: random.Random, limit: Limit) -> SearchResult:
    """Run the short full search with which a skill-limited level converts a won endgame."""
    node_limit = move_selection.get_won_endgame_node_limit(limit.nodes or 0)
    limit = dataclasses.replace(limit, depth=None, nodes=node_limit)
    return engine.search(board, limit, moves=_shuffle_moves(board, rng))


def _search_with_noise(
    engine: Engine, board: Board, level: int, rng: random.Random, limit: Limit
) -> SearchResult:
    """Play a book move, or else the best line of a multi-PV search after adding noise to the estimates."""
    if len(board.legal_moves) == 1:
        return engine.search(board, limit)
    if book_result := engine.probe_book(board, rng):
        return book_result
    position = get_board_position(board)
    start_position = get_board_rules(board).start_position
    multi_pv = move_selection.get_level_multi_pv(
        level == MAX_LEVEL, (position.own | position.opponent).bit_count(), 2 * start_position.own.bit_count()
    )
    result = engine.search(board, limit, lines=multi_pv, moves=_shuffle_moves(board, rng))
    if result.score.value is None:
        return result
    max_noise = move_selection.get_max_root_noise(LEVELS[level].evaluation_noise, position, start_position)

    def sample_noisy_value(line: Line) -> float:
        return (line.score.value or 0) + move_selection.compute_noise(max_noise, rng.random())

    best_line = max((line for line in result.lines if line.score.value is not None), key=sample_noisy_value)
    return create_result((best_line,), result.depth, result.nodes, result.seconds)


def _shuffle_moves(board: Board, rng: random.Random) -> list[Move]:
    """Return the legal moves in random order. This varies play, since the first of equal moves wins."""
    return rng.sample(board.legal_moves, len(board.legal_moves))
