"""Builds a binary from one variant's kernels and the C sources, with Zig as the compiler and linker."""

import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crownhead.errors import CrownheadError
from crownhead.evaluation import Network
from crownhead.evaluation.nnue.inference import create_forward_pass
from crownhead.export.embedded_data import EmbeddedData
from crownhead.export.targets import WEB_TARGET, Target
from crownhead.export.variant_header import generate_variant_header
from crownhead.extras import import_extra
from crownhead.jit.aot import compile_object_code
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.ruleset import Rules

SOURCE_DIRECTORY = Path(__file__).with_name("sources")
COMMON_SOURCES = ("crownhead.c", "fen.c", "notation.c")
# The number of 16-bit lanes in eight vector registers.
_BASELINE_LANES = 64
_AVX2_LANES = 128


class _HostKernels(KernelModule):
    module = "export.host"
    ENTRY_POINTS: Mapping[str, Any]


class _ReviewKernels(KernelModule):
    module = "export.review_kernels"
    ENTRY_POINTS: Mapping[str, Any]


def link_binary(
    rules: Rules, data: EmbeddedData, target: Target, name: str, sources: Sequence[str], flags: Sequence[str]
) -> dict[str, bytes]:
    """Return the binary and, for Windows, its import library, keyed by file name."""
    import_extra("ziglang", "export")
    objects = _compile_kernels(rules, target)
    inputs = {**objects, "variant.h": generate_variant_header(rules, data).encode(), "data.bin": data.content}
    inputs |= {path.name: path.read_bytes() for path in SOURCE_DIRECTORY.glob("*.[ch]")}
    output_name = target.file_name_pattern.format(name)
    command = [sys.executable, "-m", "ziglang", "cc", "-target", target.zig_triple, "-std=gnu23", "-O2", "-s"]
    command += ["-fvisibility=hidden", "-Wall", *flags, *sources, *objects, "-o", output_name]
    with tempfile.TemporaryDirectory(prefix="crownhead-") as temporary_directory:
        build_directory = Path(temporary_directory)
        for file_name, content in inputs.items():
            (build_directory / file_name).write_bytes(content)
        process = subprocess.run(
            command, cwd=build_directory, capture_output=True, text=True, errors="replace"
        )
        if process.returncode:
            raise CrownheadError(f"cannot link {output_name}: {process.stderr.strip()}")
        import_libraries = {f"{name}.lib": path.read_bytes() for path in build_directory.glob("*.lib")}
        return {output_name: (build_directory / output_name).read_bytes()} | import_libraries


def _compile_kernels(rules: Rules, target: Target) -> dict[str, bytes]:
    """Return the object files for `target`, keyed by file name."""
    width = Network.default(rules.name).width
    entry_points = dict(kernels_for(rules, _HostKernels, ahead_of_time=True).ENTRY_POINTS)
    if target is WEB_TARGET:
        entry_points |= kernels_for(rules, _ReviewKernels, ahead_of_time=True).ENTRY_POINTS
    evaluate = create_forward_pass(width, rules.grid, min(width, _BASELINE_LANES))
    objects = {"engine.o": compile_object_code({**entry_points, "kernel_evaluate": evaluate}, target.cpu)}
    if target.avx2_cpu:
        evaluate = create_forward_pass(width, rules.grid, min(width, _AVX2_LANES))
        objects["avx2.o"] = compile_object_code({"kernel_evaluate_avx2": evaluate}, target.avx2_cpu)
    return objects
