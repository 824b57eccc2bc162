"""Measure the overhead per move of an agent, by timing tournaments between agents that move at random.

    python benchmarks/agent_overhead.py

The time includes each game's two new processes, its moves and its journal entry. A very short tournament is
subtracted to remove the command's start-up. CPU time is summed over all processes, and is 0 on Windows.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from crownhead.pdn import read_games

AGENT = "import random\ndef choose(board):\n    return random.choice(board.legal_moves)\n"
GAMES = 300
BASELINE_GAMES = 2
OPENING_PLIES = 3


def read_clocks():
    times = os.times()
    return np.array([time.perf_counter(), times.children_user + times.children_system])


def measure_tournament(directory, player, games):
    """Return the wall-clock seconds, the CPU seconds and the number of moves."""
    out = Path(tempfile.mkdtemp(dir=directory))
    command = [sys.executable, "-m", "crownhead", "tournament", player, player, "--out", out]
    start_times = read_clocks()
    options = "--games", str(games), "--time", "60", "--seed", "1", "--workers", "1"
    subprocess.run([*command, *options], cwd=directory, check=True, capture_output=True)
    seconds = read_clocks() - start_times
    return np.array(
        [*seconds, sum(len(game.moves) - OPENING_PLIES for game in read_games(out / "games.pdn"))]
    )


def main(directory):
    (directory / "agent.py").write_text(AGENT)
    measure_tournament(directory, "agent.py", BASELINE_GAMES)  # Warm up the kernel cache.
    seconds_by_player = {}
    for player in ("random", "agent.py"):
        wall, cpu, moves = measure_tournament(directory, player, GAMES) - measure_tournament(
            directory, player, BASELINE_GAMES
        )
        seconds_by_player[player] = cpu or wall
        print(f"{player:10}{1000 * cpu / moves:.3f} ms a move of CPU, {1000 * wall / moves:.3f} by the clock")
    ratio = seconds_by_player["agent.py"] / seconds_by_player["random"]
    print(f"An agent costs {ratio:.1f} times an in-process player")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
