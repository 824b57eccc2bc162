import json
import pickle
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board
from crownhead.book import Book
from crownhead.book.book_file import UNKNOWN_NODES, BookFile, Entry, write_book
from crownhead.errors import FileError

# b1c9590 wrote this with `book build --moves "11-15 23-19 8-11 22-17" --positions 8 --depth 6`.
VERSION_1_PATH = Path(__file__).parent / "version-1" / "english.json"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("book") / "test.book"


def create_entries(count):
    return {f"position {index}": Entry({"9-14": index, "11-15": index}, index) for index in range(count)}


def test_version_1_opens_whole():
    positions = json.loads(VERSION_1_PATH.read_text())["positions"]
    book = Book(VERSION_1_PATH)
    assert len(book) == len(positions) >= 8
    for fen, values in positions.items():
        assert {str(move): value for move, value in book.moves(Board(fen)).items()} == values
        assert book.get_entry(Board(fen)).nodes == UNKNOWN_NODES


def test_build_migrates_version_1_without_loss(cli, path):
    path.write_bytes(VERSION_1_PATH.read_bytes())
    cli("book", "build", "--out", path, "--add", 1, "--depth", 2, "--workers", 1)
    entries = BookFile(path).read_entries()
    assert zipfile.is_zipfile(path) and entries.pop(Board().fen())
    assert entries == BookFile(VERSION_1_PATH).read_entries()


@pytest.mark.parametrize("count", [0, 1, 256, 257, 700])
def test_version_2_preserves_entries_and_move_order(path, count):
    entries = create_entries(count)
    write_book(path, "russian", entries)
    file = pickle.loads(pickle.dumps(BookFile(path)))
    assert (file.variant, file.position_count, file.read_entries()) == ("russian", count, entries)
    assert all(list(file.get_entry(fen).values) == ["9-14", "11-15"] for fen in entries)
    assert [file.get_entry(fen) for fen in ("", "position 10x", "z")] == [None] * 3


def test_probe_decodes_only_its_block(path):
    entries = create_entries(600) | {"position 99": Entry({"9-14": "invalid"}, 1)}
    write_book(path, "english", entries)
    file = BookFile(path)
    assert file.get_entry("position 1") == entries["position 1"]
    with pytest.raises(FileError, match="position 99 must map"):
        file.get_entry("position 98")


@pytest.fixture(scope="module")
def content(path):
    write_book(path, "english", create_entries(20))
    return path.read_bytes()


@given(st.data())
def test_corrupt_file_is_rejected_or_unchanged(content, data):
    offset = data.draw(st.integers(0, len(content) - 1))
    suffix = data.draw(st.sampled_from([b"", bytes([content[offset] ^ 0x55]) + content[offset + 1 :]]))
    try:
        entries = BookFile("corrupt.book", content[:offset] + suffix).read_entries()
    except FileError as error:
        assert "corrupt.book" in str(error)
    else:
        assert entries == create_entries(20)
