"""`Notation`: how a variant numbers and writes its squares."""

import functools
from dataclasses import dataclass

from crownhead.rules.bitboard import EIGHT, Grid

_FILES = "abcdefgh"
_TWO_POINT_RESULTS = {"1-0": "2-0", "1/2-1/2": "1-1", "0-1": "0-2"}


@dataclass(frozen=True)
class Notation:
    """A mapping between a variant's square numbers, which start at 1, and those of its `Grid`.

    Bitboards always use the grid's numbering, so all variants share one move generator and one network
    architecture.
    """

    algebraic: bool = False  # squares are written as in chess
    mirrored: bool = False  # the corner at each player's left is a light square
    white_starts_low: bool = False  # White starts on 1-12
    jump_separator: str = "x"
    grid: Grid = EIGHT
    uses_two_point_results: bool = False  # a win is written 2-0

    def convert_square(self, square: int) -> int:
        """Convert between this notation's numbering and the grid's. The mapping is its own inverse."""
        if self.mirrored:
            row, index_in_row = divmod(square - 1, self.grid.row_length)
            square = (row + 1) * self.grid.row_length - index_in_row
        return len(self.grid.squares) + 1 - square if self.white_starts_low else square

    def get_bit(self, square: int) -> int:
        """Return the bitboard that contains only `square`."""
        return 1 << self.grid.get_bit_index(self.convert_square(square))

    def list_squares(self, mask: int) -> list[int]:
        """Return the squares in the bitboard `mask`, in ascending order."""
        squares = self.grid.list_squares(mask)
        return (
            sorted(map(self.convert_square, squares)) if self.mirrored or self.white_starts_low else squares
        )

    def get_coordinates(self, square: int, flipped: bool = False) -> tuple[int, int]:
        """Return the row and column of `square` from the top left. Black is at the top unless `flipped`."""
        square = len(self.grid.squares) + 1 - square if flipped else square
        row, column = self.grid.get_coordinates(self.convert_square(square))
        return row, self.grid.size - 1 - column if self.mirrored else column

    def format_square(self, square: int) -> str:
        if not self.algebraic:
            return str(square)
        row, column = self.get_coordinates(square)
        return f"{_FILES[column]}{self.grid.size - row}"

    def parse_square(self, name: str) -> int | None:
        """Return the square called `name`, such as `c3`, or `None` if no dark square has that name."""
        return self.squares_by_name.get(name.lower())

    @functools.cached_property
    def squares_by_name(self) -> dict[str, int]:
        return {self.format_square(square): square for square in self.grid.squares}

    def format_move(self, squares: tuple[int, ...], is_jump: bool) -> str:
        return (self.jump_separator if is_jump else "-").join(map(self.format_square, squares))

    def format_result(self, result: str) -> str:
        """Convert a standard `result`, such as `1-0`, to the form that this variant's players use."""
        return _TWO_POINT_RESULTS.get(result, result) if self.uses_two_point_results else result

    def get_example_moves(self) -> tuple[str, str]:
        """Return a step and a jump in this notation, for error messages."""
        step, jump = ((11, 15), (22, 15)) if self.grid is EIGHT else ((32, 28), (28, 19))
        return self.format_move(step, is_jump=False), self.format_move(jump, is_jump=True)


NUMERIC = Notation()
