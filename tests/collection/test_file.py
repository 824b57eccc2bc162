"""The collection's database file: migration, corruption, a full disk and backup."""

import contextlib
import io
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from crownhead import Board, CrownheadError
from crownhead.collection import Collection, notes
from crownhead.collection.database import open_transaction
from crownhead.pdn import parse_games, read_games

# Written by release 4e77641, through its page. Games 5 and 8 are one game, which that release counted twice.
VERSION_1 = Path(__file__).with_name("version-1.sqlite")
SECTOR = 512
GAMES = "".join(
    f'[Event "Round {n}"] 1. 11-15 {{{"word " * 40 * (n % 4) ** 3}}} 23-19 1-0\n' for n in range(24)
)
FULL_DISK_SCRIPT = """
import resource, sys
from crownhead.collection import Collection
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
Collection(sys.argv[1]).export(sys.stdout)
"""


def select_rows(path, query):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def test_version_1_migration_keeps_games_notes_reviews_and_drills(collection, tmp_path):
    shutil.copy(VERSION_1, collection.path)
    stored_rows = [
        "notes",
        "settings",
        "writers",
        "(SELECT name, game FROM sources)",
        "texts WHERE game != 11",
    ]
    stored_rows.append(
        "(SELECT id, revision, black, white, event, result, variant, plies, changed, deleted FROM games)"
    )
    before = [select_rows(collection.path, f"SELECT * FROM {rows}") for rows in stored_rows]
    records = {item.id: item for deleted in (False, True) for item in collection.search(deleted=deleted)}
    assert [select_rows(collection.path, f"SELECT * FROM {rows}") for rows in stored_rows] == before
    assert sorted(records) == [*range(1, 14)] and all(collection.game(id).playable for id in records)
    with open_transaction(collection.path) as db:
        assert notes.read_notes(db, 3)["review"]["moves"][0]["verdict"] == "losing"
        assert [*notes.read_notes(db, 1)["drill.black"]] == ["11-15 23-19 8-11"]
    assert collection.game(11).tags["Termination"] == "White ran out of time"
    assert (records[2].faulty, records[8].study_of, records[7].opening) == (True, 5, None)
    played = {str(item.move): item.games for item in collection.explore(Board()).moves}
    assert played == {"11-15": 3, "12-16": 1, "10-14": 1}
    assert [item.id for item in collection.search("soren")] == [1]
    assert collection.import_games([collection.game(id) for id in range(1, 9)]).added == 0

    (fresh := Collection(tmp_path / "fresh")).search()
    columns = "SELECT m.name, c.* FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c ORDER BY 1, 2"
    assert select_rows(collection.path, columns) == select_rows(fresh.path, columns)


def test_version_2_migration_updates_ballot_names(collection):
    shutil.copy(VERSION_1.with_name("version-2.sqlite"), collection.path)
    assert select_rows(collection.path, "SELECT opening FROM games") == [
        ("Dundee",),
        ("Bristol",),
        ("Cross",),
    ]
    stored_rows = [
        "texts",
        "plies",
        "(SELECT name, game, run FROM sources)",
        "(SELECT id, revision, changed, ballot, identity FROM games)",
    ]
    before = [select_rows(collection.path, f"SELECT * FROM {rows}") for rows in stored_rows]
    actual = [item.black for name in ("white doctor", "shark", "cross") for item in collection.search(name)]
    assert actual == ["Ann", "Bo", "Cy"]
    assert [select_rows(collection.path, f"SELECT * FROM {rows}") for rows in stored_rows] == before


def test_version_3_migrates_with_all_rows_and_the_current_schema(collection, tmp_path):
    shutil.copy(VERSION_1.with_name("version-3.sqlite"), collection.path)  # written by release b1c9590
    assert select_rows(collection.path, "PRAGMA user_version") == [(3,)]
    queries = []
    for name in ("games", "texts", "plies", "sources", "notes", "writers", "settings"):
        columns = [column for _, column, *_ in select_rows(collection.path, f"PRAGMA table_info({name})")]
        queries.append(f"SELECT {', '.join(columns)} FROM {name}")
    expected_rows = [select_rows(collection.path, query) for query in queries]
    records = {record.id: (record.kind, record.study_of) for record in collection.search()}
    assert records == {1: ("imported", None), 2: ("analysed", 1), 4: ("imported", None), 5: ("played", None)}
    assert [select_rows(collection.path, query) for query in queries] == expected_rows
    assert select_rows(collection.path, "PRAGMA user_version") == [(4,)]
    assert collection.import_games([collection.game(id) for id in records]).ids == tuple(records)
    assert collection.report("Ann").reviewed == 1
    assert collection.delete_source("club.pdn") == [1, 2, 4]

    (fresh := Collection(tmp_path / "fresh")).search()
    for pragma in ("table_info", "index_info"):
        query = f"SELECT m.name, c.* FROM sqlite_master m JOIN pragma_{pragma}(m.name) c ORDER BY 1, 2"
        assert select_rows(collection.path, query) == select_rows(fresh.path, query)


def test_interrupted_migration_rolls_back(collection, monkeypatch):
    def raise_interrupt(db, id):
        if id == 6:
            raise KeyboardInterrupt

    shutil.copy(VERSION_1, collection.path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("crownhead.collection.game_store.deduplicate_record", raise_interrupt)
        collection.search()
    assert collection.path.read_bytes() == VERSION_1.read_bytes()
    assert len(collection.search()) == 12


@pytest.mark.slow
def test_export_reports_any_zeroed_sector_and_saves_the_rest(collection):
    collection.import_games(parse_games(GAMES))
    collection.delete(1)
    texts, whole = {str(collection.game(id)) for id in range(1, 25)}, collection.path.read_bytes()
    counts = []
    for start in range(0, len(whole), SECTOR):
        collection.path.write_bytes(whole[:start] + bytes(SECTOR) + whole[start + SECTOR :])
        message = ""
        try:
            collection.export(out := io.StringIO())
        except CrownheadError as error:
            message = str(error)
            assert "is damaged" in message
        saved = {str(game) for game in parse_games(out.getvalue())}
        assert saved <= texts and (message or len(saved) == 23), start
        counts.append(len(saved))
        for work in (collection.search, lambda: collection.game(12), lambda: collection.explore(Board())):
            with contextlib.suppress(CrownheadError):
                work()
    # Only the schema page and the root page of `texts` can make more than one page of games unreadable.
    assert sum(count < 15 for count in counts) <= 7 and 22 in counts


def test_export_command_writes_readable_games_and_fails(cli, collection, tmp_path):
    collection.import_games(parse_games(GAMES))
    # A page split can leave a stale copy of a text in free space, so every occurrence is overwritten.
    live_text = b'[Event "Round 2"]'
    collection.path.write_bytes(collection.path.read_bytes().replace(live_text, bytes(len(live_text))))
    assert select_rows(collection.path, "SELECT game FROM texts WHERE hex(pdn) LIKE '00%'") == [(3,)]
    run = cli("games", "export", "--out", tmp_path / "saved.pdn")
    assert run.status == 2 and "23 could be read and were exported, and 1 could not be (ids 3)" in run.err
    assert len([*read_games(tmp_path / "saved.pdn")]) == 23


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on a file's size to stand for a full disk")
@pytest.mark.parametrize("is_upgraded", [False, True])
def test_export_works_on_full_disk(collection, is_upgraded):
    shutil.copy(VERSION_1, collection.path)
    if is_upgraded:
        collection.search()
    run = subprocess.run(
        [sys.executable, "-Xutf8", "-c", FULL_DISK_SCRIPT, collection.path], capture_output=True
    )
    assert (run.stderr, len([*parse_games(run.stdout)])) == (b"", 12)


def test_database_has_no_wal_and_backs_up_while_in_use(cli, collection, tmp_path):
    shutil.copy(VERSION_1, collection.path)
    with open_transaction(collection.path, write=True) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        db.execute("DELETE FROM notes")
        assert cli("games", "backup", tmp_path / "copy").status == 0
        db.execute("ROLLBACK")
        db.execute("BEGIN")
    assert Collection(tmp_path / "copy").search() == collection.search()
    assert (
        select_rows(tmp_path / "copy", "SELECT * FROM notes")
        == select_rows(collection.path, "SELECT * FROM notes")
        != []
    )
    assert "--overwrite" in cli("games", "backup", tmp_path / "copy").err
    assert os.name == "nt" or (tmp_path / "copy").stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir(tmp_path)) == ["collection.sqlite", "copy"]
