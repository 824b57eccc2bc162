"""Measure how often the skill levels that are not used for grading solve the puzzles of each grade.

    python benchmarks/puzzle_grades.py puzzles.pdn... [--tries 10]

Each solve rate is printed with its standard error over the puzzles.
"""

import argparse
import collections
import random
import statistics

from crownhead import Engine
from crownhead.cli.tables import print_table
from crownhead.pdn import read_games
from crownhead.puzzles import Puzzle
from crownhead.puzzles.grades import GRADING_LEVELS, can_level_solve
from crownhead.puzzles.puzzle import GRADES

LEVELS = [level for level in range(1, 9) if level not in GRADING_LEVELS]
DETERMINISTIC_LEVEL = 8  # this level never drops depth at random, so one attempt is sufficient


def format_mean(rates: list[float]) -> str:
    standard_error = statistics.stdev(rates) / len(rates) ** 0.5
    return f"{statistics.fmean(rates):.1%} ± {100 * standard_error:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--tries", type=int, default=10)
    arguments = parser.parse_args()
    engine = Engine(hash_mb=1, book=False)
    rng = random.Random(1)
    solve_rates = collections.defaultdict(list)
    for puzzle in (Puzzle(game) for file in arguments.files for game in read_games(file)):
        for level in LEVELS:
            engine.new_game()
            tries = range(1 if level == DETERMINISTIC_LEVEL else arguments.tries)
            solve_rate = statistics.fmean(can_level_solve(level, puzzle.game, engine, rng) for _ in tries)
            solve_rates[puzzle.grade, level].append(solve_rate)
    rows = []
    for grade in GRADES:
        rates_by_level = [solve_rates[grade, level] for level in LEVELS]
        if (puzzle_count := len(rates_by_level[0])) > 1:
            rows.append([grade, puzzle_count, *map(format_mean, rates_by_level)])
    headers = ["grade", "puzzles", *(f"level {level}" for level in LEVELS)]
    print_table(rows, headers, right_aligned=range(len(headers)))


if __name__ == "__main__":
    main()
