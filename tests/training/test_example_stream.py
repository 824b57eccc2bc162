import itertools

import numpy as np
import pytest

from crownhead.evaluation import Heuristics
from crownhead.evaluation.nnue.piece_values import ENGLISH_PIECE_VALUES
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.variants import ENGLISH
from crownhead.training.nnue.example_stream import ExampleStream, compute_buckets
from crownhead.training.nnue.labels import create_examples
from crownhead.training.nnue.records import write_records
from crownhead.training.nnue.run_directory import RunDirectory
from crownhead.training.nnue.selfplay import SelfPlayTask, run_selfplay_task


@pytest.fixture
def run(tmp_path):
    return RunDirectory(tmp_path, 1, ENGLISH)


def write_task_data(run, generation, number, kind="games"):
    records = run_selfplay_task(
        SelfPlayTask(number, Heuristics.default(), 2000, 20, (generation,), True, ENGLISH, kind)
    )[1]
    write_records(run.get_data_path(generation, number, is_endgame=kind == "endings"), records, ENGLISH)
    return create_examples(records, ENGLISH_PIECE_VALUES, EIGHT)


def to_row_set(*examples):
    return set(map(tuple, np.concatenate(examples).tolist()))


def test_stream_yields_window_and_endgames_without_validation_examples(run):
    write_task_data(run, 1, 0)
    write_task_data(run, 1, 0, "endings")
    older = write_task_data(run, 2, 0)
    newest = write_task_data(run, 2, 1)
    endings = write_task_data(run, 2, 0, "endings")
    stream = ExampleStream(run, 3000)
    validation_count = len(stream.validation_examples)
    assert validation_count > 100
    assert np.array_equal(stream.validation_examples, newest[:validation_count])
    assert len(stream) == len(older) + len(newest) + len(endings) - validation_count

    blocks = list(itertools.islice(stream.iter_blocks(np.random.default_rng(1)), 100))
    assert to_row_set(*(block for block, _ in blocks)) == to_row_set(
        older, newest[validation_count:], endings
    )
    assert all(set(compute_buckets(block, EIGHT)) == {bucket} for block, bucket in blocks)
