"""The static types of this package's templates, for `kernels_for`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from crownhead.rules.compiled import KernelModule

if TYPE_CHECKING:
    from crownhead.endgame.format.files import Table
    from crownhead.endgame.format.slices import Slice
    from crownhead.endgame.generate.bit_parallel import solver


class RetrogradeKernels(KernelModule):
    module = "endgame.generate.retrograde"
    solve_dtm: Callable[[Slice, int, int], list[Table]]


class BitParallelKernels(KernelModule):
    module = "endgame.generate.bit_parallel.solver"
    BitParallelSolver: type[solver.BitParallelSolver]


class DrawRuleKernels(KernelModule):
    module = "endgame.probe.draw_rule_search"
    IN_TIME: int
    SEARCH_STATE: np.dtype[np.void]
    UNRESOLVED: int
    is_pv_in_time: Callable[[Any, int, int, int, int, int], int]
    search_draw_rules: Callable[[Any, int, int, int, int, int, int], int]


class LookupKernels(KernelModule):
    module = "endgame.probe.lookup"
    EXTRA_PLIES: int
    evaluate_distance: Callable[[int, int, int, int, int], int]
    probe_for_search: Callable[[int, int, int, int, int], int]
    probe_value: Callable[[int, int, int, int, int, int], int]


class VerifierKernels(KernelModule):
    module = "endgame.verify.kernels"
    CHECK_RESULT: np.dtype[np.void]
    check_by_probing: Callable[[int, Any, Any, Any, Any, Any, int, int, int, int], None]
    check_planes: Callable[[int, Any, Any, int, Any, int, int, int], None]
