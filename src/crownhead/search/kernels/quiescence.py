"""Quiescence search: a leaf is evaluated only when the side to move is not forced to jump."""

from crownhead.evaluation.constants import MAX_EVALUATION
from crownhead.jit import INT, call_address, inline, recursive
from crownhead.rules.bitboard import Position
from crownhead.rules.diagonals import GRID, POSITION
from crownhead.rules.draw_counters import get_draw_clock
from crownhead.rules.movegen import (
    BLOCKED_SIDE_WINS,
    MUST_JUMP,
    apply_move,
    can_step,
    find_jumpers,
    generate_jumps,
)
from crownhead.search.constants import INFINITY, MATE, MAX_PLY, NO_VALUE
from crownhead.search.kernels.draws import scale_by_draw_clock
from crownhead.search.kernels.signals import should_abort
from crownhead.search.kernels.state import STATE_TYPE, SearchState
from crownhead.search.kernels.tablebase_probe import is_distance_needed, probe_tablebase

# Every jump captures a piece, so a quiescence search that starts at this ply still fits the search stack.
MAX_MAIN_SEARCH_PLY = MAX_PLY - 2 * GRID.max_pieces - 2


@inline
def evaluate_position(state: SearchState, position: Position) -> int:
    """Return the static evaluation of `position`, clamped to `MAX_EVALUATION`."""
    own, opponent, kings, side = position
    value = call_address(state.evaluate_address, state.evaluate_context, own, opponent, kings, side)
    return int(max(-MAX_EVALUATION, min(value, MAX_EVALUATION)))


@inline
def probe_exact_value(
    state: SearchState, position: Position, depth: int, ply: int, counters: int, needs_distance: bool
) -> int:
    """Return the mate score or tablebase value of a `position` without jumps, or `NO_VALUE`."""
    if not can_step(position):
        return MATE - ply if BLOCKED_SIDE_WINS else ply - MATE
    return probe_tablebase(state, position, depth, ply, counters, needs_distance)


@inline
def evaluate_quiet_leaf(
    state: SearchState, position: Position, ply: int, counters: int, needs_distance: bool
) -> int:
    """Return the exact value of a leaf without jumps if it is known, or else its scaled static evaluation."""
    value = probe_exact_value(state, position, 0, ply, counters, needs_distance)
    if value != NO_VALUE:
        return value
    return scale_by_draw_clock(evaluate_position(state, position), get_draw_clock(counters))


@recursive(INT(STATE_TYPE, POSITION, INT, INT, INT, INT))
def search_quiescence(
    state: SearchState, position: Position, jumpers: int, ply: int, alpha: int, beta: int
) -> int:
    """Search only the jumps of `position`. `jumpers` is the non-empty bitboard of pieces that can jump."""
    moves = state.moves[ply]
    best_value = -INFINITY
    needs_distance = is_distance_needed(alpha, beta)

    # Stand pat, in variants where jumping is optional.
    if not MUST_JUMP and can_step(position):
        best_value = evaluate_quiet_leaf(state, position, ply, 0, needs_distance)
        if best_value >= beta:
            return best_value

    for move_index in range(generate_jumps(position, jumpers, moves)):
        state.nodes += 1
        child = apply_move(position, moves[move_index], state.crowning)
        child_jumpers = find_jumpers(child)
        if child_jumpers:
            if should_abort(state):  # with many flying kings, a quiescence search can take hours
                return 0
            value = -search_quiescence(state, child, child_jumpers, ply + 1, -beta, -max(alpha, best_value))
        else:
            value = -evaluate_quiet_leaf(state, child, ply + 1, 0, needs_distance)
        best_value = max(best_value, value)
        if best_value >= beta or state.is_stopped:
            break
    return best_value
