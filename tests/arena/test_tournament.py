import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crownhead import Board, Limit
from crownhead.arena import EnginePlayer, Player, RandomPlayer, tournament
from crownhead.errors import FileError
from crownhead.pdn import read_games
from tests.arena.agent_sources import FAULTY_AGENTS, FIRST_MOVE_AGENT, RANDOM_AGENT, make_agent_source


class NamedPlayer(RandomPlayer):
    game_count = 0

    def __init__(self, name, version=1):
        super().__init__()
        self.name, self.version = name, version

    def new_game(self, seed):
        super().new_game(seed)
        NamedPlayer.game_count += 0.5

    def settings(self):
        return str(self.version)


def play_tournament(names, out=None, **options):
    players = [NamedPlayer(name) if isinstance(name, str) else name for name in names]
    NamedPlayer.game_count = 0
    return tournament(players, out=out, **{"workers": 1, "seed": 1} | options)


def write_sources(directory, sources):
    directory.mkdir(exist_ok=True)
    for name, source in sources.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(source)


def test_tournament_plays_openings_with_both_colours(tmp_path):
    result = play_tournament("abcd", tmp_path, games=4)
    games = list(read_games(tmp_path / "games.pdn"))
    pairings = [(game.tags["Black"], game.tags["White"], tuple(game.moves[:3])) for game in games]
    assert len(set(pairings)) == result.games == 24
    assert {(white, black, opening) for black, white, opening in pairings} == set(pairings)
    for index, standing in enumerate(result.standings):
        won = sum(
            game.tags.get({"1-0": "Black", "0-1": "White"}.get(game.result)) == standing.name
            for game in games
        )
        assert standing.points == won + standing.draws / 2 == sum(filter(None, result.crosstable[index]))
        assert standing.games == 12 and standing.elo_low < standing.elo < standing.elo_high
    assert [standing.points for standing in result.standings] == sorted(
        (standing.points for standing in result.standings), reverse=True
    )
    assert sum(standing.elo for standing in result.standings) == pytest.approx(0, abs=1)


@pytest.mark.slow
def test_killed_tournament_with_faulty_agents_resumes_identically(cli, tmp_path):
    """`benchmarks/classroom.py` runs the same scenario with 30 agents."""
    kinds = ("imports", "raises", "dies", "hangs", "floods", "illegal")
    write_sources(
        tmp_path / "class", {f"{kind}.py": FAULTY_AGENTS[kind][0] for kind in kinds if kind != "hangs"}
    )
    write_sources(
        tmp_path,
        {"hangs.py": FAULTY_AGENTS["hangs"][0], "class/ann.py": RANDOM_AGENT, "class/bob.py": RANDOM_AGENT},
    )
    players = tmp_path / "class", f"{tmp_path / 'hangs.py'},time=0"
    arguments = [
        "tournament",
        *players,
        "--games",
        1,
        "--time",
        60,
        "--seed",
        1,
        "--workers",
        1,
        "--json",
        "--out",
    ]
    uninterrupted = cli(*arguments, tmp_path / "whole").json
    command = [sys.executable, "-m", "crownhead", *map(str, arguments), tmp_path / "killed"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("20 of"))
        process.kill()
    resumed = cli(*arguments, tmp_path / "killed")
    assert "in the record already" in resumed.err and resumed.json == uninterrupted
    for name in ("games.pdn", "standings.csv", "index.html"):
        assert (tmp_path / "killed" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    standings = {standing["name"]: standing for standing in uninterrupted["standings"]}
    for kind in kinds:
        assert standings[kind]["forfeits"] == standings[kind]["losses"] >= 2
        assert all(FAULTY_AGENTS[kind][1] in reason for reason in standings[kind]["reasons"])
    assert all(standings[name]["forfeits"] == 0 and standings[name]["points"] >= 6 for name in ("ann", "bob"))
    assert "return 1 / 0" in (tmp_path / "whole" / "forfeits" / "raises.txt").read_text()
    assert "return 1 / 0" not in (tmp_path / "whole" / "index.html").read_text("utf-8")


@pytest.mark.slow
def test_tournament_result_is_independent_of_worker_count():
    players = [RandomPlayer() for _ in range(3)]
    for player, name in zip(players, "abc", strict=True):
        player.name = name
    assert play_tournament(players, workers=2) == play_tournament(players)


def test_resumed_tournament_plays_only_new_or_invalidated_games(tmp_path):
    play_tournament("abc", tmp_path)
    for names, games, expected_count in [
        ("cba", 2, 0),
        ("abcd", 2, 6),
        ([NamedPlayer("a", 2), *"bcd"], 2, 6),
        ("abc", 4, 6),
    ]:
        result = play_tournament(names, tmp_path, games=games, seed=None)
        assert NamedPlayer.game_count == expected_count
        assert result.standings == play_tournament(names, games=games).standings


def test_interrupted_tournament_writes_reports_and_resumes(tmp_path):
    def raise_interrupt(finished_count, total):
        if finished_count == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_tournament("abc", tmp_path, on_game=raise_interrupt)
    assert "4 games of 6" in (tmp_path / "index.html").read_text("utf-8")
    record = tmp_path / "record.jsonl"
    record.write_bytes(record.read_bytes()[:-20])  # Simulate a partial write.
    resumed = play_tournament("abc", tmp_path)
    assert NamedPlayer.game_count == 3 and resumed == play_tournament("abc")


def test_tournament_resumes_version_1_and_rejects_newer_journal(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("tournament-version-1.jsonl"), tmp_path / "record.jsonl")
    (tmp_path / "index.html").write_text("as that release left it")
    assert (play_tournament("ab", tmp_path, seed=None).seed, NamedPlayer.game_count) == (7, 0)
    monkeypatch.setattr("crownhead.arena.events._VERSION", 0)
    with pytest.raises(FileError, match="version 1, written by a newer release"):
        play_tournament("ab", tmp_path)


def test_tournament_rejects_locked_or_conflicting_directory(tmp_path):
    with pytest.raises(FileError, match="another tournament is writing"):
        play_tournament("ab", tmp_path / "t", on_game=lambda *_: play_tournament("ab", tmp_path / "t"))
    with pytest.raises(FileError, match="the seed 1"):
        play_tournament("ab", tmp_path / "t", seed=2)
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(FileError, match="will not overwrite"):
        play_tournament("ab", tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_reports_escape_names_and_reasons(tmp_path):
    class FaultyPlayer(Player):
        name = "../<b>\x1b[2J"

        def choose(self, board):
            raise ValueError("<script>\x1b[2J")

    play_tournament([FaultyPlayer(), "=1+1", 'Zoë "Z"'], tmp_path)
    page = (tmp_path / "index.html").read_text("utf-8")
    assert "<script" not in page and "<b>" not in page and "&lt;script&gt;" in page and "\x1b" not in page
    with open(tmp_path / "standings.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert {"'=1+1", 'Zoë "Z"'} < {row["name"] for row in rows} and float(rows[-1]["elo"]) < 0
    (forfeit_log,) = (tmp_path / "forfeits").iterdir()
    assert "\x1b" not in forfeit_log.read_text("utf-8")
    assert not any(game.errors for game in read_games(tmp_path / "games.pdn"))
    play_tournament(["=1+1", 'Zoë "Z"'], tmp_path)
    assert not forfeit_log.exists()


def test_evaluation_error_forfeits_only_that_player():
    def evaluate_english_only(board):
        return 1 // (board.variant == "english")

    player = EnginePlayer(evaluate_english_only, limit=Limit(depth=1), hash_mb=1, name="fussy")
    last = play_tournament([player, "a", "b"], openings=[Board(variant="no-kings")]).standings[-1]
    assert (last.name, last.forfeits) == ("fussy", 4)


def test_tournament_discovers_agents_in_directory(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources = {
        "ann.py": FIRST_MOVE_AGENT,
        "random.py": FIRST_MOVE_AGENT,
        "_shared.py": "",
        "notes.txt": "",
        "Bo, B/agent.py": FIRST_MOVE_AGENT,
    }
    write_sources(
        tmp_path / "class", sources | {"Bo, B/tables.py": "", "cy/mine.py": make_agent_source("return None")}
    )
    (tmp_path / "class" / "zipped.py").write_bytes(bytes(range(256)) * 3 + b"\x81\x98")
    run = cli("tournament", "class,time=60", "random", "--games", 1, "--workers", 1, "--json")
    forfeits = {standing["name"]: standing["forfeits"] > 0 for standing in run.json["standings"]}
    assert forfeits == dict.fromkeys(["ann", "random", "random (2)", "Bo, B"], False) | {
        "cy": True,
        "zipped": True,
    }
    assert "notes.txt" in run.err and run.json["on_level_scale"]
    text = cli("tournament", "class/ann.py", "class/cy", "--time", 60, "--workers", 1).out
    assert "2 games: it returned None" in text and "from each column" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["random"], "from 2 to 500 players"),
        (["random", "."], "no agent in"),
        (["random", "1", "--games", 0], "games must be an integer of at least 1, got 0"),
        (["random", "1", "--games", 10**9], "the limit is"),
        (["random", "1", "--out", "games.pdn"], "must be a directory"),
    ],
)
def test_tournament_rejects_invalid_arguments(arguments, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("tournament", *arguments)
    assert run.status == 2 and message in run.err and not os.listdir()
