"""The progress plot of a training run."""

from collections.abc import Sequence

import numpy as np

from crownhead.classroom.plotting import open_figure
from crownhead.storage import StrPath
from crownhead.training.nnue.run_directory import Generation


def plot_generations(generations: Sequence[Generation], path: StrPath) -> None:
    """Plot each generation's match result, the cumulative Elo gain and the validation error to `path`."""
    numbers = [generation.number for generation in generations]
    with open_figure(path, 11, 3.6) as figure:
        match_axes, total_axes, error_axes = figure.subplots(1, 3, sharex=True)
        for generation in generations:
            error_bars = [[generation.elo - generation.elo_low], [generation.elo_high - generation.elo]]
            color = "#00875f" if generation.promoted else "#b8400a"
            match_axes.errorbar(
                generation.number, generation.elo, error_bars, fmt="o", color=color, capsize=3
            )
        match_axes.axhline(0, color="grey", linewidth=0.8)
        match_axes.set_title("Elo over the best before (green: promoted)")
        elo_gains = [generation.elo * generation.promoted for generation in generations]
        total_axes.plot(numbers, np.cumsum(elo_gains), "o-")
        total_axes.set_title("Elo of the promotions, summed")
        error_axes.plot(numbers, [generation.error for generation in generations], "o-")
        error_axes.set_title("Squared error on unseen games")
        for axes in (match_axes, total_axes, error_axes):
            axes.set_xlabel("generation")
            axes.locator_params(axis="x", integer=True)
