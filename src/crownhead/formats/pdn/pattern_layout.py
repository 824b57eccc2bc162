"""The data that `patterns` passes to `pattern_kernel`.

A *packed line* is a game's main line as little-endian 64-bit words: the fields of its start `Position`, and
then one move code for each ply. The collection stores packed lines.
"""

import struct

import numpy as np
from numpy.typing import ArrayLike

from crownhead.rules.move_generator import RawPosition

WORD = np.dtype("<i8")
HEADER_LENGTH = 4  # in words
NO_MATCH = -1
NO_SIDE = -1
MATERIAL_KINDS = ("", "M", "K")  # the suffixes of the counts of pieces, men and kings, in array order
PATTERN_ROW = np.dtype(
    [
        *((name, np.int64) for name in ("black", "white", "kings", "empty", "excluded_side")),
        *(
            (name, np.int64, len(MATERIAL_KINDS))
            for name in ("black_minimum", "black_maximum", "white_minimum", "white_maximum")
        ),
    ]
)
_HEADER = struct.Struct(f"<{HEADER_LENGTH}q")


def pack_line(start_position: RawPosition, codes: ArrayLike) -> bytes:
    """Return the packed line that plays the move `codes` from `start_position`."""
    return _HEADER.pack(*start_position) + np.asarray(codes, WORD).tobytes()
