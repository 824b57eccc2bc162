"""King runs: the number of consecutive steps by one king of a side, which Frisian draughts limits.

A run is part of the position. It is stored in unused bits of `Position.kings`, so comparing, hashing and
storing a position all include it. Its code is 0 for no run, and otherwise its length plus three times the
king's index among the side's kings. The code's two low bits occupy ghost bits of the 10x10 board, and the
rest lie above the flag bit of a move code.

Both functions run in Python and in kernels. Call them only for variants that limit king runs, because on the
8x8 board the same bits are squares.
"""

from crownhead.rules.bitboard import TEN

MAX_KING_RUN = 3
_FIRST_GHOST = TEN.size
_GHOST_STRIDE = TEN.size + 1
_HIGH_SHIFT = TEN.bit_width + 1
_HIGH_WIDTH = 4


def decode_king_run(pieces: int, kings: int, side: int) -> tuple[int, int]:
    """Return the king's bit and the length of the run of `side`, which owns `pieces`, or `(0, 0)`."""
    ghost_bits = kings >> _FIRST_GHOST + 2 * _GHOST_STRIDE * side
    high_bits = kings >> _HIGH_SHIFT + _HIGH_WIDTH * side & (1 << _HIGH_WIDTH) - 1
    code = high_bits << 2 | ghost_bits >> _GHOST_STRIDE - 1 & 2 | ghost_bits & 1
    if not code:
        return 0, 0
    side_kings = pieces & kings
    while code > MAX_KING_RUN:
        code -= MAX_KING_RUN
        side_kings &= side_kings - 1
    return side_kings & -side_kings, code


def encode_king_run(side_kings: int, king: int, length: int, side: int) -> int:
    """Return the bits to set in `Position.kings` for a run of `length` by `king`, one of `side_kings`."""
    code = length
    lower_kings = side_kings & king - 1
    while lower_kings:
        code += MAX_KING_RUN
        lower_kings &= lower_kings - 1
    ghost_bits = code & 1 | (code & 2) << _GHOST_STRIDE - 1
    high_bits = code >> 2
    return (
        ghost_bits << _FIRST_GHOST + 2 * _GHOST_STRIDE * side | high_bits << _HIGH_SHIFT + _HIGH_WIDTH * side
    )
