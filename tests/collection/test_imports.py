"""Sources, repeated imports, and the round trip through an export."""

import io
from pathlib import Path

import pytest

from crownhead import Board
from crownhead.collection import Collection, database, game_store, selection
from crownhead.collection.database import open_transaction
from crownhead.pdn import parse_games

BARE = '[Black "Ann"] [Site "Leeds"] 1. 11-15 23-19 2. 8-11 0-1\n'
ANNOTATED = BARE.replace("23-19", "23-19 {Solid} (22-18)")
UNTAGGED_ALGEBRAIC = '[White "Ann"] 1. c3-d4 f6-g5 1-0\n\n[White "Bo"] 1. a3-b4 b6-c5 0-1\n'


def parse_game(text):
    return next(parse_games(text))


def list_events(collection, **filters):
    return sorted(record.event for record in collection.search(**filters))


def export_text(collection, records=None):
    collection.export(output := io.StringIO(), records)
    return output.getvalue()


@pytest.fixture
def club_files(cli, collection, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, events in {"2025/club.pdn": "AB", "2026/club.pdn": "CDE", "best.pdn": "E"}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("".join(f'[Event "{event}"] 1. 11-15 *\n' for event in events))
        assert cli("games", "import", name).status == 0


def test_every_path_is_a_source(cli, collection, club_files, tmp_path, monkeypatch):
    run = cli("games", "delete", "--source", "club.pdn")
    assert (run.status, "ambiguous" in run.err, list_events(collection)) == (2, True, [*"ABCDE"])
    with open_transaction(collection.path) as db:
        names = [Path(name).as_posix() for name, *_ in selection.list_sources(db, False)]
    assert names == ["best.pdn", "2026/club.pdn", "2025/club.pdn"]
    monkeypatch.chdir(tmp_path / "2025")
    for name in ("club.pdn", "../2025/club.pdn", "2025/club.pdn", str(tmp_path / "2025" / "club.pdn")):
        assert list_events(collection, source=name) == ["A", "B"]


def test_game_is_deleted_with_its_last_source(cli, collection, club_files):
    output = cli("games", "delete", "--source", "2026/club.pdn").out
    assert (list_events(collection), "best.pdn" in output) == ([*"ABE"], True)
    cli("games", "delete", "--source", "best.pdn")
    assert list_events(collection) == [*"AB"]
    cli("games", "restore", "--source", "2026/club.pdn")
    cli("games", "delete", "--source", "best.pdn")
    assert list_events(collection) == [*"ABCDE"]


def test_deleting_a_source_keeps_a_game_that_was_played_here(cli, collection):
    collection.add(parse_game(BARE))
    assert collection.import_games(parse_games(BARE), source="mine.pdn").duplicates == 1
    assert cli("games", "delete", "--source", "mine.pdn", "--json").json == {"deleted": 0}


@pytest.mark.parametrize("is_deleted", [True, False])
@pytest.mark.parametrize(
    "edited_text",
    [
        BARE,
        ANNOTATED.replace("{Solid}", ""),
        ANNOTATED.replace("(22-18)", "{Mine}"),
        BARE.replace("Ann", "Eve"),
    ],
)
def test_reimport_restores_removed_notes(collection, edited_text, is_deleted):
    collection.import_games(parse_games(ANNOTATED))
    collection.save(collection.search()[0], parse_game(edited_text))
    if is_deleted:
        collection.delete(1)
    (id,) = collection.import_games(parse_games(ANNOTATED)).ids
    assert str(collection.game(id)) == str(parse_game(ANNOTATED))
    assert id in [record.id for record in collection.search()]
    assert (collection.import_games(parse_games(ANNOTATED)).added, collection.explore(Board()).total) == (
        0,
        1,
    )


def test_reimport_is_a_duplicate_after_notes_are_added(collection):
    collection.import_games(parse_games(ANNOTATED))
    collection.save(collection.search()[0], parse_game(ANNOTATED.replace("{Solid}", "{Solid. Mine} (24-20)")))
    assert collection.import_games(parse_games(ANNOTATED)).duplicates == 1
    assert "Mine" in str(collection.game(1))


def test_import_in_another_variant_replaces_the_earlier_reading(cli, collection, tmp_path):
    (path := tmp_path / "games.pdn").write_text(UNTAGGED_ALGEBRAIC)
    for variant, expected_replaced in [("russian", 0), ("czech", 2), ("czech", 0), ("russian", 2)]:
        result = cli("games", "import", path, "--variant", variant, "--json").json
        assert [record.variant for record in collection.search()] == [variant] * 2
        assert (result.get("replaced", 0), result["differences"]) == (expected_replaced, [])


def test_edited_game_and_changed_file_are_not_replaced(cli, collection, tmp_path):
    (path := tmp_path / "games.pdn").write_text(UNTAGGED_ALGEBRAIC)
    cli("games", "import", path, "--variant", "russian")
    (game := collection.game(1)).root.comment = "Mine"
    collection.save(collection.search("ann")[0], game)
    assert "game 3 may correct game 1" in cli("games", "import", path, "--variant", "czech").err
    path.write_text(BARE)
    cli("games", "import", path)
    assert sorted(record.id for record in collection.search()) == [1, 3, 4, 5]


@pytest.mark.parametrize("is_filtered", [False, True])
def test_kinds_and_study_links_survive_export(collection, tmp_path, is_filtered):
    collection.add(parse_game("1. 12-16 *"), "analysed")
    collection.import_games(parse_games(BARE + BARE.replace("Leeds", "York")))
    for kind in ("played", "played", "watched"):
        collection.add(parse_game("1. 9-13 1-0"), kind)
    with open_transaction(collection.path, write=True) as db:
        for text, record_id in [(BARE.replace("8-11", "9-14"), 3), (BARE, 2), ("1. 9-13 22-18 *", 5)]:
            game_store.add_game(
                db, game_store.create_validated_entry(parse_game(text)), "analysed", record_id
            )
    collection.add(parse_game('[FEN "B:W21:B9"] *'), "analysed")

    def describe_games(source):
        records = sorted(source.search(), key=lambda record: record.id)
        return [(record.kind, record.study_of, str(source.game(record.id))) for record in records]

    text = export_text(collection, collection.search()[::-1] if is_filtered else None)
    other = Collection(tmp_path / "other.sqlite")
    assert other.import_games(parse_games(text)).added == 10
    assert describe_games(other) == describe_games(collection)
    assert other.explore(Board()).moves == collection.explore(Board()).moves
    assert [target.import_games(parse_games(text)).added for target in (other, collection)] == [0, 0]
    with open_transaction(other.path) as db:
        assert selection.GameFilter(problems=True).list_records(db) == []


def test_study_exported_alone_is_linked_to_its_record(collection, tmp_path):
    collection.import_games(parse_games(ANNOTATED + BARE.replace("8-11", "8-11 {Other}")))
    other = Collection(tmp_path / "other.sqlite")
    other.import_games(parse_games("1. 9-13 *\n\n" + BARE))
    other.import_games(parse_games(export_text(collection, collection.search(limit=1))))
    assert [(record.id, record.study_of) for record in other.search(limit=1)] == [(3, 2)]


def test_unknown_kind_is_reported_and_not_counted(collection):
    (problem,) = collection.import_games(parse_games('[CrownheadKind "dreamt"]' + BARE)).problems
    assert ("got 'dreamt'" in problem.message, collection.explore(Board()).total) == (True, 0)


@pytest.mark.parametrize(
    "template",
    [
        "1. 11-15 {{Note {}}} 23-19 1-0\n",
        '[Site "{}"] 1. 11-15 23-19 1-0\n',
        "1. 11-15 {{Note {}}} 32-1 1-0\n",
    ],
)
def test_import_work_is_linear_in_the_number_of_copies(tmp_path, monkeypatch, template):
    """Work is counted in SQLite's virtual machine instructions, which do not depend on the machine's load."""
    connect, ticks = database.open_connection, []

    def connect_and_count(path):
        db = connect(path)
        db.set_progress_handler(lambda: ticks.append(None), 100)
        return db

    monkeypatch.setattr(database, "open_connection", connect_and_count)
    tick_counts = []
    for count in (100, 400):
        ticks.clear()
        games = parse_games("\n".join(map(template.format, range(count))))
        assert Collection(tmp_path / str(count)).import_games(games).added == count
        tick_counts.append(len(ticks))
    assert tick_counts[1] < 5 * tick_counts[0]
