"""The kernel that replays packed lines and tests each position against a pattern."""

from typing import Any

from crownhead.formats.pdn.pattern_layout import HEADER_LENGTH, NO_MATCH, PATTERN_ROW
from crownhead.jit import INT, VOID, get_array_type, inline, kernel, popcount
from crownhead.rules.bitboard import BLACK, Position
from crownhead.rules.movegen import MOVE_LIST, apply_move


@inline
def _match_material(pieces: int, kings: int, minimum: Any, maximum: Any) -> bool:
    piece_count = popcount(pieces)
    king_count = popcount(pieces & kings)
    return bool(
        minimum[0] <= piece_count <= maximum[0]
        and minimum[1] <= piece_count - king_count <= maximum[1]
        and minimum[2] <= king_count <= maximum[2]
    )


@inline
def _match_position(position: Position, row: Any) -> bool:
    black = position.own if position.side == BLACK else position.opponent
    white = position.opponent if position.side == BLACK else position.own
    mismatches = (
        row.black & ~black
        | row.white & ~white
        | (row.black | row.white) & (row.kings ^ position.kings)
        | row.empty & (black | white)
    )
    if mismatches or position.side == row.excluded_side:
        return False
    if not _match_material(black, position.kings, row.black_minimum, row.black_maximum):
        return False
    return _match_material(white, position.kings, row.white_minimum, row.white_maximum)


@inline
def _find_first_ply(words: Any, start: int, end: int, crowning_mask: int, rows: Any) -> int:
    position = Position(words[start], words[start + 1], words[start + 2], words[start + 3])
    ply_count = end - start - HEADER_LENGTH
    for ply in range(ply_count + 1):
        for row_index in range(len(rows)):
            if _match_position(position, rows[row_index]):
                return ply
        if ply < ply_count:
            position = apply_move(position, words[start + HEADER_LENGTH + ply], crowning_mask)
    return NO_MATCH


@kernel(VOID(MOVE_LIST, MOVE_LIST, INT, get_array_type(PATTERN_ROW), MOVE_LIST))
def scan_lines(words: Any, lengths: Any, crowning_mask: int, rows: Any, plies: Any) -> None:
    """Set `plies[index]` to the first ply at which line `index` matches any of `rows`, or to `NO_MATCH`.

    `words` is the concatenation of the packed lines, and `lengths` has the number of words in each.
    """
    start = 0
    for index in range(len(lengths)):
        plies[index] = _find_first_ply(words, start, start + lengths[index], crowning_mask, rows)
        start += lengths[index]
