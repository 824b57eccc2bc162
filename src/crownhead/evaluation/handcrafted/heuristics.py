"""`Heuristics`: the handcrafted linear evaluation."""

import numbers
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from crownhead.errors import FileError, InvalidArgumentError
from crownhead.evaluation.base import CompiledEvaluation, Evaluation, Evaluator, call_unrounded
from crownhead.evaluation.constants import MAX_EVALUATION
from crownhead.evaluation.handcrafted.feature_names import CONTEXT, FEATURE_COUNT, FEATURES
from crownhead.evaluation.handcrafted.weights_file import read_weights, write_weights
from crownhead.jit import allocate_aligned, get_kernel_address
from crownhead.rules import Board, Variant
from crownhead.rules.board import get_board_position, get_board_rules
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules
from crownhead.storage import StrPath

if TYPE_CHECKING:
    from crownhead.evaluation.handcrafted import features

_DATA_DIRECTORY = Path(__file__).parents[1] / "data"
_FLYING_KING_WEIGHT = 300


class _FeatureKernels(KernelModule):
    module = "evaluation.handcrafted.features"
    if TYPE_CHECKING:
        compute_features = staticmethod(features.compute_features)
        compute_weighted_sum = staticmethod(features.compute_weighted_sum)


class Heuristics(CompiledEvaluation):
    """A weighted sum of named heuristics, with each term rounded to an integer.

    Args:
        weights: The weight of each heuristic, in hundredths of a man. An omitted heuristic has weight 0.
        extra: Your own heuristics by name, as functions from a board to a number for the side to move.
    """

    def __init__(self, weights: Mapping[str, float], extra: Mapping[str, Evaluation] | None = None) -> None:
        self._extra = dict(extra or {})
        if duplicate_names := sorted(self._extra.keys() & FEATURES.keys()):
            raise InvalidArgumentError(f"there is already a heuristic named {duplicate_names[0]!r}")
        for name, function in self._extra.items():
            if not callable(function):
                raise InvalidArgumentError(f"the heuristic {name!r} must be a function, got {function!r}")
        self._weights: dict[str, float] = dict.fromkeys([*FEATURES, *self._extra], 0)
        for name, weight in weights.items():
            if name not in self._weights:
                raise InvalidArgumentError(
                    f"unknown heuristic {name!r}: choose from {', '.join(self._weights)}"
                )
            if isinstance(weight, bool) or not (
                isinstance(weight, numbers.Real) and abs(weight) <= MAX_EVALUATION
            ):
                raise InvalidArgumentError(
                    f"the weight of {name} must be a number from {-MAX_EVALUATION:,} to {MAX_EVALUATION:,}, "
                    f"got {weight!r}"
                )
            self._weights[name] = int(weight) if weight == int(weight) else float(weight)
        self._weight_vector = np.array([self._weights[name] for name in FEATURES], np.float64)
        self._extra_terms = [
            (self._weights[name], function) for name, function in self._extra.items() if self._weights[name]
        ]

    @classmethod
    def default(cls, variant: Variant = "english") -> Self:
        """Return the shipped weights for `variant`, or else the English weights adapted to its rules."""
        rules = get_rules(variant)
        if (tuned_path := _DATA_DIRECTORY / f"heuristics-{rules.name}.json").exists():
            return cls.load(tuned_path)
        return cls(_adapt_weights(cls.load(_DATA_DIRECTORY / "heuristics.json").weights, rules))

    @classmethod
    def material(cls) -> Self:
        """Return an evaluation that counts only material: 100 for a man and 150 for a king."""
        return cls({"men": 100, "kings": 150})

    @classmethod
    def load(
        cls, path: StrPath, *, extra: Mapping[str, Evaluation] | None = None, scripts: Sequence[StrPath] = ()
    ) -> Self:
        """Read a weights file.

        Args:
            path: The JSON file to read.
            extra: Your own heuristics by name. They override the functions that the file references.
            scripts: The Python files that may be run to load the functions that the file references.
        """
        try:
            return cls(*read_weights(path, extra or {}, scripts, Heuristics))
        except InvalidArgumentError as error:
            raise FileError(f"{path}: {error}") from None

    def save(self, path: StrPath) -> None:
        """Write a weights file. It references the script of each heuristic that `load_evaluation` loaded."""
        write_weights(path, self._weights, self._extra)

    @property
    def extra(self) -> Mapping[str, Evaluation]:
        """Your own heuristics, by name."""
        return MappingProxyType(self._extra)

    @property
    def weights(self) -> Mapping[str, float]:
        """The weight of each heuristic, in hundredths of a man."""
        return MappingProxyType(self._weights)

    def features(self, board: Board) -> dict[str, float]:
        """Return each heuristic's value in `board`: the side to move's count minus the opponent's."""
        extra_features = {name: call_unrounded(function, board) for name, function in self._extra.items()}
        return dict(zip(FEATURES, _compute_built_in_features(board).tolist(), strict=True)) | extra_features

    def explain(self, board: Board) -> dict[str, int]:
        """Return each heuristic's term in the evaluation of `board`. The terms sum to the evaluation."""
        return {name: round(count * self._weights[name]) for name, count in self.features(board).items()}

    def __call__(self, board: Board) -> int:
        total = sum(map(round, (self._weight_vector * _compute_built_in_features(board)).tolist()))
        for weight, function in self._extra_terms:
            total += round(weight * call_unrounded(function, board))
        return total

    def evaluator(self, variant: str) -> Evaluator | None:
        """Internal: return a new evaluator for one thread, or None if an extra heuristic has a weight."""
        if self._extra_terms:
            return None
        rules = get_rules(variant)
        context = allocate_aligned(1, CONTEXT)
        context["weights"] = self._weight_vector
        context["crowning_mask"] = rules.crowning_mask
        address = get_kernel_address(kernels_for(rules, _FeatureKernels).compute_weighted_sum)
        return Evaluator(address, context.ctypes.data, context)

    def __repr__(self) -> str:
        return f"Heuristics({self._weights})"


def _adapt_weights(english_weights: Mapping[str, float], rules: Rules) -> Mapping[str, float]:
    if rules.blocked_side_wins:
        # In giveaway a side loses by being forced to jump, so mobility matters more than having few pieces.
        return {"men": -10, "kings": -10, "safe_mobility": 5, "mobility": 5}
    return {**english_weights, "kings": _FLYING_KING_WEIGHT} if rules.flying_kings else english_weights


def _compute_built_in_features(board: Board) -> NDArray[np.int64]:
    feature_vector = np.empty(FEATURE_COUNT, np.int64)
    rules = get_board_rules(board)
    kernels = kernels_for(rules, _FeatureKernels)
    kernels.compute_features(feature_vector, *get_board_position(board), rules.crowning_mask)
    return feature_vector
