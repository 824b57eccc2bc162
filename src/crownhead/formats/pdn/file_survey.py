"""Counting a file's games by board size, to classify untagged positions that fit both boards."""

import itertools
import re
import tempfile
from collections.abc import Iterator
from typing import IO, Self

from crownhead.formats.pdn.appearances import find_wide_squares, has_wide_square
from crownhead.formats.pdn.builder import build_game
from crownhead.formats.pdn.game_types import UnknownGameError, declared_rules
from crownhead.formats.pdn.layouts import has_names
from crownhead.formats.pdn.scanner import BoardSizeCounts, GameText, split_games
from crownhead.rules.bitboard import EIGHT, TEN
from crownhead.rules.variants import ENGLISH, INTERNATIONAL

_BLOCK_LENGTH = 1 << 16
_MAX_BUFFER_BYTES = 1 << 20  # look-ahead beyond this is spooled to a temporary file
_WIDE_SQUARE = re.compile(
    r"(?:3[3-9]|4[0-9]|50)(?![0-9])(?:(?<=[WBK,x-]..)|(?<=[,x-] ..)|(?<![0-9]..) ?[-x])"
)
_TWO_POINT_RESULT = re.compile(r"-(?:(?<=\D2-)0|(?<=\D0-)2|(?<=\D1-)1)(?![0-9])")
_OVERLAP_LENGTH = 10  # longer than any match of the prefilter


class _LookaheadBuffer:
    """An iterator of text blocks whose remainder can be read in advance, even from a pipe."""

    def __init__(self, blocks: Iterator[str], spool: IO[str]) -> None:
        self._blocks = blocks
        self._spool = spool

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        return next(self._blocks)

    def spool_remainder(self) -> None:
        """Copy the unread blocks to the spool, from which iteration then continues."""
        for block in self._blocks:
            self._spool.write(block)
        self._blocks = self.read_spool()

    def read_spool(self) -> Iterator[str]:
        """Yield the spooled text from its start. Only one such iterator may be in use at a time."""
        self._spool.seek(0)
        while block := self._spool.read(_BLOCK_LENGTH):
            yield block


def split_and_survey_games(blocks: Iterator[str]) -> Iterator[GameText]:
    """Yield the games of `blocks`, and set `file_counts` on each from the first ambiguous position on.

    The input is read ahead once, at that position. A file without one is read in a single pass.
    """
    counts = BoardSizeCounts()
    with tempfile.SpooledTemporaryFile(
        _MAX_BUFFER_BYTES, "w+", encoding="utf-8", errors="surrogatepass", newline=""
    ) as spool:
        buffer = _LookaheadBuffer(blocks, spool)
        texts = split_games(buffer)
        for text in texts:
            _count_game(text, counts)
            if not counts.ambiguous:
                yield text
                continue
            buffer.spool_remainder()
            if counts.wide or _may_have_wide_game(itertools.chain([text.source], buffer.read_spool())):
                remainder = itertools.chain([text.source[text.resume :]], buffer.read_spool())
                for later_text in split_games(remainder):
                    _count_game(later_text, counts)
            for remaining_text in itertools.chain([text], texts):
                remaining_text.file_counts = counts
                yield remaining_text


def _may_have_wide_game(blocks: Iterator[str]) -> bool:
    """Prefilter that saves a second scan of a file with no sign of the 10x10 board."""
    text = ""
    for block in blocks:
        text = text[-_OVERLAP_LENGTH:] + block
        has_variant_tag = any(name in text.lower() for name in ("gametype", "variant"))
        if has_variant_tag or _WIDE_SQUARE.search(text) or _TWO_POINT_RESULT.search(text):
            return True
    return False


def _count_game(text: GameText, counts: BoardSizeCounts) -> None:
    try:
        rules = declared_rules(text.tags)
    except UnknownGameError:
        return
    if rules:
        counts.wide += rules.grid is TEN
        counts.tagged_wide += rules.grid is TEN
        counts.narrow += rules.grid is EIGHT
    elif has_names(text):
        counts.narrow += 1
    elif "FEN" not in text.tags:
        first_move = next((word for kind, word, _ in text.tokens if kind == "move"), "")
        counts.wide += first_move[:2] in ("31", "32", "33", "34", "35")
        counts.narrow += first_move[:2] in ("9-", "10", "11", "12")
    elif not has_wide_square(text):
        counts.ambiguous += 1
    elif len(find_wide_squares(text.tags["FEN"])) > 1:
        counts.wide += 1
    else:  # a single square above 32 may be a typo, so the moves must confirm it
        counts.wide += build_game(text.afresh(), 1, ENGLISH.name)._root._rules is INTERNATIONAL
