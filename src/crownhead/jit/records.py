"""NumPy record dtypes, derived from the protocols that give their fields a static type."""

import annotationlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

type RecordArray = NDArray[Any]


def create_dtype(protocol: type, *, align: bool = True) -> np.dtype[np.void]:
    """Return the record dtype whose fields are the annotations of `protocol`, in order.

    An `int` field is an `int64`. Any other field is `Annotated[static_type, dtype]`, or
    `Annotated[RecordArray, dtype, shape]` for an array.
    """
    fields = [
        (name, np.int64) if annotation is int else (name, *annotation.__metadata__)
        for name, annotation in annotationlib.get_annotations(protocol).items()
    ]
    return np.dtype(fields, align=align)
