"""Fuzz tests for the PDN, FEN and Hub parsers. `CROWNHEAD_FUZZ=100000` sets the number of cases for each."""

import contextlib
import os
import random

import pytest

from crownhead import Board, CrownheadError
from crownhead.formats import hub
from crownhead.pdn import parse_games
from crownhead.rules.variants import ENGLISH

CASE_COUNT = int(os.environ.get("CROWNHEAD_FUZZ", "600"))
GAMES = [
    '[Event "A"]\n[Result "1-0"]\n\n{Start} 1. 11-15! $3 22-18 (23-19 {x} 8-11 (9-14)) 2. 15x22 25x18 1-0\n',
    '[FEN "B:W6,7,14,15,32:B2,4"]\n1. 2x18 32-28 2. 4-8 7-3 /FEN "W:W32:B1"/ 32-28 (32-27) *\n',
    '[GameType "20"]\n1. 32-28 {a} 19-23 2-0\n',
    '[GameType "27"]\n1. 32-28 {a} 19-23 2-0\n',
    '[GameType "40"]\n[FEN "W:WK42,45:B16:H0:F4:+0+242"]\n1. 42-37 16-21 2. 45-40 1-0\n',
    "11-15 23-19 8-11 22-17",
    "1. c3-d4 f6-g5 *",
    '[GameType "25"]\n[White Ann]\n1. cd4 fe5 2. d:f6 (2. gf4) g7:e5 1+-1-\n',
    '[GameType "23,W,8,8,A0,0"] [P1 "a"] [FEN "W:Wc3,e1:Bd4,f6:H2"]\n1. c3xe5 e5xg7 *\n',
    "B:W21,22:B9,10\n1. 9-13 22-18\n",
]
FENS = ["B:W21-32:B1-12", '[FEN "W:WK3,18:BK30,K26,2."]', "W:W9:B:H0:F1"]
HUB_LINES = [
    f'pos pos={hub.write_position(Board())} moves="11-15 22-18 15x22x18"',
    "level move-time=0.5 infinite",
    "go think",
]
FRAGMENTS = [
    *'{}()[]"\\/*$%!?.,:;=-xXKBWbwe019 \n\r\t\0\x1a\ufeff\u00b2\u0663\u00bd\u2013\u201c\u2028\ud800',
    *["\n\n", "1.", "...", "1-0", "1/2", "11-15", "9-13", "23-19", "33", "9" * 5000, "a3", "1. e4"],
    *['[Event "B"]', '[FEN "W:W18:B14"]', '/FEN "B:W32:B1"/', '[Variant "no-kings"]'],
]


def generate_mutations(samples):
    rng = random.Random(1)
    for _ in range(CASE_COUNT):
        text = "".join(rng.choices(samples, k=rng.choice([1, 1, 2])))
        for _ in range(rng.randint(1, 5)):
            offset = rng.randint(0, len(text))
            copy_offset = rng.randint(0, len(text))
            insertion = rng.choice(
                [rng.choice(FRAGMENTS), rng.choice(FRAGMENTS), "", text[copy_offset : copy_offset + 12]]
            )
            text = text[:offset] + insertion + text[offset + rng.choice([0, 0, 1, 6]) :]
        yield text


def summarize_games(games):
    return [(game.playable, game.moves, game.result) for game in games]


def assert_pdn_round_trips(text):
    games = list(parse_games(text))
    line_count = text.count("\n") + text.count("\r") + 1
    for game in games:
        assert all(game.line <= problem.line <= line_count for problem in game.errors), text
        if game.playable:
            game.final_board()
        else:
            assert game.errors, text
    output = "\n".join(map(str, games))
    reread_games = list(parse_games(output))
    assert summarize_games(reread_games) == summarize_games(games), text
    assert all(not game.errors for game in reread_games if game.playable), text
    assert [str(game) for game in reread_games if game.playable] == [
        str(game) for game in games if game.playable
    ], text


def test_mutated_pdn_round_trips():
    for text in generate_mutations(GAMES):
        assert_pdn_round_trips(text)


def test_mutated_game_does_not_affect_next_game():
    for text in generate_mutations(GAMES):
        *_, last = parse_games(
            f'[Event "First"]\n{text}\n\n[Event "Last"][GameType "21"]\n1. 10-14 {{fine}} 24-20 *'
        )
        assert (last.tags["Event"], [str(move) for move in last.moves]) == ("Last", ["10-14", "24-20"]), text


def test_mutated_fen_is_rejected_or_round_trips():
    accepted_count = 0
    for text in generate_mutations(FENS):
        with contextlib.suppress(CrownheadError):
            board = Board(text)
            accepted_count += 1
            assert Board(board.fen()) == board, text
    assert 0 < accepted_count < CASE_COUNT


def test_mutated_hub_message_is_rejected_or_round_trips():
    accepted_count = 0
    for text in generate_mutations(HUB_LINES):
        arguments = hub.read_message(text).arguments
        with contextlib.suppress(CrownheadError):
            board = hub.read_position(arguments.get("pos", ""), ENGLISH)
            assert hub.write_position(board) == arguments["pos"], text
            for word in arguments.get("moves", "").split():
                move = hub.read_move(board, word)
                assert hub.read_move(board, hub.write_move(move)) == move, text
                board.push(move)
            accepted_count += 1
    assert 0 < accepted_count < CASE_COUNT


REGRESSION_CASES = [
    "1. 32-28 {ae 19-23 2-0",
    '[FEN "W:W31-50:B1-20"] {ae',
    '[Event "A"]%32-28',
    '[GameType "20"] 1. 32-28 % the last line',
    '[GameType "27"] 1. 32-28 % the last line',
    '/FEN/ 1. e4 [Event "B"]',
    '[GameType "20"][GameType "25"] 32-28',
    "{A note} the score was 9-3\n32-28 19-23 2-0",
]


@pytest.mark.parametrize("text", REGRESSION_CASES)
def test_fuzzing_regression_round_trips(text):
    assert_pdn_round_trips(text)


@pytest.mark.parametrize("position", ['/FEN "W:W18:B14"/', '[FEN "W:W18:B14"]\n'])
def test_position_without_moves_does_not_leak_into_next_game(position):
    _, game = parse_games(f'{position}\n[Event "Next"] 1. 11-15 *')
    assert (game.board(), len(game.moves)) == (Board(), 1)
