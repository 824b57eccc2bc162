import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from crownhead.evaluation import Heuristics
from crownhead.search import Limit
from crownhead.training.tuning import fitting
from crownhead.training.tuning.game_generator import TrainingSample
from crownhead.training.tuning.matches import MatchRunner
from crownhead.training.tuning.tradeoff import explain_tradeoff

QUICK_TUNE_COMMAND = (
    "tune --rounds 1 --games 4 --depth 1 --match-games 2 --match-depth 1 --workers 1 --seed 1 --out w.json"
)


@pytest.fixture(autouse=True)
def empty_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("scale", [1, 1000])
def test_fit_weights_recovers_true_weights(scale):
    rng = np.random.default_rng(1)
    true_weights = np.array([1.0, -0.5 / scale, 0.0])
    positions = rng.normal(size=(4000, 3)) * [1, scale, 1]
    is_won = rng.random(4000) < 1 / (1 + np.exp(-positions @ true_weights))
    samples = [
        TrainingSample(np.array([row, row]), float(result))
        for row, result in zip(positions, is_won, strict=True)
    ]
    fitted_weights = fitting.fit_weights(samples, np.array([0.0, 0.01, 3.0]))
    assert fitted_weights * [1, scale, 1] == pytest.approx([1, -0.5, 0], abs=0.1)
    first_share, second_share, third_share = fitting.compute_ablation_errors(samples, fitted_weights)
    assert 1 > first_share > second_share > 0.01 > third_share


@pytest.mark.slow
def test_tuned_weights_beat_material(cli):
    report = cli(
        *QUICK_TUNE_COMMAND.split(),
        "--games",
        40,
        "--depth",
        3,
        "--match-games",
        20,
        "--match-depth",
        3,
        "--json",
    ).json
    assert report["elo_low"] > 0
    assert report["wins"] + report["draws"] + report["losses"] == 20
    assert report["weights"] == Heuristics.load("w.json").weights
    assert report["weights"]["men"] == 100


@pytest.mark.slow
def test_custom_heuristic_weights_do_not_depend_on_worker_count(cli):
    Path("mine.py").write_text("def corner(board):\n    return 4 in board.men(board.turn)\n")
    arguments = [
        *QUICK_TUNE_COMMAND.split(),
        "--heuristic",
        "mine.py:corner",
        "--no-plot",
        "--overwrite",
        "--json",
    ]
    serial, parallel = (cli(*arguments, "--workers", workers).json for workers in (1, 2))
    assert serial["weights"] == parallel["weights"] == Heuristics.load("w.json", scripts=["mine.py"]).weights
    assert serial["weights"]["corner"] != 0


@pytest.mark.slow
def test_only_option_changes_only_named_weights(cli):
    arguments = ["--from", "heuristics", "--only", "centre", "--variant", "no-kings", "--json"]
    weights = cli(*QUICK_TUNE_COMMAND.split(), *arguments).json["weights"]
    before = Heuristics.default("no-kings").weights
    assert [name for name, weight in before.items() if weights[name] != weight] == ["centre"]


def test_only_option_reports_relevant_rows_and_bounded_shares(cli):
    Path("mine.py").write_text("def zero(board):\n    return 0.0\n")
    arguments = ["--heuristic", "mine.py:zero", "--only", "zero", "--only", "kings", "--no-plot"]
    table, _, note, *_ = cli(*QUICK_TUNE_COMMAND.split(), *arguments).out.split("\n\n")
    rows = [line.split() for line in table.splitlines()[1:]]
    assert [row[0] for row in rows] == ["kings", "men"]
    assert 0 < float(rows[0][-1].removesuffix("%")) < 100
    assert note.endswith("0 in every position: zero.")


def test_tune_succeeds_without_matplotlib(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    run = cli(*QUICK_TUNE_COMMAND.split())
    assert (run.status, [path.name for path in tmp_path.iterdir()]) == (0, ["w.json"])
    assert "Matplotlib" in run.err and "Missed" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--rounds 0", "at least one round"),
        ("--games 1000000", "at most 100,000"),
        ("--match-games 3", "even"),
        ("--match-depth 0", "depth must be"),
        ("--only center", "cannot tune 'center'"),
        ("--only men", "cannot tune 'men'"),
        ("--from mine.py:centre", "use --heuristic"),
        ("--heuristic mine.py:centre", "already a heuristic named 'centre'"),
        ("--heuristic mine.py", "mine.py:evaluate"),
        ("--out mine.py", "will not overwrite"),
        ("--out nowhere/w.json", "no directory"),
        ("--variant turkish", "unknown variant"),
    ],
)
def test_tune_rejects_invalid_arguments_before_writing(cli, tmp_path, arguments, message):
    Path("mine.py").write_text("def centre(board): return 0")
    run = cli(*QUICK_TUNE_COMMAND.split(), *arguments.split())
    assert (run.status, message in run.err) == (2, True), run.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["def centre(board): return 0"]


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["english", "no-kings"])
def test_shipped_weights_beat_material(variant):
    runner = MatchRunner(variant, 1, None, lambda: None)
    assert (
        runner.play_match(
            Heuristics.default(variant), Heuristics.material(), Limit(depth=3), 20, seed=1
        ).elo_low
        > 0
    )


def test_tradeoff_plays_both_matches(cli):
    report = cli("tradeoff", "--games", 2, "--depth", 2, "--time", 0.001, "--workers", 1, "--json").json
    assert report["equal_depth"]["cheap"]["depth"] == report["equal_depth"]["costly"]["depth"] == 2
    assert sum(report["equal_time"][key] for key in ("wins", "draws", "losses")) == 2


@pytest.mark.parametrize(
    ("elo_on_time", "costly_depth", "verdict"),
    [
        (200, 8, "accurate wins: here accuracy is worth more"),
        (-200, 8, "fast wins: here depth is worth more"),
        (20, 8, "Neither clearly wins"),
        (200, 12, "both accuracy and depth"),
    ],
)
def test_tradeoff_conclusion_follows_results(elo_on_time, costly_depth, verdict):
    def create_result(elo):
        usage = [SimpleNamespace(nodes_per_second=1e6, mean_depth=depth) for depth in (costly_depth, 10)]
        return SimpleNamespace(elo_low=elo - 50, elo_high=elo + 50, usage=usage)

    assert verdict in explain_tradeoff("accurate", "fast", create_result(300), create_result(elo_on_time))
