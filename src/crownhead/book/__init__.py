"""The opening book: moves and their values, precomputed by the engine's own search."""

from crownhead.book.book import Book

__all__ = ["Book"]
