"""Select the puzzles to ship from a file of self-play puzzles, with a limit for each grade.

crownhead puzzles --variant russian --count 450 --seed 1 --out many.pdn
python tools/choose_puzzles.py many.pdn > src/crownhead/puzzles/data/russian.pdn

Every puzzle is regraded. After a change to the skill levels, run this on a copy of the shipped file.
"""

import argparse

from crownhead import Engine
from crownhead.pdn import read_games
from crownhead.puzzles import Puzzle
from crownhead.puzzles.grades import compute_grade
from crownhead.puzzles.puzzle import GRADES

MAX_PUZZLES_PER_GRADE = 130
MAX_DRAWS_PER_GRADE = 30  # exceeded only if there are too few wins


def select_puzzles(puzzles: list[Puzzle], grade: int) -> list[Puzzle]:
    candidates = [puzzle for puzzle in puzzles if puzzle.grade == grade]
    # Draws by a simple exchange are the least instructive, so they sort last.
    draws = sorted(
        (puzzle for puzzle in candidates if not puzzle.wins), key=lambda puzzle: "exchange" in puzzle.themes
    )
    wins = [puzzle for puzzle in candidates if puzzle.wins][
        : MAX_PUZZLES_PER_GRADE - min(len(draws), MAX_DRAWS_PER_GRADE)
    ]
    selection = wins + draws[: MAX_PUZZLES_PER_GRADE - len(wins)]
    if grade > min(GRADES):
        return [puzzle for puzzle in candidates if puzzle in selection]
    # In the lowest grade, order the short shots first for beginners.
    return sorted(
        selection,
        key=lambda puzzle: (len(puzzle.solution), not puzzle.wins, "two for one" not in puzzle.themes),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    games = list(read_games(parser.parse_args().file))
    engine = Engine(hash_mb=1, book=False)
    for game in games:
        game.tags["Grade"] = str(compute_grade(game, engine))
    puzzles = [*map(Puzzle, games)]
    print(
        "\n".join(str(puzzle.game) for grade in GRADES for puzzle in select_puzzles(puzzles, grade)), end=""
    )


if __name__ == "__main__":
    main()
