import pytest

from crownhead import Score
from crownhead.review import expected_points
from crownhead.rules.variants import ENGLISH, VARIANTS
from crownhead.search.wdl_model import get_wdl_parameters


@pytest.mark.parametrize("variant", VARIANTS)
def test_wdl_model_is_fitted_monotonic_and_symmetric_in_every_variant(variant):
    rules = VARIANTS[variant]
    assert rules is ENGLISH or get_wdl_parameters(rules) is not get_wdl_parameters(ENGLISH)
    behind, equal, ahead = (expected_points(Score(value), variant=variant) for value in (-50, 0, 50))
    assert behind < equal == pytest.approx(0.5) == (behind + ahead) / 2
