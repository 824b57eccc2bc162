"""Waiting until a client has read the engine's output.

py-draughts polls its pipe and then reads one line through a buffer. A line that arrives together with the
previous one stays in that buffer, unseen, until more output arrives.
"""

import os
import stat
import struct
import sys
import time
from typing import TextIO

_TIMEOUT_SECONDS = 0.25
_POLL_INTERVAL_SECONDS = 0.0001
_FIONREAD_RESULT = struct.Struct("i")


def wait_until_read(output: TextIO) -> None:
    """Block until the pipe `output` is empty or the timeout expires. Do nothing if it cannot be queried."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while _count_unread_bytes(output) and time.monotonic() < deadline:
        time.sleep(_POLL_INTERVAL_SECONDS)


def _count_unread_bytes(output: TextIO) -> int:
    if sys.platform == "win32":  # py-draughts uses blocking reads on Windows
        return 0
    import fcntl
    import termios

    try:
        if not stat.S_ISFIFO(os.fstat(output.fileno()).st_mode):
            return 0
        reply = fcntl.ioctl(output, termios.FIONREAD, bytes(_FIONREAD_RESULT.size))
        return int(_FIONREAD_RESULT.unpack(reply)[0])
    except OSError:
        return 0
