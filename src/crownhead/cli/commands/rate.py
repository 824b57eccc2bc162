"""`crownhead rate`."""

import dataclasses
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options, player_options
from crownhead.cli.output import print_json
from crownhead.cli.tables import print_table
from crownhead.text import replace_control_characters, sanitize_line

if TYPE_CHECKING:
    from crownhead.arena import Rating


@options.expand_option_groups
def run_command(
    *,
    spec: Annotated[str, typer.Argument(metavar="PLAYER", help=player_options.PLAYER_HELP)],
    games: Annotated[int, typer.Option(help="An even number. Four times as many halve the interval.")] = 100,
    out: Annotated[
        Path | None, typer.Option(help="Write the games and forfeit logs to this directory, or resume it.")
    ] = None,
    overwrite: options.Overwrite = False,
    defaults: player_options.PlayerOptions,
    seed: options.Seed = None,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """Rate a player against the nearest levels, on a scale where a random player is 0.

    Limits such as --time apply only to the rated player.

    The JSON keys are name, elo, elo_low, elo_high, level, games, opponents, forfeits, reasons, details and
    seed.
    """
    from crownhead.arena import rate
    from crownhead.arena.players.parsing import prepare_or_raise

    with defaults.create_player(spec) as player, player_options.report_game_progress(out) as on_game:
        if parallel.scheduler is None:
            prepare_or_raise(player, defaults.variant)
        rating = rate(
            player,
            games=games,
            variant=defaults.variant,
            out=out,
            overwrite=overwrite,
            seed=seed,
            workers=parallel.workers,
            scheduler=parallel.scheduler,
            on_game=on_game,
        )
    if as_json:
        print_json({"name": player.name} | dataclasses.asdict(rating))
    else:
        _print_rating(player.name, rating)


def _print_rating(name: str, rating: Rating) -> None:
    from crownhead.arena.ratings.anchors import MAX_RATED_LEVEL

    level_description = f"about level {rating.level:g}"
    if not 1 <= rating.level < MAX_RATED_LEVEL:
        level_description = (
            "below level 1"
            if rating.level < 1
            else f"at or above level {MAX_RATED_LEVEL}, the last with a rating"
        )
    print(f"{sanitize_line(name)}: {rating}, {level_description}")
    print(f"A random mover is 0. {rating.games} games, seed {rating.seed}\n")
    rows = [(opponent, *counts) for opponent, counts in rating.opponents.items()]
    print_table(rows, ["Against", "Won", "Drawn", "Lost"], right_aligned=range(1, 4))
    if rating.forfeits:
        print("\nForfeits, which count as losses:")
        player_options.print_forfeit_reasons(name, rating.reasons)
        sys.stdout.flush()
        print(textwrap.indent(replace_control_characters(rating.details), "    "), file=sys.stderr)
