"""The default book of a variant: the shipped book, extended by the user's files in the data directory."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

from crownhead.book.book_file import BookFile, Entries, Entry, Extension, write_book
from crownhead.book.graph import BookGraph
from crownhead.rules import Variant
from crownhead.storage import StrPath, get_data_directory

_SHIPPED_DIRECTORY = Path(__file__).parent / "data"
# Version 1 stored the user's book under this name. It is read for its own variant, and never written.
_VERSION_1_NAME = "book.json"


class LayeredBook:
    """The union of `files`, which are books for `variant`. Each extends those before it.

    The last file normally stores the backed-up values of the union, so it is read lazily. If an earlier file
    has changed since then, as after an upgrade, all files are merged in memory instead.
    """

    def __init__(self, variant: Variant, files: Sequence[BookFile]) -> None:
        self.files = files
        self._merged_entries: Entries | None = None
        extension = files[-1].extension if files else None
        if len(files) < 2:
            self.position_count = sum(file.position_count for file in files)
        elif extension and extension.base_digest == join_digests(files[:-1]):
            self.position_count = extension.total_position_count
        else:
            self._merged_entries = merge_books(variant, files).entries
            self.position_count = len(self._merged_entries)

    def get_entry(self, fen: str) -> Entry | None:
        if self._merged_entries is not None:
            return self._merged_entries.get(fen)
        return next(filter(None, (file.get_entry(fen) for file in reversed(self.files))), None)


def get_shipped_book_path(variant: Variant) -> Path:
    """Return the path of the shipped book of `variant`, which may not exist."""
    return _SHIPPED_DIRECTORY / f"{variant}.book"


def get_user_book_path(variant: Variant) -> Path:
    return get_data_directory() / "books" / f"{variant}.book"


def open_book_file(path: StrPath) -> BookFile:
    """Return `BookFile(path)`, cached until the file's modification time or size changes."""
    try:
        status = os.stat(path)
    except OSError:
        return BookFile(path)  # This raises a `FileError` that names the cause.
    return _open_revision(os.path.abspath(path), status.st_mtime_ns, status.st_size)


def open_base_files(variant: Variant) -> list[BookFile]:
    """Return the books that the user's book of `variant` extends."""
    paths = [get_shipped_book_path(variant), get_data_directory() / _VERSION_1_NAME]
    files = [open_book_file(path) for path in paths if os.path.isfile(path)]
    return [file for file in files if file.variant == variant]


def open_default_files(variant: Variant) -> list[BookFile]:
    """Return the layers of the default book of `variant`, lowest first."""
    path = get_user_book_path(variant)
    user_files = [open_book_file(path).check_variant(variant)] if os.path.isfile(path) else []
    return open_base_files(variant) + user_files


def load_default_book(variant: Variant) -> LayeredBook:
    """Return the default book of `variant`, cached until one of its files changes."""
    return _create_layered_book(variant, tuple(open_default_files(variant)))


def merge_books(variant: Variant, files: Sequence[BookFile]) -> BookGraph:
    """Return the union of `files`, with its values backed up."""
    graph = BookGraph(variant)
    for file in files:
        graph.merge_file(file.check_variant(variant))
    graph.propagate_values()
    return graph


def write_extension(path: StrPath, graph: BookGraph, base_files: Sequence[BookFile]) -> None:
    """Write the entries of `graph` that differ from those of `base_files`."""
    base_entries = {fen: entry for file in base_files for fen, entry in file.read_entries().items()}
    entries = {fen: entry for fen, entry in graph.entries.items() if entry != base_entries.get(fen)}
    extension = Extension(join_digests(base_files), len(graph.entries)) if base_files else None
    write_book(path, graph.variant, entries, extension)


def join_digests(files: Sequence[BookFile]) -> str:
    return "+".join(file.digest for file in files)


@functools.lru_cache(maxsize=16)
def _open_revision(path: str, *_cache_key: int) -> BookFile:
    return BookFile(path)


_create_layered_book = functools.lru_cache(maxsize=8)(LayeredBook)
