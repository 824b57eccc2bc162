"""The options and progress output that `match`, `tournament` and `rate` share."""

import contextlib
import dataclasses
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.cli.options import VariantName
from crownhead.cli.output import show_progress_bar
from crownhead.errors import InvalidArgumentError
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.arena import Player
    from crownhead.rules import Board

PLAYER_HELP = (
    "An agent's file.py, engine, random, mcts, a level from 1 to 10, heuristics, material, a weights or "
    "network file, file.py:name for an evaluation, or a Hub engine's command line. Per-player options follow "
    "commas, as in engine,threads=2,no-book"
)
_OPENINGS_HELP = (
    'ballots (the 156 of tournaments), all-ballots (174), start, names such as "White Doctor,ACF 174", '
    "or a file of FENs, moves, names or PDN."
)
_MIN_GAMES_PER_LINE = 20
_MAX_PROGRESS_LINES = 20

Adjudicate = Annotated[
    int | None, typer.Option(metavar="N", help="Let the endgame databases decide once N pieces remain.")
]


@dataclasses.dataclass(frozen=True)
class OpeningOptions:
    openings: Annotated[str, typer.Option(help=_OPENINGS_HELP)] = "ballots"
    encoding: options.Encoding = None

    def load_boards(self, variant: VariantName) -> list[Board]:
        from crownhead.arena import ballots, read_openings
        from crownhead.rules import Board
        from crownhead.rules.variants import get_rules

        start = Board(variant=get_rules(variant).name)
        if self.openings in ("ballots", "all-ballots"):
            return ballots(barred=self.openings == "all-ballots", variant=variant)
        if self.openings == "start":
            return [start]
        if not os.path.exists(self.openings) and (
            named_boards := _parse_opening_names(self.openings, variant)
        ):
            return named_boards
        return read_openings(self.openings, variant=variant, encoding=self.encoding)


def _parse_opening_names(text: str, variant: VariantName) -> list[Board]:
    """Return the openings for comma-separated names, or an empty list if no name in `text` is known."""
    from crownhead.book.named_openings import find_named_openings, format_known_names
    from crownhead.rules.variants import get_rules

    boards_by_name = {
        name: find_named_openings(name, get_rules(variant)) for name in text.split(",") if name.strip()
    }
    unknown_names = [name.strip() for name, boards in boards_by_name.items() if not boards]
    if unknown_names and any(boards_by_name.values()):
        raise InvalidArgumentError(f"unknown opening {unknown_names[0]!r}: give {format_known_names()}")
    return [board for boards in boards_by_name.values() for board in boards]


@dataclasses.dataclass(frozen=True)
class PlayerOptions(options.EngineDataOptions, options.SearchLimits):
    """The defaults for all players, which per-player options override."""

    clock: options.Clock = None
    memory: options.Memory = None
    threads: Annotated[int | None, typer.Option(help="Each player's number of search threads.")] = None
    hash_mb: Annotated[
        int | None, typer.Option("--hash", help="Each player's transposition table size in MB.")
    ] = None
    variant: options.Variant = "english"

    def create_player(self, text: str) -> Player:
        from crownhead.arena import parse_player
        from crownhead.arena.clock import parse_clock
        from crownhead.search import Limit

        limit = Limit(self.time, self.depth, self.nodes, **parse_clock(self.clock))
        return parse_player(
            text,
            limit=None if limit == Limit() else limit,
            threads=self.threads,
            hash_mb=self.hash_mb,
            endgames=self.endgames,
            book=self.book,
            variant=self.variant,
            memory_mb=self.memory,
        )


@contextlib.contextmanager
def report_game_progress(out: Path | None) -> Iterator[Callable[[int, int], None]]:
    """Yield an `on_game` callback that updates a progress bar, or prints periodic lines to a pipe."""
    try:
        with show_progress_bar("Playing") as update:

            def on_game(finished_count: int, total: int) -> None:
                update(finished_count, total)
                if (
                    finished_count % max(_MIN_GAMES_PER_LINE, total // _MAX_PROGRESS_LINES) == 0
                    and not sys.stderr.isatty()
                ):
                    print(f"{finished_count} of {total} games", file=sys.stderr)

            yield on_game
    except KeyboardInterrupt:
        advice = "The same command resumes it." if out else "With --out FOLDER it could have been resumed."
        print(f"Stopped. {advice}", file=sys.stderr)
        raise


def print_forfeit_reasons(name: str, reasons: dict[str, int]) -> None:
    for reason, count in reasons.items():
        print(sanitize_line(f"  {name}, {count} game{'s' * (count > 1)}: {reason}"))
