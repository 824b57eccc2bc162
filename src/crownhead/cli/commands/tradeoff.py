"""`crownhead tradeoff`."""

import random
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import experiments, options
from crownhead.cli.output import print_json
from crownhead.cli.tables import print_table

if TYPE_CHECKING:
    from crownhead.arena import MatchResult


def run_command(
    cheap: Annotated[
        str, typer.Argument(help=f"The faster evaluation: {options.EVALUATION_CHOICES}")
    ] = "material",
    costly: Annotated[str, typer.Argument(help="The more accurate evaluation.")] = "heuristics",
    depth: Annotated[int, typer.Option("--depth", help="The depth in the first match.")] = 4,
    time: Annotated[float, typer.Option("--time", help="Seconds per move in the second match.")] = 0.01,
    games: Annotated[int, typer.Option("--games", help="Games in each match.")] = 100,
    variant: options.Variant = "english",
    seed: options.Seed = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Compare accuracy with depth: play a cheap and a costly evaluation at equal depth, then at equal time.

    The games use no book or tablebases. A winner is named only when the 95% interval excludes 0.
    """
    from crownhead.evaluation import load_evaluation
    from crownhead.search import Limit
    from crownhead.training.tuning.matches import MatchRunner
    from crownhead.training.tuning.tradeoff import explain_tradeoff

    limits = Limit(depth=depth), Limit(time=time)
    costly_evaluation = load_evaluation(costly, variant)
    cheap_evaluation = load_evaluation(cheap, variant)
    seed = random.getrandbits(31) if seed is None else seed
    with experiments.track_game_progress(2 * games) as on_game:
        runner = MatchRunner(variant, workers, None, on_game)
        depth_result, time_result = (
            runner.play_match(costly_evaluation, cheap_evaluation, limit, games, seed) for limit in limits
        )

    conclusion = explain_tradeoff(costly, cheap, depth_result, time_result)
    if as_json:
        matches = {"equal_depth": _to_json(depth_result), "equal_time": _to_json(time_result)}
        print_json({"cheap": cheap, "costly": costly, **matches, "conclusion": conclusion, "seed": seed})
        return
    _print_match(f"At depth {depth}", costly, cheap, depth_result)
    print()
    _print_match(f"At {time:g} s a move", costly, cheap, time_result)
    experiments.print_paragraph(conclusion)


def _print_match(title: str, costly: str, cheap: str, result: MatchResult) -> None:
    print(f"{title}, {costly} against {cheap}: {result}")
    rows = [
        [name, f"{usage.nodes_per_second:,.0f}", f"{usage.mean_depth:.1f}", f"{usage.seconds_per_choice:.4f}"]
        for name, usage in zip((costly, cheap), result.usage, strict=True)
    ]
    headers = ["Evaluation", "Nodes a second", "Mean depth", "Seconds a move"]
    print_table(rows, headers, right_aligned=range(1, 4))


def _to_json(result: MatchResult) -> dict[str, object]:
    sides = {
        side: {"nps": usage.nodes_per_second, "depth": usage.mean_depth, "seconds": usage.seconds_per_choice}
        for side, usage in zip(("costly", "cheap"), result.usage, strict=True)
    }
    return experiments.match_result_to_json(result) | sides
