"""Time-sliced analysis. A move request preempts it at once, and a newer analysis after a time slice."""

import asyncio
import functools
import time
from collections.abc import Callable

from crownhead.rules import Board
from crownhead.search import Engine, Limit, SearchResult
from crownhead.web.pool import EnginePool

_MIN_SLICE_SECONDS = 0.1
_POLL_INTERVAL_SECONDS = 0.02


async def run_time_sliced_analysis(
    pool: EnginePool,
    board: Board,
    multi_pv: int,
    max_seconds: float,
    on_depth: Callable[[SearchResult], object],
) -> None:
    """Search `board` for `max_seconds` of engine time. Call `on_depth` on the event loop at each new depth.

    The job's priority is the engine time that it has used, so the least-served analysis runs first.
    """
    loop = asyncio.get_running_loop()
    used_seconds = 0.0
    max_depth = -1

    def report_if_deeper(result: SearchResult) -> None:
        nonlocal max_depth
        # Each slice restarts at depth 1, and the transposition table makes the repeated depths fast.
        if result.depth > max_depth:
            max_depth = result.depth
            on_depth(result)

    def search_slice(limit: Limit, start_times: list[float], engine: Engine) -> None:
        start_times.append(time.perf_counter())
        with engine.analysis(board, limit, lines=multi_pv) as analysis:
            for result in analysis:
                loop.call_soon_threadsafe(report_if_deeper, result)

    while used_seconds < max_seconds:
        start_times: list[float] = []  # empty until this slice acquires an engine
        job = functools.partial(search_slice, Limit(time=max_seconds - used_seconds), start_times)
        task = asyncio.ensure_future(pool.run(job, priority=used_seconds))
        try:
            # Slices double in length, because the time to reach the next depth does.
            while (
                not start_times
                or used_seconds + time.perf_counter() - start_times[0]
                < 2 * pool.next_priority + _MIN_SLICE_SECONDS
            ):
                await asyncio.wait([task], timeout=_POLL_INTERVAL_SECONDS)
                if task.done():
                    return task.result()
            used_seconds += time.perf_counter() - start_times[0]
        finally:
            task.cancel()
