"""PDN FEN: a lenient parser, and a formatter that writes one canonical form."""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crownhead.errors import InvalidFenError
from crownhead.jit.objects import create_builtin
from crownhead.messages import create_message, describe_variant
from crownhead.rules.bitboard import BLACK, TEN, WHITE, Position
from crownhead.rules.king_runs import MAX_KING_RUN, decode_king_run, encode_king_run
from crownhead.rules.notation import Notation
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import VARIANTS

MAX_FEN_LENGTH = 1000
SIDES_BY_LETTER = {"B": BLACK, "R": BLACK, "W": WHITE}  # American books call the Black side Red
_SIDE_NAMES = ("black", "white")
_FEN_TAG = re.compile(r"\[?\s*FEN\s*[:=]?(.*?)\]?", re.DOTALL)
_NUMERIC_RANGE = re.compile(r"(K?)([0-9]+)(?:-K?([0-9]+))?")
_ALGEBRAIC_PIECE = re.compile(r"(K?)([A-H][1-8])")
_COUNTER_FIELD = re.compile(r"([HF])([0-9]{1,4})")
_KING_RUNS_FIELD = re.compile(2 * rf"\+(?:0|([1-{MAX_KING_RUN}])([0-9]{{2}}))")  # Black's run, then White's
_CYRILLIC_HOMOGLYPHS = str.maketrans("\u0410\u0412\u0421\u0415\u041a\u041d", "ABCEKH")
_STRIPPED_CHARACTERS = " .;\"'\u2018\u2019\u201c\u201d\ufeff\u200b"


class FenCounters(NamedTuple):
    """The optional `:H` and `:F` fields of a FEN, as in `:H30:F60`. An absent field is 0.

    `quiet_plies` is the `:H` field. In some endings it counts other plies too: see `init_draw_counters`.
    """

    quiet_plies: int = 0
    move_number: int = 0

    def __str__(self) -> str:
        return f":H{self.quiet_plies}" + (f":F{self.move_number}" if self.move_number else "")


class FenCodec(NamedTuple):
    """The functions of `fen_kernels`, for one variant."""

    parse_plain_position: Callable[[object], tuple[int, int, int, int] | None]
    format_position: Callable[[tuple[int, int, int, int]], str]


@functools.cache
def get_fen_codec(rules: Rules) -> FenCodec:
    """Return the shared codec for `rules`. The first call compiles or loads the kernels."""
    from crownhead.rules import fen_kernels

    notation = rules.notation
    tables = np.zeros((), fen_kernels.FEN_TABLES)
    tables["square_count"] = len(rules.grid.squares)
    tables["is_algebraic"] = notation.algebraic
    tables["max_pieces"] = rules.grid.max_pieces
    tables["crowning_wins"] = rules.crowning_wins
    tables["crowning_rows"] = [row & rules.crowning_mask for row in rules.grid.crowning_rows]
    for name, square in notation.squares_by_name.items():
        characters = tuple(name.encode().ljust(2, b"\0"))
        tables["bits"][square] = notation.get_bit(square)
        tables["names"][square] = characters
        tables["squares_by_name"][characters] = square
    context = (tables.tobytes(),)
    return FenCodec(
        create_builtin(fen_kernels.parse_plain_position, context),
        create_builtin(fen_kernels.format_position, context),
    )


def parse_fen_counters(text: str) -> FenCounters:
    """Return the counters of `text`, which must be a FEN that `parse_fen` accepts."""
    if text.count(":") < 3:
        return FenCounters()
    values = {match[1]: int(match[2]) for match in map(_COUNTER_FIELD.fullmatch, split_fields(text)) if match}
    return FenCounters(values.get("H", 0), values.get("F", 0))


def parse_fen(text: str, rules: Rules) -> Position:
    """Return the position that `text` describes in the notation of `rules`, or raise `InvalidFenError`."""
    if not isinstance(text, str):
        raise InvalidFenError(f"a FEN is text such as 'B:W21-32:B1-12', not {type(text).__name__}")
    if len(text) > MAX_FEN_LENGTH:
        raise _create_error("fen.too_long", fen=repr(text[:20]), limit=str(MAX_FEN_LENGTH))
    try:
        return _parse_position(text, rules)
    except InvalidFenError as error:
        raise _create_error("fen.invalid", fen=repr(text), cause=error) from None


def parse_partial_position(text: str, rules: Rules) -> tuple[int, int, int, int | None]:
    """Return the bitboards of Black, White and the kings, and the side to move if `text` is a whole FEN.

    Otherwise `text` has only piece lists, as in `W21,K24:B1,3`, and may omit either or both.
    """
    fields = [
        field
        for field in split_fields(text)
        if field and not (_COUNTER_FIELD.fullmatch(field) or _KING_RUNS_FIELD.fullmatch(field))
    ]
    turn = SIDES_BY_LETTER[fields.pop(0)] if len(fields) > 2 and fields[0] in SIDES_BY_LETTER else None
    pieces_by_side, kings = _parse_piece_lists(fields, rules.notation)
    black, white = pieces_by_side.get(BLACK, 0), pieces_by_side.get(WHITE, 0)
    # Where crowning wins, only a side without a king can be to move.
    possible_turn = WHITE if black & kings else BLACK
    validate_pieces({BLACK: black, WHITE: white}, kings, possible_turn if turn is None else turn, rules)
    return black, white, kings, turn


def parse_squares(text: str, occupied: int, notation: Notation) -> int:
    """Return the bitboard of a list of squares such as `16,20-24`, which must not overlap `occupied`."""
    return _parse_piece_list(":".join(split_fields(text)), occupied, notation)[0]


def format_fen(
    position: tuple[int, int, int, int], notation: Notation, counters: FenCounters | None = None
) -> str:
    """Return the canonical FEN of `position`, which lists every square and puts White's pieces first."""
    text = _get_position_formatter(notation)(position) + str(counters or "")
    own, opponent, kings, turn = position
    if not kings & ~notation.grid.all_squares:
        return text

    def format_king_run(side: int) -> str:
        king, run_length = decode_king_run(own if side == turn else opponent, kings, side)
        return f"+{run_length}{notation.list_squares(king)[0]:02}" if run_length else "+0"

    return f"{text}:{format_king_run(BLACK)}{format_king_run(WHITE)}"


@functools.cache
def _get_position_formatter(notation: Notation) -> Callable[[tuple[int, int, int, int]], str]:
    return get_fen_codec(
        next(rules for rules in VARIANTS.values() if rules.notation == notation)
    ).format_position


def _parse_position(text: str, rules: Rules) -> Position:
    turn_field, *fields = split_fields(text)
    fields = [field for field in fields if field and not _COUNTER_FIELD.fullmatch(field)]
    king_runs_field = fields.pop() if fields and fields[-1].startswith("+") else None
    if not fields:
        raise _create_error("fen.no_fields")
    if turn_field not in SIDES_BY_LETTER:
        raise _create_error("fen.turn", text=repr(turn_field))
    pieces_by_side, kings = _parse_piece_lists(fields, rules.notation)
    turn = SIDES_BY_LETTER[turn_field]
    validate_pieces(pieces_by_side, kings, turn, rules)
    if not any(pieces_by_side.values()):
        raise _create_error("fen.empty_board")
    if king_runs_field:
        kings |= _parse_king_runs(king_runs_field, pieces_by_side, kings, rules)
    return Position(pieces_by_side[turn], pieces_by_side[1 - turn], kings, turn)


def _parse_king_runs(field: str, pieces_by_side: dict[int, int], kings: int, rules: Rules) -> int:
    """Return the bits of `Position.kings` that encode `field`, such as `+0+342`."""
    if not rules.limits_king_runs:
        raise _create_error("fen.king_run_variant", text=repr(field), variant=describe_variant(rules.title))
    if not (match := _KING_RUNS_FIELD.fullmatch(field.replace(" ", ""))):
        raise _create_error("fen.king_run_syntax", text=repr(field))
    run_bits = 0
    for side, (length_text, square_text) in enumerate((match.group(1, 2), match.group(3, 4))):
        if not length_text:
            continue
        square = int(square_text)
        pieces = pieces_by_side[side]
        king = rules.notation.get_bit(square) if square in rules.grid.squares else 0
        # lidraughts still writes the run of a captured king, and that of a side with no men left.
        if king and not (king & sum(pieces_by_side.values()) and pieces & ~kings):
            continue
        if not king & pieces & kings:
            raise _create_error(f"fen.king_run_square.{_SIDE_NAMES[side]}", text=repr(field), square=square)
        run_bits |= encode_king_run(pieces & kings, king, int(length_text), side)
    return run_bits


def split_fields(text: str) -> list[str]:
    """Normalize case, spaces and dashes, remove quotes and any `[FEN ...]` tag, and split at the colons."""
    text = unicodedata.normalize("NFKC", text).upper().translate(_CYRILLIC_HOMOGLYPHS)
    text = " ".join(text.split()).strip(_STRIPPED_CHARACTERS)
    if tag := _FEN_TAG.fullmatch(text):
        text = tag[1].strip(_STRIPPED_CHARACTERS)
    text = re.sub(r" ?[-\u2010-\u2015\u2212] ?", "-", text).replace("K ", "K")
    return [field.strip() for field in text.split(":")]


def _parse_piece_lists(fields: list[str], notation: Notation) -> tuple[dict[int, int], int]:
    """Return the bitboard of each side that `fields` list, and the bitboard of all kings."""
    pieces_by_side: dict[int, int] = {}
    kings = 0
    for field in fields:
        side = SIDES_BY_LETTER.get(field[0])
        if side is None:
            raise _create_error("fen.list_prefix", text=repr(field))
        if side in pieces_by_side:
            raise _create_error(f"fen.listed_twice.{_SIDE_NAMES[side]}")
        occupied = sum(pieces_by_side.values())
        pieces_by_side[side], side_kings = _parse_piece_list(field[1:], occupied, notation)
        kings |= side_kings
    return pieces_by_side, kings


def _parse_piece_list(text: str, occupied: int, notation: Notation) -> tuple[int, int]:
    """Return the bitboards of one side's pieces and of its kings, which must not overlap `occupied`."""
    pieces = 0
    kings = 0
    for token in text.replace(",", " ").split():
        for square in _parse_square_range(token, notation):
            bit = notation.get_bit(square)
            if bit & (pieces | occupied):
                raise _create_error("fen.square_used_twice", square=notation.format_square(square))
            pieces |= bit
            kings |= bit if token[0] == "K" else 0
    return pieces, kings


def _parse_square_range(token: str, notation: Notation) -> range:
    if notation.algebraic and (match := _ALGEBRAIC_PIECE.fullmatch(token)):
        if (square := notation.parse_square(match[2])) is None:
            raise _create_error("fen.light_square", square=match[2].lower())
        return range(square, square + 1)
    match = _NUMERIC_RANGE.fullmatch(token)
    if not match:
        key = "fen.not_algebraic_square" if notation.algebraic else "fen.not_numeric_square"
        raise _create_error(key, text=repr(token))
    first = int(match[2])
    last = int(match[3] or match[2])
    for square in (first, last):
        if square not in notation.grid.squares:
            key = "fen.outside_small_board" if square in TEN.squares else "move.cause.outside"
            raise _create_error(key, square=str(square), last_square=notation.grid.squares[-1])
    if last < first:
        raise _create_error("fen.reversed_range", range=token)
    return range(first, last + 1)


def validate_pieces(pieces_by_side: dict[int, int], kings: int, turn: int, rules: Rules) -> None:
    """Raise `InvalidFenError` if these bitboards are impossible in `rules`, with the side `turn` to move."""
    max_pieces = rules.grid.max_pieces
    for side, crowning_row in enumerate(rules.grid.crowning_rows):
        if side not in pieces_by_side:
            raise _create_error(f"fen.missing_side.{_SIDE_NAMES[side]}")
        pieces = pieces_by_side[side]
        if pieces.bit_count() > max_pieces:
            raise _create_error(
                f"fen.too_many_pieces.{_SIDE_NAMES[side]}", count=pieces.bit_count(), limit=max_pieces
            )
        if uncrowned := rules.notation.list_squares(pieces & ~kings & crowning_row & rules.crowning_mask):
            square = rules.notation.format_square(uncrowned[0])
            raise _create_error(f"fen.uncrowned_man.{_SIDE_NAMES[side]}", square=square)
    if rules.crowning_wins and pieces_by_side[turn] & kings:
        raise _create_error(f"fen.king_to_move.{_SIDE_NAMES[turn]}", variant=describe_variant(rules.title))


def _create_error(key: str, **values: object) -> InvalidFenError:
    return InvalidFenError(create_message(key, **values))
