"""Specialization of kernel modules for different compile-time constants.

Numba treats a global as a constant and eliminates the branches that it makes unreachable. Executing a
module's source again, with one of its imports overridden, therefore gives kernels that are as fast as if they
were written for those constants.
"""

import builtins
import importlib.util
import sys
import threading
from collections.abc import Container, Mapping, Sequence
from types import ModuleType, SimpleNamespace
from typing import Any

from crownhead.jit.cache import SPECIALIZATION_MARKER

AOT_SUFFIX = "_aot"  # ends the name of a module that is specialized for ahead-of-time compilation
_lock = threading.RLock()


def specialize_module(
    module: str,
    label: str,
    templates: Container[str],
    overrides: Mapping[str, Mapping[str, object]],
    *,
    ahead_of_time: bool = False,
) -> ModuleType:
    """Return a copy of `module` that is executed with other constants.

    Args:
        module: The full name of the module.
        label: A unique identifier of `overrides`, which is part of the copy's name and cache key.
        templates: The modules that are specialized in turn when the copy imports them.
        overrides: For each module name, the attributes that the copy imports instead of that module's own.
        ahead_of_time: Whether the kernels are left uncompiled, for `aot.compile_object_code`.
    """

    def find_replacement(name: str) -> Any:
        if name in overrides:
            return SimpleNamespace(**overrides[name])
        if name in templates:
            return specialize_module(name, label, templates, overrides, ahead_of_time=ahead_of_time)
        return None

    def import_with_overrides(
        name: str,
        global_scope: Any = None,
        local_scope: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if replacement := find_replacement(name):
            return replacement
        members = fromlist or ()
        submodules = {member: copy for member in members if (copy := find_replacement(f"{name}.{member}"))}
        other_members = [member for member in members if member not in submodules]
        original = __import__(name, global_scope, local_scope, other_members, level)
        return SimpleNamespace(**vars(sys.modules[name]) | submodules) if submodules else original

    copy_name = f"{module}{SPECIALIZATION_MARKER}{label}{AOT_SUFFIX if ahead_of_time else ''}"
    with _lock:
        if copy_name not in sys.modules:
            spec: Any = importlib.util.find_spec(module)
            copy = sys.modules[copy_name] = ModuleType(copy_name)
            copy_builtins = vars(builtins) | {"__import__": import_with_overrides}
            vars(copy).update(__file__=spec.origin, __builtins__=copy_builtins)
            try:
                exec(spec.loader.get_code(module), vars(copy))
            except BaseException:
                del sys.modules[copy_name]
                raise
        return sys.modules[copy_name]
