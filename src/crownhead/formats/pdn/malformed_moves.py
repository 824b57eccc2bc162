"""Position-independent detection of text that has the shape of a move, so that it is an error, not a comment.

`typos` is the position-dependent counterpart.
"""

import re
import unicodedata

from crownhead.formats.pdn.tags import is_result
from crownhead.formats.pdn.tokens import TOKEN
from crownhead.messages import (
    create_message,
)
from crownhead.rules.ruleset import Rules

_SQUARE = r"(?:[0-9lIO]?[0-9]|[0-9][lIO]|[^\W\d_][0-9]|[a-h][lI])"  # OCR reads 1 and 0 as letters
_SEPARATOR = r"[-xX_>=~\u00d7\u2010-\u2015\u2192\u2212\u0445]"
_MOVE_SHAPE = re.compile(rf"(?<![\w./:-]){_SQUARE}(?:{_SEPARATOR}{{1,3}}{_SQUARE}){{1,20}}(?![\w/-])")
_TRUNCATED_MOVE = re.compile(r"(?:[0-9]{1,2} ?[-x]|[a-h][1-8][-x:][a-h]?)\Z")
_BARE_SQUARES = re.compile(r"(?:\b[0-9]{1,4}[\s.,;]{1,9}){3}[0-9]|(?:[0-9]+\.)?[a-h][1-8](?: [a-h][1-8])*+\Z")
# Dashes instead of moves, as in `1. - - 2. - -`.
_PLACEHOLDER_DASHES = re.compile(r"[-\u2010-\u2015 ]{3,9}+[0-9]{1,3}\. ?[-\u2010-\u2015]")
_NUMBER_PAIR = re.compile(r"([0-9]{1,2})[\s.,/]{1,3}([0-9]{1,2})(?![\w/-])")
_HOP_DISTANCES = range(3, 12)  # the possible differences between the square numbers of a step or short jump


def find_malformed_move(text: str, rules: Rules) -> str | None:
    """Return an error message if `text`, which appears among moves, is a malformed move."""
    text = unicodedata.normalize("NFKC", text)
    if _TRUNCATED_MOVE.match(text):
        return create_message("reader.truncated_move", text=repr(text))
    if _PLACEHOLDER_DASHES.match(text):
        return create_message("reader.dashes")
    pair = _NUMBER_PAIR.match(text)
    is_hop = pair and abs(int(pair[1]) - int(pair[2])) in _HOP_DISTANCES
    move_like_words = [
        *(match[0] for match in _MOVE_SHAPE.finditer(text) if not is_result(match[0])),
        *(match["algebraic"] for match in TOKEN.finditer(text) if match["algebraic"]),
    ]
    if is_hop or _BARE_SQUARES.match(text) or move_like_words:
        step, jump = rules.notation.get_example_moves()
        quoted_text = move_like_words[0] if move_like_words else text
        return create_message("reader.malformed_move", text=repr(quoted_text[:20]), step=step, jump=jump)
    return None
