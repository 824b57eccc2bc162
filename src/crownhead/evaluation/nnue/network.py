"""`Network`: the NNUE evaluation."""

import functools
import threading
from pathlib import Path
from typing import Any, Self

import numpy as np

from crownhead.errors import FileError, InvalidArgumentError
from crownhead.evaluation.base import CompiledEvaluation, Evaluator
from crownhead.evaluation.nnue.architecture import BUCKET_COUNT, WIDTHS, Layers, get_layer_shapes
from crownhead.evaluation.nnue.inference import (
    compile_forward_pass,
    create_workspace_dtype,
    create_workspace_fields,
)
from crownhead.evaluation.nnue.network_file import (
    PIECE_VALUES_KEY,
    read_network,
    upgrade_layers,
    write_network,
)
from crownhead.evaluation.nnue.piece_values import PieceValues, get_piece_values
from crownhead.jit import allocate_aligned, get_kernel_address
from crownhead.rules import Board, Variant
from crownhead.rules.board import get_board_position
from crownhead.rules.variants import ENGLISH, get_rules
from crownhead.storage import StrPath

_DATA_DIRECTORY = Path(__file__).parents[1] / "data"


class Network(CompiledEvaluation):
    """A quantized neural network (NNUE) for one variant, as `crownhead train` produces it.

    Args:
        layers: The arrays of a network file, by name.
        variant: The variant that the network evaluates. A board of any other variant is rejected.
    """

    def __init__(self, layers: Layers, variant: Variant = "english") -> None:
        rules = get_rules(variant)
        self._variant = variant
        self._grid = rules.grid
        self._piece_values = PieceValues(*map(int, layers.get(PIECE_VALUES_KEY, get_piece_values(rules))))
        layers = upgrade_layers(layers)
        self._width = int(np.size(layers.get("first_biases", ()))) // BUCKET_COUNT
        if self._width not in WIDTHS:
            raise InvalidArgumentError(f"a network's width must be one of {WIDTHS}, got {self._width}")
        shapes = get_layer_shapes(self._width, self._grid)
        for name, (shape, dtype) in shapes.items():
            if name not in layers or layers[name].shape != shape or layers[name].dtype != dtype:
                raise InvalidArgumentError(f"a network needs {name}, as {np.dtype(dtype)} of shape {shape}")
        self._layers = {name: layers[name] for name in shapes}
        self._thread_local = threading.local()

    @classmethod
    def default(cls, variant: Variant = "english") -> Self:
        """Return the shipped network for `variant`."""
        path = get_shipped_path(variant)
        if not path.exists():
            raise InvalidArgumentError(f"Crownhead ships no network for {variant}: use the heuristics")
        return cls.load(path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a network file of any version."""
        try:
            return cls(*read_network(path))
        except (ValueError, TypeError, KeyError) as error:
            raise FileError(f"{path} is not a network file, or is damaged: {error}") from None

    def save(self, path: StrPath) -> None:
        """Write a network file."""
        write_network(path, self._layers, self._variant, self._piece_values)

    @property
    def variant(self) -> str:
        """The variant that the network was trained for."""
        return self._variant

    @property
    def width(self) -> int:
        """The size of the first layer."""
        return self._width

    @property
    def layers(self) -> Layers:
        """Internal: the quantized arrays, by their names in a network file."""
        return self._layers

    def __call__(self, board: Board) -> int:
        self._check_variant(board.variant)
        if not hasattr(self._thread_local, "evaluator"):
            self._thread_local.evaluator = self.evaluator(board.variant)
        forward_pass = compile_forward_pass(self._width, self._grid)
        return forward_pass(self._thread_local.evaluator.context, *get_board_position(board))

    def evaluator(self, variant: str) -> Evaluator:
        """Internal: return a new evaluator for one thread, with its own workspace."""
        self._check_variant(variant)
        workspace = allocate_aligned(1, create_workspace_dtype(self._width, self._grid))
        for name, values in self._workspace_fields.items():
            workspace[0][name][: values.size] = values.ravel()
        address = get_kernel_address(compile_forward_pass(self._width, self._grid))
        cache_address = workspace["eval_cache"].ctypes.data
        return Evaluator(address, workspace.ctypes.data, workspace, cache_address=cache_address)

    @functools.cached_property
    def _workspace_fields(self) -> Layers:
        return create_workspace_fields(self._layers, self._piece_values, self._grid)

    def _check_variant(self, variant: str) -> None:
        if variant != self._variant:
            raise InvalidArgumentError(
                f"this network cannot evaluate {variant}: it was trained for {self._variant}"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self._layers | {PIECE_VALUES_KEY: np.array(self._piece_values)}, self._variant)

    def __repr__(self) -> str:
        return f"<Network of width {self._width}>"


def get_shipped_path(variant: str) -> Path:
    """Return the path of the shipped network for `variant`. The file may not exist."""
    name = "network" if get_rules(variant) is ENGLISH else f"network-{variant}"
    return _DATA_DIRECTORY / f"{name}.npz"
