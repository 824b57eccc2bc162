"""Average an English network with the one that it was trained from, which reduces the noise of each fit.

    python tools/blend_networks.py NEW.npz OLD.npz OUT.npz

The endgame buckets come from the new network alone, because their labels are exact.
"""

import argparse

import numpy as np

from crownhead.evaluation import Network
from crownhead.evaluation.nnue.architecture import PHASE_LIMITS, select_bucket
from crownhead.rules.bitboard import EIGHT

FIRST_BLENDED_BUCKET = select_bucket(4, 5, PHASE_LIMITS[EIGHT])  # The first bucket for more than 8 pieces.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("new", "old", "out"):
        parser.add_argument(name)
    arguments = parser.parse_args()
    new_layers = Network.load(arguments.new).layers
    old_layers = Network.load(arguments.old).layers
    blended_layers = {name: values.copy() for name, values in new_layers.items()}
    for name, values in blended_layers.items():
        means = np.mean([new_layers[name], old_layers[name]], axis=0)
        values[FIRST_BLENDED_BUCKET:] = np.rint(means)[FIRST_BLENDED_BUCKET:]
    Network(blended_layers).save(arguments.out)


if __name__ == "__main__":
    main()
