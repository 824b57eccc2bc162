"""The test vectors that the exported site's reader also runs, in `tests/export/test_site_pdn.py`.

A game without `moves` has a fault. `site_error` is the message key with which the site rejects the game.
"""

import json
from pathlib import Path

import pytest

from crownhead.pdn import parse_games
from crownhead.web.api.game_trees import serialize_game

VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_python_reader_matches_vector(vector):
    for game, expected in zip(parse_games(vector["pdn"]), vector["games"], strict=True):
        if "moves" not in expected:
            assert game.errors
            continue
        tree = serialize_game(game)
        movetext = " ".join(str(game).partition("\n\n")[2].split()[:-1])
        assert (game.errors, tree.variant, tree.fen) == ([], expected["variant"], expected.get("fen"))
        assert (
            movetext.startswith(expected["moves"])
            if "site_error" in expected
            else movetext == expected["moves"]
        )
        assert expected.get("tags", {}).items() <= tree.tags.items()
