"""The current variant's bitboard constants, and diagonal shifts of whole bitboards."""

from crownhead.jit import get_value_type, inline, rotate_left
from crownhead.rules.bitboard import Position
from crownhead.rules.compiled import RULES
from crownhead.rules.move_encoding import get_move_layout

GRID = RULES.grid
POSITION = get_value_type(GRID.start_position)
ALL_SQUARES = GRID.all_squares
BOARD_BITS = GRID.bit_width
CROWNING_ROWS = GRID.crowning_rows
SHORT_SHIFT, LONG_SHIFT = GRID.shifts
FLAG_SHIFT, ORIGIN_SHIFT, ROUTE_SHIFT = get_move_layout(GRID)


@inline
def shift_forward(bits: int, shift: int, side: int) -> int:
    """Shift `bits` one diagonal step forward for `side`. The caller must mask off bits that left the board.

    A rotation handles both sides without a branch.
    """
    return int(rotate_left(bits, shift - 2 * shift * side))


@inline
def get_empty_squares(position: Position) -> int:
    return ALL_SQUARES & ~(position.own | position.opponent)
