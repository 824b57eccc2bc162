"""The weight-tuning loop. Each round plays games, refits to all games so far, and tests the new weights."""

import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from crownhead.arena import MatchResult
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import Heuristics
from crownhead.evaluation.constants import MAX_EVALUATION
from crownhead.parallel import Executor
from crownhead.search import Limit
from crownhead.storage.journal import Journal
from crownhead.training.tuning import fitting
from crownhead.training.tuning.game_generator import GameGenerator, TrainingSample
from crownhead.training.tuning.matches import MatchRunner, create_bare_player

_MAX_TRAINING_GAMES = 100_000  # Over all rounds. Their features take about 1 GB.
_INTERIM_MATCH_DIVISOR = 5  # The match after an earlier round is this many times shorter than the last one.
_MIN_LOGIT_SCALE = 0.002  # A floor on the log-odds per hundredth of a man, which a few games may put near 0.


@dataclass(frozen=True)
class Plan:
    """The settings of a tuning run. Its `repr` is part of the digest by which a run resumes."""

    rounds: int
    games: int  # Per round.
    depth: int
    match_games: int
    match_depth: int
    only: Collection[str] = ()  # The weights to tune. By default, all except `men`, which is the unit.

    def __post_init__(self) -> None:
        if min(self.rounds, self.games) < 1 or self.rounds * self.games > _MAX_TRAINING_GAMES:
            raise InvalidArgumentError(
                f"tuning needs at least one round and one game, and at most {_MAX_TRAINING_GAMES:,} games in "
                f"total, got {self.rounds} rounds of {self.games}"
            )
        if self.match_games < 2 or self.match_games % 2:
            raise InvalidArgumentError(f"a match needs an even number of games, got {self.match_games}")
        for depth in (self.depth, self.match_depth):
            Limit(depth=depth)  # Raises for an invalid depth.

    def count_match_games(self, round_number: int) -> int:
        if round_number == self.rounds:
            return self.match_games
        return 2 * max(1, self.match_games // _INTERIM_MATCH_DIVISOR // 2)

    @property
    def total_games(self) -> int:
        return sum(self.games + self.count_match_games(number) for number in range(1, self.rounds + 1))


@dataclass(frozen=True)
class FeatureImportance:
    """How much one heuristic contributes to the evaluation. The fields are JSON keys."""

    typical: float  # The mean magnitude of its term, in hundredths of a man.
    missed: float | None  # The fraction that it removes of the error of a fit without it, from 0 to 1.


@dataclass(frozen=True)
class Round:
    number: int
    heuristics: Heuristics
    importances: dict[str, FeatureImportance]


class WeightTuner:
    """Tunes the weights of `initial` by self-play. Finished games are recorded in `journal`, for resuming."""

    def __init__(
        self, initial: Heuristics, plan: Plan, runner: MatchRunner, seed: int, journal: Journal | None = None
    ) -> None:
        tunable_names = [name for name in initial.weights if name != "men"]
        for name in plan.only:
            if name not in tunable_names:
                raise InvalidArgumentError(f"cannot tune {name!r}: choose from {', '.join(tunable_names)}")
        if initial.weights["men"] <= 0:
            raise InvalidArgumentError(
                f"the starting weight of men is the unit, and must be above 0, got {initial.weights['men']}"
            )
        self._initial = initial
        self._plan = plan
        self._runner = runner
        self._rng = random.Random(seed)
        self._journal = journal or Journal(None, "")
        self._samples: list[TrainingSample] = []

    def run_rounds(self) -> Iterator[Round]:
        heuristics = self._initial
        for number in range(1, self._plan.rounds + 1):
            self._generate_samples(heuristics)
            heuristics, importances = self._fit_heuristics(heuristics)
            yield Round(number, heuristics, importances)

    def play_validation_match(self, tuning_round: Round) -> MatchResult:
        """Play the weights of `tuning_round` against the initial weights, in games that are not fitted."""
        limit = Limit(depth=self._plan.match_depth)
        game_count = self._plan.count_match_games(tuning_round.number)
        seed = self._rng.getrandbits(31)
        return self._runner.play_match(tuning_round.heuristics, self._initial, limit, game_count, seed)

    def _generate_samples(self, heuristics: Heuristics) -> None:
        runner = self._runner
        generator = GameGenerator(heuristics, Limit(depth=self._plan.depth), runner.variant)
        # Compile the kernels once here, so that the workers load them from the cache.
        create_bare_player(heuristics, generator.limit).prepare(runner.variant)
        seeds = [self._rng.getrandbits(63) for _ in range(self._plan.games)]
        samples = {}
        for seed in seeds:
            if journal_entry := self._journal.steps.pop(str(seed), None):
                features, result = journal_entry
                samples[seed] = TrainingSample(np.reshape(features, (-1, len(heuristics.weights))), result)
                runner.on_game()
        with Executor(runner.workers, scheduler=runner.scheduler) as executor:
            for seed, sample in executor.map(generator, [seed for seed in seeds if seed not in samples]):
                self._journal.record_step(str(seed), [sample.features.tolist(), sample.result])
                samples[seed] = sample
                runner.on_game()
        # A fixed order makes the result independent of the number of workers.
        self._samples += [samples[seed] for seed in seeds]

    def _fit_heuristics(self, heuristics: Heuristics) -> tuple[Heuristics, dict[str, FeatureImportance]]:
        names = list(heuristics.weights)
        weights = np.array(list(heuristics.weights.values()), np.float64)
        features = fitting.concatenate_features(self._samples)
        is_tunable = [name in (self._plan.only or names[1:]) for name in names]
        free_indices = np.flatnonzero(features.any(axis=0) & np.array(is_tunable))

        # The fixed terms are summed into feature 0, whose fitted weight converts scores to log-odds.
        projection = np.eye(len(names))[:, [0, *free_indices]]
        projection[:, 0] = weights
        projection[free_indices, 0] = 0
        samples = [TrainingSample(sample.features @ projection, sample.result) for sample in self._samples]
        logit_weights = fitting.fit_weights(samples, np.array([1, *weights[free_indices]]) / 100)
        fitted_weights = logit_weights[1:] / max(logit_weights[0], _MIN_LOGIT_SCALE)
        weights[free_indices] = [
            float(f"{weight:.3g}") for weight in np.clip(fitted_weights, -MAX_EVALUATION, MAX_EVALUATION)
        ]

        ablation_errors = fitting.compute_ablation_errors(samples, logit_weights)
        errors_by_index = dict(zip([0, *free_indices], ablation_errors, strict=True))
        if self._plan.only:
            del errors_by_index[0]  # Feature 0 then includes other terms besides `men`.
        mean_terms = np.abs(features * weights).sum(axis=0) / max(len(features), 1)
        importances = {
            name: FeatureImportance(float(mean_terms[index]), errors_by_index.get(index))
            for index, name in enumerate(names)
        }
        return Heuristics(dict(zip(names, weights.tolist(), strict=True)), heuristics.extra), importances
