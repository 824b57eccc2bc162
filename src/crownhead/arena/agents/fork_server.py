"""A fork server, which starts an agent process in milliseconds on POSIX systems.

The server has Crownhead imported, and forks on request. When its socket closes for any reason, it kills all
its children. The parent cannot safely fork by itself, because it is multithreaded.
"""

import atexit
import contextlib
import gc
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO

from crownhead.arena.agents.launching import build_environment, build_python_command
from crownhead.parallel import WorkerError

assert sys.platform != "win32"

# A request is `_FORK` or a pid to terminate. The response is the new pid or the exit status.
_MESSAGE = struct.Struct("q")
_FORK = 0
_FAILED = -1000
_STREAM_COUNT = 3
_lock = threading.RLock()


class _ForkServer:
    def __init__(self) -> None:
        self._socket, server_socket = socket.socketpair()
        with server_socket:
            # In its own process group, the server can clean up after a signal to the parent's group.
            self._process = subprocess.Popen(
                build_python_command(__name__, "serve_requests"),
                stdin=server_socket.fileno(),
                stdout=subprocess.DEVNULL,
                env=build_environment(),
                process_group=0,
            )
        self._owner_pid = os.getpid()
        self._has_responded = False
        atexit.register(self.close)

    @property
    def is_open(self) -> bool:
        return self._owner_pid == os.getpid() and self._socket.fileno() >= 0 and self._process.poll() is None

    @property
    def has_crashed(self) -> bool:
        return bool(self._process.returncode)

    def send_request(self, request: int, descriptors: list[int]) -> int:
        try:
            with _lock:
                socket.send_fds(self._socket, [_MESSAGE.pack(request)], descriptors)
                (response,) = _MESSAGE.unpack(self._socket.recv(_MESSAGE.size, socket.MSG_WAITALL))
                self._has_responded = True
                return int(response)
        except OSError, struct.error:
            self.close()
            return _FAILED
        except BaseException:
            self.close()  # A response may still be pending, so the socket cannot be reused.
            raise

    def close(self) -> None:
        self._socket.close()
        if self._owner_pid == os.getpid():
            if not self._has_responded:
                self._process.kill()  # It may still be compiling, and has no children.
            self._process.wait()


_servers: list[_ForkServer] = []


class ForkedChild:
    def __init__(self) -> None:
        with _lock:
            if not (_servers and _servers[0].is_open):
                _servers[:] = [_ForkServer()]
            self._server = _servers[0]
        (child_stdin, requests), (replies, child_stdout), (output, child_stderr) = (
            os.pipe() for _ in range(_STREAM_COUNT)
        )
        self.requests: IO[bytes] = os.fdopen(requests, "wb")
        self.replies: IO[bytes] = os.fdopen(replies, "rb")
        self.output: IO[bytes] = os.fdopen(output, "rb")
        try:
            self.pid = self._server.send_request(_FORK, [child_stdin, child_stdout, child_stderr])
        finally:
            for descriptor in (child_stdin, child_stdout, child_stderr):
                os.close(descriptor)
        if self.pid == _FAILED:
            raise WorkerError("cannot start a process for an agent: this machine may be short of memory")

    def request_stack_dump(self) -> None:
        with contextlib.suppress(OSError):
            os.kill(self.pid, signal.SIGUSR1)

    def terminate(self) -> int:
        status = self._server.send_request(self.pid, []) if self._server.is_open else _FAILED
        if status == _FAILED and self._server.has_crashed:  # The server could not kill its children.
            _kill_process_group(self.pid)
        return status


def serve_requests() -> None:
    """Run the fork server's request loop on the socket at file descriptor 0."""
    from crownhead.arena.agents import host

    control_socket = socket.socket(fileno=0)
    children = set()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    host.warm_up()
    gc.freeze()  # Otherwise, a child's first garbage collection would copy every shared page.
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(control_socket, _MESSAGE.size, _STREAM_COUNT)
            if not message:
                return
            (pid,) = _MESSAGE.unpack(message)
            if pid == _FORK:
                response = _fork_child(host.serve_requests, descriptors)
                children.add(response)
            else:
                children.discard(pid)
                response = _terminate_child(pid)
            control_socket.sendall(_MESSAGE.pack(response))
    except OSError:
        return
    finally:
        for pid in children:
            _terminate_child(pid)
        os._exit(0)


def _fork_child(target: Callable[[], None], descriptors: list[int]) -> int:
    pid = os.fork()
    if pid == 0:
        try:
            os.setpgid(0, 0)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            for stream, descriptor in enumerate(descriptors):
                os.dup2(descriptor, stream)  # Descriptor 0 replaces the server's socket.
                os.close(descriptor)
            target()
        finally:
            os._exit(0)
    with contextlib.suppress(OSError):
        os.setpgid(pid, pid)  # Both processes set the group, to avoid a race.
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _terminate_child(pid: int) -> int:
    _kill_process_group(pid)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _kill_process_group(pid: int) -> None:
    for kill in (os.killpg, os.kill):  # The process may have left its group.
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
