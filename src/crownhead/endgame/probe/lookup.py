"""Kernels that probe the open tables for a position's value.

The tables omit values that a one-ply search recovers cheaply: positions with a forced jump, the distances of
losses, and the DTZ of wins in one ply.
"""

import numpy as np

from crownhead.endgame.format.codec import CORRUPT, decode_values, is_stream_valid
from crownhead.endgame.format.dimensions import SIDE_CODE_COUNT
from crownhead.endgame.format.index import encode_side_material, get_placement_index, get_position_index
from crownhead.endgame.format.records import (
    DIRECTORY_ENTRY,
    PAGE_BITS,
    PAGE_CACHE_BITS,
    PROBE_CONTEXT,
    TABLE_RECORD,
    VALUE_CACHE_BITS,
)
from crownhead.endgame.format.values import (
    DRAW,
    DTM,
    DTM_MAX_PIECES,
    DTZ,
    DTZ_MAX_PIECES,
    LOSS,
    UNKNOWN,
    WDL,
    WDL_ONLY_FLAG,
    WIN,
    WIN_VALUE,
    back_up_value,
)
from crownhead.endgame.format.version1 import read_version_1
from crownhead.jit import (
    INT,
    cast_to_pointer,
    cast_to_record,
    inline,
    kernel,
    load_flag,
    popcount,
    subroutine,
)
from crownhead.jit.stack import allocate_stack_array
from crownhead.rules.bitboard import Position
from crownhead.rules.movegen import (
    BLOCKED_SIDE_WINS,
    apply_move,
    can_step,
    find_forced_jumpers,
    generate_moves,
    is_lost_by_crowning,
    is_reversible,
)

_ENTRY_BYTES = DIRECTORY_ENTRY.itemsize
_WDL_STREAM = 0
_DISTANCE_STREAM = 1
_MISSING = -1  # returned instead of a stored value
_AFTER_LOSS_FLAG = 4  # added to a metric so that corrupt data cannot cause unbounded loss-to-loss recursion
# Stored win distances are odd, so where the side without a move wins, every distance is one ply too large.
NO_MOVE_VALUE, EXTRA_PLIES = (WIN_VALUE - 1, 1) if BLOCKED_SIDE_WINS else (-WIN_VALUE, 0)
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


@inline
def get_child_metric(position: Position, move: int, metric: int) -> int:
    return metric if metric == DTM or is_reversible(position, move) else WDL


@inline
def _has_no_reversible_move(position: Position) -> bool:
    own, opponent, kings, side = position
    kings_only_position = Position(own & kings, opponent | own & ~kings, kings, side)
    return find_forced_jumpers(position) != 0 or not can_step(kings_only_position)


@inline
def _decode_cached(context: int, stream: int, stream_id: int, index: int, value_count: int) -> int:
    """Decode one value through the page cache, or through the shared value cache if there is none."""
    probe_context = cast_to_record(context, PROBE_CONTEXT)
    if not probe_context.pages:
        key = stream_id << 32 | index
        slot = probe_context.recent + 8 * (key * _HASH_MULTIPLIER >> 40 & (1 << VALUE_CACHE_BITS) - 1)
        word = load_flag(slot)
        if word >> 8 == key:
            return int(word & 255)
        value = decode_values(stream, index, 1, 0)
        if value != CORRUPT:
            cast_to_pointer(slot, np.int64)[0] = key << 8 | value
        return value
    page = index >> PAGE_BITS
    key = stream_id << 32 | page
    slot = (stream_id * _HASH_MULTIPLIER >> 32) + page * 0x9E37 & (1 << PAGE_CACHE_BITS) - 1
    keys = cast_to_pointer(probe_context.page_keys, np.int64)
    page_address = probe_context.pages + (slot << PAGE_BITS)
    if keys[slot] != key:
        keys[slot] = 0
        first_index = page << PAGE_BITS
        if (
            decode_values(stream, first_index, min(1 << PAGE_BITS, value_count - first_index), page_address)
            == CORRUPT
        ):
            return CORRUPT
        keys[slot] = key
    return int(np.int64(cast_to_pointer(page_address, np.uint8)[index & (1 << PAGE_BITS) - 1]))


@subroutine
def _read_stored_value(context: int, own: int, opponent: int, kings: int, side: int, stream_type: int) -> int:
    """Return the WDL or distance stored for a position without a forced jump, or `_MISSING`."""
    probe_context = cast_to_record(context, PROBE_CONTEXT)
    men = own & ~kings
    other_men = opponent & ~kings
    mover = encode_side_material(men, own & kings, side)
    other = encode_side_material(other_men, opponent & kings, 1 - side)
    pair = mover * SIDE_CODE_COUNT + other
    entry = cast_to_record(probe_context.directory + pair * _ENTRY_BYTES, DIRECTORY_ENTRY)
    if not entry.record:
        return _MISSING
    if entry.is_version_1:
        return read_version_1(entry.record, own, opponent, kings, side, stream_type)
    table = cast_to_record(entry.record, TABLE_RECORD)
    if not table.sizes[stream_type]:
        return _MISSING
    stream = entry.record + table.offsets[stream_type]
    value = CORRUPT
    if entry.is_validated[stream_type] or is_stream_valid(stream, table.sizes[stream_type], 0):
        entry.is_validated[stream_type] = True
        mover_placement = get_placement_index(men, own & kings, side, mover)
        other_placement = get_placement_index(other_men, opponent & kings, 1 - side, other)
        index = get_position_index(
            mover_placement, other_placement, table.other_placement_count, table.width_bits
        )
        value = _decode_cached(context, stream, 2 * pair + stream_type, index, table.index_count)
    if value == CORRUPT:
        probe_context.corrupt_record = entry.record
        return _MISSING
    return value


@kernel(INT(INT, INT, INT, INT, INT, INT))
def probe_value(context: int, own: int, opponent: int, kings: int, side: int, metric: int) -> int:
    """Return the value of a position of up to eight pieces. `metric` is `WDL` or the table's metric."""
    position = Position(own, opponent, kings, side)
    if not own or is_lost_by_crowning(position):
        return NO_MOVE_VALUE
    is_after_loss = metric & _AFTER_LOSS_FLAG
    metric = metric & ~_AFTER_LOSS_FLAG
    wdl = DRAW
    best_value = -WIN_VALUE
    if not find_forced_jumpers(position):
        wdl = _read_stored_value(context, own, opponent, kings, side, _WDL_STREAM)
        if wdl == DRAW:
            return 0
        if wdl == _MISSING:
            return UNKNOWN
        if wdl == WIN:
            extra_moves = (
                _read_stored_value(context, own, opponent, kings, side, _DISTANCE_STREAM) if metric else 0
            )
            if extra_moves == _MISSING:
                return UNKNOWN
            best_value = WIN_VALUE - 1 - 2 * extra_moves
            if metric != DTZ:
                return best_value
        elif is_after_loss or not metric:
            return -WIN_VALUE
    moves = allocate_stack_array()
    move_count = generate_moves(position, moves)
    if BLOCKED_SIDE_WINS and not move_count:
        return NO_MOVE_VALUE
    for move_index in range(move_count):
        child = apply_move(position, moves[move_index], cast_to_record(context, PROBE_CONTEXT).crowning)
        child_metric = get_child_metric(position, moves[move_index], metric)
        if child_metric and wdl == WIN:  # only a win in one ply can improve on the stored DTZ
            if not _has_no_reversible_move(child):
                continue
            child_metric = WDL
        elif child_metric and wdl == LOSS:
            child_metric += _AFTER_LOSS_FLAG
        value = probe_value(context, child.own, child.opponent, child.kings, child.side, child_metric)
        if value == UNKNOWN:
            return UNKNOWN
        best_value = max(best_value, back_up_value(value, child_metric))
        if best_value == WIN_VALUE - 1:
            break
    return best_value


@kernel(INT(INT, INT, INT, INT, INT))
def probe_for_search(context: int, own: int, opponent: int, kings: int, side: int) -> int:
    """Return `dtm << 2 | result`, where `result` is 1 (win), 2 (loss) or 3 (draw), or 0 on a miss.

    `dtm` is 0 if it is not stored, or if `side` includes `WDL_ONLY_FLAG`.
    """
    pieces = popcount(own | opponent)
    if pieces > cast_to_record(context, PROBE_CONTEXT).pieces:
        return 0
    metric = DTM if pieces <= DTM_MAX_PIECES and not side & WDL_ONLY_FLAG else WDL
    side &= ~WDL_ONLY_FLAG
    value = probe_value(context, own, opponent, kings, side, metric)
    if value == UNKNOWN and metric:
        metric = WDL
        value = probe_value(context, own, opponent, kings, side, metric)
    if value == UNKNOWN:
        return 0
    plies = WIN_VALUE - abs(value) - EXTRA_PLIES if metric else 0
    return plies << 2 | (1 if value > 0 else 2) if value else 3


@kernel(INT(INT, INT, INT, INT, INT))
def evaluate_distance(context: int, own: int, opponent: int, kings: int, side: int) -> int:
    """Evaluate a position by its stored distance, so that a search prefers shorter wins."""
    pieces = popcount(own | opponent)
    metric = DTM if pieces <= DTM_MAX_PIECES else DTZ if pieces <= DTZ_MAX_PIECES else WDL
    value = probe_value(context, own, opponent, kings, side, metric)
    return 0 if value == UNKNOWN else 4 * value
