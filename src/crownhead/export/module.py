"""The export of the engine as a JavaScript module, with a WebAssembly file and a data file per variant."""

import gzip
from collections.abc import Iterable

from crownhead.export.embedded_data import build_embedded_data
from crownhead.export.linking import COMMON_SOURCES, SOURCE_DIRECTORY, link_binary
from crownhead.export.targets import WEB_TARGET
from crownhead.rules.ruleset import Rules

_MAX_TABLEBASE_BYTES = 300_000  # compressed; this limits the download time on a phone
_SOURCES = (*COMMON_SOURCES, "web.c", "review.c")
_WASM_FLAGS = (
    "-msimd128",
    "-mbulk-memory",
    "-ffreestanding",
    "-nostdlib",
    "-Wl,--no-entry",
    "-Wl,-z,stack-size=1048576",
)


def build_module_files(variants: Iterable[Rules]) -> dict[str, bytes]:
    """Return the module's files for `variants`, keyed by file name."""
    files = {name: (SOURCE_DIRECTORY / name).read_bytes() for name in ("crownhead.mjs", "crownhead.d.mts")}
    for rules in variants:
        data = build_embedded_data(rules, _MAX_TABLEBASE_BYTES)
        name = f"crownhead-{rules.name}"
        files |= link_binary(rules, data, WEB_TARGET, name, _SOURCES, _WASM_FLAGS)
        # A static file server may not compress responses, and the gzip checksum detects corruption.
        files[f"{name}.data"] = gzip.compress(data.content, mtime=0)
    return files
