"""PDN reading speed with move validation, relative to pydraughts, and its scaling with file size.

    python benchmarks/pdn_reading.py GAMES.pdn [--slice 24] [--large 100000]

pydraughts is slow, so it is timed on `--slice` games spread evenly over the file. Crownhead is timed on those
and on the whole file. Times are CPU seconds.
"""

import argparse
import math
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crownhead.pdn import parse_games, read_games

# Runs in a subprocess, to measure only the reader's peak memory. `getrusage` includes the parent's.
MEASUREMENT_SCRIPT = """
import re, sys, time
from crownhead.pdn import read_games
start_time = time.process_time()
games = sum(1 for game in read_games(sys.argv[1]))
peak_kb = re.search(r"VmHWM:(.*)kB", open("/proc/self/status").read())[1]
print(games, time.process_time() - start_time, peak_kb)
"""


def measure_cpu_time(read):
    """Return the CPU seconds that `read` takes, and the ply count that it returns."""
    start_time = time.process_time()
    plies = read()
    return time.process_time() - start_time, plies


def count_crownhead_plies(games):
    return sum(len(game.moves) for game in list(games))


def count_pydraughts_plies(texts):
    """Parse each game, validate and play each move, and return the total ply count."""
    from draughts import Board, Move
    from draughts.PDN import PDNReader

    plies = 0
    for text in texts:
        board = Board("english")
        for move in PDNReader(pdn_text=text).games[0].moves:
            board.push(Move(board, pdn_move=move))
            plies += 1
    return plies


def compare_readers(path, sample_size):
    games = [game for game in read_games(path) if not game.errors and "FEN" not in game.tags]
    # The games are reformatted, because pydraughts fails on the original text of many of them.
    texts = [
        format_for_pydraughts(game) for game in games[:: max(1, len(games) // sample_size)][:sample_size]
    ]
    del games
    count_pydraughts_plies(texts[:1])
    baseline_seconds, plies = measure_cpu_time(lambda: count_pydraughts_plies(texts))
    sample_seconds, sample_plies = measure_cpu_time(
        lambda: count_crownhead_plies(parse_games("\n".join(texts)))
    )
    assert sample_plies == plies, f"Crownhead read {sample_plies} plies, but pydraughts read {plies}"
    total_seconds, total_plies = measure_cpu_time(lambda: count_crownhead_plies(read_games(path)))
    game_count = sum(1 for _ in read_games(path))
    sample_speedup = baseline_seconds / sample_seconds
    total_speedup = total_plies / total_seconds / (plies / baseline_seconds)
    sample_rate = len(texts) / sample_seconds
    total_rate = game_count / total_seconds
    print(f"pydraughts, {len(texts)} games: {len(texts) / baseline_seconds:8.1f} games a second")
    print(f"Crownhead,  the same: {sample_rate:8.0f} games a second, {sample_speedup:.0f} times as fast")
    print(
        f"Crownhead, all {game_count}: {total_rate:9.0f} games a second, {total_speedup:.0f} times, by plies"
    )


def format_for_pydraughts(game):
    moves = [re.sub(r"x.*x", "x", str(move)) for move in game.moves]
    pairs = (f"{ply // 2 + 1}. {' '.join(moves[ply : ply + 2])}" for ply in range(0, len(moves), 2))
    return f'[GameType "21"]\n{" ".join(pairs)} *\n'


def measure_scaling(path, max_game_count):
    content = path.read_bytes() + b"\n"
    games_per_copy = sum(1 for _ in read_games(path))
    with tempfile.TemporaryDirectory() as directory:
        for target_count in (1, max_game_count // 10, max_game_count):
            large_path = Path(directory, "copies.pdn")
            with large_path.open("wb") as file:
                file.writelines(content for _ in range(math.ceil(target_count / games_per_copy)))
            run = subprocess.run(
                [sys.executable, "-c", MEASUREMENT_SCRIPT, large_path], capture_output=True, check=True
            )
            games, cpu_seconds, peak_kb = map(float, run.stdout.split())
            rate = games / cpu_seconds
            peak_mb = peak_kb / 1024
            print(f"{games:7.0f} games: {cpu_seconds:6.2f} s, {rate:5.0f} a second, peak {peak_mb:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--slice", type=int, default=24, help="games for pydraughts; 0 skips the comparison")
    parser.add_argument("--large", type=int, default=0, help="also read this many games (Linux only)")
    arguments = parser.parse_args()
    if arguments.slice:
        compare_readers(arguments.file, arguments.slice)
    if arguments.large:
        measure_scaling(arguments.file, arguments.large)
