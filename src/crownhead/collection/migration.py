"""Schema migrations, which run within one transaction.

Version 1 had no studies, compared fewer tags, and stored the reason for a game's end only in a note. Version
2 stored a named ballot under the name of its first moves. Version 3 did not store the digest of a game's
file, nor that a source was deleted, nor the packed lines that a pattern search scans.
"""

import contextlib
import json
import sqlite3
from typing import Any

from crownhead.collection import explorer, game_store, main_lines, notes
from crownhead.collection.entries import create_entry, format_mark_names
from crownhead.collection.records import CollectionError
from crownhead.formats.pdn.opening_names import BALLOT_NAMES
from crownhead.formats.pdn.patterns import pack_main_line
from crownhead.pdn import Game

_VERSION_2_STATEMENTS = (
    "ALTER TABLE games ADD faulty INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE games ADD study_of INTEGER REFERENCES games ON DELETE SET NULL",
    "ALTER TABLE games ADD line INTEGER",
    "ALTER TABLE games ADD marks TEXT NOT NULL DEFAULT '{}'",
    "ALTER TABLE sources ADD run INTEGER NOT NULL DEFAULT 1",
    "CREATE INDEX games_by_study_of ON games (study_of) WHERE study_of IS NOT NULL",
)
_VERSION_4_STATEMENTS = (
    "ALTER TABLE games ADD mark_names TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE games ADD is_imported INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE sources ADD released INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE sources ADD file_digest TEXT",
    "ALTER TABLE sources ADD game_number INTEGER",
    "UPDATE games SET is_imported = first_edition IS NOT NULL, mark_names = list_mark_names(marks)",
    "DROP INDEX games_by_identity",
    "CREATE INDEX games_by_identity ON games (identity, mark_names, marks, edition)",
    "CREATE INDEX records_by_identity ON games (identity, mark_names, faulty, marks) "
    "WHERE kind != 'analysed' AND NOT deleted",
    "CREATE INDEX faulty_games_by_variant ON games (variant) WHERE faulty",
    main_lines.CREATE_STATEMENT,
)
_TERMINATION_FORMATS = {
    "time": "{} ran out of time",
    "resignation": "{} resigned",
    "agreement": "Draw by agreement",
}


def upgrade_schema(db: sqlite3.Connection, version: int) -> None:
    """Migrate from `version`. The schema changes first, because rebuilding entries needs the current one."""
    db.create_function("list_mark_names", 1, _list_mark_names)
    for statement in (_VERSION_2_STATEMENTS if version == 1 else ()) + _VERSION_4_STATEMENTS:
        db.execute(statement)
    if version == 1:
        _rebuild_all_entries(db)
    elif version == 2:
        _update_ballot_names(db)
    _write_main_lines(db)


def _write_main_lines(db: sqlite3.Connection) -> None:
    """A damaged game gets no line, and so matches no pattern."""
    for (id,) in db.execute("SELECT id FROM games ORDER BY id").fetchall():
        with contextlib.suppress(CollectionError):
            main_lines.write_lines(db, [(id, pack_main_line(game_store.load_game(db, id)))])


def _list_mark_names(marks: str) -> str:
    """A damaged row gets no names, so that it does not stop the migration."""
    try:
        return format_mark_names(json.loads(marks))
    except ValueError, TypeError:
        return format_mark_names([])


def _update_ballot_names(db: sqlite3.Connection) -> None:
    rows = db.execute("SELECT id, ballot FROM games WHERE opening IS NOT NULL").fetchall()
    for id, ballot in rows:
        if ballot in BALLOT_NAMES or ballot is None:  # a barred ballot is stored as None
            with contextlib.suppress(CollectionError):
                columns = create_entry(game_store.load_game(db, id)).columns
                game_store.write_columns(db, id, opening=columns["opening"], words=columns["words"])


def _rebuild_all_entries(db: sqlite3.Connection) -> None:
    games = db.execute("SELECT id, edition = first_edition FROM games ORDER BY id").fetchall()
    db.execute("UPDATE games SET identity = NULL")  # each game is then compared only with earlier ones
    for id, is_unedited in games:
        # A damaged game is left unchanged, and raises an error when it is opened.
        with contextlib.suppress(CollectionError):
            _rebuild_entry(db, id, is_unedited)


def add_reason(game: Game, ending: Any) -> bool:
    """Write the `ending` of a version 1 note as a Termination tag, unless the result no longer matches it."""
    if (
        not isinstance(ending, dict)
        or str(ending.get("kind")) not in _TERMINATION_FORMATS
        or "Termination" in game.tags
    ):
        return False
    loser = game.winner and str(game.winner.opponent)
    if game.result == "*" or (loser and loser.lower()) != ending.get("loser"):
        return False
    game.tags["Termination"] = _TERMINATION_FORMATS[ending["kind"]].format(loser)
    return True


def _rebuild_entry(db: sqlite3.Connection, id: int, is_unedited: bool) -> None:
    record = game_store.get_record(db, id)
    game = game_store.load_game(db, id)
    play_state = notes.read_notes(db, id).get("play")
    if isinstance(play_state, dict) and add_reason(game, play_state.get("ending")):
        db.execute("UPDATE texts SET pdn = ? WHERE game = ?", (str(game), id))
    entry = create_entry(game)
    faulty = record.kind == "imported" and entry.faulty
    game_store.write_columns(db, id, **entry.columns, faulty=faulty)
    if is_unedited:
        game_store.write_columns(db, id, first_edition=entry.fingerprint)
    if faulty:
        explorer.remove_games(db, {id: entry})
    elif game_store.is_counted(record):
        game_store.deduplicate_record(db, id)
