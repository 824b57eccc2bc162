"""Platform-specific measurement of an agent's time, and enforcement of its memory limit."""

import contextlib
import re
import sys
import time
from pathlib import Path

from crownhead.arena.agents import windows

_NANOSECONDS_PER_SECOND = 1e9


class Stopwatch:
    """Measures wall-clock time. On Linux, it excludes the time that `pid` waits in the run queue."""

    def __init__(self, pid: int | str = "self") -> None:
        self._path = f"/proc/{pid}/schedstat"
        self._initial_wait = self._read_run_queue_wait()
        self._start_time = time.perf_counter()

    def get_elapsed(self) -> float:
        elapsed = time.perf_counter() - self._start_time
        return max(0.0, elapsed - max(0.0, self._read_run_queue_wait() - self._initial_wait))

    def _read_run_queue_wait(self) -> float:
        if sys.platform == "linux":
            with contextlib.suppress(OSError, IndexError), open(self._path, "rb", buffering=0) as file:
                return int(file.read().split()[1]) / _NANOSECONDS_PER_SECOND
        return 0.0


def limit_memory(extra_bytes: int) -> None:
    """Limit this process to `extra_bytes` more memory than it uses now."""
    if sys.platform == "win32":
        windows.attach_to_job(extra_bytes)
        return
    import resource

    with contextlib.suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Keep core dumps out of its directory.
        # Unlike RLIMIT_AS, RLIMIT_DATA does not count memory-mapped libraries.
        if data_size := re.search(
            r"VmData:\s*([0-9]+) kB", Path("/proc/self/status").read_text(errors="replace")
        ):
            resource.setrlimit(resource.RLIMIT_DATA, (int(data_size[1]) * 1024 + extra_bytes,) * 2)


def get_memory_usage() -> int:
    """Return the bytes in use where `limit_memory` may not be enforced (macOS, Windows), or else 0."""
    if sys.platform == "win32":
        return windows.get_committed_bytes()
    if sys.platform != "darwin":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
