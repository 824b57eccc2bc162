"""The engine pool that all tabs share. Searches run in threads, so they never block the event loop."""

import asyncio
import bisect
import itertools
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, override

from crownhead.search import Analysis, Engine

HIGHEST_PRIORITY = -math.inf


class CancellableEngine(Engine):
    """An engine whose searches can be cancelled from outside the library function that starts them."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._cancel_event = threading.Event()
        self._current_analysis: Analysis | None = None
        self.has_stale_tablebase = False

    @override
    def analysis(self, *arguments: Any, **options: Any) -> Analysis:
        self._current_analysis = analysis = super().analysis(*arguments, **options)
        if self._cancel_event.is_set():
            with analysis:
                raise asyncio.CancelledError
        return analysis

    def cancel(self) -> None:
        """Stop the current search, and make later searches raise `CancelledError` until `reset` is called."""
        self._cancel_event.set()
        if self._current_analysis:
            self._current_analysis.stop()

    def reset(self) -> None:
        """Clear the cancellation. If the tablebase is stale, the next search reloads it."""
        self._cancel_event.clear()
        if self.has_stale_tablebase:
            self.has_stale_tablebase = False
            self._prepared_for = None


class EnginePool:
    """Assigns engines to jobs, lowest priority value first. Only the event loop may call its methods."""

    def __init__(self, engines: Sequence[CancellableEngine]) -> None:
        self.size = len(engines)
        self._idle_engines = list(engines)
        self._queue: list[tuple[float, int, asyncio.Future[CancellableEngine]]] = []
        self._sequence_numbers = itertools.count()
        self._executor = ThreadPoolExecutor(self.size, "crownhead-pool")

    @property
    def busy_count(self) -> int:
        return self.size - len(self._idle_engines)

    @property
    def next_priority(self) -> float:
        """The priority of the first queued job, or infinity if the queue is empty."""
        return self._queue[0][0] if self._queue else math.inf

    async def run[Result](
        self, job: Callable[[Engine], Result], priority: float = HIGHEST_PRIORITY
    ) -> Result:
        """Wait for an engine, and call `job` with it in a thread. Cancellation stops the search."""
        engine = await self._acquire_engine(priority)
        engine.reset()
        future = asyncio.get_running_loop().run_in_executor(self._executor, job, engine)
        # The thread outlives a cancellation, so the engine is released only when `job` returns.
        future.add_done_callback(lambda _: self._release_engine(engine))
        # Retrieving the exception stops asyncio from logging that of a cancelled job.
        future.add_done_callback(lambda _: future.exception())
        try:
            await asyncio.wait([future])
            return future.result()
        finally:
            if not future.done():
                engine.cancel()

    async def _acquire_engine(self, priority: float) -> CancellableEngine:
        if self._idle_engines:
            return self._idle_engines.pop()
        waiter: asyncio.Future[CancellableEngine] = asyncio.get_running_loop().create_future()
        queue_entry = priority, next(self._sequence_numbers), waiter
        bisect.insort(self._queue, queue_entry)
        try:
            return await waiter
        except asyncio.CancelledError:
            if queue_entry in self._queue:
                self._queue.remove(queue_entry)
            elif not waiter.cancelled():
                self._release_engine(waiter.result())
            raise

    def _release_engine(self, engine: CancellableEngine) -> None:
        while self._queue:
            *_, waiter = self._queue.pop(0)
            if not waiter.cancelled():
                return waiter.set_result(engine)
        self._idle_engines.append(engine)
