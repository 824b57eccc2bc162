"""`crownhead tournament`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options, player_options
from crownhead.cli.experiments import print_paragraph
from crownhead.cli.output import print_json
from crownhead.cli.tables import print_table
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.arena import TournamentResult

_MAX_CROSSTABLE_COLUMNS = 16  # With --out, a larger crosstable appears only on the web page.


@options.expand_option_groups
def run_command(
    *,
    specs: Annotated[
        list[str],
        typer.Argument(metavar="PLAYER", help=f"A directory of agents, or: {player_options.PLAYER_HELP}"),
    ],
    games: Annotated[int, typer.Option(help="Games for each pair. An even number balances the colours.")] = 2,
    out: Annotated[
        Path | None,
        typer.Option(help="Write the journal and reports to this directory, or resume it."),
    ] = None,
    openings: player_options.OpeningOptions,
    adjudicate: player_options.Adjudicate = None,
    overwrite: options.Overwrite = False,
    defaults: player_options.PlayerOptions,
    seed: options.Seed = None,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """Play a round robin of agents, levels and engines, and report standings with ratings.

    Without a limit, an agent has 1 second per move, and an engine takes 0.1 seconds.

    The JSON keys are standings (rank, name, points, games, wins, draws, losses, forfeits, reasons, elo,
    elo_low, elo_high), crosstable, games, scheduled, on_level_scale and seed.
    """
    from crownhead.arena import tournament
    from crownhead.arena.players.discovery import parse_entrants
    from crownhead.arena.reports.output_directory import FORFEITS_DIRECTORY, PAGE_FILE

    players = parse_entrants(specs, defaults.create_player)
    with player_options.report_game_progress(out) as on_game:
        result = tournament(
            players,
            games=games,
            openings=openings.load_boards(defaults.variant),
            out=out,
            overwrite=overwrite,
            adjudicate=adjudicate,
            seed=seed,
            workers=parallel.workers,
            scheduler=parallel.scheduler,
            on_game=on_game,
        )
    if as_json:
        print_json(dataclasses.asdict(result))
        return
    _print_standings(result)
    if out is None or len(result.standings) <= _MAX_CROSSTABLE_COLUMNS:
        _print_crosstable(result)
    if forfeiting_standings := [standing for standing in result.standings if standing.forfeits]:
        print("\nForfeits" + (f", with the tracebacks in {out / FORFEITS_DIRECTORY}:" if out else ":"))
        for standing in forfeiting_standings:
            player_options.print_forfeit_reasons(standing.name, standing.reasons)
    if out is None:
        print_paragraph("Add --out FOLDER for a web page, a CSV file, the games and any tracebacks.")
    else:
        print(f"\nThe page for the class is {sanitize_line(out / PAGE_FILE)}")


def _print_standings(result: TournamentResult) -> None:
    from crownhead.arena.reports.standings_page import describe_rating_scale

    print(f"{len(result.standings)} players, {result.games:,} games, seed {result.seed}\n")
    headers = ["Rank", "Player", "Points", "Games", "Won", "Drawn", "Lost", "Forfeits", "Elo", "95% interval"]
    rows = [
        (
            standing.rank,
            standing.name,
            f"{standing.points:.1f}",
            standing.games,
            standing.wins,
            standing.draws,
            standing.losses,
            standing.forfeits,
            round(standing.elo),
            f"{round(standing.elo_low)} to {round(standing.elo_high)}",
        )
        for standing in result.standings
    ]
    print_table(rows, headers, right_aligned={0, *range(2, len(headers))})
    print_paragraph(describe_rating_scale(result))


def _print_crosstable(result: TournamentResult) -> None:
    numbers = [str(number) for number in range(1, len(result.standings) + 1)]
    headers = ["", "Player", *numbers]
    rows = [
        [number, standing.name, *("-" if points is None else f"{points:g}" for points in row)]
        for number, standing, row in zip(numbers, result.standings, result.crosstable, strict=True)
    ]
    print("\nThe points that each row took from each column:")
    print_table(rows, headers, right_aligned={0, *range(2, len(headers))})
