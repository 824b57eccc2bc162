"""Atomic read-modify-write operations on an `int64` that threads share. Only kernels can call them."""

from typing import Any

from llvmlite import ir
from numba import types

from crownhead.jit.intrinsics import Definition, intrinsic


@intrinsic
def compare_and_swap(_: Any, address: Any, expected: Any, replacement: Any) -> Definition:
    """Store `replacement` at `address` if that holds `expected`. Return the value that it held."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], ir.IntType(64).as_pointer())
        return builder.extract_value(builder.cmpxchg(pointer, args[1], args[2], "seq_cst"), 0)

    return types.int64(types.int64, types.int64, types.int64), emit_code
