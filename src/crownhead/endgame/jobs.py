"""A thread pool for jobs with dependencies. Kernels release the GIL, so the jobs run in parallel."""

import graphlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait

import numpy as np

ProgressCallback = Callable[[int, int], object]  # called with the completed and total position counts


class StopFlag:
    """A cancellation flag that kernels poll, so that they return promptly after an error or Ctrl-C."""

    def __init__(self) -> None:
        self._flag = np.zeros(1, np.int64)
        self.address: int = self._flag.ctypes.data

    def set(self) -> None:
        self._flag[0] = 1

    def raise_if_set(self) -> None:
        if self._flag[0]:
            raise CancelledError


def run_jobs[Job: Hashable, Result](
    dependencies: Mapping[Job, Iterable[Job]],
    run_job: Callable[[Job, StopFlag], Result],
    workers: int,
    on_finished: Callable[[Job, Result], object],
    get_memory_fraction: Callable[[Job], float] = lambda _: 0,
) -> None:
    """Run each job after its `dependencies`, and otherwise in the mapping's order.

    Jobs run concurrently only while their memory fractions sum to at most 1. `on_finished` is called in the
    calling thread.
    """
    sorter = graphlib.TopologicalSorter(dependencies)
    stop = StopFlag()
    sorter.prepare()
    job_indices = {job: index for index, job in enumerate(dependencies)}
    ready: list[Job] = []
    running: dict[Future[Result], Job] = {}
    pool = ThreadPoolExecutor(workers)
    try:
        while sorter.is_active():
            ready = sorted([*ready, *sorter.get_ready()], key=job_indices.__getitem__)
            for job in list(ready):
                if len(running) == workers:
                    break
                if not running or sum(map(get_memory_fraction, [job, *running.values()])) <= 1:
                    ready.remove(job)
                    running[pool.submit(run_job, job, stop)] = job
            # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            for future in wait(running, 0.25, FIRST_COMPLETED).done:
                job = running.pop(future)
                on_finished(job, future.result())
                sorter.done(job)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
