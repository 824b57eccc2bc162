"""The compiled game loop for self-play training data.

A training move takes a third of a millisecond, which is less than the overhead of the arena's Python game
loop. This loop is therefore a kernel that calls the same search.
"""

import numpy as np
from numpy.typing import NDArray

from crownhead.jit import INT, call_address, cast_to_record, get_array_type, inline, kernel, popcount
from crownhead.jit.random import sample_integer
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import GRID, POSITION
from crownhead.rules.draw_counters import get_draw_clock
from crownhead.rules.movegen import apply_move, generate_moves, is_jump
from crownhead.search.kernels.api import begin_search, play_move, set_position
from crownhead.search.kernels.state import STATE, SearchState, get_root_position
from crownhead.search.limit import MAX_DEPTH
from crownhead.training.nnue.endgame_sampling import WALK_PLIES, sample_endgame_walk
from crownhead.training.nnue.recording import DECISIVE_SCORE, RECORD, finalize_game, write_record
from crownhead.training.nnue.records import Records

_MAX_GAME_PLIES = 250
MAX_RECORDS = _MAX_GAME_PLIES + WALK_PLIES

_LAST_BIT = GRID.bit_width - 1
_HOME_BIT_COUNT = GRID.start_position.own.bit_length()
_MAX_OPENING_PLIES = 10
_MAX_BALANCED_SCORE = 90  # Three in four openings with a larger score are discarded.
# One move in this many is random, so that the data includes the inferior positions that a search visits.
_RANDOM_MOVE_PERIOD = 2 * GRID.max_pieces
_FAST_FORWARD_NODES = 40
_MAX_FAST_FORWARD_PLIES = 10 * GRID.max_pieces
_HARD_LIMIT_FACTOR = 4  # The hard node limit, as a multiple of the soft limit.
_MIN_HARD_LIMIT = 1000  # Lets every search finish depth 1.

# Adjudication: a game ends after this many consecutive plies that are decisive, drawn or without progress.
_WIN_PLIES = 6
_DRAW_PLIES = 14
_NO_PROGRESS_PLIES = 24
_MAX_DRAW_SCORE = 6
_MAX_DRAW_PIECES = 12


@inline
def _generate_opening(state: SearchState, start: Position, seed: NDArray[np.int64]) -> Position:
    """Return `start` with up to two men of each side removed, after a few random moves."""
    own, opponent = (start.opponent, start.own) if start.side else (start.own, start.opponent)
    for _ in range(sample_integer(seed, 3)):
        own &= ~(1 << sample_integer(seed, _HOME_BIT_COUNT))
        opponent &= ~(1 << _LAST_BIT - sample_integer(seed, _HOME_BIT_COUNT))
    position = Position(own, opponent, 0, 0)
    for _ in range(2 + sample_integer(seed, _MAX_OPENING_PLIES - 1)):
        move_count = generate_moves(position, state.root_moves[:])
        if move_count:
            position = apply_move(
                position, state.root_moves[sample_integer(seed, move_count)], state.crowning
            )
    return position


@inline
def _search_root(state: SearchState, state_address: int, search_address: int, soft_node_limit: int) -> int:
    """Run iterative deepening and return the score. The best move ends up in `state.root_moves[0]`."""
    begin_search(state_address, 1)
    state.node_limit = max(_HARD_LIMIT_FACTOR * soft_node_limit, _MIN_HARD_LIMIT)
    call_address(search_address, state_address, MAX_DEPTH, soft_node_limit, 0, 0)
    return int(state.root_values[0])


@inline
def _skip_to_piece_count(
    state: SearchState, state_address: int, search_address: int, position: Position, max_pieces: int
) -> Position:
    """Play from `position` with minimal searches, and return the first position with at most `max_pieces`."""
    for _ in range(_MAX_FAST_FORWARD_PLIES):
        set_position(state_address, position.own, position.opponent, position.kings, position.side, 0)
        state.root_move_count = generate_moves(position, state.root_moves[:])
        if state.root_move_count == 0 or popcount(position.own | position.opponent) <= max_pieces:
            break
        node_limit = 1 if state.root_move_count == 1 else _FAST_FORWARD_NODES
        _search_root(state, state_address, search_address, node_limit)
        position = apply_move(position, state.root_moves[0], state.crowning)
    return position


@kernel(INT(INT, INT, POSITION, get_array_type(RECORD), get_array_type(np.int64), INT, INT))
def play_training_game(
    state_address: int,
    search_address: int,
    start: Position,
    records: Records,
    seed: NDArray[np.int64],
    nodes: int,
    max_pieces: int,
) -> int:
    """Play one game into `records`, and return the number of records, which is 0 for a discarded game.

    `records` must have room for `MAX_RECORDS`, and `search_address` is the address of the iterative deepening
    kernel. Recording starts when at most `max_pieces` remain. The game ends when it reaches the tablebases or
    is adjudicated.
    """
    state = cast_to_record(state_address, STATE)
    opening = _generate_opening(state, start, seed)
    position = _skip_to_piece_count(state, state_address, search_address, opening, max_pieces)
    record_count = 0
    decisive_plies = 0
    drawn_plies = 0
    set_position(state_address, position.own, position.opponent, position.kings, position.side, 0)
    while record_count < _MAX_GAME_PLIES:
        state.root_move_count = generate_moves(position, state.root_moves[:])
        if state.root_move_count == 0:
            break
        piece_count = popcount(position.own | position.opponent)
        is_in_tablebase = piece_count <= state.probe_max_pieces
        # A forced move needs no real search, because its label comes from the next position.
        node_limit = 1 if is_in_tablebase or state.root_move_count == 1 else nodes
        score = _search_root(state, state_address, search_address, node_limit)
        if record_count == 0 and abs(score) > _MAX_BALANCED_SCORE and sample_integer(seed, 4):
            return 0
        move_index = 0
        if sample_integer(seed, _RANDOM_MOVE_PERIOD) == 0:
            move_index = sample_integer(seed, state.root_move_count)
        move = state.root_moves[move_index]
        write_record(records[record_count], position, score, is_jump(state.root_moves[0]), move_index != 0)
        record_count += 1

        decisive_plies = decisive_plies + 1 if abs(score) >= DECISIVE_SCORE else 0
        is_drawish = abs(score) <= _MAX_DRAW_SCORE and piece_count <= _MAX_DRAW_PIECES
        drawn_plies = drawn_plies + 1 if is_drawish else 0
        if (
            is_in_tablebase
            or decisive_plies >= _WIN_PLIES
            or drawn_plies >= _DRAW_PLIES
            or get_draw_clock(state.root_draw_counters) >= _NO_PROGRESS_PLIES
        ):
            break

        play_move(state_address, move)
        position = get_root_position(state)

    if record_count == 0:
        return 0
    finalize_game(records, 0, record_count)
    return sample_endgame_walk(state, records, record_count, position, seed)
