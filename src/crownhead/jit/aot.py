"""Ahead-of-time (AOT) compilation of kernels to object code that needs neither Python nor Numba."""

import contextvars
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core.compiler_lock import global_compiler_lock

from crownhead.jit.compiler import INT, subroutine
from crownhead.jit.pipeline import Helper, collect_llvm_modules, optimize_module
from crownhead.jit.vectors import IS_WEBASSEMBLY_TARGET

_I64 = ir.IntType(64)


class CompilationTarget(NamedTuple):
    """An LLVM target triple, CPU name and feature string."""

    triple: str
    name: str = ""
    features: str = ""


def compile_object_code(entry_points: Mapping[str, Callable[..., Any]], target: CompilationTarget) -> bytes:
    """Return an object file with a C function for each name in `entry_points`.

    An entry point is a plain Python function or a helper of an AOT template. Its parameters and its result
    are 64-bit integers.
    """
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    is_wasm = target.triple.startswith("wasm")
    context = contextvars.copy_context()
    context.run(IS_WEBASSEMBLY_TARGET.set, is_wasm)
    target_machine = llvm.Target.from_triple(target.triple).create_target_machine(
        target.name, target.features, opt=3, reloc="static" if is_wasm else "pic", codemodel="small"
    )
    with global_compiler_lock:
        overloads = {name: context.run(_compile_to_ir, function) for name, function in entry_points.items()}
        callees = collect_llvm_modules([overload.library for overload in overloads.values()])
        module = llvm.parse_assembly(_generate_c_wrappers(overloads))
        module.triple = callees[0].triple
        module.data_layout = callees[0].data_layout
        for callee in callees:
            module.link_in(callee, preserve=True)
        for symbol in [*module.functions, *module.global_variables]:
            if not symbol.is_declaration and symbol.name not in entry_points:
                symbol.linkage = "internal"
            elif not symbol.is_declaration:
                # With default visibility, the symbols of two variants' libraries in one process would clash.
                symbol.visibility = "hidden"
        module.triple = target.triple
        module.data_layout = str(target_machine.target_data)
        optimize_module(module, target_machine, unroll_loops=not is_wasm)
        return bytes(target_machine.emit_object(module))


def _compile_to_ir(function: Any) -> Any:
    """Lower `function` for integer arguments, and return Numba's compile result."""
    helper = function if isinstance(function, Helper) else subroutine(function)
    argument_types = (INT,) * len(inspect.signature(helper.py_func).parameters)
    helper.get_call_template(argument_types, {})
    return helper.overloads[argument_types]


def _generate_c_wrappers(overloads: Mapping[str, Any]) -> str:
    """Return LLVM IR that wraps each of `overloads` in the C calling convention.

    Numba's own wrappers call Python to report exceptions, which kernels never raise.
    """
    module = ir.Module()
    for name, overload in overloads.items():
        argument_types = [_I64] * len(overload.signature.args)
        callee_type = ir.FunctionType(ir.IntType(32), [_I64.as_pointer()] * 2 + argument_types)
        callee = ir.Function(module, callee_type, overload.fndesc.llvm_func_name)
        wrapper = ir.Function(module, ir.FunctionType(_I64, argument_types), name)
        builder = ir.IRBuilder(wrapper.append_basic_block())
        result_pointer = builder.alloca(_I64)
        exception_pointer = builder.alloca(_I64)
        builder.store(_I64(0), result_pointer)
        builder.call(callee, [result_pointer, exception_pointer, *wrapper.args])
        builder.ret(builder.load(result_pointer))
    return str(module)
