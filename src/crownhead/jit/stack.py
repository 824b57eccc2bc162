"""Scratch arrays on the calling thread's stack, for reentrant kernels. Only kernels can allocate them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from crownhead.jit.intrinsics import Definition, intrinsic

STACK_ARRAY_LENGTH = 128


@intrinsic
def allocate_stack_array(_: Any) -> Definition:
    """Return an uninitialized `int64` array of `STACK_ARRAY_LENGTH`, valid until the kernel returns."""
    array_type = types.Array(types.int64, 1, "C")

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        int64 = ir.IntType(64)
        data = cgutils.alloca_once(builder, int64, size=STACK_ARRAY_LENGTH)
        array = context.make_array(array_type)(context, builder)
        populate_array(array, data, [int64(STACK_ARRAY_LENGTH)], [int64(8)], int64(8), None)
        return array._getvalue()  # noqa: SLF001

    return array_type(), emit_code
