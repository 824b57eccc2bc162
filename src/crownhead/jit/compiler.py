"""The decorators that compile Python to machine code, and the types that their signatures use."""

import functools
import gc
import logging
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import event, typeinfer
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import DTypeLike

from crownhead.jit import cache
from crownhead.jit.pipeline import Helper, KernelCompiler
from crownhead.jit.templates import AOT_SUFFIX

INT: Any = numba.int64
VOID: Any = numba.void

# Without reference counting (`_nrt`), kernels run twice as fast but cannot allocate memory.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
INLINE_OPTIONS = {**_OPTIONS, "forceinline": True}


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Declare a helper that is inlined into each kernel that calls it. Python cannot call it."""
    return cast(Function, Helper(function, INLINE_OPTIONS))


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Declare a large or rarely used helper, which is not forcibly inlined. Python cannot call it."""
    return cast(Function, Helper(function, _OPTIONS))


def recursive[Function: Callable[..., Any]](signature: Any) -> Callable[[Function], Function]:
    """Declare a `subroutine` that calls itself, which requires an explicit `signature`."""

    def decorator(function: Function) -> Function:
        return cast(Function, Helper(function, _OPTIONS, signature))

    return decorator


def kernel[Function: Callable[..., Any]](signature: Any) -> Callable[[Function], Function]:
    """Compile a function eagerly, or load it from the cache. Python and kernels can call it.

    The function may call itself. `signature` is required because a cached recursive function without one
    crashes when it is loaded. Mutual recursion crashes even with a signature.
    """

    def decorator(function: Function) -> Function:
        if function.__module__.endswith(AOT_SUFFIX):
            return cast(Function, Helper(function, _OPTIONS, signature))
        dispatcher = numba.njit(**_OPTIONS, pipeline_class=KernelCompiler)(function)
        with global_compiler_lock, event.install_listener("numba:compile", _CompilationListener()):
            cache.attach_cache(dispatcher)
            with typeinfer.register_dispatcher(dispatcher):
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast(Function, dispatcher)

    return decorator


def get_kernel_address(compiled_kernel: Any) -> int:
    """Return the function pointer of a kernel, which has C's calling convention."""
    (overload,) = compiled_kernel.overloads.values()
    return int(overload.library.get_pointer_to_function(overload.fndesc.llvm_cfunc_wrapper_name))


def get_array_type(dtype: DTypeLike, dimensions: int = 1) -> Any:
    """Return the Numba type of a C-contiguous array of `dtype`."""
    return numba.types.Array(get_record_type(dtype), dimensions, "C")


def get_record_type(dtype: DTypeLike) -> Any:
    """Return the Numba type of one element of an array of `dtype`."""
    return numba.from_dtype(np.dtype(dtype))


def get_tuple_type(length: int) -> Any:
    """Return the Numba type of a tuple of `length` integers."""
    return numba.types.UniTuple(INT, length)


def get_value_type(value: object) -> Any:
    """Return the Numba type that `value` has as a kernel argument."""
    return numba.typeof(value)


class _CompilationListener(event.Listener):  # type: ignore[misc]
    """On a cache miss, logs a notice and suspends garbage collection, which slows compilation."""

    def __init__(self) -> None:
        self._gc_enabled_stack: list[bool] = []

    def on_start(self, _: object) -> None:
        _log_compilation_once()
        self._gc_enabled_stack.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: object) -> None:
        if self._gc_enabled_stack.pop():
            gc.enable()


@functools.cache
def _log_compilation_once() -> None:
    logging.getLogger("crownhead").info("Compiling, once: this takes up to half a minute.")
