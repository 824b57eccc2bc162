"""The decisions that `Engine` and the exports share, and the kernels' random number generator."""

import collections
import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead.jit import INT, get_array_type, kernel
from crownhead.jit.random import sample_integer
from crownhead.search.constants import MATE
from crownhead.search.kernels.move_selection import select_book_move, select_level
from crownhead.search.kernels.stop_rule import get_game_depth_limit, should_stop
from crownhead.search.time_manager import TimeControl

TWO_SECONDS = TimeControl(2.0, math.inf, 0.0, 0)


@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=8), st.integers())
def test_select_book_move_matches_random_choices(weights, seed):
    """`Book.choose` uses `random.choices`, so a seed gives the same move there as in the engine."""
    (expected,) = random.Random(seed).choices(range(len(weights)), weights)
    assert select_book_move(weights, random.Random(seed).random()) == expected


def test_select_level_rounds_up_with_probability_of_fraction():
    assert [select_level(2.25, uniform) for uniform in (0, 0.24, 0.25, 0.99)] == [3, 3, 2, 2]
    assert select_level(10, 0) == 10


@pytest.mark.parametrize(
    ("values", "depth", "elapsed_seconds", "expected"),
    [
        ([0], 19, 1.9, False),
        ([0], 20, 1.9, True),
        ([0], 19, 2.0, True),
        ([MATE - 3], 9, 0.0, False),
        ([MATE - 3], 10, 0.0, True),
        ([MATE - 3, 2 - MATE], 10, 0.0, True),
        ([MATE - 3, 0], 10, 0.0, False),
    ],
)
def test_should_stop_at_depth_limit_time_limit_or_confirmed_mates(values, depth, elapsed_seconds, expected):
    assert should_stop(values, depth, 20, elapsed_seconds, TWO_SECONDS, 1.0) is expected


def test_get_game_depth_limit_caps_only_forced_moves():
    assert [get_game_depth_limit(depth_limit, 1) for depth_limit in (0, 4, 9)] == [6, 4, 6]
    assert [get_game_depth_limit(depth_limit, 2) for depth_limit in (0, 4, 9)] == [0, 4, 9]


def test_sample_integer_gives_uniform_independent_pairs():
    @kernel(INT(get_array_type(np.int64), INT))
    def sample_next(seed, count):
        return sample_integer(seed, count)

    seed = np.array([1], np.int64)
    pair_counts = collections.Counter((sample_next(seed, 3), sample_next(seed, 3)) for _ in range(9000))
    assert sorted(pair_counts) == [(first, second) for first in range(3) for second in range(3)]
    assert list(pair_counts.values()) == pytest.approx([1000] * 9, abs=120)
