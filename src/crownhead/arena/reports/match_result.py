"""Aggregation of a match's games into a `MatchResult`."""

from dataclasses import dataclass
from typing import NamedTuple

from crownhead.arena.game import Usage
from crownhead.arena.ratings.pentanomial import Sprt, compute_llr, estimate_elo


class GameSummary(NamedTuple):
    """One game from the perspective of the first player, which is Black if `number` is odd."""

    number: int
    half_points: int
    usage: tuple[Usage, Usage]
    forfeit_reason: str | None
    moves_digest: str
    forfeit_details: str = ""


@dataclass(frozen=True)
class MatchResult:
    """A match's result so far, from the first player's perspective. Two-tuples list that player first.

    Attributes:
        elo: The Elo lead, whose 95% interval is from `elo_low` to `elo_high`. ±1200 means unbounded.
        pairs: The numbers of game pairs in which the first player scored 0, 0.5, 1, 1.5 and 2 points.
        repeated_pairs: The number of pairs that duplicate an earlier pair. They do not narrow the interval.
        llr: The SPRT's log-likelihood ratio, or None without an SPRT.
        passed: The SPRT's decision, or None while there is none.
    """

    names: tuple[str, str]
    wins: int
    draws: int
    losses: int
    elo: float
    elo_low: float
    elo_high: float
    pairs: tuple[int, ...]
    repeated_pairs: int
    usage: tuple[Usage, Usage]
    forfeits: tuple[int, int]
    llr: float | None
    passed: bool | None
    seed: int

    @property
    def games(self) -> int:
        """The number of finished games."""
        return self.wins + self.draws + self.losses

    def __str__(self) -> str:
        return (
            f"+{self.wins} ={self.draws} -{self.losses}, "
            f"Elo {self.elo:+.0f} (95%: {self.elo_low:+.0f} to {self.elo_high:+.0f})"
        )


class MatchAccumulator:
    """The running totals of a match. Games may be added in any order."""

    def __init__(self, names: tuple[str, str], seed: int, sprt: Sprt | None) -> None:
        self._names = names
        self._seed = seed
        self._sprt = sprt
        self._game_counts = [0, 0, 0]  # Both lists of counts are indexed by half points.
        self._pair_counts = [0, 0, 0, 0, 0]
        self._unpaired_games: dict[int, GameSummary] = {}
        self._distinct_pairs: set[tuple[str, str]] = set()
        self._usage = (Usage(), Usage())
        self._forfeit_counts = [0, 0]

    def add(self, game: GameSummary) -> None:
        self._game_counts[game.half_points] += 1
        self._usage = (self._usage[0] + game.usage[0], self._usage[1] + game.usage[1])
        if game.forfeit_reason is not None:
            self._forfeit_counts[game.half_points > 0] += 1
        pair_index = (game.number - 1) // 2
        if (paired_game := self._unpaired_games.pop(pair_index, None)) is None:
            self._unpaired_games[pair_index] = game
            return
        self._pair_counts[game.half_points + paired_game.half_points] += 1
        odd_game, even_game = (game, paired_game) if game.number % 2 else (paired_game, game)
        self._distinct_pairs.add((odd_game.moves_digest, even_game.moves_digest))

    def get_result(self) -> MatchResult:
        distinct_count = len(self._distinct_pairs)
        llr = None
        passed = None
        if self._sprt is not None:
            llr = compute_llr(self._sprt, self._pair_counts, distinct_count)
            lower_bound, upper_bound = self._sprt.bounds
            passed = None if lower_bound < llr < upper_bound else llr >= upper_bound
        losses, draws, wins = self._game_counts
        elo = estimate_elo(self._pair_counts, distinct_count)
        return MatchResult(
            names=self._names,
            wins=wins,
            draws=draws,
            losses=losses,
            elo=elo.value,
            elo_low=elo.low,
            elo_high=elo.high,
            pairs=tuple(self._pair_counts),
            repeated_pairs=sum(self._pair_counts) - distinct_count,
            usage=self._usage,
            forfeits=(self._forfeit_counts[0], self._forfeit_counts[1]),
            llr=llr,
            passed=passed,
            seed=self._seed,
        )
