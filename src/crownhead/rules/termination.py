"""The termination rule, which `Board`, batches and the exports all call."""

from crownhead.jit import inline
from crownhead.rules.bitboard import Position
from crownhead.rules.compiled import RULES
from crownhead.rules.draw_counters import (
    REPETITIONS,
    get_draw_clock,
    get_quiet_plies,
    is_lone_king_limit_expired,
)
from crownhead.rules.movegen import DRAW_PLIES, is_lost_by_crowning
from crownhead.rules.termination_codes import (
    BLOCKED,
    CROWNED,
    ENDING,
    LONE_KING,
    NO_PIECES,
    NOT_TERMINATED,
    QUIET_MOVES,
    REPETITION,
)

_QUIET_PLY_LIMIT = 2 * RULES.draw_moves


@inline
def find_termination(position: Position, can_move: bool, counters: int, occurrence_count: int) -> int:
    """Return the termination code of `position`. A win takes precedence over a draw on the same ply.

    Args:
        position: The current position.
        can_move: Whether the side to move has a legal move.
        counters: The packed draw counters.
        occurrence_count: How often `position` has occurred in the game, including this occurrence.
    """
    if not can_move:
        if is_lost_by_crowning(position):
            return CROWNED
        return BLOCKED if position.own else NO_PIECES
    if occurrence_count >= REPETITIONS:
        return REPETITION
    if get_draw_clock(counters) < DRAW_PLIES:
        return NOT_TERMINATED
    if get_quiet_plies(counters) >= _QUIET_PLY_LIMIT:
        return QUIET_MOVES
    return LONE_KING if is_lone_king_limit_expired(counters) else ENDING
