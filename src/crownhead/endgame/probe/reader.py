"""The probe context that gives kernels access to a set of open files."""

import threading
from collections.abc import Sequence

import numpy as np

from crownhead.endgame.format.dimensions import SIDE_CODE_COUNT
from crownhead.endgame.format.files import TablebaseFile
from crownhead.endgame.format.records import (
    DIRECTORY_ENTRY,
    PAGE_BITS,
    PAGE_CACHE_BITS,
    PROBE_CONTEXT,
    VALUE_CACHE_BITS,
)
from crownhead.endgame.format.slices import Slice
from crownhead.endgame.kernel_modules import LookupKernels
from crownhead.rules.compiled import kernels_for
from crownhead.rules.ruleset import Rules

_thread_local = threading.local()


class TablebaseReader:
    """The owner of a `PROBE_CONTEXT`, whose address `context` is valid for the lifetime of this object.

    If two files contain a table, the later file takes precedence. A reader is thread-safe unless `cached` is
    set, which enables a page cache for scans over adjacent indices. Each thread has one page cache, and a new
    cached reader invalidates the thread's previous one.
    """

    def __init__(self, rules: Rules, files: Sequence[TablebaseFile], *, cached: bool = False) -> None:
        self.rules = rules
        self.files = list(files)
        self.lookup = kernels_for(rules, LookupKernels)
        self._directory = np.zeros((SIDE_CODE_COUNT, SIDE_CODE_COUNT), DIRECTORY_ENTRY)
        for file in self.files:
            side_codes = file.records["mover"], file.records["other"]
            self._directory["record"][side_codes] = file.addresses
            self._directory["is_version_1"][side_codes] = file.version == 1
        self.max_pieces = max((Slice(*file.get_sides(0)).pieces for file in self.files), default=1)
        """The largest piece count of any table."""
        self._value_cache = np.zeros(1 << VALUE_CACHE_BITS, np.int64)
        self._context = np.zeros(1, PROBE_CONTEXT)
        addresses = self._directory.ctypes.data, self._value_cache.ctypes.data
        self._context[0] = rules.crowning_mask, self.max_pieces, *addresses, 0, 0, 0
        if cached:
            if not hasattr(_thread_local, "cache"):
                _thread_local.cache = np.empty((8 + (1 << PAGE_BITS)) << PAGE_CACHE_BITS, np.uint8)
            self._page_cache = _thread_local.cache
            keys, pages = np.split(self._page_cache, [8 << PAGE_CACHE_BITS])
            keys.fill(0)
            self._context["page_keys"] = keys.ctypes.data
            self._context["pages"] = pages.ctypes.data
        self.context: int = self._context.ctypes.data

    def raise_if_corrupt(self) -> None:
        """Raise `CorruptFileError` if a kernel read a corrupt block, which kernels report as a miss."""
        if record := int(self._context["corrupt_record"][0]):
            for file in self.files:
                for table_index in np.flatnonzero(file.addresses == record).tolist():
                    raise file.make_table_error(table_index)
