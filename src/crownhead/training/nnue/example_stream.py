"""Streaming a run's training examples from disk, so that memory does not limit their number."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crownhead.evaluation.nnue.architecture import (
    BUCKET_COUNT,
    PHASE_LIMITS,
    PIECE_TYPE_COUNT,
    select_bucket,
)
from crownhead.evaluation.nnue.piece_values import get_piece_values
from crownhead.rules.bitboard import Grid
from crownhead.training.nnue.labels import Examples, create_examples
from crownhead.training.nnue.records import read_selfplay
from crownhead.training.nnue.run_directory import RunDirectory

BLOCK_SIZE = 512  # A block's examples share a bucket, so they are multiplied by the same weights.
_FILES_PER_SHUFFLE = 40  # About 60 MB of examples.
_MAX_VALIDATION_EXAMPLES = 50_000

Block = tuple[Examples, int]  # The examples and their bucket.


def compute_buckets(examples: Examples, grid: Grid) -> NDArray[np.int8]:
    """Return the bucket index of each example."""
    words_per_mask = (examples.shape[1] - 1) // PIECE_TYPE_COUNT
    counts = [np.bitwise_count(examples[:, word]) for word in range(PIECE_TYPE_COUNT * words_per_mask)]
    own_counts, opponent_counts = (
        sum(count for word, count in enumerate(counts) if word // words_per_mask % 2 == side)
        for side in (0, 1)
    )
    return np.asarray(select_bucket(own_counts, opponent_counts, PHASE_LIMITS[grid]), np.int8)


class ExampleStream:
    """The examples from about the newest `window` moves of `run`, and those generations' endgame samples.

    Older games are dropped, because their labels are worse. The first examples of the newest file form
    `validation_examples`, and are never streamed.
    """

    def __init__(self, run: RunDirectory, window: int) -> None:
        self._piece_values = get_piece_values(run.rules)
        self._grid = run.rules.grid
        self._paths: list[Path] = []
        self._example_count = 0
        move_count = 0
        for path in run.list_game_files():
            if move_count < window:
                move_count += self._add_file(path)
        validation_count = min(_MAX_VALIDATION_EXAMPLES, self._example_count // 10)
        self.validation_examples = self._read_examples(0)[:validation_count]
        self._example_count -= len(self.validation_examples)
        for directory in sorted({path.parent for path in self._paths}):
            for path in sorted(directory.glob("endings-*.npz")):
                self._add_file(path)

    def __len__(self) -> int:
        return self._example_count

    def iter_blocks(self, rng: np.random.Generator) -> Iterator[Block]:
        """Yield blocks indefinitely, reshuffling the examples for each epoch."""
        while True:
            order = rng.permutation(len(self._paths))
            for file_indices in np.array_split(order, -(-len(order) // _FILES_PER_SHUFFLE)):
                examples = np.concatenate([self._read_training_examples(index) for index in file_indices])
                yield from _shuffle_into_blocks(examples, self._grid, rng)

    def _add_file(self, path: Path) -> int:
        """Add `path` to the stream, and return its number of records."""
        records = read_selfplay(path)
        self._paths.append(path)
        self._example_count += int(np.count_nonzero(~records["jump"]))
        return len(records)

    def _read_examples(self, file_index: int) -> Examples:
        return create_examples(read_selfplay(self._paths[file_index]), self._piece_values, self._grid)

    def _read_training_examples(self, file_index: int) -> Examples:
        start = len(self.validation_examples) if file_index == 0 else 0
        return self._read_examples(file_index)[start:]


def _shuffle_into_blocks(examples: Examples, grid: Grid, rng: np.random.Generator) -> Iterator[Block]:
    buckets = compute_buckets(examples, grid)
    blocks = []
    for bucket in range(BUCKET_COUNT):
        indices = rng.permutation(np.flatnonzero(buckets == bucket))
        blocks += [
            (indices[start : start + BLOCK_SIZE], bucket) for start in range(0, len(indices), BLOCK_SIZE)
        ]
    for block_index in rng.permutation(len(blocks)):
        indices, bucket = blocks[block_index]
        yield examples.take(np.resize(indices, BLOCK_SIZE), axis=0), bucket
