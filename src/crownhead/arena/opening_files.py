"""Opening files, which are either PDN or a list with one opening on each line."""

import logging
import re
import unicodedata

from crownhead.book.named_openings import find_named_openings
from crownhead.errors import CrownheadError, FileError, InvalidMoveError
from crownhead.formats.pdn.malformed_moves import find_malformed_move
from crownhead.formats.pdn.move_lists import split_moves
from crownhead.formats.pdn.tokens import FEN
from crownhead.pdn import parse_games
from crownhead.rules import Board, Variant
from crownhead.rules.board import get_board_rules
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules
from crownhead.storage import StrPath, read_text

_MAX_FILE_BYTES = 64 << 20
_DASHES = re.compile(r"[\u2010-\u2015\u2212]")
_TAG = re.compile(r'^\[(?!FEN)\w+\s*"', re.MULTILINE | re.IGNORECASE)
_MOVE = re.compile(r"[0-9] *[-x:\u2010-\u2015\u2212] *[a-h]?[0-9]|\b[a-h]{2}[1-8]\b", re.IGNORECASE)
_FEN_TAG = re.compile(r"\[FEN[^]]*\]", re.IGNORECASE)
_FIRST_MOVE = re.compile(r"\b1\.\s*(?:[a-h]?[0-9]+[-x:]|[a-h]{2}[1-8])")
_RESULT = re.compile(r"\*|\b(?:[12]-0|0-[12]|1-1|1/2-1/2)\b")
_FEN_CELL = re.compile(r"""\b[BWR] *: *[BWR](?![a-jl-z](?![1-8]))[^"';|\t\]]*""", re.IGNORECASE)
_SQUARE_PAIR = re.compile(r"[\s,;]*+([0-9]{1,2}?)[\s.,/]{0,3}([0-9]{1,2})\b")
_MALFORMED_MOVE = re.compile(r"[\s,;]*+[0-9]{1,3}[-x]\S*| ++[0-9]{3,4}\b")
_LEADING_NUMBER = re.compile(r"([0-9]{1,6})\.")
_HEADING_WARNING = "%s, line %d: %r is treated as a heading"
_logger = logging.getLogger(__name__)


def read_openings(path: StrPath, *, variant: Variant = "english", encoding: str | None = None) -> list[Board]:
    """Read the openings in a file of up to 64 MB, or raise `FileError` with the location of an error.

    Args:
        path: A PDN file, whose games are followed to the end of their main lines, or a list. Each line of a
            list holds a FEN, moves or both, optionally between other cells. A list may instead hold only
            opening names. `#` starts a comment.
        variant: The variant of the openings.
        encoding: The text encoding, which is detected by default.
    """
    text = read_text(path, max_bytes=_MAX_FILE_BYTES, encoding=encoding, has_encoding_option=True)
    lines = [line.partition("#")[0].strip() for line in text.split("\n")]
    rules = get_rules(variant)
    if _is_pdn(lines):
        openings = _parse_pdn(path, text, rules)
    else:
        openings = _parse_names(path, lines, rules) or _parse_lines(path, lines, rules)
    if not openings:
        raise FileError(f"{path} has no openings: expected a FEN, moves or a name on each line, or PDN games")
    for location, board in openings:
        if outcome := board.outcome():
            raise FileError(f"{path}, {location}: the game is already over. {outcome}")
    return [board for _, board in openings]


def _is_pdn(lines: list[str]) -> bool:
    """Return whether `lines` have tags, or numbered moves and a result. Only FEN tags make a list."""
    text = "\n".join(lines)
    if _FEN_TAG.search(text):
        return not all(_FEN_TAG.fullmatch(line) for line in lines if line)
    return bool(_TAG.search(text) or (_FIRST_MOVE.search(text) and _RESULT.search(text)))


def _parse_names(path: StrPath, lines: list[str], rules: Rules) -> list[tuple[str, Board]]:
    """Parse a list of opening names. Return nothing if it has moves or FENs: its names are headings."""
    if any(_MOVE.search(line) or _FEN_CELL.search(line) for line in lines):
        return []
    openings: list[tuple[str, Board]] = []
    headings = []
    for line_number, line in enumerate(lines, 1):
        name = line.strip("\"',;| \t")
        try:
            boards = find_named_openings(name, rules)
        except CrownheadError as error:
            raise FileError(f"{path}, line {line_number}: {error}") from None
        if name and not boards:
            if openings:
                raise FileError(f"{path}, line {line_number}: unknown opening {name[:40]!r}")
            headings.append((line_number, name))
        openings += [(f"line {line_number}", board) for board in boards]
    for line_number, name in headings if openings else []:
        _logger.warning(_HEADING_WARNING, path, line_number, name[:40])
    return openings


def _parse_lines(path: StrPath, lines: list[str], rules: Rules) -> list[tuple[str, Board]]:
    openings: list[tuple[str, Board]] = []
    next_move_number = None  # Set only if the previous line started at move 1.
    for line_number, line in enumerate(lines, 1):
        leading_number = (number_match := _LEADING_NUMBER.match(line)) and int(number_match[1])
        try:
            if leading_number and leading_number == next_move_number:
                raise InvalidMoveError(
                    "it may be another opening or a continuation of the previous line: "
                    "remove the move numbers, or end each opening with *"
                )
            if board := _parse_opening(_DASHES.sub("-", unicodedata.normalize("NFKC", line)), rules):
                openings.append((f"line {line_number}", board))
                next_move_number = len(board.move_stack) / 2 + 1 if leading_number == 1 else None
            elif openings and re.search(r"[0-9]", line):
                raise InvalidMoveError(f"{line[:40]!r} has neither a FEN nor moves such as 11-15")
            elif re.search(r"\w", line):
                _logger.warning(_HEADING_WARNING, path, line_number, line[:40])
        except CrownheadError as error:
            raise FileError(f"{path}, line {line_number}: {error}") from None
    return openings


def _parse_opening(line: str, rules: Rules) -> Board | None:
    """Parse a FEN, moves, or a FEN followed by moves. Other cells may precede and follow them."""
    fen, rest = _split_fen(line)
    board = Board(fen, rules.name)
    prefix, moves, suffix = split_moves(rest)
    if moves or fen:
        _reject_mistyped_move(prefix, board)
    for move in moves:
        board.push(move)
    if malformed_move := _MALFORMED_MOVE.match(suffix):
        raise InvalidMoveError(f"{malformed_move[0].strip(' ,;')[:40]!r} is not a move")
    _reject_mistyped_move(suffix, board)
    return board if fen or moves else None


def _split_fen(line: str) -> tuple[str | None, str]:
    if not (cell := _FEN_CELL.search(line)):
        return None, line
    # Moves may follow in the same cell, after a space.
    fen_match = FEN.match(line, cell.start())
    has_moves = (
        fen_match
        and line[fen_match.end() : fen_match.end() + 1] == " "
        and split_moves(line[fen_match.end() : cell.end()]).moves
    )
    end = fen_match.end() if fen_match and has_moves else cell.end()
    return line[cell.start() : end].rstrip(", "), line[end:]


def _reject_mistyped_move(text: str, board: Board) -> None:
    """Raise if the `text` beside the moves is a mistyped move, such as `8 11`. Names and years pass."""
    if square_pair := _SQUARE_PAIR.match(text):
        squares = int(square_pair[1]), int(square_pair[2])
        if any((move.from_square, move.to_square) == squares for move in board.legal_moves):
            raise InvalidMoveError(
                f"{square_pair[0].strip(' ,;')!r} is not a move: write {squares[0]}-{squares[1]}"
            )
    # Only the first cell is checked, since later cells may contain arbitrary numbers.
    if error_message := find_malformed_move(
        re.split(r"[,;|\t]", text.lstrip(" ,;"))[0].strip(), get_board_rules(board)
    ):
        raise InvalidMoveError(error_message)


def _parse_pdn(path: StrPath, text: str, rules: Rules) -> list[tuple[str, Board]]:
    openings = []
    for game in parse_games(re.sub(r"(?m)^#", "%", text), variant=rules.name):
        if game.errors:
            raise FileError(f"{path}, {game.errors[0]}", remedy=game.errors[0].remedy)
        if (game_variant := game.board().variant) != rules.name:
            raise FileError(f"{path}, game {game.number}: its variant is {game_variant}, not {rules.name}")
        for warning in game.warnings:
            _logger.warning("%s, %s", path, warning)
        openings.append((f"game {game.number}", game.final_board()))
    return openings
