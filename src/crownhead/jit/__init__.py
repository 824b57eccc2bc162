"""The interface to Numba: compiler options, the kernel cache and intrinsics. No other package imports Numba.

Kernels use only `int64`, allocate no memory and check no bounds, so Python allocates and validates all
buffers.
"""

from crownhead.jit.compiler import (
    INT,
    VOID,
    get_array_type,
    get_kernel_address,
    get_record_type,
    get_tuple_type,
    get_value_type,
    inline,
    kernel,
    recursive,
    subroutine,
)
from crownhead.jit.intrinsics import (
    call_address,
    cast_to_pointer,
    cast_to_record,
    find_highest_bit,
    find_lowest_bit,
    load_flag,
    popcount,
    prefetch,
    rotate_left,
    shift_right,
)
from crownhead.jit.memory import allocate_aligned
from crownhead.jit.templates import specialize_module

__all__ = [
    "INT",
    "VOID",
    "allocate_aligned",
    "call_address",
    "cast_to_pointer",
    "cast_to_record",
    "find_highest_bit",
    "find_lowest_bit",
    "get_array_type",
    "get_kernel_address",
    "get_record_type",
    "get_tuple_type",
    "get_value_type",
    "inline",
    "kernel",
    "load_flag",
    "popcount",
    "prefetch",
    "recursive",
    "rotate_left",
    "shift_right",
    "specialize_module",
    "subroutine",
]
