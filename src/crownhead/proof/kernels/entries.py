"""The encoding of a position's search result as one nonzero integer, its *entry*.

bits    unsolved                        solved
0-27    the proof number                the cost (see `get_cost`)
28-55   the disproof number             the last extraction pass that visited the position
56      set if its search was long      set for a leaf: a finished game or a tablebase position
57      0                               set if proven
58      0                               set if disproven
"""

import math

import numpy as np

from crownhead.jit import inline

MISSING = 0
_FIELD_BITS = 28
MAX_COST = _FIELD_MASK = (1 << _FIELD_BITS) - 1
LONG_SEARCH = LEAF = 1 << 2 * _FIELD_BITS
PROVEN = LEAF << 1
DISPROVEN = LEAF << 2
SOLVED = PROVEN | DISPROVEN
# Transpositions make a sum of numbers grow exponentially, so they are stored as the high bits of a float32.
_DROPPED_BITS = 3
_MIN_NUMBER = 1e-30
MAX_NUMBER = 1e37


@inline
def _encode_number(number: float) -> int:
    """Return the field for `number`. It is rounded up, so that a number that reached a limit stays there."""
    bits = np.float32(max(_MIN_NUMBER, min(number, MAX_NUMBER))).view(np.int32)
    return int(np.int64(bits) >> _DROPPED_BITS) + 1


@inline
def _decode_number(field: int) -> float:
    return float(np.float64(np.int32((field & _FIELD_MASK) << _DROPPED_BITS).view(np.float32)))


@inline
def pack_numbers(proof_number: float, disproof_number: float) -> int:
    """Return an unsolved entry."""
    return _encode_number(proof_number) | _encode_number(disproof_number) << _FIELD_BITS


@inline
def get_numbers(entry: int, is_attacker: bool) -> tuple[float, float]:
    """Return the estimated efforts to show that a side succeeds and that it fails: df-pn's phi and delta."""
    proof_number = _decode_number(entry)
    disproof_number = _decode_number(entry >> _FIELD_BITS)
    if entry & SOLVED:
        proof_number, disproof_number = (0.0, math.inf) if entry & PROVEN else (math.inf, 0.0)
    return (proof_number, disproof_number) if is_attacker else (disproof_number, proof_number)


@inline
def get_cost(entry: int) -> int:
    """Return the cost of a solved `entry`.

    If it is proven, that is the most quiet plies that the win can start with. Each quiet move of the win
    leads to a lower cost, so a win has no cycle. If it is disproven, that is the size of the disproof tree.
    """
    return entry & _FIELD_MASK


@inline
def get_pass_number(entry: int) -> int:
    return entry >> _FIELD_BITS & _FIELD_MASK


@inline
def set_pass_number(entry: int, pass_number: int) -> int:
    return entry & ~(_FIELD_MASK << _FIELD_BITS) | pass_number << _FIELD_BITS
