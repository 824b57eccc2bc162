import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crownhead import Board
from crownhead.arena import EnginePlayer, RandomPlayer, Sprt, match
from crownhead.errors import FileError
from crownhead.evaluation import Heuristics
from crownhead.pdn import read_games
from crownhead.search import Limit


def play_random_match(out=None, games=6, **options):
    return match(RandomPlayer(), RandomPlayer(), games=games, out=out, **{"workers": 1, "seed": 5} | options)


def create_shallow_engine(evaluation=None, depth=2):
    return EnginePlayer(evaluation, limit=Limit(depth=depth), hash_mb=1)


def read_game_summaries(path):
    return sorted((int(game.tags["Round"]), game.moves, game.result) for game in read_games(path))


def test_match_plays_openings_with_both_colours(tmp_path):
    result = match(
        create_shallow_engine(depth=4), RandomPlayer(), games=8, out=tmp_path / "m.pdn", workers=1, seed=1
    )
    games = list(read_games(tmp_path / "m.pdn"))
    assert [game.tags["Black"] for game in games] == ["engine", "random"] * 4
    assert [game.result for game in games] == ["1-0", "0-1"] * 4
    starts = [tuple(game.moves[:3]) for game in games]
    assert starts[::2] == starts[1::2] and len(set(starts)) == 4
    assert (result.wins, result.pairs) == (8, (0, 0, 0, 0, 4))
    assert result.usage[0].nodes > 0 == result.usage[1].nodes


@pytest.mark.slow
def test_killed_match_resumes_without_lost_or_duplicate_games(tmp_path, cli):
    arguments = ["match", "random", "random", "--games", "200", "--out"]
    command = [
        sys.executable,
        "-m",
        "crownhead",
        *arguments,
        tmp_path / "a.pdn",
        "--workers",
        "2",
        "--seed",
        "5",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("80 games"))
        process.kill()
    before = (tmp_path / "a.pdn").read_bytes()
    assert 80 <= before.count(b"[Round") < 200
    resumed = cli(*arguments, tmp_path / "a.pdn", "--workers", 1, "--json").json
    uninterrupted = play_random_match(tmp_path / "b.pdn", 200)
    assert (tmp_path / "a.pdn").read_bytes().startswith(before[: before.rindex(b"[Event")])
    assert read_game_summaries(tmp_path / "a.pdn") == read_game_summaries(tmp_path / "b.pdn")
    assert (resumed["wins"], resumed["elo_low"]) == (uninterrupted.wins, uninterrupted.elo_low)
    assert resumed["players"][0]["moves"] == uninterrupted.usage[0].moves


def test_match_resumes_truncated_file(tmp_path):
    path = tmp_path / "m.pdn"
    play_random_match(path, 2)
    content, games = path.read_bytes(), read_game_summaries(path)
    last_game_offset = content.rindex(b"[Event")
    for size in [
        *range(0, len(content), 37),
        *range(last_game_offset - 9, last_game_offset + 9),
        *range(len(content) - 9, len(content)),
    ]:
        path.write_bytes(content[:size])
        assert play_random_match(path, 2).games == 2
        assert read_game_summaries(path) == games


def test_match_resumes_file_with_bom_and_crlf(tmp_path):
    path = tmp_path / "m.pdn"
    play_random_match(path, 2)
    path.write_text(path.read_text().strip(), encoding="utf-8-sig", newline="\r\n")
    assert play_random_match(path, 4).pairs == play_random_match(None, 4).pairs
    assert len(read_game_summaries(path)) == 4


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda _: "my notes", "something other than a match"),
        (lambda text: text + "my notes", "ends with something other"),
        (lambda text: text + '[Event "Club"]\n1. 11-15 1-0\n', "not from a match"),
        (lambda text: text.replace("version=1", "version=2"), "version 2, written by a newer release"),
        (lambda text: text.replace("seed=5", "seed=6"), "the seed 6"),
        (lambda text: text.replace("\n1. ", "\n1. 1-32 "), "line 1 is damaged"),
    ],
)
def test_match_rejects_incompatible_file_unchanged(edit, message, tmp_path):
    path = tmp_path / "m.pdn"
    play_random_match(path, 2)
    path.write_text(content := edit(path.read_text()))
    with pytest.raises(FileError, match=message):
        play_random_match(path)
    assert path.read_text() == content


def test_match_resumes_version_1_file(tmp_path):
    path = shutil.copy(Path(__file__).with_name("match-version-1.pdn"), tmp_path)
    result = match(create_shallow_engine(Heuristics.material()), RandomPlayer(), games=4, out=path, workers=1)
    assert (result.seed, result.games) == (1, 4)
    assert [number for number, _, _ in read_game_summaries(path)] == [1, 2, 3, 4]


def test_match_rejects_resume_with_changed_weights(tmp_path):
    def play_match(kings):
        player = create_shallow_engine(Heuristics({"men": 100, "kings": kings}))
        return match(player, RandomPlayer(), games=2, out=tmp_path / "m.pdn", workers=1)

    assert play_match(150).seed == play_match(150).seed
    with pytest.raises(FileError, match="other players"):
        play_match(140)


@pytest.mark.parametrize("variant", ["english", "no-kings"])
def test_match_warns_on_changed_default_evaluation(variant, tmp_path, monkeypatch, caplog):
    path = tmp_path / "m.pdn"

    def has_warning(games):
        caplog.clear()
        player, openings = EnginePlayer(limit=Limit(depth=1)), [Board(variant=variant)]
        assert (
            match(player, RandomPlayer(), games=games, openings=openings, out=path, workers=1).games == games
        )
        return "another release" in caplog.text

    assert not has_warning(2) and not has_warning(4)
    with monkeypatch.context() as upgrade:
        upgrade.setattr(
            "crownhead.arena.players.fingerprints.load_default_evaluation", lambda _: Heuristics.material()
        )
        assert has_warning(6)
    # Older releases wrote no `default` field in the stamp.
    path.write_text(re.sub(r" default=\w+", "", path.read_text()))
    assert has_warning(8)


def test_match_rejects_locked_file(tmp_path):
    with pytest.raises(FileError, match="another match is writing"):
        play_random_match(tmp_path / "m.pdn", on_game=lambda _: play_random_match(tmp_path / "m.pdn"))


def test_sprt_stops_early_and_decision_persists(tmp_path):
    options = {"games": 500, "sprt": Sprt(0, 100), "workers": 1, "seed": 1}
    passed = match(create_shallow_engine(), RandomPlayer(), out=tmp_path / "m.pdn", **options)
    assert passed.passed and passed.games < 50
    assert (
        match(create_shallow_engine(), RandomPlayer(), out=tmp_path / "m.pdn", **options).games
        == passed.games
    )
    assert match(RandomPlayer(), create_shallow_engine(), **options).passed is False


@pytest.mark.parametrize(
    ("fen", "result"), [("B:WK32:BK1,K5", "1-0"), ("B:WK28,K32:BK1", "0-1"), ("B:WK32:BK1", "1/2-1/2")]
)
def test_adjudication_uses_tablebase_result(fen, result, tmp_path):
    play_random_match(tmp_path / "m.pdn", 2, openings=[Board(fen)], adjudicate=3)
    assert read_game_summaries(tmp_path / "m.pdn") == [(1, [], result), (2, [], result)]


def test_adjudication_starts_at_piece_limit(tmp_path):
    play_random_match(tmp_path / "m.pdn", 40, adjudicate=4)
    adjudicated_boards = [
        game.final_board()
        for game in read_games(tmp_path / "m.pdn")
        if "databases" in game.tags["Termination"]
    ]
    assert adjudicated_boards
    for board in adjudicated_boards:
        assert sum(board.piece_at(square) is not None for square in range(1, 33)) <= 4
        board.pop()
        assert sum(board.piece_at(square) is not None for square in range(1, 33)) > 4


@pytest.mark.slow
def test_duplicate_pairs_do_not_narrow_interval():
    once, repeated = (
        match(create_shallow_engine(), create_shallow_engine(depth=3), games=n, openings=[Board()], workers=1)
        for n in (2, 10)
    )
    assert repeated.repeated_pairs == 4
    assert (repeated.elo_low, repeated.elo_high) == pytest.approx((once.elo_low, once.elo_high))


def test_match_warns_on_resume_with_unidentifiable_player(tmp_path, caplog):
    from crownhead.arena import Player, Reply

    class CustomPlayer(Player):
        name = "mine"

        def choose(self, board):
            return Reply(board.legal_moves[0])

    for games in (2, 4):
        assert "has changed" not in caplog.text
        match(CustomPlayer(), create_shallow_engine(), games=games, workers=1, out=tmp_path / "m.pdn")
    assert caplog.text.count("has changed") == caplog.text.count("If mine has changed") == 1


def test_match_rejects_resume_with_other_tablebases(tmp_path, monkeypatch):
    from crownhead.arena import EnginePlayer
    from crownhead.endgame import Endgames

    def play_match(games):
        engine = EnginePlayer(limit=Limit(depth=1), hash_mb=1)
        match(engine, RandomPlayer(), games=games, workers=1, out=tmp_path / "m.pdn")

    play_match(2)
    piece_count = Endgames().pieces()
    monkeypatch.setattr(Endgames, "pieces", lambda *_: piece_count + 1)
    with pytest.raises(FileError, match=f"databases of {piece_count} pieces"):
        play_match(4)


def test_match_accepts_evaluation_specific_to_10x10(tmp_path):
    player = EnginePlayer(lambda board: board.piece_at(50) is None, limit=Limit(depth=1), endgames=False)
    opening = Board("W:W32:B27", "international")
    result = match(player, RandomPlayer(), games=2, openings=[opening], workers=1, out=tmp_path / "m.pdn")
    assert (result.wins, result.losses) == (1, 1)
