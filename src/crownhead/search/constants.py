"""The sizes of the search's tables, and the integer scale that represents estimates and proven results."""

from typing import NamedTuple

from crownhead.rules.bitboard import MAX_QUIET_PLIES

MAX_PLY = 128
ROOT_KEY_INDEX = MAX_QUIET_PLIES  # in `SearchState.keys`, where the game's history precedes the root
TT_BUCKET_BYTES = 32
UNLIMITED_NODES = 1 << 62
ENDGAME_MAX_PIECES = 8  # in an endgame one quiet move can decide the game, and short forced wins are common

# A "mate" is any position in which the side to move has no legal move.
MATE = 30_000  # a win in n plies from the root has the value MATE - n
MIN_MATE = 29_000  # values from here up encode the distance to mate
TABLEBASE_WIN = 24_000  # a win of unknown length, n plies from the root, has the value TABLEBASE_WIN - n
MIN_WIN = 20_000  # values from here up are proven wins
INFINITY = 31_000
NO_VALUE = -32_000

NO_WINNER = -1  # in place of a side
NO_DRAW_PLY = MAX_PLY


class NodeResult(NamedTuple):
    """The result of searching one node.

    Attributes:
        value: The node's value for the side to move.
        draw_ply: The earliest ply on the path to the node on which `value` depends through a draw rule, or
            `NO_DRAW_PLY` if the value holds for every path.
    """

    value: int
    draw_ply: int
