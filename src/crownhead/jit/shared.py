"""Functions with one source that kernels compile and Python interprets."""

from collections.abc import Callable
from typing import Any, cast

from crownhead.jit.compiler import INLINE_OPTIONS
from crownhead.jit.pipeline import Helper


class _SharedHelper(Helper):
    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.py_func(*arguments, **keywords)


def shared[Function: Callable[..., Any]](function: Function) -> Function:
    """Declare an `inline` helper that Python can call too. Such a call compiles nothing."""
    return cast(Function, _SharedHelper(function, INLINE_OPTIONS))
