"""Print a suite of problems for `shots.py`, most of which require a sacrifice.

    python benchmarks/make_shots.py [--count 100] [--seed 1] > shots.jsonl

It requires the six-piece tablebases. They and an unpruned search determine the solutions, so the suite is
independent of the pruning under test. Each seed generates different problems.
"""

import argparse
import itertools
import json
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from crownhead import Board, CrownheadError, Move
from crownhead.book.book import copy_and_push
from crownhead.endgame import Endgames
from crownhead.evaluation import Evaluation, Heuristics
from crownhead.jit import allocate_aligned
from crownhead.rules.move import decode_move
from crownhead.rules.variants import ENGLISH
from crownhead.search.constants import MATE, MIN_MATE
from crownhead.search.kernels.signals import create_signals
from crownhead.search.parameters import UNPRUNED_PARAMETERS
from crownhead.search.root_plan import RootPlan
from crownhead.search.worker import RawLine, Worker

type Problem = dict[str, Any]

PIECES_PER_SIDE = 3
MIN_MOVE_COUNT = 4
SHALLOW_DEPTH = 3
TRIVIAL_DEPTH = 7  # a position that a material-only search solves at this depth is too easy
SHORT_WIN_PLIES = range(9, 16)
SHOT_DEPTH = 9
MIN_SHOT_GAIN = 80  # in hundredths of a man
RANDOM_MOVE_PROBABILITY = 0.25


class UnprunedSearch:
    """A plain alpha-beta search of English checkers."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._table = allocate_aligned(1 << 17, np.int64)
        self._worker = Worker(
            self._table, create_signals(), evaluation, ENGLISH, parameters=UNPRUNED_PARAMETERS
        )

    def search_lines(self, board: Board, depth: int, count: int = 1) -> list[RawLine]:
        self._table.fill(0)
        self._worker.begin_search(board, RootPlan(tuple(board.legal_moves)), count)
        iteration = None
        for _ in range(depth):
            iteration = self._worker.search_next_depth(iteration)
        return iteration.lines

    def choose_move(self, board: Board, depth: int) -> Move:
        return decode_move(self.search_lines(board, depth)[0].codes[0])


def list_sacrifices(board: Board) -> list[Move]:
    """Return the steps that let the opponent jump, or none if `board` has a jump or too few moves."""
    if len(board.legal_moves) < MIN_MOVE_COUNT or board.legal_moves[0].is_jump:
        return []
    return [
        move
        for move in board.legal_moves
        if any(reply.is_jump for reply in copy_and_push(board, move).legal_moves)
    ]


def generate_endgames(rng: random.Random) -> Iterator[Board]:
    while True:
        pieces = [rng.choice(("", "K")) + str(n) for n in rng.sample(range(1, 33), 2 * PIECES_PER_SIDE)]
        try:
            yield Board(
                f"{rng.choice('BW')}:W{','.join(pieces[:PIECES_PER_SIDE])}:B{','.join(pieces[PIECES_PER_SIDE:])}"
            )
        except CrownheadError:  # a man on its crowning row
            continue


def generate_only_move_problems(
    rng: random.Random, searcher: UnprunedSearch, outcome: str, *, sacrifice: bool
) -> Iterator[Problem]:
    """Yield endgames in which exactly one move achieves `outcome`."""
    endgames = Endgames()
    reply_outcome = {"win": "loss", "draw": "draw"}[outcome]
    kind = f"{'sacrifice' if sacrifice else 'quiet move'} to {outcome}"

    def is_outcome_preserved(board: Board, move: Move) -> bool:
        return endgames.probe(copy_and_push(board, move)).outcome == reply_outcome

    for board in generate_endgames(rng):
        sacrifices = list_sacrifices(board)
        if (sacrifice and not sacrifices) or len(board.legal_moves) < MIN_MOVE_COUNT:
            continue
        probe_result = endgames.probe(board)
        if probe_result.outcome == outcome and (probe_result.move in sacrifices) == sacrifice:
            good_moves = [move for move in board.legal_moves if is_outcome_preserved(board, move)]
            if len(good_moves) == 1 and searcher.choose_move(board, TRIVIAL_DEPTH) not in good_moves:
                yield {"kind": kind, "fen": board.fen(), "good": [str(good_moves[0])]}


def generate_short_wins(rng: random.Random, searcher: UnprunedSearch) -> Iterator[Problem]:
    endgames = Endgames()
    for board in generate_endgames(rng):
        sacrifices = [
            move
            for move in list_sacrifices(board)
            if endgames.probe(copy_and_push(board, move)).outcome == "loss"
        ]
        if sacrifices and searcher.choose_move(board, SHALLOW_DEPTH) not in sacrifices:
            value, codes = searcher.search_lines(board, SHORT_WIN_PLIES.stop - 5)[0]
            if value >= MIN_MATE and MATE - value in SHORT_WIN_PLIES and decode_move(codes[0]) in sacrifices:
                yield {"kind": "short win", "fen": board.fen(), "plies": MATE - value}


def generate_middlegame_shots(rng: random.Random, searcher: UnprunedSearch) -> Iterator[Problem]:
    """Yield positions from weak games in which a sacrifice beats every other move by `MIN_SHOT_GAIN`."""
    while True:
        board = Board()
        while not board.outcome() and board.quiet_plies < 6 and len(board.move_stack) < 60:
            shallow_line = searcher.search_lines(board, SHALLOW_DEPTH)[0]
            if abs(shallow_line.value) < MIN_SHOT_GAIN and (sacrifices := list_sacrifices(board)):
                deep_line = searcher.search_lines(board, SHOT_DEPTH)[0]
                move = decode_move(deep_line.codes[0])
                if move in sacrifices and deep_line.codes[0] != shallow_line.codes[0]:
                    first, second = searcher.search_lines(board, SHOT_DEPTH + 2, 2)
                    if first.codes[0] == deep_line.codes[0] and first.value - second.value >= MIN_SHOT_GAIN:
                        yield {"kind": "middle game shot", "fen": board.fen(), "good": [str(move)]}
                        break
            board.push(
                rng.choice(board.legal_moves)
                if rng.random() < RANDOM_MOVE_PROBABILITY
                else decode_move(shallow_line.codes[0])
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="problems of each kind")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if Endgames().pieces() < 6:
        parser.error("first run: crownhead endgame build --pieces 6")
    rng = random.Random(options.seed)
    searcher = UnprunedSearch(Heuristics.material())
    generators = [
        generate_only_move_problems(rng, searcher, outcome, sacrifice=sacrifice)
        for sacrifice in (True, False)
        for outcome in ("win", "draw")
    ]
    for problems in (
        *generators,
        generate_short_wins(rng, searcher),
        generate_middlegame_shots(rng, searcher),
    ):
        for problem in itertools.islice(problems, options.count):
            print(json.dumps(problem), flush=True)


if __name__ == "__main__":
    main()
