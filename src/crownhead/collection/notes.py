"""Named JSON values stored with a game, such as its review, its clocks and the progress in its puzzles."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from crownhead.collection.game_store import COLUMNS, parse_record_row
from crownhead.collection.records import CollectionError, Record

_PLAY_STATE_NAMES = ("play", "watch", "clock")


def is_play_state_note(name: str) -> bool:
    """Return whether note `name` holds state for continuing a game. A study never copies such a note."""
    return name.partition(".")[0] in _PLAY_STATE_NAMES


def read_notes(db: sqlite3.Connection, id: int) -> dict[str, Any]:
    rows = db.execute("SELECT name, value FROM notes WHERE game = ?", (id,))
    try:
        return {name: _parse_note(value) for name, value in rows}
    except ValueError, TypeError:
        raise CollectionError(f"the notes on game {id} of the collection are damaged") from None


def write_notes(db: sqlite3.Connection, id: int, notes: Mapping[str, Any]) -> None:
    """Insert or replace the notes named in `notes`. Each becomes the most recent note of its name."""
    rows = [(id, name, json.dumps(value)) for name, value in notes.items()]
    db.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", rows)


def find_last_game_with_note(db: sqlite3.Connection, name: str) -> Record | None:
    """Return the game on which a note called `name` was most recently written."""
    row = db.execute(
        f"SELECT {COLUMNS} FROM notes CROSS JOIN games ON id = game WHERE name = ? AND NOT deleted "
        "ORDER BY notes.rowid DESC LIMIT 1",
        (name,),
    ).fetchone()
    return parse_record_row(row) if row else None


def _parse_note(note_json: str) -> Any:
    """Parse a note, replacing lone surrogates and non-finite numbers, which a response cannot encode."""
    value = json.loads(note_json, parse_constant=lambda _: None)
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
