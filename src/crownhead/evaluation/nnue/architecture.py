"""The layers, buckets and quantization scales of the NNUE, which inference and training share.

    features -> accumulator (`width`) -> pairwise product of its halves -> 16 -> 32 -> 1, plus material

The features are own men, opposing men, own kings and opposing kings on each square, from the perspective of
the side to move. The piece counts select one of 18 buckets, each with its own weights in every layer, which
adds capacity without adding computation. On the 10x10 board, `patterns` of men also feed the 16-unit layer
and the output.

In English checkers a width of 256 is about 20 Elo stronger than 128 or 512. On the 10x10 board, patterns make
128 as strong as 256. Buckets by king count, or by total piece count alone, are no stronger than these.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.evaluation.nnue.patterns import PATTERN_COUNT, PATTERN_WIDTH, WINDOW_COUNT
from crownhead.rules.bitboard import EIGHT, TEN, Grid

Layers = Mapping[str, NDArray[Any]]

WIDTHS = (64, 128, 256, 512)
SECOND_WIDTH = 16
THIRD_WIDTH = 32
PIECE_TYPE_COUNT = 4

BUCKETS_PER_PHASE = 3  # The side to move has fewer, equally many, or more pieces.
BUCKET_COUNT = 6 * BUCKETS_PER_PHASE
# The maximum piece count of each game phase except the last.
PHASE_LIMITS = {EIGHT: (5, 6, 8, 12, 16), TEN: (6, 10, 15, 22, 30)}

MAN_SCORE = 100  # The score that an output of 1.0 represents.
# Fixed-point scales: the integers that represent 1.0.
ACCUMULATOR_SCALE = 256  # Also the scale of the pattern embeddings.
ACTIVATION_SCALE = 1024
WEIGHT_SCALE = 1024  # For the weights after the first layer.
MAX_ACTIVATION = 8 * ACTIVATION_SCALE


def has_patterns(grid: Grid) -> bool:
    return grid is TEN


def select_bucket(own_count: Any, opponent_count: Any, phase_limits: tuple[int, ...]) -> Any:
    """Return the bucket index for two piece counts, which may be integers or arrays."""
    phase = 0
    for limit in phase_limits:
        phase += (own_count + opponent_count > limit) * 1
    return BUCKETS_PER_PHASE * phase + (own_count >= opponent_count) * 1 + (own_count > opponent_count) * 1


def get_layer_shapes(width: int, grid: Grid) -> dict[str, tuple[tuple[int, ...], type]]:
    """Return the shape and dtype of each array of a network, by its name in a network file."""
    shapes: dict[str, tuple[tuple[int, ...], type]] = {
        "first_weights": ((BUCKET_COUNT, PIECE_TYPE_COUNT * len(grid.squares), width), np.int16),
        "first_biases": ((BUCKET_COUNT, width), np.int16),
        "second_weights": ((BUCKET_COUNT, width // 2, SECOND_WIDTH), np.int16),
        "second_biases": ((BUCKET_COUNT, SECOND_WIDTH), np.int32),
        "third_weights": ((BUCKET_COUNT, SECOND_WIDTH, THIRD_WIDTH), np.int16),
        "third_biases": ((BUCKET_COUNT, THIRD_WIDTH), np.int32),
        "output_weights": ((BUCKET_COUNT, THIRD_WIDTH), np.int16),
        "output_biases": ((BUCKET_COUNT,), np.int32),
    }
    if has_patterns(grid):
        shapes["patterns"] = (WINDOW_COUNT, PATTERN_COUNT, PATTERN_WIDTH), np.int16
        shapes["mixing_weights"] = (BUCKET_COUNT, PATTERN_WIDTH, SECOND_WIDTH), np.int16
        shapes["direct_weights"] = (BUCKET_COUNT, PATTERN_WIDTH), np.int16
    return shapes
