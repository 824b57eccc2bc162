"""The rules of every variant: squares, moves, positions and game termination."""

from crownhead.rules.board import Board
from crownhead.rules.move import Move
from crownhead.rules.terms import Color, Outcome, Piece, Termination, Variant

__all__ = ["Board", "Color", "Move", "Outcome", "Piece", "Termination", "Variant"]
