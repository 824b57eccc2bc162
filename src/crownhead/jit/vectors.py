"""SIMD vectors of 16-bit and 32-bit integers, for NNUE inference. Only kernels can use them.

They are target-independent LLVM vectors of any length, which the compiler splits across the target's
registers: SSE, AVX2, AVX-512 or NEON. A lane count must be a compile-time constant.
"""

import contextvars
import itertools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from crownhead.jit.intrinsics import Definition, call_llvm, intrinsic, literal_intrinsic

IS_WEBASSEMBLY_TARGET = contextvars.ContextVar("is_webassembly_target", default=False)
_I16 = ir.IntType(16)
_I32 = ir.IntType(32)
_INT = types.int64
_PARTIAL_SUM_LANES = 64


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lane_bits: int, lane_count: int) -> None:
        self.lane_count = lane_count
        self.llvm_type = ir.VectorType(ir.IntType(lane_bits), lane_count)
        super().__init__(f"vector{lane_count}xi{lane_bits}")


register_model(_VectorType)(
    lambda manager, vector_type: models.PrimitiveModel(manager, vector_type, vector_type.llvm_type)
)


def _emit_element_pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [index])


def _emit_load(builder: Any, pointer: Any, llvm_type: Any) -> Any:
    return builder.load(builder.bitcast(pointer, llvm_type.as_pointer()), align=2)


def _select_lanes(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(lanes))(list(lanes)))


def _concatenate_vectors(builder: Any, vectors: list[Any]) -> Any:
    while len(vectors) > 1:
        lanes = list(range(2 * vectors[0].type.count))
        mask = ir.VectorType(_I32, len(lanes))(lanes)
        vectors = [builder.shuffle_vector(*pair, mask) for pair in itertools.batched(vectors, 2, strict=True)]
    return vectors[0]


def _broadcast_like(vector: Any, value: int) -> Any:
    return vector.type([value] * vector.type.count)


def _clamp_lanes(builder: Any, vector: Any, maximum: int) -> Any:
    for comparison, bound in ((">", _broadcast_like(vector, 0)), ("<", _broadcast_like(vector, maximum))):
        vector = builder.select(builder.icmp_signed(comparison, vector, bound), vector, bound)
    return vector


def _multiply_add_pairs(builder: Any, left: Any, right: Any) -> Any:
    """Multiply int16 lanes and add adjacent products, in the IR pattern that compiles to `pmaddwd`."""
    lane_count = left.type.count
    if IS_WEBASSEMBLY_TARGET.get():  # LLVM's WebAssembly backend does not recognize that pattern
        operand_pairs = [
            [_select_lanes(builder, operand, range(start, start + 8)) for operand in (left, right)]
            for start in range(0, lane_count, 8)
        ]
        sums = [call_llvm(builder, "llvm.wasm.dot", ir.VectorType(_I32, 4), *pair) for pair in operand_pairs]
        return _concatenate_vectors(builder, sums)
    wide_type = ir.VectorType(_I32, lane_count)
    products = builder.mul(builder.sext(left, wide_type), builder.sext(right, wide_type))
    return builder.add(*(_select_lanes(builder, products, range(start, lane_count, 2)) for start in (0, 1)))


@literal_intrinsic
def load_lanes(_: Any, array: Any, index: Any, lanes: Any) -> Definition:
    """Load `array[index : index + lanes]`. `lanes` is a constant, or a vector whose lane count is used."""
    lane_count = lanes.lane_count if isinstance(lanes, _VectorType) else lanes.literal_value
    vector_type = _VectorType(array.dtype.bitwidth, lane_count)

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_load(
            builder, _emit_element_pointer(context, builder, array, *args[:2]), vector_type.llvm_type
        )

    return vector_type(array, _INT, lanes), emit_code


@literal_intrinsic
def create_zeros(_: Any, lane_count: Any) -> Definition:
    """Return a vector of `lane_count` int16 zeros."""
    vector_type = _VectorType(16, lane_count.literal_value)
    return vector_type(lane_count), lambda context, builder, signature, args: vector_type.llvm_type(None)


@intrinsic
def store_lanes(_: Any, array: Any, index: Any, vector: Any) -> Definition:
    """Store `vector` in `array`, starting at `index`."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _emit_element_pointer(context, builder, array, *args[:2])
        builder.store(args[2], builder.bitcast(pointer, vector.llvm_type.as_pointer()), align=2)
        return context.get_dummy_value()

    return types.void(array, _INT, vector), emit_code


@intrinsic
def add_lanes(_: Any, left: Any, right: Any) -> Definition:
    """Return the lane-wise sum `left + right`."""
    return left(left, right), lambda context, builder, signature, args: builder.add(*args)


@intrinsic
def subtract_lanes(_: Any, left: Any, right: Any) -> Definition:
    """Return the lane-wise difference `left - right`."""
    return left(left, right), lambda context, builder, signature, args: builder.sub(*args)


@literal_intrinsic
def multiply_clamped(_: Any, left: Any, right: Any, maximum: Any, shift: Any) -> Definition:
    """Clamp both int16 vectors to [0, `maximum`], multiply them, and shift right. `maximum` is below 256."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        products = builder.mul(*(_clamp_lanes(builder, vector, maximum.literal_value) for vector in args[:2]))
        return builder.lshr(products, _broadcast_like(products, shift.literal_value))

    return left(left, right, maximum, shift), emit_code


@literal_intrinsic
def apply_clipped_relu(_: Any, vector: Any, maximum: Any, shift: Any) -> Definition:
    """Shift int32 lanes right by `shift`, clamp them to [0, `maximum`], and truncate them to int16."""
    result_type = _VectorType(16, vector.lane_count)

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shifted = builder.ashr(args[0], _broadcast_like(args[0], shift.literal_value))
        return builder.trunc(_clamp_lanes(builder, shifted, maximum.literal_value), result_type.llvm_type)

    return result_type(vector, maximum, shift), emit_code


@literal_intrinsic
def apply_dense_layer(
    _: Any, biases: Any, inputs: Any, input_count: Any, weights: Any, weight_offset: Any
) -> Definition:
    """Return the int32 `biases` plus the product of `input_count` int16 `inputs` and a weight matrix.

    The matrix starts at `weights[weight_offset]`. Its layout is [input pair][output][2], which avoids
    horizontal sums.
    """
    # A single sum would stall on the multiplier's latency at every input pair, so the loop keeps 64 lanes of
    # independent partial sums. WebAssembly's registers hold half as many.
    lane_count = _PARTIAL_SUM_LANES // 2 if IS_WEBASSEMBLY_TARGET.get() else _PARTIAL_SUM_LANES
    output_count = biases.lane_count
    pairs_per_step = lane_count // output_count
    step_count = input_count.literal_value // 2 // pairs_per_step
    block_type = ir.VectorType(_I16, 2 * lane_count)

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first_input = _emit_element_pointer(context, builder, inputs, args[1], _I32(0))
        first_weight = _emit_element_pointer(context, builder, weights, args[3], args[4])
        # The fence makes LLVM load each pair from memory, not shuffle it out of the vector just stored.
        builder.fence("seq_cst", "singlethread")
        sums_pointer = cgutils.alloca_once_value(builder, ir.VectorType(_I32, lane_count)(None))

        def emit_step(step: Any) -> None:
            input_pointer, weight_pointer = (
                builder.gep(base, [builder.mul(step, _I32(stride))], inbounds=True)
                for base, stride in ((first_input, 2 * pairs_per_step), (first_weight, 2 * lane_count))
            )
            broadcast_pairs = []
            for pair_index in range(pairs_per_step):
                pair_pointer = builder.gep(input_pointer, [_I32(2 * pair_index)], inbounds=True)
                pair = _emit_load(builder, pair_pointer, ir.VectorType(_I32, 1))
                broadcast_pairs.append(_select_lanes(builder, pair, [0] * output_count))
            input_block = builder.bitcast(_concatenate_vectors(builder, broadcast_pairs), block_type)
            weight_block = _emit_load(builder, weight_pointer, block_type)
            products = _multiply_add_pairs(builder, input_block, weight_block)
            builder.store(builder.add(builder.load(sums_pointer), products), sums_pointer)

        if IS_WEBASSEMBLY_TARGET.get():  # in unrolled code, browsers schedule all loads first and spill them
            with cgutils.for_range(builder, _I32(step_count), intp=_I32) as loop:
                emit_step(loop.index)
        else:
            for step in range(step_count):
                emit_step(_I32(step))
        partial_sums = builder.load(sums_pointer)
        outputs = args[0]
        for start in range(0, lane_count, output_count):
            lanes = range(start, start + output_count)
            outputs = builder.add(outputs, _select_lanes(builder, partial_sums, lanes))
        return outputs

    return biases(biases, inputs, input_count, weights, _INT), emit_code


@intrinsic
def compute_dot_product(_: Any, left: Any, right: Any) -> Definition:
    """Return the dot product of two int16 vectors."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair_sums = _multiply_add_pairs(builder, *args)
        total = call_llvm(builder, f"llvm.vector.reduce.add.v{left.lane_count // 2}i32", _I32, pair_sums)
        return builder.sext(total, ir.IntType(64))

    return _INT(left, right), emit_code
