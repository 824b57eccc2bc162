"""Loading a function from a user's Python file, referenced as `file.py:name`."""

import contextlib
import functools
import hashlib
import io
import sys
import traceback
import types
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from crownhead.evaluation.base import Evaluation, EvaluationError, call_unrounded
from crownhead.rules import Board
from crownhead.storage import read_text

_MAX_FILE_BYTES = 16 << 20
_executing_paths: set[Path] = set()


@dataclass(frozen=True)
class Script:
    """A snapshot of a Python file. Workers receive `source`, so later edits do not affect a running match.

    Its `repr` is part of the digest by which `crownhead tune` resumes.
    """

    path: Path
    source: str

    def load_globals(self) -> dict[str, Any]:
        """Return the script's global variables. The script is executed once per process."""
        return vars(_load_module(self))


class ScriptFunction:
    """A picklable reference to a function in a `Script`."""

    def __init__(self, script: Script, name: str) -> None:
        script_globals = script.load_globals()
        if not callable(script_globals.get(name)):
            defined_names = [
                key
                for key, value in script_globals.items()
                if getattr(value, "__module__", "") == script_globals["__name__"]
            ]
            hint = f": it has {', '.join(defined_names)}" if defined_names else ""
            raise EvaluationError(f"{script.path} has no function named {name!r}{hint}")
        self.script = script
        self.__name__ = name
        self.function: Evaluation = script_globals[name]

    def __call__(self, board: Board) -> float:
        return call_unrounded(self.function, board)

    def reload(self) -> Callable[..., Any]:
        """Execute the script again without its output, and return the function with its new globals."""
        function: Callable[..., Any] = getattr(_execute_script(self.script, io.StringIO()), self.__name__)
        return function

    def __reduce__(self) -> tuple[Any, ...]:
        return ScriptFunction, (self.script, self.__name__)

    def __repr__(self) -> str:
        return f"<{self.script.path}:{self.__name__}>"


def is_script_reference(text: str) -> bool:
    """Return whether `text` has the form `file.py:name`, or is a `file.py` that lacks the name."""
    return text.lower().endswith(".py") or text.rpartition(":")[0].lower().endswith(".py")


def load_function(reference: str) -> ScriptFunction:
    """Execute the file in `reference`, which has the form `file.py:name`, and return the named function."""
    file_name, _, function_name = reference.rpartition(":")
    if not file_name.lower().endswith(".py"):
        raise EvaluationError(
            f"expected a function in a Python file, as in mine.py:evaluate, got {reference!r}"
        )
    path = Path(file_name).expanduser()
    source = read_text(path, max_bytes=_MAX_FILE_BYTES)
    return ScriptFunction(Script(path.resolve(), source), function_name.strip())


@functools.cache
def _load_module(script: Script) -> types.ModuleType:
    return _execute_script(script, sys.stderr)  # Standard output may be reserved for JSON.


@functools.cache
def _compile_script(script: Script) -> types.CodeType:
    return compile(script.source, script.path, "exec")


def _execute_script(script: Script, output: TextIO) -> types.ModuleType:
    if script.path in _executing_paths:
        raise EvaluationError(f'{script.path} loads itself: put that call under `if __name__ == "__main__":`')
    module = types.ModuleType(f"crownhead_script_{hashlib.sha256(repr(script).encode()).hexdigest()[:12]}")
    module.__file__ = str(script.path)
    sys.modules[module.__name__] = module  # `dataclasses` looks a class's module up here.
    if str(script.path.parent) not in sys.path:
        sys.path.append(str(script.path.parent))  # The script may import modules in its own directory.
    _executing_paths.add(script.path)
    try:
        with contextlib.redirect_stdout(output):
            exec(_compile_script(script), vars(module))
    except SyntaxError as error:
        location = f"{error.filename or script.path}, line {error.lineno or 1}"
        raise EvaluationError(f"cannot load {location}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((frame.lineno for frame in reversed(frames) if frame.filename == module.__file__), 1)
        raise EvaluationError(
            f"cannot load {script.path}, line {line}: {type(error).__name__}: {error}"
        ) from error
    finally:
        _executing_paths.discard(script.path)
    return module
