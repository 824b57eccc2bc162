"""`crownhead train`."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.extras import import_extra

if TYPE_CHECKING:
    from crownhead.training.nnue.run_directory import Generation


@options.expand_option_groups
def run_command(
    *,
    directory: Annotated[Path, typer.Argument(help="The run's directory. Name it again to resume the run.")],
    generations: Annotated[int, typer.Option(help="Stop when the run has this many generations.")] = 8,
    positions: Annotated[int, typer.Option(help="Moves of self-play in each generation.")] = 3_000_000,
    nodes: Annotated[int, typer.Option(help="Nodes searched for each move of self-play.")] = 600,
    width: Annotated[
        int, typer.Option(help="The width of the network's first layer: 64, 128, 256 or 512.")
    ] = 256,
    window: Annotated[int, typer.Option(help="Fit to this many of the newest moves.")] = 15_000_000,
    passes: Annotated[int, typer.Option(help="Epochs over those moves in each fit.")] = 3,
    rate: Annotated[
        float | None,
        typer.Option(
            help="The learning rate. The default is 0.005, or 0.008 for a new network. "
            "A well-trained network needs a lower one."
        ),
    ] = None,
    games: Annotated[int, typer.Option(help="The maximum number of games in the promotion test.")] = 2000,
    endings: Annotated[
        int | None,
        typer.Option(help="Positions sampled from the tablebases. The default is half of --positions."),
    ] = None,
    initial_name: Annotated[
        str,
        typer.Option(
            "--from",
            help="The evaluation that plays until a network beats it, named as for --eval. "
            "A network also initializes the fit.",
        ),
    ] = "heuristics",
    variant: options.Variant = "english",
    no_endgames: options.NoEndgames = False,
    seed: options.Seed = None,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """Train a network by self-play: play, fit, quantize, and promote it if it proves stronger."""
    import_extra("matplotlib", "train")
    from crownhead.evaluation import load_evaluation
    from crownhead.rules.variants import get_rules
    from crownhead.training.nnue.generations import TrainingSettings, train_generations
    from crownhead.training.nnue.plotting import plot_generations
    from crownhead.training.nnue.run_directory import RunDirectory

    rules = get_rules(variant)
    settings = TrainingSettings(
        generations=generations,
        positions=positions,
        nodes=nodes,
        width=width,
        window=window,
        passes=passes,
        games=games,
        rules=rules,
        endgames=not no_endgames,
        workers=parallel.workers,
        scheduler=parallel.scheduler,
        rate=rate,
        endings=endings,
    )
    initial = load_evaluation(initial_name, variant)
    run = RunDirectory(directory, seed, rules)
    with run.open(), _show_stage_progress() as on_progress:
        for generation in train_generations(run, initial, settings, on_progress):
            print(_format_generation(generation), file=sys.stderr)
            plot_generations(run.generations, run.plot_path)
    has_promotion = any(generation.promoted for generation in run.generations)
    best_path = str(run.best_network_path) if has_promotion else None
    if as_json:
        print_json({"network": best_path, "generations": [*map(dataclasses.asdict, run.generations)]})
    elif best_path:
        print(
            f"The best network is {best_path}: give it to any command as --eval. "
            f"Progress is in {run.plot_path}."
        )
    else:
        print(f"No network has beaten {initial_name} yet. Run again with more --generations or --positions.")


def _format_generation(generation: Generation) -> str:
    return (
        f"generation {generation.number}: {generation.positions:,} moves, error {generation.error:.4f}, "
        f"Elo {generation.elo:+.0f} (95%: {generation.elo_low:+.0f} to {generation.elo_high:+.0f}), "
        f"{'promoted' if generation.promoted else 'not promoted'}"
    )


@contextlib.contextmanager
def _show_stage_progress() -> Iterator[Callable[[str, float], None]]:
    """Yield a callback that shows one progress bar at a time, labelled with the current stage."""
    bars: dict[str, Callable[..., None]] = {}
    with contextlib.ExitStack() as stack:

        def on_progress(stage: str, fraction: float) -> None:
            if stage not in bars:
                stack.close()
                bars.clear()
                bars[stage] = stack.enter_context(show_progress_bar(stage, 1))
            bars[stage](fraction)

        yield on_progress
