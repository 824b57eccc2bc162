"""The agent process's side of the protocol: it loads the file, and handles requests in JSON lines."""

import contextlib
import faulthandler
import inspect
import io
import json
import linecache
import numbers
import os
import random
import re
import reprlib
import signal
import sys
import traceback
import types
from annotationlib import Format
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from crownhead.arena.agents.limits import Stopwatch, get_memory_usage, limit_memory
from crownhead.arena.game import Player, Reply
from crownhead.errors import CrownheadError
from crownhead.rules import Board, Move

Message = dict[str, Any]

_MODULE_NAME = "crownhead_agent"  # The file's own name could shadow a library.
_MAX_REASON_LENGTH = 300
_MAX_TRACEBACK_LENGTH = 6000
_RESERVE_BYTES = 4 << 20


class _ContractError(Exception):
    """The agent violated its contract without raising an exception."""


def serve_requests() -> None:
    """Handle requests from standard input until EOF, and write the replies to standard output."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    # Redirect the standard streams, so that the agent's own I/O cannot corrupt the protocol.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdin = io.StringIO()
    sys.stdout = sys.stderr = open(  # noqa: SIM115
        2, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False
    )
    faulthandler.enable(all_threads=False, c_stack=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, all_threads=False)  # Sent by the parent on a timeout.
    host = _AgentHost()
    for line in requests:
        replies.write(f"{json.dumps(host.handle_request(json.loads(line)))}\n".encode())
        replies.flush()


def warm_up() -> None:
    """Call the rules kernels before forking, because each first call costs milliseconds."""
    board = Board(Board().fen())
    while not board.outcome():
        board.copy().push(board.legal_moves[0])
        board.push(str(board.legal_moves[0]))


class _AgentHost:
    def __init__(self) -> None:
        self._board = Board()
        self._choose: Callable[..., object] | None = None
        self._memory_reserve = bytes(_RESERVE_BYTES)  # Released so that a MemoryError can be reported.

    def handle_request(self, request: Message) -> Message:
        subject = "it" if self._choose else "it failed to load: it"
        try:
            reply = self._choose_move(request) if self._choose else self._load_agent(request)
            if get_memory_usage() > self._max_memory_bytes:  # Some platforms do not enforce the limit.
                raise MemoryError
            return reply
        except _ContractError as error:
            return {"fault": f"{subject} {error}"[:_MAX_REASON_LENGTH]}
        except BaseException as error:
            self._memory_reserve = b""
            return {
                "fault": f"{subject} {self._describe_exception(error)}"[:_MAX_REASON_LENGTH],
                "trace": _format_agent_traceback(error),
            }
        finally:
            with contextlib.suppress(Exception):
                sys.stdout.flush()

    def _load_agent(self, request: Message) -> Message:
        self._path = Path(request["path"])
        self._memory_mb = request["memory_mb"]
        self._max_memory_bytes = get_memory_usage() + (self._memory_mb << 20)
        limit_memory(self._memory_mb << 20)
        random.seed(request["seed"])
        np.random.seed(request["seed"] % (1 << 32))
        namespace = vars(_execute_module(self._path, request["source"]))
        target = namespace.get(request["name"])
        if not callable(target):
            defined_names = [
                name
                for name, value in namespace.items()
                if getattr(value, "__module__", None) == _MODULE_NAME
            ]
            hint = f", only {', '.join(defined_names)}" if defined_names else ""
            raise _ContractError(f"has no function named {request['name']}{hint}")
        if inspect.isclass(target):
            target = target()
        for method, argument in (("prepare", request["variant"]), ("new_game", request["seed"])):
            if isinstance(target, Player):
                getattr(target, method)(argument)
        function = getattr(target, "choose", target)
        if not callable(function):
            raise _ContractError(f"has no method named choose in {request['name']}")
        self._choose = _adapt_signature(function)
        return {}

    def _choose_move(self, request: Message) -> Message:
        assert self._choose
        if "fen" in request:
            self._board = Board(request["fen"], request["variant"])
        for text in request["moves"]:
            self._board.push(text)
        board = self._board.copy()
        stopwatch = Stopwatch()
        return_value = self._choose(board, request["seconds"], request["clock"])
        seconds = stopwatch.get_elapsed()
        reply = return_value if isinstance(return_value, Reply) else Reply(return_value)  # type: ignore[arg-type]
        if not isinstance(reply.move, Move | str):
            raise _ContractError(f"returned {reprlib.repr(reply.move)}, which is not a move")
        try:
            move = self._board.copy().push(reply.move)
        except CrownheadError as error:
            raise _ContractError(f"gave no legal move: {error}") from None
        depth, nodes = (
            int(number) if isinstance(number, numbers.Integral) else 0
            for number in (reply.depth, reply.nodes)
        )
        return {"move": str(move), "seconds": seconds, "depth": depth, "nodes": nodes}

    def _describe_exception(self, error: BaseException) -> str:
        if isinstance(error, MemoryError):
            return f"went past its {self._memory_mb:,} MB of memory"
        line_numbers = [
            number
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__") == _MODULE_NAME
        ]
        location = f" at line {line_numbers[-1]}" if line_numbers else ""
        if isinstance(error, SystemExit):
            return f"called exit{location}"
        summary = traceback.format_exception_only(error)[-1].strip()
        if isinstance(error, SyntaxError) and not line_numbers:
            location = f" at line {error.lineno or 1}"
        exception_name, colon, message = summary.partition(": ")
        return f"raised {exception_name.rpartition('.')[2]}{location}{colon}{message}"


def _execute_module(path: Path, source: str) -> types.ModuleType:
    with contextlib.suppress(OSError):  # The directory may not exist on a cluster worker.
        os.chdir(path.parent)
    # Append, so that a sibling file such as `random.py` cannot shadow the standard library.
    sys.path.append(str(path.parent))
    sys.argv = [str(path)]
    sys.dont_write_bytecode = True
    module = sys.modules[_MODULE_NAME] = types.ModuleType(_MODULE_NAME)
    module.__file__ = str(path)
    linecache.cache[str(path)] = len(source), None, source.splitlines(True), str(path)
    exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    return module


def _adapt_signature(function: Callable[..., object]) -> Callable[[Board, float, float | None], object]:
    """Wrap `function` so that it receives only the time arguments that it declares.

    A parameter with a default must be named `seconds` or `clock` to receive one, since it may be a depth.
    """
    parameters = list(inspect.signature(function, annotation_format=Format.STRING).parameters.values())[1:]
    keyword_parameters = [
        parameter
        for parameter in parameters
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    ]
    keyword_names = {"seconds", "clock"} & {parameter.name for parameter in keyword_parameters}
    second_parameter = parameters[0] if parameters else None
    is_seconds_positional = (
        second_parameter is not None
        and second_parameter.kind
        in (second_parameter.POSITIONAL_ONLY, second_parameter.POSITIONAL_OR_KEYWORD)
        and second_parameter.default is second_parameter.empty
        and second_parameter.name not in keyword_names
    )

    def call_agent(board: Board, seconds: float, clock: float | None) -> object:
        times = {"seconds": seconds, "clock": clock}
        return function(
            board, *[seconds] * is_seconds_positional, **{name: times[name] for name in keyword_names}
        )

    return call_agent


def _format_agent_traceback(error: BaseException) -> str:
    """Format the traceback of `error` without this module's frames or the user's directory names."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename == __file__:
        trace = trace.tb_next
    text = "".join(traceback.format_exception(type(error), error, trace))
    return strip_directories(text)[-_MAX_TRACEBACK_LENGTH:]


def strip_directories(trace: str) -> str:
    return re.sub(r'(?<=File ")[^"\n]*[/\\]', "", trace)
