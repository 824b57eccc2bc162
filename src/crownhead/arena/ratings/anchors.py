"""Rating anchors: a random player is 0, and each level is rated by a match against the previous level."""

import functools
import json
import logging
import math
import random
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from crownhead.arena.game import Player
from crownhead.arena.matches import match
from crownhead.arena.players.engine import EnginePlayer
from crownhead.arena.players.random_player import RandomPlayer
from crownhead.arena.ratings.pentanomial import Elo
from crownhead.arena.reports.match_result import MatchResult
from crownhead.book.ballots import ballots
from crownhead.errors import InvalidArgumentError
from crownhead.rules.ruleset import Rules

RANDOM_LEVEL = 0
MAX_RATED_LEVEL = 9  # Level 10 has a time limit, so its strength depends on the machine.
_MIN_GAMES = 2
_FORMAT = "crownhead-levels"
_VERSION = 1
_DATA_DIRECTORY = Path(__file__).parents[1] / "data" / "levels"
_GAME_COUNT_DIVISORS = {8: 4, 9: 32}  # These slower levels play fewer games.
_logger = logging.getLogger(__name__)


class LevelRating(NamedTuple):
    """A level's Elo, and its results and Elo lead (`step`) against the previous level. Intervals are 95%."""

    level: int
    elo: float
    elo_low: float
    elo_high: float
    wins: int
    draws: int
    losses: int
    step: float
    step_low: float
    step_high: float


def list_rated_variants() -> list[str]:
    return sorted(path.stem for path in _DATA_DIRECTORY.glob("*.json"))


@functools.cache
def load_level_ratings(rules: Rules) -> list[LevelRating]:
    """Return the bundled ratings from level 1 up, or raise `InvalidArgumentError` for an unrated variant."""
    if rules.name not in (variants := list_rated_variants()):
        raise InvalidArgumentError(
            f"the levels are not rated in {rules.name}, only in {', '.join(variants)}: "
            "play a match against a level instead"
        )
    document = json.loads((_DATA_DIRECTORY / f"{rules.name}.json").read_bytes())
    return [LevelRating(**row) for row in document["levels"]]


def serialize_level_ratings(ratings: list[LevelRating]) -> dict[str, Any]:
    """Return `ratings` in the JSON format of the bundled files."""
    return {"format": _FORMAT, "version": _VERSION, "levels": [rating._asdict() for rating in ratings]}


def create_level_player(level: float) -> Player:
    return RandomPlayer() if level == RANDOM_LEVEL else EnginePlayer(level=level)


def get_level_elo(level: float, rules: Rules) -> Elo:
    """Return the rating of `level`, interpolated linearly for a fractional level."""
    elos = [Elo(0.0, 0.0, 0.0)]
    elos += [Elo(rating.elo, rating.elo_low, rating.elo_high) for rating in load_level_ratings(rules)]
    bounds = zip(elos[math.floor(level)], elos[math.ceil(level)], strict=True)
    return Elo(*(lower + level % 1 * (upper - lower) for lower, upper in bounds))


def get_equivalent_level(elo: float, rules: Rules) -> float:
    """Return the fractional level whose rating is `elo`, clamped to [0, `MAX_RATED_LEVEL`]."""
    elos = [get_level_elo(level, rules).value for level in range(MAX_RATED_LEVEL + 1)]
    lower_level = max((level for level in range(MAX_RATED_LEVEL) if elos[level] <= elo), default=RANDOM_LEVEL)
    fraction = (elo - elos[lower_level]) / (elos[lower_level + 1] - elos[lower_level])
    return min(max(lower_level + fraction, RANDOM_LEVEL), MAX_RATED_LEVEL)


def get_anchor_elo(player: Player, rules: Rules) -> Elo | None:
    """Return the rating of a random player or an unmodified integer level, and None for other players."""
    if rules.name not in list_rated_variants():
        return None
    if type(player) is RandomPlayer:
        return get_level_elo(RANDOM_LEVEL, rules)
    level = player.get_standard_level() if type(player) is EnginePlayer else None
    return get_level_elo(level, rules) if level and level in range(1, MAX_RATED_LEVEL + 1) else None


def scale_game_count(level: int, games: int) -> int:
    """Return the even number of games that `level` plays when the fast levels play `games`."""
    return max(_MIN_GAMES, games // _GAME_COUNT_DIVISORS.get(level, 1) // 2 * 2)


def measure_level_ratings(
    rules: Rules,
    games: int,
    max_level: int,
    *,
    seed: int | None,
    on_game: Callable[[], object],
    workers: int | None,
    scheduler: str | None,
) -> list[LevelRating]:
    """Rate each level up to `max_level` by a match against the previous level."""
    if games < _MIN_GAMES or games % 2:
        raise InvalidArgumentError(f"games must be even and at least {_MIN_GAMES}, got {games}")
    rng = random.Random(seed)
    results = []
    for level in range(1, max_level + 1):
        result = match(
            create_level_player(level),
            create_level_player(level - 1),
            games=scale_game_count(level, games),
            openings=ballots(variant=rules.name),
            seed=rng.getrandbits(31),
            on_game=lambda _: on_game(),
            workers=workers,
            scheduler=scheduler,
        )
        _logger.info("Level %d against the one below: %s", level, result)
        results.append(result)
    return _accumulate_steps(results)


def _accumulate_steps(results: Iterable[MatchResult]) -> list[LevelRating]:
    """Sum the Elo leads of consecutive levels. The matches are independent, so their variances add."""
    ratings = []
    elo = 0
    squared_margin = 0.0
    for level, result in enumerate(results, 1):
        step, step_low, step_high = map(round, (result.elo, result.elo_low, result.elo_high))
        elo += step
        squared_margin += ((step_high - step_low) / 2) ** 2
        margin = round(math.sqrt(squared_margin))
        counts = result.wins, result.draws, result.losses
        ratings.append(
            LevelRating(level, elo, elo - margin, elo + margin, *counts, step, step_low, step_high)
        )
    return ratings
