"""Seeded property tests of the collection's fast paths, and the pinned values of its stored columns."""

import random

import pytest

from crownhead import Board
from crownhead.collection import Collection, duplicates, explorer
from crownhead.collection.book_deviations import KnownMoves
from crownhead.collection.database import open_transaction
from crownhead.collection.entries import create_entry
from crownhead.formats.pdn.files import parse_stored_game
from crownhead.pdn import Game, parse_games


def generate_games(variant, count):
    """Yield short games that often share their opening, and that sometimes duplicate each other."""
    rng = random.Random(variant)
    for _ in range(count):
        board = Board(variant=variant)
        for _ in range(rng.choice([2, 9])):
            board.push(rng.choice(board.legal_moves[:3]))
        black, white = rng.sample(["Ann Lee", "Bo", "Zoë"], 2)
        tags = {"Black": black, "White": white, "Site": rng.choice(["", "Ayr", "Ely"]), "Result": "1-0"}
        yield Game.from_board(board, tags)


def import_and_report(path, variant):
    collection = Collection(path)
    results = [collection.import_games(generate_games(variant, count), source="a") for count in (80, 120)]
    with open_transaction(path) as db:
        tables = [db.execute(f"SELECT * FROM {name}").fetchall() for name in ("plies", "texts", "sources")]
    return results, tables, collection.report("Ann Lee")


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["english", "international"])
def test_import_and_report_are_same_without_fast_paths(variant, tmp_path, monkeypatch):
    actual = import_and_report(tmp_path / "fast.sqlite", variant)
    assert actual[0][0].duplicates
    assert actual[-1].departures
    monkeypatch.setattr(duplicates, "_ANY_COPY_QUERY", "SELECT ?, ?")
    monkeypatch.setattr(explorer, "_MAX_SCANNED_ROWS", 0)
    monkeypatch.setattr(KnownMoves, "_is_played_elsewhere", lambda *_: False)
    assert actual == import_and_report(tmp_path / "plain.sqlite", variant)


@pytest.mark.parametrize("variant", ["english", "international"])
def test_entry_is_same_after_move_tree_is_built(variant):
    for game in generate_games(variant, 20):
        entry = create_entry(game)
        assert game.root.variations
        assert (entry.pdn, entry.columns) == create_entry(game)[:2]


def test_stored_columns_are_those_of_earlier_releases():
    (game,) = parse_games(
        '[Black "Lee, Zoë"][Site "Ayr"][Round "2"] 1. 11-15 {Best} 23-19 2. 8-11 22-17 3. 4-8 1-0'
    )
    entry = create_entry(game)
    names = "words", "line", "identity", "edition", "marks", "opening", "ballot"
    assert [*map(entry.columns.get, names), entry.fingerprint] == [
        "lee, zoe ayr 2 1-0 old fourteenth 11-15 23-19 8-11",
        -4357204643170666140,
        -5894955157339888189,
        6962809698832116866,
        '{"Site": "ayr"}',
        "Old Fourteenth",
        "11-15 23-19 8-11",
        5055126047014339476,
    ]


@pytest.mark.parametrize("comment", ["", "{Zoë}", "{zero\u200bwidth}", "{a\rb}"])
def test_stored_game_is_parsed_as_parse_games_does(comment):
    for game in generate_games("international", 5):
        text = str(game).replace("*", f"{comment} *")
        assert str(parse_stored_game(text)) == str(next(parse_games(text)))
