"""Export of games from a database that may be damaged, of an older version, or on a full disk.

This module never writes to the collection, and uses no index.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crownhead.collection import database, game_store
from crownhead.collection.exchange_tags import Tagger
from crownhead.collection.records import CollectionError

_ROWS_PER_QUERY = 1000
_MAX_SHOWN_IDS = 10


class SalvageReader:
    """Reads the PDN of every game that is not deleted. Afterwards, `check` raises if it found damage."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._integrity_error: str | None = None
        self._lost_ids: list[int] = []
        self.count = 0

    def iter_texts(self) -> Iterator[str]:
        with open_reader(self._path) as db:
            if database.is_empty(db):
                return
            self._integrity_error = _check_integrity(db)
            # Version 1 has no studies.
            study_of = "study_of" if database.read_schema_version(db, self._path) > 1 else "NULL"
            columns = f"id, deleted, kind, identity, {study_of}"
            rows = [*_iter_rows(db, f"SELECT {columns} FROM games WHERE id >= ? ORDER BY id")]
            deleted = {row[0]: row[1] for row in rows}
            tagger = Tagger({row[0]: row[2:] for row in rows})
            for id, text in _iter_rows(db, "SELECT game, pdn FROM texts WHERE game >= ? ORDER BY game"):
                if game_store.is_intact(text) and not deleted.pop(id, False):
                    self.count += 1
                    yield tagger.add_tags(id, text)
            self._lost_ids = sorted(id for id, is_deleted in deleted.items() if not is_deleted)

    @property
    def damage(self) -> str | None:
        """The damage that `iter_texts` found, if any."""
        return self._integrity_error or ("some texts are overwritten" if self._lost_ids else None)

    def check(self) -> None:
        if not self.damage:
            return
        ids = ", ".join(map(str, self._lost_ids[:_MAX_SHOWN_IDS])) + ", ..." * (
            len(self._lost_ids) > _MAX_SHOWN_IDS
        )
        lost = f", and {len(self._lost_ids):,} could not be (ids {ids})" if self._lost_ids else ""
        raise CollectionError(
            f"the collection {self._path} is damaged ({self.damage}). "
            f"Of its games, {self.count:,} could be read and were exported{lost}"
        )


@contextlib.contextmanager
def open_reader(path: Path) -> Iterator[sqlite3.Connection]:
    with database.translate_errors(path), contextlib.closing(_connect_for_reading(path)) as db:
        db.text_factory = lambda raw: raw.decode(errors="replace")
        db.execute("PRAGMA writable_schema = ON")  # a damaged table definition then does not hide the others
        if not database.is_empty(db):
            database.read_schema_version(db, path)
        yield db


def _connect_for_reading(path: Path) -> sqlite3.Connection:
    if not path.exists():
        return sqlite3.connect(":memory:")
    db = database.open_connection(path)
    try:
        db.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        # Reading version 1 creates WAL files. If the WAL is empty, it can be opened as immutable.
        db.close()
        sidecar_paths = [Path(f"{path}-{suffix}") for suffix in ("wal", "journal")]
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY or any(
            file.exists() and file.stat().st_size for file in sidecar_paths
        ):
            raise
        return database.open_connection(path, "immutable=1")
    return db


def _check_integrity(db: sqlite3.Connection) -> str | None:
    """Return the first error of SQLite's integrity check, or None."""
    try:
        (result,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise
        return str(error)
    return None if result == "ok" else str(result).splitlines()[-1]


def _iter_rows(db: sqlite3.Connection, query: str) -> Iterator[Any]:
    """Yield the rows of `query` by id, in short reads that do not block writers. Skip unreadable rows."""
    id = 1
    batch_size = _ROWS_PER_QUERY
    max_id = _find_max_id(db)
    while id <= max_id:
        try:
            rows = db.execute(f"{query} LIMIT ?", (id, batch_size)).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise
            id += batch_size == 1
            batch_size = 1
            continue
        start = id
        for row in rows:
            if id <= row[0] <= max_id:
                yield row
                id = row[0] + 1
        id = max(id, start + 1)


def _find_max_id(db: sqlite3.Connection) -> int:
    """Return the highest game id in any of three tables, since any one of them may be damaged."""
    max_ids = [0]
    for query in ("max(id) FROM games", "max(game) FROM texts", "max(seq) FROM sqlite_sequence"):
        with contextlib.suppress(sqlite3.DatabaseError):
            max_ids += [id for id in db.execute(f"SELECT {query}").fetchone() if isinstance(id, int)]
    return max(max_ids)
