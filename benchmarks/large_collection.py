"""Measure the speed and memory of an import, and the latency of the explorer and of searches afterwards.

Run `python benchmarks/large_collection.py [--games 100000] [--variant international]`, on Linux. The games
are random, so nearly every position is new, which is the worst case for the index. They are stored in a
temporary directory.
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crownhead import Board
from crownhead.collection import Collection
from crownhead.pdn import Game, Pattern, write_games

MAX_PLIES = 70  # master games average about 50
SAMPLED_GAMES = 40
SEARCH_RUNS = 3
PATTERNS = {
    "a pattern that no game has, so that every ply is scanned": Pattern(material="W9k", either_color=True),
    "a formation": Pattern("W22,27:B15", empty="11,20", either_color=True),
    "a pattern that every game has": Pattern(material="W1-20"),
}
# The import runs in a separate process, so that its peak memory can be measured.
IMPORT_SCRIPT = """
import re, sys, time
from crownhead.collection import Collection
from crownhead.pdn import read_games
report = Collection(sys.argv[1]).import_games(read_games(sys.argv[2]), source="games.pdn")
print(report.added, time.process_time(), re.search(r"VmHWM:(.*)kB", open("/proc/self/status").read())[1])
"""


def generate_random_games(count, variant):
    rng = random.Random(1)
    for _ in range(count):
        board = Board(variant=variant)
        for _ in range(MAX_PLIES):
            if board.legal_moves:
                board.push(rng.choice(board.legal_moves))
        tags = {side: f"Player {rng.randrange(500)}" for side in ("Black", "White")}
        result = rng.choice(["1-0", "0-1", "1/2-1/2"])
        year = rng.randrange(1900, 2000)
        tags["Date"] = f"{year}.{rng.randint(1, 12):02}.{rng.randint(1, 28):02}"
        yield Game.from_board(board, {"Event": f"Open {year}", **tags, "Result": result})


def measure_milliseconds(function, *arguments, **options):
    """Call `function`, and return its wall time and CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments, **options)
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def print_times(label, times):
    for name, samples in zip(("clock", "CPU"), zip(*times, strict=True), strict=True):
        print(f"{label}, {name}: median {statistics.median(samples):.1f} ms, worst {max(samples):.1f} ms")


def run_benchmark(games, collection, variant):
    start_time = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-c", IMPORT_SCRIPT, collection.path, games], capture_output=True, check=True
    )
    added, cpu, peak = map(float, run.stdout.split())
    print(
        f"{added:,.0f} games imported in {time.perf_counter() - start_time:.1f} s ({cpu:.1f} s of CPU), "
        f"peak {peak / 1024:.0f} MB, file {collection.path.stat().st_size / 2**20:.0f} MB"
    )
    start_board = Board(variant=variant)
    collection.explore(start_board)
    print_times("the start", [measure_milliseconds(collection.explore, start_board) for _ in range(20)])
    sampled_games = generate_random_games(SAMPLED_GAMES, variant)
    boards = (node.board() for game in sampled_games for node in game.root.mainline())
    times = [measure_milliseconds(collection.explore, board) for board in boards]
    print_times(f"{len(times)} other positions", times)
    print_times(
        "a search by words",
        [measure_milliseconds(collection.search, f"nobody {n}", limit=100) for n in range(5)],
    )
    measure_pattern_searches(collection)
    new_games = generate_random_games(20, variant)
    print_times("a save", [measure_milliseconds(collection.add, game) for game in new_games])


def measure_pattern_searches(collection):
    """Time searches that scan every game, and list the first 100 matches as the page does."""
    searches = {label: {"pattern": pattern} for label, pattern in PATTERNS.items()}
    searches["a formation since 1910"] = searches["a formation"] | {"since": 1910}
    for label, options in searches.items():
        match_count = len(collection.search(**options))  # also loads the kernel
        times = [measure_milliseconds(collection.search, limit=100, **options) for _ in range(SEARCH_RUNS)]
        print_times(f"{label} ({match_count:,} games)", times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--variant", default="english")
    parser.add_argument("--file", type=Path, help="where the random games are kept for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        file = arguments.file or Path(directory, "games.pdn")
        if not file.exists():
            write_games(file, generate_random_games(arguments.games, arguments.variant))
        run_benchmark(file, Collection(Path(directory, "collection.sqlite")), arguments.variant)
