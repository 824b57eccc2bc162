"""Parsing a single line of PDN moves, as given in an option or a file of openings."""

import re
import unicodedata
from typing import NamedTuple

from crownhead.errors import CrownheadError, InvalidMoveError
from crownhead.formats.pdn.tokens import TOKEN
from crownhead.rules import Board

_CELL_DELIMITER = re.compile(r"""[;|"']""")
_IGNORED_KINDS = ("skip", "mark", "nag", "comment", "result", "end")


class MoveList(NamedTuple):
    """A line's moves, and the text before and after them. Without moves, all text is in `prefix`."""

    prefix: str
    moves: list[str]
    suffix: str


def split_moves(line: str) -> MoveList:
    """Split `line` into its moves and the surrounding text. Raise `InvalidMoveError` on text among moves."""
    line = unicodedata.normalize("NFKC", line)
    moves: list[str] = []
    prefix = ""
    text_span: slice | None = None  # the text since the last move
    for token in TOKEN.finditer(_CELL_DELIMITER.sub(",", line)):
        kind = token.lastgroup or ""
        if kind in ("move", "algebraic"):
            if text_span:
                if moves:
                    raise InvalidMoveError(f"{line[text_span].strip(' ,')[:40]!r} stands among the moves")
                prefix = line[text_span]
                text_span = None
            moves.append(token[kind])
        elif kind not in _IGNORED_KINDS:
            text_span = slice(text_span.start if text_span else token.start(), token.end())
    remainder = line[text_span] if text_span else ""
    return MoveList(prefix, moves, remainder) if moves else MoveList(remainder, [], "")


def push_moves(board: Board, line: str) -> Board:
    """Push the moves in `line` onto `board`, and return `board`. Move numbers are optional."""
    prefix, moves, suffix = split_moves(line)
    for number, text in enumerate(filter(None, [prefix.strip(" ,;"), *moves, suffix.strip(" ,;")]), 1):
        try:
            board.push(text)
        except CrownheadError as error:
            raise type(error)(f"move {number}: {error}") from None
    return board
