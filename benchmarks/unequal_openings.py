"""Print openings in which one side has about an even chance to win, for `crownhead match --openings`.

    python benchmarks/unequal_openings.py [--count 250] [--seed 1] > unequal.txt

Balanced openings are nearly always drawn, so these separate two similar players in fewer games.
"""

import argparse
import random

from crownhead.evaluation import Network
from crownhead.rules.variants import ENGLISH
from crownhead.training.tuning.game_pairs import generate_unbalanced_opening


def generate_opening_fens(count: int, rng: random.Random) -> list[str]:
    network = Network.default()
    fens: dict[str, None] = {}
    while len(fens) < count:
        fens[generate_unbalanced_opening(network, rng, ENGLISH).fen()] = None
    return list(fens)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=250)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("\n".join(generate_opening_fens(arguments.count, random.Random(arguments.seed))))
