"""Options and output shared by the commands that run experiments, such as `compare` and `tune`."""

import contextlib
import importlib.util
import itertools
import os
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli.options import EVALUATION_CHOICES
from crownhead.cli.output import show_progress_bar
from crownhead.errors import FileError
from crownhead.storage import check_no_overwrite
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.arena import MatchResult

Evaluation = Annotated[str, typer.Option("--eval", help=f"The leaf evaluation: {EVALUATION_CHOICES}")]
Plot = Annotated[Path | None, typer.Option("--plot", help="Plot to this .png, .svg or .pdf file.")]
NoPlot = Annotated[bool, typer.Option("--no-plot", help="Write no plot.")]


def check_writable(path: Path) -> None:
    """Raise `FileError` now if writing `path` would fail at the end of the experiment."""
    if path.is_dir():
        raise FileError(f"cannot write {path}: it is a directory")
    if not path.parent.is_dir():
        raise FileError(f"cannot write {path}: there is no directory {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise FileError(f"cannot write {path}: permission denied")


def resolve_plot_path(
    requested_path: Path | None, default_path: Path | None, *, overwrite: bool
) -> Path | None:
    """Return the path to plot to, or None for no plot.

    An existing file or a missing Matplotlib is an error for `requested_path`, but only skips `default_path`.
    """
    from crownhead.classroom.plotting import get_plot_format
    from crownhead.extras import import_extra

    if requested_path:
        get_plot_format(requested_path)
        import_extra("matplotlib", "plot")
        if not overwrite:
            check_no_overwrite(requested_path)
    elif default_path and default_path.is_file() and not overwrite:
        notice = (
            f"No plot will be drawn, as {default_path} exists. "
            "Choose another name with --plot, or add --overwrite"
        )
        print(sanitize_line(notice), file=sys.stderr)
        return None
    elif default_path and importlib.util.find_spec("matplotlib") is None:
        print('No plot will be drawn, as that needs Matplotlib: pip install ".[plot]"', file=sys.stderr)
        return None
    if path := requested_path or default_path:
        check_writable(path)
    return path


@contextlib.contextmanager
def track_game_progress(total: int) -> Iterator[Callable[[], None]]:
    """Show a progress bar for `total` games, and yield the callback for each finished game."""
    game_counter = itertools.count(1)
    with show_progress_bar("Playing", total) as update_progress:
        yield lambda: update_progress(next(game_counter))


def match_result_to_json(result: MatchResult) -> dict[str, object]:
    return {key: getattr(result, key) for key in ("wins", "draws", "losses", "elo", "elo_low", "elo_high")}


def print_paragraph(text: str) -> None:
    print("\n" + textwrap.fill(text, 100, break_on_hyphens=False))
