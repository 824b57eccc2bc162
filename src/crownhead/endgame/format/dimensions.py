"""The variant-independent constants and sizes of the position index, which `index` describes."""

from math import comb

from crownhead.rules.bitboard import Grid

MAX_PIECES = 8
SIDE_CODE_COUNT = 512  # three bits each for the man count, king count and leading rank
STRIP_BITS = 8
STRIP_SIZE = 1 << STRIP_BITS
RANK_COUNT = 8


def count_squares_before(rank: int, grid: Grid) -> int:
    """Return the number of squares on the ranks below `rank`."""
    return grid.row_length * (rank + grid.size - RANK_COUNT) if rank else 0


def get_king_span(kings: int, grid: Grid) -> int:
    """Return the placement indices per set of men. A span over one strip is padded to whole strips."""
    set_count = comb(len(grid.squares), kings)
    return set_count if set_count < STRIP_SIZE else set_count + -set_count % STRIP_SIZE
