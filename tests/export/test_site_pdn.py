"""The exported site's PDN reader and writer, compared with Python's."""

import json
import random

import pytest

from crownhead import Board
from crownhead.export.site import build_site_files
from crownhead.pdn import Game, parse_games
from crownhead.rules.variants import get_rules
from crownhead.web.api.game_trees import serialize_game
from tests.export.conftest import EXPORTED_VARIANTS, write_files
from tests.export.hosts import TEST_DIRECTORY, run_node
from tests.formats.pdn.test_vectors import VECTORS

SITE_VARIANTS = sorted({"english", *EXPORTED_VARIANTS})


@pytest.fixture(scope="module")
def read_on_site(module_directory, tmp_path_factory):
    """A function that returns the site's reading of each game in each of several texts."""
    module_files = {path.name: path.read_bytes() for path in module_directory.iterdir()}
    files = build_site_files([*map(get_rules, SITE_VARIANTS)], module_files)
    site = write_files(tmp_path_factory.mktemp("site"), files)
    return lambda texts: run_node(TEST_DIRECTORY / "site_pdn.mjs", site, stdin=json.dumps(texts))


@pytest.fixture(scope="module")
def readings_by_name(read_on_site):
    readings = read_on_site([vector["pdn"] for vector in VECTORS])
    return dict(zip((vector["name"] for vector in VECTORS), readings, strict=True))


def normalize_tree(tree):
    """Return `tree` without the tags that a writer derives from its other fields."""
    tags = {name: value for name, value in tree["tags"].items() if name not in ("FEN", "GameType", "Variant")}
    return {"partial": False, **tree, "tags": {"Result": "*", **tags}}


def assert_reading_equals(reading, game):
    expected = normalize_tree(serialize_game(game).model_dump())
    assert "error" not in reading
    assert normalize_tree(reading["game"]) == expected
    assert normalize_tree(reading["reread"]) == expected


def generate_annotated_game(variant, rng):
    """Return a game with random variations and annotations, from a random position."""
    board = Board(variant=variant)
    for _ in range(rng.randrange(20)):
        board.push(rng.choice(board.legal_moves))
    game = Game.from_board(Board(board.fen(), variant), {"Event": 'A \\ "cup"'})
    nodes = [game.root]
    for _ in range(100):
        parent = nodes[-1] if rng.random() < 0.9 else rng.choice(nodes)
        if legal_moves := parent.board().legal_moves:
            node = parent.add_variation(rng.choice(legal_moves))
            node.mark = rng.choice(["", "", "!", "?!", "(?)"])
            node.nags = rng.choice([(), (), (7, 14)])
            node.comment, node.starting_comment = rng.choices(
                ["", "", "Or 9-13 (1-0)", "дамка\n[%clk 0:01]"], k=2
            )
            nodes.append(node)
    return game


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_site_reader_matches_vector(readings_by_name, vector):
    readings = readings_by_name[vector["name"]]
    for reading, game, expected in zip(readings, parse_games(vector["pdn"]), vector["games"], strict=True):
        if expected["variant"] not in SITE_VARIANTS:
            assert reading == {"error": "site.variant_omitted"}
        elif "site_error" in expected:
            assert reading == {"error": expected["site_error"]}
        else:
            assert_reading_equals(reading, game)


@pytest.mark.slow
def test_site_reads_random_games_like_python(read_on_site, variant):
    rng = random.Random(1)
    text = "\n".join(str(generate_annotated_game(variant, rng)) for _ in range(10))
    (readings,) = read_on_site([text])
    for reading, game in zip(readings, parse_games(text), strict=True):
        assert_reading_equals(reading, game)


@pytest.mark.slow
def test_site_rejects_corrupted_text_or_reads_the_moves_that_python_reads(read_on_site):
    original = '[Event "A"]\n\n1. 11-15 {a} 22-18 (1... 23-19 2. 8-11) 2. 15x22! 25x18 {b} 3. 8-11 1-0\n'
    rng = random.Random(1)
    texts = [
        original[:index] + replacement + original[index + 1 :]
        for index in range(len(original))
        for replacement in ("", " ", "\n", *rng.sample('{}()[]"*.-xl19', 4))
    ]
    accepted_count = 0
    for text, readings in zip(texts, read_on_site(texts), strict=True):
        if not any("error" in reading for reading in readings):
            accepted_count += 1
            site_moves = [[node["move"] for node in reading["game"]["nodes"]] for reading in readings]
            python_moves = [[node.move for node in serialize_game(game).nodes] for game in parse_games(text)]
            assert site_moves == python_moves, text
    assert 0 < accepted_count < len(texts)
