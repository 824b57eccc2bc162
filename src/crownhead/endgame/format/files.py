"""Tablebase files: one for each variant and material, and one for each slice of an unfinished material.

A file contains a `_HEADER`, a `TABLE_RECORD` for each table, then the streams, all little-endian. The header
and records are validated when the file is opened, and each part of a stream when it is read.
"""

import mmap
import os
import re
import struct
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead import storage
from crownhead.endgame.format.codec import is_stream_valid
from crownhead.endgame.format.records import TABLE_RECORD, TABLE_RECORD_V1
from crownhead.endgame.format.slices import Material, SideMaterial, Slice, count_indices
from crownhead.errors import FileError
from crownhead.jit import INT, cast_to_record, kernel
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, VARIANTS
from crownhead.storage import check_format_version

VERSION = 2
PACKAGED_DIRECTORY = Path(__file__).parents[1] / "data"
PACKAGED_DTM_MAX_PIECES = 4  # larger packaged tables store WDL only
_MAGIC = b"CROWNEDB"
# The fields are magic, version, CRC-32, file size, label and table count. The CRC covers the rest of the
# header and the records, and in format version 1 also the streams.
_HEADER = struct.Struct("<8sIIQ32sQ")
HEADER_BYTES = _HEADER.size
_CHECKSUM_START = 16
_MATERIAL_SUFFIX = re.compile(r"-[0-9].*")  # the part of a file name after the variant
# Smaller files are read whole: a mapping holds a file descriptor, and the limit can be as low as 256.
_MIN_MAPPED_BYTES = 1 << 18

_TABLE_BYTES = TABLE_RECORD.itemsize


@kernel(INT(INT, INT, INT))
def _find_corrupt_table(records: int, start_index: int, end_index: int) -> int:
    for table_index in range(start_index, end_index):
        address = records + table_index * _TABLE_BYTES
        table = cast_to_record(address, TABLE_RECORD)
        for stream in range(2):
            if table.sizes[stream] and not is_stream_valid(
                address + table.offsets[stream], table.sizes[stream], 1
            ):
                return table_index
    return end_index


class CorruptFileError(FileError):
    """A tablebase file is corrupt, and a new build may replace it."""

    cause = ""


class Table(NamedTuple):
    """The stored data for all positions with the side material `mover` to move against `other`."""

    mover: SideMaterial
    other: SideMaterial
    wdl_stream: bytes | memoryview
    distance_stream: bytes | memoryview
    counts: Sequence[int]
    longest_win: int


def get_file_path(directory: Path, rules: Rules, name: str) -> Path:
    return directory / f"{rules.name}-{name}.edb"


def get_slice_directory(directory: Path, rules: Rules, material: Material) -> Path:
    """Return the directory that stores the solved slices of `material` until they are merged."""
    return get_file_path(directory, rules, material.name).with_suffix(".slices")


def get_slice_path(directory: Path, rules: Rules, table_slice: Slice) -> Path:
    return get_file_path(get_slice_directory(directory, rules, table_slice.material), rules, table_slice.name)


class TablebaseFile:
    """An open tablebase file, which is memory-mapped if it is large."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._grid = VARIANTS.get(_MATERIAL_SUFFIX.sub("", path.stem), ENGLISH).grid
        try:
            with open(path, "rb") as file:
                self.size = os.fstat(file.fileno()).st_size
                self._memory: mmap.mmap | bytes = (
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                    if self.size >= _MIN_MAPPED_BYTES
                    else file.read()
                )
        except OSError as error:
            raise FileError(f"cannot read {path}: {error.strerror or error}") from error
        try:
            self.version, count = self._parse_header()
        except FileError:
            del self._memory  # Windows cannot replace a file that is still mapped
            raise
        self.records = np.frombuffer(self._memory, _get_record_dtype(self.version), count, _HEADER.size)

    @property
    def addresses(self) -> NDArray[np.int64]:
        """The memory address of each table record."""
        return self.records.ctypes.data + self.records.itemsize * np.arange(len(self.records))

    @property
    def has_distances(self) -> bool:
        return self.version == 1 or bool(self.records[0]["sizes"][1])

    def get_sides(self, table_index: int) -> tuple[SideMaterial, SideMaterial]:
        """Return the side materials of a table, with the side to move first."""
        record = self.records[table_index]
        return SideMaterial.from_code(int(record["mover"]), self._grid), SideMaterial.from_code(
            int(record["other"]), self._grid
        )

    def prepare_for_probing(self) -> None:
        """Validate an unmapped file in full, or disable OS read-ahead for a mapped file."""
        if isinstance(self._memory, bytes):
            self.check()
        elif hasattr(mmap, "MADV_RANDOM"):
            self._memory.madvise(mmap.MADV_RANDOM)

    def check(self, table_index: int | None = None) -> None:
        """Validate every block of one table, or of all tables, and raise `CorruptFileError` on failure."""
        start_index, end_index = (
            (0, len(self.records)) if table_index is None else (table_index, table_index + 1)
        )
        if (
            self.version > 1
            and (corrupt_index := _find_corrupt_table(self.records.ctypes.data, start_index, end_index))
            < end_index
        ):
            raise self.make_table_error(corrupt_index)

    def iter_tables(self) -> Iterator[Table]:
        for table_index, record in enumerate(self.records):
            starts = _HEADER.size + table_index * TABLE_RECORD.itemsize + record["offsets"]
            wdl_stream, distance_stream = (
                memoryview(self._memory)[start : start + size]
                for start, size in zip(starts, record["sizes"], strict=True)
            )
            counts = record["counts"].tolist()
            longest_win = int(record["longest_win"])
            yield Table(*self.get_sides(table_index), wdl_stream, distance_stream, counts, longest_win)

    def make_table_error(self, table_index: int) -> CorruptFileError:
        mover, other = self.get_sides(table_index)
        return self._make_corruption_error(f"a checksum is wrong in the table {mover.name}-{other.name}")

    def _parse_header(self) -> tuple[int, int]:
        if len(self._memory) < _HEADER.size:
            raise self._make_corruption_error(f"it is truncated to {len(self._memory)} bytes")
        magic, version, checksum, size, label, count = _HEADER.unpack(self._memory[: _HEADER.size])
        if magic != _MAGIC:
            raise self._make_corruption_error("it does not start with the tablebase magic number")
        if not version:
            raise self._make_corruption_error("its format version is 0")
        check_format_version(version, VERSION, self.path)
        if size != len(self._memory):
            raise self._make_corruption_error(f"it has {len(self._memory):,} bytes, and should have {size:,}")
        checksum_end = size if version == 1 else _HEADER.size + count * TABLE_RECORD.itemsize
        with memoryview(self._memory) as content:
            if zlib.crc32(content[_CHECKSUM_START:checksum_end]) != checksum:
                raise self._make_corruption_error("its checksum is wrong")
        stored_label = label.rstrip(b"\0").decode(errors="replace")
        if stored_label != self.path.stem:
            raise self._make_corruption_error(f"its header labels it {stored_label}")
        return version, count

    def _make_corruption_error(self, cause: str) -> CorruptFileError:
        remedy = (
            "Install Crownhead again"
            if self.path.parent == PACKAGED_DIRECTORY
            else "Delete it, or build it again"
        )
        error = CorruptFileError(f"{self.path} is damaged: {cause}. {remedy}")
        error.cause = cause
        return error


_open_files: weakref.WeakValueDictionary[tuple[object, ...], TablebaseFile] = weakref.WeakValueDictionary()


def open_shared_file(path: Path) -> TablebaseFile:
    """Open `path` for probing. The process shares one instance for as long as the file is unchanged."""
    try:
        status = path.stat()
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror or error}") from error
    key = path, status.st_ino, status.st_size, status.st_mtime_ns
    if not (file := _open_files.get(key)):
        file = TablebaseFile(path)
        file.prepare_for_probing()
        _open_files[key] = file
    return file


def write_tables(path: Path, get_tables: Callable[[], Iterable[Table]]) -> None:
    """Write a file atomically. `get_tables` is called twice, so one table at a time is in memory."""
    records = np.array(
        [
            (
                *(table.mover.code, table.other.code, table.other.placement_count, table.mover.width_bits),
                *(
                    count_indices(table.mover, table.other),
                    0,
                    (len(table.wdl_stream), len(table.distance_stream)),
                ),
                *(table.counts, table.longest_win),
            )
            for table in get_tables()
        ],
        TABLE_RECORD,
    )
    count = len(records)
    sizes = records["sizes"]
    ends = count * TABLE_RECORD.itemsize + sizes.cumsum().reshape(count, 2)
    records["offsets"] = ends - sizes - TABLE_RECORD.itemsize * np.arange(count)[:, None]

    def pack_header(checksum: int) -> bytes:
        size = _HEADER.size + int(ends[-1, -1])
        return _HEADER.pack(_MAGIC, VERSION, checksum, size, path.stem.encode(), count) + records.tobytes()

    with storage.atomic_write(path, binary=True) as file:
        file.write(pack_header(zlib.crc32(pack_header(0)[_CHECKSUM_START:])))
        for table in get_tables():
            file.writelines([table.wdl_stream, table.distance_stream])


def _get_record_dtype(version: int) -> np.dtype[np.void]:
    return TABLE_RECORD_V1 if version == 1 else TABLE_RECORD
