"""The array that a search's threads share with their host: the stop signals, then ABDADA's busy table."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from crownhead.jit import (
    allocate_aligned,
    call_address,
    cast_to_pointer,
    inline,
    load_flag,
    shift_right,
    subroutine,
)
from crownhead.search.constants import UNLIMITED_NODES

if TYPE_CHECKING:
    from crownhead.search.kernels.state import SearchState

# Numba evaluates annotations, and a lazy alias avoids importing `state`, which is specialized per variant.
type _State = SearchState
type Signals = NDArray[np.int64]

# Indices into the array.
STOP = 0  # nonzero once the search must stop
COMPLETED_DEPTH = 1  # the greatest depth that any thread has completed; the other threads abandon it
_BUSY_TABLE_START = 16  # on a separate cache line

_BUSY_TABLE_BITS = 8
_WORD_BYTES = 8
SIGNAL_WORDS = _BUSY_TABLE_START + (1 << _BUSY_TABLE_BITS)
MAX_DEFERRED_MOVES = 63  # the deferred moves of a node are the bits of one signed integer
_NODES_PER_CLOCK_CHECK = 256
# `STOP` is ignored for this many nodes (under 1 ms), so a search that starts late still finds a safe move.
_MIN_NODES_BEFORE_STOP = 1000


def create_signals() -> Signals:
    """Allocate a zeroed signal array."""
    return allocate_aligned(SIGNAL_WORDS, np.int64)


@inline
def get_elapsed_microseconds(state: _State) -> int:
    """Call the host's clock callback. A negative result is a request to stop."""
    return int(call_address(state.clock_address, state.clock_context, 0, 0, 0, 0))


@subroutine
def _check_clock(state: _State) -> None:
    """Set `STOP` if the host has a clock callback and `state.deadline` has passed."""
    state.next_clock_check = state.nodes + _NODES_PER_CLOCK_CHECK if state.clock_address else UNLIMITED_NODES
    if state.clock_address and not 0 <= get_elapsed_microseconds(state) < state.deadline:
        cast_to_pointer(state.signals_address, np.int64)[STOP] = 1


@inline
def should_abort(state: _State) -> bool:
    """Return whether the current iteration must be aborted, and set `state.is_stopped` if so."""
    if state.nodes >= state.next_clock_check:
        _check_clock(state)
    if (
        state.nodes >= state.node_limit
        or (load_flag(state.signals_address + STOP * _WORD_BYTES) and state.nodes >= _MIN_NODES_BEFORE_STOP)
        or load_flag(state.signals_address + COMPLETED_DEPTH * _WORD_BYTES) >= state.depth
    ):
        state.is_stopped = 1
        return True
    return False


@inline
def _get_busy_entry_address(state: _State, key: int) -> int:
    index = _BUSY_TABLE_START + shift_right(key, 64 - _BUSY_TABLE_BITS)
    return int(state.signals_address + index * _WORD_BYTES)


@inline
def try_mark_busy(state: _State, key: int) -> bool:
    """Mark `key` as being searched, or return False if it already is. A data race only duplicates work."""
    address = _get_busy_entry_address(state, key)
    if load_flag(address) == key:
        return False
    cast_to_pointer(address, np.int64)[0] = key
    return True


@inline
def clear_busy(state: _State, key: int) -> None:
    """Remove `key` from the busy table."""
    cast_to_pointer(_get_busy_entry_address(state, key), np.int64)[0] = 0
