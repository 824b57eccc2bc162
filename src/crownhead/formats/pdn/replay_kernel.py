"""The kernel that validates a sequence of moves in one call. Its routes are `packed_routes`."""

from typing import Any

import numpy as np

from crownhead.formats.pdn.packed_routes import MAX_PACKED_HOPS, SQUARE_BITS
from crownhead.jit import INT, find_lowest_bit, inline, kernel, popcount
from crownhead.rules.bitboard import Position
from crownhead.rules.capture_priority import get_jump_origin
from crownhead.rules.diagonals import ALL_SQUARES, GRID
from crownhead.rules.move_encoding import MAX_ROUTES
from crownhead.rules.movegen import MOVE_LIST, apply_move, generate_routes_unpacked, is_jump
from crownhead.rules.routes import get_landing_square

_CAPACITY = MAX_ROUTES[GRID]
_SQUARE_MASK = (1 << SQUARE_BITS) - 1


@inline
def _pack_jump_route(position: Position, jump: int, move_index: int, route_log: int) -> int:
    """Return the packed route of `jump`, or 0 if it has too many hops to pack."""
    hop_count = popcount(jump & position.opponent)
    if hop_count > MAX_PACKED_HOPS:
        return 0
    square = get_jump_origin(jump)
    route: int = find_lowest_bit(square) + 1
    for hop_index in range(hop_count):
        square = get_landing_square(jump, move_index, route_log, hop_count, hop_index, square)
        route |= find_lowest_bit(square) + 1 << SQUARE_BITS * (hop_index + 1)
    return route


@inline
def _match_route(position: Position, route: int, scratch: Any) -> tuple[int, int]:
    """Return the code and the full route of the only legal move that matches `route`, or a route of 0."""
    origin = 1 << (route & _SQUARE_MASK) - 1
    last_field = route
    while last_field > _SQUARE_MASK:
        last_field >>= SQUARE_BITS
    endpoints = origin ^ 1 << last_field - 1
    has_only_endpoints = route >> 2 * SQUARE_BITS == 0
    route_log = np.int64(scratch.ctypes.data) + scratch.itemsize * _CAPACITY
    own, opponent, kings, side = position
    move_count = generate_routes_unpacked(own, opponent, kings, side, scratch, route_log)
    if move_count == _CAPACITY or not origin & own:
        return 0, 0
    match_count = 0
    matched_code = 0
    matched_route = 0
    for move_index in range(move_count):
        code = scratch[move_index]
        if code & ALL_SQUARES & ~opponent != endpoints:
            continue
        if not is_jump(code):
            full_route = route & _SQUARE_MASK | last_field << SQUARE_BITS
        elif get_jump_origin(code) == origin:
            full_route = _pack_jump_route(position, code, move_index, route_log)
        else:
            continue
        if full_route == route:
            return code, route
        match_count += 1
        matched_code = code
        matched_route = full_route
    return matched_code, matched_route if has_only_endpoints and match_count == 1 else 0


@kernel(INT(INT, INT, INT, INT, INT, INT, MOVE_LIST, MOVE_LIST, MOVE_LIST))
def replay_routes(
    own: int,
    opponent: int,
    kings: int,
    side: int,
    crowning_mask: int,
    first_ply: int,
    routes: Any,
    results: Any,
    scratch: Any,
) -> int:
    """Play `routes` from `first_ply` on. Return the first ply that has no unique match, or `len(routes)`.

    A route matches a legal move if it lists all of the move's squares, or only its origin and destination.
    Each matched route is replaced by the full route, and the move's code is stored in `results[ply]`. The
    position before each ply, including the returned one, is stored from `results[len(routes) + 4 * ply]` on.
    `scratch` holds a move list of `MAX_ROUTES` elements, followed by a route log.
    """
    position = Position(own, opponent, kings, side)
    ply = first_ply
    while True:
        offset = len(routes) + 4 * ply
        results[offset] = position.own
        results[offset + 1] = position.opponent
        results[offset + 2] = position.kings
        results[offset + 3] = position.side
        if ply == len(routes) or not routes[ply]:
            return ply
        code, full_route = _match_route(position, routes[ply], scratch)
        if not full_route:
            return ply
        routes[ply] = full_route
        results[ply] = code
        position = apply_move(position, code, crowning_mask)
        ply += 1
