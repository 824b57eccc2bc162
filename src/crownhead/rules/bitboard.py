"""Bitboards: sets of squares as integers.

A bitboard has one bit per dark square, in square order, with an unused ghost bit after every second row: 35
bits for 32 squares, and 54 for 50. With this padding each diagonal step is a shift by one of two constants,
and a step over the left or right edge lands on a ghost bit.
"""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

BLACK = 0
WHITE = 1
MAX_QUIET_PLIES = 80  # the largest finite quiet-ply limit of any variant: the 40-move rule
# The most plies on which an ending limit can depend: three limits of 60 plies, and one against a lone king.
MAX_DRAW_HISTORY_PLIES = 200


class Position(NamedTuple):
    """Bitboards relative to the side to move. `kings` has both sides' kings, and the `king_runs` bits."""

    own: int
    opponent: int
    kings: int
    side: int


class Grid:
    """The geometry of a board's dark squares, numbered from Black's side: either `EIGHT` or `TEN`."""

    def __init__(self, size: int, name: str) -> None:
        self.size = size
        self._name = name
        self.row_length = size // 2
        self.shifts = self.row_length, self.row_length + 1
        self.squares = range(1, size * self.row_length + 1)
        self.bit_width = self.get_bit_index(self.squares[-1]) + 1
        self.all_squares = self.create_mask(self.squares)
        self.rows = tuple(
            map(self.create_mask, itertools.batched(self.squares, self.row_length, strict=True))
        )
        self.crowning_rows = self.rows[-1], self.rows[0]  # indexed by side
        self.long_diagonal = self.create_mask(
            square for square in self.squares if sum(self.get_coordinates(square)) == size - 1
        )
        self.max_pieces = self.row_length * (self.row_length - 1)  # per side
        black = self.create_mask(self.squares[: self.max_pieces])
        white = self.create_mask(self.squares[-self.max_pieces :])
        self.start_position = Position(black, white, 0, BLACK)

    def get_bit_index(self, square: int) -> int:
        return square - 1 + (square - 1) // self.size

    def create_mask(self, squares: Iterable[int]) -> int:
        return sum(1 << self.get_bit_index(square) for square in set(squares))

    def get_square(self, bit_index: int) -> int:
        return bit_index - bit_index // (self.size + 1) + 1

    def list_squares(self, mask: int) -> list[int]:
        """Return the squares in the bitboard `mask`, in ascending order."""
        squares = []
        while mask:
            squares.append(self.get_square((mask & -mask).bit_length() - 1))
            mask &= mask - 1
        return squares

    def get_coordinates(self, square: int) -> tuple[int, int]:
        """Return the row and column of `square` from the top left, with Black at the top."""
        row, index_in_row = divmod(square - 1, self.row_length)
        return row, 2 * index_in_row + 1 - row % 2

    def list_squares_between(self, start: int, end: int) -> tuple[int, ...]:
        """Return the squares strictly between `start` and `end`, which share a diagonal, row or column."""
        start_index = self.get_bit_index(start)
        end_index = self.get_bit_index(end)
        start_row, start_column = self.get_coordinates(start)
        end_row, end_column = self.get_coordinates(end)
        shift = 2 * (end_index - start_index) // (abs(end_row - start_row) + abs(end_column - start_column))
        return tuple(map(self.get_square, range(start_index + shift, end_index, shift)))

    def __reduce__(self) -> Any:
        return self._name  # pickled as a reference to the global, since grids are compared by identity

    def __repr__(self) -> str:
        return self._name


EIGHT = Grid(8, "EIGHT")
TEN = Grid(10, "TEN")
