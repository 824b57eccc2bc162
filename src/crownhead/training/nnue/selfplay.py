"""The self-play task that a worker process runs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from crownhead.evaluation.base import Evaluation
from crownhead.jit import allocate_aligned, get_kernel_address
from crownhead.rules import Board
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.ruleset import Rules
from crownhead.search.kernels.signals import create_signals
from crownhead.search.root_tablebase import RootTablebase
from crownhead.training.nnue.records import Records, create_record_dtype

if TYPE_CHECKING:
    from crownhead.training.nnue import endgame_sampling, playout

# The transposition table is sized to the search, which is faster when the table fits in the CPU cache.
_TT_WORDS_PER_NODE = 32
_MAX_TT_WORDS = 1 << 22

# "late games" start with few enough pieces to reach the tablebases, and "endings" are sampled from them.
TaskKind = Literal["games", "late games", "endings"]


class _PlayoutKernels(KernelModule):
    module = "training.nnue.playout"
    if TYPE_CHECKING:
        MAX_RECORDS = playout.MAX_RECORDS
        play_training_game = staticmethod(playout.play_training_game)


class _SamplingKernels(KernelModule):
    module = "training.nnue.endgame_sampling"
    if TYPE_CHECKING:
        sample_random_endgame = staticmethod(endgame_sampling.sample_random_endgame)


@dataclass(frozen=True)
class SelfPlayTask:
    """A request for at least `positions` records, with about `nodes` nodes searched per move."""

    number: int
    evaluation: Evaluation
    positions: int
    nodes: int
    seed: tuple[int, ...]
    endgames: bool
    rules: Rules
    kind: TaskKind = "games"


def run_selfplay_task(task: SelfPlayTask) -> tuple[int, Records]:
    """Return `task.number` and the records, which depend only on `task` and the installed tablebases."""
    from crownhead.search.worker import SearchKernels, Worker

    rules = task.rules
    sampling_kernels = kernels_for(rules, _SamplingKernels)
    playout_kernels = kernels_for(rules, _PlayoutKernels)
    search_address = get_kernel_address(kernels_for(rules, SearchKernels).run_iterative_deepening)
    transposition_table = allocate_aligned(min(_TT_WORDS_PER_NODE * task.nodes, _MAX_TT_WORDS), np.int64)
    worker = Worker(transposition_table, create_signals(), task.evaluation, rules)
    tablebase = RootTablebase(task.endgames, rules)
    board = Board(variant=rules.name)
    worker.begin_search(board, tablebase.create_training_plan(board))
    seed = np.random.default_rng([*task.seed, task.number]).integers(1 << 62, size=1)
    records = np.zeros(task.positions + playout_kernels.MAX_RECORDS, create_record_dtype(rules.grid))
    pieces_per_side = rules.grid.max_pieces
    max_pieces = pieces_per_side - 1 if task.kind == "late games" else 2 * pieces_per_side
    record_count = 0
    while record_count < task.positions:
        buffer = records[record_count:]
        if task.kind == "endings":
            record_count += sampling_kernels.sample_random_endgame(worker.address, buffer, seed)
        else:
            record_count += playout_kernels.play_training_game(
                worker.address, search_address, rules.start_position, buffer, seed, task.nodes, max_pieces
            )
        if worker.evaluator.failures:
            raise worker.evaluator.failures[0]
    return task.number, records[:record_count]
