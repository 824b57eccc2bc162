"""The entry points through which Python applies a move code to a position without a `Board`."""

from crownhead.jit import INT, get_tuple_type, kernel
from crownhead.rules.bitboard import Position
from crownhead.rules.move_encoding import MERGE_ROUTES, MoveList
from crownhead.rules.movegen import MOVE_LIST, apply_move, generate_routes_unpacked


@kernel(get_tuple_type(4)(INT, INT, INT, INT, INT, INT))
def apply_move_unpacked(
    own: int, opponent: int, kings: int, side: int, move: int, crowning_mask: int
) -> tuple[int, int, int, int]:
    """Call `apply_move` from Python. Integers and plain tuples are boxed faster than a `Position`."""
    child = apply_move(Position(own, opponent, kings, side), move, crowning_mask)
    return child.own, child.opponent, child.kings, child.side


@kernel(get_tuple_type(4)(INT, INT, INT, INT, INT, INT, MOVE_LIST))
def apply_move_if_legal(
    own: int, opponent: int, kings: int, side: int, move: int, crowning_mask: int, scratch: MoveList
) -> tuple[int, int, int, int]:
    """Return the position after `move`, or the unchanged position if `move` is illegal.

    One kernel does both jobs, because the call from Python is most of their cost.
    """
    for index in range(generate_routes_unpacked(own, opponent, kings, side, scratch, MERGE_ROUTES)):
        if scratch[index] == move:
            return apply_move_unpacked(own, opponent, kings, side, move, crowning_mask)
    return own, opponent, kings, side
