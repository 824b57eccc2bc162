"""Route tables: every jump route of one black piece over a set of victims on an otherwise empty board.

The move generator produces the routes. Other pieces can only block a route, force it to continue, or provide
a jump of higher priority.
"""

import functools
from typing import Annotated, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.slices import SideMaterial
from crownhead.jit import INT, find_lowest_bit, get_array_type, inline, kernel, popcount
from crownhead.jit.records import create_dtype
from crownhead.rules.bitboard import BLACK, Position
from crownhead.rules.capture_priority import compute_jump_priority
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import ALL_SQUARES, GRID, LONG_SHIFT, SHORT_SHIFT
from crownhead.rules.long_jumps import shift_in_direction
from crownhead.rules.move_encoding import MAX_ROUTES, ROUTE_LOG_ROW_BYTES
from crownhead.rules.movegen import MOVE_LIST, apply_move, find_jumpers, generate_routes
from crownhead.rules.routes import get_landing_square, get_squares_between


class Route(Protocol):
    """One piece's route over a set of victims."""

    code: int
    path: int  # the squares that must be empty
    origin: Annotated[int, np.int8]  # `origin`, `end` and `nearest_end` are bit indices
    end: Annotated[int, np.int8]
    nearest_end: Annotated[int, np.int8]  # the square immediately after the last victim
    direction: Annotated[int, np.int8]  # the direction of the last hop
    by_king: Annotated[bool, np.bool_]
    ends_as_king: Annotated[bool, np.bool_]


ROUTE = create_dtype(Route)
ROUTES = get_array_type(ROUTE)
FORBIDDEN = -1  # the priority of an illegal jump
_MEN_JUMP_KINGS = RULES.men_jump_kings
_INNER_SQUARES = (
    ALL_SQUARES
    & ALL_SQUARES << SHORT_SHIFT
    & ALL_SQUARES >> SHORT_SHIFT
    & ALL_SQUARES << LONG_SHIFT
    & ALL_SQUARES >> LONG_SHIFT
)


class Routes(NamedTuple):
    """A route table. The routes over `victims[n]` are `records[starts[n] : starts[n + 1]]`."""

    victims: NDArray[np.int64]
    starts: NDArray[np.int64]
    records: NDArray[Any]


@inline
def get_route_priority(route: Route, victims: int, kings: int) -> int:
    """Return the capture priority of `route`, or `FORBIDDEN`. `kings` are the kings among `victims`."""
    if not _MEN_JUMP_KINGS and kings and not route.by_king:
        return FORBIDDEN
    origin = 1 << route.origin
    return compute_jump_priority(Position(origin, victims, kings | origin * route.by_king, BLACK), route.code)


@inline
def _fill_route(
    route: Route, position: Position, jump: int, route_index: int, route_log: int, crowning: int
) -> None:
    current_square = position.own
    path = 0
    last_segment = 0
    hop_count = popcount(position.opponent)
    for hop in range(hop_count):
        landing = get_landing_square(jump, route_index, route_log, hop_count, hop, current_square)
        last_segment = get_squares_between(current_square, landing)
        path = path | last_segment | landing
        current_square = landing
    victim = last_segment & position.opponent
    for direction in range(4):
        if shift_in_direction(victim, direction) & (
            get_squares_between(victim, current_square) | current_square
        ):
            route.direction = direction
            route.nearest_end = find_lowest_bit(shift_in_direction(victim, direction))
    route.code = jump
    route.path = path & ~(position.own | position.opponent)
    route.origin = find_lowest_bit(position.own)
    route.end = find_lowest_bit(current_square)
    route.by_king = position.kings != 0
    route.ends_as_king = apply_move(position, jump, crowning).kings != 0


@kernel(INT(get_array_type(np.int64), INT, MOVE_LIST, INT, get_array_type(np.int64), ROUTES))
def _list_routes(
    victim_sets: Any, crowning: int, moves: Any, route_log: int, starts: Any, routes: Any
) -> int:
    """Return the total route count, and write as many routes as fit in `routes`."""
    route_count = 0
    for index in range(len(victim_sets)):
        victims = victim_sets[index]
        origins = ALL_SQUARES & ~victim_sets[index]
        while origins:
            origin = origins & -origins
            origins ^= origin
            for by_king in range(2):
                position = Position(origin, victims, origin * by_king, BLACK)
                for route_index in range(
                    generate_routes(position, origin, moves, route_log) if find_jumpers(position) else 0
                ):
                    if moves[route_index] & victims == victims:
                        if route_count < len(routes):
                            _fill_route(
                                routes[route_count],
                                position,
                                moves[route_index],
                                route_index,
                                route_log,
                                crowning,
                            )
                        route_count += 1
        starts[index + 1] = route_count
    return route_count


@functools.cache
def generate_route_table(victim_count: int, crowning: int) -> Routes:
    """Return the routes that capture exactly `victim_count` pieces."""
    moves = np.empty(MAX_ROUTES[GRID], np.int64)
    route_log = np.empty((MAX_ROUTES[GRID] + 1, ROUTE_LOG_ROW_BYTES), np.int8)
    victim_sets = SideMaterial(0, victim_count, 0, GRID).list_king_sets(BLACK)
    victim_sets = victim_sets[victim_sets & ~_INNER_SQUARES == 0]
    starts = np.zeros(len(victim_sets) + 1, np.int64)
    routes = np.empty(
        _list_routes(victim_sets, crowning, moves, route_log.ctypes.data, starts, np.empty(0, ROUTE)), ROUTE
    )
    victim_sets = victim_sets[np.diff(starts) > 0]
    _list_routes(victim_sets, crowning, moves, route_log.ctypes.data, starts, routes)
    return Routes(victim_sets, starts[: len(victim_sets) + 1], routes)
