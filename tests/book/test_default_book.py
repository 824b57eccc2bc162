"""The choice of a book by variant, and the user's additions. A small book replaces the shipped ones."""

import shutil
from pathlib import Path

import pytest

from crownhead import Board, Engine, Limit
from crownhead.book import Book, default_book
from crownhead.book.book_file import BookFile, Entry, write_book
from crownhead.book.default_book import get_shipped_book_path, get_user_book_path
from crownhead.export.book_table import ROW, build_book_table
from crownhead.rules.variants import ENGLISH, RUSSIAN
from crownhead.search.versions import get_component_versions

VERSION_1_PATH = Path(__file__).parent / "version-1" / "english.json"


def create_board(line, variant="english"):
    board = Board(variant=variant)
    for move in line.split():
        board.push(move)
    return board


def write_lines(path, values_by_line, variant="english", nodes=1000):
    entries = {
        create_board(line, variant).fen(): Entry(values, nodes) for line, values in values_by_line.items()
    }
    write_book(path, variant, entries)


def probe_line(line, variant="english"):
    return {str(move): value for move, value in Book().moves(create_board(line, variant)).items()}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    # The kernel cache stays in the real data directory.
    monkeypatch.setattr(default_book, "get_data_directory", lambda: tmp_path)
    monkeypatch.setattr(default_book, "_SHIPPED_DIRECTORY", tmp_path)
    lines = {"": {"11-15": 5, "9-14": 3}, "11-15": {"23-19": -5}, "9-14": {"22-18": -3}}
    write_lines(get_shipped_book_path("english"), lines)
    return tmp_path


@pytest.fixture
def build_book(cli):
    return lambda *arguments: cli("book", "build", "--nodes", 2000, "--workers", 1, *arguments, "--json").json


def test_board_selects_book_of_its_variant(cli, build_book):
    assert build_book("--variant", "international", "--add", 2)["positions"] == 2
    assert Engine(hash_mb=1).search(Board(variant="international"), Limit(time=9)).nodes == 0
    assert probe_line("") == {"11-15": 5, "9-14": 3}
    for variant, expected_count in [("english", 3), ("international", 2), ("russian", 0)]:
        report = cli("book", "probe", "--variant", variant, "--json").json
        assert (report["positions"], bool(report["moves"])) == (expected_count, expected_count > 0)


def test_user_book_stores_only_differences_and_is_read_without_merging(build_book, monkeypatch):
    assert build_book("--moves", "11-15 23-19", "--add", 4)["positions"] == 7
    assert create_board("9-14").fen() not in BookFile(get_user_book_path("english")).read_entries()
    monkeypatch.delattr(default_book, "merge_books")
    assert (len(Book()), probe_line("9-14")) == (7, {"22-18": -3})
    assert probe_line("")["11-15"] == max(probe_line("11-15 23-19").values())


def test_upgrade_of_shipped_book_reaches_user_with_additions(build_book):
    build_book("--moves", "11-15 23-19", "--add", 4)
    user_values = probe_line("11-15 23-19")
    lines = {"": {"11-15": 5, "9-14": 90, "12-16": 1}, "11-15": {"23-19": -5}, "9-14": {"22-17": -90}}
    write_lines(get_shipped_book_path("english"), lines | {"9-14 22-17": {"11-15": 90}})
    for expected_size in (8, 9):
        assert (len(Book()), probe_line("11-15 23-19")) == (expected_size, user_values)
        assert probe_line("").items() >= {"9-14": 90, "11-15": max(user_values.values()), "12-16": 1}.items()
        build_book("--moves", "9-13", "--add", 1)


@pytest.mark.parametrize(("shipped_nodes", "is_user_entry_used"), [(1500, True), (9000, False)])
def test_deeper_search_wins_after_upgrade(build_book, shipped_nodes, is_user_entry_used):
    build_book("--deepen", "--moves", "9-14")
    user_values = probe_line("9-14")
    write_lines(get_shipped_book_path("english"), {"9-14": {"21-17": 77}}, nodes=shipped_nodes)
    assert probe_line("9-14") == (user_values if is_user_entry_used else {"21-17": 77})


def test_version_1_user_book_extends_shipped_book_and_is_not_modified(home, build_book):
    shutil.copy(VERSION_1_PATH, home / "book.json")
    old_book = Book(VERSION_1_PATH)
    for expected_size in (len(old_book) + 3, len(old_book) + 4):
        assert len(Book()) == expected_size
        assert all(
            Book().moves(Board(fen)) == old_book.moves(Board(fen)) for fen in old_book.file.read_entries()
        )
        build_book("--moves", "9-14", "--add", 1)
    assert (home / "book.json").read_bytes() == VERSION_1_PATH.read_bytes()


def test_other_variant_in_version_1_location_keeps_english_book(home):
    write_lines(home / "book.json", {"": {"32-28": 4}}, "international")
    assert (probe_line("", "international"), probe_line("9-14")) == ({"32-28": 4}, {"22-18": -3})


def test_book_version_changes_only_for_extended_variant(build_book):
    def get_versions():
        return [
            get_component_versions(variant, evaluation=False, endgames=False, book=True)["opening book"]
            for variant in ("english", "italian")
        ]

    english_version, _ = get_versions()
    build_book("--add", 1)
    assert get_versions()[0] != english_version
    assert get_versions()[1] == "0565ab92"  # as in the journals of b1c9590


def test_export_omits_user_additions_and_least_likely_positions(build_book):
    lines = {
        "": {"11-15": 5, "9-14": -6},
        "11-15": {"23-19": -5},
        "11-15 23-19": {"8-11": 5},
        "11-15 23-19 8-11": {"22-17": -5, "22-18": -45},
        "11-15 23-19 8-11 22-17": {"4-8": 5},
        "11-15 23-19 8-11 22-17 4-8": {"17-13": -5},
        "11-15 23-19 8-11 22-18": {"15x22": 45},
        "11-15 23-19 8-11 22-18 15x22": {"25x18": -45},
        "11-15 23-19 8-11 22-18 15x22 25x18": {"11-16": 45},
    }
    write_lines(get_shipped_book_path("english"), lines)
    build_book("--moves", "9-13", "--add", 3)
    table = build_book_table(ENGLISH)
    assert sorted(table["value"]) == [-45, -6, -5, -5, 5, 5, 5]
    assert build_book_table(ENGLISH, 7 * ROW.itemsize - 1).tolist() == table[table["value"] != -45].tolist()
    assert len(build_book_table(RUSSIAN)) == 0
