"""Games that pydraughts and py-draughts export are read without a fault.

Both libraries import as `draughts`, so only pydraughts runs here. `py-draughts-1.10.1.jsonl` has seeded
random games, each with the `pdn` and `fen` that py-draughts gave for it. Half start from a position.
"""

import json
import random
import re
from pathlib import Path

import pytest

from crownhead import Board, Color
from crownhead.pdn import parse_games

PY_DRAUGHTS_EXPORTS = [
    json.loads(line) for line in Path(__file__).with_name("py-draughts-1.10.1.jsonl").read_text().splitlines()
]
AMERICAN_TAGS = '[GameType "23"] [Variant "American checkers"]'


def get_pieces(board):
    return board.fen().split(":")[:3]


def rotate_fen(fen):
    """Return `fen` with the board rotated and the colours swapped."""
    rotated_fen = re.sub(r"\d+", lambda square: str(33 - int(square[0])), fen)
    return rotated_fen.translate(str.maketrans("BW", "WB"))


@pytest.mark.parametrize("export", PY_DRAUGHTS_EXPORTS, ids=lambda export: export["variant"])
def test_py_draughts_export_is_read(export):
    (game,) = parse_games(export["pdn"])
    variant = export["variant"]
    is_rotated = variant in ("english", "optional-jumps")
    expected_board = Board(rotate_fen(export["final_fen"]) if is_rotated else export["final_fen"], variant)
    assert (game.errors, game.board().variant, len(game.moves)) == ([], variant, export["ply_count"])
    assert get_pieces(game.final_board()) == get_pieces(expected_board)
    assert len(game.warnings) == {"english": 1, "optional-jumps": 2}.get(variant, 0)
    (reread_game,) = parse_games(str(game))
    assert (reread_game.errors, reread_game.moves, reread_game.winner) == ([], game.moves, game.winner)


@pytest.mark.parametrize("options", [{}, {"variant": "english", "overrule_tags": True}])
def test_py_draughts_american_game_swaps_colors(options):
    (game,) = parse_games(f"{AMERICAN_TAGS} 1. 22-18 11-15 2. 18x11 8x15 1-0", **options)
    assert " ".join(map(str, game.moves)) == "11-15 22-18 15x22 25x18"
    assert (game.errors, game.board().variant, game.winner) == ([], "english", Color.BLACK)
    assert "change colours" in game.warnings[0].message


@pytest.mark.parametrize(("later_moves", "ply_count"), [("", 3), ("3. 22-17 4-8", 5)])
def test_pydraughts_numbering_of_english_moves_is_no_gap(later_moves, ply_count):
    tags = '[GameType "21,B,8,8,N1,0"] [FEN "B:W21-32:B1-12"]'
    (game,) = parse_games(f"{tags} 1... 11-15 2. 23-19 8-11 {later_moves} *")
    assert (len(game.moves), game.errors, game.warnings) == (ply_count, [], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library_variant", "expected_variant"),
    [
        *((name, name) for name in ("english", "italian", "russian", "brazilian", "frisian")),
        # pydraughts tags these only with the GameType of the variant that they derive from.
        ("frysk!", "frisian"),
        *((name, "international") for name in ("standard", "antidraughts", "breakthrough")),
    ],
)
def test_pydraughts_export_is_read(library_variant, expected_variant):
    draughts = pytest.importorskip("draughts")
    rng = random.Random(library_variant)
    board = draughts.Board(library_variant)
    for ply_limit in (15, 30):  # the second game starts from a position, with the second player to move
        board = draughts.Board(library_variant, board.fen)
        while len(board.move_stack) < ply_limit and not board.is_over():
            board.push(rng.choice(board.legal_moves()))
        (game,) = parse_games(pytest.importorskip("draughts.PDN").PDNWriter("", board).pdn_text)
        assert (game.errors, game.warnings, len(game.moves)) == ([], [], len(board.move_stack))
        assert game.board().variant == expected_variant
        assert get_pieces(game.final_board()) == get_pieces(Board(board.fen, expected_variant))
