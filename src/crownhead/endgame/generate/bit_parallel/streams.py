"""Conversion between planes and compressed WDL streams."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.codec import (
    BLOCK_BYTES,
    BLOCKS_PER_GROUP,
    FIRST_BLOCK_OFFSET,
    GROUP_BYTES,
    VALUE_BITS,
    VALUE_MASK,
    decode_run,
    get_block_range,
    get_huffman_tables,
    locate_sections,
    read_uint32,
)
from crownhead.endgame.format.encoder import (
    MAX_CHUNK_LENGTH,
    RUNS,
    WDL_CODE_COUNT,
    choose_run_length,
    encode_runs,
)
from crownhead.endgame.format.values import DRAW, LOSS, WIN
from crownhead.endgame.generate.bit_parallel.placements import (
    PLACEMENT_TABLE,
    PlacementTable,
    Planes,
    get_line_address,
    get_opponent_squares,
    get_strip_masks,
    mask_legal_and_jumping,
    mask_legal_and_quiet,
    mask_steppers,
)
from crownhead.jit import (
    INT,
    VOID,
    cast_to_pointer,
    cast_to_record,
    find_lowest_bit,
    get_array_type,
    inline,
    kernel,
    popcount,
)
from crownhead.jit.stack import allocate_stack_array
from crownhead.jit.vector512 import (
    HALF_WORDS,
    VECTOR_BYTES,
    broadcast_halves,
    find_highest_bit,
    load_vector,
    store_vector,
)
from crownhead.rules.movegen import BLOCKED_SIDE_WINS

_LINE_WORDS = 2 * HALF_WORDS


@kernel(INT(INT, INT, INT, INT, INT, RUNS, get_array_type(np.int64)))
def _find_runs(
    planes: int,
    mover_address: int,
    other_address: int,
    first_line: int,
    end_line: int,
    runs: Any,
    counts: Any,
) -> int:
    """Run-length encode the lines in `[first_line, end_line)`, update the WDL `counts`, and return the run
    count.
    """
    mover = cast_to_record(mover_address, PLACEMENT_TABLE)
    other = cast_to_record(other_address, PLACEMENT_TABLE)
    words = allocate_stack_array()
    scratch = np.int64(words.ctypes.data)
    width_bits = mover.width_bits
    strip = first_line // other.placement_count
    placement = first_line % other.placement_count
    run_count = 0
    start = 0
    last_index = -1
    # Each of these is -1 (all bits set) if the current run has that WDL, and 0 otherwise.
    loss_mask = 0
    win_mask = 0
    position_count = 0
    lost_count = 0
    non_win_count = 0
    for line_offset in range(end_line - first_line):
        legal, quiet = mask_legal_and_quiet(get_strip_masks(mover, strip), other, placement)
        store_vector(scratch, quiet & broadcast_halves(-1, 0) | legal & broadcast_halves(0, -1))
        line = cast_to_pointer(get_line_address(planes, other, strip, placement), np.int64)
        for word in range(HALF_WORDS):
            lost = line[word]
            won = ~line[HALF_WORDS + word]
            stored = words[word]
            position_count += popcount(words[HALF_WORDS + word])
            lost_count += popcount(lost)
            non_win_count += popcount(~won)
            base = (line_offset << width_bits) + (word << 6)
            remaining_bits = stored
            mismatches = (lost ^ loss_mask | won ^ win_mask) & remaining_bits
            while mismatches:
                bit = find_lowest_bit(mismatches)
                before = stored & (1 << bit) - 1
                last_index = base + find_highest_bit(before) if before else last_index
                if last_index >= 0:
                    length = choose_run_length(last_index + 1 - start, base + bit - start)
                    runs[run_count] = length << VALUE_BITS | loss_mask & LOSS | win_mask & WIN
                    run_count += 1
                    start += length
                loss_mask = -(lost >> bit & 1)
                win_mask = -(won >> bit & 1)
                remaining_bits = remaining_bits & -1 << bit
                mismatches = (lost ^ loss_mask | won ^ win_mask) & remaining_bits
            last_index = base + find_highest_bit(stored) if stored else last_index
        placement += 1
        if placement == other.placement_count:
            strip += 1
            placement = 0
    runs[run_count] = (
        (end_line - first_line << width_bits) - start << VALUE_BITS | loss_mask & LOSS | win_mask & WIN
    )
    counts[LOSS] += lost_count
    counts[DRAW] += non_win_count - lost_count
    counts[WIN] += position_count - non_win_count
    return run_count + 1


@kernel(VOID(INT, INT, INT))
def _mark_changes(stream: int, planes: int, width_bits: int) -> None:
    """Set a bit at each index where a run of losses or wins starts or ends, in lines without sentinels."""
    starts, first_group, group_count = locate_sections(stream)
    code = get_huffman_tables(stream)
    words = cast_to_pointer(planes, np.int64)
    previous_value = DRAW
    for group_index in range(group_count):
        group = first_group + group_index * GROUP_BYTES
        for block in range(BLOCKS_PER_GROUP):
            data = group + FIRST_BLOCK_OFFSET + block * BLOCK_BYTES
            index, end = get_block_range(starts, group_index, group, block)
            value = read_uint32(data, 0) & VALUE_MASK
            bit = VALUE_BITS
            while index < end:
                value, length, bit = decode_run(code, data, bit, value)
                lane = index & (1 << width_bits) - 1
                change = value ^ previous_value
                word = (index >> width_bits) * _LINE_WORDS + (lane >> 6)
                words[word] |= (change & LOSS) << (lane & 63)
                words[word + HALF_WORDS] |= (change & WIN) // WIN << (lane & 63)
                index += length
                previous_value = value


@inline
def _compute_prefix_xor(changes: int, previous_word: int) -> int:
    """Return the prefix XOR of `changes`, with the top bit of `previous_word` as the carry."""
    for stage in range(6):
        changes ^= changes << (1 << stage)
    return changes ^ previous_word >> 63


@kernel(VOID(INT, INT, INT, INT))
def _fill_from_changes(planes: int, mover_address: int, other_address: int, changes: int) -> None:
    mover = cast_to_record(mover_address, PLACEMENT_TABLE)
    other = cast_to_record(other_address, PLACEMENT_TABLE)
    lost = 0
    won = 0
    for strip in range(mover.strip_count):
        for placement in range(other.placement_count):
            words = cast_to_pointer(changes, np.int64)
            for word in range(HALF_WORDS):
                lost = _compute_prefix_xor(words[word], lost)
                won = _compute_prefix_xor(words[HALF_WORDS + word], won)
                words[word] = lost
                words[HALF_WORDS + word] = ~won
            legal, quiet = mask_legal_and_quiet(get_strip_masks(mover, strip), other, placement)
            store_vector(
                get_line_address(planes, other, strip, placement), legal & (load_vector(changes) | ~quiet)
            )
            changes += VECTOR_BYTES
        store_vector(get_line_address(planes, other, strip, other.placement_count), broadcast_halves(0, 0))


@kernel(VOID(INT, INT, INT))
def _fill_with_losses(planes: int, mover_address: int, other_address: int) -> None:
    mover = cast_to_record(mover_address, PLACEMENT_TABLE)
    other = cast_to_record(other_address, PLACEMENT_TABLE)
    for strip in range(mover.strip_count):
        for placement in range(other.placement_count):
            masks = get_strip_masks(mover, strip)
            lost, jumping = mask_legal_and_jumping(masks, other, placement)
            if BLOCKED_SIDE_WINS:
                lost &= jumping | mask_steppers(masks, get_opponent_squares(other, placement))
            store_vector(get_line_address(planes, other, strip, placement), lost)


def fill_with_losses(planes: Planes, mover: PlacementTable, other: PlacementTable) -> None:
    """Initialize every position as a loss, except those won by having no legal move."""
    _fill_with_losses(planes.ctypes.data, mover.address, other.address)


def decode_wdl(planes: Planes, mover: PlacementTable, other: PlacementTable, stream: int) -> None:
    """Decode a validated `stream` into zeroed `planes`. Positions with a forced jump are set to losses."""
    # The change bits are written in place at the end of `planes`, offset by the size of the sentinel lines.
    changes = planes.ctypes.data + mover.material.strip_count * VECTOR_BYTES
    _mark_changes(stream, changes, mover.material.width_bits)
    _fill_from_changes(planes.ctypes.data, mover.address, other.address, changes)


def encode_wdl(
    planes: Planes, mover: PlacementTable, other: PlacementTable
) -> tuple[bytes, NDArray[np.int64]]:
    """Return the WDL stream of `planes`, and the position count of each WDL."""
    line_count = mover.material.strip_count * other.material.placement_count
    lines_per_chunk = MAX_CHUNK_LENGTH >> mover.material.width_bits
    run_buffer = np.empty(min(MAX_CHUNK_LENGTH, line_count << mover.material.width_bits), np.uint32)
    counts = np.zeros(3, np.int64)
    addresses = planes.ctypes.data, mover.address, other.address
    chunks = [
        run_buffer[
            : _find_runs(
                *addresses, first_line, min(first_line + lines_per_chunk, line_count), run_buffer, counts
            )
        ].copy()
        for first_line in range(0, line_count, lines_per_chunk)
    ]
    return encode_runs(chunks, WDL_CODE_COUNT), counts
