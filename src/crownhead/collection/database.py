"""The SQLite database: its schema, its version and its transactions.

It uses a rollback journal and not a write-ahead log. The database is therefore a single file between
transactions, reads write nothing, and it needs no shared memory, which network drives do not provide.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from crownhead.collection import main_lines, migration
from crownhead.collection.records import CollectionError
from crownhead.messages import (
    create_message,
)
from crownhead.storage import check_format_version, lock_file

VERSION = 4
_APPLICATION_ID = int.from_bytes(b"CRWN")
_BUSY_TIMEOUT_SECONDS = 120  # the wait for another writer, such as an import batch
_CACHE_KB = 64_000
OWNER_ONLY = 0o600
DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT, revision INTEGER NOT NULL DEFAULT 1, kind TEXT NOT NULL,
    black TEXT, white TEXT, event TEXT, date TEXT, result TEXT, variant TEXT, fen TEXT, plies INTEGER,
    opening TEXT, ballot TEXT, changed REAL, deleted INTEGER NOT NULL DEFAULT 0,
    words TEXT, identity INTEGER, edition INTEGER, first_edition INTEGER,
    faulty INTEGER NOT NULL DEFAULT 0, study_of INTEGER REFERENCES games ON DELETE SET NULL,
    line INTEGER, marks TEXT NOT NULL DEFAULT '{{}}',
    mark_names TEXT NOT NULL DEFAULT '[]', is_imported INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX games_by_change ON games (deleted, changed);
CREATE INDEX games_by_identity ON games (identity, mark_names, marks, edition);
CREATE INDEX records_by_identity ON games (identity, mark_names, faulty, marks)
    WHERE kind != 'analysed' AND NOT deleted;
CREATE INDEX faulty_games_by_variant ON games (variant) WHERE faulty;
CREATE INDEX games_by_first_edition ON games (first_edition);
CREATE INDEX games_by_study_of ON games (study_of) WHERE study_of IS NOT NULL;
-- Separate from `games`, so that a search reads few pages.
CREATE TABLE texts (game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE, pdn TEXT NOT NULL);
{main_lines.CREATE_STATEMENT};
CREATE TABLE plies (
    position INTEGER, move INTEGER, result INTEGER, game INTEGER, PRIMARY KEY (position, move, result, game)
) WITHOUT ROWID;
CREATE TABLE sources (
    name TEXT, game INTEGER REFERENCES games ON DELETE CASCADE, run INTEGER NOT NULL DEFAULT 1,
    released INTEGER NOT NULL DEFAULT 0, file_digest TEXT, game_number INTEGER,
    UNIQUE (game, name)
);
CREATE INDEX sources_by_name ON sources (name);
CREATE TABLE notes (
    game INTEGER REFERENCES games ON DELETE CASCADE, name TEXT, value TEXT, UNIQUE (game, name)
);
CREATE INDEX notes_by_name ON notes (name);
CREATE TABLE writers (name TEXT PRIMARY KEY, sequence INTEGER, game INTEGER, revision INTEGER) WITHOUT ROWID;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


@contextlib.contextmanager
def open_transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Yield a new connection inside a transaction, so that threads and processes can share the file."""
    with translate_errors(path):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(OWNER_ONLY)
        with contextlib.closing(open_connection(path)) as db:
            _prepare_connection(db, path)
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db
            db.execute("COMMIT")


def open_connection(path: Path, options: str = "") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}" if options else path
    return sqlite3.connect(uri, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, uri=bool(options))


@contextlib.contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        is_damaged = getattr(error, "sqlite_errorcode", None) in DAMAGE_CODES
        key = "collection.damaged" if is_damaged else "collection.unusable"
        raise CollectionError(create_message(key, path=path, cause=cause)) from error


def read_schema_version(db: sqlite3.Connection, path: Path) -> int:
    """Return the schema version. Raise `CollectionError` if it is newer, or the file is not a collection."""
    if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
        raise CollectionError(f"{path} is not a collection of games: it is some other program's database")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    return check_format_version(version, VERSION, f"the collection {path}", CollectionError)


def is_empty(db: sqlite3.Connection) -> bool:
    return not db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone()


def _prepare_connection(db: sqlite3.Connection, path: Path) -> None:
    if is_empty(db):
        with lock_file(path, is_single_write=True):
            if is_empty(db):
                db.executescript(_SCHEMA)
    db.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
    db.execute("PRAGMA temp_store = MEMORY")
    if read_schema_version(db, path) < VERSION:
        db.execute("BEGIN IMMEDIATE")
        if (version := read_schema_version(db, path)) < VERSION:  # another process may have upgraded it
            migration.upgrade_schema(db, version)
            db.execute(f"PRAGMA user_version = {VERSION}")
        db.execute("COMMIT")
    # Version 1 used WAL mode. Leaving it needs an exclusive connection, so every connection tries.
    if db.execute("PRAGMA journal_mode").fetchone() == ("wal",):
        with contextlib.suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = DELETE")
    db.execute("PRAGMA foreign_keys = ON")
