"""Measure the time-to-depth speedup of a multithreaded search.

    python benchmarks/threads.py [--threads 2] [--depth 26] [--positions 60]

A multithreaded search is nondeterministic, so the result is a geometric mean over many positions. The machine
must be idle.
"""

import argparse
import math
import random
import statistics

from crownhead.training.tuning.game_result_pairs import generate_unbalanced_opening

from crownhead import Engine, Limit
from crownhead.evaluation import Network
from crownhead.rules.variants import ENGLISH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--depth", type=int, default=26)
    parser.add_argument("--positions", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    network = Network.default()
    rng = random.Random(options.seed)
    engines = [Engine(threads=count, endgames=False, book=False) for count in (1, options.threads)]
    result_pairs = []
    for _ in range(options.positions):
        board = generate_unbalanced_opening(network, rng, ENGLISH)
        for engine in engines:
            engine.prepare()
            engine.new_game()
        result_pairs.append([engine.search(board, Limit(depth=options.depth)) for engine in engines])

    log_speedups = [math.log(single.seconds / parallel.seconds) for single, parallel in result_pairs]
    mean = statistics.mean(log_speedups)
    margin = 1.96 * statistics.stdev(log_speedups) / math.sqrt(len(log_speedups))
    seconds = [sum(result.seconds for result in results) for results in zip(*result_pairs, strict=True)]
    nodes = [sum(result.nodes for result in results) for results in zip(*result_pairs, strict=True)]
    low = math.exp(mean - margin)
    high = math.exp(mean + margin)
    print(f"{math.exp(mean):.2f} times as fast (95%: {low:.2f} to {high:.2f})")
    print(f"seconds in all: {seconds[0]:.1f} and {seconds[1]:.1f}")
    print(f"million nodes a second: {nodes[0] / seconds[0] / 1e6:.1f} and {nodes[1] / seconds[1] / 1e6:.1f}")


if __name__ == "__main__":
    main()
