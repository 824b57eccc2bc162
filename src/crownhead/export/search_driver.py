"""The search driver of an exported engine: a single-threaded host that searches one step per call.

It replaces the threads and timers of `Engine`. Both call `stop_rule` and `move_selection` for every decision.
"""

import math

import numpy as np

from crownhead.export.book_table import build_book_table
from crownhead.export.memory import HOST, REQUEST, Host, get_field_offset
from crownhead.export.routes import list_routes
from crownhead.jit import cast_to_record, inline, popcount, subroutine
from crownhead.jit.random import get_uniform
from crownhead.rules.compiled import RULES
from crownhead.rules.hashing import hash_position
from crownhead.search.constants import MIN_WIN, ROOT_KEY_INDEX, UNLIMITED_NODES
from crownhead.search.kernels import move_selection, stop_rule
from crownhead.search.kernels.api import begin_search, run_iterative_deepening
from crownhead.search.kernels.signals import STOP, get_elapsed_microseconds
from crownhead.search.kernels.skill import NEEDS_FULL_SEARCH, search_with_skill
from crownhead.search.kernels.state import SearchState, get_root_position
from crownhead.search.levels import MAX_LEVEL, MAX_SKILL_LIMITED_LEVEL, get_levels
from crownhead.search.limit import MAX_DEPTH
from crownhead.search.time_manager import (
    NEUTRAL_INSTABILITY,
    TimeControl,
    compute_instability,
    compute_time_limits,
)

_STATE_OFFSET = get_field_offset("state")
_SKILL_STATE_OFFSET = get_field_offset("skill_state")
_SKILL_OFFSET = get_field_offset("skill")
_START_POSITION = RULES.start_position
_START_PIECE_COUNT = 2 * _START_POSITION.own.bit_count()
_BOOK_TABLE = build_book_table(RULES)
_BOOK_KEYS = _BOOK_TABLE["key"].copy()
_BOOK_MOVE_RANKS = _BOOK_TABLE["move_rank"].copy()
_BOOK_VALUES = _BOOK_TABLE["value"].copy()
_BOOK_WEIGHTS = _BOOK_TABLE["weight"].copy()
_LEVELS = np.array(
    [
        (limit.depth or 0, limit.nodes or 0, limit.time or 0, depth_drop_probability, evaluation_noise)
        for _, limit, depth_drop_probability, evaluation_noise in get_levels(RULES).values()
    ]
)
_DEPTH, _NODES, _TIME, _DEPTH_DROP_PROBABILITY, _EVALUATION_NOISE = range(5)  # the columns of `_LEVELS`

_MICROSECONDS_PER_SECOND = 1e6
_NO_DEADLINE = 1 << 62
# An interrupted depth restarts from the root, so a slice that is too short makes no progress. The minimum
# slice grows with each restart, which guarantees that every depth ends. `crownhead.h` states both values.
_MIN_SLICE_SECONDS = 1e-3
_SLICE_SECONDS_PER_RESTART = 1e-5

# Indices into the request's random stream. `search_with_skill` uses the negative indices and the move codes.
_LEVEL_INDEX = 0
_BOOK_INDEX = 1
_FIRST_NOISE_INDEX = 2
_FIRST_SHUFFLE_INDEX = 1 << 20


@inline
def copy_position(source: SearchState, target: SearchState) -> None:
    """Copy the root position and its draw history from `source` to `target`."""
    for field in range(len(target.root)):
        target.root[field] = source.root[field]
    for index in range(ROOT_KEY_INDEX + 1):
        target.keys[index] = source.keys[index]
    target.root_draw_counters = source.root_draw_counters


@inline
def _get_request_uniform(host: Host, index: int) -> float:
    return get_uniform(int(host.request.seed), index)


@inline
def _get_time_control(host: Host) -> TimeControl:
    request = host.request
    time = request.time if request.time else math.inf
    clock = request.clock if request.clock else math.inf
    return TimeControl(time, clock, request.increment, int(request.moves_to_go))


@inline
def _compute_deadline(host: Host) -> int:
    """Return the hard time limit in microseconds."""
    _, hard_limit = compute_time_limits(_get_time_control(host), NEUTRAL_INSTABILITY)
    return int(min(hard_limit * _MICROSECONDS_PER_SECOND, _NO_DEADLINE))


@inline
def _finish_with_move(host: Host, move: int, value: int) -> None:
    host.is_searching = 0
    host.line_count = 1
    host.lines[0, 0] = move
    host.line_lengths[0] = 1
    host.values[0] = value


@inline
def _probe_book(host: Host) -> None:
    """Finish with a book move, if the request allows the book and it contains the root."""
    if not host.request.book or host.state.root_draw_counters:
        return
    key = hash_position(get_root_position(host.state))
    start = 0
    while start < len(_BOOK_KEYS) and _BOOK_KEYS[start] != key:
        start += 1
    end = start
    while end < len(_BOOK_KEYS) and _BOOK_KEYS[end] == key:
        end += 1
    if end > start:
        uniform = _get_request_uniform(host, _BOOK_INDEX)
        row = start + move_selection.select_book_move(_BOOK_WEIGHTS[start:end], uniform)
        state = host.state
        for index in range(state.root_move_count):
            rank = 0
            for other_index in range(state.root_move_count):
                rank += state.root_moves[other_index] < state.root_moves[index]
            if rank == _BOOK_MOVE_RANKS[row]:
                _finish_with_move(host, state.root_moves[index], _BOOK_VALUES[row])


@inline
def _run_skill_search(address: int, level: int) -> None:
    """Finish with the move of a skill-limited `level`, or set the limits for converting a won endgame."""
    host: Host = cast_to_record(address, HOST)
    state = host.skill_state
    skill = host.skill
    request = host.request
    settings = _LEVELS[level - 1]
    copy_position(host.state, state)
    state.deadline = _compute_deadline(host)
    state.node_limit = move_selection.get_skill_node_limit(int(request.nodes))
    skill.depth, skill.depth_drop_probability, skill.evaluation_noise, skill.converts_endgames = (
        move_selection.create_skill(
            level,
            int(settings[_DEPTH]),
            settings[_DEPTH_DROP_PROBABILITY],
            int(settings[_EVALUATION_NOISE]),
            int(request.depth),
        )
    )
    move = search_with_skill(address + _SKILL_STATE_OFFSET, address + _SKILL_OFFSET, int(request.seed), 0, 0)
    if move == NEEDS_FULL_SEARCH:
        request.depth = 0
        request.nodes = move_selection.get_won_endgame_node_limit(int(request.nodes))
    else:
        host.depth = state.depth
        host.nodes = state.nodes
        _finish_with_move(host, move, state.root_values[0])


@inline
def _shuffle_root_moves(host: Host) -> None:
    """Shuffle the root moves (Fisher-Yates). This varies play, since the first of equal moves wins."""
    moves = host.state.root_moves
    for index in range(host.state.root_move_count - 1, 0, -1):
        swap_index = int(_get_request_uniform(host, _FIRST_SHUFFLE_INDEX + index) * (index + 1))
        moves[index], moves[swap_index] = moves[swap_index], moves[index]


@inline
def _apply_level(address: int) -> None:
    """Finish with the move of the requested level, or configure the search that will choose it."""
    host: Host = cast_to_record(address, HOST)
    request = host.request
    level = move_selection.select_level(request.level, _get_request_uniform(host, _LEVEL_INDEX))
    settings = _LEVELS[level - 1]
    if not (request.depth or request.nodes or request.time or request.clock):
        request.depth = settings[_DEPTH]
        request.nodes = settings[_NODES]
        request.time = settings[_TIME]
    _shuffle_root_moves(host)
    if level <= MAX_SKILL_LIMITED_LEVEL:
        request.lines = 1
        _run_skill_search(address, level)
        return
    _probe_book(host)
    position = get_root_position(host.state)
    piece_count = popcount(position.own | position.opponent)
    request.lines = move_selection.get_level_multi_pv(level == MAX_LEVEL, piece_count, _START_PIECE_COUNT)
    level_noise = int(settings[_EVALUATION_NOISE])
    host.evaluation_noise = move_selection.get_max_root_noise(level_noise, position, _START_POSITION)


@inline
def _generate_root_moves(address: int) -> bool:
    """Fill `root_moves`, merging jumps that differ only in their route. Return False if they do not fit."""
    host: Host = cast_to_record(address, HOST)
    state = host.state
    route_count = list_routes(address, get_root_position(state))
    state.root_move_count = 0
    for index in range(route_count):
        move = host.move_codes[host.move_order[index]]
        is_last_route = True
        for later_index in range(index + 1, route_count):
            is_last_route &= host.move_codes[host.move_order[later_index]] != move
        if is_last_route:
            if state.root_move_count == len(state.root_moves):
                return False
            state.root_moves[state.root_move_count] = move
            state.root_move_count += 1
    return True


@subroutine
def start_search(address: int, request_address: int) -> int:
    """Prepare for `step_search`, or finish at once. Return 0 if the root has too many moves, else 1."""
    host: Host = cast_to_record(address, HOST)
    host.request = cast_to_record(request_address, REQUEST)
    state = host.state
    request = host.request
    host.signals[STOP] = 0
    host.is_searching = 0
    host.depth = 0
    host.nodes = 0
    host.line_count = 0
    host.evaluation_noise = 0
    host.restart_count = 0
    if not _generate_root_moves(address):
        return 0

    host.is_searching = state.root_move_count > 0
    is_game_move = request.level > 0 or request.lines == 1  # a request for several lines is analysis
    if host.is_searching and request.level:
        _apply_level(address)
    elif (request.time or request.clock) and request.lines == 1:
        _probe_book(host)
    if is_game_move and (request.time or request.clock):
        request.depth = stop_rule.get_game_depth_limit(int(request.depth), state.root_move_count)

    state.probe_max_pieces = host.tablebases.pieces if request.endgames else 0
    state.fast_probe_max_pieces = state.probe_max_pieces
    host.uses_endgames = host.is_searching != 0 and request.endgames != 0
    begin_search(address + _STATE_OFFSET, min(int(request.lines), state.root_move_count))
    state.node_limit = int(request.nodes) if request.nodes else UNLIMITED_NODES
    return 1


@inline
def _store_lines(host: Host, line_count: int) -> None:
    """Copy the lines of the last iteration to `host`, where the next iteration cannot overwrite them."""
    state = host.state
    for pv_index in range(line_count):
        host.values[pv_index] = state.root_values[pv_index]
        host.line_lengths[pv_index] = state.root_pv_lengths[pv_index]
        for ply in range(state.root_pv_lengths[pv_index]):
            host.lines[pv_index, ply] = state.root_pvs[pv_index, ply]
    host.line_count = line_count
    host.depth = state.depth


@inline
def _apply_stop_rule(host: Host, iteration_nodes: int) -> None:
    """Update `is_searching` after a completed iteration that searched `iteration_nodes` nodes."""
    state = host.state
    best_move = host.lines[0, 0]
    best_value = host.values[0]
    is_first_iteration = state.depth == 1
    instability = compute_instability(
        1 - state.first_move_nodes / iteration_nodes,
        not is_first_iteration and host.previous_best_move != best_move,
        0 if is_first_iteration else host.previous_best_value - best_value,
    )
    host.previous_best_move = best_move
    host.previous_best_value = best_value
    max_depth = stop_rule.clamp_limit(int(host.request.depth), MAX_DEPTH)
    elapsed_seconds = get_elapsed_microseconds(state) / _MICROSECONDS_PER_SECOND
    values = host.values[: host.line_count]
    host.is_searching = elapsed_seconds >= 0 and not stop_rule.should_stop(
        values, state.depth, max_depth, elapsed_seconds, _get_time_control(host), instability
    )


@inline
def _select_noisy_line(host: Host) -> None:
    """Keep only the line with the best value after noise. A proven result is kept without noise."""
    best_noisy_value = -math.inf
    best_index = 0
    for pv_index in range(host.line_count if abs(host.values[0]) < MIN_WIN else 0):
        uniform = _get_request_uniform(host, _FIRST_NOISE_INDEX + pv_index)
        noisy_value = host.values[pv_index] + move_selection.compute_noise(host.evaluation_noise, uniform)
        if noisy_value > best_noisy_value:
            best_noisy_value = noisy_value
            best_index = pv_index
    host.line_count = 1
    host.values[0] = host.values[best_index]
    host.line_lengths[0] = host.line_lengths[best_index]
    for ply in range(host.line_lengths[0]):
        host.lines[0, ply] = host.lines[best_index, ply]


@subroutine
def step_search(address: int) -> int:
    """Search for one iteration or one time slice. Return 0 once the search has finished.

    An iteration that a slice interrupts is restarted, and recovers most of its work from the TT.
    """
    host: Host = cast_to_record(address, HOST)
    state = host.state
    if not host.is_searching:
        return 0
    host.signals[STOP] = 0
    state.next_clock_check = 0
    state.deadline = _compute_deadline(host)
    if host.request.slice:
        min_slice_seconds = _MIN_SLICE_SECONDS + host.restart_count * _SLICE_SECONDS_PER_RESTART
        slice_microseconds = int(max(host.request.slice, min_slice_seconds) * _MICROSECONDS_PER_SECOND)
        state.deadline = min(state.deadline, max(get_elapsed_microseconds(state), 0) + slice_microseconds)

    start_nodes = state.nodes
    line_count = run_iterative_deepening(address + _STATE_OFFSET, state.depth + 1, UNLIMITED_NODES, 0, 0)
    host.nodes = state.nodes
    if line_count:
        _store_lines(host, line_count)
    if not state.is_stopped:
        host.restart_count = 0
        _apply_stop_rule(host, state.nodes - start_nodes)
    elif state.nodes < state.node_limit and 0 <= get_elapsed_microseconds(state) < _compute_deadline(host):
        state.depth -= 1
        host.restart_count += 1
    else:
        host.is_searching = 0
    if host.evaluation_noise and not host.is_searching:
        _select_noisy_line(host)
    return int(host.is_searching)
