import itertools
from types import SimpleNamespace

import pytest

from crownhead import Board
from crownhead.book import Book
from crownhead.book.book import copy_and_push
from crownhead.book.book_file import BookFile, Entry, write_book
from crownhead.book.graph import BookGraph
from crownhead.pdn import read_games
from crownhead.training.book import expansion
from crownhead.training.book.searcher import PositionSearcher

GAMES = "1. 11-15 23-19 2. 8-11 22-17 *\n\n1. 11-15 23-19 2. 9-14 *\n\n1. 9-13 21-17 *\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.book"


@pytest.fixture
def build_book(cli, path):
    def run_build(*arguments, limit=("--depth", 4), workers=("--workers", 1)):
        return cli("book", "build", "--out", path, *limit, *workers, "--hash", 1, *arguments, "--json")

    return run_build


def read_entries(path):
    return BookFile(path).read_entries()


def create_graph(values_by_line):
    entries = {get_fen_after(line): Entry(values, 1) for line, values in values_by_line.items()}
    return BookGraph("english", entries)


def get_fen_after(moves):
    board = Board()
    for move in moves.split():
        board.push(move)
    return board.fen()


def assert_values_propagated(path):
    book = Book(path)
    for fen in read_entries(path):
        board = Board(fen, book.file.variant)
        for move, value in book.moves(board).items():
            if replies := book.moves(copy_and_push(board, move)):
                assert value == -max(replies.values())


def test_priorities_prefer_good_and_short_lines():
    graph = create_graph(
        {
            "": {"11-15": 0, "9-13": -50},
            "11-15": {"23-19": 0, "24-20": -8, "22-17": -200, "21-17": -1000},
            "9-13": {"22-18": 50, "24-20": 40},
        }
    )
    priorities = graph.compute_priorities({get_fen_after(""): 1})
    leaves = sorted(priorities.keys() - graph.entries.keys(), key=priorities.get, reverse=True)
    expected_lines = ["11-15 23-19", "11-15 24-20", "9-13 22-18", "9-13 24-20", "11-15 22-17"]
    assert leaves == [get_fen_after(line) for line in expected_lines]


def test_propagate_values_adds_transposing_moves():
    graph = create_graph({"": {"11-15": 0}, "9-14": {"22-18": 0}, "9-14 22-18": {"5-9": 7}})
    graph.propagate_values()
    assert graph.entries[get_fen_after("")].values == {"11-15": 0, "9-14": 7}


def test_second_build_extends_first(build_book, path):
    first = build_book("--positions", 20, "--moves", "11-15 22-18").json
    first_fens = read_entries(path).keys()
    second = build_book("--positions", 60, "--moves", "11-15 22-18").json
    assert (first["positions"], first["added"], second["positions"], second["added"]) == (20, 20, 60, 40)
    assert first_fens < read_entries(path).keys()
    assert build_book("--positions", 60).json["added"] == 0
    assert_values_propagated(path)


@pytest.mark.parametrize("line", ["11-15 23-19", "11-15 23-19 12-16 19x12", "9-13 24-20 13-17"])
def test_add_grows_even_a_lost_line_by_exactly_that_count(build_book, path, line):
    assert [build_book("--add", count, "--moves", line).json["added"] for count in (9, 1, 14)] == [9, 1, 14]
    graph = BookGraph("english", read_entries(path))
    assert len(graph.sort_topologically([get_fen_after(line)])) == 24 - len(line.split())
    assert Book(path).moves(Board())


@pytest.mark.parametrize("variant", ["english", "international"])
def test_smallest_book_has_start_position(build_book, path, variant):
    build_book("--positions", 1, "--variant", variant)
    assert list(read_entries(path)) == [Board(variant=variant).fen()]


def test_deepen_searches_only_shallower_positions_of_the_line(cli, build_book, path):
    build_book("--add", 15, "--moves", "11-15", limit=("--nodes", 500))
    build_book("--add", 5, "--moves", "9-13", limit=("--nodes", 500))
    deepen_arguments = ("--deepen", "--moves", "11-15")
    report = build_book(*deepen_arguments, limit=("--nodes", 5000)).json
    assert report["added"] == 0 < report["deepened"] <= 14
    assert sorted(entry.nodes for entry in read_entries(path).values()) == [500] * 6 + [5000] * 14
    assert build_book(*deepen_arguments, limit=("--nodes", 5000)).json["deepened"] == 0
    assert build_book("--deepen", limit=("--nodes", 1000)).json["deepened"] > 0
    assert cli("book", "probe", "--book", path, "--json").json["nodes"] == 1000
    assert_values_propagated(path)


def test_from_pdn_adds_most_frequent_positions_first(build_book, path, tmp_path):
    pdn_path = tmp_path / "games.pdn"
    pdn_path.write_text(GAMES)
    build_book("--from-pdn", pdn_path, "--add", 3)
    assert read_entries(path).keys() == set(map(get_fen_after, ["", "11-15", "11-15 23-19"]))
    assert build_book("--from-pdn", pdn_path, "--plies", 3).json["positions"] == 7
    assert build_book("--from-pdn", pdn_path).json["positions"] == 8
    for game in read_games(pdn_path):
        assert Book(path).moves(Board(get_fen_after(" ".join(map(str, game.moves)))))
    assert build_book("--from-pdn", pdn_path, "--add", 10).json["added"] == 10
    assert_values_propagated(path)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--add", 1, "--positions", 1), "not both"),
        (("--deepen",), "set --nodes"),
        (("--from-pdn", "absent.pdn"), "absent.pdn"),
        (("--from-pdn", "absent.pdn", "--moves", "11-15"), "cannot be combined"),
    ],
)
def test_build_rejects_invalid_options(build_book, path, arguments, cause):
    result = build_book(*arguments)
    assert (result.status, cause in result.err, path.exists()) == (2, True, False)


@pytest.mark.slow
def test_parallel_build_expands_ballots_first(build_book, path):
    assert build_book("--positions", 330, workers=("--workers", 2)).json["positions"] == 330
    assert len(Book(path).moves(Board())) == 7
    assert_values_propagated(path)


def test_interrupted_build_saves_searched_positions(build_book, path, monkeypatch):
    expand = PositionSearcher.__call__
    remaining_calls = iter(range(3))

    def expand_or_interrupt(self, fen):
        if next(remaining_calls, None) is None:
            raise KeyboardInterrupt
        return expand(self, fen)

    monkeypatch.setattr(PositionSearcher, "__call__", expand_or_interrupt)
    assert build_book("--positions", 50).status == 130
    assert len(Book(path)) >= 3


@pytest.mark.parametrize(
    ("fen", "size"), [("W:W18:B14", 1), ("B:WK32:BK1", 1), ("B:W29:B18,25", 3), ("B:WK32:BK4", 1)]
)
def test_build_stops_when_no_leaf_qualifies(build_book, path, fen, size):
    assert build_book("--positions", 50, "--fen", fen).json["positions"] == size
    assert Book(path).moves(Board(fen))


def test_build_preserves_unrelated_file_and_other_variants_book(build_book, path):
    path.write_text("unrelated text")
    assert (build_book("--add", 5).status, path.read_text()) == (2, "unrelated text")
    path.unlink()
    build_book("--add", 5, "--variant", "no-kings")
    assert "a book for no-kings" in build_book("--add", 9).err


def test_build_runs_on_cluster(build_book, path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        dashboard_address=None,
        protocol="tcp",
        host="127.0.0.1",
    ) as cluster:
        report = build_book(
            "--add", 20, "--moves", "11-15", workers=("--scheduler", cluster.scheduler_address)
        ).json
    assert report["positions"] == len(Book(path)) == 20
    assert_values_propagated(path)


def test_small_book_is_saved_after_every_search_on_slow_disk(build_book, monkeypatch):
    clock = itertools.count()
    sizes = []

    def write_and_record_size(path, variant, entries):
        sizes.append(len(entries))
        write_book(path, variant, entries)

    monkeypatch.setattr("crownhead.book.book_file.write_book", write_and_record_size)
    monkeypatch.setattr(expansion, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert build_book("--add", 4, "--moves", "11-15").status == 0
    assert len(set(sizes)) > 3
