"""Screening and SPSA tuning of search parameters, which measure many changes with one set of games.

Screening is a random factorial design: in each game pair, every parameter's two values are assigned to the
two players at random. Least squares then estimates each change's Elo, almost as precisely as a match of the
same length for that change alone.
"""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from crownhead.errors import InvalidArgumentError
from crownhead.search.parameters import DEFAULT_PARAMETERS, SearchParameters
from crownhead.training.tuning.game_pairs import GamePair

Choices = Mapping[str, tuple[int, int]]  # The two values to compare, by parameter name.

_ELO_PER_NET_WIN = 400 / math.log(10)  # The slope at equal strength, for one net win per game pair.
_Z_95 = 1.96
_SPSA_GAIN = 0.8  # At this gain, noise alone moves a value by about a third of its step.


class Effect(NamedTuple):
    """The Elo of a parameter's second value relative to its first, and the 95% margin of error."""

    elo: float
    margin: float


def generate_pairs(
    choices: Choices, seed: int, base: SearchParameters = DEFAULT_PARAMETERS
) -> Iterator[GamePair]:
    """Yield random game pairs indefinitely. Parameters that are not in `choices` keep their `base` values."""
    for name, (first, second) in choices.items():
        if name not in SearchParameters._fields or first == second:
            raise InvalidArgumentError(
                f"expected two values that differ for one of {', '.join(SearchParameters._fields)}, "
                f"got {name}={first},{second}"
            )
    rng = random.Random(seed)
    while True:
        assignments = {name: rng.sample(values, 2) for name, values in choices.items()}
        parameter_sets = (
            base._replace(**{name: values[player] for name, values in assignments.items()})
            for player in (0, 1)
        )
        yield GamePair(rng.getrandbits(63), *parameter_sets)


def estimate_effects(choices: Choices, results: Sequence[tuple[GamePair, int]]) -> dict[str, Effect]:
    """Return the effect of each change. `results` holds pairs with net wins, and must outnumber `choices`."""
    design = np.array(
        [
            [1 if getattr(pair.first, name) == choices[name][1] else -1 for name in choices]
            for pair, _ in results
        ]
    )
    observed_elos = _ELO_PER_NET_WIN * np.array([net_wins for _, net_wins in results])
    pseudoinverse = np.linalg.pinv(design)
    elos = pseudoinverse @ observed_elos
    variance = np.sum((observed_elos - design @ elos) ** 2) / (len(results) - len(choices))
    margins = _Z_95 * np.sqrt(variance * np.sum(pseudoinverse**2, axis=1))
    return {
        name: Effect(float(elo), float(margin))
        for name, elo, margin in zip(choices, elos, margins, strict=True)
    }


class SpsaTuner:
    """SPSA: perturbs every parameter in `steps` in each game pair, and moves them all towards the winner.

    The learning rate decays to 0 over `pair_count` pairs. Values are clamped to be non-negative.
    """

    def __init__(
        self,
        steps: Mapping[str, int],
        pair_count: int,
        seed: int,
        base: SearchParameters = DEFAULT_PARAMETERS,
    ) -> None:
        self._pair_count = pair_count
        self._base = base
        self._update_count = 0
        self._perturbations = generate_pairs(
            {name: (-step, step) for name, step in steps.items()}, seed, base
        )
        self._values = {name: float(getattr(base, name, 0)) for name in steps}

    @property
    def parameters(self) -> SearchParameters:
        return self._base._replace(**{name: round(value) for name, value in self._values.items()})

    def iter_pairs(self) -> Iterator[GamePair]:
        """Yield game pairs whose players lie one step on either side of the current values."""
        for seed, *perturbations in itertools.islice(self._perturbations, self._pair_count):
            yield GamePair(seed, *map(self._apply_perturbation, perturbations))

    def update_values(self, pair: GamePair, net_wins: int) -> None:
        learning_rate = _SPSA_GAIN / math.sqrt(self._pair_count) * (1 - self._update_count / self._pair_count)
        self._update_count += 1
        for name, value in self._values.items():
            step = (getattr(pair.first, name) - getattr(pair.second, name)) / 2
            self._values[name] = max(0, value + learning_rate * net_wins * step)

    def _apply_perturbation(self, perturbation: SearchParameters) -> SearchParameters:
        current = self.parameters
        return current._replace(
            **{name: max(0, getattr(current, name) + getattr(perturbation, name)) for name in self._values}
        )
