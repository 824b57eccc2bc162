"""`Move`: a route over the board, and the parsing of its notation."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from crownhead.errors import InvalidMoveError
from crownhead.messages import create_message
from crownhead.rules.bitboard import EIGHT, TEN
from crownhead.rules.move_encoding import ORIGIN_MASK, decode_step_squares, get_move_layout
from crownhead.rules.notation import Notation
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import VARIANTS

MAX_HOPS = 9  # the most pieces that one jump can capture in English checkers
NO_CODE = -1  # the code of a constructed move that is not one of English checkers
_FLAG_SHIFT, _ORIGIN_SHIFT, _ROUTE_SHIFT = get_move_layout(EIGHT)
_HOP_SHIFTS = (4, 5, -4, -5)  # indexed by a hop's two-bit direction in a move code
_MAX_TEXT_LENGTH = 200
_SEPARATOR = r"\s*[-xX:*\u00d7\u2010-\u2015\u2212]\s*"
_NUMERIC_MOVE = re.compile(rf"[0-9]+(?:{_SEPARATOR}[0-9]+)+")
_ALGEBRAIC_MOVE = re.compile(rf"[a-h][1-8](?:(?:{_SEPARATOR}|\s*)[a-h][1-8])+", re.IGNORECASE)
_SHORT_ALGEBRAIC_MOVE = re.compile(rf"([a-h])((?:(?:{_SEPARATOR})?[a-h][1-8])+)")  # such as cd4 or c:e5
# Russian books use the Cyrillic letters that resemble a, b, c, e, h and x, some of them only in uppercase.
_CYRILLIC_HOMOGLYPHS = str.maketrans("\u0430\u0432\u0441\u0435\u043d\u0445", "abcehx")


class Move:
    """A step, such as `Move(11, 15)`, or a jump with every landing square, such as `Move(26, 17, 10)`.

    Moves are immutable and hashable, and equal when their routes are. `str(move)` is the move's notation.

    A constructed move can be pushed in any variant, such as `Move(33, 28)` on the 10x10 board. Its text and
    captures are those of English checkers if its route exists there. In another variant they depend on the
    position, so read them from the move that `Board.push` or `Board.parse_move` returns.

    Args:
        *squares: The origin, followed by every landing square.

    Raises:
        InvalidMoveError: No piece could follow this route in any variant.
    """

    __slots__ = ("_squares", "_text", "code")

    def __init__(self, *squares: int) -> None:
        try:
            self.code = _encode_route(squares)
            """Internal: the integer that represents the move in kernels, or `NO_CODE`."""
            is_jump = self.is_jump
        except InvalidMoveError:
            if not any(_is_possible_route(squares, rules) for rules in VARIANTS.values()):
                raise
            self.code = NO_CODE
            is_jump = len(squares) > 2
        self._squares = tuple(map(int, squares))
        self._text = ("x" if is_jump else "-").join(map(str, self._squares))

    @property
    def squares(self) -> tuple[int, ...]:
        """The origin, followed by every landing square."""
        return self._squares

    @property
    def from_square(self) -> int:
        """The square on which the piece starts."""
        return self._squares[0]

    @property
    def to_square(self) -> int:
        """The square on which the piece ends."""
        return self._squares[-1]

    @property
    def is_jump(self) -> bool:
        """Whether the move captures."""
        if self.code == NO_CODE:
            return len(self._squares) > 2 or bool(self.captured)
        return self.code >> _ROUTE_SHIFT != 0

    @property
    def captured(self) -> tuple[int, ...]:
        """The squares of the captured pieces, in capture order."""
        if self.code == NO_CODE:
            if any(_is_possible_jump(self._squares, rules) for rules in VARIANTS.values()):
                raise InvalidMoveError(
                    f"the captures of {self!r} depend on the position: use Board.parse_move('{self}')"
                )
            return ()
        if not self.is_jump:
            return ()
        hops = itertools.pairwise(map(EIGHT.get_bit_index, self._squares))
        return tuple(EIGHT.get_square((start + end) // 2) for start, end in hops)

    @property
    def path(self) -> tuple[int, ...]:
        """Internal: the squares that the move's text may name. For a flying king, all those it crosses."""
        return self._squares

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Move({', '.join(map(str, self._squares))})"

    def __eq__(self, other: object) -> bool:
        return self._squares == other._squares if isinstance(other, Move) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._squares)

    def __reduce__(self) -> tuple[Any, ...]:
        return Move, self._squares


class VariantMove(Move):
    """A move whose code, captures or text differ from those that English checkers derives from its route."""

    __slots__ = ("_captured", "_path")

    def __init__(
        self, code: int, squares: tuple[int, ...], captured: tuple[int, ...], path: tuple[int, ...], text: str
    ) -> None:
        self.code = code
        self._squares = squares
        self._captured = captured
        self._path = path
        self._text = text

    @property
    def is_jump(self) -> bool:
        return bool(self._captured)

    @property
    def captured(self) -> tuple[int, ...]:
        return self._captured

    @property
    def path(self) -> tuple[int, ...]:
        return self._path

    def __repr__(self) -> str:
        return f"<Move {self._text}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return VariantMove, (self.code, self._squares, self._captured, self._path, self._text)


@functools.lru_cache(maxsize=1 << 14)
def decode_move(code: int) -> Move:
    """Return the English checkers move that `code` represents."""
    route = code >> _ROUTE_SHIFT
    if not route:
        return Move(*decode_step_squares(code, EIGHT))
    bit_indices = [code >> _ORIGIN_SHIFT & ORIGIN_MASK]
    for offset in range(route.bit_length() - 3, -1, -2):
        bit_indices.append(bit_indices[-1] + 2 * _HOP_SHIFTS[route >> offset & 3])
    return Move(*map(EIGHT.get_square, bit_indices))


def _encode_route(squares: tuple[int, ...]) -> int:
    if not 2 <= len(squares) <= MAX_HOPS + 1 or not all(square in EIGHT.squares for square in squares):
        raise InvalidMoveError(
            f"squares must be 2 to {MAX_HOPS + 1} integers from 1 to 32, as in Move(11, 15), got {squares!r}"
        )
    bit_indices = [EIGHT.get_bit_index(int(square)) for square in squares]
    origin = bit_indices[0]
    destination = bit_indices[-1]
    code = 1 << origin ^ 1 << destination
    if len(bit_indices) == 2 and destination - origin in _HOP_SHIFTS:
        return code | (destination < origin) << _FLAG_SHIFT
    route = 1
    for start, landing in itertools.pairwise(bit_indices):
        shift = (landing - start) / 2
        victim = 1 << (start + landing) // 2
        if shift not in _HOP_SHIFTS or not victim & EIGHT.all_squares & ~code:
            raise InvalidMoveError(f"the squares {squares} are neither a step nor a jump's whole route")
        code |= victim
        route = route << 2 | _HOP_SHIFTS.index(int(shift))
    return code | origin << _ORIGIN_SHIFT | route << _ROUTE_SHIFT


def _list_hop_vectors(squares: tuple[int, ...], rules: Rules) -> list[tuple[int, int]]:
    """Return the rows and columns that each hop spans, or no hops if a square is not on the board."""
    if len(squares) > TEN.max_pieces + 1 or not all(square in rules.grid.squares for square in squares):
        return []
    hops = itertools.pairwise(rules.notation.get_coordinates(int(square)) for square in squares)
    return [(abs(end[0] - start[0]), abs(end[1] - start[1])) for start, end in hops]


def _is_possible_route(squares: tuple[int, ...], rules: Rules) -> bool:
    return _list_hop_vectors(squares, rules) == [(1, 1)] or _is_possible_jump(squares, rules)


def _is_possible_jump(squares: tuple[int, ...], rules: Rules) -> bool:
    """Return whether each hop has room for a victim, and none is the reverse of the previous hop."""
    hops = _list_hop_vectors(squares, rules)
    max_length = rules.grid.size if rules.flying_kings else 2
    return (
        bool(hops)
        and all(start != end for start, end in zip(squares, squares[2:], strict=False))
        and all(
            2 <= rows == columns <= max_length
            or (rules.jumps_orthogonally and not rows * columns and rows + columns >= 4)
            for rows, columns in hops
        )
    )


def find_move_by_exact_text(moves: Sequence[Move], text: str) -> Move | None:
    """Return the first of `moves` whose notation is exactly `text`. This needs no parsing."""
    for move in moves:
        if move._text == text:  # noqa: SLF001
            return move
    return None


def normalize_move_text(text: str) -> str:
    """Return `text` in NFKC form and lowercase, with Cyrillic homoglyphs replaced by Latin letters."""
    return unicodedata.normalize("NFKC", text).lower().translate(_CYRILLIC_HOMOGLYPHS)


@functools.lru_cache(maxsize=1 << 12)
def parse_candidate_routes(text: str, notation: Notation) -> tuple[tuple[int, ...], ...]:
    """Return the routes that `text` may mean: one, or one per square of the file that starts `cd4`."""
    short_form = (
        notation.algebraic
        and len(text) <= _MAX_TEXT_LENGTH
        and _SHORT_ALGEBRAIC_MOVE.fullmatch(normalize_move_text(text).strip().rstrip("!?"))
    )
    if not short_form:
        return (parse_route(text, notation),)
    origin_file = short_form[1]
    landings = _parse_algebraic_squares(short_form[2], text, notation)
    origins = (square for square in notation.grid.squares if notation.format_square(square)[0] == origin_file)
    return tuple((origin, *landings) for origin in origins)


@functools.lru_cache(maxsize=1 << 12)
def parse_route(text: str, notation: Notation) -> tuple[int, ...]:
    """Return the squares in `text`. All separators are equivalent, and a trailing `!` or `?` is ignored."""
    if len(text) > _MAX_TEXT_LENGTH:
        raise InvalidMoveError(
            create_message("move.invalid.too_long", text=repr(text[:20]), limit=str(_MAX_TEXT_LENGTH))
        )
    normalized = normalize_move_text(text).strip().rstrip("!?")
    if notation.algebraic and _ALGEBRAIC_MOVE.fullmatch(normalized):
        return _parse_algebraic_squares(normalized, text, notation)
    if not _NUMERIC_MOVE.fullmatch(normalized):
        step, jump = notation.get_example_moves()
        raise InvalidMoveError(create_message("move.invalid.syntax", text=repr(text), step=step, jump=jump))
    squares = tuple(map(int, re.split(_SEPARATOR, normalized)))
    for square in squares:
        if square not in notation.grid.squares:
            last_square = notation.grid.squares[-1]
            raise InvalidMoveError(
                create_message(
                    "move.invalid.outside", text=repr(text), square=str(square), last_square=last_square
                )
            )
    return squares


def _parse_algebraic_squares(normalized: str, original_text: str, notation: Notation) -> tuple[int, ...]:
    squares = []
    for name in re.findall("[a-h][1-8]", normalized):
        if (square := notation.parse_square(name)) is None:
            raise InvalidMoveError(
                create_message("move.invalid.light_square", text=repr(original_text), square=name)
            )
        squares.append(square)
    return tuple(squares)


def find_moves_by_route(moves: Sequence[Move], route: tuple[int, ...], notation: Notation) -> list[Move]:
    """Return those of `moves` that best match `route`.

    An exact match is preferred. Next come the moves whose landing squares `route` abbreviates, then the jumps
    whose `path` it abbreviates, and among the latter, those whose turning squares it includes.
    """
    for move in moves:
        if move._squares == route:  # noqa: SLF001  (the property would slow the parsing of every move)
            return [move]
    if landing_matches := [move for move in moves if _is_abbreviation(route, move.squares)]:
        return landing_matches
    path_matches = [move for move in moves if move.is_jump and _is_abbreviation(route, move.path)]
    turn_matches = [move for move in path_matches if _find_turning_squares(move, notation) <= set(route)]
    return turn_matches or path_matches


def _is_abbreviation(route: tuple[int, ...], full_route: tuple[int, ...]) -> bool:
    """Return whether `route` is a subsequence of `full_route` with the same first and last squares."""
    if route[0] != full_route[0] or route[-1] != full_route[-1]:
        return False
    remaining_squares = iter(full_route[1:-1])
    return all(square in remaining_squares for square in route[1:-1])


def _find_turning_squares(move: Move, notation: Notation) -> set[int]:
    """Return the landing squares on which `move` changes direction."""
    coordinates = [notation.get_coordinates(square) for square in move.squares]
    directions = [
        [(end > start) - (end < start) for start, end in zip(*hop, strict=True)]
        for hop in itertools.pairwise(coordinates)
    ]
    return {move.squares[hop] for hop in range(1, len(directions)) if directions[hop] != directions[hop - 1]}
