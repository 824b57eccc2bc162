"""Sources: the imported files, and the links from each to the games that it holds.

A source's name is a file's absolute path, or any other label. A link is `released` when its source is
deleted, and a game that came from an import is deleted once no source holds it.
"""

import collections
import os
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from crownhead.collection import game_store
from crownhead.errors import InvalidArgumentError
from crownhead.text import replace_control_characters, sanitize_line


def sanitize_source_name(name: str) -> str:
    return sanitize_line(replace_control_characters(name))


def resolve_source(db: sqlite3.Connection, name: str) -> str:
    """Return the stored name that is `name` itself, or its absolute path, or the only one that ends in it."""
    name = sanitize_source_name(name)
    stored_names = _select_names(db)
    if name in stored_names or not name:
        return name
    if (path := sanitize_source_name(os.path.realpath(name))) in stored_names:
        return path
    matches = [
        stored_name for stored_name in stored_names if str(PurePath(name)) in _list_suffixes(stored_name)
    ]
    if len(matches) > 1:
        raise InvalidArgumentError(f"source {name!r} is ambiguous: give one of {', '.join(matches)}")
    return matches[0] if matches else name


def get_short_names(db: sqlite3.Connection) -> dict[str, str]:
    """Map each stored name to its shortest suffix that no other source has. A label stays whole."""
    suffixes = {name: _list_suffixes(name) for name in _select_names(db)}
    counts = collections.Counter(suffix for name in suffixes for suffix in suffixes[name])
    return {
        name: next((suffix for suffix in suffixes[name] if counts[suffix] == 1 and os.path.isabs(name)), name)
        for name in suffixes
    }


def release_games(db: sqlite3.Connection, name: str, ids: Sequence[int]) -> list[int]:
    """Release source `name`'s links to `ids`, and return the ids of the games that this deletes."""
    db.executemany("UPDATE sources SET released = 1 WHERE name = ? AND game = ?", [(name, id) for id in ids])
    return delete_orphans(db, ids)


def delete_orphans(db: sqlite3.Connection, ids: Iterable[int]) -> list[int]:
    """Delete those of `ids` that came from an import and that no source holds, and return their ids."""
    query = (
        "SELECT 1 FROM games WHERE id = ? AND is_imported AND NOT deleted "
        "AND NOT EXISTS (SELECT 1 FROM sources WHERE game = id AND NOT released)"
    )
    orphan_ids = [id for id in ids if db.execute(query, (id,)).fetchone()]
    game_store.set_deleted(db, orphan_ids, True)
    return orphan_ids


def select_other_holders(db: sqlite3.Connection, name: str) -> list[str]:
    """Return the names of the other sources that hold a game of source `name`."""
    rows = db.execute(
        "SELECT DISTINCT other.name FROM sources own JOIN sources other USING (game) "
        "WHERE own.name = ? AND other.name != own.name AND NOT other.released ORDER BY 1",
        (resolve_source(db, name),),
    )
    return [other_name for (other_name,) in rows]


def restore_source_links(db: sqlite3.Connection, name: str) -> None:
    db.execute("UPDATE sources SET released = 0 WHERE name = ? AND released", (name,))


def restore_source_links_of_games(db: sqlite3.Connection, ids: Iterable[int]) -> None:
    """Undo the deletion of each source of the restored games `ids`."""
    query = "SELECT name FROM sources WHERE game = ? AND released"
    for name in {name for id in ids for (name,) in db.execute(query, (id,))}:
        restore_source_links(db, name)


def _select_names(db: sqlite3.Connection) -> list[str]:
    return [str(name) for (name,) in db.execute("SELECT DISTINCT name FROM sources ORDER BY name")]


def _list_suffixes(name: str) -> list[str]:
    """Return the trailing path components of `name`, shortest first."""
    parts = PurePath(name).parts
    return [str(PurePath(*parts[-count:])) for count in range(1, len(parts) + 1)]
