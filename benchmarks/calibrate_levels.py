"""Calibrate the depth-drop probabilities, so that levels 1 to 7 are evenly spaced above a random player.

    python benchmarks/calibrate_levels.py VARIANT STEP [--games 100] [--rounds 4]

Level 8 never drops depth, so its lead is the remainder. If that exceeds STEP, rerun with a larger STEP.
Copy the probabilities to `search/levels.py`, and then run `crownhead levels --measure`.
"""

import argparse

from crownhead.arena import ballots, match
from crownhead.arena.ratings.anchors import create_level_player
from crownhead.rules.variants import get_rules
from crownhead.search.levels import MAX_SKILL_LIMITED_LEVEL, get_levels

FIRST_STEP_ELO = 75  # A young child should be able to beat level 1.
ELO_PER_UNIT_PROBABILITY = 1200  # The approximate Elo loss from probability 0 to probability 1.
MAX_PROBABILITY = 0.95


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("variant")
    parser.add_argument("step", type=float, help="in Elo")
    parser.add_argument("--games", type=int, default=100, help="per round")
    parser.add_argument("--rounds", type=int, default=4)
    options = parser.parse_args()
    levels, openings = get_levels(get_rules(options.variant)), ballots(variant=options.variant)

    def measure_elo_lead(level: int, seed: int) -> float:
        pair = create_level_player(level), create_level_player(level - 1)
        # A single worker runs in this process, so it sees the modified probabilities.
        return match(*pair, games=options.games, openings=openings, seed=seed, workers=1).elo

    for level in range(1, MAX_SKILL_LIMITED_LEVEL + 1):
        step = options.step if level > 1 else FIRST_STEP_ELO
        for round_number in range(1, options.rounds + 1):
            measured_step = measure_elo_lead(level, round_number)
            probability = levels[level].depth_drop_probability
            print(f"level {level}, probability {probability:.2f}: {measured_step:+.0f}", flush=True)
            probability += (measured_step - step) / ELO_PER_UNIT_PROBABILITY / round_number
            levels[level] = levels[level]._replace(
                depth_drop_probability=round(min(max(probability, 0), MAX_PROBABILITY), 2)
            )
    print(
        "depth-drop probabilities:",
        tuple(levels[level].depth_drop_probability for level in range(1, MAX_SKILL_LIMITED_LEVEL + 1)),
    )
    print(f"level {MAX_SKILL_LIMITED_LEVEL + 1}: {measure_elo_lead(MAX_SKILL_LIMITED_LEVEL + 1, 0):+.0f}")


if __name__ == "__main__":
    main()
