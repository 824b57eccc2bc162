"""Position indexing.

A *side material* is one side's man count, king count, and the *rank* of its leading man. There are eight
ranks: on the 10x10 board the first three rows are one rank. A *table* contains the positions with one side
material to move against another. Each side's squares are numbered from its own back row, so a table serves
both colours.

A *placement* of a side material is indexed by its men, then by its kings, using the colexicographic rank of
each set of squares. In that order a leading rank is a contiguous range, and a man's move always increases the
index. Indices that put two pieces on one square are unused, and cost almost nothing after compression.

The mover's placements are divided into *strips* of 256, which are solved in parallel in the bits of a vector.
A position's index is ordered by strip, then by the opponent's placement, then by *lane*, which is the offset
in the strip.
"""

from math import comb

import numpy as np

from crownhead.endgame.format.dimensions import (
    MAX_PIECES,
    RANK_COUNT,
    STRIP_BITS,
    STRIP_SIZE,
    count_squares_before,
    get_king_span,
)
from crownhead.jit import find_lowest_bit, inline, popcount
from crownhead.jit.vector512 import find_highest_bit
from crownhead.rules.diagonals import GRID

# The zero-based index of each square from a side's back row, indexed by side and bit.
_SQUARE_INDICES = np.array([[GRID.get_square(bit) - 1 for bit in range(GRID.bit_width)]] * 2)
_SQUARE_INDICES[1] = len(GRID.squares) - 1 - _SQUARE_INDICES[0]
_RANKS = np.maximum(_SQUARE_INDICES // GRID.row_length - (GRID.size - RANK_COUNT), 0)
_BINOMIALS = np.array(
    [
        [[comb(square, size) for square in square_indices] for size in range(MAX_PIECES)]
        for square_indices in _SQUARE_INDICES.tolist()
    ]
)

KING_SPANS = np.array([get_king_span(kings, GRID) for kings in range(MAX_PIECES)])
# The colexicographic rank of the first set of men, indexed by man count and leading rank.
FIRST_MEN_INDICES = np.array(
    [
        [comb(count_squares_before(rank, GRID), men) * bool(men) for rank in range(RANK_COUNT)]
        for men in range(MAX_PIECES)
    ]
)


@inline
def rank_square_set(squares: int, side: int) -> int:
    """Return the colexicographic rank of `squares` among the sets of the same size."""
    order = popcount(squares) if side else 1
    set_rank = 0
    while squares:
        set_rank += _BINOMIALS[side, order, find_lowest_bit(squares)]
        order += 1 - 2 * side
        squares &= squares - 1
    return set_rank


@inline
def get_leading_rank(men: int, side: int) -> int:
    """Return the rank of the most advanced of `men`, or 0 if there is none."""
    if not men:
        return 0
    return int(_RANKS[side, find_lowest_bit(men) if side else find_highest_bit(men)])


@inline
def encode_side_material(men: int, kings: int, side: int) -> int:
    return int(popcount(men) << 6 | popcount(kings) << 3 | get_leading_rank(men, side))


@inline
def get_placement_index(men: int, kings: int, side: int, side_code: int) -> int:
    """Return the index of a placement within the side material `side_code`."""
    men_index = rank_square_set(men, side) - FIRST_MEN_INDICES[side_code >> 6, side_code & 7]
    return int(men_index * KING_SPANS[side_code >> 3 & 7] + rank_square_set(kings, side))


@inline
def get_position_index(mover: int, other: int, other_placement_count: int, width_bits: int) -> int:
    """Return the table index of placements `mover` and `other`, for strips of `2**width_bits` lanes."""
    return ((mover >> STRIP_BITS) * other_placement_count + other << width_bits) + (mover & STRIP_SIZE - 1)
