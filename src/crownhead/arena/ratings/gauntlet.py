"""An adaptive gauntlet, which rates one player by games against the nearest levels."""

import collections
import itertools
from collections.abc import Callable
from dataclasses import dataclass

from crownhead.arena.events import Event, check_game_count
from crownhead.arena.game import DEFAULT_TIMEOUT_SECONDS, Player
from crownhead.arena.ratings.anchors import (
    MAX_RATED_LEVEL,
    create_level_player,
    get_equivalent_level,
    get_level_elo,
    load_level_ratings,
)
from crownhead.arena.ratings.bradley_terry import fit_ratings
from crownhead.arena.ratings.pentanomial import Elo
from crownhead.arena.reports.output_directory import open_event
from crownhead.arena.reports.standings import count_forfeit_reasons, group_forfeits
from crownhead.arena.runner import RunOptions
from crownhead.book.ballots import ballots
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Variant
from crownhead.rules.variants import get_rules
from crownhead.storage import StrPath

DEFAULT_GAMES = 100
_LEVELS = range(MAX_RATED_LEVEL + 1)  # A level's number is also its index in `Event.players`.
_RATED_PLAYER_INDEX = len(_LEVELS)
_INITIAL_OPPONENTS = (3, 5, 1, 7)  # One game pair against each level gives the first estimate.


@dataclass(frozen=True)
class Rating:
    """A player's rating, on the scale where a random player is 0.

    Attributes:
        elo: The estimate, whose 95% interval is from `elo_low` to `elo_high`.
        level: The level of equal strength, from 0 (a random player) to 9.
        opponents: The wins, draws and losses against each opponent.
        reasons: The number of forfeits for each reason.
        details: The traceback and output of the first forfeit.
    """

    elo: float
    elo_low: float
    elo_high: float
    level: float
    games: int
    forfeits: int
    opponents: dict[str, tuple[int, int, int]]
    reasons: dict[str, int]
    details: str
    seed: int

    def __str__(self) -> str:
        return f"Elo {self.elo:.0f} (95%: {self.elo_low:.0f} to {self.elo_high:.0f})"


def rate(
    player: Player,
    *,
    games: int = DEFAULT_GAMES,
    variant: Variant = "english",
    out: StrPath | None = None,
    overwrite: bool = False,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_game: Callable[[int, int], object] | None = None,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
) -> Rating:
    """Rate `player` by an even number of `games` against the levels nearest to its current estimate.

    The games start from the ballots of `variant`. The other arguments are as in `tournament`.
    """
    if not isinstance(games, int) or games < 2 or games % 2:
        raise InvalidArgumentError(
            f"games must be even and at least 2, got {games}: each opening is played with both colours"
        )
    check_game_count(games)
    load_level_ratings(get_rules(variant))  # Rejects an unrated variant before any game is played.
    players = [*map(create_level_player, _LEVELS), player]
    options = RunOptions(workers=workers, scheduler=scheduler, timeout=timeout)
    with open_event(players, ballots(variant=variant), options, seed, out, overwrite) as event:
        games_by_level: collections.Counter[int] = collections.Counter()
        opponents = list(_INITIAL_OPPONENTS)
        while remaining_games := games - games_by_level.total():
            schedule = []
            for level in opponents[: remaining_games // 2]:
                rounds = range(games_by_level[level], games_by_level[level] + 2)
                schedule += event.schedule_pair(level, _RATED_PLAYER_INDEX, rounds)
                games_by_level[level] += 2
            event.play(schedule, on_game and (lambda finished_count: on_game(finished_count, games)))
            # Each stage doubles the game count, and alternates between the two adjacent levels.
            adjacent_levels = itertools.cycle(_find_adjacent_levels(event))
            opponents = list(itertools.islice(adjacent_levels, games_by_level.total() // 2))
        return _create_rating(event)


def _find_adjacent_levels(event: Event) -> list[int]:
    """Return the two levels that bracket the current estimate, the nearer first."""
    estimated_level = get_equivalent_level(_estimate_elo(event).value, event.rules)
    lower_level = min(int(estimated_level), MAX_RATED_LEVEL - 1)
    return sorted((lower_level, lower_level + 1), key=lambda level: abs(level - estimated_level))


def _estimate_elo(event: Event) -> Elo:
    scores = [result.score for result in event.results]
    anchors = {level: get_level_elo(level, event.rules) for level in _LEVELS}
    return fit_ratings(len(event.players), scores, anchors)[_RATED_PLAYER_INDEX]


def _create_rating(event: Event) -> Rating:
    results = event.results
    points_by_level = collections.defaultdict(list)
    for black_index, white_index, black_points, _ in (result.score for result in results):
        if black_index == _RATED_PLAYER_INDEX:
            points_by_level[white_index].append(black_points)
        else:
            points_by_level[black_index].append(1 - black_points)
    forfeits = group_forfeits(results)[_RATED_PLAYER_INDEX]
    elo = _estimate_elo(event)
    return Rating(
        *elo,
        level=round(get_equivalent_level(elo.value, event.rules), 1),
        games=len(results),
        forfeits=len(forfeits),
        opponents={
            event.players[level].name: (points.count(1), points.count(0.5), points.count(0))
            for level, points in sorted(points_by_level.items())
        },
        reasons=count_forfeit_reasons(forfeits),
        details=forfeits[0].record.details if forfeits else "",
        seed=event.seed,
    )
