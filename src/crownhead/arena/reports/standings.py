"""Aggregation of a tournament's games into standings and a crosstable."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass

from crownhead.arena.events import Event, GameResult
from crownhead.arena.ratings.anchors import get_anchor_elo
from crownhead.arena.ratings.bradley_terry import fit_ratings


@dataclass(frozen=True)
class Standing:
    """One player's row in the standings.

    Attributes:
        rank: The rank by points, which tied players share.
        elo: The rating, whose 95% interval is from `elo_low` to `elo_high`.
        reasons: The number of forfeits for each reason.
    """

    rank: int
    name: str
    points: float
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    elo: float
    elo_low: float
    elo_high: float
    reasons: dict[str, int]


@dataclass(frozen=True)
class TournamentResult:
    """A tournament's result after `games` of its `scheduled` games.

    Attributes:
        standings: One row for each player, in rank order.
        crosstable: `crosstable[i][j]` is the points of `standings[i]` against `standings[j]`, or None if
            they have not played.
        on_level_scale: Whether the ratings are on the levels' scale. Otherwise, their mean is 0.
    """

    standings: tuple[Standing, ...]
    crosstable: tuple[tuple[float | None, ...], ...]
    games: int
    scheduled: int
    on_level_scale: bool
    seed: int


def compute_tournament_result(event: Event, scheduled_count: int) -> TournamentResult:
    results = event.results
    players = event.players
    indices = range(len(players))
    scores = [result.score for result in results]
    pair_points: list[dict[int, list[float]]] = [collections.defaultdict(list) for _ in indices]
    for black_index, white_index, black_points, _ in scores:
        pair_points[black_index][white_index].append(black_points)
        pair_points[white_index][black_index].append(1 - black_points)
    anchors = {
        index: elo
        for index in indices
        if pair_points[index] and (elo := get_anchor_elo(players[index], event.rules))
    }
    ratings = fit_ratings(len(players), scores, anchors)
    game_points = [[points for games in row.values() for points in games] for row in pair_points]
    totals = [float(sum(points)) for points in game_points]
    forfeits = group_forfeits(results)
    ranking = sorted(indices, key=lambda index: (-totals[index], -ratings[index].value, players[index].name))
    standings = tuple(
        Standing(
            rank=1 + sum(total > totals[index] for total in totals),
            name=players[index].name,
            points=totals[index],
            games=len(game_points[index]),
            wins=game_points[index].count(1),
            draws=game_points[index].count(0.5),
            losses=game_points[index].count(0),
            forfeits=len(forfeits[index]),
            elo=ratings[index].value,
            elo_low=ratings[index].low,
            elo_high=ratings[index].high,
            reasons=count_forfeit_reasons(forfeits[index]),
        )
        for index in ranking
    )
    crosstable = tuple(
        tuple(sum(pair_points[row][column]) if column in pair_points[row] else None for column in ranking)
        for row in ranking
    )
    return TournamentResult(standings, crosstable, len(results), scheduled_count, bool(anchors), event.seed)


def group_forfeits(results: Sequence[GameResult]) -> collections.defaultdict[int, list[GameResult]]:
    """Return the forfeited games, keyed by the index of the player that forfeited."""
    forfeits = collections.defaultdict(list)
    for result in results:
        if result.forfeiting_index is not None:
            forfeits[result.forfeiting_index].append(result)
    return forfeits


def count_forfeit_reasons(forfeits: Sequence[GameResult]) -> dict[str, int]:
    """Count the reasons, most common first. Reasons with the same text before the colon count as one."""
    reasons_by_prefix: dict[str, str] = {}
    counts: collections.Counter[str] = collections.Counter()
    for result in forfeits:
        reason = str(result.record.forfeit)
        counts[reasons_by_prefix.setdefault(reason.partition(": ")[0], reason)] += 1
    return dict(counts.most_common())
