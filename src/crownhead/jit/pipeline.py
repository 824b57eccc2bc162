"""A Numba compiler pipeline that reduces compilation time.

By default Numba optimizes each helper to machine code, once per literal argument, and again inside each
caller. This pipeline only lowers a helper to LLVM IR, once per tuple of argument types. A kernel links all
the helpers that it calls, and the linked module is optimized once.
"""

# ruff: noqa: SLF001  (Numba has no public interface to its code libraries)

from typing import Any

import llvmlite.binding as llvm
from numba.core import (
    codegen,
    compiler,
    compiler_machinery,
    ir,
    registry,
    typed_passes,
    types,
    untyped_passes,
)
from numba.core.types.containers import BaseTuple
from numba.core.types.misc import unliteral

# These passes implement array expressions, closures, `with` and other features that kernels do not use.
_SKIPPED_PASSES = (
    typed_passes.NopythonRewrites,
    typed_passes.DumpParforDiagnostics,
    untyped_passes.InlineClosureLikes,
    untyped_passes.WithLifting,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.LiteralUnroll,
)


def collect_llvm_modules(libraries: list[Any]) -> list[Any]:
    """Return the LLVM modules of `libraries` and of the helpers that they call, callers before callees."""
    modules_by_library: dict[Any, Any] = {}

    def visit_library(library: Any) -> None:
        if library not in modules_by_library:
            for callee in library._linking_libraries if isinstance(library, _HelperLibrary) else ():
                visit_library(callee)
            modules_by_library[library] = library._get_module_for_linking()

    for library in libraries:
        visit_library(library)
    return list(reversed(modules_by_library.values()))


def optimize_module(module: Any, target_machine: Any, *, unroll_loops: bool = True) -> None:
    """Run LLVM's -O3 pipeline on `module`."""
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_unrolling = unroll_loops
    pass_builder = llvm.create_pass_builder(target_machine, options)
    pass_builder.getModulePassManager().run(module, pass_builder)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A code library that skips Numba's per-function optimization."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _HelperLibrary(_Library):
    """The LLVM IR of one helper, for which no machine code is generated."""

    def finalize(self) -> None:
        self._finalized = True


class _KernelLibrary(_Library):
    """The code of one kernel, which is linked with its helpers and then optimized."""

    def finalize(self) -> None:
        module = self._final_module
        entry_points = {function.name for function in module.functions if not function.is_declaration}
        for callee in collect_llvm_modules(self._linking_libraries):
            module.link_in(callee, preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.name not in entry_points:
                function.linkage = "internal"
        optimize_module(module, self._codegen._tm)
        self._finalize_final_module()


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _RegisterHelperPass(compiler_machinery.LoweringPass):  # type: ignore[misc]
    """Registers a helper under a placeholder object. Numba's key is the entry point, which a helper lacks."""

    _name = "crownhead_register_helper"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.cr = state.cr._replace(cfunc=object())
        state.targetctx.insert_user_function(state.cr.cfunc, state.cr.fndesc, [state.library])
        return True


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexPass(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Types array indices as unsigned, which removes Numba's wraparound check for negative indices."""

    _name = "crownhead_unsigned_index"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            is_indexing = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if is_indexing and signature and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _to_unsigned(index), *value))
        return True


def _to_unsigned(index_type: Any) -> Any:
    if isinstance(index_type, BaseTuple):
        return BaseTuple.from_types([_to_unsigned(element_type) for element_type in index_type])
    return types.uint64 if isinstance(index_type, types.Integer) else index_type


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's nopython pipeline, with the passes and code libraries of this module."""

    library_class: type[_Library] = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        manager.passes = [entry for entry in manager.passes if entry[0] not in _SKIPPED_PASSES]
        manager.add_pass_after(_UnsignedIndexPass, typed_passes.NoPythonSupportedFeatureValidation)
        if state.flags.no_compile:
            manager.add_pass_after(_RegisterHelperPass, typed_passes.NativeLowering)
        manager.finalize()
        return [manager]


class _HelperCompiler(KernelCompiler):
    library_class = _HelperLibrary

    def define_pipelines(self) -> list[Any]:
        self.state.flags.no_compile = True
        return super().define_pipelines()


class Helper(registry.CPUDispatcher):  # type: ignore[misc]
    """A function that only kernels call. It is compiled with its first caller, for `signature` if given."""

    def __init__(self, function: Any, options: dict[str, Any], signature: Any = None) -> None:
        options = {**options, "nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_HelperCompiler)
        self._signature = signature

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        if self._signature is not None and self._can_compile:
            self.compile(self._signature)
            self.disable_compile()
        return super().get_call_template([unliteral(argument) for argument in arguments], keywords)

    def fold_argument_types(self, arguments: Any, keywords: Any) -> Any:
        # At each recursive call, Numba calls this and then repeats type inference to find the return type.
        # Supplying the declared return type skips that.
        frame = self.typingctx.callstack.findfirst(self.py_func)
        if frame and self._signature is not None:
            frame.typeinfer.return_types_from_partial = lambda: self._signature.return_type
        return super().fold_argument_types(arguments, keywords)

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result
