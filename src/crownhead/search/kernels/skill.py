"""The skill-limited search of the weak levels: a shallow search with random depth drops and evaluation noise.

Single games, batches and exports call this one kernel, so a level plays the same way everywhere.
"""

from typing import Annotated, Protocol

import numpy as np

from crownhead.jit import INT, cast_to_pointer, cast_to_record, inline, kernel, popcount
from crownhead.jit.random import get_uniform
from crownhead.jit.records import create_dtype
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import get_draw_clock, update_draw_counters
from crownhead.rules.movegen import BLOCKED_SIDE_WINS, find_jumpers, generate_moves, is_jump
from crownhead.search.constants import INFINITY, MIN_WIN, TT_BUCKET_BYTES
from crownhead.search.kernels.draws import init_search_draw_counters, scale_by_draw_clock
from crownhead.search.kernels.move_selection import compute_noise
from crownhead.search.kernels.negamax import make_move, search_root_child
from crownhead.search.kernels.quiescence import evaluate_position
from crownhead.search.kernels.state import STATE, SearchState, get_root_position
from crownhead.search.kernels.tie_break import find_best_drawing_move


class Skill(Protocol):
    """The settings of a skill-limited search. `levels.Level` documents the first three."""

    depth: int
    depth_drop_probability: Annotated[float, np.float64]
    evaluation_noise: int
    converts_endgames: int  # whether the level plays won endgames more accurately


SKILL = create_dtype(Skill)
NEEDS_FULL_SEARCH = 0  # returned in place of a move code

# An endgame counts as won if the opponent has at most this many pieces more than its piece deficit.
_WON_ENDGAME_PIECE_MARGIN = 2
_WON_ENDGAME_MIN_DEPTH = 4
_WON_ENDGAME_MAX_NOISE = 3
_TABLEBASE_MAX_PIECES = 4
# The draw clock at which the full search takes over: in a won endgame, and with any material advantage.
_WON_ENDGAME_MAX_DRAW_CLOCK = 6
_ADVANTAGE_MAX_DRAW_CLOCK = 16

_MAX_BUCKET_BITS = 10
_WORDS_PER_BUCKET = TT_BUCKET_BYTES // 8
SKILL_TT_WORDS = _WORDS_PER_BUCKET << _MAX_BUCKET_BITS


@inline
def _clear_tt(state: SearchState, depth: int) -> None:
    """Clear the TT so that earlier searches cannot add strength. A low `depth` uses fewer buckets."""
    state.tt_bucket_count = 1 << min(depth + 2, _MAX_BUCKET_BITS)
    table = cast_to_pointer(state.tt_address, np.int64)
    for index in range(state.tt_bucket_count * _WORDS_PER_BUCKET):
        table[index] = 0


@inline
def _search_with_noise(state: SearchState, position: Position, depth: int, max_noise: int, seed: int) -> None:
    """Move the root move with the best noisy value to the front. Depth 0 ignores the opponent's jumps."""
    moves = state.moves[0]
    best_noisy_value = -INFINITY
    best_value = 0
    best_index = 0
    for move_index in range(state.root_move_count):
        move = moves[move_index]
        # The noise is drawn first and folded into alpha, so that alpha-beta cutoffs remain valid.
        noise = int(compute_noise(max_noise, get_uniform(seed, move)))
        alpha = best_noisy_value if abs(best_noisy_value) >= MIN_WIN else best_noisy_value - noise
        child = make_move(state, position, move, 0, move_index > 0)
        counters = update_draw_counters(position, move, state.search_draw_counters)
        if depth == 0 and find_jumpers(child):
            # Evaluating `child` would reveal the pending jump, so a step gets the root's evaluation.
            static_eval = (
                -evaluate_position(state, child) if is_jump(move) else evaluate_position(state, position)
            )
            value = scale_by_draw_clock(static_eval, get_draw_clock(counters))
        else:
            value = search_root_child(state, child, depth - 1, counters, alpha, INFINITY)
        if value > alpha:
            best_noisy_value = value if abs(value) >= MIN_WIN else value + noise
            best_value = value
            best_index = move_index
    if not state.is_stopped:
        moves[0], moves[best_index] = moves[best_index], moves[0]
        state.root_values[0] = best_value


@kernel(INT(INT, INT, INT, INT, INT))
def search_with_skill(state_address: int, skill_address: int, seed: int, _: int, __: int) -> int:
    """Return the code of the move to play at the root, or `NEEDS_FULL_SEARCH` to convert a won endgame.

    The two unused parameters complete the signature that `call_address` requires.
    """
    state: SearchState = cast_to_record(state_address, STATE)
    skill: Skill = cast_to_record(skill_address, SKILL)
    position = get_root_position(state)
    state.root_move_count = generate_moves(position, state.moves[0])
    own_count = popcount(position.own)
    opponent_count = popcount(position.opponent)
    if BLOCKED_SIDE_WINS:
        own_count, opponent_count = opponent_count, own_count
    advantage = own_count - opponent_count
    draw_clock = get_draw_clock(state.root_draw_counters)
    depth = skill.depth
    max_noise = skill.evaluation_noise

    is_converting = skill.converts_endgames != 0 and advantage > 0
    if is_converting and draw_clock >= _ADVANTAGE_MAX_DRAW_CLOCK:
        return NEEDS_FULL_SEARCH
    if is_converting and opponent_count <= _WON_ENDGAME_PIECE_MARGIN + advantage:
        if own_count + opponent_count <= _TABLEBASE_MAX_PIECES or draw_clock >= _WON_ENDGAME_MAX_DRAW_CLOCK:
            return NEEDS_FULL_SEARCH
        depth = max(depth, _WON_ENDGAME_MIN_DEPTH)
        max_noise = min(max_noise, _WON_ENDGAME_MAX_NOISE)
    else:
        while depth and get_uniform(seed, -depth) < skill.depth_drop_probability:
            depth //= 2

    if depth > 1:
        _clear_tt(state, depth)
    state.nodes = 0
    state.is_stopped = 0
    state.depth = 0
    state.root_values[0] = 0
    state.next_clock_check = 0
    init_search_draw_counters(state)

    # Iterative deepening: earlier iterations order the moves, and provide one if the node limit is reached.
    for iteration_depth in range(min(depth, 1), depth + 1):
        if not state.is_stopped:
            state.depth = max(iteration_depth, 1)
            _search_with_noise(state, position, iteration_depth, max_noise, seed)
    best_index = 0
    if depth and state.root_values[0] == 0 and not state.is_stopped:
        best_index = find_best_drawing_move(state, state.moves[0], 0, depth)
    return int(state.moves[0, best_index])
