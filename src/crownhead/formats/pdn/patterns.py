"""`Pattern`: conditions on a position, and the search for them along the main lines of games."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from crownhead.errors import InvalidArgumentError, InvalidFenError
from crownhead.formats.pdn.game import Game
from crownhead.formats.pdn.pattern_layout import (
    MATERIAL_KINDS,
    NO_MATCH,
    NO_SIDE,
    PATTERN_ROW,
    WORD,
    pack_line,
)
from crownhead.messages import create_message
from crownhead.rules import fen
from crownhead.rules.bitboard import BLACK, WHITE, Position
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.editing import mirror_position
from crownhead.rules.ruleset import Rules

if TYPE_CHECKING:
    from crownhead.formats.pdn import pattern_kernel

_MATERIAL_TERM = re.compile(r"([0-9]{1,2})(?:-([0-9]{1,2}))? ?([MK]?)[ ,]*")
_CACHE_SIZE = 256

type _Bounds = tuple[list[int], list[int]]  # one side's minimum and maximum of each of `MATERIAL_KINDS`


class _PatternKernels(KernelModule):
    module = "formats.pdn.pattern_kernel"
    if TYPE_CHECKING:
        scan_lines = staticmethod(pattern_kernel.scan_lines)


@dataclass(frozen=True)
class Pattern:
    """Conditions that one position must meet together. Squares are read in the notation of each game.

    Attributes:
        pieces: The men and kings that must stand on their squares, as in `"W21,K24:B1,3"`. Other squares are
            unconstrained. A whole FEN also fixes the side to move.
        empty: The squares that must be empty, as in `"16,20"`.
        material: The piece counts, as in `"W3m1k:B4"`: White has three men and a king, and Black has any
            four pieces. A count may be a range such as `2-4`. Without a total, an omitted kind counts 0.
        either_color: Whether the pattern also matches with the colors reversed and the board rotated.
    """

    pieces: str = ""
    empty: str = ""
    material: str = ""
    either_color: bool = False

    def __post_init__(self) -> None:
        for name in ("pieces", "empty", "material"):
            text = getattr(self, name)
            if not isinstance(text, str) or len(text) > fen.MAX_FEN_LENGTH:
                raise InvalidArgumentError(
                    f"{name} must be text of at most {fen.MAX_FEN_LENGTH} characters, got {text!r:.40}"
                )
        if not (self.pieces + self.empty + self.material).strip():
            raise InvalidArgumentError(create_message("pattern.error.no_conditions"))

    def find_ply(self, game: Game) -> int | None:
        """Return the number of plies after which the main line of `game` first matches, or None.

        Raises:
            CrownheadError: The pattern is malformed, or impossible in the variant of `game`.
        """
        if not game.playable:
            return None
        (ply,) = scan_lines(self, game.rules, [pack_main_line(game)])
        return None if ply == NO_MATCH else ply


def pack_main_line(game: Game) -> bytes:
    """Return the packed line of `game`, which must be playable."""
    return pack_line(game.start_node.raw_position, [move.code for move in game.moves])


def scan_lines(pattern: Pattern, rules: Rules, lines: Sequence[bytes]) -> list[int]:
    """Return the first matching ply, or `NO_MATCH`, for each of the packed `lines`, which must be whole."""
    check_pattern(pattern, [rules])
    words = np.frombuffer(bytearray().join(lines), WORD)
    lengths = np.fromiter(map(len, lines), np.int64, len(lines)) // WORD.itemsize
    plies = np.empty_like(lengths)
    rows = _compile_pattern(pattern, rules)
    kernels_for(rules, _PatternKernels).scan_lines(words, lengths, rules.crowning_mask, rows, plies)
    return list(plies.tolist())


def is_pattern_valid(pattern: Pattern, rules: Rules) -> bool:
    return not isinstance(_compile_pattern(pattern, rules), str)


def check_pattern(pattern: Pattern, variants: Iterable[Rules]) -> None:
    """Raise the error for the first of `variants` if `pattern` is invalid in all of them."""
    results = [_compile_pattern(pattern, rules) for rules in variants]
    if results and all(isinstance(result, str) for result in results):
        raise InvalidArgumentError(results[0])


@functools.lru_cache(maxsize=_CACHE_SIZE)
def _compile_pattern(pattern: Pattern, rules: Rules) -> NDArray[np.void] | str:
    """Return the `PATTERN_ROW` of each alternative of `pattern`, or the error message if it is invalid."""
    black_bounds, white_bounds = _parse_material(pattern.material, rules)
    try:
        black, white, kings, turn = fen.parse_partial_position(pattern.pieces, rules)
    except InvalidFenError as error:
        return create_message("pattern.error.pieces", text=repr(pattern.pieces), cause=error)
    try:
        empty = fen.parse_squares(pattern.empty, black | white, rules.notation)
    except InvalidFenError as error:
        return create_message("pattern.error.empty", text=repr(pattern.empty), cause=error)
    for minimum, maximum in (black_bounds, white_bounds):
        if minimum[1] + minimum[2] > maximum[0] or minimum[0] > min(maximum[0], maximum[1] + maximum[2]):
            return create_message(
                "pattern.error.impossible_material", text=repr(pattern.material), limit=rules.grid.max_pieces
            )
    excluded_side = NO_SIDE if turn is None else 1 - turn
    rows: list[tuple[object, ...]] = [
        (black, white, kings, empty, excluded_side, *black_bounds, *white_bounds)
    ]
    if pattern.either_color:
        masks = [mirror_position(Position(mask, 0, 0, 0), rules).own for mask in (white, black, kings, empty)]
        rows.append((*masks, NO_SIDE if turn is None else turn, *white_bounds, *black_bounds))
    return np.array(rows, PATTERN_ROW)


def _parse_material(text: str, rules: Rules) -> tuple[_Bounds, _Bounds]:
    """Return Black's and White's bounds. A syntax error is raised, because no variant would accept it."""
    syntax_error = InvalidArgumentError(create_message("pattern.error.material", text=repr(text)))
    max_pieces = rules.grid.max_pieces
    ranges_by_side: dict[int, dict[str, tuple[int, int]]] = {BLACK: {}, WHITE: {}}
    for field in filter(None, fen.split_fields(text)):
        side = fen.SIDES_BY_LETTER.get(field[0])
        terms = field[1:].strip()
        if side is None or ranges_by_side[side] or not terms or _MATERIAL_TERM.sub("", terms):
            raise syntax_error
        for first, last, kind in _MATERIAL_TERM.findall(terms):
            if kind in ranges_by_side[side] or int(last or first) < int(first):
                raise syntax_error
            ranges_by_side[side][kind] = int(first), min(int(last or first), max_pieces)

    def get_bounds(ranges: dict[str, tuple[int, int]]) -> _Bounds:
        is_exhaustive = bool(ranges) and "" not in ranges
        pairs = [
            ranges.get(kind, (0, 0 if kind and is_exhaustive else max_pieces)) for kind in MATERIAL_KINDS
        ]
        return [minimum for minimum, _ in pairs], [maximum for _, maximum in pairs]

    return get_bounds(ranges_by_side[BLACK]), get_bounds(ranges_by_side[WHITE])
