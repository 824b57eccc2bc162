"""`crownhead levels`."""

from typing import Annotated

import typer

from crownhead.cli import options
from crownhead.cli.experiments import print_paragraph, track_game_progress
from crownhead.cli.output import print_json
from crownhead.cli.tables import print_table


@options.expand_option_groups
def run_command(
    *,
    measure: Annotated[
        bool, typer.Option("--measure", help="Play each level against the one below.")
    ] = False,
    games: Annotated[
        int, typer.Option(help="Games for each measured level. Levels 8 and 9 play fewer.")
    ] = 1000,
    top: Annotated[int, typer.Option(min=1, max=9, help="The highest level to list or measure.")] = 9,
    variant: options.Variant = "english",
    seed: options.Seed = None,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """List the levels with their ratings, or measure the ratings again.

    The default measurement takes about 8 minutes on one core in English checkers.
    """
    from crownhead.arena.ratings import anchors
    from crownhead.rules.variants import get_rules
    from crownhead.search.levels import LEVELS

    rules = get_rules(variant)
    if measure:
        total_games = sum(anchors.scale_game_count(level, games) for level in range(1, top + 1))
        with track_game_progress(total_games) as on_game:
            ratings = anchors.measure_level_ratings(
                rules,
                games,
                top,
                seed=seed,
                on_game=on_game,
                workers=parallel.workers,
                scheduler=parallel.scheduler,
            )
    else:
        ratings = anchors.load_level_ratings(rules)[:top]
    if as_json:
        print_json(anchors.serialize_level_ratings(ratings))
        return
    headers = ["Level", "Name", "Elo", "95% interval", "Against the one below", "Step", "95% interval"]
    rows = [
        (
            rating.level,
            LEVELS[rating.level].name,
            rating.elo,
            f"{rating.elo_low} to {rating.elo_high}",
            f"+{rating.wins} ={rating.draws} -{rating.losses}",
            rating.step,
            f"{rating.step_low} to {rating.step_high}",
        )
        for rating in ratings
    ]
    print_table(rows, headers, right_aligned={0, *range(2, len(headers))})
    print_paragraph(
        "A random mover is 0. A level may lie between two, such as 2.5. Level 10 is the engine at a second "
        "a move, so its rating depends on the machine."
    )
