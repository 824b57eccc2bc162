"""Filters for listing the games of a collection."""

import functools
import sqlite3
from dataclasses import dataclass
from typing import Any, NamedTuple

from crownhead.collection import main_lines
from crownhead.collection.game_store import COLUMNS, MAX_ID, parse_record_row
from crownhead.collection.records import Kind, Record
from crownhead.collection.sources import get_short_names, resolve_source
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.dates import DateRange
from crownhead.formats.pdn.patterns import Pattern, check_pattern
from crownhead.formats.pdn.query import split_search_terms
from crownhead.rules.variants import VARIANTS, get_rules
from crownhead.text import replace_control_characters

MAX_WORDS = 20
_IS_PROBLEM = "fen IS NOT NULL AND first_edition IS NOT NULL"  # only imported games have first_edition
_IS_SOLVED = "EXISTS (SELECT 1 FROM notes WHERE notes.game = id AND notes.name = 'solved')"
_FILE_ORDER = "run DESC, sources.rowid"
_HAS_NOTE = "id IN (SELECT game FROM notes WHERE notes.name = ?)"


class _Selection(NamedTuple):
    from_clause: str
    parameters: list[Any]
    plies_by_id: dict[int, int]  # empty unless the filter has a pattern


@dataclass(frozen=True)
class GameFilter:
    """Matches the games that have all of `words`, newest first, or in file order if `source` is set."""

    words: str = ""
    source: str | None = None
    kind: Kind | None = None
    variant: str | None = None
    problems: bool = False
    deleted: bool = False
    note: str | None = None
    pattern: Pattern | None = None
    dates: DateRange | None = None

    def list_records(self, db: sqlite3.Connection, limit: int | None = None, offset: int = 0) -> list[Record]:
        return self._list_records(db, self._select_games(db), limit, offset)

    def get_page(self, db: sqlite3.Connection, limit: int, offset: int = 0) -> tuple[int, list[Record]]:
        """Return the number of matching games, and `list_records`, with only one scan for `pattern`."""
        selection = self._select_games(db)
        (total,) = db.execute(f"SELECT count(*) {selection.from_clause}", selection.parameters).fetchone()
        return total, self._list_records(db, selection, limit, offset)

    def get_solved_flags(self, db: sqlite3.Connection) -> dict[int, bool]:
        """Map the id of each matching game, in insertion order, to whether its problem is solved."""
        from_clause, parameters, _ = self._select_games(db)
        order = "id" if self.source is None else _FILE_ORDER
        rows = db.execute(f"SELECT id, {_IS_SOLVED} {from_clause} ORDER BY {order}", parameters)
        return {id: bool(solved) for id, solved in rows}

    def _list_records(
        self, db: sqlite3.Connection, selection: _Selection, limit: int | None, offset: int
    ) -> list[Record]:
        if min(limit or 0, offset) < 0:
            raise InvalidArgumentError(f"limit and offset cannot be negative, got {limit} and {offset}")
        from_clause, parameters, plies_by_id = selection
        order = "changed DESC, id DESC" if self.source is None else _FILE_ORDER
        page = MAX_ID if limit is None else min(limit, MAX_ID), min(offset, MAX_ID)
        query = f"SELECT {COLUMNS} {from_clause} ORDER BY {order} LIMIT ? OFFSET ?"
        return [
            parse_record_row(row, plies_by_id.get(row[0])) for row in db.execute(query, [*parameters, *page])
        ]

    def _select_games(self, db: sqlite3.Connection) -> _Selection:
        tables = "games" if self.source is None else "sources CROSS JOIN games ON id = sources.game"
        condition, parameters = self._build_condition(db)
        if self.pattern is None:
            return _Selection(f"FROM {tables} WHERE {condition}", parameters, {})
        if not isinstance(self.pattern, Pattern):
            raise InvalidArgumentError(f"pattern must be a Pattern('W21:B1'), got {self.pattern!r}")
        if self.variant is not None:
            check_pattern(self.pattern, [get_rules(self.variant)])
        plies_by_id = main_lines.find_plies(db, self.pattern, tables, condition, parameters)
        db.create_function("matches_pattern", 1, plies_by_id.__contains__)
        return _Selection(f"FROM {tables} WHERE matches_pattern(id) AND {condition}", parameters, plies_by_id)

    def _build_condition(self, db: sqlite3.Connection) -> tuple[str, list[Any]]:
        words = split_search_terms(replace_control_characters(self.words))
        if len(words) > MAX_WORDS:
            raise InvalidArgumentError(f"a search may have at most {MAX_WORDS} words, got {len(words)}")
        if self.dates:
            db.create_function("matches_dates", 1, functools.cache(self.dates.match_tag))
        conditions: list[tuple[str, Any]] = [
            ("deleted = ?", self.deleted),
            ("sources.name = ?", self.source and resolve_source(db, self.source)),
            ("kind = ?", self.kind),
            ("variant = ?", self.variant),
            (f"({_IS_PROBLEM}) = ?", self.problems or None),
            (_HAS_NOTE, self.note),
            ("matches_dates(date) = ?", self.dates and True),
            *(
                (f"(instr(words, ?) OR variant IN ({_format_matching_variants(word)}))", word)
                for word in words
            ),
        ]
        conditions = [(condition, value) for condition, value in conditions if value is not None]
        return " AND ".join(condition for condition, _ in conditions), [value for _, value in conditions]


def _format_matching_variants(word: str) -> str:
    """Return the SQL list of the variants that `word` names. A prefix match would let "Li" find English."""
    return ", ".join(f"'{name}'" for name in VARIANTS if word in (name, *name.split("-")))


def list_sources(db: sqlite3.Connection, deleted: bool) -> list[tuple[str, int, int, int]]:
    """Return the name and the game, problem and solved counts of each source, newest first."""
    short_names = get_short_names(db)
    rows = db.execute(
        f"SELECT name, count(*), sum({_IS_PROBLEM}), sum({_IS_PROBLEM} AND {_IS_SOLVED}) "
        "FROM sources CROSS JOIN games ON id = game WHERE deleted = ? GROUP BY name "
        "ORDER BY max(sources.rowid) DESC",
        (deleted,),
    )
    return [(short_names[name], games, problems, solved) for name, games, problems, solved in rows]
