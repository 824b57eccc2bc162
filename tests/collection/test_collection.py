import collections
import datetime
import io
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead import Board, Color, CrownheadError
from crownhead.collection import Collection, ConflictError, autosave, game_store, spaced_repetition
from crownhead.collection.database import open_transaction
from crownhead.pdn import Game, parse_games

GAMES = """
[Event "Open"] [Black "Zoë Ann"] [White "Second"] 1. 11-15 23-19 2. 8-11 22-17 3. 4-8 17-13 1-0
[Event "Open"] [Black "Second"] [White "Third"] 1. 11-15 22-17 2. 8-11 23-19 3. 4-8 25-22 1/2-1/2
[Event "Club"] [Black "Third"] [White "Zoë Ann"] 1. 11-15 23-19 2. 8-11 22-17 3. 4-8 17-13 0-1
[Event "Club"] [Black "Third"] [White "Second"] 1. 9-13 22-18 *
"""


def parse_game(text):
    return next(parse_games(text))


def create_board(moves):
    return parse_game(moves).final_board()


def count_continuations(collection, board):
    return {
        str(m.move): (m.games, m.black_wins, m.draws, m.white_wins) for m in collection.explore(board).moves
    }


def test_explorer_finds_transpositions(collection):
    collection.import_games(parse_games(GAMES))
    board = create_board("11-15 22-17 8-11 23-19 4-8")
    for same in (board, Board(board.fen())):
        exploration = collection.explore(same)
        assert (exploration.opening, exploration.total, [item.id for item in exploration.games]) == (
            "Old Fourteenth",
            3,
            [3, 2, 1],
        )
        assert count_continuations(collection, same) == {"17-13": (2, 1, 0, 1), "25-22": (1, 0, 1, 0)}
    assert count_continuations(collection, Board()) == {"11-15": (3, 1, 1, 1), "9-13": (1, 0, 0, 0)}
    assert collection.explore(Board(variant="no-kings")).total == 0
    assert collection.explore(create_board("9-13 22-18")).total == 1


@pytest.mark.parametrize(
    ("moves", "name", "ballot"),
    [
        ("11-15 22-18 15x22 25x18", "Single Corner", "11-15 22-18 15x22"),
        ("9-13 21-17 10-14", "Edinburgh", None),
        ("12-16 22-18 10-14 24-20", "White Doctor", "10-14 22-18 12-16"),
        ("11-16 21-17 10-14 17x10", "Shark", None),
        ("11-15 23-19 8-11 22-17 9-13 17-14 10x17 21x14 15-18", "Laird and Lady", "11-15 23-19 8-11"),
    ],
)
def test_openings_are_named(collection, moves, name, ballot):
    record = collection.add(parse_game(moves))
    assert (record.opening, record.ballot) == (name, ballot)
    assert collection.search(name.upper()) == [record]


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_explorer_matches_direct_count_after_random_changes(tmp_path_factory, seed):
    rng, stored_games = random.Random(seed), {}
    collection = Collection(tmp_path_factory.mktemp("counted") / "games")

    def create_random_game():
        board = Board(rng.choice([None, "B:WK32:BK1"]))
        for _ in range(rng.randrange(12)):
            if board.legal_moves:
                board.push(rng.choice(board.legal_moves[:2]))
        return Game.from_board(board, {"Result": rng.choice(["1-0", "0-1", "1/2-1/2", "*"])})

    for _ in range(8):
        made = create_random_game()
        record = collection.add(made)
        if rng.random() < 0.5:
            collection.save(record, made := create_random_game())
        stored_games[record.id] = made
        if rng.random() < 0.4:
            collection.delete(record.id, record.id)
            collection.restore(record.id) if rng.random() < 0.5 else stored_games.pop(record.id)
    counted = collections.defaultdict(collections.Counter)
    for made in stored_games.values():
        first_moves = {}
        for node in [made.root, *made.root.mainline()]:
            first_moves.setdefault(node.board().fen(), node.variations[0].move if node.variations else None)
        for fen, move in first_moves.items():
            counted[fen][move] += 1
    for fen, moves in counted.items():
        exploration = collection.explore(Board(fen))
        assert exploration.total == moves.total()
        assert {item.move: item.games for item in exploration.moves} == {m: n for m, n in moves.items() if m}


def test_import_skips_duplicates_in_any_formatting(collection):
    assert collection.import_games(parse_games(GAMES * 2)).added == 4
    retyped = '[White "SECOND"] [Red "Ann, Zoe"] [Event "open"] [Date "????.??.??"]'
    retyped += "11x15 23-19 8-11 22-17 4-8 17-13 2-0"
    first = collection.search("zoe second")[0]
    changed = collection.game(first.id)
    changed.root.variations[0].add_variation("22-18")
    collection.save(first, changed)
    collection.add(parse_game("1. 12-16 {Mine} *"), "analysed")
    collection.export(exported := io.StringIO())
    report = collection.import_games(parse_games(f"{retyped}\n{GAMES}\n{exported.getvalue()}"))
    assert (report.added, report.duplicates) == (0, 10)
    assert collection.import_games(parse_games(GAMES.replace('"Club"', '"Club"] [Round "2"'))).added == 2


def test_import_keeps_annotations_of_duplicates(collection):
    texts = [f'[Event "A"] 1. 11-15 {note} 23-19 *' for note in ("", "{One}", "{Two}", "{One}", "")]
    assert [collection.import_games(parse_games(text)).added for text in texts] == [1, 0, 1, 0, 0]
    assert [collection.game(id).root.variations[0].comment for id in (1, 2)] == ["One", "Two"]


def test_import_reports_errors_and_skips_unplayable_games(collection):
    report = collection.import_games(parse_games('1. 9-13 22-18 2. 13-18 *\n\n[GameType "27"] 1. 32-28 *'))
    assert (report.added, [problem.game for problem in report.problems]) == (1, [1, 2])
    assert "Not read: 13-18" in str(collection.game(1))


def test_search_delete_and_purge(collection):
    collection.import_games(parse_games(GAMES), source="club.pdn")

    def search_ids(*words, **options):
        return [record.id for record in collection.search(*words, **options)]

    assert (search_ids("ZOE"), search_ids("club third 0-1"), search_ids("%"), search_ids("' OR 1 --")) == (
        [3, 1],
        [3],
        [],
        [],
    )
    collection.delete(1, 2)
    assert (search_ids(source="club.pdn"), search_ids(deleted=True)) == ([3, 4], [2, 1])
    collection.restore(2)
    assert (collection.purge(), search_ids(source="club.pdn")) == (1, [2, 3, 4])
    with pytest.raises(CrownheadError, match="no game 1 "):
        collection.delete(3, 1)
    assert search_ids("0-1") == [3]


def test_analysis_is_stored_but_not_indexed(collection):
    collection.add(parse_game("11-15"), "analysed")
    assert (len(collection.search()), collection.explore(Board()).total) == (1, 0)


def test_save_rejects_stale_record(collection):
    record = collection.add(parse_game("11-15"))
    collection.save(record, parse_game("11-15 23-19"))
    with pytest.raises(ConflictError):
        collection.save(record, parse_game("11-15 22-18"))
    assert str(collection.game(record.id).moves[1]) == "23-19"


def test_add_rejects_game_that_does_not_round_trip(collection):
    long = parse_game("11-15")
    long.root.comment = "word " * 250_000
    with pytest.raises(CrownheadError, match="cannot be kept"):
        collection.add(long)
    assert collection.search() == []


def test_autosave_is_idempotent_and_isolates_writers(collection):
    def save_change(writer, sequence, moves, **start):
        entry = game_store.create_validated_entry(parse_game(moves))
        with open_transaction(collection.path, write=True) as db:
            return autosave.apply_change(db, autosave.Change(writer, sequence, "played", entry, **start))

    assert save_change("a", 1, "11-15") == save_change("a", 1, "11-15") == (1, 1)
    assert save_change("b", 1, "11-15 23-19", id=1, revision=1) == (1, 2)
    assert save_change("a", 3, "11-15 22-18") == save_change("a", 2, "9-13") == (2, 1)
    assert save_change("a", 4, "11-15 22-18 15x22") == (2, 2)
    assert [len(collection.game(id).moves) for id in (1, 2)] == [2, 3]


def test_concurrent_imports_add_every_game_once(collection):
    with ThreadPoolExecutor(4) as threads:
        reports = threads.map(lambda _: collection.import_games(parse_games(GAMES)), range(4))
        assert sum(report.added for report in reports) == 4


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("PRAGMA user_version = 5", "newer release"),
        ("PRAGMA application_id = 7", "other program"),
        (None, "not a database"),
    ],
)
def test_unsupported_database_is_rejected_unchanged(collection, statement, cause):
    if statement:
        collection.add(parse_game("11-15"))
        db = sqlite3.connect(collection.path)
        db.execute(statement)
        db.close()
    else:
        collection.path.write_text(GAMES, encoding="utf-8")
    before = collection.path.read_bytes()
    with pytest.raises(CrownheadError, match=cause):
        collection.add(parse_game("9-13"))
    assert collection.path.read_bytes() == before


def test_version_1_collection_opens_completely(collection):
    db = sqlite3.connect(collection.path)
    db.executescript(Path(__file__).with_name("version-1.sql").read_text(encoding="utf-8"))
    db.close()
    assert count_continuations(collection, create_board("11-15 22-18")) == {"15x22": (1, 1, 0, 0)}
    assert collection.game(1).root.variations[0].comment == "Best"
    assert collection.import_games([collection.game(1)]).duplicates == 1


def test_drill_intervals_count_calendar_days():
    evening = datetime.datetime(2026, 1, 10, 23, 30).timestamp()
    due_times = [spaced_repetition.LineProgress(streak, evening).due for streak in range(3)]
    assert due_times == [evening, *(datetime.datetime(2026, 1, day).timestamp() for day in (11, 13))]


def test_drill_schedules_missed_line_first():
    repertoire = parse_game("1. 11-15 23-19 (22-18 15x22) (24-20 8-11 28-24) (21-17) 2. 8-11")
    lines = spaced_repetition.list_drill_lines(repertoire, Color.BLACK)
    assert lines == ["11-15 23-19 8-11", "11-15 22-18 15x22", "11-15 24-20 8-11"]
    memories, asked = {}, []
    midnight = datetime.datetime(2026, 1, 10).timestamp()
    for second in range(4):
        now = midnight + second
        asked.append(line := spaced_repetition.choose_next_line(lines, memories, now))
        memories[line] = spaced_repetition.update_progress(memories.get(line), second == 0, now)
    assert asked == [lines[0], lines[1], lines[0], lines[2]]
    assert spaced_repetition.list_due_lines(lines, memories, midnight + 3600) == []
    tomorrow = midnight + 90_000
    memories[lines[1]] = spaced_repetition.update_progress(memories[lines[1]], False, tomorrow)
    assert spaced_repetition.list_due_lines(lines, memories, tomorrow + 90_000) == [lines[0], lines[2]]
