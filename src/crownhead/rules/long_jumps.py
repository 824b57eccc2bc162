"""Jump generation for variants with flying kings, or with men that jump backwards.

A captured piece remains an obstacle until the move ends.

Directions 0-3 are diagonal: bit 1 is the side for which the direction is forward, and bit 0 selects
`LONG_SHIFT`. In variants with orthogonal jumps, directions 4-7 follow rows and columns. Flipping bit 1
reverses any direction.

`move_encoding` describes the `route_mode` parameter. The `_add_*` functions append to `moves`, which holds
`count` moves, and return the new count.
"""

import numpy as np

from crownhead.jit import (
    INT,
    cast_to_pointer,
    find_highest_bit,
    find_lowest_bit,
    get_array_type,
    inline,
    popcount,
    recursive,
    rotate_left,
)
from crownhead.rules.bitboard import Position
from crownhead.rules.capture_priority import HAS_PRIORITY, compute_jump_priority, get_jump_origin
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import (
    CROWNING_ROWS,
    FLAG_SHIFT,
    GRID,
    LONG_SHIFT,
    ORIGIN_SHIFT,
    POSITION,
    ROUTE_SHIFT,
    SHORT_SHIFT,
    get_empty_squares,
)
from crownhead.rules.move_encoding import COUNT_ROUTES, MERGE_ROUTES, ROUTE_LOG_ROW_BYTES, MoveList

_MOVE_LIST = get_array_type(np.int64)
_FLYING_KINGS = RULES.flying_kings
_MEN_JUMP_KINGS = RULES.men_jump_kings
_MEN_JUMP_BACKWARDS = RULES.men_jump_backwards
_CROWNS_IN_PASSING = RULES.crowns_in_passing
_JUMPS_ORTHOGONALLY = RULES.jumps_orthogonally
_DIAGONAL_COUNT = 4
_REVERSE_BIT = 2
DIRECTION_COUNT = 2 * _DIAGONAL_COUNT if _JUMPS_ORTHOGONALLY else _DIAGONAL_COUNT
_FILL_ITERATIONS = 3  # `fill_ray` then covers 7 squares, and a hop's other 2 complete the longest diagonal


def _find_squares_with_neighbor(row_delta: int, column_delta: int) -> int:
    coordinates = {square: GRID.get_coordinates(square) for square in GRID.squares}
    return GRID.create_mask(
        square
        for square, (row, column) in coordinates.items()
        if (row + row_delta, column + column_delta) in coordinates.values()
    )


# These tables are indexed by direction. An orthogonal step over the edge does not land on a ghost bit, so a
# bitboard is first masked with `_SOURCE_MASKS`: the squares that have a neighbor in that direction.
_COLUMN_SHIFT = SHORT_SHIFT + LONG_SHIFT
_ROTATIONS = np.array(
    [SHORT_SHIFT, LONG_SHIFT, -SHORT_SHIFT, -LONG_SHIFT, 1, _COLUMN_SHIFT, -1, -_COLUMN_SHIFT], np.int64
)
_DELTAS = (1, -1), (1, 1), (-1, 1), (-1, -1), (0, 2), (2, 0), (0, -2), (-2, 0)
_SOURCE_MASKS = np.array([_find_squares_with_neighbor(*delta) for delta in _DELTAS], np.int64)


def _compute_ray(bit_index: int, direction: int) -> int:
    """Return the squares from `bit_index`, exclusive, to the edge. Without flying kings, only the first."""
    if not int(_SOURCE_MASKS[direction]) >> bit_index & 1:
        return 0
    next_index = bit_index + int(_ROTATIONS[direction])
    return 1 << next_index | (_compute_ray(next_index, direction) if _FLYING_KINGS else 0)


_RAYS = np.array(
    [
        [_compute_ray(bit_index, direction) for direction in range(DIRECTION_COUNT)]
        for bit_index in range(GRID.bit_width)
    ],
    np.int64,
)


@inline
def shift_in_direction(bits: int, direction: int) -> int:
    """Shift `bits` one square in `direction`. The caller must mask off bits that left the board."""
    sources = bits & _SOURCE_MASKS[direction] if _JUMPS_ORTHOGONALLY else bits
    return int(rotate_left(sources, _ROTATIONS[direction]))


@inline
def _find_landings(squares: int, direction: int, victims: int) -> int:
    """Return the squares just beyond those `victims` that are adjacent to `squares` in `direction`."""
    return shift_in_direction(shift_in_direction(squares, direction) & victims, direction)


@inline
def find_orthogonal_jumpers(victims: int, empty: int) -> int:
    """Return the squares from which an adjacent victim in the same row or column can be jumped."""
    jumpers = 0
    for direction in range(_DIAGONAL_COUNT, DIRECTION_COUNT):
        jumpers |= _find_landings(empty, direction, victims)
    return jumpers


@inline
def fill_ray(bits: int, direction: int, empty: int) -> int:
    """Kogge-Stone fill: extend `bits` over up to seven `empty` squares in `direction`, if kings fly.

    A loop over single squares would cause branch mispredictions.
    """
    propagator = empty & _SOURCE_MASKS[direction ^ _REVERSE_BIT] if _JUMPS_ORTHOGONALLY else empty
    rotation = _ROTATIONS[direction]
    for _ in range(_FILL_ITERATIONS if _FLYING_KINGS else 0):
        bits |= propagator & rotate_left(bits, rotation)
        propagator &= rotate_left(propagator, rotation)
        rotation *= 2
    return bits


@inline
def get_ray_attacks(king: int, direction: int, empty: int) -> int:
    """Return the empty squares that the single bit `king` reaches in `direction`, and the first blocker."""
    ray = _RAYS[np.uint64(find_lowest_bit(king)), direction]
    blockers = ray & ~empty
    is_descending = direction & _REVERSE_BIT
    return int(ray & (-1 << find_highest_bit(blockers | 1) if is_descending else blockers ^ blockers - 1))


@inline
def _find_king_jump_origins(direction: int, victims: int, empty: int) -> int:
    """Return the squares from which a king could jump in `direction`."""
    reverse = direction ^ _REVERSE_BIT
    adjacent = _find_landings(empty, reverse, victims)
    if not _FLYING_KINGS:
        return adjacent
    return adjacent | shift_in_direction(fill_ray(adjacent & empty, reverse, empty), reverse)


@inline
def find_flying_jumpers(kings: int, victims: int, empty: int) -> int:
    """Return the subset of `kings` that can jump one of `victims` from any distance."""
    jumpers = 0
    while kings:
        king = kings & -kings
        kings &= kings - 1
        landings = 0
        for direction in range(DIRECTION_COUNT):
            landings |= shift_in_direction(get_ray_attacks(king, direction, empty) & victims, direction)
        jumpers |= king if landings & empty else 0
    return jumpers


@inline
def _find_man_jump_directions(position: Position, square: int, victims: int, empty: int) -> int:
    """Return a bit mask of the directions in which a man on `square` can jump."""
    directions = 0
    if not _MEN_JUMP_KINGS:
        victims &= ~position.kings
    for direction in range(DIRECTION_COUNT):
        if _MEN_JUMP_BACKWARDS or direction >> 1 == position.side:
            directions |= (_find_landings(square, direction, victims) & empty != 0) << direction
    return directions


@inline
def _log_landing(position: Position, route_mode: int, code: int, landing: int) -> None:
    if route_mode > COUNT_ROUTES:
        cast_to_pointer(route_mode, np.int8)[popcount(code & position.opponent)] = find_lowest_bit(landing)


@inline
def _add_jump(position: Position, moves: MoveList, count: int, route_mode: int, jump: int) -> int:
    """Append the complete `jump`, unless it has a lower priority, is a merged duplicate, or does not fit."""
    if HAS_PRIORITY and count:
        difference = compute_jump_priority(position, jump) - compute_jump_priority(position, moves[0])
        if difference < 0:
            return count
        count = 0 if difference else count
    if route_mode == MERGE_ROUTES and popcount(jump & position.opponent) > 1:
        for index in range(count):
            if moves[index] == jump:
                return count
    if count == len(moves):
        return count
    if route_mode > COUNT_ROUTES:
        route_log = cast_to_pointer(route_mode, np.int8)
        for hop in range(ROUTE_LOG_ROW_BYTES):
            route_log[(count + 1) * ROUTE_LOG_ROW_BYTES + hop] = route_log[hop]
    moves[count] = jump
    return count + 1


@recursive(INT(POSITION, _MOVE_LIST, INT, INT, INT, INT, INT))
def _add_king_continuations(
    position: Position, moves: MoveList, count: int, route_mode: int, code: int, square: int, direction: int
) -> int:
    """Extend the partial jump `code` by capturing the piece in `direction` from `square`, and recurse.

    The king must land on a square from which it can jump again, if there is one.
    """
    origin = get_jump_origin(code)
    empty = get_empty_squares(position) | origin
    victim = shift_in_direction(fill_ray(square, direction, empty), direction) & position.opponent
    code |= victim
    victims = position.opponent & ~code
    first_landing = shift_in_direction(victim, direction)
    landings = fill_ray(first_landing, direction, empty)
    can_continue = False
    for direction_change in range(DIRECTION_COUNT):
        next_direction = direction ^ direction_change
        is_reversal = direction_change == _REVERSE_BIT
        next_squares = 0 if is_reversal else _find_king_jump_origins(next_direction, victims, empty)
        # Continuing in a straight line is one route, whichever intermediate landing square is written.
        next_squares &= landings if direction_change else first_landing
        while next_squares:
            next_square = next_squares & -next_squares
            next_squares &= next_squares - 1
            can_continue = True
            _log_landing(position, route_mode, code, next_square)
            count = _add_king_continuations(
                position, moves, count, route_mode, code, next_square, next_direction
            )
    is_crowning = origin & position.kings == 0  # the piece started as a man, and was crowned in passing
    while landings and not can_continue:
        destination = landings & -landings
        landings &= landings - 1
        _log_landing(position, route_mode, code, destination)
        count = _add_jump(position, moves, count, route_mode, code ^ destination | is_crowning << FLAG_SHIFT)
    return count


@inline
def _add_king_jumps(
    position: Position, moves: MoveList, count: int, route_mode: int, code: int, square: int
) -> int:
    """Append every completion of the partial jump `code` by a king on `square`."""
    victims = position.opponent & ~code
    empty = get_empty_squares(position) | get_jump_origin(code)
    for direction in range(DIRECTION_COUNT):
        if shift_in_direction(get_ray_attacks(square, direction, empty) & victims, direction) & empty:
            count = _add_king_continuations(position, moves, count, route_mode, code, square, direction)
    return count


@inline
def _can_continue_as_king(is_crowning: bool, square: int, victims: int, empty: int) -> bool:
    return _CROWNS_IN_PASSING and is_crowning and find_flying_jumpers(square, victims, empty) != 0


@recursive(INT(POSITION, _MOVE_LIST, INT, INT, INT, INT, INT))
def _add_man_continuations(
    position: Position, moves: MoveList, count: int, route_mode: int, code: int, square: int, directions: int
) -> int:
    """Extend the partial jump `code` by one hop from `square` in each of `directions`, and recurse."""
    empty = get_empty_squares(position) | get_jump_origin(code)
    crowning_row = CROWNING_ROWS[position.side]
    while directions:
        direction = find_lowest_bit(directions)
        directions &= directions - 1
        victim = shift_in_direction(square, direction)
        landing = shift_in_direction(victim, direction)
        next_code = code | victim
        _log_landing(position, route_mode, next_code, landing)
        victims = position.opponent & ~next_code
        is_crowning = landing & crowning_row != 0
        next_directions = _find_man_jump_directions(position, landing, victims, empty)
        if _can_continue_as_king(is_crowning, landing, victims, empty):
            count = _add_king_jumps(position, moves, count, route_mode, next_code, landing)
        elif next_directions:
            count = _add_man_continuations(
                position, moves, count, route_mode, next_code, landing, next_directions
            )
        else:
            jump = next_code ^ landing | is_crowning << FLAG_SHIFT
            count = _add_jump(position, moves, count, route_mode, jump)
    return count


@inline
def _add_man_jumps(
    position: Position, moves: MoveList, count: int, route_mode: int, code: int, square: int
) -> int:
    """Append the jumps of the man on `square`. Most do not branch, so this loops until one does."""
    empty = get_empty_squares(position) | square
    directions = _find_man_jump_directions(position, square, position.opponent, empty)
    while directions & directions - 1 == 0:
        direction = find_lowest_bit(directions)
        victim = shift_in_direction(square, direction)
        landing = shift_in_direction(victim, direction)
        is_crowning = landing & CROWNING_ROWS[position.side] != 0
        if _CROWNS_IN_PASSING and is_crowning:
            break
        code |= victim
        square = landing
        _log_landing(position, route_mode, code, square)
        directions = _find_man_jump_directions(position, square, position.opponent & ~code, empty)
        if not directions:
            return _add_jump(position, moves, count, route_mode, code ^ square | is_crowning << FLAG_SHIFT)
    return _add_man_continuations(position, moves, count, route_mode, code, square, directions)


@inline
def generate_long_jumps(position: Position, jumpers: int, moves: MoveList, route_mode: int) -> int:
    """Write the legal jumps of `jumpers` to `moves`, and return their count."""
    count = 0
    while jumpers:
        origin = jumpers & -jumpers
        jumpers &= jumpers - 1
        code = origin | find_lowest_bit(origin) << ORIGIN_SHIFT | 1 << ROUTE_SHIFT
        if origin & position.kings:
            count = _add_king_jumps(position, moves, count, route_mode, code, origin)
        else:
            count = _add_man_jumps(position, moves, count, route_mode, code, origin)
    return count
