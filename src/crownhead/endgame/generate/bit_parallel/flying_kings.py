"""The move table of flying kings, whose steps the opponent's pieces can block.

Steps are listed once for each king set, ignoring men, by diagonal and then by increasing distance.
"""

from typing import Any

import numpy as np

from crownhead.endgame.format.dimensions import STRIP_BITS
from crownhead.endgame.format.index import KING_SPANS, rank_square_set
from crownhead.endgame.format.slices import SideMaterial
from crownhead.endgame.generate.bit_parallel.placements import (
    FULL_MASK,
    MIRROR,
    PIECES,
    SHIFTS,
    PlacementRecord,
    has_bit,
    load_mask,
)
from crownhead.jit import (
    INT,
    cast_to_pointer,
    cast_to_record,
    find_lowest_bit,
    get_array_type,
    kernel,
    subroutine,
)
from crownhead.jit.vector512 import VECTOR_BYTES, broadcast_halves, load_vector, store_vector, swap_halves
from crownhead.rules.bitboard import BLACK
from crownhead.rules.diagonals import ALL_SQUARES, GRID

_MOVE_TABLE = np.dtype([("span", np.int64), ("starts", np.int64), ("steps", np.int64)])
# The fields of a step, from high to low: the index of the resulting king set, whether the step passes over
# the previous step's destination, and its destination square.
_KINGS_SHIFT = 7
_PASSES_SHIFT = 6
_SQUARE_MASK = 63
_INT32_ARRAY = get_array_type(np.int32)


@kernel(INT(get_array_type(np.int64), _INT32_ARRAY, _INT32_ARRAY))
def _list_king_steps(king_sets: Any, starts: Any, steps: Any) -> int:
    """Return the total step count, and write as many steps as fit in `steps`."""
    step_count = 0
    for index in range(len(starts) - 1):
        kings = remaining = king_sets[index] if index < len(king_sets) else 0
        while remaining:
            origin = find_lowest_bit(remaining)
            remaining &= remaining - 1
            for shift in SHIFTS:
                destination = origin + shift
                extends_ray = 0
                while has_bit(ALL_SQUARES & ~kings, destination):
                    if step_count < len(steps):
                        next_index = rank_square_set(kings ^ 1 << origin ^ 1 << destination, BLACK)
                        steps[step_count] = (
                            next_index << _KINGS_SHIFT | extends_ray << _PASSES_SHIFT | destination
                        )
                    step_count += 1
                    destination += shift
                    extends_ray = 1
        starts[index + 1] = step_count
    return step_count


@subroutine
def gather_flying_steps(
    address: int,
    mover: PlacementRecord,
    strip: int,
    row_count: int,
    child_lines: int,
    masks: int,
    buffer: int,
) -> None:
    """OR the results of the flying-king steps of `strip` into the rows of `buffer`.

    `child_lines` and `masks` belong to one strip of the opponent.
    """
    move_table = cast_to_record(address, _MOVE_TABLE)
    first = strip << STRIP_BITS
    starts = cast_to_pointer(move_table.starts, np.int32)
    steps = cast_to_pointer(move_table.steps, np.int32)
    span = move_table.span
    king_index = first % move_table.span
    for row in range(row_count):
        own = cast_to_pointer(mover.squares[BLACK], np.int64)[first + row]
        men = own ^ cast_to_pointer(mover.kings[BLACK], np.int64)[first + row]
        lines = child_lines + (first + row - king_index) * VECTOR_BYTES
        best_results = broadcast_halves(0, 0)
        blocked = broadcast_halves(0, 0)
        for index in range(starts[king_index], starts[king_index + 1] if own else 0):
            step = steps[index]
            destination = step & _SQUARE_MASK
            blocked &= load_mask(masks, FULL_MASK * (step >> _PASSES_SHIFT & 1))
            blocked |= load_mask(
                masks, FULL_MASK if men >> destination & 1 else PIECES + MIRROR - destination
            )
            best_results |= load_vector(lines + (step >> _KINGS_SHIFT) * VECTOR_BYTES) & ~blocked
        store_vector(
            buffer + row * VECTOR_BYTES, load_vector(buffer + row * VECTOR_BYTES) | swap_halves(best_results)
        )
        king_index = king_index + 1 if king_index + 1 < span else 0


class FlyingKingMoveTable:
    """The steps of `king_count` flying kings. `address` is valid for the lifetime of this object."""

    def __init__(self, king_count: int) -> None:
        king_sets = SideMaterial(0, king_count, 0, GRID).list_king_sets(BLACK)
        span = int(KING_SPANS[king_count])
        self._starts = np.zeros(span + 1, np.int32)
        self._steps = np.empty(_list_king_steps(king_sets, self._starts, np.empty(0, np.int32)), np.int32)
        _list_king_steps(king_sets, self._starts, self._steps)
        self._record = np.array([(span, self._starts.ctypes.data, self._steps.ctypes.data)], _MOVE_TABLE)
        self.address: int = self._record.ctypes.data
        self.nbytes = int(self._starts.nbytes + self._steps.nbytes)
