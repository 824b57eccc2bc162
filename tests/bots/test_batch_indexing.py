"""Copying and indexing of a `Batch`."""

import copy
import random

import numpy as np
import pytest

from crownhead import Board, CrownheadError, IllegalMoveError, Move, Termination
from crownhead.bots import Batch, move_index
from tests.variant_params import select_variants

GAME_COUNT = 6


@pytest.fixture(params=select_variants("english", "russian", "international"))
def batch(request):
    """A batch of games with different initial states, after enough random plies to have kings."""
    rng = random.Random(1)
    boards = [Board(variant=request.param) for _ in range(GAME_COUNT)]
    for board in boards:
        while board.ply() < 50 and not board.is_game_over():
            board.push(rng.choice(board.legal_moves))
    batch = Batch(boards)
    play_random_plies(batch, 10)
    return batch


def play_random_plies(batch, ply_count):
    rng = np.random.default_rng(1)
    for _ in range(ply_count):
        batch.step(batch.random_moves(rng))


def describe_games(batch):
    boards = map(batch.board, range(len(batch)))
    return [(board.fen(), board.move_stack, done) for board, done in zip(boards, batch.done, strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize("copy_batch", [Batch.copy, copy.copy, copy.deepcopy])
def test_copy_is_independent_and_plays_alike(batch, copy_batch):
    expected = describe_games(batch)
    batch_copy = copy_batch(batch)
    play_random_plies(batch_copy, 20)
    assert describe_games(batch) == expected != describe_games(batch_copy)
    play_random_plies(batch, 20)
    assert describe_games(batch) == describe_games(batch_copy)


@pytest.mark.parametrize("indices", [-1, slice(1, None, 2), [4, 4, 0], np.arange(GAME_COUNT) > 3])
def test_indexing_copies_games_and_initial_states(batch, indices):
    game_indices = np.arange(GAME_COUNT)[indices].ravel()
    selection = batch[indices]
    for _ in range(2):
        games = describe_games(batch)
        assert describe_games(selection) == [games[index] for index in game_indices]
        selection.reset()
        assert describe_games(batch) == games
        batch.reset()


def test_assignment_overwrites_only_selected_games(batch):
    games = describe_games(batch)
    batch[::-1] = batch
    assert describe_games(batch) == games[::-1]
    batch[[0, 2]] = batch[5]
    assert describe_games(batch) == [games[index] for index in (0, 4, 0, 2, 1, 0)]
    assert [describe_games(game)[0] for game in batch] == describe_games(batch)


def test_assigned_board_keeps_history_and_variant_after_reset():
    board = Board("B:WK32:BK1", "no-kings")
    for move in ["1-6", "32-27", "6-1", "27-32", "1-6", "32-27", "6-1"]:
        board.push(move)
    batch = Batch(2)
    batch[1] = board
    batch.reset()
    _, done = batch.step([move_index(Board(), "11-15"), move_index(board, "27-32")])
    assert done.tolist() == [False, True]
    assert (batch.board(1).variant, batch.board(1).outcome().termination) == (
        "no-kings",
        Termination.REPETITION,
    )


def test_invalid_assignment_leaves_batch_unchanged():
    batch = Batch(3)
    for indices, games, message in [
        (3, Board(), "invalid game index"),
        ([0, 1], Batch(3), "3 games to 2 indices"),
        (0, Board(variant="russian"), "one variant"),
        (0, 1, "games must be"),
    ]:
        with pytest.raises(CrownheadError, match=message):
            batch[indices] = games
    assert describe_games(batch) == describe_games(Batch(3))
    with pytest.raises(CrownheadError, match="at least one game"):
        batch[[]]


def test_move_index_rejects_move_of_another_board():
    with pytest.raises(IllegalMoveError, match="outside 1-32"):
        move_index(Board(), Move(33, 28))
