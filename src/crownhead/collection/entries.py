"""`Entry`: a game as it is stored, with its PDN, its columns and the digests for duplicate detection."""

import copy
import functools
import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crownhead.collection.exchange_tags import EXCHANGE_TAGS, ExchangeTags, read_exchange_tags
from crownhead.collection.openings import Opening, identify_opening_by_keys
from crownhead.collection.position_keys import compute_line_keys
from crownhead.formats.pdn.pattern_layout import pack_line
from crownhead.formats.pdn.query import normalize_search_text
from crownhead.pdn import Game
from crownhead.rules.variants import ENGLISH
from crownhead.text import replace_control_characters

SETTLED_TAGS = ("FEN", "GameType", "Variant", "Setup", "SetUp", "PlyCount", "Result")  # in other columns
_PLAYER_TAGS = ("Black", "White")
_IDENTIFYING_TAGS = (*_PLAYER_TAGS, "Event", "Date", "Round")
_UNMARKED_TAGS = {*SETTLED_TAGS, *_IDENTIFYING_TAGS, "ResultText", "Annotator"}
_CACHE_SIZE = 1 << 12
_UNPARSED_PREFIX = "Not read: "  # starts the comment that holds the text after a parse error
_NOTE = re.compile(r"[{(!?$/]")
_WORD = re.compile(r"\w+")


class _Tag(NamedTuple):
    """The forms of a tag's value. `words` has no case, accents or punctuation, and is sorted for a player."""

    value: str
    search_text: str
    words: str


_MISSING_TAG = _Tag("", "", "")


class Entry(NamedTuple):
    """A game's stored form. Three of its `columns` are digests, for three degrees of equality.

    `line` covers the positions. `identity` adds the result, players, event, date and round. `edition` adds
    the annotations. The `marks` column holds the other tags: games with one identity are duplicates unless
    `has_conflicting_marks` is true.
    """

    pdn: str
    columns: dict[str, Any]
    keys: NDArray[np.int64]
    packed_line: bytes
    faulty: bool
    exchange_tags: ExchangeTags
    fingerprint: int  # a digest of the whole text
    game_number: int = 0  # in the file that is being imported

    @property
    def is_bare(self) -> bool:
        return bool(self.columns["identity"] == self.columns["edition"])


def create_entry(game: Game) -> Entry:
    """Return the entry for `game`. Raise `InvalidGameError` if it has no valid start position."""
    if not game.playable:
        game.board()  # raises the error
    exchange_tags = read_exchange_tags(game.tags)
    if not game.tags.keys().isdisjoint(EXCHANGE_TAGS):
        game = copy.copy(game)
        game.tags = {name: value for name, value in game.tags.items() if name not in EXCHANGE_TAGS}
    rules = game.rules
    start_position = game.start_node.raw_position
    codes = [move.code for move in game.moves]
    result = game.result
    pdn = str(game)
    keys = compute_line_keys(rules, start_position, codes)
    position_keys = keys[0]
    opening = identify_opening_by_keys(position_keys) if rules is ENGLISH else Opening()
    tags = {name: _parse_tag(name, str(value)) for name, value in game.tags.items()}
    black, white, event, date, round_tag = [tags.get(name, _MISSING_TAG) for name in _IDENTIFYING_TAGS]
    line = position_keys.astype("<i8", copy=False).tobytes()
    identifying_text = f"{black.words}|{white.words}|{event.words}|{date.words}|{round_tag.words}|{result}"
    identity = identifying_text.encode() + line
    identity_digest = _compute_digest(identity)
    body = "" if game.unexpanded_moves else pdn.partition("\n\n")[2]  # unexpanded moves have no notes
    notes = " ".join(body.split()).encode() if _NOTE.search(body) else b""
    search_texts = [tag.search_text for name, tag in tags.items() if name not in SETTLED_TAGS]
    marks = [(name, tag.words) for name, tag in tags.items() if name not in _UNMARKED_TAGS and tag.words]
    marks_json, mark_names = _serialize_marks(*marks)
    columns = {
        "black": black.value,
        "white": white.value,
        "event": event.value,
        "date": date.value,
        "result": result,
        "variant": rules.name,
        "fen": None if start_position == rules.start_position else game.board().fen(),
        "plies": len(codes),
        "opening": opening.name,
        "ballot": opening.ballot,
        "words": " ".join(
            [*search_texts, rules.notation.format_result(result), *_normalize_opening(opening)]
        ),
        "line": _compute_digest(line),
        "identity": identity_digest,
        "edition": _compute_digest(identity + notes) if notes else identity_digest,
        "marks": marks_json,
        "mark_names": mark_names,
    }
    is_faulty = bool(game.errors) or _UNPARSED_PREFIX in body
    packed_line = pack_line(start_position, keys[1, :-1])
    return Entry(pdn, columns, keys, packed_line, is_faulty, exchange_tags, _compute_digest(pdn.encode()))


def has_conflicting_marks(marks: str, other_marks: str) -> bool:
    """Return whether a tag that is present in both JSON objects has different values."""
    values, other_values = json.loads(marks), json.loads(other_marks)
    return any(values[name] != other_values[name] for name in values.keys() & other_values.keys())


def has_additional_marks(marks: str, other_marks: str) -> bool:
    """Return whether `marks` has a tag that `other_marks` lacks."""
    return bool(json.loads(marks).keys() - json.loads(other_marks).keys())


def format_mark_names(names: Iterable[str]) -> str:
    return json.dumps(sorted(names))


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _serialize_marks(*marks: tuple[str, str]) -> tuple[str, str]:
    """Return the `marks` and `mark_names` columns for the (name, value) pairs `marks`."""
    values_by_name = dict(marks)
    return json.dumps(values_by_name, sort_keys=True), format_mark_names(values_by_name)


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _parse_tag(name: str, value: str) -> _Tag:
    value = replace_control_characters(value)
    search_text = normalize_search_text(value)
    words = _WORD.findall(search_text)
    return _Tag(value, search_text, " ".join(sorted(words) if name in _PLAYER_TAGS else words))


@functools.cache
def _normalize_opening(opening: Opening) -> list[str]:
    return [normalize_search_text(text) for text in opening if text]


def _compute_digest(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)
