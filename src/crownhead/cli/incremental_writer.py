"""An output file that a long-running command extends one result at a time."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from crownhead.storage import append_text, atomic_write
from crownhead.storage.journal import Journal
from crownhead.storage.paths import is_device


class IncrementalWriter:
    """Appends to a file and records its digest in a journal. The first `write` replaces the old content."""

    def __init__(self, path: Path, journal: Journal, stream: IO[str] | None, header: str) -> None:
        self._path = path
        self._journal = journal
        self._stream = stream
        self._content_hash = hashlib.sha256(header.encode(errors="replace"))
        self._pending_header: str | None = header  # None after the first write

    def write(self, text: str) -> None:
        self._content_hash.update(text.encode(errors="replace"))
        self._journal.register_output(self._content_hash.hexdigest())
        if self._stream:
            self._stream.write((self._pending_header or "") + text)
        elif self._pending_header is None:
            append_text(self._path, text)
        else:
            with atomic_write(self._path) as file:
                file.write(self._pending_header + text)
        self._pending_header = None


@contextlib.contextmanager
def open_incremental_writer(
    path: Path, journal: Journal, *, header: str = "", replace_on_close: bool = False
) -> Iterator[IncrementalWriter]:
    """Yield a writer for `path`, which the caller has locked.

    Set `replace_on_close` if `path` is also the command's input.
    """
    with atomic_write(path) if replace_on_close or is_device(path) else contextlib.nullcontext() as stream:
        yield IncrementalWriter(path, journal, stream, header)
