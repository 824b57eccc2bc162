"""Perft: counting the leaves of the game tree, which is the standard test of a move generator."""

from typing import TYPE_CHECKING

import numpy as np

from crownhead.errors import InvalidArgumentError
from crownhead.rules.bitboard import Position
from crownhead.rules.board import Board, get_board_position
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.move_encoding import MAX_ROUTES

if TYPE_CHECKING:
    from crownhead.rules import perft_kernel

MAX_DEPTH = 64
# Deeper trees are split in Python, so that Ctrl-C is handled between short kernel calls.
_MAX_KERNEL_DEPTH = 7
_ROW_PADDING = 8  # keeps the move lists from mapping to the same cache sets


class _PerftKernels(KernelModule):
    module = "rules.perft_kernel"
    if TYPE_CHECKING:
        count_leaves = staticmethod(perft_kernel.count_leaves)


def perft(board: Board, depth: int, distinct: bool = False) -> int:
    """Return the number of move sequences of exactly `depth` plies, ignoring the draw rules.

    If `distinct` is true, routes with the same origin, destination and captured pieces count as one move.
    """
    if not 0 <= depth <= MAX_DEPTH:
        raise InvalidArgumentError(f"depth must be from 0 to {MAX_DEPTH}, got {depth}")
    generator = board.generator
    crowning_mask = generator.crowning_mask
    count_leaves = kernels_for(generator.rules, _PerftKernels).count_leaves
    move_lists = np.empty((depth + 1, MAX_ROUTES[generator.rules.grid] + _ROW_PADDING), np.int64)

    def count_subtree(position: Position, remaining_depth: int) -> int:
        if remaining_depth <= _MAX_KERNEL_DEPTH:
            return count_leaves(move_lists, position, remaining_depth, crowning_mask, distinct)
        move_count = count_leaves(move_lists, position, 1, crowning_mask, distinct)
        children = [
            Position(*generator.apply_move_unpacked(*position, code, crowning_mask))
            for code in move_lists[1, :move_count].tolist()
        ]
        return sum(count_subtree(child, remaining_depth - 1) for child in children)

    return count_subtree(get_board_position(board), depth) if depth else 1
