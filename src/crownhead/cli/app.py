"""The entry point: command registration, and the conversion of exceptions to messages and exit statuses."""

import atexit
import contextlib
import errno
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any, TextIO

import typer

from crownhead import __version__
from crownhead.cli.help_format import set_metavars
from crownhead.cli.remedies import append_remedy, format_problem
from crownhead.errors import CrownheadError
from crownhead.text import replace_control_characters

EXIT_INVALID_INPUT = 2
EXIT_INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it
EXIT_BROKEN_PIPE = 141  # 128 + SIGPIPE

# Each names a module of `cli.commands` that defines `run_command`, or a `typer.Typer` called `group`.
COMMANDS = (
    "play",
    "serve",
    "analyse",
    "selfplay",
    "book",
    "ballots",
    "bench",
    "perft",
    "compare",
    "tree",
    "check-search",
    "tune",
    "tradeoff",
    "train",
    "new-agent",
    "match",
    "tournament",
    "rate",
    "levels",
    "hub",
    "games",
    "review",
    "solve",
    "puzzles",
    "endgame",
    "export",
)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command, and exit with its status."""
    if arguments is None:  # running as a program, not embedded in another
        _configure_garbage_collector()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # A Hub client parses standard error as protocol messages, so nothing may be logged there.
    if arguments[:1] != ["hub"]:
        _configure_logging()
    _configure_streams()
    try:
        status = _run_command(arguments)
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    except CrownheadError as error:
        status = EXIT_BROKEN_PIPE if _is_broken_pipe(error.__cause__) else _report_error(error)
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        status = (
            EXIT_BROKEN_PIPE
            if _is_broken_pipe(error)
            else _report_error(f"{location}{error.strerror or error}")
        )
    except MemoryError:
        status = _report_error("there is not enough memory")
    _flush_output()
    sys.exit(status)


def _run_command(arguments: list[str]) -> int | str | None:
    status: int | str | None = 0
    try:
        create_root_command(arguments).main(arguments, prog_name="crownhead")
    except SystemExit as exit_request:
        # Typer and Rich exit with status 1 on a broken pipe, but here 1 means that a check failed.
        status = EXIT_BROKEN_PIPE if _is_broken_pipe(exit_request.__context__) else exit_request.code
    sys.stdout.flush()
    return status


def _configure_garbage_collector() -> None:
    """Collect less often: scanning the long-lived objects of Numba and Typer slows startup and exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _report_error(cause: object) -> int:
    with contextlib.suppress(OSError):
        print(replace_control_characters(f"error: {format_problem(cause)}"), file=sys.stderr)
    return EXIT_INVALID_INPUT


def _is_broken_pipe(error: BaseException | None) -> bool:
    if os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _flush_output() -> None:
    """Flush stdout and stderr. Discard unwritable output, or Python would report it again at exit."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _configure_streams() -> None:
    """Replace unencodable characters, and use UTF-8 on pipes instead of the Windows code page."""
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            keeps_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            with contextlib.suppress(OSError):  # a stream that has been read cannot be reconfigured
                stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="replace")
                if name == "stdin":
                    stream.reconfigure(newline=None)  # universal newlines


def create_root_command(arguments: list[str]) -> Any:
    """Return the `crownhead` command with the subcommand that `arguments` names, or else with all of them."""
    application = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",  # reflows the paragraphs of a docstring to the terminal's width
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_define_global_options)
    # Importing only the selected command reduces startup time.
    for name in [name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS:
        module = importlib.import_module(f"crownhead.cli.commands.{name.replace('-', '_')}")
        if hasattr(module, "group"):
            application.add_typer(module.group, name=name)
        else:
            application.command(name)(module.run_command)
    root_command = typer.main.get_command(application)
    set_metavars(root_command)
    return root_command


def _show_version(is_requested: bool) -> None:
    if is_requested:
        print(f"crownhead {__version__}")
        raise typer.Exit


def _define_global_options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Checkers and draughts: play, analyse, and study how an engine searches."""


class _LogHandler(logging.StreamHandler[TextIO]):
    """Writes each log record with its remedy, and without control characters."""

    def format(self, record: logging.LogRecord) -> str:
        return replace_control_characters(append_remedy(record.getMessage(), getattr(record, "remedy", None)))


def _configure_logging() -> None:
    logger = logging.getLogger("crownhead")
    logger.handlers = [_LogHandler(sys.stderr)]
    logger.setLevel(logging.INFO)
