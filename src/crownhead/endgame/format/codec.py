"""Decoding of *streams*: compressed sequences of 7-bit values with random access and checksums.

The values are run-length encoded. Each run is a Huffman codeword that gives the delta from the previous run's
value, modulo 128, and either the run length or its *magnitude* (the index of its highest set bit). After a
magnitude, the remaining bits of the length follow. Runs are packed into *blocks*, least significant bit
first, and eight blocks form a *group* with a checksum. The layout is little-endian:

    HEADER
    uint32[codes, 2**width]   a table *entry* for the next `width` bits; the previous value selects the code
    uint32[groups + 1]        the start index of each group, then the stream's length; padded to 8 bytes
    groups of 512 bytes       uint32 checksum, uint32[7] start indices of blocks 1-7, uint8[8, 60] blocks
    uint8[8]                  padding

A block contains the value that precedes it, then its runs. The *preamble* is everything before the groups.
"""

from typing import Any

import numpy as np

from crownhead.jit import INT, cast_to_pointer, cast_to_record, inline, kernel, shift_right, subroutine

HEADER = np.dtype(
    [
        ("checksum", "<u4"),  # covers the preamble
        ("groups", "<u4"),
        ("width", "<u4"),
        ("codes", "<u4"),
    ]
)
HEADER_BYTES = HEADER.itemsize
GROUP_BYTES = 512
BLOCK_BYTES = 60
BLOCKS_PER_GROUP = 8
PADDING_BYTES = 8
FIRST_BLOCK_OFFSET = GROUP_BYTES - BLOCKS_PER_GROUP * BLOCK_BYTES
NO_BLOCK = 0xFFFFFFFF  # the start index of an unused block
VALUE_BITS = 7
MAGNITUDE_BITS = 5
VALUE_MASK = (1 << VALUE_BITS) - 1
MAGNITUDE_MASK = (1 << MAGNITUDE_BITS) - 1
# The fields of an entry, from bit 0: codeword size, magnitude, value delta, and length addend.
MAGNITUDE_SHIFT = 4
DELTA_SHIFT = 9
ADDEND_SHIFT = 16
SIZE_MASK = (1 << MAGNITUDE_SHIFT) - 1
ESCAPE = MAGNITUDE_MASK  # the escape magnitude: the real magnitude and delta follow uncoded
CORRUPT = -1  # returned instead of a value when a checksum fails

_MIXER = 0x2545F4914F6CDD1D
_SALT = 0x1B03738712FAD5C9


@inline
def read_uint32(address: int, index: int) -> int:
    """Return element `index` of a `uint32` array as `int64`, since mixed signedness would yield floats."""
    return int(np.int64(cast_to_pointer(address, np.uint32)[index]))


@inline
def compute_checksum(address: int, size: int, seed: int) -> int:
    """Return the checksum of `size` bytes, excluding the first four, which store it.

    It is a multiplicative hash, because a CRC would slow every probe.
    """
    total = seed
    salt = read_uint32(address, 1) * _SALT
    for index in range(1, size >> 3):
        salt += _SALT
        mixed = (cast_to_pointer(address, np.int64)[index] ^ salt) * _MIXER
        total += mixed ^ shift_right(mixed, 29)
    return int(shift_right(total * _MIXER, 32))


@inline
def locate_sections(stream: int) -> tuple[int, int, int]:
    """Return the address of the group start indices, the address of the first group, and the group count."""
    header = cast_to_record(stream, HEADER)
    group_count = np.int64(header.groups)
    starts = stream + HEADER_BYTES + (4 * np.int64(header.codes) << np.int64(header.width))
    return starts, starts + (group_count + 2 >> 1 << 3), group_count  # type: ignore[return-value]


@inline
def is_group_valid(group: int, start: int) -> bool:
    return compute_checksum(group, GROUP_BYTES, start) == read_uint32(group, 0)


@kernel(INT(INT, INT, INT))
def is_stream_valid(stream: int, size: int, check_groups: int) -> int:
    """Return whether the preamble of a `size`-byte stream is valid, and with `check_groups`, every group."""
    header = cast_to_record(stream, HEADER)
    if size < HEADER_BYTES or header.width > SIZE_MASK:
        return False
    starts, first_group, group_count = locate_sections(stream)
    if first_group + group_count * GROUP_BYTES + PADDING_BYTES != stream + size:
        return False
    if compute_checksum(stream, first_group - stream, 0) != read_uint32(stream, 0):
        return False
    for group in range(group_count if check_groups else 0):
        if not is_group_valid(first_group + group * GROUP_BYTES, read_uint32(starts, group)):
            return False
    return not check_groups or not cast_to_pointer(stream + size - PADDING_BYTES, np.int64)[0]


@inline
def bisect_starts(starts: int, count: int, index: int) -> int:
    """Return the position of the last of `count` ascending start indices that is at most `index`."""
    lower_bound = 0
    while count > 1:
        half = count >> 1
        lower_bound += half if read_uint32(starts, lower_bound + half) <= index else 0
        count -= half
    return lower_bound


@inline
def get_huffman_tables(stream: int) -> tuple[int, int, int]:
    """Return the `code` argument of `decode_run`: the tables' address, width and last code index."""
    header = cast_to_record(stream, HEADER)
    return stream + HEADER_BYTES, np.int64(header.width), np.int64(header.codes) - 1  # type: ignore[return-value]


@inline
def decode_run(code: Any, block: int, bit: int, value: int) -> tuple[int, int, int]:
    """Decode the run at offset `bit` of `block`, given the previous `value`.

    Return the run's value, its length, and the bit offset of the next run.
    """
    entries, width, max_code_index = code
    bits = shift_right(cast_to_pointer(block + (bit >> 3), np.int64)[0], bit & 7)
    entry = read_uint32(entries, min(value, max_code_index) << width | bits & (1 << width) - 1)
    consumed_bits = entry & SIZE_MASK
    magnitude = entry >> MAGNITUDE_SHIFT & MAGNITUDE_MASK
    delta = entry >> DELTA_SHIFT
    if magnitude == ESCAPE:
        magnitude = bits >> consumed_bits & MAGNITUDE_MASK
        delta = bits >> consumed_bits + MAGNITUDE_BITS
        consumed_bits += MAGNITUDE_BITS + VALUE_BITS
    length = (entry >> ADDEND_SHIFT) + (1 << magnitude | bits >> consumed_bits & (1 << magnitude) - 1)
    return value + delta & VALUE_MASK, length, bit + consumed_bits + magnitude


@inline
def get_block_range(starts: int, group_index: int, group: int, block: int) -> tuple[int, int]:
    """Return the start and end indices of `block` in the group at address `group`."""
    end = read_uint32(starts, group_index + 1)
    start = read_uint32(group, block) if block else read_uint32(starts, group_index)
    return start, min(end, read_uint32(group, block + 1)) if block + 1 < BLOCKS_PER_GROUP else end


@subroutine
def decode_values(stream: int, index: int, count: int, output_address: int) -> int:
    """Decode `count` values from `index`, writing them as bytes to `output_address` unless it is 0.

    Return the last value, or `CORRUPT`. The caller must have validated the preamble.
    """
    starts, first_group, group_count = locate_sections(stream)
    code = get_huffman_tables(stream)
    start_index = index
    end_index = index + count
    value = 0
    for group_index in range(bisect_starts(starts, group_count, index), group_count):
        group = first_group + group_index * GROUP_BYTES
        if not is_group_valid(group, read_uint32(starts, group_index)):
            return CORRUPT
        for block in range(bisect_starts(group, BLOCKS_PER_GROUP, index), BLOCKS_PER_GROUP):
            data = group + FIRST_BLOCK_OFFSET + block * BLOCK_BYTES
            run_end, end = get_block_range(starts, group_index, group, block)
            value = read_uint32(data, 0) & VALUE_MASK
            bit = VALUE_BITS
            while run_end < end:
                value, length, bit = decode_run(code, data, bit, value)
                run_end += length
                while output_address and index < min(run_end, end_index):
                    cast_to_pointer(output_address, np.uint8)[index - start_index] = value
                    index += 1
                if run_end >= end_index:
                    return value
    return value
