"""Backups and exports never replace a good file with a worse one, and `games recover` installs a backup."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from crownhead import Board
from crownhead.collection import Collection
from crownhead.collection.database import open_transaction
from crownhead.pdn import parse_games


def import_rounds(collection, count):
    text = "".join(f'[Event "Round {n}"] 1. 11-15 {{{"word " * 200}}} 1-0\n' for n in range(count))
    collection.import_games(parse_games(text))


def corrupt_text(path):
    path.write_bytes(path.read_bytes().replace(b'[Event "Round 1"]', bytes(17)))


@pytest.fixture
def backup_path(tmp_path):
    import_rounds(other := Collection(tmp_path / "other.sqlite"), 3)
    other.back_up(tmp_path / "nightly.sqlite")
    return tmp_path / "nightly.sqlite"


@pytest.mark.parametrize("command", ["backup", "export --out", "export round --out"])
@pytest.mark.parametrize("state", ["missing", "zero bytes", "schema only"])
def test_empty_collection_does_not_replace_target(cli, collection, tmp_path, command, state):
    if state == "zero bytes":
        collection.path.touch()
    elif state == "schema only":
        collection.search()
    (target := tmp_path / "nightly").write_text("good")
    run = cli("games", *command.split(), target, "--overwrite")
    assert (run.status, str(collection.path) in run.err, target.read_bytes()) == (2, True, b"good")


def test_export_of_missing_collection_to_stdout_fails(cli, collection):
    assert cli("games", "export").status == 2


@pytest.mark.parametrize("command", ["backup", "export --out"])
def test_damaged_collection_does_not_replace_target(cli, collection, tmp_path, command):
    import_rounds(collection, 3)
    corrupt_text(collection.path)
    (target := tmp_path / "nightly").write_text("good")
    run = cli("games", *command.split(), target, "--overwrite")
    assert (run.status, "is damaged" in run.err, target.read_bytes()) == (2, True, b"good")


def test_recover_ignores_hot_journal_and_keeps_previous_file(cli, collection, backup_path, tmp_path):
    import_rounds(writer := Collection(tmp_path / "writer.sqlite"), 60)
    with contextlib.closing(sqlite3.connect(writer.path)) as db:
        db.execute("PRAGMA cache_size = 1")  # so that uncommitted pages reach the file
        db.execute("UPDATE texts SET pdn = pdn || pdn")
        for suffix in ("", "-journal"):  # the files that a kill would leave
            shutil.copy(f"{writer.path}{suffix}", f"{collection.path}{suffix}")
    result = cli("games", "recover", backup_path, "--json").json
    assert (result["collection"], result["games"]) == (str(collection.path), 3)
    with open_transaction(collection.path) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert collection.explore(Board()).total == 3
    previous = Collection(result["previous"])
    assert (len(previous.search()), str(previous.game(1))) == (60, str(writer.game(1)))
    assert collection.recover(backup_path) != previous.path
    assert len(previous.search()) == 60


@pytest.mark.parametrize("state", ["missing", "garbage", "truncated"])
def test_recover_replaces_unreadable_collection(collection, backup_path, state):
    content = {"missing": None, "garbage": b"garbage" * 999, "truncated": backup_path.read_bytes()[:9000]}[
        state
    ]
    if content:
        collection.path.write_bytes(content)
    previous_path = collection.recover(backup_path)
    assert (len(collection.search()), previous_path and previous_path.read_bytes()) == (3, content)


@pytest.mark.parametrize(("version", "expected_count"), [(1, 12), (2, 3), (3, 4)])
def test_recover_accepts_older_versions(collection, tmp_path, version, expected_count):
    import_rounds(collection, 1)
    collection.recover(shutil.copy(Path(__file__).with_name(f"version-{version}.sqlite"), tmp_path))
    assert len(collection.search()) == expected_count


@pytest.mark.parametrize(
    ("corrupt_backup", "cause"),
    [
        (Path.unlink, "does not exist"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_bytes(b"1. 11-15 *" * 99), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
        (corrupt_text, "is damaged"),
    ],
)
def test_recover_rejects_invalid_backup(cli, collection, backup_path, corrupt_backup, cause):
    import_rounds(collection, 1)
    expected_content = collection.path.read_bytes()
    corrupt_backup(backup_path)
    run = cli("games", "recover", backup_path)
    assert (run.status, cause in run.err, str(backup_path) in run.err) == (2, True, True), run.err
    assert collection.path.read_bytes() == expected_content
