"""`Book`: probing a position and choosing among its moves."""

import random

from crownhead.book.book_file import BookFile, Entry
from crownhead.book.default_book import LayeredBook, load_default_book, open_book_file
from crownhead.book.graph import PROVEN_WIN_VALUE
from crownhead.errors import CrownheadError, FileError
from crownhead.rules import Board, Move, Variant
from crownhead.rules.variants import ENGLISH, get_rules
from crownhead.storage import StrPath

# All values are in hundredths of a man.
_SOUND_MARGIN = 4  # A move within this margin of the best is sound.
_BALANCED_MARGIN = 8  # A move is also sound if both it and the best move are within this margin of 0.
_WEIGHT_HALVING_LOSS = 8  # A move that is this much worse than another is played half as often.


class Book:
    """An opening book. `len(book)` is the number of positions in its file, or in the default English book.

    Args:
        path: A book file, which covers one variant. By default, each board selects the shipped book of its
            variant, extended by the user's additions.
    """

    def __init__(self, path: StrPath | None = None) -> None:
        self.file: BookFile | None = None if path is None else open_book_file(path)
        """Internal: the file at `path`."""
        self._books_by_variant: dict[str, LayeredBook] = {}

    def __len__(self) -> int:
        return self.count_positions(self.file.variant if self.file else ENGLISH.name)

    def count_positions(self, variant: Variant) -> int:
        """Return the number of positions that the book has for `variant`."""
        return self.load_variant(get_rules(variant).name).position_count

    def load_variant(self, variant: Variant) -> LayeredBook:
        """Internal: return the positions for `variant`. The first call opens their files."""
        if variant not in self._books_by_variant:
            self._books_by_variant[variant] = (
                LayeredBook(variant, [self.file] if self.file.variant == variant else [])
                if self.file
                else load_default_book(variant)
            )
        return self._books_by_variant[variant]

    def get_entry(self, board: Board) -> Entry | None:
        """Internal: return the entry for `board`, if any."""
        # Book values ignore repetitions, which are possible only after a quiet king move.
        return None if board.quiet_plies else self.load_variant(board.variant).get_entry(board.fen())

    def moves(self, board: Board) -> dict[Move, int]:
        """Return the book moves, best first, with values in hundredths of a man for the side to move."""
        entry = self.get_entry(board)
        values = sorted(entry.values.items(), key=lambda item: -item[1]) if entry else []
        try:
            return {board.parse_move(text): value for text, value in values}
        except CrownheadError as error:
            files = self.load_variant(board.variant).files
            path = next(file.path for file in reversed(files) if file.get_entry(board.fen()))
            raise FileError(f"{path} is damaged at {board.fen()}: {error}") from None

    def choose(self, board: Board, rng: random.Random | None = None) -> Move | None:
        """Return a random sound move, or None if the position should be searched instead.

        A move is sound if it is within 0.04 men of the best, or if both it and the best are within 0.08 men
        of 0. A move that is 0.08 men worse than another is chosen half as often.

        The result is None outside the book, when the game is decided, and at a leaf of the book, where no
        move leads to another book position and the values come from one short search.
        """
        weights = compute_move_weights(self, board)
        return (rng or random).choices(list(weights), list(weights.values()))[0] if weights else None


def compute_move_weights(book: Book, board: Board) -> dict[Move, float]:
    """Return the moves that `Book.choose` samples from, with their relative probabilities."""
    values = book.moves(board)
    if not any(book.get_entry(copy_and_push(board, move)) for move in values):
        return {}
    best_value = max(values.values())
    if abs(best_value) >= PROVEN_WIN_VALUE:
        return {}
    return {
        move: 2 ** ((value - best_value) / _WEIGHT_HALVING_LOSS)
        for move, value in values.items()
        if _is_sound(value, best_value)
    }


def _is_sound(value: int, best_value: int) -> bool:
    """Return whether a move of `value` is nearly the best, or keeps a balanced position balanced."""
    return value >= best_value - _SOUND_MARGIN or -_BALANCED_MARGIN <= value <= best_value <= _BALANCED_MARGIN


def copy_and_push(board: Board, move: Move) -> Board:
    """Return a copy of `board` on which `move` has been played."""
    board = board.copy()
    board.push(move)
    return board
