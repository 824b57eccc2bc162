"""Count the problems that the search solves with only the packaged tablebases.

    python benchresults/shots.py SUITE.jsonl... [--nodes 100000] [--misses]

Each problem is a line of JSON with a `fen`. If it lists `good` moves, the search must choose one of them.
Otherwise the search must prove a win. `make_shots.py` generates a suite.
"""

import argparse
import collections
import json
import tempfile
from pathlib import Path

from crownhead import Board, Engine, Limit
from crownhead.endgame import Endgames
from crownhead.evaluation import load_evaluation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--misses", action="store_true", help="print each problem that is not solved")
    parser.add_argument("--eval", default="network")
    options = parser.parse_args()
    results_by_kind: dict[str, list[bool]] = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as empty_directory:
        engine = Engine(
            evaluation=load_evaluation(options.eval),
            hash_mb=8,
            endgames=Endgames(empty_directory),
            book=False,
        )
        for suite in options.suites:
            for problem in map(json.loads, suite.read_text().splitlines()):
                board = Board(problem["fen"])
                engine.new_game()
                result = engine.search(board, Limit(nodes=options.nodes))
                if "good" in problem:
                    is_solved = result.move in map(board.parse_move, problem["good"])
                else:
                    is_solved = result.score.outcome == "win"
                results_by_kind[problem.get("kind", suite.name)].append(is_solved)
                if options.misses and not is_solved:
                    print(f"{json.dumps(problem)}: {result.move}, {result.score}, depth {result.depth}")
    for kind, results in results_by_kind.items():
        print(f"{kind:<24}{sum(results):>6} of {len(results)}")


if __name__ == "__main__":
    main()
