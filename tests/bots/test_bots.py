import pickle
import zlib

import numpy as np
import pytest
from hypothesis import given

from crownhead import Board, CrownheadError, IllegalMoveError, Move, Termination
from crownhead.bots import Batch, legal_mask, move_at, move_count, move_index, planes
from tests.rules import reference


def flip_colors(position):
    """Return `position` rotated by 180 degrees, with the colors swapped."""
    pieces, turn = position
    color_swap = str.maketrans("bwBW", "wbWB")
    return {33 - square: piece.translate(color_swap) for square, piece in pieces.items()}, turn.translate(
        color_swap
    )


def test_move_numbering_is_stable():
    listing = " ".join(str(move_at(Board(), index)) for index in range(move_count()))
    assert listing.startswith("1-5 1-6 2-6 2-7 ")
    assert (move_count(), zlib.crc32(listing.encode())) == (1426, 4101180386)


def test_routes_with_equal_endpoints_have_distinct_indices():
    board = Board("B:W6,7,14,15:BK2")
    indices = np.flatnonzero(legal_mask(board))
    assert [str(move_at(board, index)) for index in indices] == ["2x9x18x11x2", "2x11x18x9x2"]
    assert Batch([board]).legal_masks()[0].nonzero()[0].tolist() == indices.tolist()


def test_move_index_accepts_text():
    assert move_index(Board(), "11-15") == move_index(Board("W:W21-32:B1-12"), Move(22, 18))


@pytest.mark.parametrize("index", [-1, move_count(), 1.5])
def test_move_at_rejects_invalid_index(index):
    with pytest.raises(CrownheadError, match="from 0 to"):
        move_at(Board(), index)


def test_planes_encode_pieces_and_quiet_plies():
    board = Board("B:W21,K32:BK1,12")
    board.push("1-6")
    array = planes(board)
    assert (array.shape, array.dtype) == ((5, 8, 8), np.float32)
    assert np.argwhere(array[:4]).tolist() == [[0, 2, 7], [1, 0, 1], [2, 5, 0], [3, 6, 5]]
    assert np.allclose(array[4], 1 / 80)


@given(reference.positions())
def test_arrays_are_color_symmetric(position):
    board = Board(reference.format_fen(position))
    flipped = Board(reference.format_fen(flip_colors(position)))
    assert np.array_equal(planes(board), planes(flipped))
    assert np.array_equal(legal_mask(board), legal_mask(flipped))
    assert np.array_equal(Batch([board, flipped]).legal_masks(), [legal_mask(board)] * 2)
    assert {move_at(board, index) for index in np.flatnonzero(legal_mask(board))} == set(board.legal_moves)


def test_batch_matches_board_over_full_games():
    boards = [Board(), Board(variant="no-kings"), Board("B:WK32:BK1"), Board("B:WK29,K32:BK1,K4")]
    boards = [board.copy() for board in boards for _ in range(40)]
    batch = Batch(boards)
    rng = np.random.default_rng(1)
    while not batch.done.all():
        masks = batch.legal_masks()
        indices = batch.random_moves(rng)
        is_active = ~batch.done
        rewards, done = batch.step(indices)
        for game_index in np.flatnonzero(is_active):
            board = boards[game_index]
            assert np.array_equal(masks[game_index], legal_mask(board))
            board.push(move_at(board, indices[game_index]))
            assert (done[game_index], batch.turns[game_index]) == (
                board.outcome() is not None,
                board.turn.value,
            )
            assert rewards[game_index] == (not board.legal_moves)
        assert (
            not masks[~is_active].any() and not rewards[~is_active].any() and all(indices[~is_active] == -1)
        )
    batch_boards = [batch.board(game_index) for game_index in range(len(batch))]
    assert [(board, board.outcome()) for board in batch_boards] == [
        (board, board.outcome()) for board in boards
    ]
    assert {board.outcome().termination for board in boards} == set(Termination) - {
        Termination.CROWNED,
        Termination.QUIET_MOVES,
        Termination.LONE_KING,
        Termination.ENDING,
    }


def test_reset_restores_repetition_history():
    board = Board("B:WK32:BK1")
    for move in ["1-6", "32-27", "6-1", "27-32", "1-6", "32-27", "6-1"]:
        board.push(move)
    batch = Batch([board, board])
    for _ in range(2):
        rewards, done = batch.step([move_index(board, "27-32"), move_index(board, "27-31")])
        assert (rewards.tolist(), done.tolist()) == ([0, 0], [True, False])
        batch.reset()


def test_reset_accepts_mask_or_indices():
    batch = Batch(3)
    batch.step(batch.random_moves(np.random.default_rng(0)))
    batch.reset([])
    batch.reset([True, False, False])
    batch.reset([2])
    assert batch.turns.tolist() == pickle.loads(pickle.dumps(batch)).turns.tolist() == [0, 1, 0]
    with pytest.raises(CrownheadError, match="batch of 3"):
        batch.reset([3])


def test_random_moves_are_uniform():
    _, counts = np.unique(Batch(7000).random_moves(np.random.default_rng(0)), return_counts=True)
    assert len(counts) == 7 and all(abs(counts - 1000) < 100)


def test_step_rejects_illegal_move_atomically():
    batch = Batch(2)
    legal_index = move_index(Board(), "11-15")
    with pytest.raises(IllegalMoveError, match="game 1, index 0: 1-5 is illegal"):
        batch.step([legal_index, 0])
    for indices in ([legal_index, -1], [legal_index, 10**9], [legal_index], [1.0, 2.0]):
        with pytest.raises(CrownheadError):
            batch.step(indices)
    assert batch.board(0) == Board()


@pytest.mark.parametrize("boards", [0, -1, [], ["B:W21:B1"], Board()])
def test_batch_rejects_invalid_boards(boards):
    with pytest.raises(CrownheadError, match="a list of boards"):
        Batch(boards)
