"""The encoding of a move as one integer, its *code*.

    8x8     10x10   field
    0-34    0-53    the squares that change: origin and destination (unless equal), and the captured squares
    35      54      the flag: set if a step goes towards square 1, or if a long jump crowns a man
    36-41   55-60   the bit index of a jump's origin
    42-60   61      a jump's route: a leading 1, then a two-bit direction for each hop of a short jump

A *long jump* is any jump in a variant with flying kings or with men that jump backwards. Its code has no room
for the route, which the generator writes to a separate route log on request.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead.rules.bitboard import EIGHT, TEN, Grid

type MoveList = NDArray[np.int64]

# The capacity of a move list with duplicate routes merged, and with every route. The largest counts that
# simulated annealing has found on the 10x10 board are 407 and 1,472. The generator may write a few elements
# past the last step.
MAX_MOVES = {EIGHT: 128, TEN: 1024}
MAX_ROUTES = {EIGHT: 1024, TEN: 4096}
_ORIGIN_WIDTH = 6
ORIGIN_MASK = (1 << _ORIGIN_WIDTH) - 1

# The values of the generator's `route_mode`, for long jumps with equal codes: list one, or list all. Any
# other value lists all, and is the address of a route log. The log has one row of `ROUTE_LOG_ROW_BYTES` for
# the route being built, then one row per move. Byte n of a row is the bit index of landing square n.
MERGE_ROUTES = 0
COUNT_ROUTES = 1
ROUTE_LOG_ROW_BYTES = 24

# A *move key* is the bytes that a kernel passes to Python for a move: its squares in the variant's numbering,
# a zero, and its code in `CODE_BYTES` little-endian bytes. Keys therefore sort as routes do.
CODE_BYTES = 8
# An interned step has the index `origin << STEP_INDEX_SHIFT | destination`, in the variant's numbering.
STEP_INDEX_SHIFT = 6


class MoveLayout(NamedTuple):
    """The bit offset of each field of a move code."""

    flag: int
    origin: int
    route: int


def get_move_layout(grid: Grid) -> MoveLayout:
    return MoveLayout(grid.bit_width, grid.bit_width + 1, grid.bit_width + 1 + _ORIGIN_WIDTH)


def decode_step_squares(code: int, grid: Grid) -> tuple[int, ...]:
    """Return the origin and the destination of the non-capturing move `code`."""
    squares = grid.list_squares(code & grid.all_squares)
    return tuple(reversed(squares) if code >> grid.bit_width & 1 else squares)
