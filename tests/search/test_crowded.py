"""Positions with the largest known move counts. CI also runs these tests with bounds checking enabled."""

import random

import numpy as np
import pytest

from crownhead import Engine, Limit
from crownhead.bots import Batch, legal_mask
from crownhead.evaluation import Heuristics
from crownhead.jit import INT, allocate_aligned, cast_to_record, kernel
from crownhead.rules.bitboard import Position
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.search.constants import INFINITY
from crownhead.search.kernels.signals import create_signals
from crownhead.search.levels import choose_move
from crownhead.search.root_plan import RootPlan
from crownhead.search.score import decode_score
from crownhead.search.worker import SearchKernels, Worker
from tests.rules.test_international import CROWDED_POSITIONS, create_international_board


class NegamaxKernels(KernelModule):
    module = "search.kernels.negamax"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fen", "move_count"), [(fen, move_count) for fen, _, move_count in CROWDED_POSITIONS[1:]]
)
def test_root_search_and_move_mask_cover_every_move(fen, move_count):
    board = create_international_board(fen)
    result = Engine(hash_mb=1, endgames=False).search(board, Limit(depth=2), lines=move_count + 1)
    assert len({line.move for line in result.lines}) == move_count
    mask = Batch([board]).legal_masks()[0]
    assert (mask.sum(), np.array_equal(mask, legal_mask(board))) == (move_count, True)


@pytest.mark.slow
@pytest.mark.parametrize("fen", [fen for fen, _, _ in CROWDED_POSITIONS[1:]])
def test_interior_node_searches_as_many_moves_as_root(fen):
    board = create_international_board(fen)
    material = Heuristics.material()
    worker = Worker(allocate_aligned(1 << 12, np.int64), create_signals(), material, get_board_rules(board))
    worker.begin_search(board, RootPlan(()))
    worker.state["depth"] = 1
    search = kernels_for(get_board_rules(board), NegamaxKernels).search_node
    state_dtype = kernels_for(get_board_rules(board), SearchKernels).STATE

    @kernel(INT(*[INT] * 5))
    def search_interior_node(address, own, opponent, kings, side):
        position = Position(own, opponent, kings, side)
        return search(cast_to_record(address, state_dtype), position, 1, 0, 0, -INFINITY, INFINITY, 0).value

    value = search_interior_node(worker.address, *get_board_position(board))
    assert (
        decode_score(value) == Engine(evaluation=material, endgames=False).search(board, Limit(depth=1)).score
    )


QUIESCENCE_EXPLOSION_FENS = ["W:WK31-50:BK1-20", "W:WK1-5,K11-15,K21-25,K31-35:BK16-20,K26-30,K36-40,K46-50"]


@pytest.mark.parametrize("fen", QUIESCENCE_EXPLOSION_FENS)
@pytest.mark.parametrize("lines", [1, 3])
def test_node_limit_applies_within_first_iteration(fen, lines):
    board = create_international_board(fen)
    engine = Engine(hash_mb=1, endgames=False)
    result = engine.search(board, Limit(nodes=100), lines=lines)
    assert result.nodes < 120
    assert len({line.move for line in result.lines} & {*board.legal_moves}) == lines
    assert result.score.outcome is None
    with engine.analysis(board) as analysis:
        analysis.stop()
        assert analysis.wait().move in board.legal_moves


def test_skill_limited_search_obeys_node_limit():
    board = create_international_board(QUIESCENCE_EXPLOSION_FENS[0])
    result = choose_move(Engine(hash_mb=1), board, 7, random.Random(1), Limit(nodes=100))
    assert (result.move in board.legal_moves, result.nodes < 200) == (True, True)
