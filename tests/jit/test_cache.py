import os
import subprocess
import sys
from pathlib import Path

import pytest

from crownhead.jit import cache

PROGRAM = """
import logging
logging.basicConfig(level=logging.INFO, format="%(name)s %(message)s")
import numpy as np
from crownhead.rules import apply_kernels, fen, movegen, variants
position = fen.parse_fen("B:W7,8,14,15,16:BK10", variants.ENGLISH)
print(movegen.generate_routes_unpacked(*position, np.empty(128, np.int64), 0))
"""


def does_new_process_compile(data_directory):
    """Run a recursive kernel in a new process, check its result, and return whether the cache missed."""
    environment = {**os.environ, "CROWNHEAD_HOME": str(data_directory)}
    process = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=True
    )
    assert process.stdout == "3\n"
    return "Compiling, once" in process.stderr


def fill_with_zeros(data):
    return bytes(len(data))


def flip_one_bit(data):
    return bytes([data[0] ^ 4]) + data[1:]


@pytest.mark.slow
def test_cache_is_reused_and_rebuilt_after_truncation(tmp_path):
    assert does_new_process_compile(tmp_path)
    assert not does_new_process_compile(tmp_path)
    (index_file,) = tmp_path.rglob("*generate_routes_unpacked*.nbi")
    (data_file,) = tmp_path.rglob("*apply_move_unpacked*.nbc")
    for path in (index_file, data_file):
        path.write_bytes(path.read_bytes()[:40])
    assert does_new_process_compile(tmp_path)
    assert not does_new_process_compile(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("corrupt", [fill_with_zeros, flip_one_bit])
def test_cache_recompiles_corrupt_kernel(tmp_path, corrupt):
    assert does_new_process_compile(tmp_path)
    (path,) = tmp_path.rglob("*generate_routes_unpacked*.nbc")
    content = path.read_bytes()
    path.write_bytes(content[:2000] + corrupt(content[2000:6096]) + content[6096:])
    assert does_new_process_compile(tmp_path)


def test_dependencies_include_callees_and_exclude_front_ends():
    modules = cache.find_dependencies("crownhead.search.kernels.root")
    assert {
        "crownhead.search.kernels.transposition_table",
        "crownhead.rules.movegen",
        "crownhead.jit.intrinsics",
    } <= modules
    assert not [module for module in modules if module.startswith("crownhead.cli")]
    assert not modules & {"crownhead.rules.board", "crownhead.search.engine", "crownhead.storage"}


def test_cache_directory_depends_on_cpu():
    program = "from crownhead.jit import cache; print(cache.get_cache_directory('crownhead.rules.movegen'))"
    directories = {
        subprocess.check_output([sys.executable, "-c", program], env={**os.environ, **cpu_override})
        for cpu_override in ({}, {"NUMBA_CPU_NAME": "generic"})
    }
    assert len(directories) == 2


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import numpy, crownhead.jit.stack as stack", {"crownhead.jit.stack"}),
        ("from crownhead.jit import vectors as simd", {"crownhead.jit.vectors"}),
        ("from crownhead.jit import (\n  INT,  # (stack)\n  aot,\n)", {"crownhead.jit", "crownhead.jit.aot"}),
        ('"""\nfrom crownhead.jit import vectors\n"""', set()),
        ("if TYPE_CHECKING:\n  from crownhead.jit import vectors", set()),
        ("from crownhead import errors\nimport crownhead_plugin", set()),
    ],
)
def test_parse_imports_returns_top_level_crownhead_modules(source, expected):
    assert cache.parse_imports(source.encode()) == expected


def test_module_headers_contain_all_top_level_imports():
    """An import after the header would be missing from the cache key, which would leave stale kernels."""
    source_root = Path(cache.__file__).parents[2]
    for path in (source_root / "crownhead").rglob("*.py"):
        module = ".".join(path.relative_to(source_root).with_suffix("").parts)
        assert cache.find_imports(module) == cache.parse_imports(path.read_bytes()), module
