"""Specialization of kernels for each variant.

A *template* is a kernel module that reads `RULES` or imports from another template. A plain import compiles
it for English checkers, and `kernels_for` returns a copy for any variant. Only a template may import from a
template, because any other module would silently use the English constants in every variant.
"""

import functools
import importlib
import typing
from types import ModuleType
from typing import ClassVar, Literal

from crownhead.jit import specialize_module
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH

RULES = ENGLISH

Template = Literal[
    "bots.kernels",
    "classroom.playout_kernel",
    "collection.key_kernel",
    "endgame.format.index",
    "endgame.format.version1",
    "endgame.generate.bit_parallel.capture_sets",
    "endgame.generate.bit_parallel.flying_kings",
    "endgame.generate.bit_parallel.jumps",
    "endgame.generate.bit_parallel.placements",
    "endgame.generate.bit_parallel.routes",
    "endgame.generate.bit_parallel.solver",
    "endgame.generate.bit_parallel.steps",
    "endgame.generate.bit_parallel.streams",
    "endgame.generate.retrograde",
    "endgame.probe.draw_rule_search",
    "endgame.probe.lookup",
    "endgame.verify.kernels",
    "envs.kernels",
    "evaluation.handcrafted.features",
    "export.host",
    "export.memory",
    "export.review_kernels",
    "export.routes",
    "export.search_driver",
    "formats.pdn.pattern_kernel",
    "formats.pdn.replay_kernel",
    "proof.kernels.dfpn",
    "proof.kernels.extraction",
    "proof.kernels.leaves",
    "proof.kernels.state",
    "proof.verify.kernels",
    "rules.apply_kernels",
    "rules.board_kernels",
    "rules.capture_priority",
    "rules.diagonals",
    "rules.draw_counters",
    "rules.draw_kernels",
    "rules.long_jumps",
    "rules.movegen",
    "rules.perft_kernel",
    "rules.routes",
    "rules.termination",
    "search.kernels.api",
    "search.kernels.draws",
    "search.kernels.extensions",
    "search.kernels.iterative_deepening",
    "search.kernels.mate_search",
    "search.kernels.move_ordering",
    "search.kernels.negamax",
    "search.kernels.pruning",
    "search.kernels.quiescence",
    "search.kernels.reductions",
    "search.kernels.root",
    "search.kernels.skill",
    "search.kernels.state",
    "search.kernels.tablebase_probe",
    "search.kernels.tie_break",
    "search.kernels.transposition_table",
    "training.nnue.endgame_sampling",
    "training.nnue.playout",
    "training.nnue.recording",
]
TEMPLATES = frozenset(f"crownhead.{name}" for name in typing.get_args(Template))


class KernelModule:
    """The static type of a template. A subclass names the module, and lists the members that it uses:

        class DrawKernels(KernelModule):
            module = "rules.draw_kernels"
            read_draw_clock: Callable[[int], int]

    To copy a member's type instead, assign `staticmethod(draw_kernels.read_draw_clock)` to it. Do that, and
    the import, only under `TYPE_CHECKING`, because importing a template compiles it for English checkers.
    """

    module: ClassVar[Template]


def kernels_for[Kernels: KernelModule](
    rules: Rules, module: type[Kernels], *, ahead_of_time: bool = False
) -> Kernels:
    """Return `module` specialized for `rules`. An `ahead_of_time` copy can be exported but not called."""
    return typing.cast(Kernels, _load_template(rules, module.module, ahead_of_time))


@functools.cache
def _load_template(rules: Rules, module: Template, ahead_of_time: bool) -> ModuleType:
    name = f"crownhead.{module}"
    if rules.kernel_key == ENGLISH.kernel_key and not ahead_of_time:
        return importlib.import_module(name)
    # An export also depends on the fields that `kernel_key` omits, such as the notation.
    label = rules.name if ahead_of_time else "_".join(map(str, rules.kernel_key))
    overrides = {__name__: {"RULES": rules}}
    return specialize_module(name, label, TEMPLATES, overrides, ahead_of_time=ahead_of_time)
