"""Capture priority: the rules that decide which of several jumps are legal."""

from crownhead.jit import inline, popcount
from crownhead.rules.bitboard import Position
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import ORIGIN_SHIFT, ROUTE_SHIFT, SHORT_SHIFT, shift_forward
from crownhead.rules.move_encoding import ORIGIN_MASK, MoveList
from crownhead.rules.ruleset import Priority

HAS_PRIORITY = bool(RULES.priority)
_MOST_PIECES = Priority.MOST_PIECES in RULES.priority
_MOST_VALUE = Priority.MOST_VALUE in RULES.priority
_BY_A_KING = Priority.BY_A_KING in RULES.priority
_MOST_KINGS = Priority.MOST_KINGS in RULES.priority
_KINGS_SOONEST = Priority.KINGS_SOONEST in RULES.priority

# The bit widths of the criteria in a packed priority.
_KING_COUNT_WIDTH = 5
_VALUE_WIDTH = 12
_KING_ORDER_WIDTH = 9

_MAN_VALUE = 100
_KING_VALUE = 199


@inline
def get_jump_origin(jump: int) -> int:
    """Return the bit of the square on which the move code `jump` starts."""
    return 1 << (jump >> ORIGIN_SHIFT & ORIGIN_MASK)


@inline
def _encode_king_order(position: Position, jump: int) -> int:
    """Return one bit per hop of a short jump, set if the hop captures a king. The first hop is highest."""
    square = get_jump_origin(jump)
    king_order = 0
    for hop in range(popcount(jump & position.opponent) - 1, -1, -1):
        direction = jump >> ROUTE_SHIFT + 2 * hop & 3
        shift = SHORT_SHIFT + (direction & 1)
        victim = shift_forward(square, shift, direction >> 1)
        square = shift_forward(victim, shift, direction >> 1)
        king_order = king_order << 1 | (victim & position.kings != 0)
    return king_order


@inline
def compute_jump_priority(position: Position, jump: int) -> int:
    """Pack the variant's criteria for `jump` into one integer. Only jumps with the maximum are legal."""
    captured = jump & position.opponent
    priority = 0
    if _MOST_PIECES:
        priority = popcount(captured)
    if _MOST_VALUE:
        man_count = popcount(captured & ~position.kings)
        king_count = popcount(captured & position.kings)
        priority = priority << _VALUE_WIDTH | _MAN_VALUE * man_count + _KING_VALUE * king_count
    if _BY_A_KING:
        priority = priority << 1 | (get_jump_origin(jump) & position.kings != 0)
    if _MOST_KINGS:
        priority = priority << _KING_COUNT_WIDTH | popcount(captured & position.kings)
    if _KINGS_SOONEST:
        priority = priority << _KING_ORDER_WIDTH | _encode_king_order(position, jump)
    return priority


@inline
def filter_jumps_by_priority(position: Position, jumps: MoveList, jump_count: int) -> int:
    """Move the jumps of maximum priority to the front of `jumps`, and return their count."""
    legal_count = 0
    max_priority = -1
    for index in range(jump_count):
        priority = compute_jump_priority(position, jumps[index])
        if priority > max_priority:
            legal_count = 0
            max_priority = priority
        if priority == max_priority:
            jumps[legal_count] = jumps[index]
            legal_count += 1
    return legal_count
