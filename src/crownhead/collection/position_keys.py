"""The explorer's position keys. They are stored, so they must not depend on the search's hash function."""

import functools
import zlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from crownhead.rules import Board
from crownhead.rules.board import get_board_rules
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.move_generator import RawPosition
from crownhead.rules.ruleset import Rules

if TYPE_CHECKING:
    from crownhead.collection import key_kernel

NO_MOVE = 0  # the move code of a game's final position


class _KeyKernels(KernelModule):
    module = "collection.key_kernel"
    if TYPE_CHECKING:
        fill_keys = staticmethod(key_kernel.fill_keys)


def compute_line_keys(rules: Rules, position: RawPosition, codes: Sequence[int]) -> NDArray[np.int64]:
    """Return two rows: the key of each position along the legal moves `codes`, and the move played there."""
    keys_and_codes = np.empty((2, len(codes) + 1), np.int64)
    code_row = keys_and_codes[1]
    code_row[:] = np.fromiter([*codes, NO_MOVE], np.int64, len(code_row))
    fill_keys, crowning_mask, salt = _load_key_kernel(rules)
    fill_keys(*position, crowning_mask, salt, code_row, keys_and_codes[0])
    return keys_and_codes


def compute_position_keys(board: Board, codes: Sequence[int] = ()) -> NDArray[np.int64]:
    """Call `compute_line_keys` for the current position of `board`."""
    return compute_line_keys(get_board_rules(board), board.raw_position, codes)


def compute_position_key(board: Board) -> int:
    """Return the key of the current position of `board`."""
    return int(compute_position_keys(board)[0, 0])


@functools.cache
def _load_key_kernel(rules: Rules) -> tuple[Callable[..., None], int, int]:
    """Return the variant's `fill_keys`, and its `crowning` and `salt` arguments."""
    return kernels_for(rules, _KeyKernels).fill_keys, rules.crowning_mask, zlib.crc32(rules.name.encode())
