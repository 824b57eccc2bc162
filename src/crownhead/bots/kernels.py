"""The kernels that loop over a batch of games.

A game is a `GameState` record and a *history*: an array of the earlier positions on which the draw rules
depend, oldest first. `codes_by_index` and `indices_by_code` are the tables in `indices`, and `moves` is a
scratch move list.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from crownhead.bots.indices import PLANE_COUNT, move_count
from crownhead.jit import INT, VOID, find_lowest_bit, get_array_type, inline, kernel
from crownhead.jit.records import RecordArray, create_dtype
from crownhead.rules.bitboard import Position
from crownhead.rules.capture_priority import get_jump_origin
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import ALL_SQUARES, GRID
from crownhead.rules.draw_counters import get_draw_clock, init_draw_counters, update_draw_counters
from crownhead.rules.move_encoding import MoveList
from crownhead.rules.movegen import (
    BLOCKED_SIDE_WINS,
    DRAW_PLIES,
    MOVE_LIST,
    apply_move,
    generate_moves,
    has_legal_move,
    is_jump,
)
from crownhead.rules.termination import find_termination
from crownhead.rules.termination_codes import NOT_TERMINATED

type IntArray = NDArray[np.int64]


class GameState(Protocol):
    """One game of a batch. The first four fields are those of a `Position`."""

    own: int
    opponent: int
    kings: int
    side: int
    history_length: int
    draw_counters: int
    crowning_mask: int
    is_over: int


GAME_STATE = create_dtype(GameState, align=False)
NO_MOVE = -1
_HAS_SHORT_JUMPS = RULES.has_short_jumps
_BLOCKING_REWARD = -1 if BLOCKED_SIDE_WINS else 1  # for a move that leaves the opponent without a legal move

_GAME_STATES = get_array_type(GAME_STATE)
_INT_VECTOR = get_array_type(np.int64)
_INT_MATRIX = get_array_type(np.int64, 2)

_BOARD_SIZE = GRID.size
_SQUARE_COUNT = len(GRID.squares)
_PAIR_COUNT = _SQUARE_COUNT**2
_INDEX_COUNT = move_count(RULES.name)
_BIT_COORDINATES = [GRID.get_coordinates(GRID.get_square(bit_index)) for bit_index in range(GRID.bit_width)]
# The offset of each bit in a flattened plane. White's view is rotated by 180 degrees.
_BLACK_CELLS = np.array([_BOARD_SIZE * row + column for row, column in _BIT_COORDINATES], np.int64)
_CELLS_BY_SIDE = np.stack([_BLACK_CELLS, _BOARD_SIZE**2 - 1 - _BLACK_CELLS])


@inline
def _get_position(game: GameState) -> Position:
    return Position(game.own, game.opponent, game.kings, game.side)


@inline
def generate_game_moves(game: GameState, moves: MoveList) -> int:
    """Write the legal moves to `moves`, and return their count, which is 0 if the game is over."""
    return 0 if game.is_over else generate_moves(_get_position(game), moves)


@inline
def _find_route_index(code: int, side: int, codes_by_index: IntArray, indices_by_code: IntArray) -> int:
    """Return the move index of `code` in a variant with short jumps, by branchless binary search."""
    low = 0
    size = codes_by_index.shape[1]
    while size > 1:
        half = size >> 1
        low += half * (codes_by_index[side, indices_by_code[side, low + half]] <= code)
        size -= half
    return int(indices_by_code[side, low])


@inline
def _compute_pair_index(game: GameState, move: int) -> int:
    """Return the index of the origin and destination of `move`, relative to the side to move."""
    origin = get_jump_origin(move) if is_jump(move) else move & game.own
    origin_bit = find_lowest_bit(origin)
    destination_bit = find_lowest_bit(move & ALL_SQUARES & ~game.opponent ^ origin)
    # Subtracting the preceding ghost bits converts a bit index to a zero-based square number.
    origin_square = origin_bit - origin_bit // (_BOARD_SIZE + 1)
    destination_square = destination_bit - destination_bit // (_BOARD_SIZE + 1)
    pair_index = origin_square * _SQUARE_COUNT + destination_square
    return int(_PAIR_COUNT - 1 - pair_index if game.side else pair_index)


@inline
def _encode_move_index(
    game: GameState,
    moves: MoveList,
    legal_count: int,
    move: int,
    codes_by_index: IntArray,
    indices_by_code: IntArray,
) -> int:
    """Return `move_index` for `move`, which is one of the `legal_count` legal `moves`."""
    if _HAS_SHORT_JUMPS:
        return _find_route_index(move, game.side, codes_by_index, indices_by_code)
    pair_index = _compute_pair_index(game, move)
    code_rank = 0
    has_collision = False
    for index in range(legal_count if is_jump(move) else 0):
        if moves[index] < move:
            code_rank += 1
            has_collision = has_collision or _compute_pair_index(game, moves[index]) == pair_index
    return _PAIR_COUNT + code_rank if has_collision else pair_index


@kernel(VOID(_GAME_STATES, get_array_type(np.float32, 3)))
def fill_planes(games: RecordArray, planes: NDArray[np.float32]) -> None:
    """Write each game's planes. `planes` must be zeroed, with shape (games, planes, cells)."""
    for game_index in range(len(games)):
        position = _get_position(games[game_index])
        pieces = position.own | position.opponent
        while pieces:
            bit_index = find_lowest_bit(pieces)
            pieces &= pieces - 1
            plane = 2 * (position.opponent >> bit_index & 1) + (position.kings >> bit_index & 1)
            planes[game_index, plane, _CELLS_BY_SIDE[position.side, bit_index]] = 1
        draw_clock = get_draw_clock(games[game_index].draw_counters)
        if draw_clock:
            for cell in range(_BOARD_SIZE * _BOARD_SIZE):
                planes[game_index, PLANE_COUNT - 1, cell] = min(draw_clock / DRAW_PLIES, 1)


@kernel(VOID(_GAME_STATES, get_array_type(np.bool_, 2), _INT_MATRIX, _INT_MATRIX, MOVE_LIST))
def fill_masks(
    games: RecordArray,
    masks: NDArray[np.bool_],
    codes_by_index: IntArray,
    indices_by_code: IntArray,
    moves: MoveList,
) -> None:
    """Set the index of each legal move in `masks`, which must be zeroed."""
    for game_index in range(len(games)):
        game = games[game_index]
        legal_count = generate_game_moves(game, moves)
        for index in range(legal_count):
            action = _encode_move_index(
                game, moves, legal_count, moves[index], codes_by_index, indices_by_code
            )
            masks[game_index, action] = True


@kernel(VOID(_GAME_STATES, _INT_VECTOR, _INT_MATRIX, _INT_MATRIX, MOVE_LIST))
def sample_moves(
    games: RecordArray,
    samples: IntArray,
    codes_by_index: IntArray,
    indices_by_code: IntArray,
    moves: MoveList,
) -> None:
    """Replace each of `samples`, a large random integer, with the index of a legal move or `NO_MOVE`."""
    for game_index in range(len(games)):
        game = games[game_index]
        legal_count = generate_game_moves(game, moves)
        if legal_count:
            move = moves[samples[game_index] % legal_count]
            action = _encode_move_index(game, moves, legal_count, move, codes_by_index, indices_by_code)
            samples[game_index] = action
        else:
            samples[game_index] = NO_MOVE


@inline
def decode_move_index(game: GameState, move_index: int, codes_by_index: IntArray, moves: MoveList) -> int:
    """Return the code of the legal move with `move_index`, or 0 if there is none."""
    code = 0
    legal_count = generate_game_moves(game, moves) if 0 <= move_index < _INDEX_COUNT else 0
    for index in range(legal_count):
        move = moves[index]
        if _HAS_SHORT_JUMPS:
            code |= move * (move == codes_by_index[game.side, move_index])
        # With long jumps, `_encode_move_index` ignores both tables.
        elif _encode_move_index(game, moves, legal_count, move, codes_by_index, codes_by_index) == move_index:
            code = move
    return code


@kernel(INT(_GAME_STATES, _INT_VECTOR, _INT_MATRIX, MOVE_LIST))
def decode_moves(games: RecordArray, indices: IntArray, codes_by_index: IntArray, moves: MoveList) -> int:
    """Replace each of `indices` with its code. Return the first game with an illegal one, or `len(games)`."""
    for game_index in range(len(games)):
        indices[game_index] = decode_move_index(games[game_index], indices[game_index], codes_by_index, moves)
        if not (games[game_index].is_over or indices[game_index]):
            return game_index
    return len(games)


@inline
def _count_occurrences(position: Position, history: IntArray, history_length: int) -> int:
    """Return how often `position` has occurred, including this occurrence."""
    occurrence_count = 1
    for ply in range(history_length - 2, -1, -2):
        has_same_pieces = history[ply, 0] == position.own and history[ply, 1] == position.opponent
        occurrence_count += has_same_pieces and history[ply, 2] == position.kings
    return occurrence_count


@inline
def make_game_move(game: GameState, history: IntArray, move: int) -> int:
    """Make the legal `move`, and return its reward: 1 if it wins, -1 if it loses, and otherwise 0."""
    parent = _get_position(game)
    child = apply_move(parent, move, game.crowning_mask)
    counters = update_draw_counters(parent, move, game.draw_counters)
    history_length = game.history_length
    if counters != init_draw_counters(child, 0):
        for field in range(len(parent)):
            history[history_length, field] = parent[field]
        history_length += 1
    else:
        history_length = 0
    game.own, game.opponent, game.kings, game.side = child
    game.history_length = history_length
    game.draw_counters = counters
    can_move = has_legal_move(child)
    occurrence_count = _count_occurrences(child, history, history_length)
    game.is_over = find_termination(child, can_move, counters, occurrence_count) != NOT_TERMINATED
    return 0 if can_move else _BLOCKING_REWARD


@kernel(VOID(_GAME_STATES, get_array_type(np.int64, 3), _INT_VECTOR, get_array_type(np.float32)))
def make_moves(
    games: RecordArray, histories: IntArray, codes: IntArray, rewards: NDArray[np.float32]
) -> None:
    """Make the legal move in `codes` in each unfinished game, and write its reward to `rewards`."""
    for game_index in range(len(games)):
        game = games[game_index]
        if not game.is_over:
            rewards[game_index] = make_game_move(game, histories[game_index], codes[game_index])
