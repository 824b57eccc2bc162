"""The builtin kernels behind `Board`. `jit.objects` describes their calling convention.

They keep no state and share no scratch memory, so any number of threads can call them. Their context is a
`move_generator.KernelContext`.
"""

import numpy as np

from crownhead.jit import cast_to_pointer, find_highest_bit, find_lowest_bit, inline, kernel, popcount
from crownhead.jit.objects import (
    BUILTIN,
    allocate_instance,
    allocate_memory,
    call_and_release,
    call_function,
    cast_to_array,
    create_bytes,
    create_int,
    create_list,
    create_reference,
    create_tuple,
    free_memory,
    get_attribute,
    get_bytes_address,
    get_exception,
    get_list_item,
    get_list_length,
    get_none,
    get_tuple_item,
    get_tuple_length,
    raise_memory_error,
    read_int,
    read_int_item,
    release_reference,
    sort_list,
    store_item,
)
from crownhead.rules.bitboard import Position
from crownhead.rules.capture_priority import get_jump_origin
from crownhead.rules.diagonals import ALL_SQUARES, FLAG_SHIFT, GRID
from crownhead.rules.draw_counters import update_draw_counters
from crownhead.rules.move_encoding import (
    CODE_BYTES,
    MAX_MOVES,
    MAX_ROUTES,
    ROUTE_LOG_ROW_BYTES,
    STEP_INDEX_SHIFT,
    MoveList,
)
from crownhead.rules.movegen import (
    apply_move,
    find_jumpers,
    generate_routes_unpacked,
    is_jump,
    is_reversible,
)
from crownhead.rules.position_objects import create_position_tuple, read_position
from crownhead.rules.routes import get_landing_square
from crownhead.rules.termination import find_termination

# The indices of the fields of `KernelContext`.
_SQUARES_BY_BIT, _STEPS, _MOVES_CLASS, _DECODE_KEY, _RAISE_OVERFLOW, _CROWNING_MASK, _CODE_ATTRIBUTE = range(
    7
)
_MAX_MOVES = MAX_MOVES[GRID]
_MAX_ROUTES = MAX_ROUTES[GRID]
_ROUTE_LOG_BYTES = (1 + _MAX_ROUTES) * ROUTE_LOG_ROW_BYTES


@inline
def _get_step_squares(step: int, squares_by_bit: int) -> tuple[int, int]:
    """Return the origin and the destination of `step`, in the variant's numbering."""
    squares = cast_to_pointer(squares_by_bit, np.int8)
    low_square = int(np.int64(squares[find_lowest_bit(step)]))
    high_square = int(np.int64(squares[find_highest_bit(step & ALL_SQUARES)]))
    return (high_square, low_square) if step >> FLAG_SHIFT & 1 else (low_square, high_square)


@inline
def _look_up_steps(context: int, codes: MoveList, count: int, indices: MoveList) -> int:
    """Return the steps in `codes` as `LegalMoves`, or `None` if one of them is not yet interned."""
    squares_by_bit = get_bytes_address(get_tuple_item(context, _SQUARES_BY_BIT))
    steps = get_tuple_item(context, _STEPS)
    none = get_none()
    for sorted_count in range(count):  # insertion sort
        origin, destination = _get_step_squares(codes[sorted_count], squares_by_bit)
        step_index = origin << STEP_INDEX_SHIFT | destination
        index = sorted_count
        while index and indices[index - 1] > step_index:
            indices[index] = indices[index - 1]
            index -= 1
        indices[index] = step_index
    moves = allocate_instance(get_tuple_item(context, _MOVES_CLASS), count)
    for index in range(count):
        step = get_list_item(steps, indices[index])
        if step == none:
            release_reference(moves)
            return none
        moves = store_item(moves, index, create_reference(step))
    return moves


@inline
def _create_move_keys(context: int, position: Position, codes: MoveList, count: int, route_log: int) -> int:
    """Return a new tuple with the move key of each of `codes`. `move_encoding` describes a move key."""
    squares_by_bit = get_bytes_address(get_tuple_item(context, _SQUARES_BY_BIT))
    squares = cast_to_pointer(squares_by_bit, np.int8)
    keys = create_tuple(count)
    for index in range(count):
        code = codes[index]
        hop_count = max(popcount(code & position.opponent), 1)
        key = create_bytes(0, 1 + hop_count + 1 + CODE_BYTES)
        if key:
            key_bytes = cast_to_pointer(get_bytes_address(key), np.int8)
            if is_jump(code):
                square = get_jump_origin(code)
                key_bytes[0] = squares[find_lowest_bit(square)]
                for hop in range(hop_count):
                    square = get_landing_square(code, index, route_log, hop_count, hop, square)
                    key_bytes[1 + hop] = squares[find_lowest_bit(square)]
            else:
                key_bytes[0], key_bytes[1] = _get_step_squares(code, squares_by_bit)
            key_bytes[1 + hop_count] = 0
            for byte_index in range(CODE_BYTES):
                key_bytes[2 + hop_count + byte_index] = code >> 8 * byte_index
        keys = store_item(keys, index, key)
    return keys


@inline
def _decode_move_keys(context: int, keys: int, count: int) -> int:
    """Return the moves for the tuple `keys` as `LegalMoves`, sorted by their squares, and release `keys`."""
    sorted_keys = create_list(keys) if keys else 0
    release_reference(keys)
    moves = 0
    if sorted_keys and sort_list(sorted_keys) == 0:
        moves = allocate_instance(get_tuple_item(context, _MOVES_CLASS), count)
    decode_key = get_tuple_item(context, _DECODE_KEY)
    for index in range(count):
        if moves:
            moves = store_item(moves, index, call_function(decode_key, get_list_item(sorted_keys, index)))
    release_reference(sorted_keys)
    return moves


@kernel(BUILTIN)
def generate_legal_moves(context: int, arguments: int) -> int:
    """`(position) -> LegalMoves`"""
    position = read_position(get_tuple_item(arguments, 0))
    if get_exception():
        return 0
    can_jump = find_jumpers(position) != 0
    capacity = _MAX_ROUTES if can_jump else _MAX_MOVES
    memory = allocate_memory(
        CODE_BYTES * capacity + (_ROUTE_LOG_BYTES if can_jump else CODE_BYTES * capacity)
    )
    if not memory:
        return raise_memory_error()
    codes = cast_to_array(memory, capacity)
    scratch = memory + CODE_BYTES * capacity  # the route log, or the indices of the steps
    count = generate_routes_unpacked(
        position.own, position.opponent, position.kings, position.side, codes, scratch
    )
    moves = get_none()
    if not can_jump:
        moves = _look_up_steps(context, codes, count, cast_to_array(scratch, capacity))
    if count == capacity:
        moves = call_and_release(get_tuple_item(context, _RAISE_OVERFLOW), create_int(capacity))
    elif moves == get_none():
        moves = _decode_move_keys(context, _create_move_keys(context, position, codes, count, scratch), count)
    free_memory(memory)
    return moves


@kernel(BUILTIN)
def play_move(context: int, arguments: int) -> int:
    """`(position, quiet_plies, draw_counters, legal_moves, move) -> (position, quiet_plies, draw_counters)`

    The result is `None` unless `move` is identical to one of `legal_moves`.
    """
    position = read_position(get_tuple_item(arguments, 0))
    quiet_plies = read_int_item(arguments, 1)
    counters = read_int_item(arguments, 2)
    legal_moves = get_tuple_item(arguments, 3)
    move = get_tuple_item(arguments, 4)
    if get_exception():
        return 0
    index = get_tuple_length(legal_moves)
    while index > 0 and get_tuple_item(legal_moves, index - 1) != move:
        index -= 1
    if index <= 0:
        return 0 if index else get_none()
    code_object = get_attribute(move, get_tuple_item(context, _CODE_ATTRIBUTE))
    if not code_object:
        return 0
    code = read_int(code_object)
    release_reference(code_object)
    child = apply_move(position, code, read_int_item(context, _CROWNING_MASK))
    state = store_item(create_tuple(3), 0, create_position_tuple(child))
    state = store_item(state, 1, create_int(quiet_plies + 1 if is_reversible(position, code) else 0))
    return store_item(state, 2, create_int(update_draw_counters(position, code, counters)))


@kernel(BUILTIN)
def find_board_termination(context: int, arguments: int) -> int:
    """`(position, quiet_plies, draw_counters, legal_moves, history) -> termination code`"""
    position = read_position(get_tuple_item(arguments, 0))
    quiet_plies = read_int_item(arguments, 1)
    counters = read_int_item(arguments, 2)
    move_count = get_tuple_length(get_tuple_item(arguments, 3))
    history = get_tuple_item(arguments, 4)
    if get_exception():
        return 0
    ply_count = get_list_length(history)
    occurrence_count = 1
    for plies_ago in range(4, min(quiet_plies, ply_count) + 1, 2):
        entry = get_list_item(history, ply_count - plies_ago)
        fields = get_tuple_item(entry, 1)
        if read_int_item(fields, 2) == position.kings:
            occurrence_count += read_int_item(fields, 0) == position.own
    return (
        0
        if get_exception()
        else create_int(find_termination(position, move_count > 0, counters, occurrence_count))
    )
