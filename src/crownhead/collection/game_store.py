"""Inserts, updates and lookups of games, each within the caller's transaction.

A record is a game that was played, and the explorer indexes each record once. Every change to a record goes
through this module, which keeps the index consistent.
"""

import dataclasses
import functools
import sqlite3
import time
from collections.abc import Sequence
from typing import Any

from crownhead.collection import explorer, main_lines, matching
from crownhead.collection.entries import Entry, create_entry
from crownhead.collection.records import CollectionError, Kind, Record
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.files import parse_stored_game
from crownhead.messages import (
    create_message,
)
from crownhead.pdn import Game, parse_games
from crownhead.rules import Board
from crownhead.rules.ruleset import Rules

COLUMNS = ", ".join(field.name for field in dataclasses.fields(Record) if field.name != "ply")
IS_COUNTED = "kind != 'analysed' AND NOT (faulty OR deleted)"  # `is_counted` as SQL
MAX_ID = 2**63 - 1


def parse_record_row(row: Sequence[Any], ply: int | None = None) -> Record:
    *leading_columns, deleted, faulty, study_of = row
    record = Record(*leading_columns, bool(deleted), bool(faulty), study_of, ply)  # type: ignore[call-arg]
    if not (isinstance(record.plies, int) and is_intact(record.variant) and is_intact(record.result)):
        raise CollectionError(create_message("collection.damaged_game", id=str(record.id)))
    return record


def find_record(db: sqlite3.Connection, id: int | None) -> Record | None:
    if not isinstance(id, int) or not 0 < id <= MAX_ID:
        return None
    row = db.execute(f"SELECT {COLUMNS} FROM games WHERE id = ?", (id,)).fetchone()
    return parse_record_row(row) if row else None


def get_record(db: sqlite3.Connection, id: int) -> Record:
    if not (record := find_record(db, id)):
        raise InvalidArgumentError(create_message("collection.unknown_id", id=repr(id)))
    return record


def is_intact(text: object) -> bool:
    """Return whether `text` is a non-empty string without NUL bytes. SQLite does not detect zeroed text."""
    return isinstance(text, str) and bool(text) and "\0" not in text


def get_pdn(db: sqlite3.Connection, id: int) -> str:
    (text,) = db.execute("SELECT pdn FROM texts WHERE game = ?", (id,)).fetchone() or (None,)
    if not is_intact(text):
        raise CollectionError(create_message("collection.damaged_game", id=str(id)))
    return str(text)


def load_game(db: sqlite3.Connection, id: int) -> Game:
    game = parse_stored_game(get_pdn(db, id))
    if not game or not game.playable:
        raise CollectionError(create_message("collection.damaged_game", id=str(id)))
    return game


def create_validated_entry(game: Game) -> Entry:
    """Return the entry for `game`. Raise `InvalidArgumentError` if its PDN does not parse back to it."""
    game.board()
    parsed_game, *extra_games = parse_games(str(game))
    if parsed_game.errors or extra_games or parsed_game.moves != game.moves:
        cause = (
            parsed_game.errors[0].message
            if parsed_game.errors
            else create_message("collection.unwritable_notes")
        )
        raise InvalidArgumentError(create_message("collection.invalid_game", cause=cause))
    return create_entry(parsed_game)._replace(faulty=bool(game.errors))


def prepare_variant(rules: Rules) -> None:
    """Compile or load the kernels that saving a game of `rules` needs, so that the first save is quick."""
    board = Board(variant=rules.name)
    board.push(board.legal_moves[0])
    create_validated_entry(Game.from_board(board))


def is_counted(record: Record) -> bool:
    """Return whether the explorer counts `record`. It omits analyses, faulty games and deleted games."""
    return record.kind != "analysed" and not (record.faulty or record.deleted)


def insert_game(
    db: sqlite3.Connection, entry: Entry, kind: Kind, changed: float, *, is_imported: bool = False
) -> int:
    """Insert `entry` and return its id. The caller writes the index and `main_lines`, to batch them."""
    columns = {**entry.columns, "kind": kind, "changed": changed}
    if kind == "imported":
        columns["first_edition"] = entry.fingerprint
    if is_imported or kind == "imported":
        columns |= {"is_imported": True, "faulty": entry.faulty}
    id = db.execute(_format_insert_statement(*columns), [*columns.values()]).lastrowid
    assert id
    db.execute("INSERT INTO texts VALUES (?, ?)", (id, entry.pdn))
    return id


@functools.cache
def _format_insert_statement(*column_names: str) -> str:
    return f"INSERT INTO games ({', '.join(column_names)}) VALUES ({', '.join('?' * len(column_names))})"


def add_game(db: sqlite3.Connection, entry: Entry, kind: Kind, study_of: int | None = None) -> Record:
    id = insert_game(db, entry, kind, time.time())
    main_lines.write_lines(db, [(id, entry.packed_line)])
    if kind == "analysed" and find_record(db, study_of):
        write_columns(db, id, study_of=study_of)
    if is_counted(get_record(db, id)):
        explorer.index_games(db, {id: entry})
        deduplicate_record(db, id)
    return get_record(db, id)


def replace_game(db: sqlite3.Connection, record: Record, entry: Entry, *, is_sound: bool = False) -> Record:
    """Store `entry` as a new revision of `record`, and restore the record if it is deleted.

    The `faulty` flag is cleared if the moves or the result change, or if `is_sound` is true.
    """
    previous_entry = create_entry(load_game(db, record.id))
    is_corrected = is_sound or any(
        previous_entry.columns[name] != entry.columns[name] for name in ("line", "result")
    )
    if is_counted(record):
        explorer.remove_games(db, {record.id: previous_entry})
    state = {"revision": record.revision + 1, "changed": time.time(), "deleted": False}
    write_columns(db, record.id, **entry.columns, **state, faulty=record.faulty and not is_corrected)
    db.execute("UPDATE texts SET pdn = ? WHERE game = ?", (entry.pdn, record.id))
    main_lines.write_lines(db, [(record.id, entry.packed_line)])
    if is_counted(get_record(db, record.id)):
        explorer.index_games(db, {record.id: entry})
        deduplicate_record(db, record.id)
    return get_record(db, record.id)


def set_deleted(db: sqlite3.Connection, ids: Sequence[int], deleted: bool) -> None:
    records = [record for id in sorted(set(ids)) if (record := get_record(db, id)).deleted != deleted]
    counted_ids = [record.id for record in records if is_counted(dataclasses.replace(record, deleted=False))]
    (explorer.remove_games if deleted else explorer.index_games)(
        db, {id: create_entry(load_game(db, id)) for id in counted_ids}
    )
    db.executemany("UPDATE games SET deleted = ? WHERE id = ?", [(deleted, record.id) for record in records])
    for id in () if deleted else reversed(counted_ids):
        deduplicate_record(db, id)


def deduplicate_record(db: sqlite3.Connection, id: int) -> None:
    """Convert an imported record that duplicates another into a study of that record.

    Two games that were both played in this collection are never duplicates.
    """
    kind, identity, marks = db.execute(
        "SELECT kind, identity, marks FROM games WHERE id = ?", (id,)
    ).fetchone()
    if kind == "analysed":
        return
    for other_id in sorted(set(matching.select_records(db, identity, marks, faulty=False)) - {id}):
        if kind == "imported":
            return _make_study(db, id, other_id)
        if get_record(db, other_id).kind == "imported":
            _make_study(db, other_id, id)


def _make_study(db: sqlite3.Connection, id: int, study_of: int) -> None:
    explorer.remove_games(db, {id: create_entry(load_game(db, id))})
    write_columns(db, id, kind="analysed", study_of=study_of)


def write_columns(db: sqlite3.Connection, id: int, **columns: object) -> None:
    assignments = ", ".join(f"{name} = ?" for name in columns)
    db.execute(f"UPDATE games SET {assignments} WHERE id = ?", [*columns.values(), id])
