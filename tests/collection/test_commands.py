import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

from crownhead import Board
from crownhead.collection.database import open_transaction
from crownhead.pdn import parse_games, read_games

GAMES = """[Event "Open \x1b[2J"] [Black "Zoë"] 1. 11-15 23-19 2. 8-11 22-17 1-0
[Event "Open"] 1. 11-15 22-17 2. 8-11 23-19 3. 4-8 0-1
[Event "Faulty"] 1. 9-13 22-18 2. 13-18 *
"""
# Kills its own process inside the transaction that indexes the marked game.
KILL_SCRIPT = """
import os, sys
from crownhead.collection import Collection, explorer, importer
from crownhead.pdn import parse_games
index_games, collection = explorer.index_games, Collection(sys.argv[1])
def index_and_kill(db, entries):
    index_games(db, entries)
    if any("Faulty" in entry.pdn for entry in entries.values()):
        os.kill(os.getpid(), 9)
explorer.index_games, importer.BATCH_CHARACTERS = index_and_kill, 1
if sys.argv[2] == "import":
    collection.import_games(parse_games(sys.stdin.buffer.read()))
else:
    collection.save(collection.search()[0], next(parse_games('[Event "Faulty"] 12-16')))
"""


@pytest.fixture
def pdn_path(tmp_path):
    (tmp_path / "club.pdn").write_text(GAMES, encoding="utf-8")
    return tmp_path / "club.pdn"


def test_import_explore_search_delete_and_export(cli, collection, pdn_path, tmp_path):
    report = cli("games", "import", pdn_path, pdn_path, "--json").json
    assert (report["added"], report["duplicates"], report["problems"][0]["game"]) == (3, 3, 3)
    search_result = cli("games", "explore", "--moves", "11-15 23-19 8-11 22-17", "--json").json
    assert (search_result["opening"], search_result["ballot"], search_result["total"]) == (
        "Old Faithful",
        "11-15 23-19 8-11",
        2,
    )
    assert search_result["moves"] == [
        {"move": "4-8", "games": 1, "black_wins": 0, "draws": 0, "white_wins": 1, "score": 0}
    ]
    assert "in 1 game of" in cli("games", "explore", "--opening", "old 14th").out
    for command in (["explore"], ["search", "zoe"]):
        listed = cli("games", *command).out
        assert "Zoë" in listed and "\x1b" not in listed
    assert cli("games", "delete", 1).out == "1 game deleted\n"
    assert cli("games", "export", "open", "--out", tmp_path / "out.pdn", "--json").json["games"] == 1
    cli("games", "restore", 1)
    assert [len(game.moves) for game in parse_games(cli("games", "export").out)] == [4, 5, 2]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("import nowhere.pdn", "cannot read nowhere.pdn"),
        ("explore --moves 11-18", "11-18 is illegal"),
        ("search --variant chess", "unknown variant"),
        ("delete 99999999999999999999", "there is no game"),
        ("restore --source club.pdn", "no deleted game was imported from"),
        ("delete", "give either the ids"),
        ("export --id 4", "there is no game 4"),
        ("export --out collection.sqlite --overwrite", "the collection itself"),
        ("diagram --out board.gif", ".svg or .png"),
        ("diagram --out board.png --size 9000", "the size must be"),
    ],
)
def test_commands_reject_invalid_input(cli, collection, tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    run = cli("games", *command.split())
    assert (run.status, cause in run.err) == (2, True), run.err


def test_export_requires_overwrite_to_replace_file(cli, collection, pdn_path):
    run = cli("games", "export", "--out", pdn_path)
    assert (run.status, "--overwrite" in run.err, pdn_path.read_text(encoding="utf-8")) == (2, True, GAMES)
    collection.import_games(parse_games("1. 9-13 *"))
    assert cli("games", "export", "--out", pdn_path, "--overwrite").status == 0
    assert pdn_path.read_text(encoding="utf-8") == str(collection.game(1))


def test_source_is_deleted_and_restored_and_changes_are_reported(cli, collection, pdn_path):
    cli("games", "import", pdn_path)
    assert cli("games", "delete", "--source", "club.pdn").out == "3 games deleted\n"
    assert cli("games", "restore", "--source", "club.pdn").out == "3 games restored\n"
    pdn_path.write_text(GAMES.replace("4-8", "9-13"), encoding="utf-8")
    assert (
        "game 4 may correct game 2, and both are kept: ply 5 is 9-13" in cli("games", "import", pdn_path).err
    )


def test_killed_write_leaves_collection_consistent(collection):
    sound = GAMES.replace("2. 13-18", "")
    for job in ("import", "save"):
        run = subprocess.run([sys.executable, "-c", KILL_SCRIPT, collection.path, job], input=sound.encode())
        assert run.returncode not in (0, 1)
        with open_transaction(collection.path) as db:
            assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert [len(collection.game(record.id).moves) for record in collection.search()] == [5, 4]
        assert [(str(item.move), item.games) for item in collection.explore(Board()).moves] == [("11-15", 2)]
    report = collection.import_games(parse_games(sound))
    assert (report.added, report.duplicates) == (1, 2)


def test_explorer_matches_file_search(cli, collection, shared):
    tinsley = shared / "pdn" / "tinsley.pdn"
    assert collection.import_games(read_games(tinsley)).added == 724
    options = "--moves", "11-15 23-19", "--json"
    explored, search_result = (
        cli("games", "explore", *options).json,
        cli("games", "find", tinsley, *options).json,
    )
    assert (
        {row["move"]: row for row in explored["moves"]}
        == {row["move"]: row for row in search_result["moves"]}
        != {}
    )


def test_diagram_writes_svg_and_png(cli, pdn_path, tmp_path):
    cli("games", "diagram", "--pdn", pdn_path, "--at", 2, "--arrow", "8-11", "--out", tmp_path / "a.svg")
    picture = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert "W19,21,22,24" in picture.get("aria-label") and picture.find("{*}polyline") is not None
    cli("games", "diagram", "--fen", "B:W32:B1", "--size", 320, "--flip", "--out", tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        assert (image.size, image.getpixel((60, 20)), image.getpixel((260, 300))) == (
            (320, 320),
            (251, 247, 238),
            (38, 34, 31),
        )
