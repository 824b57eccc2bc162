"""The kernel of `perft`."""

import numpy as np
from numpy.typing import NDArray

from crownhead.jit import INT, get_array_type, inline, kernel, subroutine
from crownhead.rules.bitboard import Position
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import POSITION, ROUTE_SHIFT
from crownhead.rules.move_encoding import COUNT_ROUTES, MERGE_ROUTES, MoveList
from crownhead.rules.movegen import apply_move, find_jumpers, generate_routes

_HAS_SHORT_JUMPS = RULES.has_short_jumps
_EFFECT_MASK = (1 << ROUTE_SHIFT) - 1  # a move code without its route


@subroutine
def _deduplicate_routes(moves: MoveList, move_count: int) -> int:
    """Remove each move that differs from an earlier one only in its route, and return the new count."""
    unique_count = 0
    for index in range(move_count):
        moves[unique_count] = moves[index]
        first_match = 0
        while (moves[first_match] ^ moves[unique_count]) & _EFFECT_MASK:
            first_match += 1
        unique_count += first_match == unique_count
    return unique_count


@inline
def _generate_perft_moves(position: Position, moves: MoveList, distinct: int) -> int:
    jumpers = find_jumpers(position)
    move_count = generate_routes(position, jumpers, moves, MERGE_ROUTES if distinct else COUNT_ROUTES)
    return _deduplicate_routes(moves, move_count) if _HAS_SHORT_JUMPS and jumpers and distinct else move_count


@kernel(INT(get_array_type(np.int64, 2), POSITION, INT, INT, INT))
def count_leaves(
    move_lists: NDArray[np.int64], position: Position, depth: int, crowning_mask: int, distinct: int
) -> int:
    """Return the perft count of `position`, with bulk counting. `move_lists` has one row for each depth."""
    moves = move_lists[depth]
    move_count = _generate_perft_moves(position, moves, distinct)
    if depth == 1:
        return move_count
    leaf_count = 0
    for index in range(move_count):
        child = apply_move(position, moves[index], crowning_mask)
        if depth == 2:
            leaf_count += _generate_perft_moves(child, move_lists[1], distinct)
        else:
            leaf_count += count_leaves(move_lists, child, depth - 1, crowning_mask, distinct)
    return leaf_count
