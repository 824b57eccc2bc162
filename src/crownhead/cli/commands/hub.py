"""`crownhead hub`."""

import contextlib
import os
import sys
from typing import Annotated

import typer

from crownhead.cli import options


@options.expand_option_groups
def run_command(
    *,
    limits: options.SearchLimits,
    settings: options.EngineSettings,
    evaluation: options.Eval = None,
    variant: Annotated[
        str | None,
        typer.Option(
            help=f"The variant: {options.VARIANT_CHOICES} "
            "By default it is english or international, depending on the position."
        ),
    ] = None,
    orientation: Annotated[
        str, typer.Option(help="The square numbering: auto, standard, or for pydraughts flipped or a1.")
    ] = "auto",
    level: Annotated[int, typer.Option(help="The skill level, from 1 to 10. Analysis ignores it.")] = 10,
) -> None:
    """Run the Hub protocol on standard input and output, for a GUI, a bot or a match.

    --time, --depth and --nodes cap any limit that the client sends.

    The Hub parameters are variant, level, orientation, threads, hash, book, endgames and eval.
    The options set their initial values, and set-param changes them.
    --book replaces the book of that file's variant.
    Scan's variant names normal (or standard), losing and bt are accepted too.
    Only --eval can name a Python file. After an invalid variant or eval, go fails until a valid one is set.

    The level command takes depth, nodes, move-time, time with inc and moves, or infinite.
    Consecutive level commands are merged, and the limit applies until the next one.
    Without a limit, a move takes 1 s and analysis is infinite.

    Under a time limit, go think plays book moves and forced moves immediately.
    go analyze searches them instead, and go ponder starts its clock at ponder-hit.
    stop and ping are answered during a search, and every go gets exactly one done.
    Each depth produces an info line, except in a search of under 0.1 s.
    new-game clears the transposition table, and end of input is the same as quit.

    Unknown commands, arguments and parameters are ignored. A line is limited to 65,536 characters.
    After an invalid position, move or limit, go replies with an error and a done without a move.
    Nothing is written to standard error once the session starts.
    """
    from crownhead.hub.parameters import HubParameters
    from crownhead.hub.session import HubSession
    from crownhead.rules.variants import get_rules

    parameters = HubParameters(
        variant=variant,
        orientation=orientation,
        threads=settings.threads,
        hash=settings.hash_mb,
        book=not settings.no_book,
        endgames=settings.endgames,
        eval=evaluation or "",
        level=level,
    )
    settings.check_book(parameters.variant)
    session = HubSession(parameters, limits.to_limit(), sys.stdout, book_path=settings.book_path)
    # Clients parse both stdout and stderr as protocol, so other output, such as an evaluation's, is dropped.
    with (
        open(os.devnull, "w", encoding="utf-8") as null_stream,
        contextlib.redirect_stdout(null_stream),
        session.forward_warnings(),
    ):
        options.load_eval_option(evaluation, get_rules(parameters.variant or "english").name)
        with contextlib.redirect_stderr(null_stream):
            session.run(sys.stdin)
