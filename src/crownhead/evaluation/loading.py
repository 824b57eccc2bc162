"""Loading an evaluation from a built-in name, a file or a script."""

import os
import re
from collections.abc import Callable, Sequence

from crownhead.evaluation.base import CompiledEvaluation, Evaluation, EvaluationError
from crownhead.evaluation.handcrafted.heuristics import Heuristics
from crownhead.evaluation.nnue.network import Network, get_shipped_path
from crownhead.evaluation.nnue.network_file import is_network_file
from crownhead.evaluation.scripts import ScriptFunction, is_script_reference, load_function
from crownhead.rules import Variant
from crownhead.storage import StrPath

# Maps each name to a factory whose argument is the variant.
BUILT_IN_EVALUATIONS: dict[str, Callable[[Variant], Evaluation]] = {
    "network": Network.default,
    "heuristics": Heuristics.default,
    "material": lambda _: Heuristics.material(),
}
_SCRIPT_OPTION = re.compile(r",\s*script\s*=\s*")


def load_default_evaluation(variant: Variant) -> Evaluation:
    """Return the shipped network for `variant`, or its heuristics if it has no network."""
    return Network.default(variant) if get_shipped_path(variant).exists() else Heuristics.default(variant)


def load_evaluation(
    source: StrPath, variant: Variant = "english", *, scripts: Sequence[StrPath] = ()
) -> Evaluation:
    """Return the evaluation that `source` names.

    Args:
        source: `network`, `heuristics`, `material`, the path of a network or weights file, or `file.py:name`
            for a Python function.
        variant: The variant whose `network` or `heuristics` is loaded.
        scripts: The only Python files that a weights file may run. They can also follow its path in `source`,
            as in `mine.json,script=mine.py`.
    """
    name, *inline_scripts = _SCRIPT_OPTION.split(os.fspath(source))
    if name in BUILT_IN_EVALUATIONS:
        return BUILT_IN_EVALUATIONS[name](variant)
    if is_script_reference(name):
        return _unwrap_compiled_evaluation(load_function(name))
    if not os.path.exists(name) and "." not in name:
        raise EvaluationError(
            f"unknown evaluation {name!r}: choose {', '.join(BUILT_IN_EVALUATIONS)}, a file, or file.py:name"
        )
    if is_network_file(name):
        return Network.load(name)
    return Heuristics.load(name, scripts=[*inline_scripts, *scripts])


def is_script_source(source: str) -> bool:
    """Return whether `load_evaluation(source)` would run a Python file."""
    return is_script_reference(source) or bool(_SCRIPT_OPTION.search(source))


def _unwrap_compiled_evaluation(wrapper: ScriptFunction) -> Evaluation:
    """Return the `Heuristics` or `Network` in `wrapper`, or `wrapper` itself if it holds a plain function.

    Unwrapping preserves the compiled speed and `Heuristics.explain`. Extra heuristics are wrapped
    individually, so that they can still be pickled.
    """
    evaluation = wrapper.function
    if not isinstance(evaluation, Heuristics):
        return evaluation if isinstance(evaluation, CompiledEvaluation) else wrapper
    names_by_id = {id(value): name for name, value in wrapper.script.load_globals().items()}
    extra = dict(evaluation.extra)
    for name, function in evaluation.extra.items():
        if id(function) in names_by_id:
            extra[name] = ScriptFunction(wrapper.script, names_by_id[id(function)])
    return Heuristics(evaluation.weights, extra)
