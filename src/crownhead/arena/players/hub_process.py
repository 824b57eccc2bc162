"""`HubProcess`: a child process that speaks the Hub protocol."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
import time
import weakref
from typing import IO

from crownhead.arena.game import PlayerFaultError
from crownhead.formats import hub


class HubProcess:
    """A running engine. A thread reads its output, because pipe timeouts are not portable.

    `info` accumulates the fields of the `info` messages since the last request.
    """

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        # A new process group can be killed as a unit. A new session would also change its CPU share.
        process_group = None if sys.platform == "win32" else 0
        try:
            self._child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=process_group
            )
        except OSError as error:
            raise PlayerFaultError(f"cannot run {command[0]}: {error.strerror or error}") from None
        self.info: dict[str, str] = {}
        self._messages: queue.SimpleQueue[hub.Message | None] = queue.SimpleQueue()
        arguments = (self._child.stdout, self._messages, self.info)
        threading.Thread(target=_read_messages, args=arguments, daemon=True).start()
        self.kill = weakref.finalize(self, _kill_process, self._child)

    def send_request(self, lines: list[str], expected_command: str, timeout: float) -> list[hub.Message]:
        """Send `lines`, and return the engine's messages up to and including `expected_command`."""
        self.info.clear()
        self._send(lines)
        deadline = time.monotonic() + timeout
        messages: list[hub.Message] = []
        while not messages or messages[-1].command != expected_command:
            if time.monotonic() > deadline:
                raise PlayerFaultError(
                    f"it hung: no '{expected_command}' in {timeout:g} s{_format_last_error(messages)}"
                )
            with contextlib.suppress(queue.Empty):
                message = self._messages.get(timeout=0.1)
                if message is None:
                    raise PlayerFaultError(
                        f"it crashed before saying '{expected_command}'{_format_last_error(messages)}"
                    )
                messages = [*messages[-1000:], message]
        return messages

    def shutdown(self) -> None:
        self._send(["quit"])
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(1)
        self.kill()

    def _send(self, lines: list[str]) -> None:
        assert self._child.stdin is not None
        # If the process has exited, the reader thread reports EOF.
        with contextlib.suppress(OSError):
            self._child.stdin.write("\n".join([*lines, ""]).encode())
            self._child.stdin.flush()


def _read_messages(
    output: IO[bytes], messages: queue.SimpleQueue[hub.Message | None], info: dict[str, str]
) -> None:
    with output:
        while line := output.readline(hub.MAX_LINE_LENGTH):
            message = hub.read_message(line.decode(errors="replace"))
            if message.command == "info":
                info.update(message.arguments)
            elif message.command in ("param", "wait", "ready", "pong", "done", "error"):
                messages.put(message)
    messages.put(None)


def _kill_process(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform != "win32" and child.returncode is None:
            os.killpg(child.pid, signal.SIGKILL)  # The command may be a wrapper script.
    child.kill()
    child.wait()
    with contextlib.suppress(OSError):
        assert child.stdin is not None
        child.stdin.close()


def _format_last_error(messages: list[hub.Message]) -> str:
    errors = [fields.get("message", "") for command, fields in messages if command == "error"]
    return f" (it said {errors[-1][:200]!r})" if errors else ""
