"""The platforms for which the engine can be exported."""

import platform
from typing import NamedTuple

from crownhead.errors import InvalidArgumentError
from crownhead.jit.aot import CompilationTarget


class Target(NamedTuple):
    """A platform. `name` is the value of `--target`, and `cpu` is the LLVM target of the kernels."""

    name: str
    zig_triple: str
    cpu: CompilationTarget
    file_name_pattern: str

    @property
    def avx2_cpu(self) -> CompilationTarget | None:
        """On x86-64, the target of a second NNUE forward pass, which the library selects at run time."""
        return self.cpu._replace(name="x86-64-v3") if self.cpu.name == "x86-64-v2" else None


WEB_TARGET = Target(
    "web",
    "wasm32-freestanding",
    CompilationTarget(
        "wasm32-unknown-unknown", "", "+simd128,+bulk-memory,+bulk-memory-opt,+sign-ext,+nontrapping-fptoint"
    ),
    "{}.wasm",
)
LIBRARY_TARGETS = {
    target.name: target
    for target in (
        Target(
            "linux-x64",
            "x86_64-linux-gnu.2.17",
            CompilationTarget("x86_64-unknown-linux-gnu", "x86-64-v2"),
            "lib{}.so",
        ),
        Target(
            "linux-arm64",
            "aarch64-linux-gnu.2.17",
            CompilationTarget("aarch64-unknown-linux-gnu"),
            "lib{}.so",
        ),
        Target(
            "windows-x64",
            "x86_64-windows-gnu",
            CompilationTarget("x86_64-w64-windows-gnu", "x86-64-v2"),
            "{}.dll",
        ),
        Target(
            "macos-x64",
            "x86_64-macos",
            CompilationTarget("x86_64-apple-macosx11.0", "x86-64-v2"),
            "lib{}.dylib",
        ),
        Target("macos-arm64", "aarch64-macos", CompilationTarget("arm64-apple-macosx11.0"), "lib{}.dylib"),
    )
}


def get_library_target(name: str | None) -> Target:
    """Return the target called `name`, or the current platform if `name` is None."""
    system = {"Darwin": "macos"}.get(platform.system(), platform.system().lower())
    name = name or f"{system}-{'arm64' if platform.machine().lower() in ('arm64', 'aarch64') else 'x64'}"
    if name not in LIBRARY_TARGETS:
        raise InvalidArgumentError(f"unknown target {name!r}: choose one of {', '.join(LIBRARY_TARGETS)}")
    return LIBRARY_TARGETS[name]
