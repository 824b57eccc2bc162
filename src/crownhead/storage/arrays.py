"""A validating reader for NumPy `.npz` files, which store networks and self-play data."""

import io
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crownhead.storage.paths import StrPath
from crownhead.storage.reading import read_bytes


def read_arrays(path: StrPath, *, max_bytes: int) -> dict[str, NDArray[Any]]:
    """Return the arrays in `path` by name. Verify every checksum, and raise `ValueError` on corruption."""
    content = io.BytesIO(read_bytes(path, max_bytes=max_bytes))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise ValueError(f"its uncompressed size exceeds the limit of {max_bytes:,} bytes")
            # zipfile verifies a CRC only at the end of a member, and NumPy may stop reading before that.
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
    except Exception as error:  # corrupt data can raise any exception type
        raise ValueError(str(error) or type(error).__name__) from None
