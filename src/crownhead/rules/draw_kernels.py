"""The entry points through which Python calls `draw_counters`. Each takes a position as four integers."""

from crownhead.jit import INT, get_tuple_type, kernel
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import (
    get_draw_clock,
    init_draw_counters,
    read_clocks,
    update_draw_counters,
)


@kernel(INT(INT, INT, INT, INT, INT))
def init_counters_unpacked(own: int, opponent: int, kings: int, side: int, fen_clock: int) -> int:
    return init_draw_counters(Position(own, opponent, kings, side), fen_clock)


@kernel(INT(INT, INT, INT, INT, INT, INT))
def update_counters_unpacked(own: int, opponent: int, kings: int, side: int, move: int, counters: int) -> int:
    return update_draw_counters(Position(own, opponent, kings, side), move, counters)


@kernel(get_tuple_type(2)(INT, INT, INT, INT, INT))
def read_clocks_unpacked(own: int, opponent: int, kings: int, side: int, counters: int) -> tuple[int, int]:
    return read_clocks(own, opponent, kings, side, counters)


@kernel(INT(INT))
def read_draw_clock(counters: int) -> int:
    return get_draw_clock(counters)
