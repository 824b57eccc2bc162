"""Search by pattern and by date, in the library and the commands."""

import datetime
import random
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from crownhead import Board, Color, CrownheadError
from crownhead.collection import main_lines
from crownhead.collection.database import open_transaction
from crownhead.formats.pdn.dates import DateRange
from crownhead.pdn import Game, Pattern, parse_games, read_games
from crownhead.rules.board import get_board_rules

GAMES = """[Black "Ann"] [Date "1954.06.30"] 1. 11-15 23-19 2. 8-11 22-17 1-0
[Black "Bo"] [Date "1990.??.??"] 1. 9-14 22-18 2. 11-15 18x11 3. 8x15 0-1
[Black "Cy"] [FEN "W:WK15,21:B1,3"] 1... 15-19 *
[White "Di"] [GameType "20"] [Date "2001.01.01"] 1. 32-28 19-23 2. 28x19 14x23 1-1
"""


class Conditions(NamedTuple):
    """A pattern as plain data. `material` maps a color to its (minimum, maximum) counts by suffix."""

    pieces: dict
    empty: list
    material: dict
    turn: Color | None
    either_color: bool

    def to_pattern(self, notation):
        fields = [str(self.turn)[0]] if self.turn is not None else []
        for color in Color:
            names = [
                "K" * piece.king + notation.format_square(square)
                for square, piece in self.pieces.items()
                if piece.color is color
            ]
            fields.append(str(color)[0] + ",".join(names))
        material = ":".join(
            str(color)[0] + ",".join(f"{low}-{high}{suffix}" for suffix, (low, high) in ranges.items())
            for color, ranges in self.material.items()
        )
        empty = ",".join(map(notation.format_square, self.empty))
        return Pattern(":".join(fields), empty, material, self.either_color)

    def match_board(self, board):
        return (
            all(board.piece_at(square) == piece for square, piece in self.pieces.items())
            and not any(map(board.piece_at, self.empty))
            and self.turn in (None, board.turn)
            and all(
                low <= count_pieces(board, color)[suffix] <= high
                for color, ranges in self.material.items()
                for suffix, (low, high) in ranges.items()
            )
        )

    def find_ply(self, board_pairs):
        for ply, (board, mirrored_board) in enumerate(board_pairs):
            if self.match_board(board) or (self.either_color and self.match_board(mirrored_board)):
                return ply
        return None


def count_pieces(board, color):
    man_count, king_count = len(board.men(color)), len(board.kings(color))
    return {"": man_count + king_count, "m": man_count, "k": king_count}


def generate_boards(variant, rng):
    """Return the boards of a random game, which may start from a set position."""
    board = Board(variant=variant)
    boards = [board.copy()]
    while board.legal_moves and board.ply() < 110:
        board.push(rng.choice(board.legal_moves))
        boards.append(board.copy())
    return boards[rng.choice([0, 0, rng.randrange(len(boards))]) :]


def generate_conditions(board, rng):
    """Return conditions that `board` meets."""
    piece_map = board.piece_map()
    empty_squares = [square for square in get_board_rules(board).grid.squares if square not in piece_map]
    material = {}
    for color in rng.sample([*Color], rng.choice([0, 0, 1, 2])):
        counts = count_pieces(board, color)
        suffixes = rng.choice([[""], ["m", "k"], ["", "k"], ["", "m"]])
        material[color] = {
            suffix: (max(0, counts[suffix] - rng.randrange(2)), counts[suffix] + rng.randrange(2))
            for suffix in suffixes
        }
    return Conditions(
        dict(rng.sample([*piece_map.items()], min(len(piece_map), rng.randrange(5)))),
        rng.sample(empty_squares, rng.randrange(4)),
        material,
        rng.choice([None, None, board.turn]),
        either_color=rng.random() < 0.5,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant",
    [
        "english",
        "international",
        *(pytest.param(name, marks=pytest.mark.every_game) for name in ("russian", "italian", "frisian")),
    ],
)
def test_pattern_search_equals_plain_replay(collection, variant, monkeypatch):
    monkeypatch.setattr(main_lines, "_LINES_PER_BATCH", 7)
    rng = random.Random(variant)
    lines = [generate_boards(variant, rng) for _ in range(20)]
    games = []
    for boards in lines:
        board = Board(boards[0].fen(), variant)
        for later_board in boards[1:]:
            board.push(later_board.peek())
        games.append(Game.from_board(board))
    ids = collection.import_games(games).ids
    pair_lists = [[(board, board.mirror()) for board in boards] for boards in lines]
    match_count = 0
    for _ in range(100):
        board = rng.choice(rng.choice(rng.choice(pair_lists)))
        conditions = generate_conditions(board, rng)
        pattern = conditions.to_pattern(get_board_rules(board).notation)
        expected = [*map(conditions.find_ply, pair_lists)]
        plies_by_id = {record.id: record.ply for record in collection.search(pattern=pattern)}
        assert [*map(plies_by_id.get, ids)] == expected, pattern
        assert [*map(pattern.find_ply, games)] == expected, pattern
        match_count += len(plies_by_id)
    assert 200 < match_count < 1500


@pytest.fixture
def pdn_path(collection, tmp_path):
    path = tmp_path / "club.pdn"
    path.write_text(GAMES, encoding="utf-8")
    collection.import_games(read_games(path), source="club.pdn")
    return path


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--pattern W19:B15", {1: 2, 4: 3}),
        ("--pattern B14:W18 --either-color --variant english", {1: 2, 2: 2}),
        ("--pattern W19", {1: 2, 4: 3}),
        ("--pattern W19 --variant international", {4: 3}),
        ("--pattern wk19", {3: 1}),
        ("--pattern B:W21:B1,3 --empty 2", {3: 1}),
        ("--pattern W45 --empty 19", {4: 2}),
        ("--material W1m1k", {3: 0}),
        ("--material W1m", {}),
        ("--material W11:B11", {2: 5}),
        ("--material W11:B12 --either-color", {2: 4}),
        ("--pattern B1 --since 1954-06-30 --until 1990-03", {1: 0, 2: 0}),
        ("--since 1954-07", {2: None, 4: None}),
    ],
)
def test_find_and_search_give_first_matching_ply(cli, pdn_path, options, expected):
    file_rows = cli("games", "find", pdn_path, *options.split(), "--json").json["games"]
    assert {row["game"]: row["ply"] for row in file_rows} == expected
    search_result = cli("games", "search", *options.split(), "--json").json
    assert {row["id"]: row["ply"] for row in search_result["games"]} == expected
    assert search_result["total"] == len(expected)


def test_pattern_combines_with_other_filters(cli, collection, pdn_path):
    find_result = cli("games", "find", pdn_path, "--moves", "11-15", "--pattern", "W17", "--json").json
    assert [(row["game"], row["ply"]) for row in find_result["games"]] == [(1, 4)]
    assert [row["move"] for row in find_result["moves"]] == ["23-19"]
    for arguments in (("find", pdn_path, "--player", "di"), ("search", "di", "--source", "club.pdn")):
        header, row, summary = cli("games", *arguments, "--pattern", "W19").out.splitlines()
        assert "plies  at ply" in header
        assert (row.split(), summary) == (["4", "Di", "1-1", "4", "3"], "1 game found")
    search_result = cli("games", "search", "--pattern", "B1", "--limit", 1, "--json").json
    assert (search_result["total"], [row["id"] for row in search_result["games"]]) == (4, [4])
    records = collection.search(pattern=Pattern("B1"), since=1990, until=datetime.date(2000, 12, 31))
    assert [record.black for record in records] == ["Bo"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--pattern 21,24", "a list of squares starts with B or W"),
        ("--pattern W51", "square 51 is outside"),
        ("--pattern W45 --variant english", "square 45 is outside 1-32"),
        ("--pattern Wc3", "'C3' is not a square"),
        ("--pattern W1", "crowning row"),
        ("--pattern W21 --empty 20-22", "invalid empty squares '20-22': square 21 is used twice"),
        ("--material 3v2", "invalid material '3v2'"),
        ("--material W4-2", "invalid material"),
        ("--material W2,3m", "is impossible"),
        ("--material W21", "is impossible"),
        ("--either-color", "--either-color needs --pattern"),
        ("--since 30-06-1954", "write the year first"),
        ("--until 1954-02-30", "invalid date '1954-02-30'"),
        ("--since 1990 --until 1954", "runs backwards"),
    ],
)
def test_invalid_option_is_refused_with_its_cause(cli, pdn_path, options, message):
    for arguments in (("find", pdn_path), ("search",)):
        run = cli("games", *arguments, *options.split())
        assert run.status == 2
        assert message in run.err


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        *((tag, True) for tag in ("1990.06.15", "1990-??-??", "1990.06.??", "1990.00.00", "June 1990")),
        *((tag, True) for tag in ("15-06-1990", "6/15/1990", "06.07.1990")),
        *((tag, False) for tag in ("1990.07.01", "1990.05.??", "15-07-1990", "????.??.??", "90.06.15", "")),
    ],
)
def test_date_range_matches_tag_that_may_be_in_it(tag, expected):
    assert DateRange.from_bounds("1990-06", "1990.06").match_tag(tag) is expected


def test_search_follows_changes_and_omits_a_damaged_line(collection):
    def search_plies(**options):
        return {record.id: record.ply for record in collection.search(pattern=Pattern("B16"), **options)}

    first_game, second_game = parse_games("11-15 23-19 12-16 * 12-16 *")
    record = collection.add(first_game)
    collection.add(first_game)
    assert search_plies() == {1: 3, 2: 3}
    collection.save(record, second_game)
    collection.delete(2)
    assert (search_plies(), search_plies(deleted=True)) == ({1: 1}, {2: 3})
    collection.purge()
    with open_transaction(collection.path, write=True) as db:
        assert db.execute("UPDATE main_lines SET packed = substr(packed, 1, 8)").rowcount == 1
    assert search_plies() == {}
    with pytest.raises(CrownheadError, match="pattern must be a Pattern"):
        collection.search(pattern="B16")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_migrated_collection_is_searchable(collection, version):
    shutil.copy(Path(__file__).with_name(f"version-{version}.sqlite"), collection.path)
    with open_transaction(collection.path) as db:
        assert not db.execute("SELECT id FROM games EXCEPT SELECT game FROM main_lines").fetchall()
    records = collection.search(variant="english")
    for pattern in (Pattern(material="B0-20"), Pattern("B15", either_color=True)):
        plies_by_id = {record.id: pattern.find_ply(collection.game(record.id)) for record in records}
        expected = {id: ply for id, ply in plies_by_id.items() if ply is not None}
        assert expected
        matches = collection.search(variant="english", pattern=pattern)
        assert {record.id: record.ply for record in matches} == expected
