"""The weights file: JSON with each heuristic's weight, and a `file.py:name` reference for each extra one."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from crownhead.errors import CrownheadError, FileError
from crownhead.evaluation.base import Evaluation
from crownhead.evaluation.scripts import ScriptFunction, load_function
from crownhead.storage import StrPath, atomic_write, check_format_version, read_text

_FORMAT = "crownhead-weights"
_VERSION = 1
_MAX_FILE_BYTES = 1 << 20


def read_weights(
    path: StrPath,
    overrides: Mapping[str, Evaluation],
    scripts: Sequence[StrPath],
    validate: Callable[..., object],
) -> tuple[dict[str, Any], dict[str, Evaluation]]:
    """Return the weights and the extra heuristics in `path`. Those not in `overrides` come from `scripts`.

    Only files in `scripts` are executed, and only after `validate(weights, extra)` has passed with
    placeholder functions.
    """
    try:
        text = read_text(path, max_bytes=_MAX_FILE_BYTES)
        content = json.loads(text, object_pairs_hook=_reject_duplicate_keys)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not a weights file: {error}") from None
    version = content.get("version") if isinstance(content, dict) else None
    if type(version) is int:
        check_format_version(version, _VERSION, path)
    if version != _VERSION or not isinstance(content.get("weights"), dict):
        raise FileError(
            f'{path} is not a weights file: it needs "version": 1 and a "weights" object, '
            "with unquoted numbers"
        )
    references = content.get("extra", {})
    if not isinstance(references, dict):
        raise FileError(f'{path}: "extra" must be an object, as in {{"edge": "mine.py:edge"}}')
    validate(content["weights"], dict.fromkeys(references, len) | dict(overrides))
    resolved_references = {
        name: _resolve_reference(path, name, reference, scripts)
        for name, reference in references.items()
        if name not in overrides
    }
    extra = {
        name: overrides.get(name) or _load_extra(path, name, resolved_references[name]) for name in references
    }
    return content["weights"], extra | dict(overrides)


def write_weights(path: StrPath, weights: Mapping[str, float], extra: Mapping[str, Evaluation]) -> None:
    text = serialize_weights(path, weights, extra)
    with atomic_write(path) as file:
        file.write(text)


def serialize_weights(path: StrPath, weights: Mapping[str, float], extra: Mapping[str, Evaluation]) -> str:
    """Return the JSON for a weights file at `path`. Script paths are relative to its directory."""
    content: dict[str, object] = {"format": _FORMAT, "version": _VERSION, "weights": dict(weights)}
    if extra:
        directory = Path(path).resolve().parent
        content["extra"] = {name: _format_reference(function, directory) for name, function in extra.items()}
    return json.dumps(content, indent=2) + "\n"


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"it has the key {key!r} twice")
        members[key] = value
    return members


def _resolve_reference(path: StrPath, name: str, reference: object, scripts: Sequence[StrPath]) -> str:
    """Return `reference` with its file replaced by the matching entry of the trusted `scripts`."""
    file_name, _, function_name = reference.rpartition(":") if isinstance(reference, str) else ("", "", "")
    if not file_name.lower().endswith(".py"):
        raise FileError(
            f'{path} does not say where the heuristic {name!r} is: under "extra", write "file.py:{name}", '
            "or pass the function to Heuristics.load as extra="
        )
    # Paths are compared as strings, because even a stat of an untrusted UNC path contacts another host.
    script_path = os.path.normpath(os.path.join(os.path.dirname(path), file_name))
    candidates = [script for script in scripts if os.path.basename(script) == os.path.basename(script_path)]
    if not candidates:
        raise FileError(
            f"{path} needs the Python function {reference!r}, which is not run unless you name its file. "
            f"If you trust that file, write {path},script={script_path}"
        )
    exact_matches = (
        script for script in candidates if os.path.abspath(script) == os.path.abspath(script_path)
    )
    return f"{os.fspath(next(exact_matches, candidates[0]))}:{function_name}"


def _load_extra(path: StrPath, name: str, reference: str) -> Evaluation:
    try:
        return load_function(reference)
    except CrownheadError as error:
        raise FileError(f"{path} needs the heuristic {name!r}: {error}") from error


def _format_reference(function: Evaluation, directory: Path) -> str | None:
    """Return `file.py:name` relative to `directory`, so that a script and its weights can move together."""
    if not isinstance(function, ScriptFunction):
        return None
    path = function.script.path
    if path.drive == directory.drive:
        path = Path(os.path.relpath(path, directory))
    return f"{path.as_posix()}:{function.__name__}"
