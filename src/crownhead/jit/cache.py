"""The on-disk cache of compiled kernels.

Numba invalidates a kernel when its own file changes, but not when a callee's file does. Each module's cache
directory is therefore named by a hash of its source and of the Crownhead modules that it imports
transitively.
"""

import ast
import contextlib
import functools
import hashlib
import pickle
import zlib
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import (
    CompileResultCacheImpl,
    FunctionCache,
    IndexDataCacheFile,
    UserProvidedCacheLocator,
)
from numba.core.registry import cpu_target

from crownhead import storage

SPECIALIZATION_MARKER = "__for_"  # separates a specialized module's name from its label: see `templates`
_SOURCE_ROOT = Path(__file__).parents[2]
# No kernel uses code from these modules. Hashing them would invalidate the cache on almost any edit.
_IGNORED_MODULES = {"crownhead", "crownhead.errors", "crownhead.storage"}


class _ChecksummedPickle:
    """A pickle whose CRC-32 is verified on loading, because corrupt machine code would load and execute."""

    def __init__(self, payload: bytes) -> None:
        self._payload = payload

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_verified_pickle, (self._payload, zlib.crc32(self._payload))


def _load_verified_pickle(payload: bytes, expected_checksum: int) -> Any:
    if (checksum := zlib.crc32(payload)) != expected_checksum:
        raise pickle.UnpicklingError(f"expected checksum {expected_checksum:#x}, got {checksum:#x}")
    return pickle.loads(payload)


class _ChecksummedCacheFile(IndexDataCacheFile):  # type: ignore[misc]
    def _dump(self, content: Any) -> bytes:
        return pickle.dumps(_ChecksummedPickle(super()._dump(content)))


class _CacheLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """Omits the install path from the cache path, so installs with equal sources share their kernels."""

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return Path(py_file).parent.name


class _CacheImplementation(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_CacheLocator, *CompileResultCacheImpl._locator_classes[1:])  # noqa: SLF001


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's function cache, with faster loading and recovery from corrupt or unwritable files."""

    _impl_class = _CacheImplementation

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _ChecksummedCacheFile

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # The inherited method first imports the whole compiler, which doubles the start-up time.
        try:
            return self._load_overload(signature, target_context)
        except Exception:  # a corrupt file can raise any exception, and is treated as a cache miss
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):  # if the write fails, the next process compiles the kernel again
            super().save_overload(signature, result)


def attach_cache(dispatcher: Any) -> None:
    """Enable caching for `dispatcher`, unless no cache directory is writable."""
    function = dispatcher.py_func
    previous_directory = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(get_cache_directory(function.__module__))
    try:
        with contextlib.suppress(RuntimeError):
            dispatcher._cache = _KernelCache(function)  # noqa: SLF001
    finally:
        numba.config.CACHE_DIR = previous_directory


def get_cache_directory(module: str) -> Path:
    """Return the cache directory for the kernels of `module`, which may be a specialized copy."""
    module, _, label = module.partition(SPECIALIZATION_MARKER)
    configuration = f"{numba.__version__} {numba.config.BOUNDSCHECK} {_get_target_id()} {label}"
    digest = hashlib.sha256(configuration.encode())
    for dependency in sorted(find_dependencies(module)):
        digest.update(_read_source(dependency))
    return storage.get_data_directory() / "compiled" / digest.hexdigest()[:16]


@functools.cache
def _get_target_id() -> str:
    """Return the target triple, CPU name and CPU features. Different machines may share a data directory."""
    return str(cpu_target.target_context.codegen().magic_tuple())


def find_dependencies(module: str) -> set[str]:
    """Return `module` and the transitive closure of its `find_imports`."""
    dependencies: set[str] = set()
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in dependencies:
            dependencies.add(name)
            pending += find_imports(name)
    return dependencies


@functools.cache
def find_imports(module: str) -> frozenset[str]:
    """Return the Crownhead modules that `module` imports at its top level.

    Parsing whole files would slow start-up, so this parses only the header: the source before the two blank
    lines that precede the first function or class.
    """
    header, _, _ = _read_source(module).partition(b"\n\n\n")
    return parse_imports(header)


def parse_imports(source: bytes) -> frozenset[str]:
    """Return the Crownhead modules named by the top-level import statements in `source`."""
    modules: set[str] = set()
    for statement in ast.parse(source).body:
        match statement:
            case ast.Import(names=aliases):
                modules.update(alias.name for alias in aliases if _is_crownhead_module(alias.name))
            case ast.ImportFrom(module=str(parent), names=aliases) if _is_crownhead_module(parent):
                # An imported name is either a submodule or an attribute of `parent`.
                names = (f"{parent}.{alias.name}" for alias in aliases)
                modules.update(name if _read_source(name) else parent for name in names)
    return frozenset(modules - _IGNORED_MODULES)


def _is_crownhead_module(module: str) -> bool:
    return module.partition(".")[0] == "crownhead"


@functools.cache
def _read_source(module: str) -> bytes:
    """Return the source of `module`, or `b""` if there is no such module."""
    stem = _SOURCE_ROOT.joinpath(*module.split("."))
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        if path.is_file():
            return path.read_bytes()
    return b""
