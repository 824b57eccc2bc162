import math

import numpy as np
import pytest

from crownhead import Board, Engine, Limit
from crownhead.classroom import material, search
from crownhead.evaluation import Heuristics, load_evaluation
from crownhead.evaluation.base import call_evaluation


@pytest.mark.parametrize(
    ("value", "expected"), [(12.6, 13), (np.float32(-40.2), -40), (np.array(30.0), 30), (-math.inf, -(10**9))]
)
def test_float_is_rounded(value, expected):
    assert call_evaluation(lambda _: value, Board()) == expected


def test_engine_searches_with_float_evaluation():
    engine = Engine(evaluation=lambda board: material(board) + 0.25, book=False, endgames=False)
    assert str(engine.search(Board("B:W17,19,24:B16,18,23"), Limit(depth=6)).move) == "16-20"


@pytest.mark.parametrize(("divisor", "warning_count"), [(100, 1), (1, 0)])
def test_small_scale_is_reported_once(caplog, divisor, warning_count):
    def evaluate_scaled(board):
        return material(board) / divisor

    search(Board(), 3, evaluation=evaluate_scaled)
    assert caplog.text.count("evaluate_scaled values a man at about") == warning_count


def test_fractional_heuristic_is_weighted_before_rounding(tmp_path, caplog):
    (tmp_path / "mine.py").write_text("def quarter(board):\n    return 0.25\n")
    heuristics = Heuristics({"quarter": 40}, {"quarter": load_evaluation(f"{tmp_path / 'mine.py'}:quarter")})
    assert (heuristics(Board()), heuristics.explain(Board())["quarter"], caplog.text) == (10, 10, "")
