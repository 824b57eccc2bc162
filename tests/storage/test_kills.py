"""Each command that writes files is killed with SIGKILL during a write, and is then run again."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from crownhead.book import Book
from crownhead.endgame import Endgames
from crownhead.evaluation import Heuristics
from crownhead.pdn import read_games
from crownhead.training import read_selfplay

# Runs a command, and kills it just before the nth rename or append whose file name matches a pattern.
KILL_SCRIPT = """
import fnmatch, os, sys
from crownhead.cli import main

pattern = sys.argv[1]
remaining_writes = int(sys.argv[2])

def kill_on_write(event, arguments):
    global remaining_writes
    is_appending = event == "open" and "a" in (arguments[1] or "")
    path = arguments[1] if event == "os.rename" else arguments[0] if is_appending else ""
    if fnmatch.fnmatch(os.path.basename(path), pattern):
        remaining_writes -= 1
        if not remaining_writes:
            os.kill(os.getpid(), 9)

sys.addaudithook(kill_on_write)
main(sys.argv[3:])
"""
GAMES = "".join(
    f'[Event "{n}"]\n1. {first} 22-18 *\n\n' for n, first in enumerate(["9-13", "9-14", "11-16"] * 2)
)
SEEDED = "--seed 1 --workers 1"
TRAIN = f"train run --generations 1 --positions 1000 --nodes 20 --width 64 --passes 1 --games 2 {SEEDED}"


def count_valid_games(name):
    games = list(read_games(name))
    assert not [problem for game in games for problem in game.errors + game.warnings]
    return len(games)


def is_unchanged(name):
    return Path(name).read_text() == GAMES


def count_unsolved_positions():
    return Endgames().estimate(2).positions == 0 and Endgames().estimate(3).positions


# The command, the write at which it is killed, a check of the saved work, and the message on resuming.
CASES = {
    "selfplay": (
        f"selfplay --games 6 --depth 2 --out s.pdn {SEEDED}",
        ("s.pdn", 4),
        lambda: count_valid_games("s.pdn") == 3,
        "Resuming after 4 games",
    ),
    "review": (
        "review in.pdn --nodes 500 --threads 1 --workers 1 --out r.pdn --out r.html",
        ("r.pdn", 4),
        lambda: count_valid_games("r.pdn") == 3 and "Game 3" in Path("r.html").read_text(encoding="utf-8"),
        "Resuming after 4 reviewed games",
    ),
    "review in place": (
        "review in.pdn --nodes 500 --threads 1 --workers 1 --out in.pdn --overwrite",
        ("in.pdn", 1),
        lambda: is_unchanged("in.pdn"),
        "Resuming after 6 reviewed games",
    ),
    "match": (
        f"match random random --games 6 --out m.pdn {SEEDED}",
        ("m.pdn", 5),
        lambda: count_valid_games("m.pdn") == 3,
        "Resuming after the 3 games",
    ),
    "book build": (
        "book build --positions 6 --moves 11-15 --nodes 200000 --workers 1 --out b.json",
        ("b.json", 3),
        lambda: len(Book("b.json")) > 0,
        "",
    ),
    "endgame build": (
        "endgame build --pieces 3 --workers 1",
        ("english-2m0k-1m0k.edb", 1),
        lambda: count_unsolved_positions() == 0,
        "",
    ),
    "tune": (
        "tune --rounds 2 --games 4 --depth 1 --match-games 2 --match-depth 1 --no-plot "
        f"--out w.json {SEEDED}",
        ("w.json", 2),
        lambda: Heuristics.load("w.json").weights != Heuristics.material().weights,
        "Resuming after 8 games",
    ),
    "train": (TRAIN, ("games-*.npz", 1), lambda: len(read_selfplay(next(Path().glob("run/*/end*.npz")))), ""),
    "convert": (
        "games convert in.pdn --out in.pdn --overwrite",
        ("in.pdn", 1),
        lambda: is_unchanged("in.pdn"),
        "",
    ),
    "find": (
        "games find in.pdn --event 1 --out in.pdn --overwrite",
        ("in.pdn", 1),
        lambda: is_unchanged("in.pdn"),
        "",
    ),
    "tree": ("tree --depth 1 --out t.svg", ("t.svg", 1), lambda: not Path("t.svg").exists(), ""),
    "compare": ("compare --depth 1 --plot c.png", ("c.png", 1), lambda: not Path("c.png").exists(), ""),
    "play": ("play --color both", ("p.pdn", 1), lambda: not Path("p.pdn").exists(), ""),
}
PLAY_INPUT = "11-15\nsave p.pdn\nquit\n"
NONDETERMINISTIC_SUFFIXES = (".png", ".npz")  # these contain timings or dates


def read_directory_files(directory):
    snapshot = {}
    for path in directory.rglob("*"):
        if path.is_file() and "compiled" not in path.parts:
            content = b"" if path.suffix in NONDETERMINISTIC_SUFFIXES else path.read_bytes()
            snapshot[str(path.relative_to(directory))] = re.sub(rb"seconds=\S+|\[Date.*", b"", content)
    return snapshot


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_killed_command_keeps_its_work_resumes_and_cleans_up(cli, tmp_path, monkeypatch, name):
    command, (pattern, count), is_work_preserved, resume_message = CASES[name]
    if name in ("train", "compare"):
        pytest.importorskip("optax" if name == "train" else "matplotlib")
    cache_directory = Path(os.environ["CROWNHEAD_HOME"], "compiled")
    cache_directory.mkdir(parents=True, exist_ok=True)

    def prepare_working_directory(directory):
        (directory / "home").mkdir(parents=True)
        (directory / "home" / "compiled").symlink_to(cache_directory, target_is_directory=True)
        (directory / "in.pdn").write_text(GAMES)
        monkeypatch.chdir(directory)
        monkeypatch.setenv("CROWNHEAD_HOME", str(directory / "home"))

    prepare_working_directory(tmp_path / "reference")
    assert cli(*command.split(), stdin=PLAY_INPUT).status == 0
    prepare_working_directory(tmp_path / "killed")
    kill_command = [sys.executable, "-c", KILL_SCRIPT, pattern, str(count), *command.split()]
    killed_process = subprocess.run(
        kill_command, input=PLAY_INPUT, capture_output=True, text=True, check=False
    )
    assert abs(killed_process.returncode) == 9, killed_process.stderr
    assert is_work_preserved()
    assert any(Path().rglob(".*")), "expected a stale lock file or temporary file"
    saved_book = Book("b.json").file.read_entries() if name == "book build" else None
    resumed_run = cli(*command.split(), stdin=PLAY_INPUT)
    assert (resumed_run.status, resume_message in resumed_run.err) == (0, True), resumed_run.err
    if saved_book:
        # The lines that are expanded next depend on where the build stopped, so the two books may differ.
        final_book = Book("b.json").file.read_entries()
        assert len(saved_book) < 6 <= len(final_book) and all(
            saved_book[fen].values.keys() <= final_book[fen].values.keys() for fen in saved_book
        )
        assert (
            read_directory_files(tmp_path / "killed").keys()
            == read_directory_files(tmp_path / "reference").keys()
        )
        return
    assert read_directory_files(tmp_path / "killed") == read_directory_files(tmp_path / "reference")
