"""Kernels that write self-play records."""

from crownhead.jit import inline
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import GRID
from crownhead.training.nnue.records import Record, Records, create_record_dtype

RECORD = create_record_dtype(GRID)
DECISIVE_SCORE = 350  # A game that ends with a score of this magnitude is recorded as won.
_BOARD_SIZE = GRID.size


@inline
def _remove_ghost_bits(bitboard: int) -> int:
    """Return `bitboard` without the ghost bit that follows each pair of rows."""
    mask = 0
    for row_pair in range(_BOARD_SIZE // 2):
        mask |= bitboard >> row_pair & (1 << _BOARD_SIZE) - 1 << row_pair * _BOARD_SIZE
    return mask


@inline
def write_record(record: Record, position: Position, score: int, has_jump: bool, is_random: bool) -> None:
    black, white = (position.opponent, position.own) if position.side else (position.own, position.opponent)
    record.black = _remove_ghost_bits(black)
    record.white = _remove_ghost_bits(white)
    record.kings = _remove_ghost_bits(position.kings)
    record.score = score
    record.turn = position.side
    record.jump = has_jump
    record.random = is_random
    record.last = False


@inline
def finalize_game(records: Records, start: int, end: int) -> None:
    """Set the result of the game in `records[start:end]` from its last score, and mark its last record."""
    score = records[end - 1].score
    result = 0 if abs(score) < DECISIVE_SCORE else 1 if score > 0 else -1
    for index in range(start, end):
        records[index].result = result if (end - index) % 2 else -result
    records[end - 1].last = True
