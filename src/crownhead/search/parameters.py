"""The tunable parameters of the search, and their values for each variant."""

from typing import NamedTuple

import numpy as np

from crownhead.rules.bitboard import EIGHT, TEN
from crownhead.rules.ruleset import Rules

# The fixed-point scale of fractions and reductions, so that a small change to one has a small effect.
FIXED_POINT_ONE = 64


class SearchParameters(NamedTuple):
    """The tunable parameters of the search.

    Margins are in hundredths of a man and depths are in plies. Fractions and the `lmr_` terms are in units of
    1 / `FIXED_POINT_ONE`.
    """

    aspiration_window: int = 8
    mate_search_node_fraction: int = 16
    abdada_min_depth: int = 6
    tt_replacement_depth_margin: int = 3

    # Node-level pruning.
    razor_margin: int = 60
    razor_margin_per_ply: int = 4
    reverse_futility_max_depth: int = 6
    reverse_futility_margin: int = 8
    reverse_futility_margin_per_ply: int = 17
    probcut_min_depth: int = 5
    probcut_margin: int = 7
    probcut_margin_per_16_plies: int = 28
    probcut_depth_fraction: int = 26
    probcut_unpruned_min_depth: int = 12
    iir_min_depth: int = 4

    # Move-level pruning: futility pruning and late move pruning (LMP).
    futility_depth_limit: int = 0
    futility_base_margin: int = 20
    futility_depth_margin: int = 14
    futility_sacrifice_margin: int = 100
    lmp_max_depth: int = 0
    lmp_move_count: int = 2
    lmp_move_count_per_ply: int = 2

    # Extensions.
    singular_min_depth: int = 7
    singular_margin: int = 20
    singular_depth_fraction: int = 24
    forced_jump_max_depth: int = 2

    # Late move reductions (LMR).
    lmr_base: int = 36
    lmr_log_factor: int = 56
    lmr_sacrifice: int = 48
    lmr_threat: int = 80
    lmr_cut_node: int = 80
    lmr_not_improving: int = 0
    lmr_pv_discount: int = 64
    lmr_history_discount: int = 24

    history_bonus_per_ply: int = 120
    history_bonus_limit: int = 2000


PARAMETERS_DTYPE = np.dtype([(name, np.int64) for name in SearchParameters._fields], align=True)

DEFAULT_PARAMETERS = SearchParameters()
_INTERNATIONAL_PARAMETERS = SearchParameters(
    reverse_futility_max_depth=5,
    reverse_futility_margin=11,
    reverse_futility_margin_per_ply=23,
    probcut_min_depth=7,
    probcut_margin=5,
    probcut_depth_fraction=24,
    iir_min_depth=3,
    futility_depth_limit=5,
    futility_depth_margin=16,
    futility_sacrifice_margin=120,
    lmp_max_depth=2,
    lmp_move_count=3,
    singular_min_depth=10,
    singular_margin=14,
    singular_depth_fraction=22,
    forced_jump_max_depth=13,
    lmr_base=40,
    lmr_sacrifice=26,
    lmr_threat=48,
    lmr_cut_node=36,
    lmr_not_improving=24,
    lmr_pv_discount=83,
    history_bonus_per_ply=190,
)
_RUSSIAN_PARAMETERS = SearchParameters(
    razor_margin=68,
    razor_margin_per_ply=5,
    probcut_depth_fraction=28,
    futility_depth_limit=3,
    lmp_max_depth=1,
    singular_min_depth=8,
    singular_margin=17,
    singular_depth_fraction=20,
    forced_jump_max_depth=8,
    lmr_base=24,
    lmr_sacrifice=37,
    lmr_threat=69,
    lmr_not_improving=12,
)
_PARAMETERS_BY_VARIANT = {
    "international": _INTERNATIONAL_PARAMETERS,
    "russian": _RUSSIAN_PARAMETERS,
    "brazilian": _RUSSIAN_PARAMETERS,
}
_PARAMETERS_BY_GRID = {EIGHT: DEFAULT_PARAMETERS, TEN: SearchParameters(forced_jump_max_depth=10)}

_UNREACHABLE = 1 << 20
# Plain alpha-beta: no pruning, reductions, extensions or mate search.
UNPRUNED_PARAMETERS = SearchParameters(
    mate_search_node_fraction=0,
    razor_margin=_UNREACHABLE,
    reverse_futility_max_depth=0,
    probcut_min_depth=_UNREACHABLE,
    iir_min_depth=_UNREACHABLE,
    singular_min_depth=_UNREACHABLE,
    forced_jump_max_depth=0,
    lmr_base=-_UNREACHABLE,
    lmr_sacrifice=0,
    lmr_threat=0,
    lmr_cut_node=0,
    lmr_history_discount=0,
)


def get_tuned_parameters(rules: Rules) -> SearchParameters:
    """Return the parameters tuned for the variant `rules`, or else the defaults for its board size."""
    return _PARAMETERS_BY_VARIANT.get(rules.name, _PARAMETERS_BY_GRID[rules.grid])
