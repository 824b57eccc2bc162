import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead.arena import Sprt
from crownhead.arena.ratings.pentanomial import MAX_ELO, compute_llr, estimate_elo

BALANCED_PROBABILITIES = np.array([0.02, 0.18, 0.6, 0.18, 0.02])


def test_elo_interval_matches_normal_approximation():
    # The mean is 0.6, and a pair's variance is 0.04.
    elo = estimate_elo([0, 100, 500, 300, 100])
    margin = 1.96 * math.sqrt(0.04 / 1000)
    assert elo == pytest.approx(
        [400 * math.log10(s / (1 - s)) for s in (0.6, 0.6 - margin, 0.6 + margin)], abs=0.2
    )


@given(st.lists(st.integers(0, 500), min_size=5, max_size=5))
def test_elo_interval_is_finite_ordered_and_symmetric(pairs):
    value, low, high = estimate_elo(pairs)
    assert -MAX_ELO <= low <= value <= high <= MAX_ELO and low < high
    assert estimate_elo(pairs[::-1]) == pytest.approx((-value, -high, -low), abs=1e-6)


def test_elo_interval_is_wide_for_small_samples():
    assert estimate_elo([0, 0, 5, 0, 0]).high > 100
    assert estimate_elo([0, 0, 0, 0, 1]).low < 0 < estimate_elo([0, 0, 0, 0, 10]).low


@pytest.mark.parametrize(
    ("probabilities", "count"),
    [(BALANCED_PROBABILITIES, 20), (BALANCED_PROBABILITIES, 500), ([0, 0.02, 0.9, 0.08, 0], 100)],
)
def test_elo_interval_has_95_percent_coverage(probabilities, count):
    true_elo = estimate_elo(probabilities).value
    samples = np.random.default_rng(1).multinomial(count, probabilities, 2000).tolist()
    coverage = np.mean([elo.low <= true_elo <= elo.high for elo in map(estimate_elo, samples)])
    assert 0.935 < coverage < 0.99


@pytest.mark.parametrize(
    ("probabilities", "should_pass"),
    [(BALANCED_PROBABILITIES, False), ([0.02, 0.094, 0.6, 0.266, 0.02], True)],
)
def test_sprt_respects_error_rates(probabilities, should_pass):
    sprt = Sprt(0, 30)
    rng = np.random.default_rng(1)
    errors = 0
    assert estimate_elo(probabilities).value == pytest.approx(30 * should_pass, abs=0.1)
    for _ in range(300):
        pairs, samples = [0] * 5, iter(rng.choice(5, 2000, p=probabilities))
        while sprt.bounds[0] < (llr := compute_llr(sprt, pairs)) < sprt.bounds[1]:
            pairs[next(samples)] += 1
        errors += (llr > 0) != should_pass
    assert 3 <= errors <= 22
