"""File locks, atomic writes and atomic appends, which survive concurrent writers, kills and a full disk.

The lock file and the temporary file are siblings of the target, and their names depend only on the target's
name. The next write therefore reuses and then removes any that a killed process left behind.
"""

import contextlib
import hashlib
import os
import re
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from crownhead.errors import FileError, Remedy
from crownhead.storage.paths import StrPath, is_device

_LOCK_TIMEOUT_SECONDS = 10
_SIDECAR_NAME = re.compile(r"\.[0-9a-f]{12}\.(?:lock|partial)")  # matches `_get_sidecar_path`
_acquired_locks: set[tuple[int, int, Path]] = set()


def check_no_overwrite(path: StrPath) -> None:
    """Raise `FileError` if `path` is a non-empty regular file."""
    if os.path.isfile(path) and os.path.getsize(path):
        raise FileError(f"will not overwrite {path}, which exists", remedy=Remedy.OVERWRITE)


@contextlib.contextmanager
def lock_file(path: StrPath, *, owner_name: str = "command", is_single_write: bool = False) -> Iterator[None]:
    """Hold an exclusive write lock on `path`, or raise `FileError` if another writer holds it.

    `owner_name` is the noun for the other writer in that error. With `is_single_write`, the lock is reentrant
    within a thread, and the call waits up to `_LOCK_TIMEOUT_SECONDS` for it.
    """
    if os.path.isdir(path):
        raise FileError(f"cannot write {path}: it is a directory")
    lock_path = None if is_device(path) else _get_sidecar_path(path, "lock")
    if lock_path is None or (is_single_write and _get_lock_key(lock_path) in _acquired_locks):
        yield
        return
    with _acquire_lock(lock_path, path, owner_name, timeout=_LOCK_TIMEOUT_SECONDS if is_single_write else 0):
        try:
            yield
        finally:
            _try_unlink(_get_sidecar_path(path, "partial"))


@contextlib.contextmanager
def lock_directory(directory: Path, *, owner_name: str = "command") -> Iterator[None]:
    """Create and exclusively lock `directory`, and remove stale lock files and temporary files from it."""
    with _wrap_os_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
    with _acquire_lock(directory / ".crownhead.lock", directory, owner_name, timeout=0):
        for path in [*directory.glob(".*"), *directory.glob("*/.*")]:
            if _SIDECAR_NAME.fullmatch(path.name):
                # If a running writer holds the lock, acquisition fails and both of its files remain.
                with (
                    contextlib.suppress(FileError),
                    _acquire_lock(path.with_suffix(".lock"), path, owner_name, timeout=0),
                ):
                    _try_unlink(path.with_suffix(".partial"))
        yield


@contextlib.contextmanager
def atomic_write(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a temporary file that replaces `path` when the block succeeds. A device is written directly.

    Text is encoded as UTF-8, without newline translation.
    """
    is_direct = is_device(path)
    write_path = path if is_direct else _get_sidecar_path(path, "partial")
    with lock_file(path, is_single_write=True), _wrap_os_errors(path):
        if not is_direct:
            _try_unlink(write_path)  # a stale one may belong to another user, or be a symbolic link
        with (
            open(write_path, "wb") if binary else open(write_path, "w", encoding="utf-8", newline="") as file
        ):
            yield file
            file.flush()
            if is_direct:
                return
            os.fsync(file.fileno())
        target_path = os.path.realpath(path)
        if os.path.exists(target_path):
            shutil.copymode(target_path, write_path)
        os.replace(write_path, target_path)


def append_text(path: StrPath, text: str) -> None:
    """Append `text` to `path`, and roll back on failure, as on a full disk. The caller must hold the lock."""
    with _wrap_os_errors(path), open(path, "ab", buffering=0) as file:
        original_size = os.fstat(file.fileno()).st_size
        remaining_bytes = text.encode(errors="replace")
        try:
            while remaining_bytes:
                remaining_bytes = remaining_bytes[file.write(remaining_bytes) :]
        except BaseException:
            with contextlib.suppress(OSError):
                file.truncate(original_size)
            raise


@contextlib.contextmanager
def _acquire_lock(lock_path: Path, target: StrPath, owner_name: str, *, timeout: float) -> Iterator[None]:
    import filelock

    key = _get_lock_key(lock_path)
    lock = filelock.FileLock(lock_path, timeout=timeout)
    with _wrap_os_errors(target):
        os.stat(lock_path.parent)  # fail on a missing directory, which filelock would create
        try:
            lock.acquire()
        except filelock.Timeout:
            raise FileError(f"another {owner_name} is writing to {target}: wait for it to end") from None
    _acquired_locks.add(key)
    try:
        yield
    finally:
        _acquired_locks.remove(key)
        # Unlink before releasing, so that another process's lock file is never removed. On Windows the unlink
        # fails, and filelock removes the file on release. On POSIX this relies on filelock to retry if the
        # file that it locked has been unlinked, and never to unlink one itself.
        _try_unlink(lock_path)
        lock.release()


def _get_lock_key(lock_path: Path) -> tuple[int, int, Path]:
    return os.getpid(), threading.get_ident(), lock_path


@contextlib.contextmanager
def _wrap_os_errors(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


def _get_sidecar_path(path: StrPath, suffix: str) -> Path:
    target_path = Path(os.path.realpath(path))
    # The name is hashed because it may already have the file system's maximum length.
    digest = hashlib.sha256(os.fsencode(os.path.normcase(target_path.name))).hexdigest()[:12]
    return target_path.with_name(f".{digest}.{suffix}")


def _try_unlink(path: StrPath) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)
