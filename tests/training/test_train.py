import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("optax")

from crownhead.evaluation import Heuristics, Network
from crownhead.evaluation.nnue.architecture import BUCKET_COUNT
from crownhead.evaluation.nnue.piece_values import ENGLISH_PIECE_VALUES
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.variants import ENGLISH
from crownhead.training import board_of, read_selfplay
from crownhead.training.nnue import fitting
from crownhead.training.nnue.example_stream import compute_buckets
from crownhead.training.nnue.generations import should_promote
from crownhead.training.nnue.labels import create_examples
from crownhead.training.nnue.run_directory import RunDirectory
from crownhead.training.nnue.selfplay import SelfPlayTask, run_selfplay_task

SMALL_RUN_ARGUMENTS = (
    "--generations",
    1,
    "--nodes",
    60,
    "--width",
    64,
    "--passes",
    5,
    "--seed",
    1,
    "--workers",
    1,
    "--json",
)


@pytest.mark.slow
def test_quantized_network_matches_float_model():
    records = run_selfplay_task(SelfPlayTask(0, Heuristics.default(), 3000, 30, (1,), False, ENGLISH))[1]
    rng = np.random.default_rng(1)
    parameters = {
        name: values + rng.normal(0, 0.05, values.shape).astype(np.float32)
        for name, values in fitting.init_parameters(64, rng, EIGHT).items()
    }
    examples = create_examples(records, ENGLISH_PIECE_VALUES, EIGHT)
    buckets = compute_buckets(examples, EIGHT)
    assert set(buckets) == set(range(BUCKET_COUNT))
    predictions = [
        fitting.compute_predictions(parameters, examples, bucket, ENGLISH_PIECE_VALUES)
        for bucket in range(BUCKET_COUNT)
    ]
    positional, material = np.choose(buckets, predictions)
    network = fitting.quantize_parameters(parameters, ENGLISH)
    assert np.std(positional) > 0.05
    values = [network(board_of(record)) for record in records[~records["jump"]]]
    assert values == pytest.approx(100 * np.array(positional + material), abs=2)


def test_shipped_network_round_trips_through_dequantization():
    shipped = Network.default()
    requantized_layers = fitting.quantize_parameters(fitting.dequantize_network(shipped), ENGLISH).layers
    assert all(np.array_equal(requantized_layers[name], values) for name, values in shipped.layers.items())


@pytest.mark.slow
def test_small_run_learns_promotes_and_resumes(cli, tmp_path):
    run = tmp_path / "run"
    # This much data wins by about 100 Elo, so rounding differences between CPUs do not change the result.
    arguments = (
        "train",
        run,
        "--from",
        "material",
        "--positions",
        200_000,
        "--games",
        100,
        *SMALL_RUN_ARGUMENTS,
    )
    report = cli(*arguments).json
    (generation,) = report["generations"]
    assert generation["promoted"]
    assert generation["positions"] == len(read_selfplay(run)) >= 200_000
    assert (run / "progress.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((run / "run.json").read_text())["version"] == 2
    assert np.load(run / "best.npz")["network_version"] == 4
    assert np.load(run / "generation-001" / "games-0000.npz")["selfplay_version"] == 2
    assert cli("analyse", "--depth", 3, "--eval", report["network"], "--json").json["move"]

    # Simulate a kill during the match. Resuming must not rewrite the games or the network.
    modification_times = {path: path.stat().st_mtime_ns for path in run.glob("generation-001/*")}
    (run / "run.json").write_text(json.dumps({"version": 1, "seed": 1, "generations": []}))
    assert cli(*arguments).json == report
    assert {path: path.stat().st_mtime_ns for path in modification_times} == modification_times


@pytest.mark.parametrize(
    ("passed", "elo_low", "promoted"),
    [(True, 3, True), (False, -20, False), (None, 53, True), (None, 14, False)],
)
def test_should_promote_requires_clear_win_when_undecided(passed, elo_low, promoted):
    assert should_promote(SimpleNamespace(passed=passed, elo_low=elo_low)) is promoted


@pytest.mark.slow
def test_negligible_rate_leaves_weights_unchanged(cli, tmp_path):
    start = Path(__file__).parents[1] / "evaluation" / "network-version-1.npz"
    cli(
        "train",
        tmp_path,
        "--from",
        start,
        "--rate",
        1e-9,
        "--positions",
        1000,
        "--games",
        2,
        *SMALL_RUN_ARGUMENTS,
    )
    before, after = (Network.load(path).layers for path in (start, *tmp_path.glob("*/network.npz")))
    assert all(np.array_equal(after[name], values) for name, values in before.items())


@pytest.mark.slow
def test_fit_continues_from_previous_checkpoint(cli, tmp_path):
    arguments = (
        "train",
        tmp_path,
        "--from",
        "material",
        "--positions",
        1000,
        "--games",
        2,
        *SMALL_RUN_ARGUMENTS,
    )
    cli(*arguments)
    cli(*arguments, "--generations", 2, "--rate", 1e-9)
    first, second = (RunDirectory(tmp_path, 1, ENGLISH).load_checkpoint(number)["first"] for number in (1, 2))
    dequantized = fitting.dequantize_network(Network.load(tmp_path / "generation-001" / "network.npz"))[
        "first"
    ]
    assert np.abs(second - first).max() < 1e-6 < 1e-4 < np.abs(dequantized - first).max()


@pytest.mark.slow
def test_losing_network_is_not_promoted(cli, tmp_path):
    report = cli(
        "train", tmp_path, "--from", "network", "--positions", 10_000, "--games", 20, *SMALL_RUN_ARGUMENTS
    ).json
    assert (report["network"], report["generations"][0]["promoted"]) == (None, False)
    assert not (tmp_path / "best.npz").exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", "mine", "holds other files"),
        ("run.json", "{", "damaged"),
        ("run.json", '{"version": 3}', "version 3"),
    ],
)
def test_train_rejects_directory_that_is_not_a_run(cli, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    result = cli("train", tmp_path)
    assert (result.status, (tmp_path / name).read_text()) == (2, content)
    assert cause in result.err


@pytest.mark.parametrize(
    ("option", "value"),
    [("--width", 100), ("--games", 3), ("--positions", 0), ("--rate", 0), ("--rate", "nan")],
)
def test_train_rejects_invalid_settings(cli, tmp_path, option, value):
    result = cli("train", tmp_path / "run", option, value)
    assert result.status == 2
    assert option in result.err


@pytest.mark.slow
def test_version_1_run_resumes_from_its_network_and_games(cli, tmp_path):
    tests_directory = Path(__file__).parents[1]
    generation_directory = tmp_path / "generation-001"
    generation_directory.mkdir()
    shutil.copy(tests_directory / "training" / "games-version-1.npz", generation_directory / "games-0000.npz")
    shutil.copy(
        tests_directory / "evaluation" / "network-version-2.npz", generation_directory / "network.npz"
    )
    report = {"number": 1, "positions": 101, "nodes": 60, "width": 64, "examples": 70, "error": 0.1}
    report |= {"elo": 50.0, "elo_low": 10.0, "elo_high": 90.0, "promoted": True}
    (tmp_path / "run.json").write_text(json.dumps({"version": 1, "seed": 1, "generations": [report]}))

    arguments = (*SMALL_RUN_ARGUMENTS, "--generations", 2, "--rate", 1e-9, "--positions", 1000, "--games", 2)
    assert cli("train", tmp_path, *arguments).json["generations"][0] == report
    before, after = (Network.load(path).layers for path in sorted(tmp_path.glob("*/network.npz")))
    assert all(np.array_equal(after[name], values) for name, values in before.items())
