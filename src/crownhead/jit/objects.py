"""Kernels that read and create Python objects, through CPython's C API.

Numba's dispatcher and its boxing cost more than generating the moves of a position. A *builtin kernel* avoids
both. It has the signature `BUILTIN`, which is that of a C extension's function, and `create_builtin` makes it
callable. It holds the GIL, receives the addresses of a context tuple and of its argument tuple, and returns a
new reference, or 0 if an exception is set.

Each function below is the C function named beside it, with an object as its integer address. The C API's
rules of ownership apply.
"""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from crownhead.jit.compiler import INT, get_kernel_address, inline
from crownhead.jit.intrinsics import Definition, call_llvm, intrinsic

BUILTIN = INT(INT, INT)
_METH_VARARGS = 1
_POINTER = cgutils.voidptr_t
_INT32 = ir.IntType(32)
_INT64 = ir.IntType(64)
_VOID = ir.VoidType()


class _MethodDefinition(ctypes.Structure):
    """CPython's `PyMethodDef`."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_method_definitions: list[_MethodDefinition] = []  # each must outlive the function that points to it


def create_builtin(builtin_kernel: Any, context: tuple[object, ...] = ()) -> Callable[..., Any]:
    """Return a built-in function that calls `builtin_kernel` with `context` and with its own arguments."""
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    create_function = prototype(("PyCFunction_NewEx", ctypes.pythonapi))
    name = builtin_kernel.__name__.encode()
    definition = _MethodDefinition(name, get_kernel_address(builtin_kernel), _METH_VARARGS, None)
    _method_definitions.append(definition)
    builtin: Callable[..., Any] = create_function(ctypes.byref(definition), context, None)
    return builtin


def _declare_function(name: str, return_type: Any, *parameter_types: Any) -> Callable[..., int]:
    """Return an intrinsic that calls the C function `name`, converting every value to or from `int64`."""

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        converters = {_POINTER: builder.inttoptr, _INT32: builder.trunc, _INT64: builder.trunc}
        values = [converters[kind](arg, kind) for arg, kind in zip(args, parameter_types, strict=True)]
        result = call_llvm(builder, name, return_type, *values)
        if return_type is _VOID:
            return _INT64(0)
        return builder.ptrtoint(result, _INT64) if return_type is _POINTER else builder.sext(result, _INT64)

    definition = INT(*[INT] * len(parameter_types)), emit_code
    typing_functions_by_arity: list[Callable[..., Definition]] = [
        lambda _: definition,
        lambda _, first: definition,
        lambda _, first, second: definition,
        lambda _, first, second, third: definition,
    ]
    return intrinsic(typing_functions_by_arity[len(parameter_types)])


allocate_memory = _declare_function("PyMem_Malloc", _POINTER, _INT64)
free_memory = _declare_function("PyMem_Free", _VOID, _POINTER)
raise_memory_error = _declare_function("PyErr_NoMemory", _POINTER)
get_exception = _declare_function("PyErr_Occurred", _POINTER)
clear_exception = _declare_function("PyErr_Clear", _VOID)
create_reference = _declare_function("Py_NewRef", _POINTER, _POINTER)
release_reference = _declare_function("Py_DecRef", _VOID, _POINTER)
get_constant = _declare_function("Py_GetConstantBorrowed", _POINTER, _INT32)
get_attribute = _declare_function("PyObject_GetAttr", _POINTER, _POINTER, _POINTER)
call_function = _declare_function("PyObject_CallOneArg", _POINTER, _POINTER, _POINTER)
create_int = _declare_function("PyLong_FromLongLong", _POINTER, _INT64)
read_int = _declare_function("PyLong_AsUnsignedLongLongMask", _INT64, _POINTER)  # the fastest for 64 bits
create_bytes = _declare_function("PyBytes_FromStringAndSize", _POINTER, _POINTER, _INT64)
get_bytes_address = _declare_function("PyBytes_AsString", _POINTER, _POINTER)
create_str = _declare_function("PyUnicode_FromStringAndSize", _POINTER, _POINTER, _INT64)
# This returns a NUL-terminated string. Its second argument is 0, or an address that receives the length.
get_utf8_address = _declare_function("PyUnicode_AsUTF8AndSize", _POINTER, _POINTER, _POINTER)
get_str_length = _declare_function("PyUnicode_GetLength", _INT64, _POINTER)
create_tuple = _declare_function("PyTuple_New", _POINTER, _INT64)
allocate_instance = _declare_function("PyType_GenericAlloc", _POINTER, _POINTER, _INT64)
get_tuple_length = _declare_function("PyTuple_Size", _INT64, _POINTER)
get_tuple_item = _declare_function("PyTuple_GetItem", _POINTER, _POINTER, _INT64)
set_tuple_item = _declare_function("PyTuple_SetItem", _INT32, _POINTER, _INT64, _POINTER)
create_list = _declare_function("PySequence_List", _POINTER, _POINTER)
sort_list = _declare_function("PyList_Sort", _INT32, _POINTER)
get_list_length = _declare_function("PyList_Size", _INT64, _POINTER)
get_list_item = _declare_function("PyList_GetItem", _POINTER, _POINTER, _INT64)


@intrinsic
def cast_to_array(_: Any, address: Any, length: Any) -> Definition:
    """Return the `int64` array of `length` elements at `address`."""
    array_type = types.Array(INT, 1, "C")

    def emit_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(array_type)(context, builder)
        data = builder.inttoptr(args[0], _INT64.as_pointer())
        populate_array(array, data, [args[1]], [_INT64(8)], _INT64(8), None)
        return array._getvalue()  # noqa: SLF001

    return array_type(INT, INT), emit_code


@inline
def get_none() -> int:
    """Return `None`, which is immortal and so needs no new reference."""
    return get_constant(0)


@inline
def read_int_item(container: int, index: int) -> int:
    """Return the integer at `index` of the tuple `container`. A failure sets an exception."""
    return read_int(get_tuple_item(container, index))


@inline
def store_item(container: int, index: int, item: int) -> int:
    """Move the new reference `item` into the new tuple `container`, and return `container`.

    If either is 0, because creating it failed, release the other and return 0.
    """
    if container and item:
        set_tuple_item(container, index, item)
        return container
    release_reference(container)
    release_reference(item)
    return 0


@inline
def call_and_release(function: int, argument: int) -> int:
    """Return `function(argument)`, and release `argument`. If `argument` is 0, return 0."""
    result = call_function(function, argument) if argument else 0
    release_reference(argument)
    return result
