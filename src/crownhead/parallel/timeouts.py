"""Timeouts for user code that runs in this process."""

import contextlib
import ctypes
import signal
import sys
import threading
import time
from collections.abc import Iterator

_RETRY_INTERVAL_SECONDS = 0.2  # The interrupt repeats, because a bare `except:` may swallow it.


class TimeoutInterrupt(BaseException):
    """Raised by `interrupt_after`. Like `KeyboardInterrupt`, it is not caught by `except Exception`."""


@contextlib.contextmanager
def interrupt_after(seconds: float) -> Iterator[None]:
    """Raise `TimeoutInterrupt` in the block after `seconds`. The block runs in the calling thread.

    Only a signal can interrupt a blocking call. On Windows and outside the main thread, the exception is
    therefore raised when the block next executes Python bytecode.
    """
    has_signals = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    # A timer that is already running belongs to other code, and must not be replaced.
    can_use_timer = has_signals and not _is_timer_running()
    with _interrupt_with_signal(seconds) if can_use_timer else _interrupt_with_watchdog(seconds):
        yield


def raise_in_thread(thread_id: int, exception_type: type[BaseException]) -> None:
    """Raise `exception_type` in the thread `thread_id` when it next executes Python bytecode."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), ctypes.py_object(exception_type))


def _is_timer_running() -> bool:
    return signal.getitimer(signal.ITIMER_REAL)[0] > 0


@contextlib.contextmanager
def _interrupt_with_signal(seconds: float) -> Iterator[None]:
    def raise_timeout(*_: object) -> None:
        raise TimeoutInterrupt

    previous_handler = signal.signal(signal.SIGALRM, raise_timeout)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(seconds, threading.TIMEOUT_MAX), _RETRY_INTERVAL_SECONDS)
        yield
    finally:
        try:
            signal.setitimer(signal.ITIMER_REAL, 0)
        finally:
            signal.signal(signal.SIGALRM, previous_handler or signal.SIG_DFL)


@contextlib.contextmanager
def _interrupt_with_watchdog(seconds: float) -> Iterator[None]:
    thread_id = threading.get_ident()
    lock = threading.Lock()
    finished = threading.Event()
    deadline = time.monotonic() + min(seconds, threading.TIMEOUT_MAX / 2)

    def run_watchdog() -> None:
        while not finished.wait(max(deadline - time.monotonic(), _RETRY_INTERVAL_SECONDS)):
            with lock:
                if not finished.is_set():
                    raise_in_thread(thread_id, TimeoutInterrupt)

    threading.Thread(target=run_watchdog, daemon=True).start()
    try:
        yield
    finally:
        try:
            finished.set()
        finally:
            with lock:
                finished.set()  # The watchdog may have interrupted the first call.
