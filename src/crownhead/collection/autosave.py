"""Idempotent saves for a writer that cannot wait for a response, such as a browser tab.

A writer has a name and numbers its changes, so a change that is sent twice, late or by another tab is applied
once. A change that would overwrite another writer's work or a finished game goes into a study.
"""

import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from crownhead.collection import game_store, notes
from crownhead.collection.entries import Entry
from crownhead.collection.records import Kind, Record
from crownhead.errors import InvalidArgumentError
from crownhead.messages import (
    create_message,
)


@dataclass(frozen=True)
class Change:
    """One save request. `id` and `revision` identify the game that the writer started from, if any.

    Without an `entry`, only `notes` are saved. A new analysis may be the `study_of` a game. `correct` allows
    the change to alter a finished record. An `if_current` change is automatic, such as a loss on time, and is
    dropped if the game has a newer revision.
    """

    writer: str
    sequence: int
    kind: Kind
    entry: Entry | None
    id: int | None = None
    revision: int | None = None
    notes: Mapping[str, Any] = field(default_factory=dict)
    study_of: int | None = None
    correct: bool = False
    if_current: bool = False


class WriterState(NamedTuple):
    """The sequence number of a writer's last change, and the id and revision of the resulting game."""

    sequence: int
    id: int
    revision: int


def get_writer_state(db: sqlite3.Connection, writer: str) -> WriterState | None:
    row = db.execute("SELECT sequence, game, revision FROM writers WHERE name = ?", (writer,)).fetchone()
    return WriterState(*row) if row else None


def apply_change(db: sqlite3.Connection, change: Change) -> tuple[int, int]:
    """Apply `change`, and return the id of the game that holds it and the revision that the writer knows."""
    last_sequence, id, revision = get_writer_state(db, change.writer) or (
        0,
        change.id or 0,
        change.revision or 0,
    )
    if change.sequence <= last_sequence:
        return id, revision
    record = game_store.find_record(db, id)
    if not (change.if_current and record and record.revision != revision):
        if change.entry:
            record = _save_entry(db, record, revision, change, change.entry)
            revision = record.revision
        elif not record:
            raise InvalidArgumentError(create_message("collection.unknown_id", id=str(id)))
        _write_notes(db, record, change.notes)
    row = change.writer, change.sequence, record.id, revision
    db.execute("INSERT OR REPLACE INTO writers VALUES (?, ?, ?, ?)", row)
    return record.id, revision


def _save_entry(
    db: sqlite3.Connection, stored_record: Record | None, revision: int, change: Change, entry: Entry
) -> Record:
    if not stored_record:
        return game_store.add_game(db, entry, change.kind, change.study_of)
    if game_store.get_pdn(db, stored_record.id) == entry.pdn:
        return stored_record
    is_record = stored_record.kind != "analysed"
    is_in_play = stored_record.kind in ("played", "watched") and stored_record.result == "*"
    altered_columns = (
        _find_altered_columns(db, stored_record, entry) if is_record and not is_in_play else set()
    )
    if stored_record.revision != revision or (altered_columns and not change.correct):
        study = game_store.add_game(
            db, entry, "analysed", stored_record.id if is_record else stored_record.study_of
        )
        _write_notes(db, study, notes.read_notes(db, stored_record.id))
        return study
    if "line" in altered_columns:
        # The replaced moves are stored as a deleted study, so that they can be restored.
        previous_version = game_store.add_game(
            db,
            game_store.create_validated_entry(game_store.load_game(db, stored_record.id)),
            "analysed",
            stored_record.id,
        )
        game_store.set_deleted(db, [previous_version.id], True)
    return game_store.replace_game(db, stored_record, entry)


def _find_altered_columns(db: sqlite3.Connection, record: Record, entry: Entry) -> set[str]:
    """Return the digest columns in which `entry` differs from `record`. Annotations affect none of them."""
    names = ("line", "identity", "marks")
    row = db.execute(f"SELECT {', '.join(names)} FROM games WHERE id = ?", (record.id,)).fetchone()
    return {name for name, value in zip(names, row, strict=True) if value != entry.columns[name]}


def _write_notes(db: sqlite3.Connection, record: Record, notes_by_name: Mapping[str, Any]) -> None:
    allowed_names = (
        name for name in notes_by_name if record.kind != "analysed" or not notes.is_play_state_note(name)
    )
    notes.write_notes(db, record.id, {name: notes_by_name[name] for name in allowed_names})
