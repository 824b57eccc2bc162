"""Running tasks on a Dask cluster."""

import concurrent.futures
import contextlib
import itertools
import logging
import platform
from collections.abc import Callable, Generator, Iterator, Mapping
from typing import Any

from crownhead.extras import import_extra
from crownhead.parallel.serialization import (
    SerializedFunction,
    WorkerError,
    deserialize_reply,
    serialize_object,
)

CONNECT_TIMEOUT_SECONDS = 10.0
_TASKS_PER_THREAD = 2  # One task runs while the next is queued.
_log = logging.getLogger(__name__)


class EnvironmentCheckedFunction:
    """Wraps `function`. Its first call fails unless `describe_environment()` equals its value at creation."""

    def __init__(self, function: Any, describe_environment: Callable[[], Mapping[str, str]]) -> None:
        self._function = function
        self._describe_environment = describe_environment
        self._expected_environment = describe_environment()  # Cleared once the check has passed.

    def __call__(self, task: Any) -> Any:
        environment = self._describe_environment() if self._expected_environment else {}
        for name, expected in self._expected_environment.items():
            if environment.get(name) != expected:
                raise WorkerError(
                    f"a worker on {platform.node()} differs in its {name} "
                    f"({environment.get(name)}, and here {expected}), which would change the results. "
                    "Install the same data on every machine, or disable it"
                )
        self._expected_environment = {}
        return self._function(task)


def map_on_cluster(function: Any, tasks: Iterator[Any], address: str) -> Generator[Any]:
    """Yield `function(task)` for each task, in completion order, from the Dask scheduler at `address`."""
    distributed = import_extra("distributed", "cluster")
    pickled_function = serialize_object(function)
    with _translate_dask_errors(f"cannot reach a Dask scheduler at {address}", ValueError):
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    error_prefix = f"the Dask cluster at {address} failed"
    with _suppress_dask_logging(), client:
        # Unlike scattered data, a task's result is recomputed if the worker that holds it dies.
        function_future = client.submit(SerializedFunction, pickled_function, pure=False)
        pending: set[Any] = set()
        previous_thread_count = None
        while True:
            with _translate_dask_errors(error_prefix):
                thread_count = sum(client.nthreads().values())
            if thread_count == 0 and previous_thread_count != 0:
                _log.warning("Waiting for workers to join the scheduler at %s", address)
            previous_thread_count = thread_count
            free_slot_count = max(0, _TASKS_PER_THREAD * max(1, thread_count) - len(pending))
            batch = [serialize_object(task) for task in itertools.islice(tasks, free_slot_count)]
            with _translate_dask_errors(error_prefix):
                pending.update(client.submit(_run_task, function_future, task, pure=False) for task in batch)
                if not pending:
                    return
                # The timeout makes the loop poll for workers that have joined.
                with contextlib.suppress(TimeoutError), client.as_current():
                    distributed.wait(pending, timeout=1, return_when="FIRST_COMPLETED")
            # Dask retries a lost task under the same future, so each result arrives exactly once.
            for future in [future for future in pending if future.done()]:
                pending.remove(future)
                with _translate_dask_errors(error_prefix, distributed.KilledWorker):
                    reply = future.result()
                yield deserialize_reply(reply)


def _run_task(function: SerializedFunction, task: bytes) -> bytes:
    return function(task)


@contextlib.contextmanager
def _suppress_dask_logging() -> Iterator[None]:
    """Silence Dask, which logs a traceback for each failure that `WorkerError` already reports."""
    previous_levels = {
        logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))
    }
    for logger in previous_levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in previous_levels.items():
            logger.setLevel(level)


@contextlib.contextmanager
def _translate_dask_errors(prefix: str, *extra_types: type[Exception]) -> Iterator[None]:
    """Raise a `WorkerError` that starts with `prefix` for a connection failure or one of `extra_types`."""
    error_types: tuple[type[BaseException], ...] = (OSError, RuntimeError, *extra_types)
    try:
        yield
    except concurrent.futures.CancelledError as error:
        raise WorkerError(f"{prefix}: its scheduler disconnected or cancelled the tasks") from error
    except error_types as error:
        raise WorkerError(f"{prefix}: {' '.join(str(error).split())}") from error
