"""Writing the files of an export as one transaction."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from crownhead import storage
from crownhead.errors import FileError


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write all of `files` or, if the disk fills, leave the directory as it was.

    No file is renamed until all are on disk. Of the renames, only those that create a
    directory entry need space, so they come first, and a failure removes what they created.
    """
    paths = {*files, *(parent for path in files for parent in path.parents)}
    new_paths = {path for path in paths if not os.path.lexists(path)}
    try:
        with contextlib.ExitStack() as pending_writes:  # it commits in reverse order
            for path in sorted(files, key=new_paths.__contains__):
                _create_directory(path.parent)
                file = pending_writes.enter_context(storage.atomic_write(path, binary=True))
                file.write(files[path])
                file.flush()
                os.fsync(file.fileno())
    except BaseException:
        for path in sorted(new_paths, reverse=True):  # files before their directories
            with contextlib.suppress(OSError):
                path.unlink() if path in files else path.rmdir()
        raise


def _create_directory(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from error
