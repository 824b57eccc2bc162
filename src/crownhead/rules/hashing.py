"""The hash key of a position."""

from crownhead.jit import INT, inline, kernel, rotate_left
from crownhead.rules.bitboard import Position


@inline
def hash_position(position: Position) -> int:
    """Return a 64-bit multiplicative hash of `position`. Its high bits are the best mixed."""
    mixed = position.own * 0x1E3779B97F4A7C15 + rotate_left(position.opponent * 0x42B2AE3D27D4EB4F, 23)
    mixed ^= rotate_left((2 * position.kings + position.side) * 0x165667B19E3779F9, 41)
    return int(mixed * 0x2545F4914F6CDD1D)


@kernel(INT(INT, INT, INT, INT))
def hash_position_unpacked(own: int, opponent: int, kings: int, side: int) -> int:
    """Call `hash_position` from Python."""
    return hash_position(Position(own, opponent, kings, side))
