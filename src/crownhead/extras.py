"""Lazy imports of optional dependencies."""

import importlib
from typing import Any

from crownhead.errors import MissingExtraError


def import_extra(module_name: str, extra: str) -> Any:
    """Import `module_name`, or raise `MissingExtraError` with the command that installs `extra`."""
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module_name.partition('.')[0]}, from the '{extra}' extra. "
            f'In your Crownhead clone, run: pip install ".[{extra}]"'
        ) from error
