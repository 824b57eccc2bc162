"""Move indices: a model's action space. Trained models depend on this numbering, so it must never change.

In a variant with short jumps, every route that a piece could take has its own index.

Long jumps have too many routes for that, so there an index encodes the pair of origin and destination. When
legal moves share that pair, the one with the lowest code keeps the index. The index of any other is the
number of pairs plus the rank of its code among the codes of the legal moves.
"""

from collections.abc import Iterator

import numpy as np

from crownhead.errors import IllegalMoveError, InvalidArgumentError
from crownhead.rules import Board, Move, Variant
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.move import NO_CODE
from crownhead.rules.variants import get_rules

type Route = tuple[int, ...]

PLANE_COUNT = 5
_OVERFLOW_INDEX_COUNT = 1024  # the 10x10 indices after the pairs of squares: one per element of a move list
_SQUARES_BY_COORDINATES = {EIGHT.get_coordinates(square): square for square in EIGHT.squares}


def _list_diagonal_neighbors(square: int, distance: int) -> list[int]:
    row, column = EIGHT.get_coordinates(square)
    deltas = (-distance, distance)
    neighbors = [(row + row_delta, column + column_delta) for row_delta in deltas for column_delta in deltas]
    return [
        _SQUARES_BY_COORDINATES[neighbor] for neighbor in neighbors if neighbor in _SQUARES_BY_COORDINATES
    ]


def _generate_jump_routes(prefix: Route, used_hops: frozenset[frozenset[int]]) -> Iterator[Route]:
    """Yield every jump route that extends `prefix` without repeating a hop in either direction."""
    for landing in _list_diagonal_neighbors(prefix[-1], 2):
        if (hop := frozenset((prefix[-1], landing))) not in used_hops:
            yield (*prefix, landing)
            yield from _generate_jump_routes((*prefix, landing), used_hops | {hop})


def _list_all_routes() -> list[Route]:
    """Return the routes in index order: steps, then jumps by length, with ties sorted by their squares."""
    steps = [(square, target) for square in EIGHT.squares for target in _list_diagonal_neighbors(square, 1)]
    jumps = [route for square in EIGHT.squares for route in _generate_jump_routes((square,), frozenset())]
    return [*sorted(steps), *sorted(jumps, key=lambda route: (len(route), route))]


_BLACK_MOVES = [Move(*route) for route in _list_all_routes()]
_WHITE_MOVES = [Move(*(33 - square for square in move.squares)) for move in _BLACK_MOVES]

# Lookup tables for the kernels, with one row per side: each index's code, and the indices sorted by code.
CODES_BY_INDEX = np.array([[move.code for move in moves] for moves in (_BLACK_MOVES, _WHITE_MOVES)], np.int64)
INDICES_BY_CODE = np.argsort(CODES_BY_INDEX).astype(np.int64)
_INDEX_MAPS = [{code: index for index, code in enumerate(codes)} for codes in CODES_BY_INDEX.tolist()]


def move_count(variant: Variant = "english") -> int:
    """Return the number of move indices in `variant`: 1,426 on the 8x8 board, and 3,524 on 10x10."""
    grid = get_rules(variant).grid
    return len(_BLACK_MOVES) if grid is EIGHT else len(grid.squares) ** 2 + _OVERFLOW_INDEX_COUNT


def move_index(board: Board, move: Move | str) -> int:
    """Return the index of `move` for the side to move, in `range(move_count(board.variant))`."""
    rules = board.generator.rules
    if not isinstance(move, Move) or move.code == NO_CODE or not rules.has_english_moves:
        move = board.copy().push(move)
    if rules.has_short_jumps:
        return _INDEX_MAPS[board.turn.value][move.code]
    return _compute_pair_index(board, move)


def list_legal_indices(board: Board) -> list[int]:
    if board.generator.rules.has_short_jumps:
        return [_INDEX_MAPS[board.turn.value][move.code] for move in board.legal_moves]
    return [_compute_pair_index(board, move) for move in board.legal_moves]


def move_at(board: Board, index: int) -> Move:
    """Return the move that `index` represents for the side to move. This is the inverse of `move_index`.

    In a variant with flying kings, `index` must be that of a legal move, or this raises `IllegalMoveError`.
    In the other variants the returned move may be illegal.
    """
    index_count = move_count(board.variant)
    if not isinstance(index, int | np.integer) or not 0 <= index < index_count:
        raise InvalidArgumentError(
            f"a move index must be an integer from 0 to {index_count - 1}, got {index!r}"
        )
    if board.generator.rules.has_short_jumps:
        return board.generator.decode_short_move(int(CODES_BY_INDEX[board.turn.value, index]))
    for move in board.legal_moves:
        if _compute_pair_index(board, move) == index:
            return move
    raise IllegalMoveError(f"no legal move in {board.fen()} has the index {index}")


def _compute_pair_index(board: Board, move: Move) -> int:
    """Return the index of `move` in a variant with long jumps."""
    notation = board.generator.rules.notation
    square_count = len(notation.grid.squares)
    pair_count = square_count**2
    endpoints = move.from_square, move.to_square
    endpoints_by_lower_code = {
        other.code: (other.from_square, other.to_square)
        for other in board.legal_moves
        if other.code < move.code
    }
    if endpoints in endpoints_by_lower_code.values():
        return pair_count + len(endpoints_by_lower_code)
    origin, destination = (notation.convert_square(square) - 1 for square in endpoints)
    pair_index = origin * square_count + destination
    return pair_count - 1 - pair_index if board.turn.value else pair_index
