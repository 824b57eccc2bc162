"""The `games` subcommands for PDN files, and the `--pdn` option."""

import csv
import json

import pytest

from crownhead.cli.game_position import StartPosition
from crownhead.cli.options import parse_board_options
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.opening_names import OPENINGS
from crownhead.pdn import read_games

GAMES = """\
[Event "One"] [Black "Zoë Adams"] [White "Bo"] 1. 11-15 23-19 2. 9-14 {Usual} 22-17 1-0
[Event "Two"] [Black "Bo"] [White "Adams, Zoe"] 1. 9-14 23-19 2. 11-15 22-17 1/2-1/2
[Event "Three"] [Black "Cy"] [White "Adams, Zoe"] 1. 11-15 23-19 2. 9-14 27-23 1-0
[Event "Four"] [Black "=1+1"] [White "\x1b[2J[red]"] [Round "3-1"] 1. 11-15 23-18 2. 8-12 *
"""


@pytest.fixture
def pdn_path(tmp_path):
    path = tmp_path / "games.pdn"
    path.write_text(GAMES, encoding="utf-8")
    return path


def test_check_reports_game_line_and_cause(cli, pdn_path):
    run = cli("games", "check", pdn_path, "--json")
    (problem,) = run.json["problems"]
    assert (run.status, run.json["games"], problem["game"], problem["line"]) == (1, 4, 4, 4)
    assert problem["message"].startswith("8-12 is illegal")
    assert cli("games", "check", pdn_path).out.endswith("4 games, 1 with faults\n")


def test_check_reads_standard_input(cli):
    run = cli("games", "check", "-", stdin="11-15 23-19")
    assert (run.status, run.out) == (0, "1 game, no faults\n")


@pytest.mark.parametrize(
    "command", ["games check", "games list", "games find", "games convert", "review", "solve"]
)
@pytest.mark.parametrize(("text", "cause"), [("Dear Bo,", "holds no games"), (None, "cannot read")])
def test_commands_reject_file_without_games(cli, tmp_path, command, text, cause):
    if text:
        (tmp_path / "a.pdn").write_text(text)
    run = cli(*command.split(), tmp_path / "a.pdn")
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_list_sanitizes_names(cli, pdn_path):
    run = cli("games", "list", pdn_path)
    assert run.out.splitlines()[1].split() == ["1", "Zoë", "Adams", "Bo", "1-0", "4", "One"]
    assert "\x1b" not in run.out
    assert "[red]" in run.out
    assert [row["plies"] for row in cli("games", "list", pdn_path, "--json").json["games"]] == [4, 4, 4, 2]


@pytest.mark.parametrize(
    ("options", "expected_numbers"),
    [
        (["--player", "zoe adams"], [1, 2, 3]),
        (["--white", "adams"], [2, 3]),
        (["--black", "bo", "--event", "two"], [2]),
        (["--result", "draw"], [2]),
        (["--result", "*"], [4]),
        (["--player", "adams", "--result", "win"], [1]),
        (["--player", "adams", "--result", "loss"], [3]),
        (["--opening", "1. 11-15 23-19 2. 9-14"], [1, 3]),
        (["--opening", "cross"], [4]),
        (["--moves", "11-15 23-19 9-14"], [1, 2, 3]),
        (["--fen", parse_board_options(None, "9-14 23-19 11-15 22-17", "english").fen()], [1, 2]),
        (["--moves", "11-15", "--variant", "no-kings"], []),
    ],
)
def test_find_filters_games(cli, pdn_path, options, expected_numbers):
    assert [
        row["game"] for row in cli("games", "find", pdn_path, *options, "--json").json["games"]
    ] == expected_numbers


def test_find_counts_continuations(cli, pdn_path, tmp_path):
    arguments = "games", "find", pdn_path, "--moves", "11-15 23-19 9-14"
    assert cli(*arguments, "--json", "--out", tmp_path / "found.pdn").json["moves"] == [
        {"move": "22-17", "games": 2, "black_wins": 1, "draws": 1, "white_wins": 0, "score": 0.25},
        {"move": "27-23", "games": 1, "black_wins": 1, "draws": 0, "white_wins": 0, "score": 0.0},
    ]
    assert [game.tags["Event"] for game in read_games(tmp_path / "found.pdn")] == ["One", "Two", "Three"]
    assert cli(*arguments).out.splitlines()[-2].split() == ["22-17", "2", "1", "1", "0", "25%"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--result win", "needs --player"),
        ("--opening Sicilian", "Souter"),
        ("--opening 11-17", "--opening, move 1"),
    ],
)
def test_find_rejects_invalid_options(cli, pdn_path, options, cause):
    run = cli("games", "find", pdn_path, *options.split())
    assert run.status == 2
    assert cause in run.err


def test_named_openings_are_legal_and_distinct():
    assert len({parse_board_options(None, moves, "english").fen() for moves in OPENINGS.values()}) == len(
        OPENINGS
    )


def test_convert_writes_json_lines(cli, pdn_path):
    first, *_, last = map(json.loads, cli("games", "convert", pdn_path, "--to", "jsonl").out.splitlines())
    assert (first["version"], first["result"], first["moves"]) == (
        1,
        "1-0",
        ["11-15", "23-19", "9-14", "22-17"],
    )
    assert "{Usual}" in first["pdn"]
    assert last["problems"][0]["line"] == 4


def test_convert_escapes_csv_cells(cli, pdn_path, tmp_path):
    assert cli("games", "convert", pdn_path, "--out", tmp_path / "a.csv").status == 0
    with open(tmp_path / "a.csv", encoding="utf-8-sig", newline="") as csv_file:
        first, *_, last = csv.DictReader(csv_file)
    assert (first["black"], first["result"]) == ("Zoë Adams", "Black won")
    assert first["moves"] == "1. 11-15 23-19 2. 9-14 22-17"
    assert (last["black"], last["round"]) == ("'=1+1", "'3-1")


@pytest.mark.parametrize("command", ["games convert", "games find", "review"])
def test_commands_do_not_overwrite_input_without_flag(cli, pdn_path, command):
    run = cli(
        *command.split(), pdn_path, "--out", pdn_path.parent / ".." / pdn_path.parent.name / pdn_path.name
    )
    assert (run.status, pdn_path.read_text(encoding="utf-8")) == (2, GAMES)
    assert "--overwrite" in run.err


def test_convert_overwrites_input_with_flag(cli, pdn_path):
    run = cli("games", "convert", pdn_path, "--out", pdn_path, "--overwrite")
    assert "warning: game 4, line 4" in run.err
    assert "{Not read: 8-12}" in pdn_path.read_text(encoding="utf-8")
    assert cli("games", "check", pdn_path).out == "4 games, no faults\n"


@pytest.mark.parametrize(
    ("at", "plies"), [(None, 4), ("start", 0), ("1", 0), ("1w", 1), ("2", 2), ("2...", 3), ("3", 4)]
)
def test_at_option_selects_ply(pdn_path, at, plies):
    board = StartPosition(pdn=pdn_path, game=2, at=at).create_board()
    assert [str(move) for move in board.move_stack] == ["9-14", "23-19", "11-15", "22-17"][:plies]


@pytest.mark.parametrize(
    ("game", "at", "cause"),
    [(5, None, "is game 4"), (0, None, "from 1"), (1, "3w", "past the end"), (1, "x", "12w")],
)
def test_start_position_rejects_invalid_game_or_ply(pdn_path, game, at, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        StartPosition(pdn=pdn_path, game=game, at=at).create_board()


def test_analyse_and_play_start_from_pdn_position(cli, pdn_path):
    pdn_options = "--pdn", pdn_path, "--game", 2, "--at", "2w"
    fen = parse_board_options(None, "9-14 23-19 11-15", "english").fen()
    assert cli("analyse", *pdn_options, "--depth", 1, "--json").json["fen"] == fen
    assert fen in cli("play", *pdn_options, "--color", "both", stdin="fen\nquit\n").out
