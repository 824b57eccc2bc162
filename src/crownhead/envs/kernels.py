"""The kernels that make the learner's moves and the opponents' replies in a batch of games."""

import numpy as np
from numpy.typing import NDArray

from crownhead.bots.kernels import (
    GAME_STATE,
    GameState,
    IntArray,
    decode_move_index,
    generate_game_moves,
    make_game_move,
)
from crownhead.jit import INT, VOID, call_address, cast_to_record, get_array_type, inline, kernel
from crownhead.jit.records import RecordArray
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import get_quiet_plies
from crownhead.rules.hashing import hash_position
from crownhead.rules.move_encoding import MoveList
from crownhead.rules.movegen import MOVE_LIST
from crownhead.search.constants import ROOT_KEY_INDEX
from crownhead.search.kernels.state import STATE, SearchState

# Sentinel values of a skill record's address.
RANDOM_OPPONENT = 0
ENGINE_OPPONENT = -1

_GAME_STATES = get_array_type(GAME_STATE)
_INT_VECTOR = get_array_type(np.int64)
_INT_MATRIX = get_array_type(np.int64, 2)
_HISTORIES = get_array_type(np.int64, 3)
_REWARDS = get_array_type(np.float32)
_FLAGS = get_array_type(np.bool_)


@kernel(VOID(_GAME_STATES, _HISTORIES, _INT_VECTOR, _INT_MATRIX, MOVE_LIST, _REWARDS, _FLAGS))
def apply_actions(
    games: RecordArray,
    histories: IntArray,
    actions: IntArray,
    codes_by_index: IntArray,
    moves: MoveList,
    rewards: NDArray[np.float32],
    is_illegal: NDArray[np.bool_],
) -> None:
    """Apply an action in each unfinished game. An illegal action loses the game and sets `is_illegal`."""
    for game_index in range(len(games)):
        game = games[game_index]
        if game.is_over:
            continue
        move = decode_move_index(game, actions[game_index], codes_by_index, moves)
        if move:
            rewards[game_index] = make_game_move(game, histories[game_index], move)
        else:
            game.is_over = 1
            rewards[game_index] = -1
            is_illegal[game_index] = True


@inline
def _set_search_root(state: SearchState, game: GameState, history: IntArray) -> None:
    """Load `game` as the root of the search `state`, with the hash keys that repetition detection needs."""
    state.root[0] = game.own
    state.root[1] = game.opponent
    state.root[2] = game.kings
    state.root[3] = game.side
    state.root_draw_counters = game.draw_counters
    for plies_ago in range(1, min(get_quiet_plies(game.draw_counters), ROOT_KEY_INDEX) + 1):
        ply = game.history_length - plies_ago
        key = 0
        if ply >= 0:  # a FEN's `:H` field counts plies whose positions are unknown
            key = hash_position(Position(history[ply, 0], history[ply, 1], history[ply, 2], history[ply, 3]))
        state.keys[ROOT_KEY_INDEX - plies_ago] = key


@kernel(VOID(_GAME_STATES, _HISTORIES, _INT_VECTOR, _INT_VECTOR, _INT_VECTOR, INT, INT, MOVE_LIST, _REWARDS))
def make_opponent_moves(
    games: RecordArray,
    histories: IntArray,
    learner_sides: IntArray,
    skill_addresses: IntArray,
    seeds: IntArray,
    search_address: int,
    state_address: int,
    moves: MoveList,
    rewards: NDArray[np.float32],
) -> None:
    """Move in each game where the opponent is to move, and subtract the move's reward from `rewards`.

    `search_address` points to `search_with_skill`. A game that needs the full engine is left unchanged.
    """
    for game_index in range(len(games)):
        game = games[game_index]
        skill_address = skill_addresses[game_index]
        if game.is_over or game.side == learner_sides[game_index] or skill_address == ENGINE_OPPONENT:
            continue
        move_count = generate_game_moves(game, moves)
        move = moves[seeds[game_index] % move_count]
        if move_count > 1 and skill_address != RANDOM_OPPONENT:
            _set_search_root(cast_to_record(state_address, STATE), game, histories[game_index])
            move = call_address(search_address, state_address, skill_address, seeds[game_index], 0, 0)
        if move:
            rewards[game_index] -= make_game_move(game, histories[game_index], move)
