"""Check that `solve` lists a problem's keys, detects an inserted mistake, and accepts a sound solution.

    python benchmarks/planted_solutions.py PROBLEMS.jsonl [--planted 200] [--nodes 100000] [--seed 1]

Each line of the file has a `fen`, its `outcome` and its `good` moves. All must be in the tablebases.
A sound solution is a random walk over the moves that preserve the result. In a copy, one of the solver's
moves is replaced by one that does not. The exit status is 1 if any answer of `solve` is incorrect.
"""

import argparse
import itertools
import json
import random
import sys
from pathlib import Path

from crownhead import Board, Engine, Limit
from crownhead.endgame import Endgames
from crownhead.pdn import Game
from crownhead.review import solve_problem

MAX_PLIES = 12
OPPONENT_OUTCOMES = {"win": "loss", "draw": "draw", "loss": "win"}


def partition_moves(board, endgames):
    """Return the moves that preserve the tablebase result, and the moves that do not."""
    outcome = endgames.probe(board).outcome
    correct_moves = []
    incorrect_moves = []
    for move in board.legal_moves:
        board.push(move)
        opponent_outcome = endgames.probe(board).outcome if board.legal_moves else "loss"
        board.pop()
        (correct_moves if OPPONENT_OUTCOMES[opponent_outcome] == outcome else incorrect_moves).append(move)
    return correct_moves, incorrect_moves


def extend_randomly(board, endgames, rng):
    board = board.copy()
    while len(board.move_stack) < MAX_PLIES and not board.outcome():
        board.push(rng.choice(partition_moves(board, endgames)[0]))
    return board


def insert_mistake(sound_board, endgames, rng):
    """Return a copy of a sound solution with one incorrect move, that move's ply, and the move."""
    board = sound_board.root()
    candidates = []
    for ply, move in enumerate(sound_board.move_stack):
        if ply % 2 == 0 and (incorrect_moves := partition_moves(board, endgames)[1]):
            candidates.append((board.copy(), ply, rng.choice(incorrect_moves)))
        board.push(move)
    board, ply, move = rng.choice(candidates)
    board.push(move)
    return extend_randomly(board, endgames, rng), ply, move


def measure_solver(problems, count, limit, rng):
    endgames = Endgames()
    engine = Engine(hash_mb=4, endgames=endgames)

    def solve_board(board, result="*"):
        return solve_problem(Game.from_board(board, {"Result": result}), engine=engine, limit=limit)

    exact_count = 0
    results = {}
    for problem in problems:
        board = Board(problem["fen"])
        solution = solve_board(board)
        exact_count += solution.proven and set(solution.keys) == set(map(board.parse_move, problem["good"]))
        results[problem["fen"]] = solution.result
    print(f"exactly the keys, proven: {exact_count} of {len(problems)}")
    detected_count = accepted_count = 0
    for problem in itertools.islice(itertools.cycle(problems), count):
        sound_board = extend_randomly(Board(problem["fen"]), endgames, rng)
        flawed_board, ply, move = insert_mistake(sound_board, endgames, rng)
        accepted_count += solve_board(sound_board, results[problem["fen"]]).solution == "sound"
        solution = solve_board(flawed_board, results[problem["fen"]])
        detected_count += (solution.solution, solution.fails_at) == (
            "fails",
            move,
        ) and solution.flaw.ply == ply
    print(f"planted moves named: {detected_count} of {count}")
    print(f"sound solutions passed: {accepted_count} of {count}")
    return exact_count == len(problems) and detected_count == accepted_count == count


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--planted", type=int, default=200)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.file.read_text(encoding="utf-8").splitlines()]
    if not all(Endgames().probe(Board(row["fen"])) for row in rows):
        parser.error("first run: crownhead endgame build --pieces 6")
    sys.exit(
        not measure_solver(
            rows, arguments.planted, Limit(nodes=arguments.nodes), random.Random(arguments.seed)
        )
    )
