"""`crownhead tune`."""

import dataclasses
import random
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import experiments, options, output_files
from crownhead.cli.options import VariantName
from crownhead.cli.output import print_json
from crownhead.cli.tables import print_table
from crownhead.errors import InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.evaluation import Heuristics
    from crownhead.training.tuning.rounds import Round

_LEGEND = (
    "Weights are in hundredths of a man. Typical is the mean size of the heuristic's term in the games. "
    "Missed is the share of the others' prediction error that it removes: near 0, it tells nothing new."
)


@options.expand_option_groups
def run_command(
    *,
    out: Annotated[Path, typer.Option("--out", help="The weights file to write.")],
    overwrite: options.Overwrite = False,
    source: Annotated[
        str, typer.Option("--from", help="The initial weights: material, heuristics or a file.")
    ] = "material",
    heuristic: Annotated[
        list[str] | None, typer.Option("--heuristic", help="Add a heuristic, as file.py:name. Repeatable.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option("--only", help="Change only this weight. Repeatable.")
    ] = None,
    rounds: Annotated[int, typer.Option("--rounds", help="Rounds of playing and fitting.")] = 4,
    games: Annotated[int, typer.Option("--games", help="Training games in each round.")] = 200,
    depth: Annotated[int, typer.Option("--depth", help="The search depth in training games.")] = 4,
    match_games: Annotated[int, typer.Option("--match-games", help="Games in the last match.")] = 500,
    match_depth: Annotated[int, typer.Option("--match-depth", help="The search depth in matches.")] = 4,
    plot: experiments.Plot = None,
    no_plot: experiments.NoPlot = False,
    variant: options.Variant = "english",
    seed: options.Seed = None,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """Learn the heuristics' weights by self-play, then play the result against the initial weights.

    Each round plays training games, fits the weights to all games so far, and plays a match. A training game
    is adjudicated by piece count at a lead of four, or after 24 plies without progress. Match games are never
    fitted, and earlier matches are a fifth as long as the last. A seed gives the same weights with any number
    of workers.

    In the report, Typical is the mean magnitude of a heuristic's term, and Missed is the share of the
    prediction error that it removes from a fit without it. Weights that are fixed at 0 are not listed.
    """
    from crownhead.evaluation.handcrafted.weights_file import serialize_weights
    from crownhead.training.tuning.matches import MatchRunner
    from crownhead.training.tuning.plotting import plot_progress
    from crownhead.training.tuning.rounds import Plan, WeightTuner

    start_time = time.perf_counter()
    plan = Plan(rounds, games, depth, match_games, match_depth, only or ())
    initial = _load_initial_heuristics(source, heuristic or [], variant)
    default_plot = out.with_suffix(".png")
    plot = None if no_plot else experiments.resolve_plot_path(plot, default_plot, overwrite=overwrite)
    resume_key = repr((plan, initial, _describe_scripts(initial), variant, seed))
    history = []
    with (
        output_files.open_resumable_job([out], resume_key, overwrite=overwrite) as journal,
        experiments.track_game_progress(plan.total_games) as on_game,
    ):
        seed = journal.resolve_setting("seed", random.getrandbits(31) if seed is None else seed)
        if journal.steps:
            print(f"Resuming after {len(journal.steps)} games", file=sys.stderr)
        runner = MatchRunner(variant, parallel.workers, parallel.scheduler, on_game)
        tuner = WeightTuner(initial, plan, runner, seed, journal)
        for latest in tuner.run_rounds():
            # The file is written before the match, so that an interruption loses no finished round.
            tuned = latest.heuristics
            journal.write_output(out, serialize_weights(out, tuned.weights, tuned.extra))
            result = tuner.play_validation_match(latest)
            history.append((latest, result))
            print(f"Round {latest.number} of {rounds}, against the start: {result}", file=sys.stderr)
    if plot:
        plot_progress(initial, history, plot)

    seconds = time.perf_counter() - start_time
    if as_json:
        print_json(
            {
                "weights": dict(tuned.weights),
                "worth": {name: dataclasses.asdict(value) for name, value in latest.importances.items()},
                **experiments.match_result_to_json(result),
                "rounds": [experiments.match_result_to_json(round_result) for _, round_result in history],
                "seed": seed,
                "seconds": seconds,
            }
        )
    else:
        _print_importances(initial, latest, only or list(initial.extra))
        experiments.print_paragraph(f"Against the start, in {result.games} new games at depth {match_depth}:")
        print(result)
        files = f"{out} and {plot}" if plot else out
        experiments.print_paragraph(f"Wrote {files} in {seconds:.0f} s (seed {seed}).")


def _load_initial_heuristics(source: str, references: list[str], variant: VariantName) -> Heuristics:
    """Return the evaluation of `--from`, extended with the `--heuristic` functions in `references`."""
    from crownhead.evaluation import Heuristics, load_evaluation
    from crownhead.evaluation.scripts import load_function

    scripts = [reference.rpartition(":")[0] for reference in references]
    evaluation = load_evaluation(source, variant, scripts=scripts)
    if not isinstance(evaluation, Heuristics):
        raise InvalidArgumentError(
            f"--from {source} is not a weighted sum of heuristics; to weigh a function, use --heuristic"
        )
    functions = {function.__name__: function for function in map(load_function, references)}
    if len(functions) < len(references):
        raise InvalidArgumentError("two of the --heuristic functions have the same name")
    return Heuristics(evaluation.weights, {**evaluation.extra, **functions})


def _describe_scripts(heuristics: Heuristics) -> list[object]:
    """Return the script of each extra heuristic, followed by the digests of the files that they import."""
    from crownhead.evaluation.script_imports import hash_imported_files

    scripts = [getattr(function, "script", None) for function in heuristics.extra.values()]
    digests = [
        digest for script in scripts if script for digest in hash_imported_files(script.path, script.source)
    ]
    return [*scripts, *digests]


def _print_importances(initial: Heuristics, latest: Round, requested_names: list[str]) -> None:
    """Print the heuristics that were fitted or have a weight, and say which of `requested_names` were not."""
    rows = [
        [
            name,
            f"{initial.weights[name]:g}",
            f"{latest.heuristics.weights[name]:g}",
            f"{importance.typical:.1f}",
            "-" if importance.missed is None else f"{importance.missed:.1%}",
        ]
        for name, importance in sorted(latest.importances.items(), key=lambda item: -(item[1].missed or 0))
        if importance.missed is not None or initial.weights[name]
    ]
    print_table(rows, ["Heuristic", "Start", "Weight", "Typical", "Missed"], right_aligned=range(1, 5))
    experiments.print_paragraph(_LEGEND)
    if constant_names := [name for name in requested_names if latest.importances[name].missed is None]:
        experiments.print_paragraph(
            f"Not tuned, because the value was 0 in every position: {', '.join(constant_names)}."
        )
