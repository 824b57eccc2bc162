"""The parent's handle to an agent process: requests with timeouts, and capture of its output."""

import contextlib
import json
import queue
import re
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import IO

from crownhead.arena.agents.host import Message, strip_directories
from crownhead.arena.agents.launching import ChildProcess
from crownhead.arena.agents.limits import Stopwatch
from crownhead.arena.game import PlayerFaultError

MAX_OUTPUT_BYTES = 1 << 20  # The limit for one game.
_OUTPUT_TAIL_BYTES = 3000
_MAX_REPLY_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 16
_POLL_SECONDS = 0.05  # On Windows, Ctrl-C cannot interrupt a blocking wait.
_FINAL_OUTPUT_TIMEOUT_SECONDS = 0.5
_OUTPUT_LIMIT_FAULT: Message = {"fault": f"it printed more than {MAX_OUTPUT_BYTES >> 20} MB"}
_PROTOCOL_FAULT: Message = {"fault": "it wrote over its answers to the referee"}
_STACK_HEADING = b"(most recent call first)"
_HOST_FRAMES = re.compile(r'  File "[^"\n]*agents[/\\]host\.py".*', re.DOTALL)

_ReplyQueue = queue.SimpleQueue[Message | None]  # None marks EOF.


class AgentProcess:
    """A running agent, which any fault terminates. Threads read its pipes, for portable timeouts."""

    def __init__(self, on_output: Callable[[str], object] | None) -> None:
        self._child = child = _start_child()
        self._replies = _ReplyQueue()
        self._output_tail = bytearray()
        threading.Thread(target=_read_replies, args=(child.replies, self._replies), daemon=True).start()
        arguments = child.output, self._output_tail, self._replies, on_output
        self._output_thread = threading.Thread(target=_read_output, args=arguments, daemon=True)
        self._output_thread.start()
        self.terminate = weakref.finalize(self, _terminate_child, child)

    def send_request(self, request: Message, timeout: float, timeout_reason: str) -> Message:
        """Return the reply to `request`. After `timeout` seconds, raise a fault with `timeout_reason`."""
        try:
            reply = self._wait_for_reply(request, timeout, timeout_reason)
        except BaseException:
            self.terminate()
            raise
        if reply is None or "fault" in reply:
            raise self.terminate_with_fault(
                str(reply["fault"]) if reply else None, str((reply or {}).get("trace", ""))
            )
        return reply

    def terminate_with_fault(self, reason: str | None, trace: str = "") -> PlayerFaultError:
        """Terminate the process, and return an error with its output. A None `reason` means it exited."""
        status = self.terminate()
        self._output_thread.join(_FINAL_OUTPUT_TIMEOUT_SECONDS)
        output = strip_directories(_HOST_FRAMES.sub("", self._output_tail.decode(errors="replace"))).strip()
        details = [trace.strip(), output and f"Its last output:\n{output}"]
        return PlayerFaultError(
            reason or _describe_exit_status(status), details="\n".join(filter(None, details))
        )

    def _wait_for_reply(self, request: Message, timeout: float, timeout_reason: str) -> Message | None:
        stopwatch = Stopwatch(self._child.pid)
        with contextlib.suppress(OSError):  # If the process has exited, the reader thread reports EOF.
            self._child.requests.write(f"{json.dumps(request)}\n".encode())
            self._child.requests.flush()
        while True:
            with contextlib.suppress(queue.Empty):
                return self._replies.get(timeout=_POLL_SECONDS)
            if stopwatch.get_elapsed() > timeout and self._replies.empty():
                self._wait_for_stack_dump()
                return {"fault": timeout_reason}

    def _wait_for_stack_dump(self) -> None:
        self._child.request_stack_dump()
        deadline = time.monotonic() + _FINAL_OUTPUT_TIMEOUT_SECONDS * (sys.platform != "win32")
        while (
            time.monotonic() < deadline and b"host.py" not in self._output_tail.rpartition(_STACK_HEADING)[2]
        ):
            time.sleep(_POLL_SECONDS / 10)


def _start_child() -> ChildProcess:
    if sys.platform == "win32":
        from crownhead.arena.agents.windows import JobChild

        return JobChild()
    from crownhead.arena.agents.fork_server import ForkedChild

    return ForkedChild()


def _terminate_child(child: ChildProcess) -> int:
    status = child.terminate()
    with contextlib.suppress(OSError):
        child.requests.close()
    return status


def _read_replies(pipe: IO[bytes], replies: _ReplyQueue) -> None:
    with pipe:
        while line := pipe.readline(_MAX_REPLY_BYTES):
            try:
                replies.put(dict(json.loads(line)))
            except ValueError, TypeError:
                return replies.put(_PROTOCOL_FAULT)
    replies.put(None)


def _read_output(
    pipe: IO[bytes], output_tail: bytearray, replies: _ReplyQueue, on_output: Callable[[str], object] | None
) -> None:
    total_bytes = 0
    with pipe:
        while block := pipe.read1(_BLOCK_BYTES):  # type: ignore[attr-defined]
            total_bytes += len(block)
            output_tail[:] = (output_tail + block)[-_OUTPUT_TAIL_BYTES:]
            if total_bytes > MAX_OUTPUT_BYTES:
                return replies.put(_OUTPUT_LIMIT_FAULT)
            if on_output:
                on_output(block.decode(errors="replace"))


def _describe_exit_status(status: int | None) -> str:
    if status is None or status >= 0:
        return f"its process ended, with status {status}"
    names = {int(number): number.name for number in signal.Signals}
    return f"its process was ended by {names.get(-status, 'a signal')}"
