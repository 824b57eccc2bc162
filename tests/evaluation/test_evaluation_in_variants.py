"""The networks and heuristics of each variant."""

import random

import pytest

from crownhead import Board, CrownheadError
from crownhead.evaluation import Heuristics, Network
from crownhead.rules import variants
from tests.rules.test_international import create_international_board
from tests.variant_params import select_variants


def generate_random_boards(count, seed):
    rng = random.Random(seed)
    boards = []
    while len(boards) < count:
        board = create_international_board()
        while not board.outcome():
            boards += [board.copy()] * (rng.random() < 0.2)
            board.push(rng.choice(board.legal_moves))
    return boards


def swap_colors(board):
    """Return `board` rotated by 180 degrees, with the colours swapped."""
    piece_lists = [
        ",".join(
            [
                *(str(51 - square) for square in board.men(color)),
                *(f"K{51 - square}" for square in board.kings(color)),
            ]
        )
        for color in (board.turn, board.turn.opponent)
    ]
    mover = str(board.turn.opponent)[0]
    other = str(board.turn)[0]
    return create_international_board(f"{mover}:{mover}{piece_lists[0]}:{other}{piece_lists[1]}")


@pytest.mark.slow
@pytest.mark.parametrize("evaluation", [Network, Heuristics])
def test_international_evaluation_is_color_symmetric(evaluation):
    evaluate = evaluation.default("international")
    boards = generate_random_boards(200, 1)
    assert [evaluate(board) for board in boards] == [evaluate(swap_colors(board)) for board in boards]


def test_network_file_stores_its_variant(tmp_path):
    Network.default("russian").save(tmp_path / "n.npz")
    network = Network.load(tmp_path / "n.npz")
    board = Board("W:WKa3,c1:Bh8,h6", "russian")
    assert (network.variant, network(board)) == ("russian", Network.default("russian")(board))
    with pytest.raises(CrownheadError, match="cannot evaluate english: it was trained for russian"):
        network(Board())


@pytest.mark.parametrize("variant", variants.VARIANTS)
def test_every_variant_has_a_network(variant):
    assert abs(Network.default(variant)(Board(variant=variant))) < 100


@pytest.mark.parametrize(
    "variant", select_variants("english", "no-kings", "international", "russian", "giveaway")
)
def test_variant_has_default_heuristics(variant):
    assert abs(Heuristics.default(variant)(Board(variant=variant))) < 100
