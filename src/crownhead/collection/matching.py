"""Index lookups of the games that have a given identity and no conflicting marks.

Games are grouped by the names of their marks. If the game that is looked up has all of a group's names, the
matching marks form one index key, so the cost does not grow with the number of copies.
"""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from crownhead.collection.entries import has_conflicting_marks

# As in the partial index `records_by_identity`, which SQLite uses only for this exact condition.
IS_LIVE_RECORD = "kind != 'analysed' AND NOT deleted"


def select_matches(
    db: sqlite3.Connection, identity: int, marks: str, index: str, condition: str, *parameters: object
) -> Iterator[int]:
    """Yield the ids of the matching games that meet the SQL `condition`, using `index`."""
    mark_values = json.loads(marks)
    query = f"SELECT id, marks FROM games INDEXED BY {index} WHERE {condition}"
    query += " AND identity = ? AND mark_names = ?"
    for mark_names in _select_mark_names(db, identity):
        names = json.loads(mark_names)
        rows: Iterator[Any]
        if mark_values.keys() >= set(names):
            shared_marks = json.dumps({name: mark_values[name] for name in names}, sort_keys=True)
            rows = db.execute(f"{query} AND marks = ?", (*parameters, identity, mark_names, shared_marks))
        else:
            rows = db.execute(query, (*parameters, identity, mark_names))
        yield from (id for id, other_marks in rows if not has_conflicting_marks(marks, other_marks))


def select_records(db: sqlite3.Connection, identity: int, marks: str, *, faulty: bool) -> Iterator[int]:
    """Yield the ids of the matching records that are not deleted."""
    condition = f"{IS_LIVE_RECORD} AND faulty = ?"
    return select_matches(db, identity, marks, "records_by_identity", condition, faulty)


def _select_mark_names(db: sqlite3.Connection, identity: int) -> Iterator[str]:
    """Yield each distinct `mark_names` by a skip scan, since `SELECT DISTINCT` would read every copy."""
    query = "SELECT min(mark_names) FROM games WHERE identity = ? AND mark_names > ?"
    mark_names = ""
    while mark_names := db.execute(query, (identity, mark_names)).fetchone()[0]:
        yield mark_names
