"""Measure the speed of perft and of the search, on one thread from the start position.

python benchmarks/kernels.py
"""

import statistics
import time

from crownhead import Board, Engine, Limit
from crownhead.evaluation import Heuristics
from crownhead.rules.perft import perft

ROUND_COUNT = 3
PERFT_DEPTH = 11
SEARCH_NODES = 4_000_000


def create_engine(evaluation: Heuristics | None) -> Engine:
    engine = Engine(evaluation=evaluation, endgames=False, book=False)
    engine.prepare()
    return engine


def measure_perft_rate() -> float:
    start_time = time.process_time()
    return perft(Board(), PERFT_DEPTH) / (time.process_time() - start_time) / 1e6


def measure_search_rate(engine: Engine) -> float:
    engine.new_game()
    start_time = time.process_time()
    return engine.search(Board(), Limit(nodes=SEARCH_NODES)).nodes / (time.process_time() - start_time) / 1e6


def measure_depth_8_milliseconds(engine: Engine) -> float:
    engine.new_game()
    start_time = time.perf_counter()
    engine.search(Board(), Limit(depth=8))
    return 1000 * (time.perf_counter() - start_time)


def main() -> None:
    engines = {
        "search, heuristics": create_engine(Heuristics.default()),
        "search, default": create_engine(None),
    }
    rounds = []
    for _ in range(ROUND_COUNT):
        rates = {"perft": measure_perft_rate()} | {
            name: measure_search_rate(engine) for name, engine in engines.items()
        }
        rounds.append(rates)
    medians = {name: statistics.median(rates[name] for rates in rounds) for name in rounds[0]}
    for name, rate in medians.items():
        print(f"{name:<28}{rate:>7.1f} million a second, {rate / medians['perft']:.3f} of perft")
    for name, engine in engines.items():
        milliseconds = statistics.median(measure_depth_8_milliseconds(engine) for _ in range(9))
        print(f"{name}, depth 8: {milliseconds:.1f} ms")


if __name__ == "__main__":
    main()
