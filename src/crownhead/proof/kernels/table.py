"""The lock-free hash table of entries. It uses linear probing, and only `insert_entries` discards any.

A slot is two words: a position's key, then its entry.
"""

import numpy as np
from numpy.typing import NDArray

from crownhead.jit import INT, get_array_type, inline, kernel, load_flag, prefetch, shift_right
from crownhead.jit.atomics import compare_and_swap
from crownhead.proof.kernels.entries import DISPROVEN, LONG_SEARCH, MISSING, PROVEN, SOLVED, set_pass_number

SLOT_BYTES = 16
ENTRY_OFFSET = 8
MAX_SLOT_COUNT = 1 << 31
_MAX_PROBES = 4096  # the host keeps the load far too low to reach this


@inline
def _get_first_index(key: int, slot_count: int) -> int:
    return int(shift_right(key, 32) * slot_count >> 32)


@inline
def prefetch_slot(table_address: int, slot_count: int, key: int) -> None:
    prefetch(table_address + _get_first_index(key, slot_count) * SLOT_BYTES)


@inline
def find_slot(table_address: int, slot_count: int, key: int, inserts: bool) -> int:
    """Return the address of the entry for the odd `key`, or 0. With `inserts`, add a missing key."""
    index = _get_first_index(key, slot_count)
    for _ in range(_MAX_PROBES):
        address = table_address + index * SLOT_BYTES
        stored_key = load_flag(address)
        if not stored_key:
            if not inserts:
                break
            stored_key = compare_and_swap(address, 0, key) or key
        if stored_key == key:
            return address + ENTRY_OFFSET
        index = index + 1 if index + 1 < slot_count else 0
    return 0


@inline
def load_entry(table_address: int, slot_count: int, key: int) -> int:
    """Return the entry for `key`, or `MISSING`."""
    address = find_slot(table_address, slot_count, key, False)
    return int(load_flag(address)) if address else MISSING


@inline
def is_retraction(previous: int, entry: int, retracts: bool) -> bool:
    """Return whether `previous` is a disproof that `entry` replaces.

    A disproof may rest on a repetition, so a proof replaces it, and with `retracts` an unsolved entry does.
    """
    return bool(previous & DISPROVEN and (entry & PROVEN or (retracts and not entry & SOLVED)))


@inline
def update_entry(address: int, entry: int, retracts: bool) -> int:
    """Write `entry` at `address` unless a solved one stays there, and return the previous entry."""
    while True:
        previous = int(load_flag(address))
        if previous & SOLVED and not is_retraction(previous, entry, retracts):
            return previous
        if compare_and_swap(address, previous, entry) == previous:
            return previous


@kernel(INT(INT, INT, get_array_type(np.int64, 2), INT))
def insert_entries(table_address: int, slot_count: int, slots: NDArray[np.int64], prunes: int) -> int:
    """Insert `slots`, and return the number inserted. With `prunes`, omit entries that are cheap to redo."""
    insert_count = 0
    for index in range(len(slots)):
        entry = slots[index, 1]
        if entry & (SOLVED | LONG_SEARCH) or (entry and not prunes):
            address = find_slot(table_address, slot_count, slots[index, 0], True)
            insert_count += address != 0 and update_entry(address, entry, False) == MISSING
    return insert_count


@kernel(INT(INT, INT, INT, INT))
def mark_root(table_address: int, slot_count: int, key: int, pass_number: int) -> int:
    """Return the entry for `key`, or `MISSING`. If it is solved, mark it as visited by `pass_number`."""
    entry = load_entry(table_address, slot_count, key)
    if entry & SOLVED:
        address = find_slot(table_address, slot_count, key, False)
        compare_and_swap(address, entry, set_pass_number(entry, pass_number))
    return entry
