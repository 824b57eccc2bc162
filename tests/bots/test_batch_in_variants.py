"""`Batch` and the array encodings in variants other than English checkers."""

import numpy as np
import pytest

from crownhead import Board, CrownheadError
from crownhead.bots import Batch, legal_mask, move_at, move_count, move_index, planes
from tests.rules.test_international import CROWDED_POSITIONS, create_international_board
from tests.variant_params import select_variants

KINGS_ONLY_FEN = "W:WK47,K48:BK1,K6"
MOVE_CYCLE = ("47-42", "1-7", "42-47", "7-1")
LIDRAUGHTS_VARIANTS = ["frisian", "frysk", "antidraughts", "breakthrough", "russian-giveaway"]
BATCH_VARIANTS = select_variants(
    "russian", "giveaway", "frisian", candidates=["russian", "giveaway", *LIDRAUGHTS_VARIANTS]
)


def test_international_board_converts_to_arrays():
    board = create_international_board("B:W50,K1:B6")
    assert (planes(board).shape, legal_mask(board).shape) == ((5, 10, 10), (3524,))
    assert [np.argwhere(plane).tolist() for plane in planes(board)[:4]] == [[[1, 0]], [], [[9, 8]], [[0, 1]]]
    assert move_index(create_international_board(), "32-28") == move_index(
        create_international_board("B:W31-50:B1-20"), "19-23"
    )
    assert (move_count(), move_count("russian")) == (1426, 1426)


def test_international_batch_matches_boards():
    endings = ["W:WK47,49,50:BK4", "W:W11,50:BK3", "B:WK47,K48:BK4,K3"] * 15
    boards = [*map(create_international_board, [None] * 10 + endings + [CROWDED_POSITIONS[1][0]])]
    batch = Batch(boards)
    rng = np.random.default_rng(1)
    terminations = set()
    while not batch.done.all():
        masks = batch.legal_masks()
        indices = batch.random_moves(rng)
        active_indices = np.flatnonzero(~batch.done)
        _, done = batch.step(indices)
        for index in active_indices:
            board = boards[index]
            assert (masks[index] == legal_mask(board)).all()
            board.push(move_at(board, indices[index]))
            assert done[index] == bool(board.outcome())
            assert batch.board(index).outcome() == board.outcome()
            terminations |= {board.outcome() and board.outcome().termination.name}
        assert (batch.planes() == Batch(boards).planes()).all()
    assert {"LONE_KING", "NO_PIECES"} <= terminations


def test_batch_rejects_mixed_variants():
    with pytest.raises(CrownheadError, match="of one variant"):
        Batch([Board(variant="brazilian"), create_international_board()])


def test_batch_board_keeps_fen_clock_until_count_restarts():
    board = Board("W:WK1,30:B5,K32:H70")
    board.push("1-6")
    batch = Batch([board])
    for move, expected_fen in [("32-27", "W:WK6,30:B5,K27:H72"), ("30-25", "B:WK6,25:B5,K27")]:
        batch.step(np.array([move_index(board, move)]))
        board.push(move)
        assert batch.board(0).fen() == expected_fen


def test_batch_continues_without_a_draw_rule():
    board = Board(KINGS_ONLY_FEN, "frisian")
    batch = Batch([board])
    for move in MOVE_CYCLE * 120:
        batch.step(np.array([move_index(board, move)]))
        board.push(move)
    assert (batch.done[0], batch.board(0).move_stack) == (False, board.move_stack)


@pytest.mark.parametrize("variant", BATCH_VARIANTS)
def test_batch_matches_boards(variant):
    boards = [Board(variant=variant) for _ in range(30)]
    if variant == "russian":
        boards[0] = Board("W:WKc1:Bb2,b4,d2,d4,f2,f4,d6,f6", variant)
        assert max(move_index(boards[0], move) for move in boards[0].legal_moves) >= 1024
    batch = Batch(boards)
    rng = np.random.default_rng(1)
    while not batch.done.all():
        masks = batch.legal_masks()
        indices = batch.random_moves(rng)
        active_indices = np.flatnonzero(~batch.done)
        rewards, done = batch.step(indices)
        for index in active_indices:
            board = boards[index]
            assert (masks[index] == legal_mask(board)).all()
            board.push(move_at(board, indices[index]))
            winner = board.outcome() and board.outcome().winner
            assert rewards[index] == (0 if not winner else -1 if winner is board.turn else 1)
            assert done[index] == bool(board.outcome())
    assert [batch.board(index) for index in range(len(boards))] == boards
