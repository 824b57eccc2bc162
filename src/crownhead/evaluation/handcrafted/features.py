"""Kernels that compute the feature vector of the handcrafted evaluation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from crownhead.evaluation.handcrafted.feature_names import CONTEXT, FEATURE_COUNT, Context
from crownhead.jit import INT, VOID, cast_to_record, get_array_type, inline, kernel, popcount
from crownhead.rules.bitboard import BLACK, WHITE, Position
from crownhead.rules.diagonals import (
    ALL_SQUARES,
    CROWNING_ROWS,
    GRID,
    LONG_SHIFT,
    SHORT_SHIFT,
    shift_forward,
)
from crownhead.rules.movegen import find_jumpers

_HALF_SIZE = GRID.row_length
_LAST_SQUARE = GRID.squares[-1]
_LAST_ROW = GRID.size - 1
_PIECES_PER_SIDE = GRID.max_pieces


def _create_region_mask(predicate: Callable[[int, int], bool]) -> int:
    """Return the mask of the squares that satisfy `predicate(row, column)`."""
    return GRID.create_mask(square for square in GRID.squares if predicate(*GRID.get_coordinates(square)))


def _create_side_masks(*squares: int) -> tuple[int, int]:
    """Return the mask of Black's `squares`, and the mask of the corresponding squares for White."""
    return GRID.create_mask(squares), GRID.create_mask(_LAST_SQUARE + 1 - square for square in squares)


_CENTRE = _create_region_mask(
    lambda row, column: _HALF_SIZE - 2 <= min(row, column) <= max(row, column) < _HALF_SIZE + 2
)
_LEFT_WING = _create_region_mask(lambda _, column: column < _HALF_SIZE - 1)
_RIGHT_WING = _create_region_mask(lambda _, column: column > _HALF_SIZE)
_BACK_RANKS = _create_side_masks(*range(1, _HALF_SIZE))
_BRIDGES = _create_side_masks(1, 3)
_DOG_HOLES = _create_side_masks(_LAST_SQUARE - _HALF_SIZE)
# Mask `bit` holds the rows whose index has that bit set, so four popcounts sum the row indices of all men.
_ROW_BIT_MASKS = tuple(
    sum(row for row_index, row in enumerate(GRID.rows) if row_index >> bit & 1) for bit in range(4)
)


@inline
def _select_mask(side: int, masks: tuple[int, int]) -> int:
    return masks[0] if side == BLACK else masks[1]


@inline
def _get_step_targets(pieces: int, side: int) -> int:
    return (shift_forward(pieces, SHORT_SHIFT, side) | shift_forward(pieces, LONG_SHIFT, side)) & ALL_SQUARES


@inline
def _get_neighbors(pieces: int) -> int:
    return _get_step_targets(pieces, BLACK) | _get_step_targets(pieces, WHITE)


@inline
def _count_steps(pieces: int, direction: int, empty: int) -> int:
    short_steps = popcount(shift_forward(pieces, SHORT_SHIFT, direction) & empty)
    return int(short_steps + popcount(shift_forward(pieces, LONG_SHIFT, direction) & empty))


@inline
def _find_safe_movers(
    pieces: int, shift: int, direction: int, empty: int, oncoming_enemies: int, trailing_enemies: int
) -> int:
    """Return the `pieces` that can step by `shift` in `direction` without being jumped.

    `oncoming_enemies` can move against `direction`, and `trailing_enemies` can move in it.
    """
    reverse = 1 - direction
    cross_shift = SHORT_SHIFT + LONG_SHIFT - shift
    attacked = shift_forward(oncoming_enemies, shift, reverse)  # The jumper lands on the vacated square.
    attacked |= shift_forward(oncoming_enemies, cross_shift, reverse) & shift_forward(
        empty, cross_shift, direction
    )
    attacked |= shift_forward(trailing_enemies, cross_shift, direction) & shift_forward(
        empty, cross_shift, reverse
    )
    return pieces & shift_forward(empty & ~attacked, shift, reverse)


@inline
def _count_rows_advanced(men: int, side: int) -> int:
    row_sum = popcount(men & _ROW_BIT_MASKS[0]) + 2 * popcount(men & _ROW_BIT_MASKS[1])
    row_sum += 4 * popcount(men & _ROW_BIT_MASKS[2]) + 8 * popcount(men & _ROW_BIT_MASKS[3])
    return int(row_sum if side == BLACK else _LAST_ROW * popcount(men) - row_sum)


@inline
def _add_side_features(
    features: NDArray[np.int64], sign: int, own: int, opponent: int, kings: int, side: int, crowning_mask: int
) -> None:
    """Add `sign` times the counts of `side` to `features`, which is indexed in the order of `FEATURES`."""
    other_side = 1 - side
    men = own & ~kings
    own_kings = own & kings
    enemy_kings = opponent & kings
    empty = ALL_SQUARES & ~(own | opponent)
    piece_count = popcount(own | opponent)
    defenders = men if opponent & ~kings else 0
    rows_advanced = _count_rows_advanced(men, side)

    step_count = _count_steps(own, side, empty) + _count_steps(own_kings, other_side, empty)
    safe_step_count = 0
    safe_movers = 0
    for shift in range(SHORT_SHIFT, LONG_SHIFT + 1):
        forward_movers = _find_safe_movers(own, shift, side, empty, opponent, enemy_kings)
        backward_movers = _find_safe_movers(own_kings, shift, other_side, empty, enemy_kings, opponent)
        safe_step_count += popcount(forward_movers) + popcount(backward_movers)
        safe_movers |= forward_movers | backward_movers

    unguarded = empty & ~(_get_step_targets(opponent, other_side) | _get_step_targets(enemy_kings, side))
    one_step_away = _get_step_targets(_select_mask(side, CROWNING_ROWS) & crowning_mask & empty, other_side)
    runaways = men & (one_step_away | _get_step_targets(one_step_away & unguarded, other_side))
    is_ahead = popcount(own) > popcount(opponent)
    hunting_kings = own_kings & _get_neighbors(opponent | _get_neighbors(opponent)) if is_ahead else 0
    bridge = _select_mask(side, _BRIDGES)

    features[0] += sign * popcount(men)
    features[1] += sign * popcount(own_kings)
    features[2] += sign * (own_kings != 0 and enemy_kings == 0)
    features[3] += sign * popcount(own) * (2 * _PIECES_PER_SIDE - piece_count >> 2)
    features[4] += sign * popcount(defenders & _select_mask(side, _BACK_RANKS))
    features[5] += sign * (defenders & bridge == bridge)
    features[6] += sign * popcount(men & _CENTRE)
    features[7] += sign * popcount(own_kings & _CENTRE)
    features[8] += sign * abs(popcount(men & _LEFT_WING) - popcount(men & _RIGHT_WING))
    features[9] += sign * (_get_step_targets(men & _select_mask(side, _DOG_HOLES), side) & opponent != 0)
    features[10] += sign * rows_advanced
    features[11] += sign * rows_advanced * (piece_count <= _PIECES_PER_SIDE)
    features[12] += sign * popcount(runaways)
    features[13] += sign * step_count
    features[14] += sign * safe_step_count
    features[15] += sign * popcount(own_kings & ~safe_movers)
    features[16] += sign * popcount(find_jumpers(Position(own, opponent, kings, side)))
    features[17] += sign * popcount(hunting_kings)


@inline
def _fill_features(
    features: NDArray[np.int64], own: int, opponent: int, kings: int, side: int, crowning_mask: int
) -> None:
    for index in range(FEATURE_COUNT):
        features[index] = 0
    # Passing BLACK and WHITE as constants lets the compiler fold every mask and shift.
    black, white = (own, opponent) if side == BLACK else (opponent, own)
    _add_side_features(features, 1 - 2 * side, black, white, kings, BLACK, crowning_mask)
    _add_side_features(features, 2 * side - 1, white, black, kings, WHITE, crowning_mask)
    features[18] = 1


@kernel(VOID(get_array_type(np.int64), INT, INT, INT, INT, INT))
def compute_features(
    features: NDArray[np.int64], own: int, opponent: int, kings: int, side: int, crowning_mask: int
) -> None:
    """Write the position's features into `features`, which has `FEATURE_COUNT` elements."""
    _fill_features(features, own, opponent, kings, side, crowning_mask)


@kernel(INT(INT, INT, INT, INT, INT))
def compute_weighted_sum(context_address: int, own: int, opponent: int, kings: int, side: int) -> int:
    """Return the evaluation. Each term is rounded, so that it equals the sum of `Heuristics.explain`."""
    context: Context = cast_to_record(context_address, CONTEXT)
    _fill_features(context.features, own, opponent, kings, side, context.crowning_mask)
    total = 0
    for index in range(FEATURE_COUNT):
        total += int(np.rint(context.weights[index] * context.features[index]))
    return total
