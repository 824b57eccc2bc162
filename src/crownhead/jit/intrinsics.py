"""Intrinsics for single machine instructions and for pointer casts. Only kernels can call them."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_INT = types.int64

# The result of an intrinsic's typing function: its signature and its code generator.
type Definition = tuple[Any, Callable[..., Any]]


def intrinsic(typing_function: Callable[..., Definition]) -> Callable[..., Any]:
    """Declare an intrinsic. `typing_function` receives the typing context and the argument types."""
    return cast(Callable[..., Any], numba_intrinsic(typing_function))


def literal_intrinsic(typing_function: Callable[..., Definition]) -> Callable[..., Any]:
    """Declare an intrinsic whose constant arguments are typed as literals, which have a `literal_value`."""
    return cast(Callable[..., Any], numba_intrinsic(prefer_literal=True)(typing_function))


def call_llvm(builder: Any, name: str, return_type: Any, *args: Any) -> Any:
    """Emit a call to the LLVM intrinsic `name`."""
    signature = ir.FunctionType(return_type, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


@intrinsic
def popcount(_: Any, bits: Any) -> Definition:
    """Return the number of set bits."""
    return _INT(_INT), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def find_lowest_bit(_: Any, bits: Any) -> Definition:
    """Return the index of the lowest set bit. `bits` must be nonzero."""
    return _INT(_INT), lambda context, builder, signature, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def find_highest_bit(_: Any, bits: Any) -> Definition:
    """Return the index of the highest set bit. `bits` must be nonzero."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.xor(builder.ctlz(args[0], ir.IntType(1)(1)), args[0].type(63))

    return _INT(_INT), emit_code


@intrinsic
def shift_right(_: Any, bits: Any, count: Any) -> Definition:
    """Return the logical right shift of `bits`. The `>>` operator is an arithmetic shift."""
    return _INT(_INT, _INT), lambda context, builder, signature, args: builder.lshr(*args)


@intrinsic
def rotate_left(_: Any, bits: Any, count: Any) -> Definition:
    """Rotate a 64-bit word left. A negative `count` rotates right."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call_llvm(builder, "llvm.fshl.i64", _I64, args[0], args[0], args[1])

    return _INT(_INT, _INT), emit_code


@intrinsic
def load_flag(_: Any, address: Any) -> Definition:
    """Atomically load an `int64` that another thread writes. A plain load could be hoisted out of a loop."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(builder.inttoptr(args[0], _I64.as_pointer()), "monotonic", 8)

    return _INT(_INT), emit_code


@intrinsic
def prefetch(_: Any, address: Any) -> Definition:
    """Prefetch the cache line at `address`."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _I32(0), _I32(3), _I32(1))
        return context.get_dummy_value()

    return types.void(_INT), emit_code


@intrinsic
def call_address(_: Any, address: Any, arg0: Any, arg1: Any, arg2: Any, arg3: Any, arg4: Any) -> Definition:
    """Call the C function of five integers at `address`. A new callee does not recompile the caller."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        function = builder.inttoptr(args[0], ir.FunctionType(_I64, [_I64] * 5).as_pointer())
        return builder.call(function, args[1:])

    return _INT(*[_INT] * 6), emit_code


def _emit_cast(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.inttoptr(args[0], context.get_value_type(signature.return_type))


@intrinsic
def cast_to_pointer(_: Any, address: Any, scalar_type: Any) -> Definition:
    """Cast `address` to an indexable pointer, as in `cast_to_pointer(address, np.uint8)[index]`."""
    return types.CPointer(scalar_type.instance_type)(_INT, scalar_type), _emit_cast


@intrinsic
def cast_to_record(_: Any, address: Any, dtype: Any) -> Definition:
    """Return the NumPy record of `dtype` at `address`. Passing a record from Python instead costs 3 µs."""
    return dtype.dtype(_INT, dtype), _emit_cast
