"""Serialization of functions, tasks, results and exceptions between processes."""

import pickle
import threading
import traceback
from typing import Any

import cloudpickle

from crownhead.errors import CrownheadError, InvalidArgumentError


class WorkerError(CrownheadError):
    """A worker process or the scheduler failed, or is unreachable."""


def serialize_object(value: object) -> bytes:
    """Pickle `value` with cloudpickle, which supports lambdas and functions from notebooks or scripts."""
    try:
        return bytes(cloudpickle.dumps(value))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InvalidArgumentError(
            f"the task cannot be pickled for other processes ({error}): use one worker"
        ) from error


class SerializedFunction:
    """A pickled function. Each thread that calls it unpickles its own copy."""

    def __init__(self, pickled_function: bytes) -> None:
        self._pickled_function = pickled_function
        self._thread_local = threading.local()

    def __call__(self, task: bytes) -> bytes:
        """Run the serialized `task`, and return the serialized reply `(result, error, traceback_text)`."""
        try:
            if not hasattr(self._thread_local, "function"):
                self._thread_local.function = pickle.loads(self._pickled_function)
            return serialize_object((self._thread_local.function(pickle.loads(task)), None, ""))
        except Exception as error:
            return serialize_object((None, _ensure_picklable(error), traceback.format_exc()))

    def __reduce__(self) -> tuple[Any, ...]:
        return SerializedFunction, (self._pickled_function,)


def deserialize_reply(reply: bytes) -> Any:
    """Return the result in `reply`, or raise the task's exception."""
    result, error, traceback_text = pickle.loads(reply)
    if error is not None:
        raise error from WorkerError(f"in a worker:\n{traceback_text}")
    return result


def _ensure_picklable(error: Exception) -> Exception:
    try:
        pickle.loads(serialize_object(error))
    except Exception:
        return WorkerError(f"a task failed with {error!r}")
    return error
