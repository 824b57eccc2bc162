"""`crownhead match`."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options, player_options
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.cli.tables import print_table
from crownhead.errors import InvalidArgumentError
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.arena import MatchResult, Sprt

_DEFAULT_GAMES = 100
_DEFAULT_SPRT_GAMES = 20_000


@options.expand_option_groups
def run_command(
    *,
    first: Annotated[str, typer.Argument(metavar="A", help=player_options.PLAYER_HELP)],
    second: Annotated[str, typer.Argument(metavar="B", help="Its opponent, named in the same way.")],
    games: Annotated[
        int | None,
        typer.Option(
            help=f"An even number: {_DEFAULT_GAMES} by default, or {_DEFAULT_SPRT_GAMES:,} with --sprt."
        ),
    ] = None,
    openings: player_options.OpeningOptions,
    out: Annotated[Path | None, typer.Option(help="Write the games to this PDN file, or resume it.")] = None,
    sprt: Annotated[
        str | None, typer.Option(metavar="ELO0,ELO1", help="Stop once A's lead is shown to be one of these.")
    ] = None,
    adjudicate: player_options.Adjudicate = None,
    overwrite: options.Overwrite = False,
    defaults: player_options.PlayerOptions,
    seed: options.Seed = None,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """Play A against B, each opening with both colours, and measure A's lead in Elo.

    Without a limit, an engine takes 0.1 seconds per move, and an agent has 1 second.

    The JSON keys are games, wins, draws, losses, elo, elo_low, elo_high, pairs, repeated_pairs, seed,
    sprt (llr, bounds, passed) and players (name, forfeits, moves, seconds, seconds_per_move,
    seconds_per_choice, mean_depth, nodes_per_second).
    """
    from crownhead.arena import match

    players = defaults.create_player(first), defaults.create_player(second)
    sprt_test = None if sprt is None else _parse_sprt(sprt)
    if games is None:
        games = _DEFAULT_SPRT_GAMES if sprt_test else _DEFAULT_GAMES
    print_result: Callable[[MatchResult, Sprt | None], None] = _print_json if as_json else _print_text
    latest_results: list[MatchResult] = []
    try:
        with show_progress_bar("Playing", games) as update:

            def on_game(partial_result: MatchResult) -> None:
                latest_results[:] = [partial_result]
                update(partial_result.games)
                if (
                    partial_result.games % max(10, min(games // 20, 200)) == 0
                    and partial_result.games < games
                ):
                    llr = "" if partial_result.llr is None else f", LLR {partial_result.llr:.2f}"
                    print(f"{partial_result.games} games: {partial_result}{llr}", file=sys.stderr)

            result = match(
                *players,
                games=games,
                openings=openings.load_boards(defaults.variant),
                out=out,
                overwrite=overwrite,
                sprt=sprt_test,
                adjudicate=adjudicate,
                seed=seed,
                workers=parallel.workers,
                scheduler=parallel.scheduler,
                on_game=on_game,
            )
    except KeyboardInterrupt:
        for partial_result in latest_results:
            print_result(partial_result, sprt_test)
        print("Stopped. The same command resumes it." if out else "Stopped.", file=sys.stderr)
        raise
    print_result(result, sprt_test)


def _parse_sprt(text: str) -> Sprt:
    from crownhead.arena import Sprt

    try:
        numbers = [float(part) for part in re.split(r"[,;:\s]+", text.strip())]
    except ValueError:
        numbers = []
    if len(numbers) not in (2, 4):
        raise InvalidArgumentError(
            f"--sprt takes ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA, as in 0,10, got {text!r}"
        )
    return Sprt(*numbers)


def _print_json(result: MatchResult, sprt_test: Sprt | None) -> None:
    keys = (
        "games",
        "wins",
        "draws",
        "losses",
        "elo",
        "elo_low",
        "elo_high",
        "pairs",
        "repeated_pairs",
        "seed",
    )
    usage_keys = (
        "moves",
        "seconds",
        "seconds_per_move",
        "seconds_per_choice",
        "mean_depth",
        "nodes_per_second",
    )
    players = [
        {"name": name, "forfeits": forfeits} | {key: getattr(usage, key) for key in usage_keys}
        for name, usage, forfeits in zip(result.names, result.usage, result.forfeits, strict=True)
    ]
    sprt = sprt_test and {"llr": result.llr, "bounds": sprt_test.bounds, "passed": result.passed}
    print_json({key: getattr(result, key) for key in keys} | {"players": players, "sprt": sprt})


def _print_text(result: MatchResult, sprt_test: Sprt | None) -> None:
    print(
        sanitize_line(
            f"{result.names[0]} against {result.names[1]}, {result.games} games, seed {result.seed}"
        )
    )
    print(result)
    print(f"Pairs in which A took 0, 0.5, 1, 1.5 and 2 points: {', '.join(map(str, result.pairs))}")
    if result.repeated_pairs:
        print(f"{result.repeated_pairs} pairs repeated others move for move, and do not narrow the interval.")
    if sprt_test:
        decision = {True: "passed", False: "failed", None: "undecided"}[result.passed]
        lower, upper = sprt_test.bounds
        print(
            f"SPRT {sprt_test.elo0:g},{sprt_test.elo1:g} {decision}: "
            f"LLR {result.llr:.2f} ({lower:.2f} to {upper:.2f})"
        )
    rows = [
        (
            letter,
            f"{usage.seconds_per_move * 1000:.2f}",
            f"{usage.seconds_per_choice * 1000:.2f}",
            f"{usage.mean_depth:.1f}",
            f"{usage.nodes_per_second:,.0f}",
            forfeits,
        )
        for letter, usage, forfeits in zip("AB", result.usage, result.forfeits, strict=True)
    ]
    print()
    print_table(
        rows, ["", "ms a move", "ms a choice", "depth", "nodes/s", "forfeits"], right_aligned=range(1, 6)
    )
