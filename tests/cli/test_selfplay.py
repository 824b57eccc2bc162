import random
import shutil
from pathlib import Path

import pytest

from crownhead import Board
from crownhead.arena import runner
from crownhead.arena.selfplay import generate_openings
from crownhead.pdn import read_games


def test_selfplay_writes_complete_distinct_games(cli, tmp_path):
    report = cli(
        "selfplay", "--games", 6, "--out", tmp_path / "games.pdn", "--depth", 2, "--workers", 1, "--json"
    ).json
    games = list(read_games(tmp_path / "games.pdn"))
    results = [game.final_board().outcome().result() for game in games]
    assert results == [game.result for game in games]
    counts = dict(
        zip(["black_wins", "white_wins", "draws"], map(results.count, ["1-0", "0-1", "1/2-1/2"]), strict=True)
    )
    assert report == {"games": 6, **counts}
    assert len({tuple(game.moves[:3]) for game in games}) == 6


@pytest.mark.slow
def test_selfplay_seed_is_independent_of_worker_count(cli, tmp_path):
    def play_games(seed, workers):
        cli(
            "selfplay",
            "--games",
            4,
            "--level",
            2,
            "--seed",
            seed,
            "--workers",
            workers,
            "--out",
            tmp_path / "g.pdn",
            "--overwrite",
        )
        return [game.moves for game in read_games(tmp_path / "g.pdn")]

    assert play_games(1, 1) == play_games(1, 2) != play_games(2, 1)


def test_selfplay_prints_single_game_moves(cli):
    lines = cli("selfplay", "--fen", "B:W29:B18,25", "--depth", 3, "--no-endgames").out.splitlines()
    assert lines[1:] == [
        "1. 18-22  (win in 1 ply for Black, depth 3)",
        "Black wins: White has no move left (1-0).",
        "1 game: Black won 1, White won 0, drawn 0.",
    ]


@pytest.mark.parametrize(
    ("board", "count"), [(Board(), 300), (Board(variant="no-kings"), 5), (Board("W:W21-32:B1-10,12,15"), 40)]
)
def test_generated_openings_are_distinct(board, count):
    openings = generate_openings(board, count, random.Random(0))
    assert len({opening.fen() for opening in openings}) == count
    assert all(opening.root() == board for opening in openings)


def test_generated_openings_repeat_for_forced_line():
    assert len(generate_openings(Board("W:W18:B14"), 3, random.Random(0))) == 3


@pytest.mark.parametrize(("finished_count", "expected_count"), [(0, 1), (2, 2)])
def test_interrupt_preserves_finished_games_or_existing_file(
    cli, tmp_path, monkeypatch, finished_count, expected_count
):
    play_game, remaining_games = runner.play_game, iter(range(finished_count))

    def play_until_interrupt(*arguments, **options):
        if next(remaining_games, None) is None:
            raise KeyboardInterrupt
        return play_game(*arguments, **options)

    monkeypatch.setattr(runner, "play_game", play_until_interrupt)
    (tmp_path / "games.pdn").write_text("1. 11-15 *")
    run = cli(
        "selfplay", "--games", 5, "--depth", 1, "--workers", 1, "--out", tmp_path / "games.pdn", "--overwrite"
    )
    assert (run.status, len(list(read_games(tmp_path / "games.pdn")))) == (130, expected_count)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "absent/games.pdn"], "cannot write"),
        (["--fen", "B:W9:B"], "already over"),
        (["--watch", "--json"], "cannot be combined"),
        (["--level", 11], "from 1 to 10"),
    ],
)
def test_selfplay_rejects_invalid_options(cli, arguments, cause):
    run = cli("selfplay", *arguments)
    assert (run.status, run.out, cause in run.err) == (2, "", True)


def test_selfplay_writes_imposed_plies_tag(cli, tmp_path):
    cli("selfplay", "--games", 1, "--depth", 1, "--out", tmp_path / "games.pdn")
    assert '[ImposedPlies "3"]' in (tmp_path / "games.pdn").read_text()


@pytest.mark.parametrize(("search_version", "expected_status", "expected_count"), [(1, 0, 4), (2, 2, 1)])
def test_selfplay_resumes_version_2_journal_only_with_same_search(
    cli, tmp_path, monkeypatch, search_version, expected_status, expected_count
):
    monkeypatch.setattr("crownhead.search.versions.SEARCH_VERSION", search_version)
    stored_pdn = Path(__file__).with_name("selfplay-version-2.pdn")
    path = shutil.copy(stored_pdn, tmp_path / "games.pdn")
    shutil.copy(stored_pdn.with_suffix(".unfinished"), tmp_path / "games.pdn.unfinished")
    options = "--games 4 --depth 1 --eval material --no-endgames --seed 3 --workers 1"
    run = cli("selfplay", *options.split(), "--out", path)
    assert (run.status, len(list(read_games(path)))) == (expected_status, expected_count)
    assert ("Resuming after 1 games" in run.err) == (expected_status == 0)
    assert path.read_bytes().startswith(stored_pdn.read_bytes())
