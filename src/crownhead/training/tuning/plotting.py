"""The progress plot of a weight-tuning run."""

from collections.abc import Sequence

from crownhead.arena import MatchResult
from crownhead.classroom.plotting import open_figure
from crownhead.evaluation import Heuristics
from crownhead.storage import StrPath
from crownhead.training.tuning.rounds import Round

_BUILT_IN_COLOR = "#0b4f94"
_EXTRA_COLOR = "#d97400"
_COLUMN_COUNT = 7


def plot_progress(initial: Heuristics, history: Sequence[tuple[Round, MatchResult]], path: StrPath) -> None:
    """Plot the Elo gain, each heuristic's mean term, and each weight's history to `path`."""
    importances = history[-1][0].importances
    names = [name for name, importance in importances.items() if importance.typical and name != "men"]
    row_count = max(1, -(-len(names) // _COLUMN_COUNT))
    round_numbers = range(len(history) + 1)
    with open_figure(path, 12, 4.5 + 1.4 * row_count) as figure:
        top, bottom = figure.subfigures(2, 1, height_ratios=(4.5, 1.4 * row_count))
        elo_axes, term_axes = top.subplots(1, 2)
        results = [result for _, result in history]
        elos = [0, *(result.elo for result in results)]
        error_bars = (
            [0, *(result.elo - result.elo_low for result in results)],
            [0, *(result.elo_high - result.elo for result in results)],
        )
        elo_axes.errorbar(round_numbers, elos, error_bars, marker="o", capsize=3, color=_BUILT_IN_COLOR)
        elo_axes.set(title="Elo against the start, with 95% intervals", xlabel="Round")
        elo_axes.locator_params(axis="x", integer=True)
        elo_axes.grid(alpha=0.3)

        colors = {name: _EXTRA_COLOR if name in initial.extra else _BUILT_IN_COLOR for name in names}
        sorted_names = sorted(names, key=lambda name: importances[name].typical)
        mean_terms = [importances[name].typical for name in sorted_names]
        term_axes.barh(sorted_names, mean_terms, color=[colors[name] for name in sorted_names])
        term_axes.set(title="What each heuristic typically adds or takes", xlabel="Hundredths of a man")

        bottom.suptitle("Each weight, round by round")
        weight_history = [initial.weights, *(tuning_round.heuristics.weights for tuning_round, _ in history)]
        for index, name in enumerate(names, 1):
            axes = bottom.add_subplot(row_count, _COLUMN_COUNT, index)
            axes.plot(
                round_numbers, [weights[name] for weights in weight_history], marker=".", color=colors[name]
            )
            axes.axhline(0, color="grey", linewidth=0.5)
            axes.set_title(name, fontsize=9)
            axes.tick_params(labelsize=8)
            axes.locator_params(axis="x", integer=True)
