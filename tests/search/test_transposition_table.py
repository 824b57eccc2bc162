"""The replacement scheme and the cutoff conditions of the transposition table."""

import numpy as np
import pytest

from crownhead.jit import INT, VOID, allocate_aligned, cast_to_record, kernel
from crownhead.search.constants import MATE, NO_VALUE
from crownhead.search.kernels import transposition_table as tt
from crownhead.search.kernels.state import STATE
from crownhead.search.kernels.transposition_table import EXACT, LOWER_BOUND, UPPER_BOUND
from crownhead.search.parameters import SearchParameters


@kernel(VOID(*[INT] * 7))
def _store_entry(address, key, ply, draw_clock, depth, bound, value):
    tt.store_entry(
        cast_to_record(address, STATE), key, tt.pack_entry(ply, draw_clock, depth, bound, value, 0, 0)
    )


@kernel(INT(*[INT] * 6))
def _probe_cutoff(address, key, depth, ply, draw_clock, beta):
    return tt.get_cutoff_value(
        tt.probe_entry(cast_to_record(address, STATE), key), depth, ply, draw_clock, beta
    )


class SingleBucketTable:
    """A transposition table in which all keys collide."""

    def __init__(self):
        self.buffer = allocate_aligned(4, np.int64)
        self.state = allocate_aligned(1, STATE)
        self.state["tt_address"] = self.buffer.ctypes.data
        self.state["tt_bucket_count"] = 1
        self.state["parameters"] = tuple(SearchParameters())

    def store(self, key, depth, bound, value, ply=0, draw_clock=0):
        _store_entry(self.state.ctypes.data, key, ply, draw_clock, depth, bound, value)

    def probe_cutoff(self, key, depth, beta, ply=0, draw_clock=0):
        value = _probe_cutoff(self.state.ctypes.data, key, depth, ply, draw_clock, beta)
        return None if value == NO_VALUE else value

    def increment_generation(self):
        self.state["tt_generation"] += 1


@pytest.fixture
def table():
    return SingleBucketTable()


def test_cutoff_requires_matching_key_depth_and_bound(table):
    table.store(1, 8, LOWER_BOUND, 50)
    assert [table.probe_cutoff(1, depth, 50) for depth in (7, 8, 9)] == [50, 50, None]
    assert table.probe_cutoff(1, 8, 51) is table.probe_cutoff(2, 8, 50) is None


@pytest.mark.parametrize("slot", ["first", "second"])
def test_store_keeps_deep_bound_over_shallow_bound(table, slot):
    if slot == "second":
        table.store(2, 30, LOWER_BOUND, 0)
    table.store(1, 20, LOWER_BOUND, 50)
    table.store(1, 8, UPPER_BOUND, 70)
    assert table.probe_cutoff(1, 20, 50) == 50


@pytest.mark.parametrize(
    ("depth", "bound", "is_new_generation"),
    [(19, UPPER_BOUND, False), (8, EXACT, False), (8, UPPER_BOUND, True)],
)
def test_store_replaces_with_similar_depth_exact_value_or_new_generation(
    table, depth, bound, is_new_generation
):
    table.store(1, 20, LOWER_BOUND, 50)
    if is_new_generation:
        table.increment_generation()
    table.store(1, depth, bound, 10)
    assert table.probe_cutoff(1, depth, 40) == 10


def test_store_keeps_deepest_entry_until_it_is_stale(table):
    for key, depth in ((1, 20), (2, 5), (3, 4)):
        table.store(key, depth, LOWER_BOUND, key)
    assert [table.probe_cutoff(key, 1, 0) for key in (1, 2, 3)] == [1, None, 3]
    table.increment_generation()
    table.store(4, 1, LOWER_BOUND, 4)
    assert [table.probe_cutoff(key, 1, 0) for key in (1, 3, 4)] == [None, 3, 4]


def test_mate_score_survives_estimates_and_applies_at_any_depth_and_ply(table):
    table.store(1, 2, LOWER_BOUND, MATE - 9, ply=4)
    table.store(1, 30, EXACT, 120)
    assert table.probe_cutoff(1, 40, 200, ply=6) == MATE - 11


def test_cutoff_value_is_scaled_by_later_draw_clock(table):
    table.store(1, 6, LOWER_BOUND, 256, draw_clock=8)
    assert table.probe_cutoff(1, 6, 250, draw_clock=8) == 256
    assert table.probe_cutoff(1, 6, 250, draw_clock=40) is None
    assert table.probe_cutoff(1, 6, 100, draw_clock=40) == 192


def test_cutoff_is_disabled_when_draw_limit_is_within_horizon(table):
    table.store(1, 6, LOWER_BOUND, 0)
    assert [table.probe_cutoff(1, 6, 0, draw_clock=draw_clock) for draw_clock in (73, 74)] == [0, None]
