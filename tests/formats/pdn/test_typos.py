"""A move is read or is a fault, and never becomes a comment.

`CROWNHEAD_FUZZ=100000` runs that many cases of the property test for each notation.
"""

import os
import random
import re
import string

import pytest

from crownhead import Board
from crownhead.pdn import parse_games
from crownhead.rules.variants import VARIANTS

CASE_COUNT = int(os.environ.get("CROWNHEAD_FUZZ", "300"))
STRAY_CHARACTERS = string.printable + "\0\u00a0\u00ad\u00b7\u00bd\u00d7\u00e9\u2013\u2026\u0431\u0445\ufffd"


def write_algebraic_english(move):
    return re.sub(
        r"\d+", lambda square: VARIANTS["russian"].notation.format_square(33 - int(square[0])), str(move)
    )


def write_short_russian(move):
    return str(move)[0] + str(move)[2:].removeprefix("-")


# For each notation: the variant, the function that writes a move, and the format of the second player's.
NOTATIONS = {
    "numeric": ("english", str, "{}"),
    "numeric, spaced": ("english", lambda move: re.sub("[-x]", r" \g<0> ", str(move)), "{}"),
    "10x10": ("international", str, "{}"),
    "10x10, Dutch": ("international", str, "({})"),
    "algebraic": ("russian", str, "{}"),
    "algebraic, no separator": ("russian", lambda move: re.sub("[-:]", "", str(move)), "{}"),
    "algebraic, short": ("russian", write_short_russian, "{}"),
    "algebraic, spaced": ("russian", lambda move: write_short_russian(move).replace(":", " : "), "{}"),
    "algebraic English": ("english", write_algebraic_english, "{}"),
}


def generate_moves(variant, rng):
    board = Board(variant=variant)
    while not board.outcome():
        board.push(rng.choice(board.legal_moves))
    return list(board.move_stack)


def write_game(variant, words, reply_format, ending):
    plies = (
        reply_format.format(word) if ply % 2 else f"{ply // 2 + 1}. {word}" for ply, word in enumerate(words)
    )
    return f'[Variant "{variant}"]\n\n{" ".join(plies)}{ending}'


@pytest.mark.slow
@pytest.mark.parametrize("notation", NOTATIONS)
def test_stray_character_never_loses_a_ply_without_a_fault(notation):
    variant, write_move, reply_format = NOTATIONS[notation]
    rng = random.Random(notation)
    games = []
    while len(games) < 3 + CASE_COUNT // 200:
        moves = generate_moves(variant, rng)
        words = list(map(write_move, moves))
        (game,) = parse_games(write_game(variant, words, reply_format, " *"))
        if not any("ambiguous" in error.message for error in game.errors):  # short forms may be
            assert (game.errors, game.moves) == ([], moves)
            games.append(words)
    for _ in range(CASE_COUNT):
        words = rng.choice(games)
        words = words[: rng.randint(1, len(words))]
        # The last move matters most, since no later move becomes illegal when it is lost.
        ply = rng.choice([-1, -1, rng.randrange(len(words))])
        offset = rng.randrange(1, len(words[ply]))
        words[ply] = words[ply][:offset] + rng.choice(STRAY_CHARACTERS) + words[ply][offset:]
        text = write_game(variant, words, reply_format, rng.choice([" *", " 1-0\n", "", " {A note} *"]))
        game = next(parse_games(text))
        assert game.errors or len(game.moves) >= len(words), (words[ply], text)


@pytest.mark.parametrize(
    ("text", "expected_moves"),
    [
        ('[GameType "20"] 1. 32-28 (19-23) 2. 28x19 (14x23) *', "32-28 19-23 28x19 14x23"),
        ("1. 32-28 (19-23!) 2. 28x19 (14x23 {Forced}) 3. 37-32 *", "32-28 19-23 28x19 14x23 37-32"),
        ('[GameType "20"] 1. 32-28 (19-23) *', "32-28 19-23"),
        ('[GameType "20"] 1. 32-28 (31-27 (19-23) 2. 33-28) (18-23) 2. 33-29 *', "32-28 18-23 33-29"),
        ('[GameType "20"] 1. 32-28 (19-23) 18-23 *', "32-28 18-23"),
        *(
            (f'[GameType "25"] [FEN "W:WKf8:Bb6"] 1. f8-a3 b6-c5 2. a3:d6{mark} *', "f8-a3 b6-c5 a3:d6")
            for mark in "Xx\u0425\u00d7"
        ),
        ('[GameType "25"] 1. cd4 fe5 2. d : f6 g : e5 *', "c3-d4 f6-e5 d4:f6 g7:e5"),
    ],
)
def test_book_notation_is_read(text, expected_moves):
    (game,) = parse_games(text)
    assert (" ".join(map(str, game.moves)), game.errors, game.warnings) == (expected_moves, [], [])


@pytest.mark.parametrize(
    ("text", "typo"),
    [
        *(
            (f'[GameType "25"] 1. c3-d4 f6-g5 2. b2-c3 g7-f6 3. {typo} *', typo)
            for typo in ("al-b2", "aI-bZ", "a1-\u04312", "a1~b2", "a|-b2")
        ),
        ("1. 11-15 23-19 2. B-11 *", "B-11"),
        ("1. 11-15 23-19 2. 8-ll *", "8-ll"),
        ("1. 11-15 (9-l3 22-18) 23-19 *", "9-l3"),
        ('[GameType "20"] [FEN "W:WK1:B5"] 1. 1-1 2 *', "1-1"),
        ('[GameType "25"] [FEN "W:WK10:B12"] 7. 1.0-1 *', "1.0-1"),
    ],
)
def test_mistyped_move_is_a_fault_that_quotes_it(cli, text, typo):
    run = cli("games", "check", "-", stdin=text)
    assert run.status == 1
    assert f"{typo!r} is not a move" in run.out


def test_variation_that_replaces_no_move_is_a_warning():
    (game,) = parse_games("1. 11-15 23-19 (8-11 22-17) *")
    assert (len(game.moves), game.errors) == (2, [])
    assert "'(8-11 22-17)' is an alternative to no move" in game.warnings[0].message
