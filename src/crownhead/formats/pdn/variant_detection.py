"""Heuristics that infer the variant from the squares of a game that is illegal in English checkers."""

import re
from collections.abc import Callable
from typing import NamedTuple

from crownhead.formats.pdn.move_resolution import parse_full_route
from crownhead.formats.pdn.scanner import GameText
from crownhead.formats.pdn.square_mappings import has_algebraic_squares
from crownhead.messages import (
    create_message,
)
from crownhead.rules import Color
from crownhead.rules.bitboard import EIGHT, TEN
from crownhead.rules.move_generator import get_move_generator
from crownhead.rules.notation import Notation
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, INTERNATIONAL, VARIANTS

_CHESS_OPENING = re.compile(r"(?:\s|\{[^{}]*+\})*+1\.\s?(?:[a-h][34]|N[a-h]3)\b(?![-x:])")
INTERNATIONAL_FIRST_ORIGINS = ("31", "32", "33", "34", "35")
_MIRRORED_NOTATION = Notation(mirrored=True)


class VariantGuess(NamedTuple):
    """A description of the evidence, and the names of the variants that it suggests."""

    evidence: str
    variants: tuple[str, ...]


INTERNATIONAL_GUESS = VariantGuess(create_message("reader.evidence.international"), (INTERNATIONAL.name,))


def detect_variant(text: GameText, legal_ply_count: int) -> VariantGuess | None:
    """Guess the variant of `text`, whose first `legal_ply_count` plies are legal in English checkers."""
    if not legal_ply_count:
        if _CHESS_OPENING.match(text.source, text.header_end, text.end):
            return VariantGuess(create_message("reader.evidence.chess"), ())
        if has_algebraic_squares(text):
            evidence = create_message("reader.evidence.algebraic")
            return VariantGuess(evidence, _filter_variants(lambda rules: rules.notation.algebraic))
    fen = text.tags.get("FEN", "")
    routes = [
        squares
        for kind, lexeme, _ in text.tokens
        if kind == "move" and len(squares := _extract_numbers(lexeme)) > 1
    ]
    hops = [(route[0], route[1]) for route in routes]
    fen_squares = set(_extract_fen_squares(fen))
    large_board_squares = set(filter(_is_large_board_square, fen_squares.union(*routes)))
    first_origin, first_target = hops[0] if hops and not fen and not legal_ply_count else (0, 0)
    large_board_step_count = sum(
        4 <= abs(origin - target) <= 6 and not _is_english_hop(origin, target) for origin, target in hops
    )
    # A single square above 32, or a few steps that exist only on 10x10, may be typos.
    if (
        len(large_board_squares) > 1
        or large_board_step_count > max(2, len(hops) // 3)
        or (31 <= first_origin <= 35 and 26 <= first_target <= 30)
        or {31, 50} <= fen_squares
    ):
        return INTERNATIONAL_GUESS
    if "GameType" in text.tags:
        return None
    if 21 <= first_origin <= 24 and 17 <= first_target <= 20:
        return VariantGuess(
            create_message("reader.evidence.white_first"), _filter_variants(_has_italian_start)
        )
    steps = [(origin, target) for origin, target in hops if 3 <= abs(origin - target) <= 5]
    non_english_count = sum(not _is_english_hop(*step) for step in steps)
    if non_english_count >= (1 if fen and not legal_ply_count else 2) and all(
        _is_english_hop(*map(_MIRRORED_NOTATION.convert_square, step)) for step in steps
    ):
        evidence = create_message("reader.evidence.mirrored")
        return VariantGuess(evidence, _filter_variants(lambda rules: rules.notation.mirrored))
    return None


def has_large_board_square(text: GameText) -> bool:
    """Return whether `text` has a FEN, and the FEN or a move has a square that exists only on 10x10."""
    fen = _strip_counters(text.tags.get("FEN", ""))
    lexemes = [fen, *(lexeme for kind, lexeme, _ in text.tokens if kind == "move")]
    return bool(fen) and any(map(_is_large_board_square, _extract_numbers(" ".join(lexemes))))


def find_large_board_squares(fen: str) -> set[int]:
    """Return the squares of `fen` that exist only on the 10x10 board."""
    return set(filter(_is_large_board_square, _extract_fen_squares(fen)))


def _has_italian_start(rules: Rules) -> bool:
    notation = rules.notation
    return rules.first_mover is Color.WHITE and notation.mirrored and not notation.white_starts_low


def _filter_variants(predicate: Callable[[Rules], bool]) -> tuple[str, ...]:
    """Return the names of the matching variants, except giveaway variants, which moves cannot identify."""
    return tuple(
        rules.name for rules in VARIANTS.values() if predicate(rules) and not rules.blocked_side_wins
    )


def _strip_counters(fen: str) -> str:
    return ":".join(fen.split(":")[:3])


def _extract_fen_squares(fen: str) -> list[int]:
    return _extract_numbers(_strip_counters(fen))


def _extract_numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]{1,3}", text)]


def _is_large_board_square(square: int) -> bool:
    return square in TEN.squares and square not in EIGHT.squares


def _is_english_hop(origin: int, target: int) -> bool:
    return parse_full_route(f"{origin}-{target}", get_move_generator(ENGLISH))[0] is not None
