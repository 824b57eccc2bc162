import collections
import json
import pickle
import random

import pytest

from crownhead import Board, CrownheadError, Engine, Limit, Move, Score
from crownhead.arena import ballots, parse_player
from crownhead.book import Book
from crownhead.book.default_book import get_shipped_book_path
from crownhead.errors import FileError

SHIPPED_BOOK_PATH = get_shipped_book_path("english")
VERSION_1 = """{"format":"crownhead-book","version":1,"variant":"english","positions":{
"B:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,11,12":{"9-13":-20,"9-14":3,"11-15":5},
"W:W21,22,23,24,25,26,27,28,29,30,31,32:B1,2,3,4,5,6,7,8,9,10,12,15":{"23-19":-5,"24-19":-30}
}}
"""


@pytest.fixture
def book_path(tmp_path):
    (tmp_path / "book.json").write_text(VERSION_1)
    return tmp_path / "book.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_book_reads_version_1_in_any_encoding(book_path, encoding):
    book_path.write_text(VERSION_1, encoding)
    assert list(Book(book_path).moves(Board()).items()) == [
        (Move(11, 15), 5),
        (Move(9, 14), 3),
        (Move(9, 13), -20),
    ]
    assert Book(book_path).moves(Board(variant="no-kings")) == Book(book_path).moves(Board("B:W21:B1")) == {}


def test_choose_varies_among_sound_moves(book_path):
    book = Book(book_path)
    rng = random.Random(0)
    assert {str(book.choose(Board(), rng)) for _ in range(50)} == {"11-15", "9-14"}


@pytest.mark.parametrize(
    ("values", "expected_moves"),
    [((5, -8, -9), ["11-15", "9-14"]), ((30, 26, 0), ["11-15", "9-14"]), ((-30, -35, -50), ["11-15"])],
)
def test_choose_weights_moves_by_value_and_excludes_unsound_ones(book_path, values, expected_moves):
    moves = json.dumps(dict(zip(("11-15", "9-14", "9-13"), values, strict=True)))
    book_path.write_text(VERSION_1.replace('{"9-13":-20,"9-14":3,"11-15":5}', moves))
    book = Book(book_path)
    rng = random.Random(0)
    counts = collections.Counter(str(book.choose(Board(), rng)) for _ in range(300))
    assert [move for move, _ in counts.most_common()] == expected_moves


def test_shipped_book_varies_first_move():
    book = Book(SHIPPED_BOOK_PATH)
    rng = random.Random(0)
    assert {str(book.choose(Board(), rng)) for _ in range(100)} == {"11-15", "9-14"}


def test_choose_returns_none_at_leaf(book_path):
    board = Board()
    board.push("11-15")
    assert Book(book_path).moves(board) and Book(book_path).choose(board) is None


def test_engine_uses_book_only_with_time_limit(book_path):
    results = [
        Engine(book=book_path, seed=seed, hash_mb=1).search(Board(), Limit(time=9)) for seed in range(12)
    ]
    assert {(result.pv, result.score, result.nodes) for result in results} == {
        ((Move(11, 15), Move(23, 19)), Score(5), 0),
        ((Move(9, 14),), Score(3), 0),
    }
    assert Engine(book=Book(book_path), seed=3).search(Board(), Limit(time=9)) == results[3]
    assert Engine(book=book_path).search(Board(), Limit(depth=2)).nodes > 0
    assert Engine(book=False).search(Board(), Limit(time=0.01)).nodes > 0


def test_engine_reloads_changed_book(book_path):
    engine = Engine(hash_mb=1, book=book_path)
    assert engine.search(Board(), Limit(time=9)).score <= Score(5)
    book_path.write_text(VERSION_1.replace(":5}", ":55}"))
    assert engine.search(Board(), Limit(time=9)).score == Score(55)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version":1', '"version":3', "version 3"),
        ("crownhead-book", "other", "not an opening book"),
        ("}}", "", "not an opening book"),
        ('"english"', "[]", "known"),
        (":-20", ':"bad"', "integer values"),
        ('"9-13"', '"9-18"', "damaged at B:W21"),
    ],
)
def test_book_rejects_invalid_file_with_cause(book_path, old, new, cause):
    book_path.write_text(VERSION_1.replace(old, new))
    with pytest.raises(FileError, match=cause):
        Book(book_path).moves(Board())


@pytest.mark.parametrize(("book", "cause"), [("absent.json", "cannot read"), (7, "book= takes")])
def test_engine_rejects_invalid_book_argument(book, cause):
    with pytest.raises(CrownheadError, match=cause):
        Engine(book=book).search(Board(), Limit(time=1))


def test_shipped_book_covers_every_ballot():
    book = Book(SHIPPED_BOOK_PATH)
    assert all(book.choose(board) for board in [Board(), *ballots(barred=True)])


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(SHIPPED_BOOK_PATH.parent.glob("*.book")), ids=lambda path: path.stem)
def test_shipped_book_has_start_position_legal_moves_and_full_effort(path):
    book = Book(path)
    entries = book.file.read_entries()
    assert Book().choose(Board(variant=path.stem))
    assert all(book.moves(Board(fen, path.stem)) for fen in entries)
    assert min(entry.nodes for entry in entries.values()) >= 2_000_000


def test_probe_command_lists_moves_and_values(cli, book_path):
    assert cli("book", "probe", "--book", book_path).out.split()[:2] == ["11-15", "+0.05"]
    report = cli("book", "probe", "--book", book_path, "--moves", "11-15", "--json").json
    assert report["moves"][0] == {"move": "23-19", "score": -5}
    assert "not among" in cli("book", "probe", "--book", book_path, "--moves", "9-13").out


@pytest.mark.parametrize("command", ["analyse", "hub", "play", "selfplay", "serve", "match engine engine"])
def test_book_option_rejects_missing_file_and_no_book(cli, book_path, command):
    assert "cannot read absent.book" in cli(*command.split(), "--book", "absent.book").err
    assert "not both" in cli(*command.split(), "--book", book_path, "--no-book").err


@pytest.mark.parametrize("command", ["hub", "play", "selfplay", "match engine engine", "book probe"])
def test_book_option_rejects_file_of_another_variant(cli, book_path, command):
    result = cli(*command.split(), "--book", book_path, "--variant", "russian")
    assert (result.status, "a book for english, not for russian" in result.err) == (2, True)


@pytest.fixture
def edge_book_path(book_path):
    """A book whose only sound first move is 9-13, which the default book never plays."""
    book_path.write_text(VERSION_1.replace('"9-13":-20', '"9-13":70'))
    return book_path


def test_play_and_hub_use_book_option(cli, edge_book_path):
    arguments = ("--book", edge_book_path, "--time", 5, "--hash", 1)
    assert "9-13" in cli("play", "--color", "white", *arguments, stdin="quit\n").out
    hub_output = cli("hub", "--variant", "english", *arguments, stdin="pos\ngo think\nquit\n").out
    assert "done move=9-13" in hub_output


def test_player_carries_its_book_to_workers_and_into_its_settings(edge_book_path):
    players = [parse_player(f"engine,hash=1,book={edge_book_path}")]
    players.append(parse_player("engine,hash=1", book=edge_book_path))
    assert players[0].settings() == players[1].settings() != parse_player("engine,hash=1").settings()
    edge_book_path.write_text(VERSION_1)
    assert parse_player("engine,hash=1", book=edge_book_path).settings() != players[0].settings()
    pickled_players = pickle.dumps(players)
    edge_book_path.unlink()
    assert [str(player.choose(Board()).move) for player in pickle.loads(pickled_players)] == ["9-13"] * 2


def test_file_of_another_variant_keeps_default_book(book_path):
    book_path.write_text(VERSION_1.replace("english", "no-kings"))
    assert Engine(book=book_path, hash_mb=1).search(Board(), Limit(time=9)).nodes == 0
