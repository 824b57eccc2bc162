"""Parsing and formatting of Hub protocol messages, positions and moves."""

import contextlib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from crownhead.errors import CrownheadError, IllegalMoveError, InvalidFenError
from crownhead.rules import Board, Color, Move
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.rules.move import parse_route
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, INTERNATIONAL, get_rules

# Converts a square number between the client's numbering and the standard one. It is its own inverse.
Numbering = Callable[[int], int]

MAX_LINE_LENGTH = 1 << 16
SCAN_VARIANT_NAMES = {
    "normal": "international",
    "frisian": "frisian",
    "losing": "antidraughts",
    "bt": "breakthrough",
}
_ARGUMENT_PATTERN = re.compile(r'([^\s="]+)(?:\s*=\s*(?:"([^"]*)"?|([^\s"]*)))?')
_UNQUOTED_VALUE_PATTERN = re.compile(r'[^\s="]+')
_POSITION_PATTERN = re.compile(r"[BW][bBwWe]*")
_SWAP_COLORS = str.maketrans("bBwW", "wWbB")


class Message(NamedTuple):
    """A command and its arguments. The value of a flag is the empty string."""

    command: str
    arguments: dict[str, str]


def read_message(line: str) -> Message:
    """Parse `line`. This never raises, since the protocol requires unknown input to be ignored."""
    command, *remainder = line.lstrip("\ufeff").split(None, 1) or [""]
    matches = _ARGUMENT_PATTERN.findall(remainder[0]) if remainder else []
    return Message(command, {name: quoted or unquoted for name, quoted, unquoted in matches})


def write_message(command: str, /, **arguments: object) -> str:
    """Format a message without a newline. Underscores in names become hyphens; None values are omitted."""
    fields = [command]
    for name, value in arguments.items():
        if value is None:
            continue
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if not _UNQUOTED_VALUE_PATTERN.fullmatch(text):
            # The protocol has no escape sequences, so a value cannot contain a double quote or a newline.
            text = '"' + " ".join(text.replace('"', "'").split()) + '"'
        fields.append(f"{name.replace('_', '-')}={text}")
    return " ".join(fields)


def write_position(board: Board) -> str:
    own, opponent, kings, _ = get_board_position(board)
    turn, black, white = ("B", own, opponent) if board.turn is Color.BLACK else ("W", opponent, own)
    rules = get_board_rules(board)
    return turn + "".join(
        "bB"[bit & kings != 0] if bit & black else "wW"[bit & kings != 0] if bit & white else "e"
        for bit in map(rules.notation.get_bit, rules.grid.squares)
    )


def read_position(text: str, rules: Rules) -> Board:
    square_count = len(rules.grid.squares)
    if len(text) != 1 + square_count or not _POSITION_PATTERN.fullmatch(text):
        raise InvalidFenError(
            f"invalid position {text[:60]!r}: expected B or W, "
            f"then {square_count} of the letters b, B, w, W and e"
        )
    pieces: dict[str, list[str]] = {"w": [], "b": [], "e": []}
    for square, letter in enumerate(text[1:], 1):
        pieces[letter.lower()].append(f"K{square}" if letter.isupper() else str(square))
    return Board(f"{text[0]}:W{','.join(pieces['w'])}:B{','.join(pieces['b'])}", rules.name)


def infer_rules(position: str) -> Rules:
    """Return the default variant for the board size of `position`."""
    return INTERNATIONAL if len(position) == 1 + len(INTERNATIONAL.grid.squares) else ENGLISH


def list_variant_names(rules: Rules) -> list[str]:
    """Return `rules.name`, then the names of Scan's variants that differ at most in the initial position."""
    scan_names = [
        scan_name
        for scan_name, variant in SCAN_VARIANT_NAMES.items()
        if get_rules(variant).kernel_key == rules.kernel_key
    ]
    return [rules.name, *scan_names]


def flip_position(text: str) -> str:
    """Rotate a position by 180 degrees, and swap its colours and its side to move."""
    return (text[:1] + text[:0:-1]).translate(_SWAP_COLORS)


def keep_standard_numbering(square: int) -> int:
    return square


def convert_a1_numbering(square: int) -> int:
    """Reverse the order of rows. In algebraic variants pydraughts numbers moves, not positions, from a1."""
    row, index_in_row = divmod(square - 1, EIGHT.row_length)
    return (EIGHT.size - 1 - row) * EIGHT.row_length + index_in_row + 1


def detect_numbering(start: Board, moves: Sequence[str], *, prefers_standard: bool = False) -> Numbering:
    """Return the numbering in which `moves` are legal from `start`.

    If they are legal in both, return the standard one, except that the initial position gets the a1
    numbering of pydraughts 0.6 unless `prefers_standard` is set.
    """
    rules = get_board_rules(start)
    if not rules.notation.algebraic:
        return keep_standard_numbering
    numberings = [keep_standard_numbering, convert_a1_numbering]
    if get_board_position(start) == rules.start_position and not prefers_standard:
        numberings.reverse()
    for numbering in numberings:
        with contextlib.suppress(CrownheadError):
            board = start.copy()
            for text in moves:
                board.push(read_move(board, text, numbering))
            return numbering
    return numberings[0]


def write_move(move: Move, numbering: Numbering = keep_standard_numbering) -> str:
    """Format `move` as its origin, its destination and its captured squares, which clients expect sorted."""
    squares = numbering(move.from_square), numbering(move.to_square), *sorted(map(numbering, move.captured))
    return ("x" if move.is_jump else "-").join(map(str, squares))


def read_move(board: Board, text: str, numbering: Numbering = keep_standard_numbering) -> Move:
    """Parse a legal move. Captured squares may be in any order, or omitted if the move is unambiguous."""
    origin, destination, *captured = map(numbering, parse_route(text, get_board_rules(board).notation))
    candidates = [
        move for move in board.legal_moves if move.squares[0] == origin and move.squares[-1] == destination
    ]
    captured.sort()
    for move in candidates:
        if sorted(move.captured) == captured:
            return move
    if candidates and not captured:
        return board.parse_move(f"{origin}x{destination}")
    legal_moves = " ".join(write_move(move, numbering) for move in board.legal_moves) or "none"
    raise IllegalMoveError(f"{text} is illegal in {board.fen()}. Legal moves: {legal_moves}")
