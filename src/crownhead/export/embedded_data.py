"""The data of an exported engine: the shipped NNUE and tablebases, never the user's own."""

import struct
import zlib
from typing import Any, NamedTuple

from crownhead.endgame.format.files import (
    PACKAGED_DIRECTORY,
    PACKAGED_DTM_MAX_PIECES,
    TablebaseFile,
    get_file_path,
)
from crownhead.endgame.format.slices import list_materials
from crownhead.evaluation import Network
from crownhead.rules.ruleset import Rules

_MAGIC = b"CROWNDAT"
_VERSION = 1
# The magic, the version and the CRC-32 of the body, which is the NNUE workspace and then the tablebase files.
_HEADER = struct.Struct("<8sII")
_ALIGNMENT = 8


class EmbeddedTablebase(NamedTuple):
    offset: int  # in `EmbeddedData.content`
    table_count: int
    piece_count: int


class EmbeddedData(NamedTuple):
    content: bytes
    tablebases: list[EmbeddedTablebase]

    @property
    def header(self) -> bytes:
        """The header. The engine compiles it in, to reject the data file of another export."""
        return self.content[: _HEADER.size]


def build_embedded_data(rules: Rules, max_tablebase_bytes: float) -> EmbeddedData:
    """Pack the NNUE and the tablebases, up to the largest piece count that fits in `max_tablebase_bytes`.

    That limit applies to the compressed size. Only DTM tablebases are included, because winning from WDL
    alone needs `search.root_tablebase`, which is not exported.
    """
    workspace: Any = Network.default(rules.name).evaluator(rules.name).memory
    body = bytearray(workspace.tobytes())
    tablebases = []
    compressed_bytes = 0
    for piece_count in range(2, PACKAGED_DTM_MAX_PIECES + 1):
        materials = [
            material
            for material in list_materials(piece_count, piece_count, rules)
            if material.pieces == piece_count
        ]
        paths = [get_file_path(PACKAGED_DIRECTORY, rules, material.name) for material in materials]
        compressed_bytes += sum(len(zlib.compress(path.read_bytes())) for path in paths if path.exists())
        if compressed_bytes > max_tablebase_bytes or not all(path.exists() for path in paths):
            break
        for path in paths:
            body += bytes(-len(body) % _ALIGNMENT)
            table_count = len(TablebaseFile(path).records)
            tablebases.append(EmbeddedTablebase(_HEADER.size + len(body), table_count, piece_count))
            body += path.read_bytes()
    return EmbeddedData(_HEADER.pack(_MAGIC, _VERSION, zlib.crc32(body)) + body, tablebases)
