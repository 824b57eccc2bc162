"""The quantized forward pass of the NNUE, and the per-thread workspace that it runs in.

Nearly half of a search's evaluations repeat a recent position, through a transposition or from the previous
iteration. The workspace therefore has an evaluation cache, small enough to stay in the CPU cache.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from crownhead.evaluation.constants import EVAL_CACHE_BITS
from crownhead.evaluation.nnue.accumulator import get_row_offsets, reindex_feature_weights, update_accumulator
from crownhead.evaluation.nnue.architecture import (
    ACCUMULATOR_SCALE,
    BUCKET_COUNT,
    MAN_SCORE,
    MAX_ACTIVATION,
    PHASE_LIMITS,
    PIECE_TYPE_COUNT,
    SECOND_WIDTH,
    THIRD_WIDTH,
    Layers,
    has_patterns,
    select_bucket,
)
from crownhead.evaluation.nnue.patterns import PATTERN_COUNT, PATTERN_WIDTH, WINDOW_COUNT, sum_patterns
from crownhead.evaluation.nnue.piece_values import PieceValues
from crownhead.jit import INT, cast_to_record, inline, kernel, popcount, shift_right, vectors
from crownhead.rules.bitboard import Grid, Position
from crownhead.rules.hashing import hash_position

type ForwardPass = Callable[[int, int, int, int, int], int]

_MAX_ACCUMULATOR = ACCUMULATOR_SCALE - 1
# Right shifts that rescale a product: accumulator by accumulator, activation by weight, and the output.
_PRODUCT_SHIFT = 6
_WEIGHT_SHIFT = 10
_OUTPUT_SHIFT = 20
_WORD_BITS = 64

# A cache entry is the signed value in the low `_VALUE_BITS`, plus a tag that is folded from the hash key.
_VALUE_BITS = 21
_VALUE_LIMIT = 1 << _VALUE_BITS - 1  # No weights can produce a value of this magnitude.

_select_bucket = inline(select_bucket)


def create_workspace_dtype(width: int, grid: Grid) -> np.dtype[Any]:
    """Return the record that holds one thread's weights, accumulators and evaluation cache."""
    # Without patterns, four unused entries keep the later fields aligned to a cache line.
    pattern_entry_count = WINDOW_COUNT * PATTERN_COUNT if has_patterns(grid) else 4
    return np.dtype(
        [
            ("feature_weights", "i2", (BUCKET_COUNT * get_row_offsets(grid)[-1] * width,)),
            ("second_weights", "i2", (BUCKET_COUNT * width // 2 * SECOND_WIDTH,)),
            ("second_biases", "i4", (BUCKET_COUNT * SECOND_WIDTH,)),
            ("third_weights", "i2", (BUCKET_COUNT * SECOND_WIDTH * THIRD_WIDTH,)),
            ("third_biases", "i4", (BUCKET_COUNT * THIRD_WIDTH,)),
            ("output_weights", "i2", (BUCKET_COUNT * THIRD_WIDTH,)),
            ("patterns", "i2", (pattern_entry_count * PATTERN_WIDTH,)),
            ("mixing_weights", "i2", (BUCKET_COUNT * PATTERN_WIDTH * SECOND_WIDTH,)),
            ("accumulators", "i2", (BUCKET_COUNT * 2 * width,)),
            ("activations", "i2", (max(width // 2, THIRD_WIDTH),)),
            ("eval_cache", "i8", (1 << EVAL_CACHE_BITS,)),
            ("accumulated_pieces", "i8", (BUCKET_COUNT * 2, PIECE_TYPE_COUNT)),
            ("output_biases", "i8", (BUCKET_COUNT,)),
            ("direct_weights", "i2", (BUCKET_COUNT * PATTERN_WIDTH,)),
            ("piece_values", "i8", (2,)),
        ],
        align=True,
    )


def create_workspace_fields(layers: Layers, piece_values: PieceValues, grid: Grid) -> Layers:
    """Return the initial contents of a workspace by field name. Its accumulators hold an empty board."""
    fields = dict(layers)
    fields["feature_weights"] = reindex_feature_weights(fields.pop("first_weights"), grid)
    fields["accumulators"] = np.tile(fields.pop("first_biases"), 2)
    fields["piece_values"] = np.array(piece_values)
    # `vectors.apply_dense_layer` expects the weights of each pair of inputs to be interleaved.
    for name in fields.keys() & {"second_weights", "third_weights", "mixing_weights"}:
        fields[name] = fields[name].reshape(BUCKET_COUNT, -1, 2, fields[name].shape[-1]).swapaxes(2, 3)
    return fields


@functools.cache
def compile_forward_pass(width: int, grid: Grid) -> ForwardPass:
    """Return the kernel that evaluates networks of `width` on `grid`."""
    return kernel(INT(INT, INT, INT, INT, INT))(create_forward_pass(width, grid, width))


def create_forward_pass(width: int, grid: Grid, lanes: int) -> ForwardPass:
    """Return the uncompiled forward pass for `width` and `grid`.

    It updates the accumulator in chunks of `lanes` values, each of which should fit in the vector registers.
    """
    half_width = width // 2
    half_lanes = lanes // 2
    workspace_dtype = create_workspace_dtype(width, grid)
    phase_limits = PHASE_LIMITS[grid]
    black_crowning_row, white_crowning_row = grid.crowning_rows
    bit_width = grid.bit_width
    uses_patterns = has_patterns(grid)
    _, white_men_row, kings_row, _, row_count = get_row_offsets(grid)

    def evaluate_position(workspace_address: int, own: int, opponent: int, kings: int, side: int) -> int:
        workspace = cast_to_record(workspace_address, workspace_dtype)

        # Step 1. Evaluation cache probe. Subtracting another position's tag leaves a value out of range.
        key = hash_position(Position(own, opponent, kings, side))
        cache_index = shift_right(key, 64 - EVAL_CACHE_BITS)
        tag = (key ^ shift_right(key, 32)) << _VALUE_BITS
        value = workspace.eval_cache[cache_index] - tag
        if -_VALUE_LIMIT <= value < _VALUE_LIMIT:
            return int(value)

        # Step 2. Pattern lookup. It comes first, so that the accumulator update hides its memory latency.
        black, white = (opponent, own) if side else (own, opponent)
        kings |= black & black_crowning_row | white & white_crowning_row
        if uses_patterns:
            pattern_sum = sum_patterns(workspace.patterns, own & ~kings, opponent & ~kings, side)

        # Step 3. Accumulator update. Rotating the board reverses its bits, so White's stride is negative.
        bucket = _select_bucket(popcount(own), popcount(opponent), phase_limits)
        accumulator_index = 2 * bucket + side
        start = accumulator_index * width
        previous = workspace.accumulated_pieces[accumulator_index]
        weights = workspace.feature_weights
        stride = -width if side else width
        own_kings = own & kings
        opponent_kings = opponent & kings
        men = black & ~kings
        white_men = white & ~kings
        if kings_row <= _WORD_BITS:  # Both sides' men fit in one word, so one loop updates them.
            men |= white_men << white_men_row
            white_men = 0
        for lane in range(0, width, lanes):
            chunk = vectors.load_lanes(workspace.accumulators, start + lane, lanes)
            offset = (bucket * row_count + side * (kings_row - 1)) * width + lane
            if kings_row > _WORD_BITS:
                white_offset = offset + stride * white_men_row
                chunk = update_accumulator(chunk, weights, previous[3], white_men, white_offset, stride)
            chunk = update_accumulator(chunk, weights, previous[0], men, offset, stride)
            if (previous[1] ^ own_kings) | (previous[2] ^ opponent_kings):
                offset = (bucket * row_count + kings_row + side * (bit_width - 1)) * width + lane
                chunk = update_accumulator(chunk, weights, previous[1], own_kings, offset, stride)
                offset += bit_width * width
                chunk = update_accumulator(chunk, weights, previous[2], opponent_kings, offset, stride)
            vectors.store_lanes(workspace.accumulators, start + lane, chunk)
        previous[0] = men
        previous[1] = own_kings
        previous[2] = opponent_kings
        previous[3] = white_men

        # Step 4. Pairwise multiplication of the accumulator's clamped halves.
        activations = workspace.activations
        for lane in range(0, half_width, half_lanes):
            left = vectors.load_lanes(workspace.accumulators, start + lane, half_lanes)
            right = vectors.load_lanes(workspace.accumulators, start + half_width + lane, half_lanes)
            product = vectors.multiply_clamped(left, right, _MAX_ACCUMULATOR, _PRODUCT_SHIFT)
            vectors.store_lanes(activations, lane, product)

        # Step 5. Dense layers.
        second = vectors.load_lanes(workspace.second_biases, bucket * SECOND_WIDTH, SECOND_WIDTH)
        second = vectors.apply_dense_layer(
            second, activations, half_width, workspace.second_weights, bucket * half_width * SECOND_WIDTH
        )
        output = workspace.output_biases[bucket]
        if uses_patterns:
            pattern_offset = bucket * PATTERN_WIDTH
            direct_weights = vectors.load_lanes(workspace.direct_weights, pattern_offset, PATTERN_WIDTH)
            output += vectors.compute_dot_product(pattern_sum, direct_weights)
            vectors.store_lanes(activations, 0, pattern_sum)
            second = vectors.apply_dense_layer(
                second, activations, PATTERN_WIDTH, workspace.mixing_weights, pattern_offset * SECOND_WIDTH
            )
        vectors.store_lanes(activations, 0, vectors.apply_clipped_relu(second, MAX_ACTIVATION, _WEIGHT_SHIFT))
        third = vectors.load_lanes(workspace.third_biases, bucket * THIRD_WIDTH, THIRD_WIDTH)
        third = vectors.apply_dense_layer(
            third, activations, SECOND_WIDTH, workspace.third_weights, bucket * SECOND_WIDTH * THIRD_WIDTH
        )
        output += vectors.compute_dot_product(
            vectors.apply_clipped_relu(third, MAX_ACTIVATION, _WEIGHT_SHIFT),
            vectors.load_lanes(workspace.output_weights, bucket * THIRD_WIDTH, THIRD_WIDTH),
        )

        # Step 6. Material, plus the output rounded to hundredths of a man.
        man_value = workspace.piece_values[0]
        king_value = workspace.piece_values[1]
        material = man_value * (popcount(own) - popcount(opponent))
        material += (king_value - man_value) * (popcount(own_kings) - popcount(opponent_kings))
        value = material + (MAN_SCORE * output + (1 << _OUTPUT_SHIFT - 1) >> _OUTPUT_SHIFT)
        workspace.eval_cache[cache_index] = tag + value
        return int(value)

    # Numba names its cache files after the qualified name, which must differ for each width and grid.
    evaluate_position.__qualname__ = f"evaluate_{width}_{grid.size}"
    return evaluate_position
