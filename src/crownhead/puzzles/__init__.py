"""Finding puzzles in games, with their solutions, grades and themes."""

from crownhead.puzzles.finder import find_puzzles
from crownhead.puzzles.puzzle import Puzzle, shipped_puzzles

__all__ = ["Puzzle", "find_puzzles", "shipped_puzzles"]
