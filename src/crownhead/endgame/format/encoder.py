"""Encoding of the streams that `codec` decodes.

Runs are passed in *chunks*, each an array of `length << VALUE_BITS | value`.
"""

import heapq
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.endgame.format.codec import (
    ADDEND_SHIFT,
    BLOCK_BYTES,
    BLOCKS_PER_GROUP,
    DELTA_SHIFT,
    ESCAPE,
    FIRST_BLOCK_OFFSET,
    GROUP_BYTES,
    HEADER,
    MAGNITUDE_BITS,
    MAGNITUDE_SHIFT,
    NO_BLOCK,
    PADDING_BYTES,
    VALUE_BITS,
    VALUE_MASK,
    compute_checksum,
)
from crownhead.jit import INT, VOID, cast_to_pointer, get_array_type, inline, kernel
from crownhead.jit.vector512 import find_highest_bit

DONT_CARE = 255  # marks a value that is never probed
MAX_CHUNK_LENGTH = 1 << 24  # in values, so that an encoded run fits in 32 bits
WDL_CODE_COUNT = 3
DISTANCE_CODE_COUNT = 1
Runs = NDArray[np.uint32]
RUNS = get_array_type(np.uint32)

# A run's *class* is its length or, for a long run, `_EXACT_LENGTH_LIMIT` plus its magnitude.
_EXACT_LENGTH_LIMIT = 512
_CLASS_COUNT = _EXACT_LENGTH_LIMIT + (1 << MAGNITUDE_BITS)
_LONGEST_RUN_BITS = 15 + MAGNITUDE_BITS + VALUE_BITS + 24
# A packed codeword has three fields, from high to low: its bits, `_HAS_EXTRA_BITS`, and its size in bits.
_BITS_SHIFT = 8
_HAS_EXTRA_BITS = 128
_SIZE_MASK = 127
_Symbol = tuple[int, int, int]  # value delta, magnitude and length addend


@inline
def choose_run_length(min_length: int, max_length: int) -> int:
    """Return the length in `[min_length, max_length]` with the most trailing zero bits.

    Don't-care values allow a range of lengths, and fewer distinct lengths compress better.
    """
    return int(max_length & -(1 << find_highest_bit(min_length - 1 ^ max_length)))


@kernel(INT(get_array_type(np.uint8), RUNS))
def _find_runs(values: Any, runs: Any) -> int:
    """Write the run-length encoding of `values` to `runs`, and return the run count."""
    count = 0
    start = 0
    last_index = 0
    value = DONT_CARE
    words = cast_to_pointer(np.int64(values.ctypes.data), np.int64)
    index = -1
    while index + 1 < len(values):
        index += 1
        if not index & 7 and index + 8 <= len(values) and words[index >> 3] == -1:  # eight `DONT_CARE` values
            index += 7
            continue
        next_value = np.int64(values[index])
        if next_value == DONT_CARE:
            continue
        if next_value != value and value != DONT_CARE:
            length = choose_run_length(last_index + 1 - start, index - start)
            runs[count] = length << VALUE_BITS | value
            count += 1
            start += length
        value = next_value  # type: ignore[assignment]
        last_index = index
    runs[count] = len(values) - start << VALUE_BITS | (0 if value == DONT_CARE else value)
    return count + 1


@inline
def _get_symbol_index(run: int, previous_value: int, code_count: int) -> int:
    """Return the flat index of `run` in an array indexed by code, value delta and class."""
    length = run >> VALUE_BITS
    delta = run - previous_value & VALUE_MASK
    length_class = length if length < _EXACT_LENGTH_LIMIT else _EXACT_LENGTH_LIMIT + find_highest_bit(length)
    return int((min(previous_value, code_count - 1) << VALUE_BITS | delta) * _CLASS_COUNT + length_class)


@kernel(VOID(RUNS, INT, get_array_type(np.int64)))
def _count_symbols(runs: Any, code_count: int, counts: Any) -> None:
    previous_value = 0
    for index in range(len(runs)):
        run = np.int64(runs[index])
        counts[_get_symbol_index(run, previous_value, code_count)] += 1  # type: ignore[arg-type]
        previous_value = run & VALUE_MASK  # type: ignore[assignment]


@kernel(INT(RUNS, INT, get_array_type(np.int64), INT, RUNS, INT))
def _pack_groups(
    runs: Any, code_count: int, codewords: Any, value_index: int, starts: Any, output_address: int
) -> int:
    """Pack a chunk that starts at `value_index` into zeroed memory, and return the group count."""
    block_count = 0
    data = 0
    bit = 8 * BLOCK_BYTES + 1
    previous_value = 0
    for index in range(len(runs)):
        run = int(np.int64(runs[index]))
        codeword = codewords[_get_symbol_index(run, previous_value, code_count)]
        length = run >> VALUE_BITS
        extra_bit_count = find_highest_bit(length) if codeword & _HAS_EXTRA_BITS else 0
        size = codeword & _SIZE_MASK
        if bit + size + extra_bit_count > 8 * BLOCK_BYTES:
            group = output_address + block_count // BLOCKS_PER_GROUP * GROUP_BYTES
            block = block_count % BLOCKS_PER_GROUP
            if not block:
                starts[block_count // BLOCKS_PER_GROUP] = value_index
            cast_to_pointer(group, np.uint32)[block] = value_index
            data = group + FIRST_BLOCK_OFFSET + block * BLOCK_BYTES
            bit = VALUE_BITS
            block_count += 1
            cast_to_pointer(data, np.uint8)[0] = previous_value
        bits = codeword >> _BITS_SHIFT | (length & (1 << extra_bit_count) - 1) << size
        pending = np.int64(cast_to_pointer(data, np.uint8)[bit >> 3])
        cast_to_pointer(data + (bit >> 3), np.int64)[0] = pending | bits << (bit & 7)
        bit = bit + size + extra_bit_count
        value_index += length
        previous_value = run & VALUE_MASK
    group_count = (block_count + BLOCKS_PER_GROUP - 1) // BLOCKS_PER_GROUP
    for block in range(block_count, group_count * BLOCKS_PER_GROUP):
        cast_to_pointer(output_address + (group_count - 1) * GROUP_BYTES, np.uint32)[
            block % BLOCKS_PER_GROUP
        ] = NO_BLOCK
    for index in range(group_count):
        group = output_address + index * GROUP_BYTES
        cast_to_pointer(group, np.uint32)[0] = compute_checksum(group, GROUP_BYTES, np.int64(starts[index]))  # type: ignore[arg-type]
    return group_count


@kernel(VOID(INT, INT))
def _write_checksum(preamble: int, size: int) -> None:
    cast_to_pointer(preamble, np.uint32)[0] = compute_checksum(preamble, size, 0)


def encode_values(values: NDArray[np.uint8], code_count: int) -> bytes:
    """Return the stream that encodes `values`, which may include `DONT_CARE`."""
    run_buffer = np.empty(min(MAX_CHUNK_LENGTH, len(values)), np.uint32)
    chunks = (values[start : start + MAX_CHUNK_LENGTH] for start in range(0, len(values), MAX_CHUNK_LENGTH))
    return encode_runs([run_buffer[: _find_runs(chunk, run_buffer)].copy() for chunk in chunks], code_count)


def encode_runs(chunks: Sequence[Runs], code_count: int) -> bytes:
    """Return the stream for `chunks`. The previous value selects one of `code_count` Huffman codes."""
    counts = np.zeros((code_count, 1 << VALUE_BITS, _CLASS_COUNT), np.int64)
    for runs in chunks:
        _count_symbols(runs, code_count, counts.ravel())
    codewords = np.empty_like(counts)
    huffman_codes = [_choose_code(*pair) for pair in zip(counts, codewords, strict=True)]
    width = max(1, *(size for code in huffman_codes for _, size in code.values()))
    entries = np.zeros((code_count, 1 << width), "<u4")
    for row, code in zip(entries, huffman_codes, strict=True):
        for (delta, magnitude, addend), (bits, size) in code.items():
            entry = addend << ADDEND_SHIFT | delta << DELTA_SHIFT | magnitude << MAGNITUDE_SHIFT | size
            row[bits :: 1 << size] = entry

    all_starts = []
    groups = []
    value_index = 0
    for runs in chunks:
        max_group_count = (
            len(runs) // (BLOCKS_PER_GROUP * ((8 * BLOCK_BYTES - VALUE_BITS) // _LONGEST_RUN_BITS)) + 2
        )
        starts = np.empty(max_group_count, np.uint32)
        data = np.zeros(max_group_count * GROUP_BYTES, np.uint8)
        count = _pack_groups(runs, code_count, codewords.ravel(), value_index, starts, data.ctypes.data)
        all_starts.append(starts[:count])
        groups.append(data[: count * GROUP_BYTES].tobytes())
        value_index += int((runs >> VALUE_BITS).sum())
    count = sum(map(len, all_starts))
    header = np.array([(0, count, width, code_count)], HEADER).view("<u4")
    ends = np.full(2 - count % 2, value_index, "<u4")
    preamble = np.concatenate([header, entries.ravel(), *all_starts, ends])
    _write_checksum(preamble.ctypes.data, preamble.nbytes)
    return b"".join([preamble.tobytes(), *groups, bytes(PADDING_BYTES)])


def _choose_code(counts: NDArray[np.int64], codewords: NDArray[np.int64]) -> dict[_Symbol, tuple[int, int]]:
    """Return a Huffman code for run `counts`, and fill `codewords`. Both are indexed by delta and class.

    A rare length shares the symbol of its magnitude, and a rare magnitude is escaped. This keeps the decoding
    table small relative to its stream, and every codeword within 15 bits.
    """
    deltas, classes = np.divmod(np.flatnonzero(counts != 0), _CLASS_COUNT)
    occurrences = list(zip(deltas.tolist(), classes.tolist(), counts[deltas, classes].tolist(), strict=True))
    total = sum(count for *_, count in occurrences)
    rare_threshold = max(total // 1000, int(total**0.5) // 2, 2)
    symbols = []
    weights = dict[_Symbol, int]()
    for delta, length, count in occurrences:
        magnitude = length.bit_length() - 1 if length < _EXACT_LENGTH_LIMIT else length - _EXACT_LENGTH_LIMIT
        symbol = (
            (delta, 0, length - 1)
            if length < _EXACT_LENGTH_LIMIT and count > rare_threshold
            else (delta, magnitude, 0)
        )
        symbols.append(symbol)
        weights[symbol] = weights.get(symbol, 0) + count
    weights = {symbol: weight for symbol, weight in weights.items() if weight > rare_threshold}
    escape = 0, ESCAPE, 0
    weights[escape] = max(rare_threshold, total - sum(weights.values()))
    code = _build_huffman_code(weights)
    for (delta, length, _), symbol in zip(occurrences, symbols, strict=True):
        bits, size = code.get(symbol, code[escape])
        if symbol not in code:
            bits = (delta << MAGNITUDE_BITS | symbol[1]) << size | bits
            size = size + MAGNITUDE_BITS + VALUE_BITS
        codewords[delta, length] = bits << _BITS_SHIFT | (0 if symbol[2] else _HAS_EXTRA_BITS) | size
    return code


def _build_huffman_code(weights: dict[_Symbol, int]) -> dict[_Symbol, tuple[int, int]]:
    """Return the codeword of each symbol, as its bits and its size in bits."""
    trees = [(weight, [symbol]) for symbol, weight in weights.items()]
    code = dict.fromkeys(weights, (0, 0))
    heapq.heapify(trees)
    while len(trees) > 1:
        pair = heapq.heappop(trees), heapq.heappop(trees)
        for branch, (_, symbols) in enumerate(pair):
            for symbol in symbols:
                bits, size = code[symbol]
                code[symbol] = bits << 1 | branch, size + 1
        heapq.heappush(trees, (pair[0][0] + pair[1][0], pair[0][1] + pair[1][1]))
    return code
