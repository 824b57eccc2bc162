"""Kernel helpers that convert between a `Position` and the Python tuple of its fields."""

from crownhead.jit import inline
from crownhead.jit.objects import create_int, create_tuple, read_int_item, store_item
from crownhead.rules.bitboard import Position


@inline
def read_position(fields: int) -> Position:
    """Return the position in the tuple at the address `fields`. A failure sets an exception."""
    return Position(
        read_int_item(fields, 0), read_int_item(fields, 1), read_int_item(fields, 2), read_int_item(fields, 3)
    )


@inline
def create_position_tuple(position: Position) -> int:
    """Return a new tuple of the fields of `position`."""
    fields = create_tuple(len(position))
    for index in range(len(position)):
        fields = store_item(fields, index, create_int(position[index]))
    return fields
