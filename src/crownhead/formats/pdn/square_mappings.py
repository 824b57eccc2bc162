"""Conversion from the square notations of other sites and programs to a variant's own notation."""

import functools
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from crownhead.formats.pdn.game_types import is_white_first_american
from crownhead.formats.pdn.scanner import GameText
from crownhead.rules import Color
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.move import normalize_move_text
from crownhead.rules.ruleset import Rules

_SQUARE = re.compile(r"[a-h][1-8]|[0-9]++")
_ALGEBRAIC_SQUARE = re.compile(r"[a-h][1-8]")
_PIECE_LIST = re.compile(r"(?<=:)\s*([bwr])([^:]*)")
_SQUARE_RANGE = re.compile(r"(k?)([0-9]{1,2})\s*-\s*k?([0-9]{1,2})")
# A full GameType value. The groups are the first mover, the notation, the corner of square 1, and the flag
# that inverts the colours of the squares.
_FULL_GAME_TYPE = re.compile(r"[0-9]+,([WB]),[0-9]+,[0-9]+,([ANS])([0-3])(?:,([01]))?")
_COLOR_SWAP = str.maketrans("bwr", "wbw")


@dataclass(frozen=True)
class SquareMapping:
    """A mapping from the squares in a text to the squares of `rules`. The default is the identity."""

    rules: Rules
    is_algebraic: bool = False  # the text has squares such as c3, but the variant has numbers
    rotates_coordinates: bool = False  # a1 is on Black's side
    rotates_numbers: bool = False  # the numbering is rotated by 180 degrees
    is_mirrored: bool = False  # each row is reversed
    swaps_colors: bool = False  # the first mover is White in the text, but Black in the variant

    @property
    def is_identity(self) -> bool:
        return not (self.is_algebraic or self.rotates_numbers or self.is_mirrored)

    def convert_move(self, text: str) -> str:
        if self.is_identity:
            return text
        separated_text = re.sub(r"(?<=[0-9])(?=[a-h])", "-", normalize_move_text(text))
        return _SQUARE.sub(self._convert_square, separated_text)

    def convert_fen(self, text: str) -> str:
        if self.is_identity:
            return text
        turn, colon, piece_lists = normalize_move_text(text).partition(":")
        converted_lists = _PIECE_LIST.sub(self._convert_piece_list, colon + piece_lists)
        return (self._convert_color(turn) + converted_lists).upper()

    def _convert_piece_list(self, match: re.Match[str]) -> str:
        squares = _SQUARE_RANGE.sub(_expand_square_range, match[2])
        return self._convert_color(match[1]) + _SQUARE.sub(self._convert_square, squares)

    def _convert_color(self, letter: str) -> str:
        return letter.translate(_COLOR_SWAP) if self.swaps_colors else letter

    def _convert_square(self, match: re.Match[str]) -> str:
        """Return the converted square. An invalid square is unchanged, so that errors quote the original."""
        name = match[0]
        grid = self.rules.grid
        if not name.isdigit():
            column = ord(name[0]) - ord("a")
            coordinates = grid.size - int(name[1]), grid.size - 1 - column if self.is_mirrored else column
            for square in grid.squares:
                if self.rules.notation.get_coordinates(square, self.rotates_coordinates) == coordinates:
                    return str(square)
            return name
        if len(name) > 2 or (square := int(name)) not in grid.squares:
            return name
        if self.is_mirrored and not self.is_algebraic:
            row, index_in_row = divmod(square - 1, grid.row_length)
            square = (row + 1) * grid.row_length - index_in_row
        return str(len(grid.squares) + 1 - square if self.rotates_numbers else square)


@functools.cache
def get_identity_mapping(rules: Rules) -> SquareMapping:
    return SquareMapping(rules)


def _expand_square_range(match: re.Match[str]) -> str:
    king_prefix, first, last = match.groups()
    return ",".join(f"{king_prefix}{square}" for square in range(int(first), int(last) + 1))


def list_candidate_mappings(text: GameText, rules: Rules) -> list[SquareMapping]:
    """Return the mappings that `text` may use if it is a game of `rules`, the most likely first."""
    identity = get_identity_mapping(rules)
    game_type = _match_full_game_type(text.tags.get("GameType", ""))
    if has_algebraic_squares(text):
        if rules.notation.algebraic or rules.grid is not EIGHT:
            return [identity]
        return list(generate_algebraic_mappings(rules, black_starts=bool(game_type and game_type[1] == "B")))
    if rules.first_mover is Color.BLACK and is_white_first_american(text.tags):
        return [SquareMapping(rules, rotates_numbers=True, swaps_colors=True), identity]
    if not game_type or game_type[2] != "N":
        return [identity]
    # The corner of square 1, from the first mover's side: 0 and 1 are at the bottom, and 0 and 2 on the left.
    row, column = rules.notation.get_coordinates(1, flipped=rules.first_mover is Color.BLACK)
    is_top, is_right = divmod(int(game_type[3]), 2)
    is_right ^= game_type[4] is not None and int(game_type[4]) != rules.notation.mirrored
    is_rotated = is_top != (row == 0)
    is_mirrored = is_rotated != (is_right != (2 * column >= rules.grid.size))
    declared_mapping = SquareMapping(rules, rotates_numbers=is_rotated, is_mirrored=is_mirrored)
    if declared_mapping.is_identity:
        return [identity]
    # Some sites declare the wrong corner, so the identity is more likely unless moves can confirm the tag.
    return [declared_mapping, identity] if text.ply_count else [identity, declared_mapping]


@functools.lru_cache(maxsize=64)
def _match_full_game_type(game_type: str) -> re.Match[str] | None:
    return _FULL_GAME_TYPE.fullmatch("".join(game_type.upper().split()))


def has_algebraic_squares(text: GameText) -> bool:
    """Return whether the moves of `text`, or its FEN if it has no moves, use algebraic squares."""
    if text.plain_moves:
        return text.plain_moves[0][0].isalpha()
    for kind, _, _ in text.tokens:
        if kind == "move":
            return False
        if kind == "algebraic":
            # A word can resemble an algebraic move, so at most half of the moves may be numeric.
            return 2 * sum(token[0] == "move" for token in text.tokens) <= text.ply_count
    piece_lists = _PIECE_LIST.findall(text.tags.get("FEN", "").lower())
    return any(_ALGEBRAIC_SQUARE.search(squares) for _, squares in piece_lists)


def generate_algebraic_mappings(rules: Rules, black_starts: bool) -> Iterator[SquareMapping]:
    """Yield the mappings from algebraic squares to the numbers of `rules`, the most likely first."""
    upright = SquareMapping(rules, is_algebraic=True)
    orientations = [upright]
    if rules.first_mover is Color.BLACK:
        rotated = replace(upright, rotates_coordinates=True)
        white_first = replace(rotated, rotates_numbers=True, swaps_colors=True)
        orientations = [rotated, upright, white_first] if black_starts else [white_first, rotated, upright]
    for is_mirrored, mapping in itertools.product((False, True), orientations):
        yield replace(mapping, is_mirrored=is_mirrored)
