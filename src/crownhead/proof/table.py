"""`ProofTable`: the host's side of the hash table, which grows on demand."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from crownhead.jit import allocate_aligned
from crownhead.proof.kernels.table import MAX_SLOT_COUNT, SLOT_BYTES, insert_entries

type Slots = NDArray[np.int64]  # rows of a key and an entry

_INITIAL_SLOT_COUNT = 1 << 14
_GROWTH_FACTOR = 3
_MAX_LOAD = 0.8
_MAX_LOAD_BEFORE_GROWTH = 0.55
_MAX_LOAD_AFTER_PRUNING = 0.7
_CHUNK_SLOTS = 1 << 18


class ProofTable:
    """A hash table of at most `max_bytes`. Resizing it briefly takes twice that."""

    def __init__(self, max_bytes: int) -> None:
        self._max_slot_count = min(max_bytes // SLOT_BYTES, MAX_SLOT_COUNT)
        self.slots = _allocate_slots(min(_INITIAL_SLOT_COUNT, self._max_slot_count))
        self.entry_count = 0

    @property
    def free_count(self) -> int:
        """The number of entries that may be inserted before the next call of `make_room`."""
        return int(_MAX_LOAD * len(self.slots)) - self.entry_count

    def make_room(self) -> bool:
        """Grow a crowded table, or prune one that cannot grow. Return False if it is still full."""
        slot_count = len(self.slots)
        if slot_count < self._max_slot_count:
            if self.entry_count > _MAX_LOAD_BEFORE_GROWTH * slot_count:
                self._rebuild(_GROWTH_FACTOR * slot_count, prunes=False)
        elif self.entry_count > (_MAX_LOAD + _MAX_LOAD_AFTER_PRUNING) / 2 * slot_count:
            self._rebuild(slot_count, prunes=True)
            return self.entry_count <= _MAX_LOAD_AFTER_PRUNING * slot_count
        return True

    def insert_slots(self, slots: Slots) -> None:
        self.entry_count += insert_entries(self.slots.ctypes.data, len(self.slots), slots, False)

    def iterate_chunks(self) -> Iterator[Slots]:
        """Yield the occupied slots, a few megabytes at a time."""
        for start in range(0, len(self.slots), _CHUNK_SLOTS):
            chunk = self.slots[start : start + _CHUNK_SLOTS]
            yield chunk.compress(chunk[:, 1] != 0, axis=0)

    def load_chunks(self, chunks: Iterable[Slots], entry_count: int) -> bool:
        """Insert `entry_count` saved entries. Return False, and insert none, if they do not fit."""
        if entry_count > _MAX_LOAD * self._max_slot_count:
            return False
        self._rebuild(max(2 * entry_count, len(self.slots)), prunes=False)
        for chunk in chunks:
            self.insert_slots(chunk)
        return True

    def _rebuild(self, slot_count: int, *, prunes: bool) -> None:
        slots = _allocate_slots(min(slot_count, self._max_slot_count))
        self.entry_count = insert_entries(slots.ctypes.data, len(slots), self.slots, prunes)
        self.slots = slots


def _allocate_slots(slot_count: int) -> Slots:
    return allocate_aligned(2 * slot_count, np.int64).reshape(slot_count, 2)
