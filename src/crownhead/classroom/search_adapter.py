"""An adapter that calls a student's search function with any of the usual textbook signatures."""

import contextlib
import inspect
import math
import numbers
import re
import reprlib
import traceback
from annotationlib import Format
from collections.abc import Callable, Iterator
from typing import Any

from crownhead.classroom.algorithms import Choice, Scorer
from crownhead.classroom.counting_board import CountingBoard
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.evaluation.base import EvaluationError
from crownhead.evaluation.scripts import ScriptFunction, load_function
from crownhead.parallel.timeouts import TimeoutInterrupt, interrupt_after
from crownhead.rules import Board, Move
from crownhead.rules.variants import get_rules

type SearchFunction = Callable[..., Any]

# The value of a parameter at the root, by the prefix of its name.
_ROOT_VALUES = {"alpha": -math.inf, "beta": math.inf, "maxim": True, "is_max": True, "ismax": True, "colo": 1}
_SCORER_NAME = re.compile(r"scor|eval|heur|util|leaf|^f$|^fn|^func", re.IGNORECASE)
_DETECTION_VALUE = 7
_DETECTION_TIMEOUT_SECONDS = 2.0
_TIMEOUT_GRACE_SECONDS = 2.0  # The first call of a kernel loads it, which must not be interrupted.


class SearchLimitError(InvalidArgumentError):
    """A search exceeded its time or memory limit."""


class SearchTimeoutError(SearchLimitError):
    """A search exceeded its time limit."""


class StudentSearch:
    """A function of `(board, depth)` and usually `score`, whose other parameters get their root values.

    Attributes:
        takes_score: Whether it takes `score`. Otherwise it calls its own evaluation.
        is_negamax: Whether `score` must return the value for the side to move at the leaf.
    """

    def __init__(
        self, function: SearchFunction, variant: str, name: str = "", *, require_score: bool = False
    ) -> None:
        self._source = function
        self.function: SearchFunction = (
            function.function if isinstance(function, ScriptFunction) else function
        )
        function_name = getattr(function, "__name__", "the search")
        self.name = name or function_name
        signature = inspect.signature(self.function, annotation_format=Format.STRING)
        self._root_arguments = {}
        unbound = []
        for parameter in signature.parameters.values():
            lower_name = parameter.name.lower()
            prefix = next((prefix for prefix in _ROOT_VALUES if lower_name.startswith(prefix)), None)
            if prefix is None or "depth" in lower_name:
                unbound.append(parameter)
            elif parameter.default is parameter.empty:
                self._root_arguments[parameter.name] = _ROOT_VALUES[prefix]
        self.takes_score = require_score or (len(unbound) > 2 and _is_scorer(unbound[2]))
        argument_count = 3 if self.takes_score else 2
        self._argument_names = [parameter.name for parameter in unbound[:argument_count]]
        try:
            placeholders = dict(zip(self._argument_names, range(argument_count), strict=True))
            signature.bind(**self._root_arguments, **placeholders)
        except TypeError, ValueError:
            alternative = "" if require_score else ", or (board, depth) and call its own evaluation"
            raise InvalidArgumentError(
                f"cannot call {function_name}({', '.join(signature.parameters)}): it must take "
                f"(board, depth, score) and return score(board) at each leaf{alternative}. "
                "It may also take alpha, beta and maximizing"
            ) from None
        self.is_negamax = self.takes_score and self._detect_negamax(variant)

    def reload(self) -> None:
        """Execute the function's file again, so that a global table keeps nothing from an earlier search."""
        if isinstance(self._source, ScriptFunction):
            self.function = self._source.reload()

    def call(self, board: Board, depth: int, score: Scorer) -> Any:
        arguments = dict(zip(self._argument_names, (board, depth, score), strict=False))
        return self.function(**self._root_arguments, **arguments)

    def run(self, board: CountingBoard, depth: int, score: Scorer) -> Choice:
        """Return the value and the move. Raise `InvalidArgumentError` if the search fails."""
        root = board.copy()
        try:
            return_value = self.call(board, depth, score)
        except EvaluationError, SearchLimitError:
            raise
        except (Exception, SystemExit) as error:
            raise self._create_error(root, depth, describe_exception(error)) from error
        value, move = parse_return_value(return_value)
        if value is None:
            raise self._create_error(root, depth, describe_missing_value(return_value))
        if board.visit is not root.visit:
            raise self._create_error(root, depth, "it did not restore the board: each push needs one pop")
        if board.counts.nodes == 1 and depth and not root.outcome():
            problem = "it pushed no move on the board or on a copy of it, so its nodes cannot be counted"
            raise self._create_error(root, depth, problem)
        try:
            return value, None if move is None else root.parse_move(str(move))
        except CrownheadError as error:
            raise self._create_error(root, depth, f"it returned no legal move: {error}") from None

    def _create_error(self, root: Board, depth: int, problem: str) -> InvalidArgumentError:
        return InvalidArgumentError(f"{self.name} failed at depth {depth} in {root.fen()}: {problem}")

    def _detect_negamax(self, variant: str) -> bool:
        """Return whether a depth-1 search negates its leaves. A later search reports any failure."""
        board = Board(variant=get_rules(variant).name)
        board.outcome()  # loads the move generator before the timeout starts
        with (
            contextlib.suppress(Exception, SystemExit, TimeoutInterrupt),
            interrupt_after(_DETECTION_TIMEOUT_SECONDS),
        ):
            return parse_return_value(self.call(board, 1, lambda _: _DETECTION_VALUE))[0] == -_DETECTION_VALUE
        return False


def load_search(reference: str) -> ScriptFunction:
    """Load the function in `reference`, which is `file.py:name`, or `file.py` for the name `search`."""
    return load_function(f"{reference}:search" if reference.lower().endswith(".py") else reference)


@contextlib.contextmanager
def limit_search_time(timeout: float) -> Iterator[None]:
    """Raise `SearchTimeoutError` soon after `timeout`, even in an infinite loop that evaluates no leaf."""
    try:
        with interrupt_after(timeout + _TIMEOUT_GRACE_SECONDS):
            yield
    except TimeoutInterrupt:
        raise SearchTimeoutError(f"it took over {timeout:g} s") from None


def parse_return_value(return_value: object) -> tuple[float | None, Move | str | None]:
    """Return the value and the move in `return_value`, which may hold them in either order."""
    items = return_value if isinstance(return_value, tuple | list) else [return_value]
    value = next((float(item) for item in items if isinstance(item, numbers.Real)), None)
    return value, next((item for item in items if isinstance(item, Move | str)), None)


def describe_missing_value(return_value: object) -> str:
    return f"it returned {reprlib.repr(return_value)}, which has no value in it"


def describe_exception(error: BaseException) -> str:
    """Describe `error`, with the innermost line number in the student's script (which has no package)."""
    line_numbers = [
        line_number
        for frame, line_number in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__package__", "")
    ]
    location = f", at line {line_numbers[-1]}" if line_numbers else ""
    return f"it raised {traceback.format_exception_only(error)[-1].strip()}{location}"


def _is_scorer(parameter: inspect.Parameter) -> bool:
    """Return whether the third parameter is for `score`, unlike an optional `table=None` or `ply=0`."""
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        return False
    is_required = parameter.default is parameter.empty
    return is_required or callable(parameter.default) or bool(_SCORER_NAME.search(parameter.name))
