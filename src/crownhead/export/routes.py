"""Move generation for an exported engine: each move as a list of squares, in `Board.legal_moves` order."""

import numpy as np

from crownhead.export.memory import HOST, ROUTE_BYTES, Host, get_field_offset
from crownhead.jit import cast_to_record, find_lowest_bit, inline, popcount, subroutine
from crownhead.jit.records import RecordArray
from crownhead.rules.bitboard import Position
from crownhead.rules.capture_priority import get_jump_origin
from crownhead.rules.compiled import RULES
from crownhead.rules.diagonals import ALL_SQUARES, GRID
from crownhead.rules.move_encoding import ROUTE_LOG_ROW_BYTES
from crownhead.rules.movegen import find_jumpers, generate_routes, is_jump
from crownhead.rules.routes import get_landing_square, get_squares_between

_ROUTE_LOG_OFFSET = get_field_offset("route_log")
# The square number of each bit index, or 0 for a ghost bit.
SQUARE_NUMBERS = np.array(
    [sum(RULES.notation.list_squares(1 << bit & ALL_SQUARES)) for bit in range(GRID.bit_width)]
)


@inline
def _get_square_number(square_mask: int) -> int:
    return int(SQUARE_NUMBERS[find_lowest_bit(square_mask)])


@inline
def _write_route(host: Host, position: Position, move_index: int, log_address: int) -> None:
    move = host.move_codes[move_index]
    route = host.routes[move_index]
    for offset in range(ROUTE_BYTES):
        route[offset] = 0
    square = get_jump_origin(move) if is_jump(move) else move & position.own
    route[0] = _get_square_number(square)
    route[1] = _get_square_number(move & ALL_SQUARES & ~square)  # for a jump, the loop overwrites it
    hop_count = popcount(move & position.opponent)
    for hop in range(hop_count):
        landing = get_landing_square(move, move_index, log_address, hop_count, hop, square)
        captured = get_squares_between(square, landing) & position.opponent
        route[1 + hop] = _get_square_number(landing)
        route[ROUTE_LOG_ROW_BYTES + hop] = _get_square_number(captured)
        square = landing


@inline
def _is_route_less(left: RecordArray, right: RecordArray) -> bool:
    """Compare the visited squares of two routes lexicographically."""
    index = 0
    while index < ROUTE_LOG_ROW_BYTES and left[index] == right[index]:
        index += 1
    return bool(index < ROUTE_LOG_ROW_BYTES and left[index] < right[index])


@subroutine
def list_routes(address: int, position: Position) -> int:
    """Fill the host's `move_codes` and `routes`, sort their indices in `move_order`, and return the count."""
    host: Host = cast_to_record(address, HOST)
    log_address = address + _ROUTE_LOG_OFFSET
    host.move_count = generate_routes(position, find_jumpers(position), host.move_codes[:], log_address)
    for move_index in range(host.move_count):
        _write_route(host, position, move_index, log_address)
        # Insertion sort.
        rank = move_index
        while rank and _is_route_less(host.routes[move_index], host.routes[host.move_order[rank - 1]]):
            host.move_order[rank] = host.move_order[rank - 1]
            rank -= 1
        host.move_order[rank] = move_index
    return int(host.move_count)
