"""Benchmark `Board` and `Batch` against dame-rs, in one run.

    pip install --target /tmp/dame dame-rs==0.2.0
    PYTHONPATH=/tmp/dame python benchmarks/random_games.py

dame-rs plays only on the 10x10 board, so every ratio is to its 10x10 rate. Both libraries run the same code,
on the positions and moves of the same seeded games. They take turns in each round, and the best round counts,
by process CPU time.
"""

import argparse
import functools
import random
import time
from collections.abc import Callable
from typing import Any

import dame
import numpy as np

from crownhead import Board, Variant
from crownhead.bots import Batch

VARIANTS: tuple[Variant, ...] = ("international", "english", "russian")
BATCH_SIZE = 4096
SAMPLE_GAME_COUNT = 20
MIDDLE_GAME_PLY = 20
TREE_DEPTH = 4
type Workload = Callable[[], int]  # performs some operations, and returns their count


class Subject:
    """One library in one variant. Each `run_*` method is a workload."""

    def __init__(self, create_board: Callable[..., Any], variant: Variant) -> None:
        self.create_board = create_board
        self.rng = random.Random(1)
        self.games: list[list[str]] = []
        self.fens: list[str] = []
        self.middle_games = []
        for _ in range(SAMPLE_GAME_COUNT):
            board = Board(variant=variant)
            while board.outcome() is None:
                self.fens.append(board.fen())
                if board.ply() == MIDDLE_GAME_PLY:
                    self.middle_games.append(create_board(board.fen()))
                board.push(self.rng.choice(board.legal_moves))
            self.games.append([str(move) for move in board.move_stack])
        self.boards = [create_board(fen) for fen in self.fens]
        self.squares = range(1, 51 if variant == "international" else 33)

    def run_random_game(self) -> int:
        board = self.create_board()
        choose = self.rng.choice
        ply_count = 0
        while board.outcome() is None:
            board.push(choose(board.legal_moves))
            ply_count += 1
        return ply_count

    def run_start_tree(self) -> int:
        return count_leaves(self.create_board(), TREE_DEPTH)

    def run_middle_game_trees(self) -> int:
        return sum(count_leaves(board, TREE_DEPTH) for board in self.middle_games)

    def run_text_moves(self) -> int:
        for game in self.games:
            board = self.create_board()
            for text in game:
                board.push(text)
        return sum(map(len, self.games))

    def run_fen_reading(self) -> int:
        create_board = self.create_board
        for fen in self.fens:
            create_board(fen)
        return len(self.fens)

    def run_fen_writing(self) -> int:
        for board in self.boards:
            board.fen()
        return len(self.boards)

    def run_piece_at(self) -> int:
        for board in self.boards:
            for square in self.squares:
                board.piece_at(square)
        return len(self.boards) * len(self.squares)


def count_leaves(board: Any, depth: int) -> int:
    if not depth:
        return 1
    leaf_count = 0
    for move in board.legal_moves:
        board.push(move)
        leaf_count += count_leaves(board, depth - 1)
        board.pop()
    return leaf_count


def create_batch_workload(variant: Variant, with_arrays: bool) -> Workload:
    batch = Batch([Board(variant=variant)])[[0] * BATCH_SIZE]
    rng = np.random.default_rng(1)

    def step_batch() -> int:
        if with_arrays:
            batch.planes()
            batch.legal_masks()
        _, done = batch.step(batch.random_moves(rng))
        batch.reset(done)
        return BATCH_SIZE

    return step_batch


def measure_rate(workload: Workload, min_seconds: float) -> float:
    operation_count = 0
    start_time = time.process_time()
    while (seconds := time.process_time() - start_time) < min_seconds:
        operation_count += workload()
    return operation_count / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.2, help="the least duration of one measurement")
    arguments = parser.parse_args()

    peer = Subject(dame.Board, "international")
    subjects = [peer, *(Subject(functools.partial(Board, variant=name), name) for name in VARIANTS)]
    methods = {
        "plies of random games": Subject.run_random_game,
        "leaves, from the start": Subject.run_start_tree,
        "leaves, in middle games": Subject.run_middle_game_trees,
        "push of text": Subject.run_text_moves,
        "reading a FEN": Subject.run_fen_reading,
        "writing a FEN": Subject.run_fen_writing,
        "piece_at": Subject.run_piece_at,
    }
    rows: dict[str, list[Workload]] = {
        label: [functools.partial(method, subject) for subject in subjects]
        for label, method in methods.items()
    }
    for label, with_arrays in (("plies of a Batch", False), ("with planes and masks", True)):
        rows[label] = [peer.run_random_game, *(create_batch_workload(name, with_arrays) for name in VARIANTS)]

    print(f"{'a second':<24}{'dame-rs':>12}" + "".join(f"{name:>15}{'ratio':>7}" for name in VARIANTS))
    for label, workloads in rows.items():
        rounds = [
            [measure_rate(workload, arguments.seconds) for workload in workloads]
            for _ in range(arguments.rounds)
        ]
        peer_rate, *rates = map(max, zip(*rounds, strict=True))
        cells = "".join(f"{rate:>15,.0f}{rate / peer_rate:>7.2f}" for rate in rates)
        print(f"{label:<24}{peer_rate:>12,.0f}{cells}", flush=True)


if __name__ == "__main__":
    main()
