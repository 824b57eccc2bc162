"""The book file. Version 2 is a ZIP archive of JSON blocks, which are decoded when they are first probed.

The member `index.json` has the header and the first FEN of each block. Block `N.json` maps each FEN, in
sorted order, to `[{move: value}, nodes]`. Version 1 is one JSON object, and has no node counts.
"""

import bisect
import functools
import hashlib
import io
import itertools
import json
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from crownhead import storage
from crownhead.errors import FileError
from crownhead.rules import Variant
from crownhead.rules.variants import VARIANTS

UNKNOWN_NODES = 0
_FORMAT = "crownhead-book"
_VERSION = 2
_INDEX_MEMBER = "index.json"
_ZIP_MAGIC = b"PK\3\4"
_BLOCK_POSITIONS = 256
_MAX_FILE_BYTES = 256 << 20
_MAX_MEMBER_BYTES = 16 << 20


class Entry(NamedTuple):
    """A position's record. It is never modified, so that books can share it."""

    values: dict[str, int]
    """The values of some of its moves, in hundredths of a man for the side to move."""
    nodes: int
    """The search effort, or `UNKNOWN_NODES`."""


type Entries = dict[str, Entry]  # by FEN


class Extension(NamedTuple):
    """The header field of a file that stores only its differences from other books."""

    base_digest: str
    total_position_count: int


class BookFile:
    """The book at `path`. Moves are checked for legality only when they are probed.

    The file is read into memory and not mapped, because Windows cannot replace a mapped file.
    """

    def __init__(self, path: storage.StrPath, content: bytes | None = None) -> None:
        self.path = path
        self._content = storage.read_bytes(path, max_bytes=_MAX_FILE_BYTES) if content is None else content
        self._blocks: dict[int, Entries] = {}
        self.extension: Extension | None = None
        is_archive = self._content.startswith(_ZIP_MAGIC)
        header = self._read_member(_INDEX_MEMBER) if is_archive else self._parse_version_1()
        if not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise FileError(f'{path} is not an opening book: its "format" is not "{_FORMAT}"')
        storage.check_format_version(header.get("version"), _VERSION, path)
        if header.get("variant") not in list(VARIANTS):
            raise FileError(f'{path} is damaged: it needs a known "variant", got {header.get("variant")!r}')
        self.variant: Variant = header["variant"]
        match header:
            case {"version": 1, "positions": dict(positions)}:
                records = {fen: [values, UNKNOWN_NODES] for fen, values in positions.items()}
                self._blocks[0] = self._parse_block(records)
                self._first_fens = [""]
                self.position_count = len(positions)
            case {"position_count": int(count), "first_fens": list(fens)} if is_archive:
                self._first_fens = list(map(str, fens))
                self.position_count = count
            case _:
                raise FileError(f'{path} is damaged: it has no "positions" object or block index')
        match header.get("extension"):
            case [str(base_digest), int(total_position_count)]:
                self.extension = Extension(base_digest, total_position_count)

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the file's content."""
        return hashlib.sha256(self._content).hexdigest()[:16]

    def check_variant(self, variant: Variant) -> Self:
        """Return the file, or raise `FileError` if it is not a book for `variant`."""
        if variant != self.variant:
            raise FileError(f"{self.path} is a book for {self.variant}, not for {variant}")
        return self

    def get_entry(self, fen: str) -> Entry | None:
        block_index = bisect.bisect_right(self._first_fens, fen) - 1
        return self._load_block(block_index).get(fen) if block_index >= 0 else None

    def read_entries(self) -> Entries:
        """Return a new dictionary of all entries."""
        blocks = map(self._load_block, range(len(self._first_fens)))
        return {fen: entry for block in blocks for fen, entry in block.items()}

    @functools.cached_property
    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self._content))

    def _load_block(self, index: int) -> Entries:
        if index not in self._blocks:
            self._blocks[index] = self._parse_block(self._read_member(f"{index}.json"))
        return self._blocks[index]

    def _read_member(self, name: str) -> Any:
        try:
            if self._archive.getinfo(name).file_size > _MAX_MEMBER_BYTES:
                raise ValueError(f"{name} exceeds the limit of {_MAX_MEMBER_BYTES:,} bytes")
            return json.loads(self._archive.read(name))
        except Exception as error:  # corrupt data can raise any exception type
            raise FileError(f"{self.path} is damaged, or is not an opening book: {error}") from None

    def _parse_version_1(self) -> Any:
        try:
            blocks = storage.decode_blocks(io.BytesIO(self._content), None, on_guess=lambda _: None)
            return json.loads("".join(blocks))
        except (FileError, ValueError, RecursionError) as error:
            raise FileError(f"{self.path} is not an opening book: {error}") from None

    def _parse_block(self, records: Any) -> Entries:
        if not isinstance(records, dict):
            raise FileError(f"{self.path} is damaged: a block must be a JSON object")
        entries = {}
        for fen, record in records.items():
            match record:
                case [dict(values), int(nodes)] if set(map(type, values.values())) == {int}:
                    entries[fen] = Entry(values, nodes)
                case _:
                    raise FileError(
                        f"{self.path} is damaged: {fen} must map one or more moves to integer values"
                    )
        return entries

    def __reduce__(self) -> tuple[Any, ...]:
        return BookFile, (self.path, self._content)


def write_book(
    path: storage.StrPath, variant: Variant, entries: Mapping[str, Entry], extension: Extension | None = None
) -> None:
    blocks = list(itertools.batched(sorted(entries.items()), _BLOCK_POSITIONS, strict=False))
    index = {
        "format": _FORMAT,
        "version": _VERSION,
        "variant": variant,
        "position_count": len(entries),
        "extension": extension,
        "first_fens": [block[0][0] for block in blocks],
    }
    members = {_INDEX_MEMBER: index} | {f"{number}.json": dict(block) for number, block in enumerate(blocks)}
    with storage.atomic_write(path, binary=True) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            # A `ZipInfo` has a constant date, so equal books have equal digests.
            text = json.dumps(content, separators=(",", ":"))
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
