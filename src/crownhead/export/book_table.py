"""The opening book of an exported engine: the playable moves of the shipped book, never the user's own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.book.book import Book, compute_move_weights
from crownhead.book.book_file import BookFile
from crownhead.book.default_book import get_shipped_book_path, merge_books
from crownhead.rules import Board
from crownhead.rules.board import get_board_position
from crownhead.rules.hashing import hash_position_unpacked
from crownhead.rules.ruleset import Rules
from crownhead.training.book.roots import create_ballot_roots

# `key` is the position's hash, and `move_rank` the number of its distinct move codes below this move's.
ROW = np.dtype([("key", np.int64), ("move_rank", np.uint8), ("value", np.int16), ("weight", np.uint16)])
_WEIGHT_SCALE = 1 << 15  # the fixed-point scale of a weight, which is at most 1
_MAX_TABLE_BYTES = 300_000  # this limits the download time on a phone


def build_book_table(rules: Rules, max_bytes: int = _MAX_TABLE_BYTES) -> NDArray[Any]:
    """Return a `ROW` for each playable move. The rows of one position are adjacent.

    If they exceed `max_bytes`, the positions that games are least likely to reach are omitted.
    """
    path = get_shipped_book_path(rules.name)
    if not path.exists():
        return np.zeros(0, ROW)
    book = Book(path)
    graph = merge_books(rules.name, [BookFile(path)])
    roots = create_ballot_roots(rules.name)
    priorities = graph.compute_priorities(roots)
    rows: list[tuple[int, int, int, int]] = []
    for fen in sorted(graph.entries, key=lambda fen: (fen not in roots, -priorities.get(fen, 0))):
        position_rows = _create_rows(book, Board(fen, rules.name))
        if (len(rows) + len(position_rows)) * ROW.itemsize > max_bytes:
            break
        rows += position_rows
    return np.array(rows, ROW)


def _create_rows(book: Book, board: Board) -> list[tuple[int, int, int, int]]:
    codes = sorted({move.code for move in board.legal_moves})
    if len(codes) == 1:  # The engine plays a forced move at once without a book.
        return []
    key = hash_position_unpacked(*get_board_position(board))
    values = book.moves(board)
    return [
        (key, codes.index(move.code), values[move], round(weight * _WEIGHT_SCALE))
        for move, weight in compute_move_weights(book, board).items()
    ]
