"""A tournament of 30 agents that includes every kind of faulty agent.

    python -m benchmarks.classroom [DIRECTORY]

It times an uninterrupted run and checks its forfeits, then checks that a killed and resumed run is identical.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.arena.agent_sources import FAULTY_AGENTS

AGENT_COUNT = 30
# An agent that avoids moves that allow a jump, with probability `safety`.
VALID_AGENT_TEMPLATE = """import random
def choose(board):
    def is_safe(move):
        board.push(move)
        allows_jump = any(reply.is_jump for reply in board.legal_moves)
        board.pop()
        return not allows_jump
    safe_moves = [move for move in board.legal_moves if is_safe(move)]
    return random.choice(safe_moves if safe_moves and random.random() < {safety} else board.legal_moves)
"""
COMMAND = [sys.executable, "-m", "crownhead", "tournament", "class", "--time", "0.1", "--seed", "1", "--json"]


def main(directory: Path) -> None:
    (directory / "class").mkdir(parents=True)
    sources = {name: source for name, (source, _) in FAULTY_AGENTS.items()}
    valid_count = AGENT_COUNT - len(sources)
    for index in range(valid_count):
        sources[f"student{index:02}"] = VALID_AGENT_TEMPLATE.format(safety=index / valid_count)
    for name, source in sources.items():
        (directory / "class" / f"{name}.py").write_text(source)

    def start_tournament(output_name: str, *options: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [*COMMAND, "--out", output_name, *options],
            cwd=directory,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    start_time = time.perf_counter()
    report = json.loads(start_tournament("uninterrupted").communicate()[0])
    seconds = time.perf_counter() - start_time
    with start_tournament("killed", "--workers", "2") as process:
        next(line for line in process.stderr if line.startswith("430 of"))
        process.kill()
    resumed_report = json.loads(start_tournament("killed", "--workers", "2").communicate()[0])
    for standing in report["standings"]:
        if standing["name"] in FAULTY_AGENTS:
            _, expected_reason = FAULTY_AGENTS[standing["name"]]
            assert standing["forfeits"] == standing["losses"] >= 2 * valid_count, standing
            assert all(expected_reason in reason for reason in standing["reasons"]), standing
        else:
            assert not standing["forfeits"], standing
    assert resumed_report == report
    forfeit_count = sum(standing["forfeits"] for standing in report["standings"])
    print(f"{report['games']} games in {seconds:.0f} s, with {forfeit_count} expected forfeits")
    print("The killed and resumed run is identical.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary_directory))
