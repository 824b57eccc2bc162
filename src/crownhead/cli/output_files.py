"""The overwrite policy: a command locks its output files, and replaces one only with `--overwrite`."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from crownhead.storage import check_no_overwrite, lock_file
from crownhead.storage.journal import Journal, open_journal


@contextlib.contextmanager
def lock_output_file(target: Path | None, *, overwrite: bool) -> Iterator[None]:
    """Lock `target`, unless it is None. Raise if it already has content and `overwrite` is false."""
    with lock_file(target) if target else contextlib.nullcontext():
        if target and not overwrite:
            check_no_overwrite(target)
        yield


@contextlib.contextmanager
def open_resumable_job(targets: Sequence[Path], settings: str, *, overwrite: bool) -> Iterator[Journal]:
    """Lock `targets` and yield the job's journal.

    The output of an interrupted run with the same `settings` may be replaced without `overwrite`.
    """
    with contextlib.ExitStack() as stack:
        for target in targets:
            stack.enter_context(lock_file(target))
        journal = stack.enter_context(open_journal(next(iter(targets), None), settings))
        if not overwrite:
            for target in targets:
                journal.check_replaceable(target)
        yield journal


def is_same_file(source: Path, target: Path | None) -> bool:
    """Return whether `source` and `target` are the same file. A `source` of `-` is standard input."""
    if target is None:
        return False
    with contextlib.suppress(OSError):
        source_stat = os.fstat(sys.stdin.fileno()) if str(source) == "-" else source.stat()
        return os.path.samestat(source_stat, target.stat())
    return False
