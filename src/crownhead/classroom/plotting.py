"""Plots with the optional Matplotlib dependency. They are rendered to files, without a display."""

import contextlib
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crownhead.errors import InvalidArgumentError
from crownhead.extras import import_extra
from crownhead.storage import StrPath, atomic_write
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.classroom.comparison import Measurement

_FORMATS = ("png", "svg", "pdf")
_METRIC_LABELS = {
    "nodes": "Nodes",
    "leaves": "Leaves",
    "effective_branching_factor": "Effective branching factor",
    "seconds": "Seconds",
    "peak_bytes": "Peak memory in bytes",
}
# The lines of the `-tree` algorithms are wide and pale, so that they stay visible under coinciding lines.
_LINE_STYLES: dict[str, dict[str, Any]] = {
    "minimax-tree": {"color": "#f2b08a", "linewidth": 7},
    "alphabeta-tree": {"color": "#7db9e8", "linewidth": 4},
    "minimax": {"color": "#b8400a", "marker": "o", "markersize": 4},
    "alphabeta": {"color": "#0b4f94", "marker": "s", "markersize": 4},
    "alphabeta-ordered": {"color": "#00875f", "marker": "^", "linestyle": "--"},
    "deepening": {"color": "#a08400", "marker": "v", "markersize": 4},
    "transposition": {"color": "#0097a7", "marker": "D", "markersize": 4},
    "quiescence": {"color": "#7a5a1c", "marker": "P", "markersize": 5},
    "engine": {"color": "#222222", "marker": "x", "linestyle": ":"},
}
# A correct student's line coincides with a reference line, which stays visible through large hollow markers.
_STUDENT_STYLE = {"marker": "o", "markersize": 10, "fillstyle": "none", "linestyle": "-."}
_STUDENT_COLORS = ("#d81b8c", "#6a3df0", "#e00000", "#5c8a00", "#607080")


def get_plot_format(path: StrPath) -> str:
    """Return the image format for the suffix of `path`, or raise `InvalidArgumentError`."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise InvalidArgumentError(f"cannot plot to {path}: its name must end in .png, .svg or .pdf")
    return suffix


@contextlib.contextmanager
def open_figure(path: StrPath, width: float, height: float) -> Iterator[Any]:
    """Yield a Matplotlib figure of `width` by `height` inches, and save it to `path` on exit."""
    image_format = get_plot_format(path)
    figure = import_extra("matplotlib.figure", "plot").Figure(figsize=(width, height), layout="constrained")
    yield figure
    with atomic_write(path, binary=True) as file:
        figure.savefig(file, format=image_format, dpi=110)


def plot_comparison(rows: Sequence[Measurement], title: str, path: StrPath) -> None:
    names = dict.fromkeys(row.algorithm for row in rows)
    styles = {name: style for name, style in _LINE_STYLES.items() if name in names}
    for name, color in zip((name for name in names if name not in _LINE_STYLES), cycle(_STUDENT_COLORS)):
        styles[name] = {**_STUDENT_STYLE, "color": color}
    with open_figure(path, 12, 7.5) as figure:
        *metric_axes, legend_axes = figure.subplots(2, 3).flat
        for axes, (metric, label) in zip(metric_axes, _METRIC_LABELS.items(), strict=True):
            for algorithm, style in styles.items():
                algorithm_rows = [row for row in rows if row.algorithm == algorithm and getattr(row, metric)]
                values = [getattr(row, metric) for row in algorithm_rows]
                axes.plot([row.depth for row in algorithm_rows], values, **style)
            is_linear = metric == "effective_branching_factor" or not any(
                getattr(row, metric) for row in rows
            )
            axes.set(title=label, xlabel="Depth in plies", yscale="linear" if is_linear else "log")
            axes.locator_params(axis="x", integer=True)
            axes.grid(alpha=0.3)
        legend = legend_axes.legend(metric_axes[0].lines, map(sanitize_line, styles), loc="center")
        for text in legend.get_texts():
            text.set_parse_math(False)  # A file name may contain `$`.
        legend_axes.axis("off")
        figure.suptitle(title, wrap=True)
