import pytest

from crownhead.collection import Collection
from crownhead.pdn import read_games
from crownhead.puzzles import self_play

SHOT_PDN = '[White "Ann"] [FEN "W:W19,27,31:B5,12,17"] 19-16 12x19 *\n'
FAST_OPTIONS = ("--nodes", 10_000, "--workers", 1)


def test_files_and_collection_yield_one_deduplicated_solvable_puzzle(cli, tmp_path, monkeypatch):
    (games_path := tmp_path / "games.pdn").write_text(
        SHOT_PDN + SHOT_PDN.replace("Ann", "Bo") + "1. 11-15 23-99 *"
    )
    run = cli(
        "puzzles", games_path, games_path, "--out", output_path := tmp_path / "a.pdn", "--json", *FAST_OPTIONS
    )
    (puzzle,) = run.json["puzzles"]
    assert (run.json["games"], puzzle["fen"], puzzle["solution"][0]) == (6, "W:W19,27,31:B5,12,17", "19-16")
    assert puzzle["grade"] in range(1, 6) and "ending" in puzzle["themes"] and "game 3" in run.err
    (solution,) = cli("solve", output_path, "--nodes", 50_000, "--workers", 1, "--json").json["positions"]
    assert (solution["keys"], solution["solution"]) == (["19-16"], "sound")

    collection = Collection(tmp_path / "collection.sqlite")
    monkeypatch.setattr("crownhead.collection.Collection", lambda: collection)
    assert "has no games" in cli("puzzles", "--collection", "--out", tmp_path / "b.pdn").err
    collection.import_games([next(read_games(games_path))])
    assert (
        "Wrote 1 puzzle from 1 game"
        in cli("puzzles", "--collection", "--out", tmp_path / "b.pdn", *FAST_OPTIONS).out
    )
    assert (tmp_path / "b.pdn").read_text() == output_path.read_text()


@pytest.mark.slow
def test_interrupted_self_play_resumes_to_identical_file(cli, tmp_path, monkeypatch):
    def interrupt_third_game(seed_game, **options):
        rounds.append(seed_game.tags["Round"])
        if len(rounds) == 3:
            raise KeyboardInterrupt
        return play_game(seed_game, **options)

    rounds = []
    play_game = self_play.play_and_find_puzzles
    command = "puzzles", "--count", 5, "--seed", 3, *FAST_OPTIONS, "--out"
    complete_report = cli(*command, tmp_path / "whole.pdn", "--json").json
    monkeypatch.setattr(self_play, "play_and_find_puzzles", interrupt_third_game)
    assert cli(*command, output_path := tmp_path / "stopped.pdn").status == 130
    assert "Resuming after 2 games" in cli(*command, output_path).err
    assert (len(complete_report["puzzles"]), len(rounds)) == (5, complete_report["games"] + 1)
    assert output_path.read_text() == (tmp_path / "whole.pdn").read_text()
    assert "--overwrite" in cli(*command, output_path).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["stopped.pdn", "whole.pdn"]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["games.pdn", "--out", "games.pdn", "--overwrite"], "is the input"),
        (["games.pdn", "missing.pdn", "--out", "out.pdn"], "missing.pdn"),
        (["games.pdn", "empty.pdn", "--out", "out.pdn"], "empty.pdn holds no games"),
        (["--variant", "chess", "--out", "out.pdn"], "chess"),
        (["--count", "0", "--out", "out.pdn"], "--count"),
    ],
)
def test_invalid_input_is_rejected_before_writing(cli, tmp_path, monkeypatch, arguments, expected_message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "games.pdn").write_text(SHOT_PDN)
    (tmp_path / "empty.pdn").touch()
    run = cli("puzzles", *arguments)
    assert (run.status, expected_message in run.err) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty.pdn", "games.pdn"]
    assert (tmp_path / "games.pdn").read_text() == SHOT_PDN


def test_no_file_is_written_without_puzzles(cli, tmp_path):
    run = cli("puzzles", "-", "--out", tmp_path / "out.pdn", *FAST_OPTIONS, stdin="1. 11-15 23-19 *")
    assert ("Found no puzzles in 1 game" in run.out, list(tmp_path.iterdir())) == (True, [])
