"""`crownhead games sheet`."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options, output_files
from crownhead.cli.game_files import GameFile, format_count, report_problems
from crownhead.cli.options import VariantName
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.messages import (
    Language,
    create_message,
)
from crownhead.storage import atomic_write
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.pdn import Game
    from crownhead.review.worksheets.entries import Entry
    from crownhead.search import Limit

_FORMATS_BY_SUFFIX = {".html": "html", ".htm": "html", ".pdf": "pdf"}
_DEFAULT_SHIPPED_COUNT = 24


@options.expand_option_groups
def write_worksheet(
    *,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="A PDN file, or - for standard input. The default is the shipped puzzles."
        ),
    ] = None,
    encoding: options.Encoding = None,
    variant: Annotated[
        VariantName | None,
        typer.Option(help="The variant of the shipped puzzles, or of a file with missing or incorrect tags."),
    ] = None,
    out: Annotated[Path, typer.Option(help="The worksheet to write: NAME.pdf, or NAME.html for a browser.")],
    per_page: Annotated[int, typer.Option(help="The number of diagrams per page: 6 or 12.")] = 6,
    paper: Annotated[
        str | None,
        typer.Option(help="a4 or letter. By default, PDF uses A4 and HTML uses the printer's paper size."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="The page heading. The default is the file name.")] = None,
    language: Annotated[Language, typer.Option(help="The language of the tasks and the answers.")] = "en",
    grade: Annotated[
        list[int] | None, typer.Option(help="Select only puzzles of this grade. May be repeated.")
    ] = None,
    skip: Annotated[
        int, typer.Option(min=0, help="Skip this many problems. The others keep their numbers.")
    ] = 0,
    count: Annotated[
        int | None,
        typer.Option(
            min=1,
            help=f"Print at most this many problems. The default without FILE is {_DEFAULT_SHIPPED_COUNT}.",
        ),
    ] = None,
    no_answers: Annotated[bool, typer.Option("--no-answers", help="Omit the answer pages.")] = False,
    search_limits: options.SearchLimits,
    workers: options.Workers = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Write problems as a printable worksheet, with the answers on separate pages.

    The engine solves each problem that has no moves, with 500,000 nodes by default. With --json, the output
    has `problems`, `pages`, `out` and `unproven`, the numbers of the problems whose answer is not proven.
    """
    from crownhead.puzzles.puzzle import load_shipped_games
    from crownhead.review.worksheets import layout
    from crownhead.review.worksheets.rendering import render_worksheet

    if not (output_format := _FORMATS_BY_SUFFIX.get(out.suffix.lower())):
        raise InvalidArgumentError(f"--out must end in .pdf or .html, got {out}")
    if paper is not None and (paper := paper.lower()) not in layout.PAPER_SIZES:
        raise InvalidArgumentError(f"--paper must be a4 or letter, got {paper!r}")
    if file and output_files.is_same_file(file, out):
        raise InvalidArgumentError(
            f"{out} is the input, whose problems would be lost: choose another path for --out"
        )
    grid = layout.get_grid(per_page)
    limit = search_limits.to_limit()
    if file is None:
        games = iter(load_shipped_games("english" if variant is None else variant))
        count = count or _DEFAULT_SHIPPED_COUNT
    else:
        games = report_problems(GameFile(file, encoding, variant).read_games())
    if title is None:
        title = create_message("print.puzzles") if file is None or str(file) == "-" else file.stem
    # Lock the output file before searching, so that an unwritable path fails early.
    with output_files.lock_output_file(out, overwrite=overwrite):
        entries = _create_entries(_select_problems(games, grade or [], skip, count), limit, workers)
        worksheet = layout.paginate_entries(
            entries, title, grid, first_number=skip + 1, include_answers=not no_answers, language=language
        )
        with atomic_write(out, binary=True) as stream:
            stream.write(render_worksheet(worksheet, output_format, paper))
    if as_json:
        print_json(
            {
                "problems": len(entries),
                "pages": len(worksheet.pages),
                "unproven": worksheet.unproven_numbers,
                "out": str(out),
            }
        )
    else:
        counts = f"{format_count(len(entries), 'problem')} on {format_count(len(worksheet.pages), 'page')}"
        print(sanitize_line(f"{counts} written to {out}"), file=sys.stderr)
        if numbers := worksheet.unproven_numbers:
            unproven_count = format_count(len(numbers), "answer")
            print(f"warning: {unproven_count} not proven: {', '.join(map(str, numbers))}", file=sys.stderr)


def _select_problems(games: Iterator[Game], grades: list[int], skip: int, count: int | None) -> list[Game]:
    from crownhead.review.worksheets.entries import is_problem
    from crownhead.review.worksheets.layout import MAX_PROBLEMS

    selected_games: list[Game] = []
    problem_count = match_count = non_problem_count = 0
    for game in games:
        if not is_problem(game):
            non_problem_count += 1
            continue
        problem_count += 1
        if grades and game.tags.get("Grade", "").strip() not in map(str, grades):
            continue
        match_count += 1
        if match_count > skip:
            selected_games.append(game)
        if len(selected_games) == count:
            break
        if len(selected_games) > MAX_PROBLEMS:
            raise InvalidArgumentError(
                f"a worksheet has at most {MAX_PROBLEMS:,} problems: select some with --skip and --count"
            )
    if not problem_count:
        raise FileError(
            "the file holds no problems: no game starts from a setup position with a legal move. "
            "`crownhead puzzles` finds problems in complete games"
        )
    if not match_count:
        raise InvalidArgumentError(f"no problem has the grade {' or '.join(map(str, grades))}")
    if not selected_games:
        raise InvalidArgumentError(f"--skip {skip} leaves nothing of {format_count(match_count, 'problem')}")
    if non_problem_count:
        print(
            f"warning: {format_count(non_problem_count)} left out: "
            "a problem needs a setup position with a legal move",
            file=sys.stderr,
        )
    return selected_games


def _create_entries(games: list[Game], limit: Limit | None, workers: int | None) -> list[Entry]:
    from crownhead.parallel import Executor
    from crownhead.review.batch import map_games
    from crownhead.review.worksheets.entries import create_entry, needs_engine, solve_entry

    unsolved_games = [*filter(needs_engine, games)]
    worker_count = min(Executor(workers).workers, max(1, len(unsolved_games)))
    solved_entries = map_games(functools.partial(solve_entry, limit=limit), unsolved_games, worker_count, {})
    entries_by_game: dict[Game, Entry] = {}
    with (
        show_progress_bar("Solving", len(unsolved_games)) as set_progress,
        contextlib.closing(solved_entries),
    ):
        for game, entry in zip(unsolved_games, solved_entries, strict=True):
            entries_by_game[game] = entry
            set_progress(len(entries_by_game))
    return [entries_by_game.get(game) or create_entry(game) for game in games]
