"""Rendering a position as an SVG or PNG file."""

from collections.abc import Sequence

from crownhead.errors import InvalidArgumentError
from crownhead.rules import Board, Move
from crownhead.rules.diagram import render_png

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
_MIN_SIZE = 64  # pixels
_MAX_SIZE = 2400


def render_image(
    board: Board, image_format: str, *, size: int, flipped: bool, arrows: Sequence[Move] = ()
) -> bytes:
    """Return a diagram of `board`, `size` pixels square. `image_format` is a key of `MEDIA_TYPES`."""
    if not _MIN_SIZE <= size <= _MAX_SIZE:
        raise InvalidArgumentError(f"the size must be from {_MIN_SIZE} to {_MAX_SIZE} pixels, not {size}")
    if image_format == "svg":
        return board.svg(size=size, flipped=flipped, arrows=arrows).encode()
    last_move = board.move_stack[-1] if board.move_stack else None
    return render_png(board.get_piece_layout(), size, flipped, last_move, arrows)
