"""Pattern features (n-tuples) for the 10x10 board: the men in sixteen overlapping 4x4 windows.

Each of a window's eight squares is empty or holds a man of either side, so the squares are the digits of a
base-3 pattern index. The index selects an embedding vector, and the sixteen vectors are summed. A lookup
captures local shapes that the first layer would need far more games to learn: a width of 128 with patterns is
about 50 Elo stronger than 256 without. More windows or smaller ones do no better.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.jit import inline, vectors
from crownhead.rules.bitboard import TEN

PATTERN_WIDTH = 8  # The length of an embedding vector.
PATTERN_COUNT = 3**8
_WINDOWS_PER_AXIS = 4
WINDOW_COUNT = _WINDOWS_PER_AXIS**2

# A band is two adjacent rows. A window covers two bands, and two squares of each row.
_BAND_SQUARES = TEN.size
_BAND_BITS = TEN.size + 1
_HALF_PATTERN_COUNT = 3**4
_LANE_BITS = 16


def _compute_column_multipliers(band_count: int) -> NDArray[np.int64]:
    """Return each square's power of 3 in the windows that start at band 0, by square and window column."""
    multipliers = np.zeros((band_count * _BAND_SQUARES, _WINDOWS_PER_AXIS), np.int64)
    for column in range(_WINDOWS_PER_AXIS):
        squares = [row * TEN.row_length + column + step for row in range(2 * band_count) for step in (0, 1)]
        multipliers[squares, column] = 3 ** np.arange(len(squares))
    return multipliers


def compute_index_multipliers() -> NDArray[np.int64]:
    """Return what an own man adds to a pattern index, by square and window. An opposing man adds double."""
    multipliers = np.zeros((len(TEN.squares), _WINDOWS_PER_AXIS, _WINDOWS_PER_AXIS), np.int64)
    for band in range(_WINDOWS_PER_AXIS):
        multipliers[band * _BAND_SQUARES : (band + 2) * _BAND_SQUARES, band] = _compute_column_multipliers(2)
    return multipliers.reshape(len(multipliers), WINDOW_COUNT)


_BAND_OCCUPANCIES = np.arange(1 << _BAND_SQUARES)[:, None] >> np.arange(_BAND_SQUARES) & 1
# Indexed by side to move and band bitmask. An entry packs the band's half of four pattern indices into 16-bit
# lanes. White reads the bitmask in reverse.
_HALF_INDICES = (
    np.stack([_BAND_OCCUPANCIES, _BAND_OCCUPANCIES[:, ::-1]])
    @ _compute_column_multipliers(1)
    @ (1 << _LANE_BITS * np.arange(_WINDOWS_PER_AXIS, dtype=np.int64))
)


@inline
def _get_half_indices(own_men: int, opponent_men: int, side: int, band: int) -> int:
    shift = _BAND_BITS * (_WINDOWS_PER_AXIS - band if side else band)
    mask = (1 << _BAND_SQUARES) - 1
    own_indices = _HALF_INDICES[side, own_men >> shift & mask]
    return int(own_indices + 2 * _HALF_INDICES[side, opponent_men >> shift & mask])


@inline
def sum_patterns(embeddings: NDArray[np.int16], own_men: int, opponent_men: int, side: int) -> Any:
    """Return the vector sum of the windows' `embeddings`, which are indexed by window and pattern."""
    total = vectors.create_zeros(PATTERN_WIDTH)
    low_halves = _get_half_indices(own_men, opponent_men, side, 0)
    for band in range(_WINDOWS_PER_AXIS):
        high_halves = _get_half_indices(own_men, opponent_men, side, band + 1)
        packed_indices = low_halves + _HALF_PATTERN_COUNT * high_halves
        low_halves = high_halves
        for column in range(_WINDOWS_PER_AXIS):
            pattern_index = packed_indices >> _LANE_BITS * column & (1 << _LANE_BITS) - 1
            entry = (band * _WINDOWS_PER_AXIS + column) * PATTERN_COUNT + pattern_index
            total = vectors.add_lanes(
                total, vectors.load_lanes(embeddings, entry * PATTERN_WIDTH, PATTERN_WIDTH)
            )
    return total
