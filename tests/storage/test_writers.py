"""Commands handle concurrent writers, a full disk, interruption and existing output files."""

import contextlib
import subprocess
import sys
from pathlib import Path

import pytest

from crownhead import storage
from crownhead.collection import Collection
from crownhead.errors import FileError
from crownhead.evaluation import Heuristics
from crownhead.pdn import read_games

GAME = '[Event "Mine"]\n1. 11-15 23-19 *\n'
SELF_PLAY = "selfplay --games 2 --depth 1 --workers 1"
TUNE = "tune --rounds 1 --games 2 --depth 1 --match-games 2 --match-depth 1 --no-plot --workers 1"


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("crownhead.collection.Collection", lambda: Collection(tmp_path / "c.sqlite"))
    Path("mine.pdn").write_text(GAME)
    Path("other.pdn").write_text(GAME)
    Path("notes").write_text("Dear Bo,")
    Heuristics.material().save("w.json")
    Heuristics.material().save("w.png")
    cli("match", "random", "random", "--games", 2, "--workers", 1, "--out", "match.pdn")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "target"),
    [
        (f"{SELF_PLAY} --eval w.json --out", "w.json"),
        (f"{SELF_PLAY} --out", "match.pdn"),
        ("games convert mine.pdn --out", "match.pdn"),
        ("games convert mine.pdn --out", "grades.csv"),
        ("games find mine.pdn --event none --out", "other.pdn"),
        ("games find mine.pdn other.pdn --out", "other.pdn"),
        ("games export --out", "mine.pdn"),
        ("games diagram --out", "w.png"),
        ("review mine.pdn --depth 1 --out", "other.pdn"),
        ("review mine.pdn --depth 1 --out new.html --out", "other.pdn"),
        (f"{TUNE} --out", "w.json"),
        ("tree --depth 1 --out", "notes"),
        ("match random random --games 2 --workers 1 --out", "mine.pdn"),
        ("match random 1 --games 2 --workers 1 --out", "match.pdn"),
        ("book build --positions 1 --moves 11-15 --depth 1 --workers 1 --out", "w.json"),
        ("new-agent", "mine.py"),
    ],
)
def test_existing_file_is_replaced_only_with_overwrite(cli, command, target):
    Collection(Path("c.sqlite")).import_games(read_games("other.pdn"))
    Path("grades.csv").write_text("name,grade\n")
    Path("mine.py").write_text("# mine\n")
    original_content = Path(target).read_bytes()
    run = cli(*command.split(), target)
    assert (run.status, Path(target).read_bytes()) == (2, original_content)
    assert run.err.count("\n") == 1 and target in run.err and "--overwrite" in run.err
    assert cli(*command.split(), target, "--overwrite").status == 0
    assert Path(target).read_bytes() != original_content


@pytest.mark.slow
def test_plot_is_replaced_only_with_overwrite(cli):
    pytest.importorskip("matplotlib")
    Path("compare.png").write_text("mine")
    for options, status in [(["--plot", "compare.png"], 2), ([], 0)]:
        run = cli("compare", "--depth", 1, *options)
        assert (run.status, "--overwrite" in run.err, Path("compare.png").read_text()) == (
            status,
            True,
            "mine",
        )
    cli("compare", "--depth", 1, "--overwrite")
    assert Path("compare.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "command",
    [f"{SELF_PLAY} --out new.pdn", "review mine.pdn --depth 1 --out new.html", f"{TUNE} --out new"],
)
def test_finished_output_is_protected_from_overwrite(cli, command):
    assert [cli(*command.split()).status for _ in range(2)] == [0, 2]


def test_tournament_replaces_and_removes_only_its_own_files(cli):
    command = ["tournament", "random", "1", "--games", "1", "--workers", "1", "--out", "project"]
    foreign_paths = [
        Path("project", name) for name in (".pdm.lock", ".lock", "src/.pdm.lock", "src/.film.partial")
    ]
    foreign_paths[-1].parent.mkdir(parents=True)
    for path in foreign_paths:
        path.write_text("theirs")
    with storage.atomic_write("project/src/being-written") as file:
        file.write("ours")
        assert [cli(*command).status for _ in range(2)] == [0, 0]
    assert [path.read_text() for path in foreign_paths] == ["theirs"] * 4
    Path("project/standings.csv").write_text("with grades")
    run = cli(*command)
    assert (run.status, "standings.csv" in run.err, "--overwrite" in run.err) == (2, True, True)
    assert Path("project/standings.csv").read_text() == "with grades"
    assert cli(*command, "--overwrite").status == 0
    assert "random" in Path("project/standings.csv").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot unlink an open file")
def test_lock_is_not_acquired_on_unlinked_file(monkeypatch):
    import fcntl

    flock = fcntl.flock
    competing_lock = contextlib.ExitStack()

    def lock_after_race(descriptor, operation):
        """Simulate a race: between open and flock, one writer finishes and another acquires the lock."""
        monkeypatch.setattr(fcntl, "flock", flock)
        with storage.lock_file("target"):
            pass
        competing_lock.enter_context(storage.lock_file("target"))
        flock(descriptor, operation)

    monkeypatch.setattr(fcntl, "flock", lock_after_race)
    with competing_lock, pytest.raises(FileError, match="another command"), storage.lock_file("target"):
        pass


@pytest.mark.parametrize(
    "command",
    [
        f"{SELF_PLAY} --out busy.pdn",
        "games convert mine.pdn --out busy.pdn",
        "games find mine.pdn --out busy.pdn",
        "review mine.pdn --depth 1 --out busy.pdn",
        "match random random --out busy.pdn",
        "book build --positions 1 --depth 1 --out busy.json",
        f"{TUNE} --out busy.json",
        "tree --out busy.svg",
    ],
)
def test_concurrent_writer_is_rejected(cli, command):
    with storage.lock_file(command.split()[-1]):
        run = cli(*command.split())
    assert (run.status, "is writing to busy" in run.err) == (2, True)
    assert not [*Path().glob("busy*"), *Path().glob(".*")]


def test_concurrent_tablebase_build_is_rejected(tmp_path):
    from crownhead.endgame import Endgames

    def build_again(*_):
        Endgames(tmp_path / "endgames").build(2)

    with pytest.raises(FileError, match="another command is writing"):
        Endgames(tmp_path / "endgames").build(2, progress=build_again)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_full_disk_preserves_finished_games(cli):
    command = ["selfplay", "--games", "20", "--depth", "1", "--seed", "1", "--workers", "1", "--out"]
    cli(*command, "reference.pdn")
    limited_script = (
        "import resource as r, sys, crownhead.cli as c; r.setrlimit(r.RLIMIT_FSIZE, (5000, 5000)); c.main()"
    )
    process = subprocess.run(
        [sys.executable, "-c", limited_script, *command, "s.pdn"], capture_output=True, text=True
    )
    saved = list(read_games("s.pdn"))
    assert (process.returncode, "File too large" in process.stderr) == (2, True)
    assert 0 < len(saved) < 20 and not any(game.errors or game.warnings for game in saved)
    assert f"Resuming after {len(saved)} games" in cli(*command, "s.pdn").err
    assert Path("s.pdn").read_text() == Path("reference.pdn").read_text()


def test_interrupted_review_resumes_with_same_command(cli, monkeypatch):
    from crownhead.review import batch

    Path("mine.pdn").write_text(GAME * 5)
    review_game = batch.review_game
    remaining_calls = iter(range(3))

    def review_or_interrupt(*arguments, **options):
        if next(remaining_calls, None) is None:
            raise KeyboardInterrupt
        return review_game(*arguments, **options)

    monkeypatch.setattr(batch, "review_game", review_or_interrupt)
    command = "review", "mine.pdn", "--depth", 2, "--workers", 1, "--out", "r.pdn"
    assert (cli(*command).status, len(list(read_games("r.pdn")))) == (130, 3)
    saved = {name: Path(name).read_bytes() for name in ("r.pdn", "r.pdn.unfinished")}
    for change in (["--depth", 3], ["--depth", 3, "--overwrite"]):
        run = cli(*command, *change)
        assert (run.status, "other options" in run.err) == (2, True)
    assert {name: Path(name).read_bytes() for name in saved} == saved
    Path("r.pdn").write_bytes(saved["r.pdn"] + b"{My notes}")
    assert "will not overwrite r.pdn" in cli(*command).err
    Path("r.pdn").write_bytes(saved["r.pdn"])
    remaining_calls = iter(range(2))
    assert [game["game"] for game in cli(*command, "--json").json["games"]] == [1, 2, 3, 4, 5]
    assert (len(list(read_games("r.pdn"))), list(Path().glob("*.unfinished"))) == (5, [])
