import itertools
import multiprocessing
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from crownhead.errors import InvalidArgumentError
from crownhead.parallel import Executor, WorkerError
from tests.parallel.tasks import CallCounter, sleep_seconds


def test_single_worker_runs_in_process_without_pickling():
    assert list(Executor(1).map(lambda number: (number, os.getpid()), [1, 2])) == [
        (1, os.getpid()),
        (2, os.getpid()),
    ]


def test_map_yields_one_result_per_task():
    assert sorted(Executor(2).map(lambda number: -number, range(-30, 0))) == list(range(1, 31))


def test_worker_reuses_its_function_copy():
    results = list(Executor(2).map(CallCounter(), range(20)))
    assert len(set(results)) == 20
    assert len({pid for pid, _ in results} - {os.getpid()}) == 2


def test_tasks_are_consumed_lazily_and_cancelled_on_exit():
    task_counter = itertools.count()
    with Executor(2) as executor:
        results = executor.map(sleep_seconds, (0 if number == 1 else 600 for number in task_counter))
        assert next(results)[0] == 0
    assert next(task_counter) == 3
    assert not multiprocessing.active_children()


def test_task_error_is_raised_in_caller():
    with pytest.raises(ValueError, match="seven"):
        list(Executor(2).map(int, ["1", "seven"]))


def test_dead_worker_raises_worker_error():
    with pytest.raises(WorkerError, match="ended unexpectedly"):
        list(Executor(2).map(os._exit, [3]))


def test_executor_rejects_unpicklable_task_and_invalid_workers():
    with pytest.raises(InvalidArgumentError, match="use one worker"):
        list(Executor(2).map(abs, [threading.Lock()]))
    with pytest.raises(InvalidArgumentError, match="from 1 to"):
        Executor(0)


def test_workers_exit_when_parent_is_killed():
    script = (
        "from crownhead.parallel import Executor; from tests.parallel.tasks import sleep_seconds\n"
        "for result in Executor(2).map(sleep_seconds, [600, 0, 600]): print('working', flush=True)"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as parent:
        assert parent.stdout.readline().strip() == b"working"
        parent.kill()
        # The workers share the pipe, so it closes only after all of them have exited.
        assert parent.communicate(timeout=30)[0] == b""
