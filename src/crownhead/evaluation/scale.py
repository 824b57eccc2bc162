"""A warning for a float evaluation whose scale is too small to survive rounding to an integer."""

import contextlib
import functools
import logging
from collections.abc import Callable

from crownhead.rules import Board
from crownhead.rules.bitboard import Position
from crownhead.rules.board import create_board, get_board_position, get_board_rules

MIN_MAN_VALUE = 10

_logger = logging.getLogger(__name__)
_checked_functions: set[tuple[int, str]] = set()  # by ID and name, because a callable need not be hashable


def check_scale(function: Callable[[Board], float], name: str, board: Board) -> None:
    """Log a warning if `function` values a man below `MIN_MAN_VALUE`. Each function is checked only once.

    A man's value is measured by removing one from each side of the initial position of `board.variant`.
    """
    if (id(function), name) in _checked_functions:
        return
    _checked_functions.add((id(function), name))
    own, opponent, kings, side = get_board_position(Board(variant=board.variant))
    positions = (
        Position(own, opponent & opponent - 1, kings, side),
        Position(own ^ 1 << own.bit_length() - 1, opponent, kings, side),
    )
    with contextlib.suppress(Exception):  # A failure matters only in a position that the search reaches.
        ahead, behind = (function(create_board(position, get_board_rules(board))) for position in positions)
        if (man_value := abs(float(ahead - behind)) / 2) < MIN_MAN_VALUE:
            _warn_once(name, man_value)


@functools.cache
def _warn_once(name: str, man_value: float) -> None:
    _logger.warning(
        f"Warning: the evaluation {name} values a man at about {man_value:.2g}, but values are rounded to "
        "integers, which loses its smaller terms. Scale it so that a man is worth 100."
    )
