"""512-bit vectors that support `&`, `|`, `^` and `~`. Only kernels can use them.

A vector fills one cache line and has two 256-bit halves. It is a target-independent LLVM vector, which the
compiler splits across the registers of the host CPU.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from crownhead.jit.compiler import subroutine
from crownhead.jit.intrinsics import Definition, call_llvm, intrinsic, literal_intrinsic

VECTOR_BYTES = 64
HALF_BITS = 256
HALF_WORDS = 4
_HALF_BYTES = VECTOR_BYTES // 2
_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_LLVM_VECTOR = ir.VectorType(_I64, 2 * HALF_WORDS)
_LLVM_HALF = ir.VectorType(_I64, HALF_WORDS)
_INT = types.int64


class _Vector512Type(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("vector512")


register_model(_Vector512Type)(
    lambda manager, vector_type: models.PrimitiveModel(manager, vector_type, _LLVM_VECTOR)
)
_VECTOR = _Vector512Type()


def _emit_shuffle(builder: Any, left: Any, right: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(_I32, len(lanes))(lanes))


@intrinsic
def load_vector(_: Any, address: Any) -> Definition:
    """Load the vector at `address`, which must be 8-byte aligned."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], _LLVM_VECTOR.as_pointer()), align=8)

    return _VECTOR(_INT), emit_code


@intrinsic
def store_vector(_: Any, address: Any, vector: Any) -> Definition:
    """Store `vector` at `address`, which must be 8-byte aligned."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.inttoptr(args[0], _LLVM_VECTOR.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.void(_INT, _VECTOR), emit_code


@intrinsic
def broadcast_halves(_: Any, low_word: Any, high_word: Any) -> Definition:
    """Return the vector with `low_word` in each lane of its low half, and `high_word` in the other lanes."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair = ir.VectorType(_I64, 2)(None)
        for lane, word in enumerate(args):
            pair = builder.insert_element(pair, word, _I32(lane))
        return _emit_shuffle(builder, pair, pair, [0] * HALF_WORDS + [1] * HALF_WORDS)

    return _VECTOR(_INT, _INT), emit_code


@intrinsic
def swap_halves(_: Any, vector: Any) -> Definition:
    """Return `vector` with its 256-bit halves swapped."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _emit_shuffle(builder, args[0], args[0], [lane ^ HALF_WORDS for lane in range(2 * HALF_WORDS)])

    return _VECTOR(_VECTOR), emit_code


@intrinsic
def has_set_bits(_: Any, vector: Any) -> Definition:
    """Return whether `vector` is nonzero."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        union = call_llvm(builder, f"llvm.vector.reduce.or.v{2 * HALF_WORDS}i64", _I64, args[0])
        return builder.icmp_unsigned("!=", union, _I64(0))

    return types.boolean(_VECTOR), emit_code


def _define_operator(operators: list[Callable[..., Any]], instruction: str) -> None:
    """Overload the binary `operators` for vectors with the LLVM `instruction`."""

    @intrinsic
    def apply_instruction(_: Any, left: Any, right: Any) -> Definition:
        def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args)

        return _VECTOR(_VECTOR, _VECTOR), emit_code

    def select_implementation(left, right):  # type: ignore[no-untyped-def]
        # Numba requires the two signatures to be equal, and a lambda cannot have annotations.
        return (lambda left, right: apply_instruction(left, right)) if left == right == _VECTOR else None

    for binary_operator in operators:
        overload(binary_operator, jit_options={"forceinline": True})(select_implementation)


_define_operator([operator.and_, operator.iand], "and_")
_define_operator([operator.or_, operator.ior], "or_")
_define_operator([operator.xor, operator.ixor], "xor")
overload(operator.invert, jit_options={"forceinline": True})(
    lambda vector: (lambda vector: vector ^ broadcast_halves(-1, -1)) if vector == _VECTOR else None
)


def _emit_block_swap(builder: Any, low: Any, high: Any, block_bits: int) -> tuple[Any, Any]:
    """Swap each odd-numbered block of `block_bits` bits in `low` with the preceding even block in `high`."""
    if block_bits < 8:  # delta swap
        shift = _LLVM_HALF([block_bits] * HALF_WORDS)
        even_mask = _LLVM_HALF([((1 << 64) - 1) // ((1 << block_bits) + 1)] * HALF_WORDS)
        delta = builder.and_(builder.xor(builder.lshr(low, shift), high), even_mask)
        return builder.xor(low, builder.shl(delta, shift)), builder.xor(high, delta)
    lane_bits = min(block_bits, 64)
    lane_count = HALF_BITS // lane_bits
    block_lanes = block_bits // lane_bits
    lane_vector = ir.VectorType(ir.IntType(lane_bits), lane_count)
    left, right = (builder.bitcast(half, lane_vector) for half in (low, high))
    even_lanes = [
        lane_count + lane - block_lanes if lane & block_lanes else lane for lane in range(lane_count)
    ]
    low = _emit_shuffle(builder, left, right, even_lanes)
    high = _emit_shuffle(builder, left, right, [lane + block_lanes for lane in even_lanes])
    return builder.bitcast(low, _LLVM_HALF), builder.bitcast(high, _LLVM_HALF)


@literal_intrinsic
def _apply_butterfly_stages(_: Any, address: Any, stride: Any, count: Any) -> Definition:
    """Run log2(`count`) stages of a transposition, in registers, on `count` halves `stride` vectors apart."""
    row_stride = stride.literal_value
    row_count = count.literal_value

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = [builder.add(args[0], _I64(row * row_stride * VECTOR_BYTES)) for row in range(row_count)]
        pointers = [builder.inttoptr(row_address, _LLVM_HALF.as_pointer()) for row_address in addresses]
        halves = [builder.load(pointer, align=8) for pointer in pointers]
        for stage in range(row_count.bit_length() - 1):
            distance = 1 << stage
            for row in (row for row in range(row_count) if not row & distance):
                pair = _emit_block_swap(builder, halves[row], halves[row + distance], row_stride * distance)
                halves[row], halves[row + distance] = pair
        for half, pointer in zip(halves, pointers, strict=True):
            builder.store(half, pointer, align=8)
        return context.get_dummy_value()

    return types.void(_INT, stride, count), emit_code


@subroutine
def transpose_bit_matrices(address: int, row_count: int) -> None:
    """Transpose in place the two 256x256 bit matrices formed by the halves of 256 vectors at `address`.

    The vectors from index `row_count` on must be zero.
    """
    for first_row in range(0, row_count, 64):
        start = address + first_row * VECTOR_BYTES
        for group in range(min(8, (row_count - first_row + 7) >> 3)):
            _apply_butterfly_stages(start + 8 * group * VECTOR_BYTES, 1, 8)
            _apply_butterfly_stages(start + 8 * group * VECTOR_BYTES + _HALF_BYTES, 1, 8)
        for half in range(16):
            _apply_butterfly_stages(start + half * _HALF_BYTES, 8, 8)
    for half in range(128):
        _apply_butterfly_stages(address + half * _HALF_BYTES, 64, 4)


@intrinsic
def find_highest_bit(_: Any, bits: Any) -> Definition:
    """Return the index of the highest set bit of a 64-bit word, or -1 if `bits` is zero."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(_I64(63), builder.ctlz(args[0], ir.IntType(1)(0)))

    return _INT(_INT), emit_code
