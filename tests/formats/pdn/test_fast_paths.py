"""Seeded property tests: each fast path of the reader gives the result of the general code."""

import random
import re
from pathlib import Path

import pytest

from crownhead import Board, CrownheadError
from crownhead.formats.pdn import game_parser, move_resolution
from crownhead.formats.pdn.replay import find_matching_moves, resolve_plain_moves
from crownhead.formats.pdn.scanner import GameText, split_games
from crownhead.pdn import Game, parse_games, read_games
from crownhead.rules.variants import VARIANTS, get_rules

COMMON_VARIANTS = ["english", "international", "russian"]
FRAGMENTS = [
    *' \n\n.-x:*"[]019',
    *["\n\n", "1.", "1-1", "1- 1 ", "1-0", " 2-0 ", "{a}", "!", " " * 12, "b6", '[Event "B"]', '[Red "R"]'],
]


def play_random_game(variant, rng, max_plies):
    board = Board(variant=variant)
    while board.legal_moves and len(board.move_stack) < max_plies:
        board.push(rng.choice(board.legal_moves))
    return board


def generate_pdn(variant, rng):
    """Return a random game, formatted as various programs do. Half of the games are corrupted."""
    board = play_random_game(variant, rng, rng.choice([1, 2, 7, 30]))
    tags = {"Event": "A", "White": "Lee, Ann", "PlyCount": rng.choice([7, 30]), "Result": "1/2-1/2"}
    text = str(Game.from_board(board, dict(rng.sample(sorted(tags.items()), rng.randint(0, 4)))))
    text = text.replace("*\n", rng.choice(["*\n", "1-0\n", "0-2\n\n", "1-1\n", "1/2-1/2 \n", "\n"]))
    for pattern, replacement in [
        (r"\[GameType.*\n", ""),
        (r"([-x])([0-9])\b", r"\1 \2"),
        (r"[x:]\w+(?=[x:])", ""),
        (r"\. ", "."),
        (r"\]\n\n", "] "),
    ]:
        if rng.random() < 0.3:
            text = re.sub(pattern, replacement, text)
    if rng.random() < 0.5:
        offset = rng.randrange(len(text))
        text = text[:offset] + rng.choice(FRAGMENTS) + text[offset + rng.choice([0, 1]) :]
    return text


def summarize_text(text):
    scans = [
        (game.tags, game.tag_offsets, game.tokens, game.move_numbers, game.header_end, game.end, game.result)
        for game in split_games(iter([text]))
    ]
    games = [
        (game.tags, game.moves, game.errors, game.warnings, game.line, game.first_number, str(game))
        for game in parse_games(text)
    ]
    return scans, games


@pytest.mark.slow
@pytest.mark.parametrize("variant", COMMON_VARIANTS)
def test_reader_gives_same_games_without_fast_paths(variant, monkeypatch):
    rng = random.Random(variant)
    texts = [generate_pdn(variant, rng) + generate_pdn(variant, rng) for _ in range(150)]
    assert sum(bool(game.plain_moves) for text in texts for game in split_games(iter([text]))) > 60
    actual_summaries = [*map(summarize_text, texts)]
    monkeypatch.setattr(GameText, "_scan_strict_tags", lambda _: None)
    monkeypatch.setattr(GameText, "_scan_plain_movetext", lambda _: False)
    for module in (game_parser, move_resolution):
        monkeypatch.setattr(module, "resolve_plain_moves", lambda *_: None)
    for text, actual in zip(texts, actual_summaries, strict=True):
        # The hint that names other variants needs `resolve_plain_moves`.
        if "All its moves are legal" not in repr(actual):
            assert actual == summarize_text(text), text


def describe_move(move):
    return move.code, move.squares, move.captured, str(move)


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant",
    [
        pytest.param(name, marks=() if name in COMMON_VARIANTS else pytest.mark.every_game)
        for name in VARIANTS
    ],
)
def test_replay_matches_move_text_as_board_does(variant):
    rng = random.Random(variant)
    rules = get_rules(variant)
    notation = rules.notation
    for _ in range(12):
        final_board = play_random_game(variant, rng, 150)
        board = final_board.root()
        moves, position = resolve_plain_moves(board.raw_position, rules, [*map(str, final_board.move_stack)])
        assert [*map(describe_move, moves)] == [*map(describe_move, final_board.move_stack)]
        assert position == final_board.raw_position
        for played_move in moves:
            move = rng.choice(board.legal_moves)
            origin, *landings, destination = move.squares
            other_square = rng.choice(notation.grid.squares)
            for squares in [
                (origin, destination),
                (destination, origin),
                (origin, other_square),
                (origin, *landings[1:], destination),
                (origin, other_square, destination),
            ]:
                text = notation.format_move(squares, move.is_jump)
                matches = find_matching_moves(board, text)
                line = resolve_plain_moves(board.raw_position, rules, [text])
                expected = describe_move(matches[0]) if len(matches) == 1 else None
                assert (line and describe_move(line[0][0])) == expected, (board, text)
            board.push(played_move)


@pytest.mark.parametrize(
    "fen",
    [
        "W:WK2:B7,8,17,18",  # two routes that return to the origin
        "W:WK1:B7,8,9,10,17,19,20,27,28,29,30,37,38,39,40",  # more hops than a packed route holds
    ],
)
def test_replay_resolves_every_route_of_long_jumps(fen):
    board = Board(fen, "international")
    assert all(len(move.captured) >= 4 for move in board.legal_moves)
    for move in board.legal_moves:
        (resolved_move,), _ = resolve_plain_moves(board.raw_position, get_rules("international"), [str(move)])
        assert describe_move(resolved_move) == describe_move(move)


@pytest.mark.parametrize("name", ["games.pdn", b"games.pdn", r"C:\My games\1954.PDN", Path("games")])
def test_parse_games_rejects_file_name(name):
    with pytest.raises(CrownheadError, match="use read_games to read a file"):
        parse_games(name)


def test_parse_games_rejects_path_of_existing_file(tmp_path):
    path = tmp_path / "11-15 23-19.txt"
    path.write_text("11-15 23-19")
    with pytest.raises(CrownheadError, match="use read_games"):
        parse_games(str(path))
    assert len(next(read_games(str(path))).moves) == 2


def test_parse_games_accepts_game_that_ends_with_file_name():
    assert len(next(parse_games("1. 11-15 23-19 ; from games.pdn")).moves) == 2
