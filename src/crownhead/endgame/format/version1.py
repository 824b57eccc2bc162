"""Probing of format version 1, which has one file for each piece count.

A table has a `TABLE_RECORD_V1`, and its index is ordered by the mover's men, the opponent's men, the mover's
kings and the opponent's kings. A stream is a sequence of runs, each a Huffman-coded *symbol* followed by the
run length without its highest set bit. The symbol encodes the delta from the previous run's value, modulo
128, and the index of that bit. The layout is:

    HEADER
    uint16[codes, 2**width]   for the next `width` bits: symbol << 4 | codeword size
    uint32[blocks + 1]        the start index of each block, then the stream's length
    uint8[blocks, 64]         the value that precedes the block, then its runs
    uint8[8]                  padding
"""

import numpy as np

from crownhead.endgame.format.codec import VALUE_MASK, bisect_starts, read_uint32
from crownhead.endgame.format.index import rank_square_set
from crownhead.endgame.format.records import TABLE_RECORD_V1
from crownhead.jit import cast_to_pointer, cast_to_record, shift_right, subroutine

_HEADER = np.dtype(
    [
        ("blocks", "<u4"),
        ("width", "<u2"),
        ("code_mask", "<u2"),  # the bits of the previous value that select the Huffman code
    ]
)
_HEADER_BYTES = _HEADER.itemsize
_BLOCK_BYTES = 64
_SYMBOL_BITS = 12
_ESCAPE = (1 << _SYMBOL_BITS) - 1  # the escape symbol: a rare symbol follows it uncoded


@subroutine
def read_version_1(address: int, own: int, opponent: int, kings: int, side: int, is_distance: int) -> int:
    """Return a position's stored WDL or distance from the table whose record is at `address`."""
    table = cast_to_record(address, TABLE_RECORD_V1)
    index = (
        table.origin
        + table.strides[0] * rank_square_set(own & ~kings, side)
        + table.strides[1] * rank_square_set(opponent & ~kings, 1 - side)
        + table.strides[2] * rank_square_set(own & kings, side)
        + table.strides[3] * rank_square_set(opponent & kings, 1 - side)
    )
    stream = address + (table.distance_offset if is_distance else table.wdl_offset)
    header = cast_to_record(stream, _HEADER)
    block_count = read_uint32(stream, 0)
    width = int(np.int64(header.width))
    code_mask = int(np.int64(header.code_mask))
    codes = cast_to_pointer(stream + _HEADER_BYTES, np.uint16)
    starts = stream + _HEADER_BYTES + (2 * code_mask + 2 << width)
    block = bisect_starts(starts, block_count, index)
    data = starts + 4 * block_count + 4 + _BLOCK_BYTES * block
    run_end = read_uint32(starts, block)
    value = int(np.int64(cast_to_pointer(data, np.uint8)[0]))
    bit = 8
    while run_end <= index:
        bits = shift_right(cast_to_pointer(data + (bit >> 3), np.int64)[0], bit & 7)
        entry = int(np.int64(codes[(value & code_mask) << width | bits & (1 << width) - 1]))
        symbol = entry >> 4
        consumed_bits = entry & 15
        if symbol == _ESCAPE:
            symbol = bits >> consumed_bits & _ESCAPE
            consumed_bits += _SYMBOL_BITS
        magnitude = symbol & 31
        value = value + (symbol >> 5) & VALUE_MASK
        run_end += 1 << magnitude | bits >> consumed_bits & (1 << magnitude) - 1
        bit += consumed_bits + magnitude
    return value
