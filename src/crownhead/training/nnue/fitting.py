"""Fitting the network in floating point with JAX, and quantizing it for the engine."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.evaluation.nnue.architecture import (
    ACCUMULATOR_SCALE,
    ACTIVATION_SCALE,
    BUCKET_COUNT,
    MAN_SCORE,
    MAX_ACTIVATION,
    PIECE_TYPE_COUNT,
    SECOND_WIDTH,
    THIRD_WIDTH,
    WEIGHT_SCALE,
    get_layer_shapes,
    has_patterns,
)
from crownhead.evaluation.nnue.network import Network
from crownhead.evaluation.nnue.patterns import (
    PATTERN_COUNT,
    PATTERN_WIDTH,
    WINDOW_COUNT,
    compute_index_multipliers,
)
from crownhead.evaluation.nnue.piece_values import PieceValues
from crownhead.extras import import_extra
from crownhead.rules.bitboard import EIGHT, TEN, Grid
from crownhead.rules.ruleset import Rules
from crownhead.training.nnue.example_stream import BLOCK_SIZE, Block, compute_buckets
from crownhead.training.nnue.labels import Examples, convert_lead_to_label

jax = import_extra("jax", "train")
optax = import_extra("optax", "train")
jnp = jax.numpy

# The keys are stored in `unrounded.npz`. `LAYER_by_expert` holds the per-bucket offsets from `LAYER`.
Parameters = dict[str, NDArray[np.float32]]

BATCH_SIZE = 4096
_STEPS_PER_CALL = 32
_MAX_WEIGHT = 3.9
_MAX_ACCUMULATOR = np.iinfo(np.int16).max / ACCUMULATOR_SCALE
_BUCKET_RATE_FACTOR = 0.25  # A bucket sees few examples, so it would overfit at the full learning rate.
_OUTPUT_PENALTY = 3e-4  # An L2 penalty on the output, so that material decides where the labels saturate.
# Pattern gradients are sparse, so they use Adam, with a large epsilon that damps rarely seen entries.
_PATTERN_RATE_FACTOR = 0.25
_PATTERN_EPSILON = 3e-6
_BIAS_SCALE = ACTIVATION_SCALE * WEIGHT_SCALE
_PATTERN_WEIGHT_SCALE = _BIAS_SCALE // ACCUMULATOR_SCALE


def init_parameters(width: int, rng: np.random.Generator, grid: Grid) -> Parameters:
    """Return random parameters. Each layer is factorized into a shared matrix and an offset per bucket."""
    half_width = width // 2
    feature_count = PIECE_TYPE_COUNT * len(grid.squares)
    parameters = {
        "first": rng.normal(0, 0.1, (feature_count, width)),
        "first_by_expert": np.zeros((BUCKET_COUNT, feature_count, width)),
        "first_biases": np.full(BUCKET_COUNT * width, 0.4),
        "second": rng.normal(0, half_width**-0.5, (half_width, SECOND_WIDTH)),
        "second_by_expert": np.zeros((BUCKET_COUNT, half_width, SECOND_WIDTH)),
        "second_biases": np.full(BUCKET_COUNT * SECOND_WIDTH, 0.2),
        "third": rng.normal(0, SECOND_WIDTH**-0.5, (SECOND_WIDTH, THIRD_WIDTH)),
        "third_by_expert": np.zeros((BUCKET_COUNT, SECOND_WIDTH, THIRD_WIDTH)),
        "third_biases": np.full(BUCKET_COUNT * THIRD_WIDTH, 0.1),
        "output": np.tile(rng.normal(0, 0.05, THIRD_WIDTH), BUCKET_COUNT),
        "output_biases": np.zeros(BUCKET_COUNT),
    }
    if has_patterns(grid):
        # A pattern has a similar value in every window, so its embedding is factorized in the same way.
        parameters["patterns"] = np.zeros((PATTERN_COUNT, PATTERN_WIDTH))
        parameters["patterns_by_window"] = np.zeros((WINDOW_COUNT, PATTERN_COUNT, PATTERN_WIDTH))
        parameters["mixing"] = np.tile(rng.normal(0, 0.5, PATTERN_WIDTH * SECOND_WIDTH), BUCKET_COUNT)
        parameters["direct"] = np.tile(rng.normal(0, 0.5, PATTERN_WIDTH), BUCKET_COUNT)
    return {name: values.astype(np.float32) for name, values in parameters.items()}


def _infer_grid(parameters: Any) -> Grid:
    feature_count = len(parameters["first"])
    return next(grid for grid in (EIGHT, TEN) if feature_count == PIECE_TYPE_COUNT * len(grid.squares))


def _compute_weights(parameters: Any, layer: str, bucket: Any = ...) -> Any:
    """Return the shared matrix of `layer` plus the offset of `bucket`, or of every bucket by default."""
    # The limit keeps a full board from overflowing a 16-bit accumulator.
    max_piece_count = 2 * _infer_grid(parameters).max_pieces
    limit = min(_MAX_WEIGHT, (_MAX_ACCUMULATOR - _MAX_WEIGHT - 1) / max_piece_count)
    offsets = jnp.asarray(parameters[f"{layer}_by_expert"])[bucket]
    return jnp.clip(parameters[layer] + offsets, -limit, limit)


def _sum_patterns(parameters: Any, features: Any) -> Any:
    multipliers = compute_index_multipliers().astype(np.float32)
    men_features = features[:, : 2 * len(multipliers)]
    # A GPU's default matrix precision is too low to represent the pattern indices exactly.
    indices = jnp.dot(men_features, np.vstack([multipliers, 2 * multipliers]), precision="highest")
    embeddings = (parameters["patterns"] + parameters["patterns_by_window"]).reshape(-1, PATTERN_WIDTH)
    return embeddings[indices.astype(jnp.int32) + PATTERN_COUNT * np.arange(WINDOW_COUNT)].sum(1)


def compute_predictions(
    parameters: Any, examples: Any, bucket: Any, piece_values: PieceValues
) -> tuple[Any, Any]:
    """Return the network's output and the material balance, in men, as `nnue.inference` computes them."""

    def get_bucket_vector(name: str) -> Any:
        return jnp.asarray(parameters[name]).reshape(BUCKET_COUNT, -1)[bucket]

    def apply_layer(layer: str, inputs: Any) -> Any:
        return inputs @ _compute_weights(parameters, layer, bucket) + get_bucket_vector(f"{layer}_biases")

    mask_shape = len(examples), PIECE_TYPE_COUNT, -1
    masks = examples[:, :-1].reshape(mask_shape)
    bits = (masks[..., None] >> jnp.arange(32, dtype=jnp.uint32) & 1).reshape(mask_shape)
    square_count = len(_infer_grid(parameters).squares)
    features = bits[..., :square_count].reshape(len(examples), -1).astype(jnp.float32)
    accumulator = apply_layer("first", features)
    left, right = jnp.split(jnp.clip(accumulator, 0, 1 - 1 / ACCUMULATOR_SCALE), 2, axis=1)
    second = apply_layer("second", left * right)
    output = get_bucket_vector("output_biases")
    if "patterns" in parameters:
        pattern_sum = _sum_patterns(parameters, features)
        second += pattern_sum @ get_bucket_vector("mixing").reshape(-1, SECOND_WIDTH)
        output += pattern_sum @ get_bucket_vector("direct")
    max_activation = MAX_ACTIVATION / ACTIVATION_SCALE
    third = jnp.clip(apply_layer("third", jnp.clip(second, 0, max_activation)), 0, max_activation)
    piece_counts = jax.lax.population_count(masks).sum(2).astype(jnp.float32)
    man, king = piece_values
    material = piece_counts @ jnp.array([man, -man, king, -king]) / MAN_SCORE
    return third @ get_bucket_vector("output") + output, material


def _compute_losses(
    parameters: Any, examples: Any, bucket: Any, piece_values: PieceValues
) -> tuple[Any, Any]:
    """Return each example's regularized loss, and its squared error alone."""
    positional, material = compute_predictions(parameters, examples, bucket, piece_values)
    labels = jax.lax.bitcast_convert_type(examples[:, -1], jnp.float32)
    errors = (convert_lead_to_label(positional + material, jnp) - labels) ** 2
    return errors + _OUTPUT_PENALTY * positional**2, errors


def compute_mean_error(parameters: Parameters, examples: Examples, piece_values: PieceValues) -> float:
    """Return the mean squared error of the predicted labels."""
    # Every bucket evaluates every example, because JAX would recompile for each new array shape.
    errors = [
        jax.jit(_compute_losses)(parameters, examples, bucket, piece_values)[1]
        for bucket in range(BUCKET_COUNT)
    ]
    return float(np.choose(compute_buckets(examples, _infer_grid(parameters)), errors).mean())


def _create_optimizer(parameters: Parameters, step_count: int, learning_rate: float) -> Any:
    """Return Muon for the layers and Adam for the patterns, with linear warmup and linear decay to 0."""
    warmup_steps = step_count // 50
    schedule = optax.join_schedules(
        [
            optax.linear_schedule(0, learning_rate, warmup_steps),
            optax.linear_schedule(learning_rate, 0, step_count - warmup_steps),
        ],
        [warmup_steps],
    )
    layer_optimizer = optax.contrib.muon(schedule, weight_decay=0.01, consistent_rms=0.2)
    pattern_optimizer = optax.chain(
        optax.adam(schedule, eps=_PATTERN_EPSILON), optax.scale(_PATTERN_RATE_FACTOR)
    )
    is_pattern = {name: name.startswith("patterns") for name in parameters}
    is_bucket_offset = {name: name.endswith("_by_expert") for name in parameters}
    return optax.chain(
        optax.multi_transform({False: layer_optimizer, True: pattern_optimizer}, is_pattern),
        optax.masked(optax.scale(_BUCKET_RATE_FACTOR), is_bucket_offset),
    )


def fit_parameters(
    parameters: Parameters,
    blocks: Iterator[Block],
    step_count: int,
    learning_rate: float,
    piece_values: PieceValues,
    on_progress: Callable[[float], None],
) -> Parameters:
    """Return `parameters` after about `step_count` steps. `on_progress` receives the fraction completed."""
    call_count = -(-step_count // _STEPS_PER_CALL)
    optimizer = _create_optimizer(parameters, call_count * _STEPS_PER_CALL, learning_rate)

    def compute_batch_loss(current: Any, batch: Any) -> Any:
        return jax.vmap(_compute_losses, (None, 0, 0, None))(current, *batch, piece_values)[0].mean()

    def run_step(state: Any, batch: Any) -> tuple[Any, None]:
        current, optimizer_state = state
        gradients = jax.grad(compute_batch_loss)(current, batch)
        updates, optimizer_state = optimizer.update(gradients, optimizer_state, current)
        updated = optax.apply_updates(current, updates)
        clipped = jax.tree.map(lambda values: jnp.clip(values, -_MAX_WEIGHT, _MAX_WEIGHT), updated)
        return (clipped, optimizer_state), None

    run_steps = jax.jit(lambda state, batches: jax.lax.scan(run_step, state, batches)[0])
    state = parameters, optimizer.init(parameters)
    shape = _STEPS_PER_CALL, BATCH_SIZE // BLOCK_SIZE
    for call_index in range(call_count):
        examples, buckets = zip(*itertools.islice(blocks, math.prod(shape)), strict=True)
        batches = np.reshape(examples, (*shape, BLOCK_SIZE, -1)), np.reshape(buckets, shape)
        state = jax.block_until_ready(run_steps(state, batches))
        on_progress((call_index + 1) / call_count)
    return {name: np.asarray(values) for name, values in state[0].items()}


def quantize_parameters(parameters: Parameters, rules: Rules) -> Network:
    """Return the integer network nearest to `parameters`."""
    scaled = {
        "first_weights": _compute_weights(parameters, "first") * ACCUMULATOR_SCALE,
        "first_biases": parameters["first_biases"] * ACCUMULATOR_SCALE,
        "output_weights": parameters["output"] * WEIGHT_SCALE,
        "output_biases": parameters["output_biases"] * _BIAS_SCALE,
    }
    for layer in ("second", "third"):
        scaled[f"{layer}_weights"] = _compute_weights(parameters, layer) * WEIGHT_SCALE
        # Adding half a unit makes the kernel's right shift round to the nearest integer.
        scaled[f"{layer}_biases"] = parameters[f"{layer}_biases"] * _BIAS_SCALE + WEIGHT_SCALE // 2
    if "patterns" in parameters:
        scaled["patterns"] = (parameters["patterns"] + parameters["patterns_by_window"]) * ACCUMULATOR_SCALE
        for layer in ("mixing", "direct"):
            scaled[f"{layer}_weights"] = parameters[layer] * _PATTERN_WEIGHT_SCALE
    shapes = get_layer_shapes(parameters["first"].shape[1], rules.grid).items()
    return Network(
        {name: np.rint(scaled[name]).reshape(shape).astype(dtype) for name, (shape, dtype) in shapes},
        rules.name,
    )


def dequantize_network(network: Network) -> Parameters:
    """Invert `quantize_parameters`, so that training can continue from any network."""
    layers = network.layers
    parameters = {
        "first_biases": layers["first_biases"].ravel() / ACCUMULATOR_SCALE,
        "output": layers["output_weights"].ravel() / WEIGHT_SCALE,
        "output_biases": layers["output_biases"] / _BIAS_SCALE,
    }
    for layer in ("second", "third"):
        parameters[f"{layer}_biases"] = (layers[f"{layer}_biases"].ravel() - WEIGHT_SCALE // 2) / _BIAS_SCALE
    for layer, scale in (("first", ACCUMULATOR_SCALE), ("second", WEIGHT_SCALE), ("third", WEIGHT_SCALE)):
        weights = layers[f"{layer}_weights"] / scale
        parameters[layer] = weights.mean(0)
        parameters[f"{layer}_by_expert"] = weights - weights.mean(0)
    if "patterns" in layers:
        embeddings = layers["patterns"] / ACCUMULATOR_SCALE
        parameters["patterns"] = embeddings.mean(0)
        parameters["patterns_by_window"] = embeddings - embeddings.mean(0)
        for layer in ("mixing", "direct"):
            parameters[layer] = layers[f"{layer}_weights"].ravel() / _PATTERN_WEIGHT_SCALE
    return {name: values.astype(np.float32) for name, values in parameters.items()}
