"""Backup and recovery of the collection's database file."""

import contextlib
import itertools
import os
import sqlite3
from pathlib import Path

from crownhead import storage
from crownhead.collection import database, salvage
from crownhead.collection.records import CollectionError
from crownhead.errors import InvalidArgumentError
from crownhead.storage.paths import is_device

_SIDECAR_SUFFIXES = ("-journal", "-wal", "-shm")
_HAS_CONTENT = "SELECT 1 FROM games UNION ALL SELECT 1 FROM settings WHERE name GLOB 'try *' LIMIT 1"


def back_up(path: Path, target: storage.StrPath) -> None:
    """Write a consistent snapshot of the collection at `path` to `target`."""
    if is_device(target):
        raise CollectionError(f"cannot write {target}: a backup must be a file")
    if defect := _find_defect(path):
        raise CollectionError(f"the collection {path} {defect}. {target} was not written")
    with salvage.open_reader(path) as db, storage.atomic_write(target, binary=True) as file:
        os.chmod(file.name, database.OWNER_ONLY)
        _copy_database(db, file.name)


def recover_backup(path: Path, backup_path: Path) -> Path | None:
    """Replace the collection at `path` with a backup, and return the path of the previous file, if any.

    SQLite writes the pages, so no stale journal is applied to them and other connections see one change.
    """
    if backup_path.resolve() == path.resolve():
        raise InvalidArgumentError(f"{backup_path} is the collection itself: give a backup")
    if defect := _find_defect(backup_path):
        raise CollectionError(f"the backup {backup_path} {defect}. The collection {path} is unchanged")
    with salvage.open_reader(backup_path) as backup, database.translate_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with storage.lock_file(path):
            previous_path = _archive_file(path) if path.exists() and path.stat().st_size else None
            if not path.exists():
                path.touch(database.OWNER_ONLY)
            with contextlib.closing(database.open_connection(path)) as db:
                backup.backup(db)
    return previous_path


def _find_defect(path: Path) -> str | None:
    """Return why the file at `path` is unfit to replace another, as the predicate of a sentence."""
    if not path.is_file():
        return "does not exist"
    reader = salvage.SalvageReader(path)
    for _ in reader.iter_texts():
        pass
    if reader.damage:
        return f"is damaged ({reader.damage}), though its readable games can be exported"
    with salvage.open_reader(path) as db:
        return "is empty" if database.is_empty(db) or not db.execute(_HAS_CONTENT).fetchone() else None


def _archive_file(path: Path) -> Path:
    """Copy the collection to an unused name beside it. If SQLite cannot read it, move it there."""
    candidates = (path.with_stem(f"{path.stem}-before-recovery-{number}") for number in itertools.count(1))
    previous_path = next(candidate for candidate in candidates if not candidate.exists())
    try:
        with contextlib.closing(database.open_connection(path)) as db:
            db.execute("SELECT 1 FROM sqlite_master").fetchall()  # rolls back a hot journal
            with storage.atomic_write(previous_path, binary=True) as file:
                os.chmod(file.name, database.OWNER_ONLY)
                _copy_database(db, file.name)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in database.DAMAGE_CODES:
            raise
        for suffix in (*_SIDECAR_SUFFIXES, ""):
            with contextlib.suppress(FileNotFoundError):
                os.replace(f"{path}{suffix}", f"{previous_path}{suffix}")
    return previous_path


def _copy_database(db: sqlite3.Connection, target: str) -> None:
    with contextlib.closing(sqlite3.connect(target)) as target_db:
        target_db.execute("PRAGMA journal_mode = OFF")
        db.backup(target_db)
