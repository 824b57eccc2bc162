"""Tablebase probes inside the search tree."""

from crownhead.endgame.format.values import WDL_ONLY_FLAG
from crownhead.jit import call_address, inline, popcount
from crownhead.rules.bitboard import Position
from crownhead.rules.draw_counters import NO_LIMIT, get_draw_clock, get_max_plies_to_win
from crownhead.search.constants import MATE, MIN_MATE, MIN_WIN, NO_VALUE, NO_WINNER, TABLEBASE_WIN
from crownhead.search.kernels.state import SearchState

_WDL_UNKNOWN, _WDL_WIN, _WDL_LOSS, _WDL_DRAW = range(4)
# Contempt: the side with a tablebase win at the root must prefer any undecided line to a draw.
_DRAW_CONTEMPT = 2000


@inline
def is_wdl_only(value: int) -> bool:
    """Return whether `value` is a win or a loss without a distance to mate."""
    return MIN_WIN <= abs(value) < MIN_MATE


@inline
def is_probe_slow(state: SearchState, position: Position) -> bool:
    """Return whether `position` has more than `fast_probe_max_pieces` pieces."""
    return bool(popcount(position.own | position.opponent) > state.fast_probe_max_pieces)


@inline
def is_distance_needed(alpha: int, beta: int) -> bool:
    """Return whether the window can contain a win or a loss. Otherwise its distance has no effect."""
    return alpha <= -MIN_WIN or beta >= MIN_WIN


@inline
def probe_tablebase(
    state: SearchState, position: Position, depth: int, ply: int, counters: int, needs_distance: bool
) -> int:
    """Return the tablebase value of a `position` without jumps, or `NO_VALUE` if it must be searched.

    A distance is much slower to read than a WDL value, so without `needs_distance` a win may be only a bound.
    """
    piece_count = popcount(position.own | position.opponent)
    if piece_count > state.probe_max_pieces:
        return NO_VALUE
    if is_probe_slow(state, position) and depth < state.slow_probe_min_depth:
        return NO_VALUE

    own, opponent, kings, side = position
    max_distance = get_max_plies_to_win(position, counters)
    reads_distance = needs_distance or max_distance != NO_LIMIT or state.root_winner != NO_WINNER
    side_and_flag = side if reads_distance else side + WDL_ONLY_FLAG
    result = call_address(state.probe_address, state.probe_context, own, opponent, kings, side_and_flag)
    wdl = result & 3
    distance = result >> 2
    if wdl == _WDL_UNKNOWN:
        return NO_VALUE
    if wdl == _WDL_DRAW or distance > max_distance:
        if state.root_winner == NO_WINNER:
            return 0
        return -_DRAW_CONTEMPT if side == state.root_winner else _DRAW_CONTEMPT

    # A WDL value gives the root's winner no direction for progress, so its wins are searched further.
    winner = side if wdl == _WDL_WIN else 1 - side
    if winner == state.root_winner and not distance and piece_count > state.wdl_cutoff_max_pieces:
        return NO_VALUE
    # Near a draw limit, a result is reliable only directly after a move that resets the draw clock.
    if state.is_draw_rule_near and get_draw_clock(counters):
        return NO_VALUE
    value = MATE - ply - distance if distance else TABLEBASE_WIN - ply
    return int(value if wdl == _WDL_WIN else -value)
