"""A real Dask scheduler with two worker processes, all on loopback."""

import socket
import subprocess
import sys

import pytest

from crownhead.arena import AgentPlayer, RandomPlayer, match, parse_player, tournament
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import Network
from crownhead.parallel import Executor, WorkerError, cluster
from crownhead.pdn import read_games
from crownhead.rules.variants import ENGLISH
from crownhead.search import Limit
from crownhead.training.nnue.selfplay import SelfPlayTask, run_selfplay_task
from tests.arena.agent_sources import FAULTY_AGENTS, RANDOM_AGENT

distributed = pytest.importorskip("distributed")


@pytest.mark.slow
def test_match_command_accepts_scheduler(dask, cli):
    arguments = "match", "random", "random", "--games", 10, "--seed", 1, "--json"
    remote = cli(*arguments, "--scheduler", dask.address).json
    local = cli(*arguments, "--workers", 1).json
    assert (remote["pairs"], remote["players"][0]["moves"]) == (local["pairs"], local["players"][0]["moves"])


@pytest.mark.slow
def test_agent_tournament_matches_local_result(dask, tmp_path):
    players = [RandomPlayer()]
    for name, source in (("sound", RANDOM_AGENT), ("dies", FAULTY_AGENTS["dies"][0])):
        (script := tmp_path / f"{name}.py").write_text(source)
        players.append(AgentPlayer(script, limit=Limit(time=60)))
        script.unlink()  # Workers on other machines would not have the file.
    remote = tournament(players, seed=1, scheduler=dask.address)
    assert remote == tournament(players, seed=1, workers=1)
    assert [standing.forfeits for standing in remote.standings] == [0, 0, 4]


def test_selfplay_records_match_local_result(dask):
    tasks = [SelfPlayTask(number, Network.default(), 300, 30, (1,), True, ENGLISH) for number in range(4)]

    def run_tasks(executor):
        with executor:
            return sorted(
                (number, records.tobytes()) for number, records in executor.map(run_selfplay_task, tasks)
            )

    assert run_tasks(Executor(scheduler=dask.address)) == run_tasks(Executor(1))


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "match engine random --depth 1 --games 2",
        "selfplay --depth 1 --games 2",
        "book build --depth 1 --positions 2 --out b.json",
        "train run --positions 1000 --nodes 10",
    ],
)
def test_worker_with_different_tablebases_is_rejected(dask, cli, monkeypatch, tmp_path, command):
    from crownhead.endgame import Endgames

    if command.startswith("train"):
        pytest.importorskip("optax")
    monkeypatch.chdir(tmp_path)
    piece_count = Endgames().pieces()
    monkeypatch.setattr(Endgames, "pieces", lambda *_: piece_count + 1)
    result = cli(*command.split(), "--scheduler", dask.address)
    assert result.status == 2
    detail = "22 endings with verdicts alone"
    assert (
        f"endgame databases ({piece_count} pieces, {detail}, and here {piece_count + 1} pieces, {detail})"
        in result.err
    )


def test_task_error_is_raised_in_caller(dask):
    with pytest.raises(ValueError, match="seven"):
        list(Executor(scheduler=dask.address).map(int, ["1", "seven"]))


@pytest.mark.slow
def test_killed_worker_loses_and_repeats_no_game(dask, tmp_path):
    script = tmp_path / "mine.py"
    script.write_text("def men(board):\n    return len(board.men(board.turn))\n")
    player = parse_player(f"{script}:men", limit=Limit(depth=2), hash_mb=1)
    script.unlink()  # Workers on other machines would not have the file.

    def kill_worker_midway(standing):
        if standing.games == 20:
            dask.workers[0].kill()

    def play_match(name, **options):
        result = match(player, RandomPlayer(), games=40, seed=1, out=tmp_path / name, **options)
        return result.pairs, sorted(
            (int(game.tags["Round"]), game.moves) for game in read_games(tmp_path / name)
        )

    local = play_match("here.pdn", workers=1)
    remote = play_match("there.pdn", scheduler=dask.address, on_game=kill_worker_midway)
    assert dask.workers[0].wait(10) != 0
    assert [number for number, _ in remote[1]] == list(range(1, 41))
    assert remote == local


@pytest.mark.slow
def test_scheduler_failure_is_reported_in_one_message(dask, monkeypatch):
    command = [sys.executable, "-m", "crownhead", "match", "random", "random", "--games", "100000"]
    with subprocess.Popen(
        [*command, "--scheduler", dask.address], stderr=subprocess.PIPE, text=True
    ) as process:
        assert "games" in process.stderr.readline()
        monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_SECONDS", 2)
        with pytest.raises(WorkerError, match=r"cluster at .* failed"):
            for _ in Executor(scheduler=dask.address).map(abs, range(10**6)):
                dask.scheduler.kill()
        error_lines = [line for line in process.stderr if " games: " not in line]
    assert (process.returncode, len(error_lines)) == (2, 1), "".join(error_lines)
    assert "error: the Dask cluster at" in error_lines[0]


def test_invalid_address_is_rejected(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_SECONDS", 0.3)
    with (
        socket.socket() as unlistening_socket,
        pytest.raises(WorkerError, match="cannot reach a Dask scheduler"),
    ):
        unlistening_socket.bind(("127.0.0.1", 0))
        list(Executor(scheduler=f"tcp://127.0.0.1:{unlistening_socket.getsockname()[1]}").map(abs, [1]))
    with pytest.raises(InvalidArgumentError, match="HOST:8786"):
        Executor(scheduler="")
