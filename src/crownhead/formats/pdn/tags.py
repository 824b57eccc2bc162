"""Parsing, normalization and formatting of tags and results."""

import functools
import re

from crownhead.formats.pdn.tokens import FEN
from crownhead.rules import Color
from crownhead.text import replace_control_characters

IMPOSED_PLIES_TAG = "ImposedPlies"  # the number of opening plies that the players did not choose
PUZZLE_FORMAT_TAG = "PuzzleFormat"
PUZZLE_FORMAT_VERSION = 1
_CACHE_SIZE = 1 << 10
_KNOWN_TAGS = (
    "Event",
    "Site",
    "Date",
    "Round",
    "Black",
    "White",
    "Red",
    "Result",
    "FEN",
    "GameType",
    "Variant",
)
_CANONICAL_NAMES = {name.lower(): name for name in _KNOWN_TAGS}
# Draws in which one side had the advantage, in PDN 3.0's result formats "Plus draw" and "Delfts".
_PLUS_DRAWS = ("1+-1-", "1--1+", "1+-1", "1-1+", "11/2-1/2", "1/2-11/2", "1½-½", "½-1½")
_DECIMAL_SCORE = re.compile(r"-?([012]\.[0-9]{1,2})-([012]\.[0-9]{1,2})")  # the "Goes" format: 1.01-0.99
_RED_TAG = re.compile(r"\ARed(?![a-z])")
_RESULTS_BY_SPELLING = {
    spelling: result
    for result, spellings in {
        "1-0": ("1-0", "2-0", "blackwins", "redwins"),
        "0-1": ("0-1", "0-2", "whitewins"),
        "1/2-1/2": ("1/2-1/2", "1-1", "½-½", "1/2", "½", "draw", "drawn", "=", *_PLUS_DRAWS),
    }.items()
    for spelling in spellings
}
_STANDARD_RESULTS = {
    text: _RESULTS_BY_SPELLING.get(text, "*") for text in ("1-0", "0-1", "1/2-1/2", "2-0", "0-2", "1-1", "*")
}
_NAME_AND_VALUE = re.compile(
    r"""\[\s*([\w.\- ]++(?="[^"]*"\s*\]\Z)|[\w.-]+)\s*[:=]?\s*["\u201c\u201d\u201e']?(.*)""", re.DOTALL
)
_ESCAPE_SEQUENCE = re.compile(r'\\(["\\])')


@functools.lru_cache(maxsize=_CACHE_SIZE)
def normalize_tag_name(name: str) -> str:
    """Return the canonical spelling of a known tag, or else `name` with an uppercase first letter."""
    return _CANONICAL_NAMES.get(name.lower()) or name[:1].upper() + name[1:]


def normalize_result(text: str, first_mover: Color = Color.BLACK) -> str:
    """Return `text` as `1-0`, `0-1` or `1/2-1/2`, or `*` if it denotes none of them."""
    if standard_result := _STANDARD_RESULTS.get(text):
        return standard_result
    spelling = _normalize_spelling(text)
    if score := _DECIMAL_SCORE.fullmatch(spelling):
        has_points = float(score[1]) > 0, float(score[2]) > 0
        return {(True, True): "1/2-1/2", (True, False): "1-0", (False, True): "0-1"}.get(has_points, "*")
    result = _RESULTS_BY_SPELLING.get(spelling, "*")
    return result[::-1] if first_mover is Color.WHITE and spelling.endswith("wins") else result


@functools.lru_cache(maxsize=_CACHE_SIZE)
def is_extended_result(result: str) -> bool:
    """Return whether `normalize_result` would lose information, as for `0-0` or a plus draw."""
    spelling = _normalize_spelling(result)
    if score := _DECIMAL_SCORE.fullmatch(spelling):
        return 0 != float(score[1]) != float(score[2]) != 0
    return result == "0-0" or spelling in _PLUS_DRAWS


def _normalize_spelling(result: str) -> str:
    return re.sub(r"[\u2010-\u2015\u2212:]", "-", "".join(result.lower().split()))


def is_result(text: str) -> bool:
    """Return whether `text` is a result or a placeholder for a missing one."""
    return text.strip() in ("", "*", "?", "-", "0-0") or normalize_result(text) != "*"


def parse_tag(tag: str) -> tuple[str, str]:
    """Return the name and value of a tag, a label such as `Black: Ann`, or a bare FEN.

    A tag may lack its quotes or its closing bracket.
    """
    if FEN.fullmatch(tag):
        return "FEN", re.sub(r"(?i)\AFEN ", "", tag).strip('"')
    if tag[0] != "[":
        name, _, value = tag.partition(":")
        return normalize_tag_name(name.strip()), value.strip()
    match = _NAME_AND_VALUE.match(tag)
    assert match
    value = match[2].removesuffix("]").rstrip()
    if value.endswith(('"', "\u201c", "\u201d", "'")):
        value = value[:-1]
    if "\\" in value:
        value = _ESCAPE_SEQUENCE.sub(r"\1", value)
    return normalize_tag_name(match[1].rstrip()), value


def rename_side_tags(tags: dict[str, str], sides: dict[str, str]) -> dict[str, str]:
    """Return `tags` with name prefixes replaced as `sides` maps them, as in `P1Elo` to `BlackElo`.

    A tag keeps its name if the new name is already in use.
    """
    new_names = {
        name: sides[side] + name.removeprefix(side)
        for name in tags
        for side in sides
        if name.startswith(side) and not name.removeprefix(side)[:1].isdigit()
    }
    renames = {old: new for old, new in new_names.items() if new not in tags or new in new_names}
    return {renames.get(name, name): value for name, value in tags.items()}


def rename_red_tags(tags: dict[str, str]) -> dict[str, str]:
    """Return `tags` with `Red` renamed to the side that has no player: Black if possible, or else White."""
    side = next((side for side in ("Black", "White") if not tags.get(side)), None)
    if side is None:
        return tags
    return {_RED_TAG.sub(side, name): value for name, value in tags.items() if name != side}


@functools.lru_cache(maxsize=_CACHE_SIZE)
def format_tag(name: str, value: str) -> str:
    """Return a valid PDN 3.0 tag, with `name` sanitized and `value` escaped."""
    if not value.isprintable():
        value = replace_control_characters(" ".join(value.splitlines()))
    value = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'[{_sanitize_tag_name(name)} "{value}"]'


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _sanitize_tag_name(name: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_]", "_", name)
    return normalize_tag_name(name if name[:1].isalpha() else f"X{name}")
