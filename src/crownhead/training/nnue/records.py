"""Self-play data: one record per move, stored in compressed NumPy files."""

from pathlib import Path
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from crownhead.errors import FileError
from crownhead.jit.records import create_dtype
from crownhead.rules import Board, Variant
from crownhead.rules.bitboard import EIGHT, Grid, Position
from crownhead.rules.board import create_board
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, get_rules
from crownhead.storage import StrPath, atomic_write, check_format_version
from crownhead.storage.arrays import read_arrays

_VERSION = 2  # Version 1 stores no variant, and is for English checkers.
_MAX_FILE_BYTES = 1 << 30
_PIECE_FIELDS = ("black", "white", "kings")

Records = NDArray[Any]


class Record(Protocol):
    """One position. In a piece mask, square n is bit n - 1. Scores and results are for the side to move."""

    black: Annotated[int, "<u4"]
    white: Annotated[int, "<u4"]
    kings: Annotated[int, "<u4"]
    score: Annotated[int, "<i2"]  # The search score in hundredths of a man. Beyond 20,000 it is proven.
    turn: Annotated[int, "u1"]  # 0 for Black, and 1 for White.
    result: Annotated[int, "i1"]  # 1, 0 or -1.
    jump: Annotated[bool, "?"]  # The side to move had to jump.
    random: Annotated[bool, "?"]  # The move played was not the search's best move.
    last: Annotated[bool, "?"]  # This is the last record of its game.


RECORD = create_dtype(Record, align=False)


def create_record_dtype(grid: Grid) -> np.dtype[Any]:
    """Return the dtype of a `Record` on `grid`. The 10x10 board needs 64-bit piece masks."""
    if grid is EIGHT:
        return RECORD
    return np.dtype([(name, "<u8" if name in _PIECE_FIELDS else RECORD[name]) for name in RECORD.names or ()])


def write_records(path: StrPath, records: Records, rules: Rules) -> None:
    # Stored column by column, the data compresses to less than half its size.
    columns = {name: records[name] for name in RECORD.names or ()}
    with atomic_write(path, binary=True) as file:
        np.savez_compressed(
            file, allow_pickle=False, selfplay_version=_VERSION, variant=rules.name, **columns
        )


def read_selfplay(path: StrPath) -> Records:
    """Return self-play records as a NumPy structured array, in playing order.

    Args:
        path: A data file, or a directory that is searched recursively for `games-*.npz`.
    """
    if Path(path).is_dir():
        files = sorted(Path(path).rglob("games-*.npz"))
        if not files:
            raise FileError(f"{path} contains no self-play data")
        return np.concatenate([read_selfplay(file) for file in files])
    try:
        columns = read_arrays(path, max_bytes=_MAX_FILE_BYTES)
        check_format_version(int(columns["selfplay_version"]), _VERSION, path)
        grid = get_rules(str(columns.get("variant", ENGLISH.name))).grid
        records = np.empty(len(columns["score"]), create_record_dtype(grid))
        for name in RECORD.names or ():
            records[name] = columns[name]
    except (ValueError, TypeError, KeyError) as error:
        raise FileError(f"{path} is not self-play data, or is damaged: {error}") from None
    return records


def board_of(record: Any, variant: Variant = "english") -> Board:
    """Return the position of `record`, an element of `read_selfplay`'s result, as a board of `variant`."""
    rules = get_rules(variant)
    grid = rules.grid
    black, white, kings = (
        grid.create_mask(square for square in grid.squares if int(record[name]) >> (square - 1) & 1)
        for name in _PIECE_FIELDS
    )
    position = Position(white, black, kings, 1) if record["turn"] else Position(black, white, kings, 0)
    return create_board(position, rules)
