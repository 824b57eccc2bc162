import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, CrownheadError, Engine, Limit
from crownhead.evaluation import Network, load_evaluation
from crownhead.evaluation.nnue.architecture import get_layer_shapes
from crownhead.rules.bitboard import EIGHT
from tests.strategies import played_boards


def create_random_layers(width):
    rng = np.random.default_rng(width)
    magnitudes = {"first_weights": 60, "first_biases": 200, "second_biases": 10**5, "third_biases": 10**5}
    return {
        name: rng.integers(-magnitudes.get(name, 500), magnitudes.get(name, 500), shape).astype(dtype)
        for name, (shape, dtype) in get_layer_shapes(width, EIGHT).items()
    }


def evaluate_reference(layers, board):
    """Return the value of `board` from a non-incremental forward pass in NumPy."""
    own = board.turn
    opponent = own.opponent
    piece_lists = [board.men(own), board.men(opponent), board.kings(own), board.kings(opponent)]
    features = [
        32 * piece_type + (32 - square if own.value else square - 1)
        for piece_type, squares in enumerate(piece_lists)
        for square in squares
    ]
    phase = sum(len(features) > limit for limit in (5, 6, 8, 12, 16))
    bucket = (
        3 * phase
        + 1
        + np.sign(len(piece_lists[0]) + len(piece_lists[2]) - len(piece_lists[1]) - len(piece_lists[3]))
    )
    layers = {name: values[bucket].astype(np.int64) for name, values in layers.items()}
    accumulator = layers["first_biases"] + layers["first_weights"][features].sum(0)
    left, right = np.split(np.clip(accumulator, 0, 255), 2)
    hidden = left * right >> 6
    for name in ("second", "third"):
        hidden = np.clip(hidden @ layers[f"{name}_weights"] + layers[f"{name}_biases"] >> 10, 0, 8192)
    output = hidden @ layers["output_weights"] + layers["output_biases"]
    return np.dot([100, -100, 130, -130], list(map(len, piece_lists))) + (100 * output + 2**19 >> 20)


@pytest.fixture(scope="module", params=[64, 256])
def layers_and_network(request):
    layers = create_random_layers(request.param)
    return layers, Network(layers)


@given(st.lists(played_boards(), min_size=1, max_size=4))
def test_incremental_update_matches_reference_in_any_order(layers_and_network, boards):
    layers, network = layers_and_network
    assert [network(board) for board in boards] == [evaluate_reference(layers, board) for board in boards]


@pytest.mark.parametrize("bias", [0, 2**31 - 1, -(2**31)])
def test_cached_values_match_reference(bias):
    layers = {**create_random_layers(64), "output_biases": np.full(18, bias, np.int32)}
    network = Network(layers)
    rng = random.Random(1)
    # The boards collide in the cache, in groups of four that differ only by a king or the turn.
    squares = [rng.sample(range(5, 29), 4) for _ in range(500)]
    boards = [
        Board(f"{turn}:W{king_prefix}{a},{b}:B{c},{d}")
        for a, b, c, d in squares
        for turn in "BW"
        for king_prefix in ("", "K")
    ]
    assert [network(board) for board in boards * 2] == [
        evaluate_reference(layers, board) for board in boards
    ] * 2


def test_shipped_network_is_default_and_values_material():
    network = load_evaluation("network")
    assert abs(network(Board())) < 25
    assert network(Board("B:W21-31:B1-12")) > 60 > -60 > network(Board("W:W21-31:B1-12"))
    default, explicit = (
        Engine(evaluation=evaluation).search(Board(), Limit(depth=6)) for evaluation in (None, network)
    )
    assert (default.nodes, default.score) == (explicit.nodes, explicit.score)


def test_network_round_trips_through_file_and_pickle(tmp_path):
    network = Network(create_random_layers(64))
    board = Board("W:W18,K3,27:B5,K31,12")
    network.save(tmp_path / "any name")
    assert (
        load_evaluation(tmp_path / "any name")(board)
        == pickle.loads(pickle.dumps(network))(board)
        == network(board)
    )


@pytest.mark.parametrize(
    ("version", "values"),
    [
        (1, [-98, 2, 104, -57, 45, 146, -90, 9, 110, -88, 8, 110]),
        (2, [-98, 5, 110, -40, 68, 175, -75, 23, 127, -43, 53, 151]),
        (3, [-100, -9, 93, -96, 4, 84, -93, 0, 101, -103, 4, 103]),
    ],
)
def test_load_preserves_values_of_old_versions(version, values):
    path = Path(__file__).with_name(f"network-version-{version}.npz")
    # One position for each bucket.
    boards = [
        Board(f"W:WK3,{33 - own}-32:BK18,4-{3 + opponent}")
        for opponent in (2, 4, 6, 8)
        for own in (opponent - 1, opponent, opponent + 1)
    ]
    for network in (Network.load(path), Network(dict(np.load(path)))):
        assert [network(board) for board in boards] == values


def test_load_rejects_damaged_and_newer_files(tmp_path):
    path = tmp_path / "net.npz"
    Network(create_random_layers(64)).save(path)
    file_bytes = path.read_bytes()
    for content in (b"", b"hello", file_bytes[:999], file_bytes[:999] + b"????" + file_bytes[1003:]):
        path.write_bytes(content)
        with pytest.raises(CrownheadError, match=r"net\.npz is not a network file, or is damaged"):
            load_evaluation(path)
    np.savez(path, network_version=5, **create_random_layers(64))
    with pytest.raises(CrownheadError, match="version 5"):
        Network.load(path)
    np.savez(path, network_version=3, **create_random_layers(64) | {"second_weights": np.zeros(3, np.int16)})
    with pytest.raises(CrownheadError, match="second_weights"):
        Network.load(path)


def test_network_rejects_other_variant():
    with pytest.raises(CrownheadError, match="no-kings"):
        Engine(evaluation=Network.default()).search(Board(variant="no-kings"), Limit(depth=1))


@pytest.mark.slow
def test_load_detects_or_ignores_every_flipped_header_bit(tmp_path):
    source = Path(__file__).with_name("network-version-2.npz")
    file_bytes = source.read_bytes()
    path = tmp_path / "net.npz"
    expected = [*Network.load(source).layers.values()]
    rejected_count = 0
    for offset in [*range(150), *range(len(file_bytes) - 700, len(file_bytes))]:  # The ZIP headers.
        path.write_bytes(
            file_bytes[:offset] + bytes([file_bytes[offset] ^ 1 << offset % 8]) + file_bytes[offset + 1 :]
        )
        try:
            assert all(map(np.array_equal, Network.load(path).layers.values(), expected, strict=False))
        except CrownheadError as error:
            assert "damaged" in str(error)
            rejected_count += 1
    assert rejected_count > 200
