"""An executor that runs tasks in local processes or on a Dask cluster."""

import contextlib
import os
import re
from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Self

from crownhead.errors import InvalidArgumentError
from crownhead.parallel.cluster import EnvironmentCheckedFunction, map_on_cluster
from crownhead.parallel.processes import map_in_processes
from crownhead.parallel.serialization import WorkerError

__all__ = ["Executor", "WorkerError", "count_available_cores"]


MAX_WORKERS = 1024
_WINDOWS_MAX_WORKERS = 60  # Windows can wait on at most 63 pipes at once.


def count_available_cores() -> int:
    """Return the number of cores that this process may run on."""
    return os.process_cpu_count() or 1


class Executor:
    """Runs tasks in `workers` processes (default: one per core), or on the Dask cluster at `scheduler`.

    With one worker, tasks run in the calling process. Leaving the `with` block cancels unfinished tasks:

        with Executor(workers) as executor:
            for result in executor.map(function, tasks): ...
    """

    def __init__(self, workers: int | None = None, *, scheduler: str | None = None) -> None:
        if workers is not None and not 1 <= workers <= MAX_WORKERS:
            raise InvalidArgumentError(f"workers must be from 1 to {MAX_WORKERS}, got {workers}")
        if workers is not None and scheduler is not None:
            raise InvalidArgumentError("set workers or scheduler, not both: a cluster has its own workers")
        if scheduler is not None and not re.fullmatch(r"\S+:[0-9]{1,5}/?", scheduler):
            raise InvalidArgumentError(f"scheduler must have the form tcp://HOST:8786, got {scheduler!r}")
        self.workers = workers or count_available_cores()
        if os.name == "nt":
            self.workers = min(self.workers, _WINDOWS_MAX_WORKERS)
        self.scheduler = scheduler
        self._exit_stack = contextlib.ExitStack()

    def map[Task, Result](
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        *,
        describe_environment: Callable[[], Mapping[str, str]] = dict,
    ) -> Generator[Result]:
        """Yield `function(task)` exactly once per task, in completion order. A task's error is raised here.

        `tasks` is consumed lazily, so it may be infinite. Each worker gets one copy of `function`, so a
        callable object can reuse an engine between tasks. The function, tasks and results must be picklable,
        and on a cluster they must not depend on local files. Closing the generator cancels the other tasks.

        `describe_environment` returns the versions of the machine's data that affect the results. If a
        cluster worker's versions differ from the caller's, `WorkerError` is raised.
        """
        if self.scheduler is not None:
            checked_function = EnvironmentCheckedFunction(function, describe_environment)
            results = map_on_cluster(checked_function, iter(tasks), self.scheduler)
        elif self.workers > 1:
            results = map_in_processes(function, iter(tasks), self.workers)
        else:
            results = (function(task) for task in tasks)
        self._exit_stack.callback(results.close)
        return results

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()
