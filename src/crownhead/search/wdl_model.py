"""The win/draw/loss (WDL) model, which converts a score to expected points.

`tools/fit_wdl_model.py` fits its parameters to self-play games and stores them in `wdl_model.json`.
"""

import functools
import json
import math
from importlib import resources
from typing import Literal, NamedTuple

from crownhead.jit.shared import shared
from crownhead.rules import Color, Variant
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH, get_rules
from crownhead.search.score import Score

Wdl = Literal["win", "draw", "loss"]

# The expected points below which a loss is predicted, and above which a win is.
LOSS_THRESHOLD = 0.25
WIN_THRESHOLD = 0.75
DRAW_RESULT = "1/2-1/2"
_POINTS_BY_WDL = {"win": 1.0, "draw": 0.5, "loss": 0.0}
_WDL_BY_SIGN: dict[int, Wdl] = {1: "win", 0: "draw", -1: "loss"}


class WdlModel(NamedTuple):
    """The parameters of `compute_win_probability` for one variant."""

    margin: float
    spread: float


def expected_points(score: Score, *, variant: Variant = "english") -> float:
    """Return the expected points of the side that has `score`, from 0 to 1.

    That is the win probability plus half the draw probability, by the WDL model of `variant`.
    """
    return compute_expected_points(score, get_rules(variant))


def compute_expected_points(score: Score, rules: Rules) -> float:
    if score.value is None:
        return _POINTS_BY_WDL[str(score.outcome)]
    return compute_estimate_points(score.value, get_wdl_model(rules))


@shared
def compute_estimate_points(value: int, model: WdlModel) -> float:
    """Return the expected points of the estimate `value`."""
    win_probability = compute_win_probability(value, model.margin, model.spread)
    loss_probability = compute_win_probability(-value, model.margin, model.spread)
    return (1 + win_probability - loss_probability) / 2


@shared
def predict_wdl_sign(points: float) -> int:
    """Return 1 if the expected `points` predict a win, -1 for a loss, and 0 for a draw."""
    return 1 if points > WIN_THRESHOLD else -1 if points < LOSS_THRESHOLD else 0


def predict_wdl(score: Score, rules: Rules) -> Wdl:
    """Return the proven outcome of `score`, or the outcome nearest to its expected points.

    In a variant without draws, "draw" means that the game is undecided.
    """
    return _WDL_BY_SIGN[predict_wdl_sign(compute_expected_points(score, rules))]


def format_wdl_result(side: Color, wdl: Wdl, rules: Rules) -> str:
    """Return the PDN result in which `side` has the outcome `wdl`."""
    return DRAW_RESULT if wdl == "draw" else rules.format_result(side if wdl == "win" else side.opponent)


def predict_result(side: Color, score: Score, rules: Rules, *, stalls: bool = False) -> str:
    """Return the most probable PDN result, given the `score` of `side`.

    `stalls` means that the leading side cannot make progress, which is a draw if the variant has draws.
    """
    if not rules.has_kings:
        is_ahead = compute_expected_points(score, rules) >= _POINTS_BY_WDL["draw"]
        return format_wdl_result(side, "win" if is_ahead else "loss", rules)
    return format_wdl_result(side, "draw" if stalls else predict_wdl(score, rules), rules)


def describe_result(result: str, rules: Rules) -> str:
    """Return a PDN result as "Black wins", "White wins" or "a draw"."""
    winner = rules.parse_winner(result)
    return f"{winner} wins" if winner else "a draw"


def get_wdl_parameters(rules: Rules) -> dict[str, float]:
    """Return the `margin` and `spread` of a variant, for `compute_win_probability`."""
    # All networks share one score scale, so a variant without fitted parameters uses the English ones.
    parameters = _load_parameters()
    return parameters.get(rules.name) or parameters[ENGLISH.name]


def get_wdl_model(rules: Rules) -> WdlModel:
    return WdlModel(**get_wdl_parameters(rules))


@shared
def compute_win_probability(value: float, margin: float, spread: float) -> float:
    """Return the logistic function of `value` with midpoint `margin` and scale `spread`."""
    return (1 + math.tanh((value - margin) / spread / 2)) / 2


@functools.cache
def _load_parameters() -> dict[str, dict[str, float]]:
    content = resources.files("crownhead.search").joinpath("wdl_model.json").read_bytes()
    parameters: dict[str, dict[str, float]] = json.loads(content)["curves"]
    return parameters
