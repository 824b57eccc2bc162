import os
import random
import signal
import subprocess
import sys
import threading
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead import Board, Color, Limit
from crownhead.arena import (
    AgentPlayer,
    HubPlayer,
    PlayerFaultError,
    RandomPlayer,
    parse_player,
    play_game,
    tournament,
)
from crownhead.pdn import read_games
from tests.arena.agent_sources import FAULTY_AGENTS, FIRST_MOVE_AGENT, RANDOM_AGENT, make_agent_source

LONG_LIMIT = Limit(time=60)


@pytest.fixture
def create_agent(tmp_path):
    players = []

    def create_player(source, function="choose", *, encoding="utf-8", **options):
        (tmp_path / "alice.py").write_text(source, encoding)
        players.append(AgentPlayer(tmp_path / "alice.py", function, **{"limit": LONG_LIMIT} | options))
        return players[-1]

    yield create_player
    for player in players:
        player.close()


@pytest.mark.slow
def test_agent_annotations_are_not_evaluated(create_agent):
    source = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from crownhead import Board\n"
    game = play_game(
        RandomPlayer(), create_agent(source + FIRST_MOVE_AGENT.replace("(board)", "(board: Board)"))
    )
    assert not game.forfeited


def test_segfault_report_has_the_python_stack(create_agent):
    player = create_agent(FAULTY_AGENTS["crashes"][0])
    with pytest.raises(PlayerFaultError) as raised:
        player.choose(Board())
    assert 'alice.py", line 3 in choose' in raised.value.details
    assert "C stack" not in raised.value.details


@pytest.mark.slow
@pytest.mark.parametrize("kind", FAULTY_AGENTS)
def test_agent_fault_forfeits_with_reason(kind, create_agent):
    source, reason = FAULTY_AGENTS[kind]
    game = play_game(
        RandomPlayer(), create_agent(source, limit=Limit(time=0.01) if kind == "hangs" else LONG_LIMIT)
    )
    assert (game.winner, game.forfeited) == (Color.BLACK, True)
    assert reason in game.reason


def test_forfeit_details_include_position_traceback_and_output(create_agent):
    details = play_game(
        create_agent(make_agent_source("print('so far'); return [][0]")), RandomPlayer()
    ).details
    assert Board().fen() in details and "so far" in details and "return [][0]" in details
    assert [line.strip() for line in details.splitlines() if "File" in line] == [
        'File "alice.py", line 3, in choose'
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="requires POSIX signals")
def test_timeout_in_native_code_reports_location(create_agent):
    game = play_game(
        create_agent(make_agent_source("return 10**10**9"), limit=Limit(time=0.01)), RandomPlayer()
    )
    assert "took more than" in game.reason and '"alice.py", line 3' in game.details


def test_load_timeout_is_not_retried(create_agent, tmp_path):
    player = create_agent(
        "open('tries', 'a').write('x')\nwhile True: pass", timeout=5 if os.name == "nt" else 0.3
    )
    assert all("failed to load in" in play_game(player, RandomPlayer()).reason for _ in range(2))
    assert (tmp_path / "tries").read_text() == "x"


@pytest.mark.parametrize(
    ("source", "function"),
    [
        ("def choose(board):\n    print('9-13')\n    return str(board.push(board.legal_moves[0]))", "choose"),
        ("def choose(board, seconds):\n    assert seconds == 60\n    return board.legal_moves[0]", "choose"),
        ("def mine(board, t, /):\n    assert t == 60\n    return board.legal_moves[0]", "mine"),
        ("def choose(board, depth=4):\n    assert depth == 4\n    return board.legal_moves[0]", "choose"),
        (
            "class Mine:\n    def choose(self, board, seconds=0):\n"
            "        return board.legal_moves[int(60 - seconds)]",
            "Mine",
        ),
        (
            "from crownhead.arena import Player, Reply\nclass Mine(Player):\n"
            "    def new_game(self, seed): self.index = 0\n"
            "    def choose(self, board): return Reply(board.legal_moves[self.index])",
            "Mine",
        ),
        (FIRST_MOVE_AGENT + "if __name__ == '__main__':\n    raise SystemExit", "choose"),
    ],
)
def test_agent_accepts_supported_signatures(source, function, create_agent):
    player, board = create_agent(source, function), Board()
    for _ in range(3):
        assert player.choose(board).move == board.legal_moves[0]
        board.push(board.legal_moves[0])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_agent_loads_common_encodings(encoding, create_agent):
    assert str(create_agent(f"# café\n{FIRST_MOVE_AGENT}", encoding=encoding).choose(Board()).move) == "9-13"


def test_agent_imports_sibling_modules_without_shadowing_libraries(create_agent, tmp_path):
    (tmp_path / "colorsys.py").write_text("raise SystemExit")
    (tmp_path / "_mine.py").write_text("MOVE = open('move.txt').read()")
    (tmp_path / "move.txt").write_text("12-16")
    player = create_agent("import colorsys, _mine\ndef choose(board):\n    return _mine.MOVE")
    assert str(player.choose(Board()).move) == "12-16"


def test_agent_state_resets_and_seed_reproduces_game(create_agent):
    player = create_agent(
        "import random\nseen = []\n"
        + make_agent_source(
            "seen.append(len(board.move_stack)); assert seen == sorted(seen)\n"
            "return random.choice(board.legal_moves)"
        )
    )
    games = [play_game(player, player, seed=seed) for seed in (1, 2, 1)]
    assert not any(game.forfeited for game in games)
    assert games[0].board.move_stack == games[2].board.move_stack != games[1].board.move_stack


def test_agent_receives_board_with_history(create_agent):
    player = create_agent(
        make_agent_source(
            "return board.legal_moves[(len(board.move_stack) + len(board.variant)) % len(board.legal_moves)]"
        )
    )

    @settings(max_examples=30)
    @given(st.integers(0, 2), st.integers(0, 12), st.sampled_from(["english", "no-kings"]))
    def check_move(seed, plies, variant):
        board = Board(variant=variant)
        rng = random.Random(seed)
        for _ in range(plies):
            board.push(rng.choice(board.legal_moves))
        assert player.choose(board).move == board.legal_moves[(plies + len(variant)) % len(board.legal_moves)]

    check_move()


def test_agent_forfeits_when_clock_expires(create_agent):
    source = (
        "import time\ndef choose(board, seconds, clock):\n"
        "    assert seconds < clock <= 0.5\n"
        "    time.sleep(0.2 if clock > 0.2 else 0.4)\n    return board.legal_moves[0]"
    )
    player = create_agent(source, limit=Limit(clock=0.5))
    with pytest.raises(PlayerFaultError, match="clock ran out"):
        for _ in range(3):
            player.choose(Board())


def test_parse_player_names_agents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my alice.py").write_text(FIRST_MOVE_AGENT)
    names = ["my alice.py", "agent:my alice.py", "agent:my alice.py:other", "my alice.py,time=2,name=Al"]
    players = [parse_player(name) for name in names]
    assert [player.name for player in players] == ["my alice", "my alice", "my alice:other", "Al"]
    assert len({player.settings() for player in players}) == 3
    assert isinstance(parse_player(f'"{sys.executable}" engine.py'), HubPlayer)


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("absent.py", "no such file"),
        ("alice.py,depth=3", "an agent takes"),
        ("alice.py,memory=1", "memory must be from 16"),
        ("alice.py,clock=1:00", "as in 60+0.5"),
        ("engine,memory=99", "only an agent"),
    ],
)
def test_match_rejects_invalid_agent_options(player, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "alice.py").write_text(FIRST_MOVE_AGENT)
    run = cli("match", player, "random")
    assert run.status == 2 and message in run.err


def test_match_stores_traceback_and_resumes(cli, tmp_path):
    (tmp_path / "a.py").write_text(make_agent_source('raise ValueError("]\\n1-0\\n\\x1b[2J")'))
    (tmp_path / "b.py").write_text(RANDOM_AGENT)
    for games in (2, 4):
        arguments = "--games", games, "--workers", 1, "--clock", 600, "--out", tmp_path / "m.pdn", "--json"
        run = cli("match", tmp_path / "a.py", tmp_path / "b.py", *arguments)
        assert [player["forfeits"] for player in run.json["players"]] == [games, 0]
        assert run.err.count("Traceback") == 1 and "\x1b" not in run.err
    assert ['"a.py", line 3' in game.tags["ForfeitDetails"] for game in read_games(tmp_path / "m.pdn")] == [
        True
    ] * 4


@pytest.mark.parametrize("body", ["time.sleep(1000)", "while True: pass"])
def test_evaluation_timeout_forfeits(body, cli, tmp_path):
    (tmp_path / "mine.py").write_text(make_agent_source(body))
    player = f"{tmp_path / 'mine.py'}:choose,timeout=0.1"
    before = set(threading.enumerate())
    run = cli("match", player, "random", "--depth", 2, "--games", 2, "--hash", 1, "--workers", 1, "--json")
    assert run.json["players"][0]["forfeits"] == 2 and "evaluation hung" in run.err
    if "sleep" not in body:  # A leaked busy loop would slow down every later game.
        for thread in set(threading.enumerate()) - before:
            thread.join(10)
            assert not thread.is_alive()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="requires /proc")
@pytest.mark.parametrize(
    ("suffix", "workers", "signal_name"),
    [("", 1, "SIGINT"), ("", 2, "SIGKILL"), (":choose", 1, "SIGINT")],
)
def test_signal_stops_match_without_orphan_processes(suffix, workers, signal_name, tmp_path):
    fork_statement = "" if suffix else "; os.fork()"
    (tmp_path / "a.py").write_text(
        make_agent_source(
            f"pass{fork_statement}\nopen('pids', 'a').write(f'{{os.getpid()}} ')\n"
            "while True:\n try: time.sleep(1000)\n except: pass"
        )
    )
    command = [
        sys.executable,
        "-m",
        "crownhead",
        "match",
        f"a.py{suffix}",
        "random",
        "--time",
        "500",
        "--no-book",
    ]
    pids = tmp_path / "pids"
    with subprocess.Popen(
        [*command, "--workers", str(workers)],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as match_process:
        try:
            wait_until(
                lambda: (
                    pids.exists() and len(pids.read_text().split()) >= workers * (1 + bool(fork_statement))
                )
            )
        finally:
            os.killpg(match_process.pid, getattr(signal, signal_name))
        assert b"Traceback" not in match_process.communicate(timeout=60)[1]
    assert match_process.returncode == (130 if signal_name == "SIGINT" else -signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, pids.read_text().split())))


@pytest.mark.parametrize(
    ("import_statement", "module"),
    [
        ("from brain import pick", "brain.py"),
        ("from brain.deep import pick", "brain/deep.py"),
        ("from middle import pick", "brain.py"),
        ("import importlib; pick = importlib.import_module('brain').pick", "brain.py"),
    ],
)
def test_tournament_replays_agent_with_modified_import(import_statement, module, tmp_path):
    def count_forfeits():
        players = AgentPlayer(tmp_path / "ann.py", limit=Limit(time=60)), RandomPlayer()
        result = tournament(players, games=1, openings=[Board("B:W18:B14")], workers=1, out=tmp_path / "out")
        return sum(standing.forfeits for standing in result.standings)

    (tmp_path / "ann.py").write_text(f"{import_statement}\ndef choose(board): return pick(board)")
    (tmp_path / "middle.py").write_text("from brain import pick")
    (tmp_path / module).parent.mkdir(exist_ok=True)
    (tmp_path / module).write_text("def pick(board:")
    assert count_forfeits() == 1
    (tmp_path / module).write_text("def pick(board): return board.legal_moves[0]")
    assert count_forfeits() == 0
    before = AgentPlayer(tmp_path / "ann.py").settings()
    (tmp_path / "classmate.py").write_text("")
    assert AgentPlayer(tmp_path / "ann.py").settings() == before
