"""Puzzle data in the collection: which games have been searched for puzzles, and the solver's attempts."""

import json
import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple

from crownhead.collection import game_store, notes
from crownhead.collection.importer import Importer
from crownhead.collection.records import CollectionError, Record
from crownhead.pdn import Game
from crownhead.rules.ruleset import Rules

PUZZLE_SOURCE = "Your own puzzles"
SOURCE_GAME_NOTE = "source_game"  # on a puzzle: the id of the game in which it was found
_SEARCHED_NOTE = "searched"  # its value is the revision that was searched
# Excludes studies, which repeat their records, and imported problems.
_UNSEARCHED_GAMES = (
    "FROM games WHERE NOT deleted AND plies AND study_of IS NULL AND (fen IS NULL OR kind != 'imported') "
    f"AND NOT EXISTS (SELECT 1 FROM notes WHERE game = id AND name = '{_SEARCHED_NOTE}' "
    "AND value = CAST(revision AS TEXT))"
)


class Attempt(NamedTuple):
    """An attempt at the puzzle with position `fen`. `at` is a Unix timestamp in milliseconds."""

    fen: str
    grade: int
    solved: bool
    at: int


def find_unsearched_game(db: sqlite3.Connection, preferred_rules: Rules) -> Record | None:
    """Return the newest game not yet searched for puzzles, preferring those with `preferred_rules`."""
    order = "ORDER BY variant != ?, variant, changed DESC LIMIT 1"
    row = db.execute(
        f"SELECT {game_store.COLUMNS} {_UNSEARCHED_GAMES} {order}", (preferred_rules.name,)
    ).fetchone()
    return game_store.parse_record_row(row) if row else None


def count_unsearched(db: sqlite3.Connection) -> int:
    return int(db.execute(f"SELECT count(*) {_UNSEARCHED_GAMES}").fetchone()[0])


def store_puzzles(db: sqlite3.Connection, puzzles: Iterable[Game], source_record: Record | None) -> int:
    """Add the puzzles whose position is new, and return their number. A deleted puzzle stays deleted."""
    exists_query = (
        "SELECT 1 FROM sources CROSS JOIN games ON id = game WHERE name = ? AND variant = ? AND fen = ?"
    )
    importer = Importer(PUZZLE_SOURCE, time.time())
    importer.run = 1  # one growing source, and not a new run of it
    for entry in map(game_store.create_validated_entry, puzzles):
        if not db.execute(
            exists_query, (PUZZLE_SOURCE, entry.columns["variant"], entry.columns["fen"])
        ).fetchone():
            importer.import_batch(db, [entry])
    if source_record and game_store.find_record(db, source_record.id):
        notes.write_notes(db, source_record.id, {_SEARCHED_NOTE: source_record.revision})
        for puzzle_id in importer.added_ids:
            notes.write_notes(db, puzzle_id, {SOURCE_GAME_NOTE: source_record.id})
    return len(importer.added_ids)


def list_attempts(db: sqlite3.Connection, rules: Rules) -> list[Attempt]:
    """Return the attempts at puzzles of `rules`, oldest first."""
    rows = db.execute("SELECT value FROM settings WHERE name GLOB ?", (f"try {rules.name} *",))
    try:
        return sorted((Attempt(*json.loads(value)) for (value,) in rows), key=lambda attempt: attempt.at)
    except ValueError, TypeError:
        raise CollectionError("the collection's progress in puzzles is damaged") from None


def add_attempt(db: sqlite3.Connection, rules: Rules, attempt: Attempt) -> None:
    """Store `attempt`. Attempts are append-only and keyed, so concurrent or repeated requests are safe."""
    name = f"try {rules.name} {attempt.at} {attempt.fen}"
    db.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", (name, json.dumps(attempt)))
