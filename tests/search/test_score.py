import itertools
import pickle

import pytest

from crownhead import CrownheadError, Limit, Score
from crownhead.search.limit import get_time_limits
from crownhead.search.time_manager import compute_instability

WORST_TO_BEST = [
    Score(outcome="loss", plies=0),
    Score(outcome="loss", plies=30),
    Score(outcome="loss"),
    Score(-5000),
    Score(-1),
    Score(outcome="draw"),
    Score(0),
    Score(35),
    Score(outcome="win"),
    Score(outcome="win", plies=31),
    Score(outcome="win", plies=1),
]


def test_scores_are_totally_ordered():
    assert all(worse < better for worse, better in itertools.combinations(WORST_TO_BEST, 2))


def test_score_negation_gives_opponent_score():
    assert -Score(35) == Score(-35)
    assert -Score(outcome="win", plies=3) == Score(outcome="loss", plies=3)
    assert -Score(outcome="draw") == Score(outcome="draw")


def test_score_str_formats_estimates_and_outcomes():
    assert [str(score) for score in WORST_TO_BEST[4:]] == [
        "-0.01",
        "draw",
        "+0.00",
        "+0.35",
        "win",
        "win in 31 plies",
        "win in 1 ply",
    ]


def test_score_survives_pickling():
    assert pickle.loads(pickle.dumps(WORST_TO_BEST)) == WORST_TO_BEST


@pytest.mark.parametrize(
    "fields", [{}, {"value": 1, "outcome": "win"}, {"value": 1, "plies": 2}, {"outcome": "x"}]
)
def test_score_rejects_invalid_fields(fields):
    with pytest.raises(CrownheadError):
        Score(**fields)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("time", -1),
        ("time", float("nan")),
        ("time", "1"),
        ("depth", 0),
        ("depth", 101),
        ("nodes", 2.5),
        ("clock", -1),
    ],
)
def test_limit_rejects_invalid_field_by_name(name, value):
    with pytest.raises(CrownheadError, match=name):
        Limit(**{name: value})


@pytest.mark.parametrize("clock", [0.001, 0.05, 1, 300])
@pytest.mark.parametrize("increment", [0, 0.1, 30])
@pytest.mark.parametrize("moves_to_go", [None, 1, 5])
def test_time_limits_stay_within_clock(clock, increment, moves_to_go):
    soft, hard = get_time_limits(Limit(clock=clock, increment=increment, moves_to_go=moves_to_go))
    assert 0 < soft <= hard < clock


def test_soft_limit_grows_with_best_move_change_and_value_drop():
    def get_soft_limit(has_changed, value_drop):
        return get_time_limits(Limit(clock=60), compute_instability(0.2, has_changed, value_drop))[0]

    assert (
        get_soft_limit(False, -30)
        == get_soft_limit(False, 0)
        < get_soft_limit(False, 5)
        < get_soft_limit(False, 30)
    )
    assert (
        get_soft_limit(False, 0)
        < get_soft_limit(True, 0)
        < get_soft_limit(True, 30)
        < get_time_limits(Limit(clock=60))[1]
    )


def test_instability_affects_only_clock_limits():
    assert (
        get_time_limits(Limit(clock=60), instability=0)[0]
        < get_time_limits(Limit(clock=60), instability=1)[0] / 2
    )
    assert (
        get_time_limits(Limit(time=2), instability=0)
        == get_time_limits(Limit(time=2), instability=1)
        == (2, 2)
    )
