"""Selection of the variants that a test runs by default. `pytest -m every_game` runs the others.

A variant's move generator compiles in seconds, but its search, solver and evaluation take most of a minute.
CI therefore runs a test only on the variants that differ in the behavior under test.
"""

import pytest

from crownhead.rules.variants import VARIANTS


def select_variants(*ci_variants, candidates=VARIANTS):
    """Return a `pytest.param` for each of `candidates`, marked `every_game` unless it is in `ci_variants`."""
    assert set(ci_variants) <= set(candidates)
    return [
        pytest.param(name, marks=() if name in ci_variants else pytest.mark.every_game) for name in candidates
    ]
