"""A journal identifies its job's input, and a batch continues past a game with an invalid tag."""

import shutil
from pathlib import Path

import pytest

from crownhead.collection import Collection
from crownhead.pdn import read_games
from crownhead.puzzles import finder
from crownhead.review import batch

SHOT = '[FEN "W:W19,27,31:B5,12,17"] 1... 19-16 *\n'
GAMES = "".join(f'[Event "{number}"] {SHOT}' for number in (1, 2, 3))
OTHER_GAMES = GAMES.replace("Event", "Site")
OPTIONS = "--nodes", 10_000, "--workers", 1, "--out", "out.pdn"


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.pdn").write_text(GAMES)
    Path("b.pdn").write_text(OTHER_GAMES)
    Path("same-start.pdn").write_text(GAMES.replace('"3"', '"4"'))


@pytest.fixture
def run_interrupted(cli, monkeypatch):
    """Run a command that receives Ctrl-C in its third game."""

    def run_command(command, *arguments, stdin=""):
        module, name = (batch, "review_game") if command == "review" else (finder, "find_puzzles")
        original = getattr(module, name)
        games = []

        def process_game(game, **options):
            games.append(game)
            if len(games) == 3:
                raise KeyboardInterrupt
            return original(game, **options)

        with monkeypatch.context() as patch:
            patch.setattr(module, name, process_game)
            assert cli(command, *arguments, *OPTIONS, stdin=stdin).status == 130

    return run_command


def assert_resume_rejected(cli, *arguments, stdin=""):
    expected = {path: path.read_bytes() for path in Path().glob("out.pdn*")}
    for flags in ([], ["--overwrite"]):
        run = cli(*arguments, *OPTIONS, *flags, stdin=stdin)
        assert (run.status, "begun with another input" in run.err) == (2, True), run.err
    assert {path: path.read_bytes() for path in Path().glob("out.pdn*")} == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        "review b.pdn",
        "review same-start.pdn",
        "review a.pdn --game 1",
        "puzzles b.pdn",
        "puzzles a.pdn b.pdn",
        "puzzles a.pdn --count 1",
        "puzzles",
    ],
)
def test_resume_rejects_another_input(cli, run_interrupted, arguments):
    command = arguments.split()[0]
    run_interrupted(command, "a.pdn")
    assert_resume_rejected(cli, *arguments.split())
    Path("a.pdn").rename("renamed.pdn")
    run = cli(command, "renamed.pdn", *OPTIONS)
    assert (run.status, "Resuming after 2 " in run.err) == (0, True)


@pytest.mark.parametrize("command", ["review", "puzzles"])
def test_resume_identifies_standard_input_by_content(cli, run_interrupted, command):
    run_interrupted(command, "-", stdin=GAMES)
    assert_resume_rejected(cli, command, "-", stdin=OTHER_GAMES)
    assert "Resuming after 2 " in cli(command, "-", *OPTIONS, stdin=GAMES).err


def test_resume_rejects_a_changed_collection(cli, run_interrupted, tmp_path, monkeypatch):
    collection = Collection(tmp_path / "collection.sqlite")
    monkeypatch.setattr("crownhead.collection.Collection", lambda: collection)
    collection.import_games(read_games("a.pdn"))
    run_interrupted("puzzles", "--collection")
    collection.delete(collection.search()[0].id)
    assert_resume_rejected(cli, "puzzles", "--collection")


@pytest.mark.parametrize("command", ["review", "puzzles"])
def test_version_2_journal_resumes_only_with_its_own_games(cli, monkeypatch, command):
    # The journals were written with this stub, since the real value changes with the engine.
    monkeypatch.setattr("crownhead.search.versions.get_component_versions", lambda *_, **__: "stub")
    shutil.copy(Path(__file__).with_name(f"{command}-version-2.unfinished"), "out.pdn.unfinished")
    assert_resume_rejected(cli, command, "b.pdn")
    run = cli(command, "a.pdn", *OPTIONS)
    assert (run.status, "Resuming after 2 " in run.err) == (0, True)
    assert len(list(read_games("out.pdn"))) == (3 if command == "review" else 1)


@pytest.mark.parametrize("tag", ['[ImposedPlies "?"]', '[PuzzleFormat "2"]'])
def test_batch_continues_past_an_invalid_tag(cli, tag):
    Path("a.pdn").write_text(f"{tag} 1. 11-15 *\n{SHOT}")
    assert [game["game"] for game in cli("review", "a.pdn", *OPTIONS, "--json").json["games"]] == [1, 2]
    report = cli("puzzles", "a.pdn", *OPTIONS, "--overwrite", "--json").json
    assert (report["games"], len(report["puzzles"])) == (2, 1)
