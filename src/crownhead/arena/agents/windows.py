"""Agent processes on Windows. Each joins a job object, which limits its memory and ends with the parent."""

import ctypes
import functools
import os
import subprocess
import uuid
from typing import Any

from crownhead.arena.agents.launching import build_environment, build_python_command
from crownhead.parallel import WorkerError

_JOB_VARIABLE = "CROWNHEAD_AGENT_JOB"
# Windows API constants.
_NEW_PROCESS_GROUP = 0x200
_NO_WINDOW = 0x8000000
_ALL_ACCESS = 0x1F001F
_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_JOB_MEMORY = 0x200
_DIE_ON_UNHANDLED_EXCEPTION = 0x400
_KILL_ON_JOB_CLOSE = 0x2000
_Handle = ctypes.c_void_p
_Size = ctypes.c_size_t


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", _Size * 2),
        ("process_count", ctypes.c_uint32),
        ("affinity", _Size),
        ("classes", ctypes.c_uint32 * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("process_memory", _Size),
        ("job_memory", _Size),
        ("peaks", _Size * 2),
    )


class _MemoryCounters(ctypes.Structure):
    """PROCESS_MEMORY_COUNTERS."""

    _fields_ = (("header", ctypes.c_uint32 * 2), ("pools", _Size * 6), ("committed", _Size), ("peak", _Size))


class JobChild:
    def __init__(self) -> None:
        # The child joins the job by name, because `sys.executable` may be a launcher for the interpreter.
        name = f"crownhead-{uuid.uuid4()}"
        self._job = _Handle(_load_kernel32().CreateJobObjectW(None, name))
        if not self._job:
            raise WorkerError("cannot create a Windows job object for an agent")
        _set_limits(self._job, _JobLimits())
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            build_python_command("crownhead.arena.agents.host", "serve_requests"),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=build_environment() | {_JOB_VARIABLE: name},
            creationflags=_NEW_PROCESS_GROUP | _NO_WINDOW,
        )
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self.requests = self._process.stdin
        self.replies = self._process.stdout
        self.output = self._process.stderr
        self.pid = self._process.pid

    def request_stack_dump(self) -> None:
        pass

    def terminate(self) -> int:
        _load_kernel32().TerminateJobObject(self._job, 1)
        _load_kernel32().CloseHandle(self._job)
        self._process.kill()  # The process may not have joined the job yet.
        return self._process.wait()


def attach_to_job(extra_bytes: int) -> None:
    """Join the parent's job object, and close the handle so that it does not keep the job alive."""
    job = _Handle(_load_kernel32().OpenJobObjectW(_ALL_ACCESS, False, os.environ.pop(_JOB_VARIABLE)))
    if not job:
        os._exit(1)  # The parent has exited.
    _set_limits(job, _JobLimits(flags=_LIMIT_JOB_MEMORY, job_memory=get_committed_bytes() + extra_bytes))
    _load_kernel32().AssignProcessToJobObject(job, _Handle(_load_kernel32().GetCurrentProcess()))
    _load_kernel32().CloseHandle(job)


def get_committed_bytes() -> int:
    process = _Handle(_load_kernel32().GetCurrentProcess())
    memory = _MemoryCounters()
    _load_kernel32().K32GetProcessMemoryInfo(process, ctypes.byref(memory), ctypes.sizeof(memory))
    return int(memory.committed)


def _set_limits(job: _Handle, limits: _JobLimits) -> None:
    limits.flags |= _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
    _load_kernel32().SetInformationJobObject(
        job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
    )


@functools.cache
def _load_kernel32() -> Any:
    library = vars(ctypes)["WinDLL"]("kernel32")
    for function in (library.CreateJobObjectW, library.OpenJobObjectW, library.GetCurrentProcess):
        function.restype = _Handle
    return library
