"""`Strategy`: one side's move in each position that it can meet before the tablebases."""

import bisect
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from crownhead.rules import Color
from crownhead.rules.bitboard import Position

type Claim = Literal["win", "draw"]
type Rows = NDArray[np.int64]

ROW_WIDTH = 3


def _create_empty_rows() -> Rows:
    return np.zeros((0, ROW_WIDTH), np.int64)


@dataclass(frozen=True, eq=False)
class Strategy:
    """The moves with which `color` wins, or at least draws.

    Attributes:
        positions: The positions with `color` to move, in ascending order. A row has three bitboards: the
            pieces of `color`, those of its opponent, and the kings.
        moves: For each position, the bits that the move toggles in those bitboards.
    """

    color: Color
    claim: Claim
    positions: Rows = field(default_factory=_create_empty_rows)
    moves: Rows = field(default_factory=_create_empty_rows)

    def find_successor(self, position: Position) -> Position | None:
        """Return the position after the strategy's move in `position`, or None if it has no such move."""
        row = list(position[:ROW_WIDTH])
        index = bisect.bisect_left(self.positions, row, key=np.ndarray.tolist)
        if position.side != self.color.value or self.positions[index : index + 1].tolist() != [row]:
            return None
        own, opponent, kings = (self.positions[index] ^ self.moves[index]).tolist()
        return Position(opponent, own, kings, 1 - position.side)


def create_strategy(color: Color, claim: Claim, positions: Rows, successors: Rows) -> Strategy:
    """Return the strategy that moves from each of `positions`, in any order, to that row of `successors`."""
    order = np.lexsort(positions.T[::-1])
    return Strategy(color, claim, positions[order], (positions ^ successors)[order])
