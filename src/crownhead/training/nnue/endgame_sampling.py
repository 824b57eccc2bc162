"""Kernels that sample training positions from the tablebases, whose labels are exact and need no search."""

import numpy as np
from numpy.typing import NDArray

from crownhead.jit import INT, cast_to_record, get_array_type, inline, kernel, popcount, subroutine
from crownhead.jit.random import sample_integer
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import ALL_SQUARES, BOARD_BITS, CROWNING_ROWS
from crownhead.rules.movegen import apply_move, find_jumpers, generate_moves, is_jump
from crownhead.search.constants import INFINITY, NO_VALUE
from crownhead.search.kernels.quiescence import evaluate_position, search_quiescence
from crownhead.search.kernels.state import STATE, SearchState
from crownhead.search.kernels.tablebase_probe import probe_tablebase
from crownhead.training.nnue.recording import RECORD, finalize_game, write_record
from crownhead.training.nnue.records import Records

WALK_PLIES = 30
_WALK_NODE_LIMIT = 100_000
_RANDOM_MOVE_PERIOD = 5  # On average, one move in this many is uniformly random.
_EVALUATION_NOISE = 30  # The other moves maximize the evaluation plus uniform noise below this bound.
_UNEVEN_SPLIT_PERIOD = 10  # On average, one start in this many splits the pieces between the sides at random.
_KING_PROBABILITY_STEPS = 5  # A start's pieces are kings with a probability of 1/5, 2/5, ... or 1.


@inline
def _choose_walk_move(
    state: SearchState, position: Position, move_count: int, seed: NDArray[np.int64]
) -> int:
    """Return a root move, usually one that the evaluation favours, because a search follows those."""
    best_move = state.root_moves[sample_integer(seed, move_count)]
    best_value = -INFINITY
    if sample_integer(seed, _RANDOM_MOVE_PERIOD):
        for index in range(move_count):
            child = apply_move(position, state.root_moves[index], state.crowning)
            jumpers = find_jumpers(child)
            if jumpers:
                value = -search_quiescence(state, child, jumpers, 1, -INFINITY, INFINITY)
            else:
                value = -evaluate_position(state, child)
            value += sample_integer(seed, _EVALUATION_NOISE)
            if value > best_value:
                best_move = state.root_moves[index]
                best_value = value
    return int(best_move)


@subroutine
def sample_endgame_walk(
    state: SearchState, records: Records, record_count: int, position: Position, seed: NDArray[np.int64]
) -> int:
    """Play a random walk from `position`, and return the new `record_count`.

    Half of the quiet positions that are in the tablebases are appended to `records`, each as a separate game.
    """
    state.is_stopped = 0
    state.depth = 1
    state.node_limit = state.nodes + _WALK_NODE_LIMIT
    for _ in range(WALK_PLIES):
        move_count = generate_moves(position, state.root_moves[:])
        if move_count == 0:
            break
        if not is_jump(state.root_moves[0]) and sample_integer(seed, 2):
            value = probe_tablebase(state, position, 0, 0, 0, True)
            if value != NO_VALUE:
                write_record(records[record_count], position, value, False, True)
                finalize_game(records, record_count, record_count + 1)
                record_count += 1
        # Probing is disabled for the choice of move, so that the walk reaches the evaluation's errors.
        probe_max_pieces = state.probe_max_pieces
        state.probe_max_pieces = 0
        position = apply_move(position, _choose_walk_move(state, position, move_count, seed), state.crowning)
        state.probe_max_pieces = probe_max_pieces
    return record_count


@inline
def _generate_random_endgame(piece_count: int, seed: NDArray[np.int64]) -> Position:
    black_count = (piece_count + sample_integer(seed, 2)) // 2
    if sample_integer(seed, _UNEVEN_SPLIT_PERIOD) == 0:
        black_count = 1 + sample_integer(seed, piece_count - 1)
    king_threshold = 1 + sample_integer(seed, _KING_PROBABILITY_STEPS)
    black = white = kings = 0
    while popcount(black | white) < piece_count:
        square = 1 << sample_integer(seed, BOARD_BITS) & ALL_SQUARES & ~(black | white)
        if popcount(black) < black_count:
            black |= square
        else:
            white |= square
        if sample_integer(seed, _KING_PROBABILITY_STEPS) < king_threshold:
            kings |= square
    return Position(black, white, kings | black & CROWNING_ROWS[0] | white & CROWNING_ROWS[1], 0)


@kernel(INT(INT, get_array_type(RECORD), get_array_type(np.int64)))
def sample_random_endgame(state_address: int, records: Records, seed: NDArray[np.int64]) -> int:
    """Sample a walk into `records`, and return their count.

    The walk starts from a random position with the tablebases' maximum piece count, or one piece fewer.
    """
    state = cast_to_record(state_address, STATE)
    start = _generate_random_endgame(state.probe_max_pieces - sample_integer(seed, 2), seed)
    return sample_endgame_walk(state, records, 0, start, seed)
