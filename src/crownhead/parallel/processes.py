"""A pool of local worker processes.

The standard library's pools can neither cancel a running task nor survive a partially written result.
"""

import contextlib
import itertools
import multiprocessing
import multiprocessing.connection
import os
import signal
import threading
from collections.abc import Generator, Iterator
from typing import Any

from crownhead.parallel.serialization import (
    SerializedFunction,
    WorkerError,
    deserialize_reply,
    serialize_object,
)


def map_in_processes(function: Any, tasks: Iterator[Any], worker_count: int) -> Generator[Any]:
    """Yield `function(task)` for each task, in completion order, from up to `worker_count` new processes."""
    pickled_function = serialize_object(function)
    context = multiprocessing.get_context("spawn")
    workers = []
    busy_pipes: list[Any] = []
    try:
        first_tasks = list(itertools.islice(tasks, worker_count))
        for _ in first_tasks:
            pipe, child_pipe = context.Pipe()
            process = context.Process(target=_run_worker, args=(child_pipe,), daemon=True)
            with _ignore_sigint():
                process.start()
            child_pipe.close()
            workers.append((process, pipe))
        for (_, pipe), task in zip(workers, first_tasks, strict=True):
            with _translate_pipe_errors():
                pipe.send_bytes(pickled_function)
                pipe.send_bytes(serialize_object(task))
            busy_pipes.append(pipe)
        while busy_pipes:
            # On Windows, Ctrl-C does not interrupt a wait that has no timeout.
            for ready_pipe in multiprocessing.connection.wait(busy_pipes, timeout=0.2):
                pipe = busy_pipes.pop(busy_pipes.index(ready_pipe))
                with _translate_pipe_errors():
                    reply = pipe.recv_bytes()
                result = deserialize_reply(reply)
                for task in itertools.islice(tasks, 1):
                    with _translate_pipe_errors():
                        pipe.send_bytes(serialize_object(task))
                    busy_pipes.append(pipe)
                yield result
    finally:
        for process, _ in workers:
            process.kill()
        for process, pipe in workers:
            process.join()
            pipe.close()


@contextlib.contextmanager
def _translate_pipe_errors() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise WorkerError(
            "a worker process ended unexpectedly. It may have run out of memory, or been started "
            "by a script that lacks an `if __name__ == '__main__':` guard"
        ) from error


@contextlib.contextmanager
def _ignore_sigint() -> Iterator[None]:
    """Ignore SIGINT in the block. A child process inherits this, so Ctrl-C cannot interrupt its startup."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)


def _run_worker(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent process handles Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(EOFError, OSError):
        function = SerializedFunction(pipe.recv_bytes())
        while True:
            pipe.send_bytes(function(pipe.recv_bytes()))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
