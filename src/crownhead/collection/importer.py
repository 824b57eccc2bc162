"""Bulk import without duplicates. Each batch is one transaction, so a killed import keeps whole batches."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from crownhead.collection import differences, duplicates, explorer, game_store, main_lines, sources
from crownhead.collection.database import open_transaction
from crownhead.collection.entries import Entry, create_entry
from crownhead.collection.exchange_tags import KIND_TAG, KINDS, parse_identity
from crownhead.collection.records import Difference, Import
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.tokens import MAX_GAME_LENGTH
from crownhead.messages import (
    create_message,
)
from crownhead.pdn import Game, Problem

# A batch rewrites most of the index, so small batches are slow. Large ones use memory and block saves.
BATCH_CHARACTERS = 6_000_000


class Importer:
    """The state of one import. Imports from one `source` are numbered by `run`, to identify the newest."""

    def __init__(self, source: str | None, changed: float, file_digest: str | None = None) -> None:
        self.source, self._changed = source, changed
        self._file_digest = file_digest
        self.run = 0
        self.ids: list[int] = []
        self.added_ids: list[int] = []
        self.replaced_ids: list[int] = []
        self.differences: list[Difference] = []
        self._ids_by_number: dict[int, int] = {}
        self._keys_by_id: dict[int, str] = {}
        self._record_keys_by_id: dict[int, str] = {}

    def import_batch(self, db: sqlite3.Connection, batch: Iterable[Entry]) -> None:
        if not self.run:
            latest_run = db.execute("SELECT max(run) FROM sources WHERE name = ?", (self.source,)).fetchone()[
                0
            ]
            self.run = (latest_run or 0) + 1
        new_entries: dict[int, Entry] = {}
        for entry in batch:
            copies = duplicates.find_copies(db, entry, self._keys_by_id)
            if copy := duplicates.choose_merge_target(db, copies, entry):
                id = copy.id
                self._merge_duplicate(db, copy, entry)
            else:
                id = self._insert_entry(db, entry, copies)
                new_entries[id] = entry
            self.ids.append(id)
            self._ids_by_number[entry.game_number] = id
            if key := entry.exchange_tags.key:
                self._keys_by_id[id] = key
            if record_key := entry.exchange_tags.record_key:
                self._record_keys_by_id[id] = record_key
            if self.source:
                # Reinsert the link, so that the source keeps the order of its newest file.
                link = self.source, id, self.run
                if id not in new_entries:
                    db.execute("DELETE FROM sources WHERE name = ? AND game = ? AND run < ?", link)
                db.execute(
                    "INSERT OR IGNORE INTO sources (name, game, run, file_digest, game_number) "
                    "VALUES (?, ?, ?, ?, ?)",
                    (*link, self._file_digest, entry.game_number),
                )
        main_lines.write_lines(db, [(id, entry.packed_line) for id, entry in new_entries.items()])
        if new_entries:  # ids increase, and no other writer can add one during the transaction
            query = f"SELECT id FROM games WHERE id >= ? AND {game_store.IS_COUNTED} ORDER BY id"
            explorer.index_games(
                db, {id: new_entries[id] for (id,) in db.execute(query, (min(new_entries),))}
            )

    def link_studies(self, db: sqlite3.Connection) -> None:
        """Link each exported study to its record in the file, or else to the only one of that identity."""
        ids_by_key = {key: id for id, key in self._keys_by_id.items()}
        query = "SELECT id FROM games WHERE identity = ? AND kind != 'analysed' AND NOT deleted LIMIT 2"
        for id, record_key in self._record_keys_by_id.items():
            record_id = ids_by_key.get(record_key)
            if (
                record_id is None
                and len(rows := db.execute(query, (parse_identity(record_key),)).fetchall()) == 1
            ):
                record_id = rows[0][0]
            if record_id != id and game_store.find_record(db, record_id):
                db.execute(
                    "UPDATE games SET study_of = ? WHERE id = ? AND kind = 'analysed' AND study_of IS NULL",
                    (record_id, id),
                )

    def replace_earlier_readings(self, db: sqlite3.Connection) -> None:
        """Delete the games that an earlier run read from the same bytes, in another variant or encoding."""
        rows = db.execute(
            "SELECT id, game_number, revision > 1 AND NOT deleted FROM sources CROSS JOIN games ON id = game "
            "WHERE name = ? AND file_digest = ? AND run < ?",
            (self.source, self._file_digest, self.run),
        ).fetchall()
        unlinked_ids = []
        for id, game_number, is_edited in rows:
            if (new_id := self._ids_by_number.get(game_number)) is None:
                continue
            if not is_edited:
                unlinked_ids.append(id)
            elif game_store.get_record(db, new_id).study_of != id:
                cause = create_message("difference.reimported")
                self.differences.append(Difference(new_id, id, cause))
        db.executemany(
            "DELETE FROM sources WHERE name = ? AND game = ?", [(self.source, id) for id in unlinked_ids]
        )
        self.replaced_ids = sources.delete_orphans(db, unlinked_ids)

    def _insert_entry(self, db: sqlite3.Connection, entry: Entry, copies: list[duplicates.Copy]) -> int:
        """Insert `entry` and return its id. It becomes a study if `copies` has a record of the same game."""
        kind = KINDS.get(entry.exchange_tags.kind, "analysed")
        id = game_store.insert_game(db, entry, kind, self._changed, is_imported=True)
        self.added_ids.append(id)
        record_ids = [copy.id for copy in copies if copy.is_record and not (copy.deleted or copy.faulty)]
        if record_ids and not entry.faulty:
            game_store.write_columns(db, id, kind="analysed", study_of=record_ids[0])
        return id

    def _merge_duplicate(self, db: sqlite3.Connection, copy: duplicates.Copy, entry: Entry) -> None:
        duplicates.merge_entry(db, copy, entry)
        if copy.deleted:
            self.added_ids.append(copy.id)
        earlier_run_query = "SELECT 1 FROM sources WHERE name = ? AND game = ? AND run < ?"
        if (
            not copy.is_from_this_text
            and db.execute(earlier_run_query, (self.source, copy.id, self.run)).fetchone()
        ):
            self.differences += differences.compare_with_duplicate(db, copy.id, entry)


def import_games(
    path: Path,
    games: Iterable[Game],
    source: str | None,
    progress: Callable[[int], object] | None,
    file_digest: str | None,
) -> Import:
    problems: list[Problem] = []

    def iter_entries() -> Iterator[Entry]:
        for count, game in enumerate(games, 1):
            problems.extend(game.errors)
            if game.playable and game.is_complete:
                try:
                    entry = create_entry(game)
                    # The normalized PDN may be longer than the text in the file.
                    if len(entry.pdn) >= MAX_GAME_LENGTH // 2:
                        entry = game_store.create_validated_entry(game)
                    if (kind := entry.exchange_tags.kind) not in KINDS:
                        cause = f"{KIND_TAG} must be one of {', '.join(KINDS)}, got {kind!r}"
                        problems.append(
                            Problem(game.number, game.line, f"{cause}. It is kept as an analysis")
                        )
                    yield entry._replace(game_number=count)
                except InvalidArgumentError as error:
                    problems.append(Problem(game.number, game.line, str(error)))
            if progress:
                progress(count)

    intake = Importer(source, time.time(), file_digest)
    for batch in _split_into_batches(iter_entries()):
        with open_transaction(path, write=True) as db:
            intake.import_batch(db, batch)
    if intake.ids:
        with open_transaction(path, write=True) as db:
            intake.link_studies(db)
            intake.replace_earlier_readings(db)
    if source and intake.run > 1:
        reported_ids = {difference.id for difference in intake.differences}
        unreported_ids = [id for id in intake.added_ids if id not in reported_ids]
        with open_transaction(path) as db:
            intake.differences += differences.find_corrections(db, source, intake.run, unreported_ids)
    return Import(
        added=len(intake.added_ids),
        duplicates=len(intake.ids) - len(intake.added_ids),
        problems=tuple(problems),
        differences=tuple(intake.differences),
        ids=tuple(intake.ids),
        added_ids=tuple(intake.added_ids),
        replaced_ids=tuple(intake.replaced_ids),
    )


def _split_into_batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += len(entry.pdn)
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
