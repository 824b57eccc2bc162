"""The builtin kernels that write a FEN, and that read one in its plain form. See `jit.objects`.

Their context is a one-element tuple with the bytes of a `FenTables` record.
"""

from typing import Annotated, Protocol

import numpy as np

from crownhead.jit import cast_to_pointer, cast_to_record, inline, kernel, popcount
from crownhead.jit.objects import (
    BUILTIN,
    allocate_memory,
    clear_exception,
    create_str,
    free_memory,
    get_bytes_address,
    get_exception,
    get_none,
    get_str_length,
    get_tuple_item,
    get_utf8_address,
    raise_memory_error,
)
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.rules.bitboard import BLACK, TEN, WHITE, Position
from crownhead.rules.position_objects import create_position_tuple, read_position

_TABLE_LENGTH = len(TEN.squares) + 1
_MAX_TEXT_LENGTH = len("W:W:B") + len("K50,") * len(TEN.squares)
_B, _W, _K, _COLON, _COMMA, _HYPHEN, _ZERO, _NINE = b"BWK:,-09"


class FenTables(Protocol):
    """A variant's notation and its limits on a position. The arrays of squares are indexed from 1."""

    square_count: int
    is_algebraic: int
    max_pieces: int
    crowning_wins: int
    crowning_rows: Annotated[RecordArray, np.int64, 2]  # by side, and empty if men are not crowned
    bits: Annotated[RecordArray, np.int64, _TABLE_LENGTH]
    names: Annotated[RecordArray, np.uint8, (_TABLE_LENGTH, 2)]  # ASCII, padded with NUL
    squares_by_name: Annotated[RecordArray, np.uint8, (128, 128)]  # by both characters; 0 for no square


FEN_TABLES = create_dtype(FenTables)


@inline
def _get_tables(context: int) -> FenTables:
    tables: FenTables = cast_to_record(get_bytes_address(get_tuple_item(context, 0)), FEN_TABLES)
    return tables


@inline
def _read_character(address: int) -> int:
    return int(np.int64(cast_to_pointer(address, np.uint8)[0]))


@inline
def _write_character(address: int, character: int) -> int:
    cast_to_pointer(address, np.uint8)[0] = character
    return address + 1


@inline
def _write_pieces(tables: FenTables, cursor: int, letter: int, pieces: int, kings: int) -> int:
    """Write a field such as `:W18,K27` at the address `cursor`, and return the address after it."""
    cursor = _write_character(_write_character(cursor, _COLON), letter)
    for square in range(1, tables.square_count + 1):
        bit = tables.bits[square]
        if pieces & bit:
            pieces ^= bit
            if kings & bit:
                cursor = _write_character(cursor, _K)
            cursor = _write_character(cursor, tables.names[square, 0])
            if tables.names[square, 1]:
                cursor = _write_character(cursor, tables.names[square, 1])
            if pieces:
                cursor = _write_character(cursor, _COMMA)
    return cursor


@kernel(BUILTIN)
def format_position(context: int, arguments: int) -> int:
    """`(position) -> str`: the side to move and both lists of pieces."""
    own, opponent, kings, side = read_position(get_tuple_item(arguments, 0))
    if get_exception():
        return 0
    tables = _get_tables(context)
    start = allocate_memory(2 * _MAX_TEXT_LENGTH)  # enough even if the two bitboards overlap
    if not start:
        return raise_memory_error()
    cursor = _write_character(start, _W if side == WHITE else _B)
    cursor = _write_pieces(tables, cursor, _W, own if side == WHITE else opponent, kings)
    cursor = _write_pieces(tables, cursor, _B, opponent if side == WHITE else own, kings)
    text = create_str(start, cursor - start)
    free_memory(start)
    return text


@inline
def _read_square(tables: FenTables, cursor: int) -> tuple[int, int]:
    """Return the square named at the address `cursor`, or 0, and the address after its name."""
    first = _read_character(cursor)
    if not 0 < first < 128:
        return 0, cursor
    second = _read_character(cursor + 1)
    if _ZERO <= second <= _NINE:
        return int(np.int64(tables.squares_by_name[first, second])), cursor + 2
    return int(np.int64(tables.squares_by_name[first, 0])), cursor + 1


@inline
def _read_pieces(tables: FenTables, cursor: int) -> tuple[int, int, int]:
    """Return the pieces and the kings listed at `cursor`, and the address after them, or 0 on failure."""
    pieces = 0
    kings = 0
    has_next = _read_character(cursor) != 0 and _read_character(cursor) != _COLON
    while has_next:
        is_king = _read_character(cursor) == _K
        first, cursor = _read_square(tables, cursor + is_king)
        last = first
        if _read_character(cursor) == _HYPHEN and not tables.is_algebraic:
            last, cursor = _read_square(tables, cursor + 1)
        if not 0 < first <= last:
            return 0, 0, 0
        for square in range(first, last + 1):
            bit = tables.bits[square]
            if pieces & bit:
                return 0, 0, 0
            pieces |= bit
            kings |= bit if is_king else 0
        has_next = _read_character(cursor) == _COMMA
        cursor += has_next
    return pieces, kings, cursor


@kernel(BUILTIN)
def parse_plain_position(context: int, arguments: int) -> int:
    """`(text) -> position`, or `None` unless `text` is a valid FEN in the form `W:W31-33,K50:B1,2`.

    Either side may be listed first. `fen.parse_fen` handles every other form, and explains every error.
    """
    text = get_tuple_item(arguments, 0)
    start = get_utf8_address(text, 0) if text else 0
    if not start:
        clear_exception()
        return get_none()
    tables = _get_tables(context)
    turn_letter = _read_character(start)
    if turn_letter != _B and turn_letter != _W:
        return get_none()
    turn = WHITE if turn_letter == _W else BLACK
    own = 0
    opponent = 0
    kings = 0
    previous_letter = 0
    cursor = start + 1
    for _ in range(2):
        letter = _read_character(cursor + 1) if _read_character(cursor) == _COLON else 0
        if (letter != _B and letter != _W) or letter == previous_letter:
            return get_none()
        previous_letter = letter
        pieces, side_kings, cursor = _read_pieces(tables, cursor + 2)
        uncrowned = pieces & ~side_kings & tables.crowning_rows[WHITE if letter == _W else BLACK]
        if not cursor or uncrowned or popcount(pieces) > tables.max_pieces:
            return get_none()
        kings |= side_kings
        own |= pieces if letter == turn_letter else 0
        opponent |= 0 if letter == turn_letter else pieces
    is_valid = own | opponent and not own & opponent and not (tables.crowning_wins and own & kings)
    if not is_valid or cursor - start != get_str_length(text):
        return get_none()
    return create_position_tuple(Position(own, opponent, kings, turn))
