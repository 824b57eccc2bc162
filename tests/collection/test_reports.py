"""The report on a player, and the explorer of their games."""

import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import crownhead.web.service  # noqa: F401 (before the fixture replaces Collection)
from crownhead import Board, Color, CrownheadError
from crownhead.book import default_book
from crownhead.book.book_file import Entry, write_book
from crownhead.collection import Collection, mistakes, notes
from crownhead.collection.database import open_transaction
from crownhead.formats.pdn.move_lists import push_moves
from crownhead.pdn import Game, parse_games, read_games

BLUNDER = "11-15 23-19 8-11 22-17 12-16 19x12"  # Black's third move loses a man


def format_game(black, white, moves, result, tags=""):
    return f'[Black "{black}"] [White "{white}"] [Result "{result}"] {tags} {moves} *\n'


def import_texts(collection, *games):
    rounds = "".join(f'[Round "{number}"] {game}' for number, game in enumerate(games))
    return collection.import_games(parse_games(rounds)).ids


def format_russian_game(white, black, moves, result="1-0"):
    return format_game(black, white, moves, result, '[GameType "25"]')


@pytest.fixture
def shipped_book_directory(tmp_path, monkeypatch):
    """An empty directory that replaces the shipped books, whose content changes between releases."""
    monkeypatch.setattr(default_book, "_SHIPPED_DIRECTORY", tmp_path)
    return tmp_path


def test_results_by_opening_and_colour(cli, collection):
    import_texts(
        collection,
        format_game("Ann Lée", "Bo", "10-14 22-18 12-16 24-20", "1-0"),
        format_game("LEE, Ann", "Bo", "10-14 22-18 12-16 26-22", "1/2-1/2"),
        format_game("Bo", "Ann Lée", "10-14 22-18 12-16", "1-0"),
        format_game("Bo", "Ann Lée", "11-15 23-18", "*"),
        format_game("Anna Leeson", "Bo", "9-13", "1-0"),
        format_game("Ann Lée", "Ann Lee", "9-13", "1-0"),
        format_game("Ann Lée", "Bo", "11-15 32-1", "1-0"),
        format_russian_game("Ann Lée", "Bo", "c3-d4 f6-g5 b2-c3"),
    )
    player_report = cli("games", "report", "ann", "lee", "--json").json
    assert (player_report["games"], player_report["score"], player_report["left_out"]) == (4, 0.5, 2)
    assert (player_report["names"], player_report["variants"]) == (
        ["Ann Lée", "LEE, Ann"],
        {"english": 4, "russian": 1},
    )
    columns = "color", "opening", "games", "wins", "draws", "losses", "score"
    assert [tuple(row[name] for name in columns) for row in player_report["openings"]] == [
        ("black", "White Doctor", 2, 1, 1, 0, 0.75),
        ("white", "Cross", 1, 0, 0, 0, None),
        ("white", "White Doctor", 1, 0, 0, 1, 0),
    ]
    assert [len(row["moves"]) for row in player_report["openings"]] == [3, 2, 3]
    (row,) = collection.report("Ann", variant="russian").openings
    assert (row.color, row.opening, row.wins) == ("white", "c3-d4 f6-g5", 1)


def test_exact_name_excludes_longer_names(cli, collection):
    ids = import_texts(
        collection,
        format_game("Ann Lee", "Bo", "11-15", "1-0"),
        format_game("Mary Ann Lee", "Bo", "9-13", "0-1"),
        format_game("Mary Ann Lee", "Lee, Ann", "9-14", "0-1"),
    )
    report = collection.report("Ann Lee")
    assert (report.games, report.wins, sorted(report.names)) == (2, 2, ["Ann Lee", "Lee, Ann"])
    assert [record.id for record in collection.explore(Board(), player="ann lee").games] == [ids[2], ids[0]]
    assert "Taken for other players: Mary Ann Lee" in cli("games", "report", "Ann Lee").out
    assert collection.report("Mary").games == 2


def test_report_and_explorer_list_omitted_games(cli, collection):
    import_texts(
        collection,
        format_game("Ann", "Bo", "11-15", "1-0"),
        format_game("Ann", "Bo", "11-15 32-1", "1-0"),
        format_game("Ann", "Bo", "9-13", "1-0", '[FEN "B:W21:B9"]'),
        format_game("Cy", "Bo", "9-13 32-1", "1-0"),
        format_russian_game("Cy", "Bo", "c3-d4 f6-a1"),
    )
    report = cli("games", "report", "Ann", "--json").json
    assert (report["games"], report["left_out"]) == (1, 2)
    assert [(omission["id"], omission["reason"]) for omission in report["omissions"]] == [
        (2, "it has a fault"),
        (3, "it starts from a set position"),
    ]
    assert "game 2: it has a fault" in cli("games", "report", "Ann").out
    assert "see ids 4, 5" in cli("games", "report", "Cy").err
    for options, expected_ids in [([], [4, 2]), (["--player", "Ann"], [2])]:
        exploration = cli("games", "explore", *options, "--json").json
        assert [record["id"] for record in exploration["left_out_games"]] == expected_ids
    assert "Left out: 2 games with a fault" in cli("games", "explore").out


def test_report_on_long_accounts_for_all_99_games(collection, shared):
    games = read_games(shared / "pdn" / "tinsley.pdn")
    collection.import_games(game for game in games if "Long" in game.tags["Black"] + game.tags["White"])
    report = collection.report("Long")
    assert (report.games, report.left_out) == (98, 1)
    assert "Not read" in str(collection.game(report.omissions[0].id))


@pytest.mark.parametrize("tag", ['[ImposedPlies "?"]', '[PuzzleFormat "2"]'])
def test_invalid_tag_does_not_abort_report(cli, collection, tag):
    import_texts(
        collection, format_game("Ann", "Bo", BLUNDER, "0-1", tag), format_game("Ann", "Bo", "9-13", "1-0")
    )
    report = cli("games", "report", "Ann", "--review", "--nodes", 5000, "--workers", 1, "--json").json
    assert (report["games"], report["reviewed"], report["faults"][0]["move"]) == (2, 2, "12-16")


@pytest.mark.parametrize(
    ("stored_effort", "is_redone"),
    [
        ({}, True),
        ({"limit": {"nodes": 10}}, True),
        ({"limit": {"depth": 1}}, True),
        ({"limit": {"nodes": 9000, "depth": 1}}, True),
        ({"limit": "damaged"}, True),
        ({"limit": {"nodes": 5000}}, False),
        ({"effort": 0}, False),
    ],
)
def test_review_is_redone_unless_stored_effort_suffices(cli, collection, stored_effort, is_redone):
    (id,) = import_texts(collection, format_game("Ann", "Bo", BLUNDER, "0-1"))
    moves = [{"move": move, "verdict": "best"} for move in BLUNDER.split()]
    with open_transaction(collection.path, write=True) as db:
        notes.write_notes(db, id, {"review": {"moves": moves, **stored_effort}})
    report = cli("games", "report", "Ann", "--review", "--nodes", 5000, "--workers", 1, "--json").json
    assert [fault["move"] for fault in report["faults"]] == ["12-16"] * is_redone


def test_comment_that_resembles_a_remark_is_not_a_fault(collection):
    moves = "9-13? {Mistake (-0.90). Better was 11-15 (+0.10).}"
    import_texts(
        collection, format_game("Ann", "Bo", moves, "0-1", '[BlackAccuracy "80.0"] [ImposedPlies "0"]')
    )
    assert collection.report("Ann").faults == []


@pytest.mark.slow
def test_review_stores_the_highest_effort_requested(cli, collection):
    (id,) = import_texts(collection, format_game("Ann", "Bo", BLUNDER, "0-1"))
    for options, expected_nodes in [(["--nodes", 10], 10), ([], 300_000), (["--nodes", 10], 300_000)]:
        cli("games", "report", "Ann", "--review", *options, "--workers", 1)
        with open_transaction(collection.path) as db:
            assert notes.read_notes(db, id)["review"]["limit"] == {"nodes": expected_nodes}


def test_own_moves_are_not_known_moves(collection, shipped_book_directory):
    ids = import_texts(
        collection,
        format_russian_game("Master", "Other", "c3-d4 f6-g5 b2-c3 g7-f6"),
        format_russian_game("Ann", "Bo", "c3-d4 f6-g5 g3-h4", "0-1"),
        format_russian_game("Ann", "Cy", "c3-d4 f6-g5 g3-h4", "1/2-1/2"),
        format_russian_game("Ann", "Bo", "c3-d4 b6-a5"),
        format_russian_game("Ann", "Bo", "c3-d4 f6-g5 b2-c3 g7-f6 a1-b2"),
    )
    player_report = collection.report("Ann")
    assert vars(player_report.exits) == {"player": 2, "opponent": 1, "ran_out": 1, "median_move": 2}
    (left,) = player_report.departures
    assert (left.label, left.move, left.known, left.score) == ("2.", "g3-h4", ["b2-c3"], 0.25)
    assert (left.moves, left.ids) == (["c3-d4", "f6-g5"], [ids[2], ids[1]])


def test_book_of_the_players_variant_supplies_known_moves(collection, shipped_book_directory):
    entries = {Board(variant="russian").fen(): Entry({"c3-d4": 0}, 1)}
    write_book(shipped_book_directory / "russian.book", "russian", entries)
    import_texts(collection, format_russian_game("Ann", "Bo", "a3-b4 b6-a5"))
    (left,) = collection.report("Ann").departures
    assert (left.move, left.known) == ("a3-b4", ["c3-d4"])


def test_book_moves_are_known_and_ballot_moves_are_ignored(collection, shipped_book_directory):
    board = push_moves(Board(), "10-14 22-18 12-16")
    entries = {board.fen(): Entry({"24-20": 30}, 1)}
    board.push("24-20")
    entries[board.fen()] = Entry({"16-19": -30, "6-10": -61}, 1)
    write_book(shipped_book_directory / "english.book", "english", entries)
    import_texts(collection, format_game("Ann", "Bo", "10-14 22-18 12-16 24-20 6-10", "0-1"))
    (left,) = collection.report("Ann").departures
    assert (left.label, left.move, left.known) == ("3.", "6-10", ["16-19"])


def test_faults_come_from_stored_or_imported_review(cli, collection, tmp_path):
    (id,) = import_texts(collection, format_game("Ann", "Bo\x1b[2J", BLUNDER, "0-1"))
    assert (collection.report("Ann").unreviewed, collection.report("Ann").phases) == ([id], [])
    effort = "--nodes", 5000, "--workers", 1
    printed = cli("games", "report", "Ann", "--review", *effort).out
    assert "3. 12-16??" in printed and "Most is lost in the opening" in printed and "\x1b" not in printed
    stored_note = collection.report("Ann")
    assert [(item.ply, item.verdict, item.id) for item in stored_note.faults] == [(4, "losing", id)]
    assert (stored_note.phases[0].moves, stored_note.phases[0].losing, stored_note.unreviewed) == (1, 1, [])
    assert (collection.report("Bo").reviewed, collection.report("Bo").faults) == (1, [])

    collection.export(text := io.StringIO())
    cli("review", "-", "--out", tmp_path / "reviewed.pdn", *effort, stdin=text.getvalue())
    other = Collection(tmp_path / "other")
    other.import_games(parse_games(text.getvalue().replace("11-15", "11-15 {My own note}")))
    other.import_games(parse_games((tmp_path / "reviewed.pdn").read_text(encoding="utf-8")))
    (fault,) = other.report("Ann").faults
    assert (fault.move, fault.best) == ("12-16", stored_note.faults[0].best)
    assert fault.loss == pytest.approx(stored_note.faults[0].loss, abs=0.001)


@pytest.mark.parametrize(
    "note", [None, 3, {"moves": [1]}, {"moves": [{"move": "9-13"}]}, {"moves": [{"move": "11-15"}]}]
)
def test_invalid_review_note_is_ignored(collection, note):
    (id,) = import_texts(collection, format_game("Ann", "Bo", "11-15", "0-1"))
    with open_transaction(collection.path, write=True) as db:
        notes.write_notes(db, id, {"review": note})
    assert collection.report("Ann").reviewed == 0


@pytest.mark.parametrize(("variant", "max_plies"), [("english", 8), ("international", 13)])
def test_phases_are_in_order(variant, max_plies):
    board, rng, phases = Board(variant=variant), random.Random(1), []
    while mistakes.classify_phase(board) != "ending":
        phases.append(mistakes.classify_phase(board))
        assert sum(len(board.men(side)) + len(board.kings(side)) for side in Color) > max_plies
        board.push(rng.choice(board.legal_moves))
    assert phases == ["opening"] * 20 + ["middle game"] * (len(phases) - 20)
    assert sum(len(board.men(side)) + len(board.kings(side)) for side in Color) <= max_plies


@settings(max_examples=8)
@given(st.randoms(use_true_random=False))
def test_report_and_explorer_match_direct_count(tmp_path_factory, rng):
    collection, games = Collection(tmp_path_factory.mktemp("counted") / "games"), []
    for number in range(12):
        board, names = Board(), rng.sample(["Ann", "Bo", "Anna"], 2) if number else ["Ann", "Bo"]
        for _ in range(rng.randrange(1, 6)):
            board.push(rng.choice(board.legal_moves[:2]))
        tags = {"Black": names[0], "White": names[1], "Result": rng.choice(["1-0", "0-1", "1/2-1/2", "*"])}
        collection.add(game := Game.from_board(board, tags))
        games.append(game)
    player_report = collection.report("ann")
    for color in Color:
        own = [game for game in games if game.tags[str(color)] == "Ann"]
        rows = [row for row in player_report.openings if row.color == color.name.lower()]
        explored = collection.explore(Board(), player="ann", color=color)
        assert sum(row.games for row in rows) == explored.total == len(own)
        wins = sum(game.winner is color for game in own)
        assert sum(row.wins for row in rows) == wins
        assert sum(getattr(item, f"{color.name.lower()}_wins") for item in explored.moves) == wins


def test_explore_filters_by_player(cli, collection):
    import_texts(
        collection,
        format_game("Ann", "Bo", "11-15", "1-0"),
        format_game("Bo", "Ann", "9-13", "1-0"),
        format_game("Bo", "Cy", "9-14", "*"),
    )

    def list_explored_moves(*options):
        return sorted(row["move"] for row in cli("games", "explore", *options, "--json").json["moves"])

    assert list_explored_moves("--player", "ann") == ["11-15", "9-13"]
    assert list_explored_moves("--player", "ann", "--color", "White") == ["9-13"]
    assert "goes with --player" in cli("games", "explore", "--color", "white").err


@pytest.mark.parametrize(
    ("name", "variant", "cause"),
    [
        ("Tins", None, "Did you mean 'M Tinsley'"),
        ("x' OR '1", None, "Import their games"),
        (" ? ", None, "needs from 1 to"),
        ("M", None, "fits both players"),
        ("Tinsley", "russian", "only english"),
    ],
)
def test_report_rejects_invalid_arguments(collection, name, variant, cause):
    import_texts(collection, format_game("M Tinsley", "M Chamblee", "11-15", "1-0"))
    with pytest.raises(CrownheadError, match=cause):
        collection.report(name, variant=variant)
