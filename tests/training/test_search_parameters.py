import itertools
import random

import pytest

from crownhead import Board, CrownheadError
from crownhead.evaluation import Heuristics
from crownhead.rules.variants import ENGLISH
from crownhead.search.parameters import SearchParameters
from crownhead.training.tuning.game_pairs import FixedNodePlayer, GamePair, PairRunner
from crownhead.training.tuning.search_parameters import SpsaTuner, estimate_effects, generate_pairs

CHOICES = {"razor_margin": (40, 90), "probcut_margin": (4, 12)}


def test_estimate_effects_separates_the_changes():
    rng = random.Random(1)
    # The side with the larger razor margin has 0.1 net wins per pair on average.
    results = [
        (
            pair,
            rng.choice((-1, 0, 1)) + (rng.random() < 0.1) * (1 if pair.first.razor_margin == 90 else -1),
        )
        for pair in itertools.islice(generate_pairs(CHOICES, 1), 20_000)
    ]
    razor, probcut = estimate_effects(CHOICES, results).values()
    assert razor.elo == pytest.approx(17.4, abs=razor.margin)
    assert abs(probcut.elo) < probcut.margin < 3


@pytest.mark.parametrize("choices", [{"razor": (1, 2)}, {"razor_margin": (1, 1)}])
def test_generate_pairs_rejects_invalid_choice(choices):
    with pytest.raises(CrownheadError, match="two values"):
        next(generate_pairs(choices, 1))


def test_equal_parameters_draw_and_deeper_search_wins_with_either_colour():
    heuristics = Heuristics.default()
    defaults = SearchParameters()
    runner = PairRunner(heuristics, 1000, ENGLISH)
    assert [runner(GamePair(seed, defaults, defaults))[1] for seed in range(5)] == [0] * 5
    deep, shallow = (FixedNodePlayer(heuristics, defaults, nodes, ENGLISH) for nodes in (20_000, 5))
    assert (runner.play_game(deep, shallow, Board()), runner.play_game(shallow, deep, Board())) == (1, -1)


def test_spsa_converges_and_preserves_other_parameters():
    optimum = {"razor_margin": 100, "probcut_margin": 0}
    rng = random.Random(1)
    tuner = SpsaTuner({"razor_margin": 20, "probcut_margin": 6}, 4000, 1)
    for pair in tuner.iter_pairs():
        first_distance, second_distance = (
            sum(abs(getattr(side, name) - optimum[name]) for name in optimum) for side in pair[1:]
        )
        assert min(*pair.first, *pair.second) >= 0
        tuner.update_values(pair, 1 if rng.random() < 0.5 + (second_distance - first_distance) / 200 else -1)
    tuned = tuner.parameters
    assert (tuned.razor_margin, tuned.probcut_margin) == (pytest.approx(100, abs=10), pytest.approx(0, abs=3))
    assert tuned._replace(razor_margin=0, probcut_margin=0) == SearchParameters(
        razor_margin=0, probcut_margin=0
    )
