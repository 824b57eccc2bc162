"""Detecting text that is one typo away from a legal move, so that it is an error and not a comment."""

import functools
import re
from collections.abc import Iterator

from crownhead.formats.pdn.node import Node, create_node_board
from crownhead.formats.pdn.square_mappings import SquareMapping
from crownhead.messages import (
    create_message,
)
from crownhead.rules.move import normalize_move_text

_MAX_TEXT_LENGTH = 300  # characters of one text that are tested
_MAX_FRAGMENT_COUNT = 4  # words into which spaces may split one move, as in `11 ?- 15`
_SEPARATORS = "x:\u00d7\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
# OCR confuses these letters with 1 and 0.
_NORMALIZATION = str.maketrans("li|o" + _SEPARATORS, "1110" + "-" * len(_SEPARATORS))
_MOVE_NUMBER = re.compile(r"\(?(?:[0-9]{1,6}\.+)?")
_SPACED_SEPARATOR = re.compile(rf"\s([-{_SEPARATORS}])\s")
_DIGIT = re.compile(r"[0-9]")


def find_mistyped_move(
    text: str, node: Node, mapping: SquareMapping, *, is_remark: bool, following_text: str = ""
) -> str | None:
    """Return an error message if words in `text` are within one insertion or substitution of a legal move.

    If `is_remark`, only the first word and those after a move number are tested. A move may continue into
    `following_text`, but not start there.
    """
    spellings = None
    for written, candidate in _generate_candidates(text, following_text, is_remark):
        if spellings is None:
            spellings = list(_generate_spellings(node, mapping))
        for spelling, move_text in spellings:
            if _is_within_one_edit(candidate, spelling):
                return create_message("reader.typo", text=repr(written[:40]), move=move_text)
    return None


def _generate_candidates(text: str, following_text: str, is_remark: bool) -> Iterator[tuple[str, str]]:
    """Yield each short run of words that has a digit, as written and normalized."""
    words = _split_words(f"{text} {following_text}")
    for start, word in enumerate(words[: len(_split_words(text))]):
        unnumbered_word = _MOVE_NUMBER.sub("", word, count=1)
        follows_number = not _MOVE_NUMBER.sub("", words[start - 1], count=1) or unnumbered_word != word
        if is_remark and start and not follows_number:
            continue
        for first_word in dict.fromkeys(filter(None, [unnumbered_word, word])):
            for stop in range(start + 1, min(start + _MAX_FRAGMENT_COUNT, len(words)) + 1):
                written = " ".join([first_word, *words[start + 1 : stop]]).rstrip("!?*),;.")
                candidate = "".join(map(_normalize_character, written.replace(" ", "")))
                if _DIGIT.search(written) or ("-" in written and _DIGIT.search(candidate)):
                    yield written, candidate


def _split_words(text: str) -> list[str]:
    return _SPACED_SEPARATOR.sub(r"\1", text[:_MAX_TEXT_LENGTH]).split()


@functools.lru_cache(maxsize=1 << 10)
def _normalize_character(character: str) -> str:
    """Return one character, even where NFKC gives several, so that an edit stays a single edit."""
    return normalize_move_text(character)[0].translate(_NORMALIZATION)


def _generate_spellings(node: Node, mapping: SquareMapping) -> Iterator[tuple[str, str]]:
    """Yield each normalized way to write a legal move at `node`, with the move's usual text."""
    for move in create_node_board(node).legal_moves:
        for square_names in _get_square_names(mapping):
            route = [square_names[square] for square in move.squares]
            move_text = ("x" if move.is_jump else "-").join(route)
            for origin, *landings in (route, [route[0], route[-1]]):
                tail = "-".join(landings)
                yield f"{origin}-{tail}", move_text
                if origin.isdigit():
                    yield "-".join(square.zfill(2) for square in [origin, *landings]), move_text
                else:
                    yield origin + "".join(landings), move_text
                    yield origin[0] + "-" * move.is_jump + tail, move_text


@functools.cache
def _get_square_names(mapping: SquareMapping) -> list[dict[int, str]]:
    """Return a map from square to written name, for each notation that `mapping` accepts."""
    notation = mapping.rules.notation
    numbers = [str(square) for square in notation.grid.squares]
    coordinates = [file + rank for file in "abcdefgh" for rank in "12345678"]
    written_names = coordinates if mapping.is_algebraic else numbers
    name_maps = [
        {int(square): name for name in written_names if (square := mapping.convert_move(name)).isdigit()}
    ]
    if notation.algebraic:
        name_maps.insert(0, {square: notation.format_square(square) for square in notation.grid.squares})
    return name_maps


def _is_within_one_edit(candidate: str, spelling: str) -> bool:
    extra_length = len(candidate) - len(spelling)
    if extra_length not in (0, 1):
        return False
    index = next((index for index, character in enumerate(spelling) if candidate[index] != character), None)
    return index is None or candidate[index + 1 :] == spelling[index + 1 - extra_length :]
