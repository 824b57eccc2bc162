"""The engine's probe of the opening book."""

import os
import random

from crownhead.book.book import Book, compute_move_weights, copy_and_push
from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Variant
from crownhead.search.kernels.move_selection import select_book_move
from crownhead.search.result import Line
from crownhead.search.score import Score


def choose_book_line(book_option: object, board: Board, rng: random.Random) -> Line | None:
    """Return a random book line for `board`, or None. `book_option` is the `book` argument of `Engine`."""
    book = load_book(book_option, board.variant)
    weights = compute_move_weights(book, board)
    if not weights:
        return None
    move = list(weights)[select_book_move(list(weights.values()), rng.random())]
    score = Score(book.moves(board)[move])
    pv = [move]
    board = copy_and_push(board, move)
    while replies := book.moves(board):
        pv.append(board.push(next(iter(replies))))
    return Line(move, score, tuple(pv))


def load_book(book_option: object, variant: Variant) -> Book:
    """Return the book for `variant`, given a `book` argument of `Engine` other than False.

    A file replaces the default book only in its own variant.
    """
    if isinstance(book_option, Book):
        book = book_option
    elif book_option is True:
        book = Book()
    elif isinstance(book_option, str | os.PathLike):
        book = Book(book_option)
    else:
        raise InvalidArgumentError(f"book= takes True, False, a Book or a path, got {book_option!r}")
    return Book() if book.file and book.file.variant != variant else book
