"""Slices (the unit of generation), materials (the unit of storage), and their dependency order."""

import functools
import itertools
from collections.abc import Iterator
from math import comb, lcm
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.dimensions import (
    MAX_PIECES,
    RANK_COUNT,
    STRIP_BITS,
    STRIP_SIZE,
    count_squares_before,
    get_king_span,
)
from crownhead.endgame.format.values import DTM_MAX_PIECES, DTZ_MAX_PIECES
from crownhead.rules.bitboard import EIGHT, Grid
from crownhead.rules.ruleset import Rules


class SideMaterial(NamedTuple):
    """One side's piece counts and the rank of its leading man, which is 0 if it has no men."""

    men: int
    kings: int
    rank: int
    grid: Grid

    @classmethod
    def from_code(cls, code: int, grid: Grid) -> SideMaterial:
        return cls(code >> 6, code >> 3 & 7, code & 7, grid)

    @property
    def code(self) -> int:
        """The integer encoding, equal to that of `index.encode_side_material`."""
        return self.men << 6 | self.kings << 3 | self.rank

    @property
    def name(self) -> str:
        return f"{self.men}m{self.kings}k{self.rank}r"

    @property
    def pieces(self) -> int:
        return self.men + self.kings

    @property
    def placement_count(self) -> int:
        """The number of placement indices, including unused ones."""
        return len(self.men_indices) * get_king_span(self.kings, self.grid)

    @property
    def strip_count(self) -> int:
        return -(-self.placement_count // STRIP_SIZE)

    @property
    def strips_per_band(self) -> int:
        """The size of a *band*: the fewest strips that contain whole king spans, so king moves stay in it."""
        return min(self.strip_count, lcm(get_king_span(self.kings, self.grid), STRIP_SIZE) // STRIP_SIZE)

    @property
    def width_bits(self) -> int:
        """The base-2 logarithm of the strip width in an index, which is smaller with few placements."""
        return min(STRIP_BITS, (self.placement_count - 1).bit_length())

    @property
    def men_indices(self) -> range:
        first, end = (
            comb(count_squares_before(rank, self.grid), self.men) for rank in (self.rank, self.rank + 1)
        )
        return range(first if self.men else 0, end)

    def list_men_sets(self, side: int) -> NDArray[np.int64]:
        """Return the bitboard of every set of men, in index order."""
        return _list_square_sets(self.men, side, self.grid)[self.men_indices.start : self.men_indices.stop]

    def list_king_sets(self, side: int) -> NDArray[np.int64]:
        """Return the bitboard of every set of kings, in index order."""
        return _list_square_sets(self.kings, side, self.grid)

    def list_after_advance(self, rules: Rules) -> list[SideMaterial]:
        """Return the other side materials that one step of a man can produce."""
        if not self.men:
            return []
        if self.rank < get_last_rank(rules):
            return [self._replace(rank=self.rank + 1)]
        return list(_iter_side_materials(self.men - 1, self.kings + 1, rules)) if rules.has_kings else []

    def list_after_jump(self, victim_count: int, rules: Rules) -> list[SideMaterial]:
        """Return the side materials that this side can have after it captures `victim_count` pieces."""
        if not self.men:
            return [self]
        max_rank = self.rank + 2 * victim_count
        min_rank = self.rank - 2 * victim_count * rules.men_jump_backwards
        successors = [
            side_material
            for side_material in _iter_side_materials(self.men, self.kings, rules)
            if min_rank <= side_material.rank <= max_rank
        ]
        if rules.has_kings and max_rank > get_last_rank(rules):
            successors += [
                side_material
                for side_material in _iter_side_materials(self.men - 1, self.kings + 1, rules)
                if side_material.rank <= self.rank
            ]
        return successors

    def list_materials_after_capture(self, rules: Rules) -> list[SideMaterial]:
        """Return the side materials that can remain after the opponent captures from this side."""
        smaller = itertools.product(range(self.men + 1), range(self.kings + 1))
        return [
            side_material
            for men, kings in smaller
            for side_material in _iter_side_materials(men, kings, rules)
            if side_material != self
            and (side_material.rank == self.rank if men == self.men else side_material.rank <= self.rank)
        ]


class Slice(NamedTuple):
    """Two side materials with either to move, where `first >= second`. King steps stay within a slice."""

    first: SideMaterial
    second: SideMaterial

    @classmethod
    def from_sides(cls, one: SideMaterial, other: SideMaterial) -> Slice:
        return cls(max(one, other), min(one, other))

    @property
    def pieces(self) -> int:
        return self.first.pieces + self.second.pieces

    @property
    def material(self) -> Material:
        return Material(*self.first[:2], *self.second[:2])

    @property
    def name(self) -> str:
        return f"{self.first.name}-{self.second.name}"

    @property
    def tables(self) -> list[tuple[SideMaterial, SideMaterial]]:
        """The slice's one or two tables, each as the pair (side to move, opponent)."""
        return list(dict.fromkeys([(self.first, self.second), (self.second, self.first)]))

    @property
    def position_count(self) -> int:
        """The number of positions in the slice's tables, excluding unused indices."""
        first, second = self
        free_square_count = len(first.grid.squares) - first.men - second.men
        kings = comb(free_square_count, first.kings) * comb(free_square_count - first.kings, second.kings)
        return len(self.tables) * kings * _count_men_placements(first, second)

    def get_successors(self, rules: Rules) -> set[Slice]:
        """Return the slices with the same piece count that must be solved before this one."""
        first_advanced = self.first.list_after_advance(rules)
        second_advanced = self.second.list_after_advance(rules)
        pairs = [(one, self.second) for one in first_advanced] + [
            (self.first, other) for other in second_advanced
        ]
        if self.pieces <= DTM_MAX_PIECES:  # the DTM of a loss is derived from positions one ply later
            pairs += itertools.product(first_advanced, second_advanced)
        return {Slice.from_sides(*pair) for pair in pairs}


class Material(NamedTuple):
    """The piece counts of two sides, with either to move. The first side has more men, or else more kings."""

    men: int
    kings: int
    other_men: int
    other_kings: int

    @classmethod
    def from_sides(cls, one: tuple[int, int], other: tuple[int, int]) -> Material:
        return cls(*max(one, other), *min(one, other))

    @property
    def pieces(self) -> int:
        return sum(self)

    @property
    def per_side(self) -> int:
        """The piece count of the larger side."""
        return max(self.men + self.kings, self.other_men + self.other_kings)

    @property
    def name(self) -> str:
        return f"{self.men}m{self.kings}k-{self.other_men}m{self.other_kings}k"

    def list_slices(self, rules: Rules) -> list[Slice]:
        """Return the material's slices, each after its successors."""
        pairs = itertools.product(
            _iter_side_materials(*self[:2], rules), _iter_side_materials(*self[2:], rules)
        )
        return sorted(
            {Slice.from_sides(*pair) for pair in pairs},
            key=lambda table_slice: (-table_slice.first.rank - table_slice.second.rank, table_slice),
        )

    def get_successors(self, rules: Rules) -> set[Material]:
        """Return the materials that result from removing one piece or crowning one man."""
        successors = set()
        for (men, kings), other in ((self[:2], self[2:]), (self[2:], self[:2])):
            changes = [(men - 1, kings), (men, kings - 1)] + [(men - 1, kings + 1)] * rules.has_kings
            successors |= {
                Material.from_sides(side, other) for side in changes if min(side) >= 0 and max(side) > 0
            }
        return successors


@functools.cache
def find_reachable_materials(material: Material, rules: Rules) -> frozenset[Material]:
    """Return the transitive closure of the successors of `material`."""
    successors = material.get_successors(rules)
    return frozenset(successors).union(*(find_reachable_materials(other, rules) for other in successors))


def list_successor_tables(
    mover: SideMaterial, other: SideMaterial, rules: Rules
) -> list[tuple[SideMaterial, SideMaterial]]:
    """Return the tables that one move can reach from the table of `mover` against `other`."""
    tables = [(other, side_material) for side_material in (mover, *mover.list_after_advance(rules))]
    for remainder in other.list_materials_after_capture(rules):
        tables += [
            (remainder, side_material)
            for side_material in mover.list_after_jump(other.pieces - remainder.pieces, rules)
        ]
    return tables


def get_max_pieces(rules: Rules) -> int:
    """Return the largest piece count that can be built for `rules`."""
    if rules.limits_king_runs:
        # Two pieces on a side can be a man and a king, and no table stores consecutive king moves.
        return 2
    if rules.crowning_wins or rules.jumps_orthogonally or (rules.blocked_side_wins and rules.flying_kings):
        # The bit-parallel solver does not implement the first two rules, and is unverified for the third.
        return DTM_MAX_PIECES
    # With more pieces, a table's indices would not fit in 32 bits.
    return MAX_PIECES if rules.grid is EIGHT else DTZ_MAX_PIECES


def get_last_rank(rules: Rules) -> int:
    """Return the highest rank that a man can occupy."""
    return RANK_COUNT - 1 - rules.crowns


@functools.cache
def list_materials(pieces: int, per_side: int, rules: Rules) -> tuple[Material, ...]:
    """Return the materials within the limits `pieces` and `per_side`, each after its successors."""
    sizes = range(1, min(per_side, pieces - 1) + 1)
    sides = [(size - kings, kings) for size in sizes for kings in range(size + 1 if rules.has_kings else 1)]
    materials = {
        Material.from_sides(one, other) for one in sides for other in sides if sum(one + other) <= pieces
    }
    return tuple(
        sorted(
            materials,
            key=lambda material: (
                material.pieces,
                material.per_side,
                material.men + material.other_men,
                material,
            ),
        )
    )


def count_indices(mover: SideMaterial, other: SideMaterial) -> int:
    """Return the number of indices in a table, including unused ones."""
    return mover.strip_count * other.placement_count << mover.width_bits


def _iter_side_materials(men: int, kings: int, rules: Rules) -> Iterator[SideMaterial]:
    grid = rules.grid
    for rank in range(get_last_rank(rules) + 1 if men else 1):
        if men <= count_squares_before(rank + 1, grid):
            yield SideMaterial(men, kings, rank, grid)


@functools.cache
def _list_square_sets(size: int, side: int, grid: Grid) -> NDArray[np.int64]:
    if not size:
        return np.zeros(1, np.int64)
    smaller = _list_square_sets(size - 1, side, grid)
    bits = [1 << grid.get_bit_index(square) for square in (reversed(grid.squares) if side else grid.squares)]
    return np.concatenate(
        [smaller[: comb(square_index, size - 1)] | bit for square_index, bit in enumerate(bits)]
    )


@functools.cache
def _count_men_placements(one: SideMaterial, other: SideMaterial) -> int:
    """Count the disjoint placements of both sides' men, by inclusion-exclusion on the leading ranks."""

    def count_within(ranks: int, other_ranks: int) -> int:
        """Count the placements with each side's men on its first `ranks` and `other_ranks` ranks."""
        square_count = count_squares_before(ranks, one.grid)
        other_square_count = count_squares_before(other_ranks, one.grid)
        shared_count = max(0, square_count + other_square_count - len(one.grid.squares))
        return sum(
            comb(shared_count, shared_men)
            * comb(square_count - shared_count, one.men - shared_men)
            * comb(other_square_count - shared_men, other.men)
            for shared_men in range(min(one.men, shared_count) + 1)
        )

    terms = itertools.product((0, 1) if one.men else (0,), (0, 1) if other.men else (0,))
    return sum(
        (-1) ** (lower + other_lower) * count_within(one.rank + 1 - lower, other.rank + 1 - other_lower)
        for lower, other_lower in terms
    )
