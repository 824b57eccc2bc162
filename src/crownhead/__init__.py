"""Checkers and draughts: the rules of sixteen variants, an alpha-beta engine, and analysis tools."""

import importlib
from typing import TYPE_CHECKING, Any

from crownhead.errors import (
    AmbiguousMoveError,
    CrownheadError,
    IllegalMoveError,
    InvalidFenError,
    InvalidMoveError,
)

if TYPE_CHECKING:
    from crownhead.rules import Board, Color, Move, Outcome, Piece, Termination, Variant
    from crownhead.search import Analysis, Engine, Limit, Line, Score, SearchResult

__version__ = "0.1.0"
__all__ = [
    "AmbiguousMoveError",
    "Analysis",
    "Board",
    "Color",
    "CrownheadError",
    "Engine",
    "IllegalMoveError",
    "InvalidFenError",
    "InvalidMoveError",
    "Limit",
    "Line",
    "Move",
    "Outcome",
    "Piece",
    "Score",
    "SearchResult",
    "Termination",
    "Variant",
]

# Importing a subpackage loads its kernels, so these names are imported on first access.
_LAZY_EXPORTS = {
    "rules": ("Board", "Color", "Move", "Outcome", "Piece", "Termination", "Variant"),
    "search": ("Analysis", "Engine", "Limit", "Line", "Score", "SearchResult"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for subpackage, names in _LAZY_EXPORTS.items():
            if name in names:
                return getattr(importlib.import_module(f"crownhead.{subpackage}"), name)
        raise AttributeError(f"module 'crownhead' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
