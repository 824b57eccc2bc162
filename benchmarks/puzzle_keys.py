"""Check with a larger search that each puzzle's key is correct and unique.

    python benchmarks/puzzle_keys.py puzzles.pdn... [--count 200] [--times 30]

The key and the best other move are each searched with --times the default node limit. The key's score must
satisfy the goal, and the other move's must not. A drawing key that scores as a win also fails.
"""

import argparse
import random

from crownhead import Engine, Limit
from crownhead.pdn import read_games
from crownhead.puzzles import Puzzle
from crownhead.puzzles.finder import DEFAULT_NODES
from crownhead.puzzles.goals import Goal
from crownhead.review.position_evaluator import PositionEvaluator
from crownhead.rules.board import get_board_rules


def find_refutation(puzzle: Puzzle, evaluator: PositionEvaluator, limit: Limit) -> str | None:
    board = puzzle.game.board()
    key = puzzle.solution[0]
    goal = Goal.WIN if puzzle.wins else Goal.DRAW
    rules = get_board_rules(board)
    evaluator.engine.new_game()
    score = evaluator.search_position(board, limit, [key]).score
    if goal.compute_margin(score, rules) <= 0 or (
        goal is Goal.DRAW and Goal.WIN.compute_margin(score, rules) > 0
    ):
        return f"{key} scores {score}"
    second_best = evaluator.search_position(board, limit, [move for move in board.legal_moves if move != key])
    return (
        f"{second_best.move} scores {second_best.score}"
        if goal.compute_margin(second_best.score, rules) > 0
        else None
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--count", type=int, default=200, help="sample size, divided equally among the files")
    parser.add_argument("--times", type=int, default=30)
    arguments = parser.parse_args()
    evaluator = PositionEvaluator.from_engine(Engine(book=False))
    limit = Limit(nodes=arguments.times * DEFAULT_NODES)
    for file in arguments.files:
        puzzles = [*map(Puzzle, read_games(file))]
        sample = random.Random(1).sample(puzzles, min(len(puzzles), arguments.count // len(arguments.files)))
        confirmed_count = 0
        for puzzle in sample:
            if refutation := find_refutation(puzzle, evaluator, limit):
                print(f"  {puzzle.fen}, {puzzle.game.tags['Task']}: {refutation}", flush=True)
            confirmed_count += not refutation
        print(f"{file}: {confirmed_count} of {len(sample)} keep their answer", flush=True)


if __name__ == "__main__":
    main()
