"""The network file: a NumPy `.npz` archive with one array per layer."""

import zipfile
from typing import Any, cast

import numpy as np

from crownhead.evaluation.nnue.architecture import BUCKETS_PER_PHASE, Layers
from crownhead.evaluation.nnue.piece_values import PieceValues
from crownhead.rules import Variant
from crownhead.rules.variants import ENGLISH
from crownhead.storage import StrPath, atomic_write, check_format_version
from crownhead.storage.arrays import read_arrays

PIECE_VALUES_KEY = "worths"

_VERSION = 4  # Earlier versions store no variant, and are for English checkers.
_MAX_FILE_BYTES = 8 << 20
# Versions 1 and 2 have four phases, of which the first covers every position with up to eight pieces.
_OLD_BUCKET_COUNT = 12
_OLD_PHASE_BY_PHASE = (0, 0, 0, 1, 2, 3)


def is_network_file(path: str) -> bool:
    """Return whether the extension or the content of `path` marks it as a network file."""
    return path.lower().endswith(".npz") or zipfile.is_zipfile(path)


def read_network(path: StrPath) -> tuple[Layers, Variant]:
    """Return the arrays in `path`, not yet upgraded or validated, and the name of the variant."""
    arrays = read_arrays(path, max_bytes=_MAX_FILE_BYTES)
    check_format_version(int(arrays["network_version"]), _VERSION, path)
    return arrays, cast(Variant, str(arrays.get("variant", ENGLISH.name)))


def write_network(path: StrPath, layers: Layers, variant: str, piece_values: PieceValues) -> None:
    header: dict[str, Any] = {"network_version": _VERSION, "variant": variant, PIECE_VALUES_KEY: piece_values}
    with atomic_write(path, binary=True) as file:
        np.savez_compressed(file, allow_pickle=False, **header, **layers)


def upgrade_layers(arrays: Layers) -> Layers:
    """Return the layers among the `arrays` of any version, in the current layout.

    Old versions have fewer buckets. Each is copied to those that replace it, so evaluations are unchanged.
    """
    layers = {name: values for name, values in arrays.items() if np.ndim(values) and name != PIECE_VALUES_KEY}
    if np.ndim(layers.get("first_biases", ())) == 1:
        # Version 1 has a single first layer, and selects the later layers by phase alone.
        for name, values in layers.items():
            if "first" in name:
                layers[name] = np.stack([values] * _OLD_BUCKET_COUNT)
            else:
                layers[name] = np.repeat(values, BUCKETS_PER_PHASE, 0)
    if all(len(values) == _OLD_BUCKET_COUNT for values in layers.values()):
        old_buckets = [
            BUCKETS_PER_PHASE * phase + balance
            for phase in _OLD_PHASE_BY_PHASE
            for balance in range(BUCKETS_PER_PHASE)
        ]
        layers = {name: values[old_buckets] for name, values in layers.items()}
    return layers
