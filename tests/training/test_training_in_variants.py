"""NNUE training in variants other than English checkers."""

import numpy as np
import pytest

from crownhead.evaluation import Network
from crownhead.training import board_of, read_selfplay


@pytest.mark.slow
def test_international_training_model_matches_kernel(cli, tmp_path):
    pytest.importorskip("optax")
    from crownhead.evaluation.nnue.piece_values import PieceValues
    from crownhead.rules.bitboard import TEN
    from crownhead.training.nnue import example_stream, fitting, labels

    training_options = (
        "--positions 2000 --nodes 20 --games 2 --width 128 --passes 1 --generations 1 --workers 1"
    )
    assert (
        cli(
            "train", tmp_path, "--variant", "international", "--from", "network", *training_options.split()
        ).status
        == 0
    )
    network = Network.load(tmp_path / "generation-001" / "network.npz")
    records = read_selfplay(tmp_path)[:600]
    piece_values = PieceValues(100, 200)
    examples = labels.create_examples(records, piece_values, TEN)
    parameters = fitting.dequantize_network(network)
    values_by_bucket = [
        100 * sum(fitting.compute_predictions(parameters, examples, bucket, piece_values))
        for bucket in range(18)
    ]
    predictions = np.choose(example_stream.compute_buckets(examples, TEN), values_by_bucket)
    values = [network(board_of(record, "international")) for record in records[~records["jump"]]]
    assert np.std(values) > 30
    assert np.abs(predictions - values).max() < 6


def test_training_rejects_network_of_another_board_size(cli, tmp_path):
    pytest.importorskip("optax")
    Network.default().save(tmp_path / "english.npz")
    run = cli("train", tmp_path / "run", "--variant", "international", "--from", tmp_path / "english.npz")
    assert "the boards differ" in run.err


@pytest.mark.slow
def test_training_run_is_bound_to_its_variant(cli, tmp_path):
    pytest.importorskip("optax")
    training_options = (
        "--positions 2000 --nodes 20 --games 2 --width 64 --passes 1 --generations 1 --workers 1"
    )
    assert cli("train", tmp_path, "--variant", "russian", *training_options.split()).status == 0
    assert Network.load(tmp_path / "generation-001" / "network.npz").variant == "russian"
    assert "is a run for 'russian'" in cli("train", tmp_path, *training_options.split()).err
