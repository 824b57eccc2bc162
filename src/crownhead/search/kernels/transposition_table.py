"""The transposition table (TT), which all threads share without locks.

A bucket has two entries of two 64-bit words each. Lockless hashing: the first word is the position's key XOR
the second, so an entry torn by concurrent writes matches no position. The second word packs these fields,
from the lowest bit:

    bound 2, generation 6, depth 8, move index 8, draw clock 8, static evaluation 16, value 16
"""

import numpy as np

from crownhead.jit import cast_to_pointer, inline, shift_right
from crownhead.rules.movegen import DRAW_PLIES
from crownhead.search.constants import MATE, MIN_MATE, MIN_WIN, NO_VALUE, TT_BUCKET_BYTES
from crownhead.search.kernels.draws import compute_scaling_difference
from crownhead.search.kernels.state import SearchState

GENERATION_COUNT = 64
NO_BOUND, LOWER_BOUND, UPPER_BOUND, EXACT = range(4)
NO_MOVE = 255  # larger move indices are stored as this too, which affects only move ordering
MISS = NO_MOVE << 16 | (NO_VALUE & 0xFFFF) << 32


@inline
def get_bucket_address(state: SearchState, key: int) -> int:
    # A fixed-point multiplication maps the upper half of the key onto a table of any size.
    bucket_index = shift_right(shift_right(key, 32) * state.tt_bucket_count, 32)
    return int(state.tt_address + bucket_index * TT_BUCKET_BYTES)


@inline
def probe_entry(state: SearchState, key: int) -> int:
    """Return the packed entry for `key`, or `MISS`."""
    bucket = cast_to_pointer(get_bucket_address(state, key), np.int64)
    first_entry = bucket[1]
    second_entry = bucket[3]
    entry = second_entry if bucket[2] ^ second_entry == key else MISS
    return int(first_entry if bucket[0] ^ first_entry == key else entry)


@inline
def _adjust_win_distance(value: int, plies: int) -> int:
    """Shorten a win or a loss by `plies`. The search counts from the root, and the TT from the node."""
    return value + plies if value >= MIN_WIN else value - plies if value <= -MIN_WIN else value


@inline
def pack_entry(
    ply: int, draw_clock: int, depth: int, bound: int, value: int, static_eval: int, move_index: int
) -> int:
    """Return the entry for a node at `ply`. `store_entry` adds the generation."""
    entry = bound | depth << 8 | min(move_index, NO_MOVE) << 16 | min(draw_clock, DRAW_PLIES) << 24
    return entry | (static_eval & 0xFFFF) << 32 | _adjust_win_distance(value, ply) << 48


@inline
def get_bound(entry: int) -> int:
    return entry & 3


@inline
def _get_generation(entry: int) -> int:
    return entry >> 2 & (GENERATION_COUNT - 1)


@inline
def get_depth(entry: int) -> int:
    return entry >> 8 & 255


@inline
def get_move_index(entry: int) -> int:
    return entry >> 16 & 255


@inline
def _get_draw_clock(entry: int) -> int:
    return entry >> 24 & 255


@inline
def get_static_eval(entry: int) -> int:
    return entry << 16 >> 48


@inline
def _get_stored_value(entry: int) -> int:
    return entry >> 48


@inline
def get_value(entry: int, ply: int) -> int:
    """Return the value of `entry` for a node at `ply`."""
    return _adjust_win_distance(_get_stored_value(entry), -ply)


@inline
def is_proven(entry: int) -> bool:
    """Return whether `entry` proves a win or a loss, which is valid at any depth."""
    value = _get_stored_value(entry)
    is_win = (value >= MIN_WIN) & (entry & LOWER_BOUND != 0)
    is_loss = (value <= -MIN_WIN) & (entry & UPPER_BOUND != 0)
    return is_win | is_loss


@inline
def has_mate_distance(entry: int) -> bool:
    """Return whether `entry` proves a win or a loss with a known distance to mate."""
    return is_proven(entry) and abs(_get_stored_value(entry)) >= MIN_MATE


@inline
def get_cutoff_value(entry: int, depth: int, ply: int, draw_clock: int, beta: int) -> int:
    """TT cutoff: return a value if `entry` decides a null-window search at `beta`, or else `NO_VALUE`."""
    value = get_value(entry, ply)
    entry_depth = get_depth(entry)
    if not get_bound(entry) & (LOWER_BOUND if value >= beta else UPPER_BOUND):
        return NO_VALUE
    if entry_depth < depth and not is_proven(entry):
        return NO_VALUE
    # The draw limit must lie beyond the horizon or beyond the mate.
    if draw_clock + min(max(depth, entry_depth), MATE - abs(_get_stored_value(entry))) >= DRAW_PLIES:
        return NO_VALUE
    if abs(value) >= MIN_WIN:
        return value

    # The stored estimate was scaled by the draw clock at its horizon. The bound must also hold after the
    # largest change towards beta that scaling by the current draw clock could cause.
    entry_clock = _get_draw_clock(entry)
    if (value >= beta) == (value > 0):
        max_error = compute_scaling_difference(value, entry_clock + entry_depth, draw_clock + depth)
    else:
        max_error = compute_scaling_difference(value, draw_clock + depth, entry_clock + depth)
    if value >= beta:
        return value - max_error if value - max_error >= beta else NO_VALUE
    return value + max_error if value + max_error < beta else NO_VALUE


@inline
def _is_stale(state: SearchState, entry: int) -> bool:
    return _get_generation(entry) != state.tt_generation


@inline
def _should_keep_entry(state: SearchState, old_entry: int, new_entry: int) -> bool:
    """Return whether `old_entry` is more valuable than `new_entry` for the same position."""
    if _is_stale(state, old_entry):
        return False
    if is_proven(new_entry):
        return has_mate_distance(old_entry) and not has_mate_distance(new_entry)
    if is_proven(old_entry):
        return True
    depth_margin = state.parameters.tt_replacement_depth_margin
    return get_bound(new_entry) != EXACT and get_depth(old_entry) > get_depth(new_entry) + depth_margin


@inline
def store_entry(state: SearchState, key: int, entry: int) -> None:
    """Store a packed `entry`. A bucket's first slot is depth-preferred, and its second is always-replace."""
    bucket = cast_to_pointer(get_bucket_address(state, key), np.int64)
    first_entry = bucket[1]
    second_entry = bucket[3]
    if bucket[0] ^ first_entry == key:
        if _should_keep_entry(state, first_entry, entry):
            return
        offset = 0
    else:
        if bucket[2] ^ second_entry == key and _should_keep_entry(state, second_entry, entry):
            return
        offset = 0 if _is_stale(state, first_entry) | (get_depth(entry) >= get_depth(first_entry)) else 2
    entry |= state.tt_generation << 2
    bucket[offset] = key ^ entry
    bucket[offset + 1] = entry
