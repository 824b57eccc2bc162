"""Pentanomial statistics: the Elo estimate and the SPRT over game pairs.

The two games of an opening are correlated, because an unbalanced opening gives each player one win. The
sample is therefore the pair: `pair_counts` counts those in which the first player scored 0, 0.5, 1, 1.5
and 2 points. `distinct_count`, if given, replaces the sample size, so that duplicate pairs add no evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crownhead.errors import InvalidArgumentError

MAX_ELO = 1200.0  # Represents infinity, which JSON cannot encode.
Z_95 = 1.959964
_PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
# Pseudocounts for the variance only. Without them, a short run of draws would have zero variance.
_PSEUDOCOUNTS = (0.5, 0.0, 0.0, 0.0, 0.5)


class Elo(NamedTuple):
    """A rating or rating difference, with its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Sprt:
    """A sequential probability ratio test of the first player's Elo lead.

    Attributes:
        elo0: The lead under the null hypothesis.
        elo1: The lead under the alternative hypothesis.
        alpha: The probability of passing when the true lead is `elo0`.
        beta: The probability of failing when the true lead is `elo1`.
    """

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -MAX_ELO <= self.elo0 < self.elo1 <= MAX_ELO:
            raise InvalidArgumentError(
                f"elo0 must be less than elo1, and both within {MAX_ELO:g} of 0, got {self.elo0}, {self.elo1}"
            )
        for name, value in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < value < 0.5:
                raise InvalidArgumentError(f"{name} must be in (0, 0.5), got {value}")

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which the test fails and passes."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)


def estimate_elo(pair_counts: Sequence[int], distinct_count: int | None = None) -> Elo:
    """Return the Elo lead with a Wilson score interval, scaled by the pair-to-Bernoulli variance ratio."""
    if not sum(pair_counts):
        return Elo(0.0, -MAX_ELO, MAX_ELO)
    sample_size, score, variance, bernoulli_variance = _compute_moments(pair_counts, distinct_count)
    correction = Z_95**2 * variance / (bernoulli_variance * sample_size)
    center = (score + correction / 2) / (1 + correction)
    margin = math.sqrt(correction * score * (1 - score) + correction**2 / 4) / (1 + correction)
    return Elo(*map(_convert_score_to_elo, (score, center - margin, center + margin)))


def compute_llr(sprt: Sprt, pair_counts: Sequence[int], distinct_count: int | None = None) -> float:
    """Return the log-likelihood ratio of `elo1` to `elo0`, by the generalized SPRT's normal approximation."""
    if not sum(pair_counts):
        return 0.0
    sample_size, score, variance, _ = _compute_moments(pair_counts, distinct_count)
    score0, score1 = (1 / (1 + 10 ** (-elo / 400)) for elo in (sprt.elo0, sprt.elo1))
    return sample_size * (score1 - score0) * (2 * score - score0 - score1) / (2 * variance)


def _compute_moments(
    pair_counts: Sequence[int], distinct_count: int | None
) -> tuple[int, float, float, float]:
    """Return the sample size, mean score, pair variance, and Bernoulli variance for the same mean."""
    sample_size = distinct_count or sum(pair_counts)
    smoothed_counts = [
        count * sample_size / sum(pair_counts) + pseudocount
        for count, pseudocount in zip(pair_counts, _PSEUDOCOUNTS, strict=True)
    ]
    smoothed_mean = _compute_mean(_PAIR_SCORES, smoothed_counts)
    variance = _compute_mean([(score - smoothed_mean) ** 2 for score in _PAIR_SCORES], smoothed_counts)
    return (
        sample_size,
        _compute_mean(_PAIR_SCORES, pair_counts),
        variance,
        smoothed_mean * (1 - smoothed_mean),
    )


def _compute_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    return sum(value * weight for value, weight in zip(values, weights, strict=True)) / sum(weights)


def _convert_score_to_elo(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(MAX_ELO, score - 0.5)
    return max(-MAX_ELO, min(MAX_ELO, 400 * math.log10(score / (1 - score))))
