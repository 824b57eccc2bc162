"""The interface between the search and an evaluation.

The search calls an evaluation through a function pointer, so a new evaluation needs no recompilation.
"""

import contextlib
import ctypes
import math
import numbers
import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field

from crownhead.errors import CrownheadError
from crownhead.evaluation.constants import MAX_EVALUATION
from crownhead.evaluation.scale import MIN_MAN_VALUE, check_scale
from crownhead.rules import Board
from crownhead.rules.bitboard import Position
from crownhead.rules.board import create_board
from crownhead.rules.ruleset import Rules

Evaluation = Callable[[Board], float]
"""A function that returns the value of a board for the side to move, in hundredths of a man.

A float is rounded to an integer, with a warning if the function values a man at less than 10.
"""

_MAX_FLOAT = 1e9  # An infinite value is clamped to this, so that it can be rounded.
_CALLBACK_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 5)


class EvaluationError(CrownheadError):
    """A user's evaluation cannot be loaded, raised an exception, or did not return a number."""


@dataclass
class Evaluator:
    """One thread's handle on an evaluation, called as `address(context, own, opponent, kings, side)`."""

    address: int
    context: int
    memory: object  # Keeps alive the objects that `address` and `context` point into.
    failures: list[BaseException] = field(default_factory=list)
    # The evaluation cache, which the search prefetches, or 0. It has `1 << EVAL_CACHE_BITS` 64-bit entries.
    cache_address: int = 0


class CompiledEvaluation:
    """An evaluation that the search can call without entering Python."""

    def __call__(self, board: Board) -> int:
        raise NotImplementedError

    def evaluator(self, variant: str) -> Evaluator | None:
        """Internal: return a new evaluator for one thread, or None if this instance must call Python."""
        raise NotImplementedError


def create_evaluator(evaluation: Evaluation, rules: Rules, stop: Callable[[], None]) -> Evaluator:
    """Return a new evaluator for one thread.

    If a Python function fails, its exception is appended to the evaluator's `failures`, and `stop` is called.
    """
    if isinstance(evaluation, CompiledEvaluation) and (evaluator := evaluation.evaluator(rules.name)):
        return evaluator
    failures: list[BaseException] = []

    def evaluate_position(_: int, own: int, opponent: int, kings: int, side: int) -> int:
        if failures:
            return 0
        try:
            value = call_evaluation(evaluation, create_board(Position(own, opponent, kings, side), rules))
        except BaseException as error:  # An exception must not unwind through a kernel.
            failures.append(error)
            stop()
            return 0
        return max(-MAX_EVALUATION, min(value, MAX_EVALUATION))

    callback = _CALLBACK_TYPE(evaluate_position)
    return Evaluator(ctypes.cast(callback, ctypes.c_void_p).value or 0, 0, callback, failures)


def call_evaluation(function: Evaluation, board: Board) -> int:
    """Return the result of `call_unrounded`, rounded to an integer."""
    value = call_unrounded(function, board)
    if isinstance(value, float) and abs(value) < MIN_MAN_VALUE:
        check_scale(function, _get_name(function), board)
    return round(value)


def call_unrounded(function: Evaluation, board: Board) -> float:
    """Return `function(board)`. If it fails, raise an `EvaluationError` with its name and the position."""
    try:
        value = function(board)
    except EvaluationError:
        raise
    except Exception as error:
        cause = f"raised {type(error).__name__}: {error}{_format_location(error)}"
        raise _create_error(function, board, cause) from error
    if isinstance(value, (int, numbers.Integral)):
        return int(value)
    with contextlib.suppress(TypeError, ValueError):
        if not math.isnan(value):  # Unlike `float`, this rejects a string.
            return max(-_MAX_FLOAT, min(float(value), _MAX_FLOAT))
    raise _create_error(function, board, f"returned {reprlib.repr(value)}, not a number")


def _get_name(function: Evaluation) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _create_error(function: Evaluation, board: Board, cause: str) -> EvaluationError:
    return EvaluationError(f"the evaluation {_get_name(function)} {cause}, in the position {board.fen()}")


def _format_location(error: Exception) -> str:
    user_frame = error.__traceback__ and error.__traceback__.tb_next
    return f" ({user_frame.tb_frame.f_code.co_filename}, line {user_frame.tb_lineno})" if user_frame else ""
