"""The pseudorandom number generator for kernels: a counter-based variant of SplitMix64.

Each number is a hash of a seed and an index, so the generator has no state to share between threads.
"""

from crownhead.jit import inline, shift_right
from crownhead.jit.records import RecordArray

_INCREMENT = 0x1E3779B97F4A7C15  # both constants are odd and fit an int64
_MULTIPLIER = 0x3F58476D1CE4E5B9
_FRACTION_BITS = 30


@inline
def get_uniform(seed: int, index: int) -> float:
    """Return the number at `index` in the stream of `seed`, uniformly distributed in [0, 1)."""
    bits = seed + (index + 1) * _INCREMENT
    bits = (bits ^ shift_right(bits, 31)) * _MULTIPLIER
    bits = (bits ^ shift_right(bits, 29)) * _MULTIPLIER
    return float(shift_right(bits, 64 - _FRACTION_BITS) / (1 << _FRACTION_BITS))


@inline
def sample_integer(seed: RecordArray, count: int) -> int:
    """Return an integer in [0, `count`), and advance the one-element array `seed` to the next number."""
    uniform = get_uniform(seed[0], 0)
    seed[0] += _INCREMENT
    return int(uniform * count)
