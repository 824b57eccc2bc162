"""The NNUE accumulator: the incrementally updated output of the feature transformer (the first layer).

There is one accumulator per bucket and side to move. It holds the last position evaluated with it, and the
next position in a depth-first search differs by only a few pieces. The network applies that difference
lazily, so the search does not report its moves, and nodes that are not evaluated cost nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.evaluation.nnue.architecture import BUCKET_COUNT, PIECE_TYPE_COUNT
from crownhead.jit import find_lowest_bit, inline, vectors
from crownhead.rules.bitboard import Grid


def get_row_offsets(grid: Grid) -> tuple[int, ...]:
    """Return the first weight row of each piece type with Black to move, followed by the row count.

    A man on its crowning row counts as a king, even in a variant without crowning. The two sides' men can
    therefore overlap on those rows, and on the 8x8 board they fit in one 64-bit word.
    """
    white_men_offset = grid.bit_width - 2 * grid.row_length
    return 0, *(white_men_offset + index * grid.bit_width for index in range(PIECE_TYPE_COUNT))


def reindex_feature_weights(first_weights: NDArray[np.int16], grid: Grid) -> NDArray[np.int16]:
    """Return `first_weights`, which a file indexes by square, with one row per bitboard bit instead."""
    row_offsets = get_row_offsets(grid)
    rows = np.zeros((BUCKET_COUNT, row_offsets[-1], first_weights.shape[-1]), np.int16)
    unused_masks = (*grid.crowning_rows, 0, 0)
    for feature, weights in enumerate(first_weights.swapaxes(0, 1)):
        piece_type, square_index = divmod(feature, len(grid.squares))
        bit = grid.get_bit_index(square_index + 1)
        if not unused_masks[piece_type] >> bit & 1:
            rows[:, row_offsets[piece_type] + bit] = weights
    return rows


@inline
def update_accumulator(
    accumulator: Any, weights: NDArray[np.int16], old_pieces: int, new_pieces: int, offset: int, stride: int
) -> Any:
    """Return the vector `accumulator`, updated from the bitboard `old_pieces` to `new_pieces`.

    The weights of bit `n` start at `weights[offset + stride * n]`.
    """
    added = new_pieces & ~old_pieces
    removed = old_pieces & ~new_pieces
    while added:
        row = vectors.load_lanes(weights, offset + stride * find_lowest_bit(added), accumulator)
        accumulator = vectors.add_lanes(accumulator, row)
        added &= added - 1
    while removed:
        row = vectors.load_lanes(weights, offset + stride * find_lowest_bit(removed), accumulator)
        accumulator = vectors.subtract_lanes(accumulator, row)
        removed &= removed - 1
    return accumulator
