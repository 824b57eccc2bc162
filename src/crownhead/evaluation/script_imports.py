"""Static analysis of the local Python files that a user's script imports."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

_RELATIVE_NAME = re.compile(r"\A(?:\./)?(\w[\w/-]{0,99})(?:\.\w+)*\Z")  # lib, lib/brain.py or lib.brain


def hash_imported_files(script: Path, source: str) -> list[str]:
    """Return the sorted SHA-256 digests of the files in `script`'s directory that it imports transitively.

    A string literal counts as an import, because it may be passed to `import_module` or added to `sys.path`.
    """
    contents: dict[Path, bytes] = {}
    pending_sources: list[str | bytes] = [source]
    while pending_sources:
        for name in set(_iter_imported_names(pending_sources.pop())) - sys.stdlib_module_names:
            for path in _find_module_files(script.parent, name):
                if path != script and path not in contents:
                    contents[path] = path.read_bytes().replace(b"\r", b"")
                    pending_sources.append(contents[path])
    return sorted(hashlib.sha256(content).hexdigest() for content in contents.values())


def _iter_imported_names(source: str | bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return  # Source that does not parse cannot import anything.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from _RELATIVE_NAME.findall(node.value)


def _find_module_files(directory: Path, name: str) -> list[Path]:
    """Return the readable files of the module or package `name` in `directory`."""
    package_files = (Path(root, file) for root, _, files in os.walk(directory / name) for file in files)
    paths = [directory / f"{name}.py", *(path for path in package_files if path.suffix == ".py")]
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.R_OK)]
