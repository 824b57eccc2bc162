"""The command line and environment of a Python process that hosts agents."""

import os
import sys
from pathlib import Path
from typing import IO, Protocol

_IMPORT_ROOT = str(Path(__file__).parents[3])
# Limit each agent to one core, and make the iteration order of sets reproducible.
_ENVIRONMENT_OVERRIDES = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"
) | {"PYTHONHASHSEED": "0"}


class ChildProcess(Protocol):
    """A process that runs `host.serve_requests`, and does not outlive its parent."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    output: IO[bytes]

    def request_stack_dump(self) -> None:
        """Make the process print its stack trace, if the platform supports it."""

    def terminate(self) -> int:
        """Kill the process and its descendants, and return its exit status."""


def build_python_command(module: str, function: str) -> list[str]:
    """Return a command that calls `module.function()` from this installation of Crownhead.

    `-P` prevents a file such as `random.py` in the working directory from shadowing the standard library.
    """
    path_setup = f"import sys; {_IMPORT_ROOT!a} in sys.path or sys.path.insert(0, {_IMPORT_ROOT!a})"
    return [sys.executable, "-P", "-c", f"{path_setup}; import {module} as m; m.{function}()"]


def build_environment() -> dict[str, str]:
    variables = os.environ | _ENVIRONMENT_OVERRIDES
    if variables.get("CROWNHEAD_HOME"):  # An agent changes its working directory.
        variables["CROWNHEAD_HOME"] = os.path.abspath(os.path.expanduser(variables["CROWNHEAD_HOME"]))
    return variables
