"""Options and output helpers for the commands that read PDN files."""

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from crownhead.cli import options
from crownhead.cli.options import VariantName
from crownhead.cli.output import show_progress_bar
from crownhead.cli.remedies import format_problem
from crownhead.cli.tables import print_table
from crownhead.errors import CrownheadError, FileError, InvalidArgumentError
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.formats.pdn.dates import DateRange
    from crownhead.formats.pdn.scanner import GameText
    from crownhead.pdn import Game, Pattern
    from crownhead.rules import Board, Color
    from crownhead.rules.ruleset import Rules

_NAME_WIDTH = 18
Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="PDN files, or - for standard input.")]
UntaggedVariant = Annotated[
    str | None,
    typer.Option("--variant", help="The variant, such as russian, if the file's tags are missing or wrong."),
]
OneGame = Annotated[
    int | None, typer.Option("--game", help="Use only this game of the file, numbered from 1.")
]


@dataclass(frozen=True)
class GameFile:
    """An option group that specifies an input PDN file."""

    file: Annotated[Path, typer.Argument(metavar="FILE", help="A PDN file, or - for standard input.")]
    encoding: options.Encoding = None
    variant: UntaggedVariant = None

    def read_games(self, number: int | None = None) -> Iterator[Game]:
        """Yield every game, or only game `number`. Raise `FileError` if the file has no games."""
        from crownhead.formats.pdn.builder import build_game

        if number is not None and number < 1:
            raise InvalidArgumentError(f"--game is numbered from 1, got {number}")
        count = 0
        variant = "english" if self.variant is None else self.variant
        for count, text in enumerate(self._read_texts(guess_variant=self.variant is None), 1):
            if number in (None, count):
                yield build_game(text, count, variant, overrule_tags=self.variant is not None)
            if number == count:
                return
        if not count:
            raise FileError(
                f'{self.file} holds no games: it has no tags such as [Event "..."], '
                "and no moves such as 11-15"
            )
        if number is not None:
            raise InvalidArgumentError(f"there is no game {number}: the last in {self.file} is game {count}")

    def count_games(self) -> int | None:
        """Return the number of games, or None for a pipe, which can be read only once."""
        if str(self.file) == "-" or not os.path.isfile(self.file):
            return None
        # The encoding warning is suppressed here, because `read_games` logs it.
        return sum(1 for _ in self._read_texts(on_guess=lambda _: None))

    def _read_texts(
        self, on_guess: Callable[[str], object] | None = None, *, guess_variant: bool = False
    ) -> Iterator[GameText]:
        from crownhead.formats.pdn.files import read_game_texts

        standard_input: IO[Any] = getattr(sys.stdin, "buffer", sys.stdin)
        source = standard_input if str(self.file) == "-" else self.file
        return read_game_texts(source, self.encoding, on_guess, guess_variant=guess_variant)


@dataclass(frozen=True)
class PatternOptions:
    """The option group that selects games by a pattern and by their dates."""

    pattern: Annotated[
        str, typer.Option(help="Pieces that must stand on their squares at some ply, as in W21,K24:B1,3.")
    ] = ""
    empty: Annotated[str, typer.Option(help="Squares that must be empty at that ply, as in 16,20.")] = ""
    material: Annotated[
        str,
        typer.Option(help="Piece counts at that ply: W3m1k:B2-4 is 3 men and a king against 2 to 4 pieces."),
    ] = ""
    either_color: Annotated[
        bool,
        typer.Option("--either-color", help="Also match with the colours reversed and the board rotated."),
    ] = False
    since: Annotated[str, typer.Option(help="The earliest date, as in 1954, 1954-06 or 1954-06-30.")] = ""
    until: Annotated[str, typer.Option(help="The latest date. A year or a month includes all its days.")] = ""

    def to_pattern(self) -> Pattern | None:
        from crownhead.pdn import Pattern

        if self.pattern or self.empty or self.material:
            return Pattern(self.pattern, self.empty, self.material, self.either_color)
        if self.either_color:
            raise InvalidArgumentError("--either-color needs --pattern, --empty or --material")
        return None

    def to_date_range(self) -> DateRange | None:
        from crownhead.formats.pdn.dates import DateRange

        return DateRange.from_bounds(self.since, self.until)


def report_problems(games: Iterator[Game], prefix: str = "") -> Iterator[Game]:
    """Yield `games`, and print their errors and warnings, after `prefix`, to standard error."""
    for game in games:
        for problem in game.errors + game.warnings:
            print(sanitize_line(f"warning: {prefix}{format_problem(problem)}"), file=sys.stderr)
        yield game


def require_complete_games(games: Iterator[Game], replaces_input: bool) -> Iterator[Game]:
    """Yield `games`. If `replaces_input`, raise `FileError` at a game that exceeded the length limit."""
    for game in games:
        if replaces_input and not game.is_complete:
            raise FileError(f"the input is unchanged, because overwriting it would lose {game.errors[0]}")
        yield game


def resolve_opening(text: str, variant: VariantName) -> list[Board]:
    """Return the boards that the `--opening` value `text` denotes.

    A named ballot yields its own move order first, and then its transpositions.
    """
    from crownhead.book.ballots import list_transpositions
    from crownhead.book.named_openings import find_named_openings, format_known_names
    from crownhead.formats.pdn.opening_names import OPENINGS
    from crownhead.rules.variants import get_rules

    if openings := find_named_openings(text, get_rules(variant)):
        ballots = [
            board for board in openings if " ".join(map(str, board.move_stack)) not in OPENINGS.values()
        ]
        return openings + [board for ballot in ballots for board in list_transpositions(ballot)]
    if not re.match(r"\s*\w{0,2}[0-9]", text):
        raise InvalidArgumentError(f"unknown opening {text!r}: give its moves, {format_known_names()}")
    try:
        return [options.parse_board_options(None, text, variant)]
    except CrownheadError as error:
        raise type(error)(str(error).replace("--moves", "--opening", 1)) from None


def format_count(count: int, noun: str = "game") -> str:
    """Return `count` with the singular or plural of `noun`, as in `1,200 games`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_continuations(turn: Color, rows: list[dict[str, object]]) -> None:
    """Print the `create_continuation_row` rows of a position in which `turn` is to move."""
    if not rows:
        return
    keys = "move", "games", "black_wins", "draws", "white_wins"
    table_rows = [
        [*(row[key] for key in keys), "" if row["score"] is None else f"{row['score']:.0%}"] for row in rows
    ]
    headers = "move", "games", "Black wins", "draws", "White wins", f"{turn} scores"
    print()
    print_table(table_rows, headers, right_aligned=range(1, len(headers)))


def format_player_cells(black: str, white: str, rules: Rules) -> str:
    """Return two fixed-width cells with the players' names, the first mover's first, as in a result."""
    return "  ".join(fit_cell((black, white)[side.value], _NAME_WIDTH) for side in rules.sides)


def fit_cell(text: object, width: int) -> str:
    """Return `text` sanitized, and padded or truncated to `width` terminal columns."""
    from rich.cells import set_cell_size

    return set_cell_size(sanitize_line(text), width)


@contextlib.contextmanager
def show_results_with_progress(
    description: str, total: int | None
) -> Iterator[tuple[Callable[[str], None], Callable[..., None]]]:
    """Show a progress bar, and yield a function that prints a result and one that advances the bar."""
    # The bar redirects `sys.stdout` to its own console, so piped_stdout results must use the original stream.
    piped_stdout = None if sys.stdout.isatty() else sys.stdout
    with show_progress_bar(description, total) as advance:
        yield (lambda text: print(text, file=piped_stdout, flush=True)), advance
