"""A least-recently-used (LRU) cache with a capacity in bytes, for decoded tables."""

import contextlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Protocol


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


class LruCache:
    """A thread-safe LRU cache of items whose `nbytes` sum to at most `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._free_bytes = capacity
        self._items: OrderedDict[Hashable, Any] = OrderedDict()
        self._key_locks: dict[Hashable, threading.Lock] = {}
        self._lock = threading.RLock()

    def get[Item: Sized](self, key: Hashable, create_item: Callable[[], Item]) -> Item:
        """Return the item for `key`, calling `create_item` on a miss. Other callers for `key` block."""
        with self._key_locks.setdefault(key, threading.Lock()):
            with self._lock:
                if key in self._items:
                    self._items.move_to_end(key)
                    return self._items[key]  # type: ignore[no-any-return]
            item = create_item()
            self.put(key, item)
            return item

    def put(self, key: Hashable, item: Sized) -> None:
        with self._lock:
            self.pop(key)
            self._items[key] = item
            self._allocate(item.nbytes)

    def pop(self, key: Hashable) -> Any:
        """Remove and return the item for `key`, or return None if it is not cached."""
        with self._lock:
            item = self._items.pop(key, None)
            self._free_bytes += 0 if item is None else item.nbytes
            return item

    @contextlib.contextmanager
    def reserve(self, byte_count: int) -> Iterator[None]:
        """Reduce the capacity by `byte_count` for the duration of the context."""
        self._allocate(byte_count)
        try:
            yield
        finally:
            self._allocate(-byte_count)

    def _allocate(self, byte_count: int) -> None:
        with self._lock:
            self._free_bytes -= byte_count
            while self._free_bytes < 0 and self._items:
                self.pop(next(iter(self._items)))
