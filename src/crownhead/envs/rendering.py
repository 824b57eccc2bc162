"""Rendering of a board in each of Gymnasium's render modes."""

import numpy as np
from numpy.typing import NDArray

from crownhead.rules import Board, Color
from crownhead.rules.board import get_board_rules

type Frame = str | NDArray[np.uint8] | None

_SQUARE_PIXELS = 48
_LIGHT_SQUARE_COLOR = (238, 232, 205)
_DARK_SQUARE_COLOR = (84, 130, 96)
_LAST_MOVE_COLOR = (150, 170, 80)
_CROWN_COLOR = (226, 176, 48)
_PIECE_COLORS = {Color.BLACK: (40, 36, 36), Color.WHITE: (250, 248, 240)}

# These lengths are fractions of a square's width.
_PIECE_RADIUS = 0.4
_CROWN_RADIUS = 0.18
_PIXEL_OFFSETS = (np.arange(_SQUARE_PIXELS) + 0.5) / _SQUARE_PIXELS - 0.5
_CENTER_DISTANCES = np.hypot(_PIXEL_OFFSETS, _PIXEL_OFFSETS[:, None])


def render_frame(board: Board, render_mode: str | None) -> Frame:
    """Return the frame for `render_mode`. The `human` mode prints the board, and returns `None`."""
    if render_mode == "ansi":
        return str(board)
    if render_mode == "rgb_array":
        return _render_rgb_array(board)
    if render_mode == "human":
        print(f"{board}\n")
    return None


def _render_rgb_array(board: Board) -> NDArray[np.uint8]:
    """Return an image of `board` with Black at the top."""
    notation = get_board_rules(board).notation
    size = notation.grid.size
    tiles = np.full((size, size, _SQUARE_PIXELS, _SQUARE_PIXELS, 3), _LIGHT_SQUARE_COLOR, np.uint8)
    last_move_squares = board.move_stack[-1].squares if board.move_stack else ()
    for square in notation.grid.squares:
        tile = tiles[notation.get_coordinates(square)]
        tile[:] = _LAST_MOVE_COLOR if square in last_move_squares else _DARK_SQUARE_COLOR
        if piece := board.piece_at(square):
            tile[_CENTER_DISTANCES < _PIECE_RADIUS] = _PIECE_COLORS[piece.color]
            if piece.king:
                tile[_CENTER_DISTANCES < _CROWN_RADIUS] = _CROWN_COLOR
    return tiles.swapaxes(1, 2).reshape(size * _SQUARE_PIXELS, size * _SQUARE_PIXELS, 3)
