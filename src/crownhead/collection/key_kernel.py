"""The kernel that computes the keys of `position_keys`."""

from typing import Any

from crownhead.jit import INT, VOID, inline, kernel, shift_right
from crownhead.rules.bitboard import Position
from crownhead.rules.movegen import MOVE_LIST, apply_move


@inline
def _hash_bits(bits: int) -> int:
    """Return an avalanche hash of `bits`: each input bit flips about half of the output bits."""
    bits = (bits ^ shift_right(bits, 27)) * 0x3C79AC492BA7B653
    bits = (bits ^ shift_right(bits, 33)) * 0x1C69B3F74AC4AE35
    return int(bits ^ shift_right(bits, 27))


@kernel(VOID(INT, INT, INT, INT, INT, INT, MOVE_LIST, MOVE_LIST))
def fill_keys(
    own: int, opponent: int, kings: int, side: int, crowning: int, salt: int, codes: Any, keys: Any
) -> None:
    position = Position(own, opponent, kings, side)
    for ply in range(len(codes)):
        pieces = _hash_bits(_hash_bits(_hash_bits(salt) + position.own) + position.opponent)
        keys[ply] = _hash_bits(pieces + 2 * position.kings + position.side)
        position = apply_move(position, codes[ply], crowning)
