"""Kernel helpers that decode the route of a jump."""

import numpy as np

from crownhead.jit import cast_to_pointer, inline
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import ALL_SQUARES, ROUTE_SHIFT
from crownhead.rules.long_jumps import DIRECTION_COUNT, shift_in_direction
from crownhead.rules.move_encoding import ROUTE_LOG_ROW_BYTES

_HAS_SHORT_JUMPS = RULES.has_short_jumps


@inline
def get_squares_between(start: int, end: int) -> int:
    """Return the bitboard strictly between the bits `start` and `end`, or 0 if they share no line."""
    for direction in range(DIRECTION_COUNT):
        between = 0
        square = shift_in_direction(start, direction) & ALL_SQUARES
        while square and square != end:
            between |= square
            square = shift_in_direction(square, direction) & ALL_SQUARES
        if square:
            return between
    return 0


@inline
def get_landing_square(
    jump: int, move_index: int, route_log: int, hop_count: int, hop_index: int, start: int
) -> int:
    """Return the bit on which hop `hop_index` of `jump` lands, given that the hop leaves the bit `start`.

    For a long jump, `move_index` selects the row of the log at the address `route_log`.
    """
    if not _HAS_SHORT_JUMPS:
        offset = (1 + move_index) * ROUTE_LOG_ROW_BYTES + 1 + hop_index
        return 1 << int(np.int64(cast_to_pointer(route_log, np.int8)[offset]))
    direction = jump >> ROUTE_SHIFT + 2 * (hop_count - 1 - hop_index) & 3
    return shift_in_direction(shift_in_direction(start, direction), direction)
