"""The data directory, and the file reading, locking and atomic writing that all packages share."""

from crownhead.storage.paths import StrPath, get_data_directory
from crownhead.storage.reading import decode_blocks, read_bytes, read_text
from crownhead.storage.versions import check_format_version
from crownhead.storage.writing import append_text, atomic_write, check_no_overwrite, lock_directory, lock_file

__all__ = [
    "StrPath",
    "append_text",
    "atomic_write",
    "check_format_version",
    "check_no_overwrite",
    "decode_blocks",
    "get_data_directory",
    "lock_directory",
    "lock_file",
    "read_bytes",
    "read_text",
]
