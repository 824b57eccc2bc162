"""`Journal`: an append-only log of a job's completed steps, from which an interrupted job resumes."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from crownhead.errors import FileError
from crownhead.storage.paths import StrPath, is_device
from crownhead.storage.versions import check_format_version
from crownhead.storage.writing import append_text, atomic_write, check_no_overwrite

_FORMAT = "crownhead-journal"
_VERSION = 3
_OUTPUT_KEY = "output"
_INPUT_KEY = "input"
_MAX_HEADER_BYTES = 1000
_CONFLICT_ADVICE = (
    "It is unchanged: repeat the original command, choose another name, or delete it to restart"
)


class Journal:
    """A job's completed steps. `steps` maps each name that an earlier run recorded to its JSON value.

    The file has a header line with a digest of `settings`, then one checksummed line for each entry. It also
    stores the digest of each output, which identifies the files that the job may overwrite.
    """

    def __init__(self, path: Path | None, settings: str) -> None:
        self.steps: dict[str, Any] = {}
        self._path = path
        self._header = {"format": _FORMAT, "version": _VERSION, "settings": compute_digest(settings)}
        self._has_header = False
        self._pending_lines = ""
        self._output_digests: set[str] = set()
        self._tracks_outputs = True  # version 1 stored no output digests
        self._input_digest: str | None = None
        if path and path.exists():
            self._load(path)

    def bind_input(self, input_digest: str, step_names: Iterable[str]) -> None:
        """Record `input_digest` with the next step, or raise `FileError` if the journal has another input.

        Versions 1 and 2 stored no digest. Such a journal is accepted if all of its steps are among
        `step_names`, the steps that this input produces, so that none of its work is lost.
        """
        if self._input_digest is None:
            unmatched_names = set(self.steps)
            for name in step_names if unmatched_names else ():
                unmatched_names.discard(name)
                if not unmatched_names:
                    break
            if not unmatched_names:
                self._input_digest = input_digest
                self._pending_lines += _format_entry(_INPUT_KEY, input_digest)
        if self._input_digest != input_digest:
            raise FileError(
                f"{self._path} is the journal of a job that was begun with another input, "
                f"or another selection of games. {_CONFLICT_ADVICE}"
            )

    def resolve_setting(self, name: str, default: int) -> int:
        """Return the interrupted run's value of the setting `name`, such as its seed, or else `default`.

        `default` is then written together with the next step.
        """
        if name not in self.steps:
            self._pending_lines += _format_entry(name, default)
        return int(self.steps.pop(name, default))

    def record_step(self, name: str, value: object) -> None:
        """Append a step to the file. It appears in `steps` only when a later run loads the journal."""
        if self._path is None:
            return
        lines = self._pending_lines + _format_entry(name, value)
        self._pending_lines = ""
        if self._has_header:
            append_text(self._path, lines)
            return
        with atomic_write(self._path) as file:
            file.write(f"{json.dumps(self._header)}\n{lines}")
        self._has_header = True

    def register_output(self, sha256: str) -> None:
        """Record the digest of an output file. Call this before the file is written."""
        if sha256 not in self._output_digests:
            self._output_digests.add(sha256)
            self.record_step(_OUTPUT_KEY, sha256)

    def write_output(self, path: StrPath, text: str) -> None:
        """Register `text` as an output, and write it atomically to `path`."""
        content = text.encode()
        self.register_output(hashlib.sha256(content).hexdigest())
        with atomic_write(path, binary=True) as file:
            file.write(content)

    def is_own_output(self, path: StrPath) -> bool:
        """Return whether `path` is an unmodified output of this job."""
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return (
                not self._tracks_outputs
                or hashlib.file_digest(file, "sha256").hexdigest() in self._output_digests
            )

    def check_replaceable(self, path: StrPath) -> None:
        """Raise `FileError` if `path` is a non-empty file other than an unmodified output of this job."""
        if not self.is_own_output(path):
            check_no_overwrite(path)

    def _load(self, path: Path) -> None:
        with open(path, "rb") as file:
            version = self._check_header(path, file.readline(_MAX_HEADER_BYTES))
            valid_size = file.tell()
            # The first truncated or corrupt line and all later lines are discarded, so their steps run again.
            for line in file:
                payload = line.decode(errors="replace").partition(" ")[2].removesuffix("\n")
                if line != _add_checksum(payload).encode():
                    break
                name, value = json.loads(payload)
                if name == _OUTPUT_KEY:
                    self._output_digests.add(value)
                elif name == _INPUT_KEY:
                    self._input_digest = value
                else:
                    self.steps[name] = value
                valid_size += len(line)
        os.truncate(path, valid_size)
        self._has_header = True
        self._tracks_outputs = version > 1 or bool(self._output_digests)

    def _check_header(self, path: Path, line: bytes) -> int:
        """Return the format version in the header `line`, or raise `FileError` if this job cannot resume."""
        try:
            header = json.loads(line)
            is_journal = header["format"] == _FORMAT
        except ValueError, TypeError, KeyError:
            is_journal = False
        if not is_journal:
            raise FileError(f"{path} is not a Crownhead journal: move or rename it")
        version = check_format_version(header.get("version"), _VERSION, path)
        if header.get("settings") != self._header["settings"]:
            raise FileError(
                f"{path} is the journal of a job that was begun with other options, "
                f"or another engine or databases. {_CONFLICT_ADVICE}"
            )
        return version


@contextlib.contextmanager
def open_journal(target: Path | None, settings: str) -> Iterator[Journal]:
    """Open the journal `<target>.unfinished`, and delete it when the block succeeds.

    The caller must hold the lock on `target`. If `target` is None or a device, the journal stores nothing.
    """
    path = Path(f"{os.path.realpath(target)}.unfinished") if target and not is_device(target) else None
    yield Journal(path, settings)
    if path:
        path.unlink(missing_ok=True)


def compute_digest(text: str) -> str:
    """Return the first 16 hexadecimal digits of the SHA-256 hash of `text`."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _format_entry(name: str, value: object) -> str:
    return _add_checksum(json.dumps([name, value]))


def _add_checksum(payload: str) -> str:
    return f"{compute_digest(payload)} {payload}\n"
