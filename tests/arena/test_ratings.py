import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Limit
from crownhead.arena import EnginePlayer, RandomPlayer, rate
from crownhead.arena.ratings.anchors import (
    get_anchor_elo,
    get_equivalent_level,
    get_level_elo,
    list_rated_variants,
    load_level_ratings,
)
from crownhead.arena.ratings.bradley_terry import GameScore, fit_ratings
from crownhead.arena.ratings.pentanomial import Elo
from crownhead.pdn import read_games
from crownhead.rules.variants import ENGLISH, get_rules
from tests.arena.agent_sources import make_agent_source
from tests.variant_params import select_variants

RATED_VARIANTS = ["english", "international", "russian"]


def simulate_scores(strengths, rounds, rng):
    return [
        GameScore(a, b, float(rng.random() < 1 / (1 + 10 ** ((strengths[b] - strengths[a]) / 400))), str(n))
        for a in range(len(strengths))
        for b in range(a)
        for n in range(rounds)
    ]


def test_rating_intervals_cover_true_ratings():
    strengths, rng = [-300, -100, -50, 0, 150, 300], random.Random(1)
    fits = [fit_ratings(6, simulate_scores(strengths, 10, rng), {}) for _ in range(100)]
    is_covered = [
        elo.low < true_elo < elo.high for fit in fits for elo, true_elo in zip(fit, strengths, strict=True)
    ]
    assert 0.92 < sum(is_covered) / len(is_covered) < 0.99


def test_score_of_75_percent_is_191_elo_above_anchor():
    scores = [GameScore(0, 1, float(n % 4 > 0), str(n)) for n in range(4000)]
    unknown, known = fit_ratings(2, scores, {1: Elo(500, 500, 500)})
    assert (unknown.value, known.value) == pytest.approx((691, 500), abs=1)


def test_duplicate_games_do_not_narrow_interval():
    assert fit_ratings(2, [GameScore(0, 1, 1, "same")] * 50, {}) == fit_ratings(
        2, [GameScore(0, 1, 1, "same")], {}
    )


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 4), st.sampled_from([0, 0.5, 1])), max_size=40))
def test_ratings_are_finite_and_order_independent(games):
    scores = [GameScore(a, (a + gap) % 5, points, str(n)) for n, (a, gap, points) in enumerate(games)]
    ratings = fit_ratings(5, scores, {})
    assert all(-3000 < elo.low < elo.value < elo.high < 3000 for elo in ratings)
    assert ratings == fit_ratings(5, scores[::-1], {})


@pytest.mark.parametrize("variant", RATED_VARIANTS)
def test_bundled_level_steps_are_even(variant):
    rules = get_rules(variant)
    first, *others = load_level_ratings(rules)
    assert first.step_low > 0
    assert (first.wins + first.draws / 2) / (first.wins + first.draws + first.losses) <= 0.75
    steps = [rating.step for rating in others if rating.level <= 8]
    assert len(steps) == 7 and max(steps) <= 1.5 * min(steps)
    assert get_equivalent_level(get_level_elo(2.5, rules).value, rules) == pytest.approx(2.5)


@pytest.mark.slow
@pytest.mark.parametrize("variant", select_variants("english", "international", candidates=RATED_VARIANTS))
def test_low_levels_match_bundled_ratings(cli, variant):
    levels, bundled_ratings = ("levels", "--variant", variant), load_level_ratings(get_rules(variant))
    measured = cli(
        *levels, "--measure", "--top", 2, "--games", 200, "--seed", 1, "--workers", 1, "--json"
    ).json
    for measured_rating, bundled_rating in zip(measured["levels"], bundled_ratings, strict=False):
        assert (
            measured_rating["step_low"] < bundled_rating.step_high
            and bundled_rating.step_low < measured_rating["step_high"]
        )
    assert str(bundled_ratings[-1].elo) in cli(*levels).out


def test_rate_uses_variant_anchors(cli, tmp_path):
    run = cli(
        "rate",
        2,
        "--variant",
        "international",
        "--games",
        40,
        "--seed",
        1,
        "--workers",
        1,
        "--out",
        tmp_path,
        "--json",
    )
    assert run.json["elo_low"] < get_level_elo(2, get_rules("international")).value < run.json["elo_high"]
    assert {game.board().variant for game in read_games(tmp_path / "games.pdn")} == {"international"}


@pytest.mark.parametrize("command", [["levels"], ["rate", "random"]])
def test_commands_reject_unrated_variant(cli, command):
    run = cli(*command, "--variant", "no-kings")
    assert list_rated_variants() == RATED_VARIANTS
    assert run.status == 2 and "not rated in no-kings, only in english, international, russian" in run.err


def test_anchor_elo_requires_unmodified_level():
    assert get_anchor_elo(EnginePlayer(level=4, limit=Limit(time=0.1)), ENGLISH) == get_level_elo(4, ENGLISH)
    changed = EnginePlayer(level=4, limit=Limit(depth=1)), EnginePlayer(level=10), EnginePlayer()
    assert [get_anchor_elo(player, ENGLISH) for player in changed] == [None] * 3
    assert get_anchor_elo(RandomPlayer(), get_rules("no-kings")) is None


@pytest.mark.slow
def test_fractional_level_is_rated_between_adjacent_levels(tmp_path):
    rating = rate(EnginePlayer(level=2.5), games=100, seed=1, workers=1, out=tmp_path)
    width = rating.elo_high - rating.elo_low  # four standard errors
    assert abs(rating.elo - get_level_elo(2.5, ENGLISH).value) < width < 200
    assert sum(rating.opponents["level 2"] + rating.opponents["level 3"]) >= 80
    assert len(list(read_games(tmp_path / "games.pdn"))) == rating.games == 100
    assert rate(EnginePlayer(level=2.5), games=100, workers=1, out=tmp_path, on_game=pytest.fail) == rating


def test_rate_reports_agent_faults(cli, tmp_path):
    (tmp_path / "a.py").write_text(make_agent_source("return 1 / 0"))
    run = cli("rate", tmp_path / "a.py", "--games", 10, "--time", 60, "--workers", 1)
    assert (
        "below level 1" in run.out
        and "10 games: it raised ZeroDivisionError" in run.out
        and "line 3" in run.err
    )
    (tmp_path / "a.py").write_text("import no_such_library")
    run = cli("rate", tmp_path / "a.py")
    assert run.status == 2 and "no_such_library" in run.err


def test_agent_template_plays_and_is_not_overwritten(cli, tmp_path):
    assert cli("new-agent", tmp_path / "ann").status == 0
    result = cli(
        "match",
        tmp_path / "ann.py",
        "random",
        "--games",
        2,
        "--time",
        60,
        "--seed",
        1,
        "--workers",
        1,
        "--json",
    )
    assert result.json["wins"] == 2
    (tmp_path / "ann.py").write_text("mine")
    assert cli("new-agent", tmp_path / "ann.py").status == 2 and (tmp_path / "ann.py").read_text() == "mine"
