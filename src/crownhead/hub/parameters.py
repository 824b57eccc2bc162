"""Parsing of the Hub commands `set-param` (engine parameters) and `level` (search limits)."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from crownhead.errors import InvalidArgumentError
from crownhead.formats.hub import SCAN_VARIANT_NAMES, write_message
from crownhead.rules.variants import ENGLISH, INTERNATIONAL, VARIANTS
from crownhead.search import Limit
from crownhead.search.engine import MAX_HASH_MB, MAX_THREADS
from crownhead.search.levels import MAX_LEVEL
from crownhead.search.limit import MAX_DEPTH

_ENUM_VALUES = {
    "variant": tuple({**VARIANTS, **SCAN_VARIANT_NAMES}),
    "orientation": ("auto", "standard", "flipped", "a1"),
}
# The variant names of Scan and of pydraughts.
_VARIANT_ALIASES = {**SCAN_VARIANT_NAMES, "standard": INTERNATIONAL.name, "frysk!": "frysk"}
_INTEGER_MAXIMA = {"threads": MAX_THREADS, "hash": MAX_HASH_MB, "level": MAX_LEVEL}
_BOOLEAN_VALUES = {"true": True, "false": False}
_MAX_NODES = 10**18


@dataclass
class HubParameters:
    """The engine's parameters, under their protocol names.

    An empty `eval` selects the default evaluation. If `variant` is None, it is inferred from each position.
    """

    variant: str | None
    orientation: str
    threads: int
    hash: int
    book: bool
    endgames: bool
    eval: str
    level: int = MAX_LEVEL

    def __post_init__(self) -> None:
        for name in (*_ENUM_VALUES, *_INTEGER_MAXIMA):
            if (value := getattr(self, name)) is not None:
                self.set(name, str(value))

    def format_declarations(self) -> Iterator[str]:
        """Yield a `param` message for each parameter."""
        for name, value in (vars(self) | {"variant": self.variant or ENGLISH.name}).items():
            type_fields: dict[str, object] = {"type": "bool" if isinstance(value, bool) else "string"}
            if name in _ENUM_VALUES:
                type_fields = {"type": "enum", "values": " ".join(_ENUM_VALUES[name])}
            elif name in _INTEGER_MAXIMA:
                type_fields = {"type": "int", "min": 1, "max": _INTEGER_MAXIMA[name]}
            yield write_message("param", name=name, value=value, **type_fields)

    def set(self, name: str, text: str) -> None:
        """Parse `text` as the value of `name`. An unknown `name` is ignored, as the protocol requires."""
        if name == "variant":
            text = _VARIANT_ALIASES.get(text.lower(), text)
        value: object = text
        if name in _ENUM_VALUES:
            value = text.lower() if text.lower() in _ENUM_VALUES[name] else None
            expected = " or ".join(_ENUM_VALUES[name])
        elif name in _INTEGER_MAXIMA:
            is_in_range = text.isdecimal() and len(text) < 10 and 1 <= int(text) <= _INTEGER_MAXIMA[name]
            value = int(text) if is_in_range else None
            expected = f"from 1 to {_INTEGER_MAXIMA[name]}"
        elif isinstance(vars(self).get(name), bool):
            value = _BOOLEAN_VALUES.get(text.lower())
            expected = "true or false"
        if value is None:
            raise InvalidArgumentError(f"{name} must be {expected}, got {text!r}")
        if name in vars(self):
            setattr(self, name, value)


def parse_limit(arguments: Mapping[str, str]) -> Limit:
    """Convert the arguments of a `level` command to a `Limit`. An empty `Limit` means an infinite search."""
    if "infinite" in arguments:
        return Limit()
    move_time, clock, increment, moves_to_go, depth, nodes = (
        _parse_number(arguments, name) for name in ("move-time", "time", "inc", "moves", "depth", "nodes")
    )
    increment = max(0.0, increment or 0.0)
    return Limit(
        time=None if move_time is None else max(0.0, move_time),
        depth=None if depth is None else min(max(1, int(depth)), MAX_DEPTH),
        nodes=None if nodes is None else min(max(1, int(nodes)), _MAX_NODES),
        # Hub adds the increment before the move, whereas `Limit` adds it after the move.
        clock=None if clock is None else max(0.0, clock + increment),
        increment=increment,
        moves_to_go=int(moves_to_go) if moves_to_go and moves_to_go >= 1 else None,
    )


def _parse_number(arguments: Mapping[str, str], name: str) -> float | None:
    if name not in arguments:
        return None
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(arguments[name])):
            return number
    raise InvalidArgumentError(f"level {name} must be a number, got {arguments[name]!r}")
