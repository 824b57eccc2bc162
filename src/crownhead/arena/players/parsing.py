"""The command-line syntax of players: `2.5`, `alice.py`, `tuned.json,depth=6`, `"scan hub"`."""

import os
import re
import shutil
import sys
from typing import Any

from crownhead.arena.agents.player import AgentPlayer
from crownhead.arena.clock import parse_clock
from crownhead.arena.game import Player, PlayerFaultError
from crownhead.arena.players.engine import EnginePlayer
from crownhead.arena.players.hub import HubPlayer, split_command
from crownhead.arena.players.mcts import MctsPlayer
from crownhead.arena.players.random_player import RandomPlayer
from crownhead.book.default_book import open_book_file
from crownhead.classroom.mcts import check_simulations
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation.loading import BUILT_IN_EVALUATIONS, load_evaluation
from crownhead.evaluation.scripts import is_script_reference
from crownhead.rules import Variant
from crownhead.rules.variants import get_rules
from crownhead.search import Limit
from crownhead.storage import StrPath
from crownhead.text import replace_control_characters

_LAST_OPTION = re.compile(r"(.*),\s*(?:--)?([A-Za-z][\w.-]*\s*=[^,\"']*|no-[\w-]+|show-output)\s*", re.DOTALL)
_LEVEL = re.compile(r"(?:level[\s:=-]*)?([0-9]{1,9}(?:\.[0-9]{1,17})?)", re.IGNORECASE)
_AGENT = re.compile(r"agent:\s*(.+?)(?::(\w+))?", re.DOTALL)
_DATA_SUFFIXES = (".json", ".npz", ".py")
_OPTION_TYPES = {
    "time": float,
    "clock": str,
    "memory": int,
    "depth": int,
    "nodes": int,
    "simulations": int,
    "threads": int,
    "hash": int,
    "timeout": float,
    "name": str,
    "book": str,
}
# Each flag sets the corresponding option to False.
_FLAG_OPTIONS = {"no-book": "book", "no-endgames": "endgames", "show-output": "quiet"}


def parse_player(
    text: str,
    *,
    limit: Limit | None = None,
    threads: int | None = None,
    hash_mb: int | None = None,
    endgames: bool = True,
    book: bool | StrPath = True,
    variant: Variant = "english",
    memory_mb: int | None = None,
    show_output: bool = False,
) -> Player:
    """Return the player that `text` specifies, in the syntax of `crownhead match`.

    The keyword arguments are defaults, which per-player options in `text` override.
    """
    try:
        target, options, parameters = split_options(text)
        custom_name = options.pop("name", None)
        timeout = options.pop("timeout", None)
        name = custom_name or text.strip()
        if "simulations" in options:
            if target.lower() != "mcts":
                raise InvalidArgumentError("only mcts takes simulations=")
            check_simulations(options["simulations"])
            options["nodes"] = options.pop("simulations")
        if target.lower() == "mcts" and options.keys() - {"time", "clock", "nodes"}:
            raise InvalidArgumentError("mcts takes simulations=, time=, clock= and name=")
        limits = {key: options.pop(key) for key in ("time", "depth", "nodes") if key in options}
        if limits or "clock" in options:
            limit = Limit(**limits, **parse_clock(options.pop("clock", None)))
        if agent := _parse_agent(target):
            if limits.keys() - {"time"} or options.keys() - {"memory", "quiet"} or parameters:
                raise InvalidArgumentError(
                    "an agent takes time=, clock=, memory=, timeout=, name= and show-output"
                )
            arguments = {"memory_mb": options.get("memory", memory_mb), "timeout": timeout, "limit": limit}
            arguments |= {
                "name": custom_name,
                "on_output": None if options.get("quiet", not show_output) else _forward_output,
            }
            return AgentPlayer(
                *agent, **{key: value for key, value in arguments.items() if value is not None}
            )
        if options.keys() & {"memory", "quiet"}:
            raise InvalidArgumentError("only an agent takes memory= and show-output")
        defaults = {"threads": threads, "hash": hash_mb}
        defaults = {key: value for key, value in defaults.items() if value is not None}
        defaults |= {
            key: False for key, is_enabled in (("book", book), ("endgames", endgames)) if not is_enabled
        }
        if (command := _parse_hub_command(target)) is not None:
            if "scripts" in options:
                raise InvalidArgumentError("only a weights file takes script=")
            if isinstance(options.get("book"), str):
                raise InvalidArgumentError("a Hub engine takes no book=: name its book in its command line")
            defaults |= {} if endgames else {"bb-size": 0}  # Scan's parameter for tablebases.
            return HubPlayer(
                command,
                limit=limit,
                parameters=options | parameters,
                preferences=defaults,
                timeout=timeout,
                name=name,
            )
        if parameters or (
            timeout is not None and not is_script_reference(target) and not os.path.isfile(target)
        ):
            raise InvalidArgumentError(
                "only a Hub engine takes param. options, and only it or a player from a file takes timeout="
            )
        if not isinstance(book_option := options.get("book", book), bool):
            if not book_option:
                raise InvalidArgumentError("book= needs the name of a file")
            options["book"] = os.path.expanduser(book_option)
            open_book_file(options["book"]).check_variant(get_rules(variant).name)
        return _create_built_in_player(
            target, name, limit, defaults | options | {"timeout": timeout}, variant
        )
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"player {text!r}: {error}") from None


def prepare_or_raise(player: Player, variant: Variant) -> None:
    """Prepare a command's only player, and raise `InvalidArgumentError` if it has a fault."""
    try:
        player.prepare(variant)
    except PlayerFaultError as fault:
        raise InvalidArgumentError(f"{player.name} cannot play: {fault}\n{fault.details}".strip()) from None


def _forward_output(text: str) -> None:
    print(replace_control_characters(text.replace("\r\n", "\n")), end="", file=sys.stderr, flush=True)


def _parse_agent(target: str) -> tuple[str, str] | None:
    """Return an agent's path and function name, or None. A Hub command line may also end in `.py`."""
    if pattern_match := _AGENT.fullmatch(target):
        return pattern_match[1], pattern_match[2] or "choose"
    is_agent = (
        target.lower().endswith(".py")
        and not target.startswith("hub:")
        and _parse_hub_command(target) is None
    )
    return (target, "choose") if is_agent else None


def _create_built_in_player(
    target: str, name: str, limit: Limit | None, options: dict[str, Any], variant: Variant
) -> Player:
    if target.lower() == "random":
        player = RandomPlayer()
        player.name = name
        return player
    if target.lower() == "mcts":
        return MctsPlayer(limit, name=name)
    scripts = options.pop("scripts", ())
    if "hash" in options:
        options["hash_mb"] = options.pop("hash")
    if level := _LEVEL.fullmatch(target):
        name = f"level {name}" if name == level[1] else name
        return EnginePlayer(
            level=float(level[1]) if "." in level[1] else int(level[1]), limit=limit, name=name, **options
        )
    evaluation = (
        None
        if target.lower() == "engine"
        else load_evaluation(os.path.expanduser(target), variant, scripts=scripts)
    )
    return EnginePlayer(evaluation, limit=limit, name=name, **options)


def is_built_in(target: str) -> bool:
    return target.lower() in ("engine", "random", "mcts", *BUILT_IN_EVALUATIONS) or bool(
        _LEVEL.fullmatch(target)
    )


def _parse_hub_command(target: str) -> str | None:
    """Return the command line in `target`, or None if `target` is not an external engine."""
    if target.startswith("hub:"):
        return target.removeprefix("hub:").strip()
    if is_built_in(target):
        return None
    path = os.path.expanduser(re.sub(r"(?<=\.py):\w*$", "", target))
    if os.path.isfile(path):
        is_program = not path.lower().endswith(_DATA_SUFFIXES) and shutil.which(os.path.abspath(path))
        return path if is_program else None
    if any(map(shutil.which, split_command(target)[:1])):
        return target
    if path.lower().endswith(_DATA_SUFFIXES):
        return None
    raise InvalidArgumentError(
        "there is no such file or program. A player is engine, random, mcts, a level from 1 to 10, "
        "an agent's file.py, network, heuristics, material, a weights or network file, file.py:name, "
        "or a Hub engine's command line"
    )


def split_options(text: str) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """Split `text` into the target (a name, path or command line), its options and its Hub parameters."""
    options: dict[str, Any] = {}
    parameters: dict[str, Any] = {}
    while not os.path.exists(text) and (pattern_match := _LAST_OPTION.fullmatch(text)):
        text = pattern_match[1]
        key, equals, value = (part.strip() for part in pattern_match[2].partition("="))
        if key in _FLAG_OPTIONS and not equals:
            options[_FLAG_OPTIONS[key]] = False
        elif key.startswith("param."):
            parameters.setdefault(key.removeprefix("param."), value)
        elif key == "script":
            options.setdefault("scripts", []).append(value)
        elif key in _OPTION_TYPES:
            try:
                options.setdefault(key, _OPTION_TYPES[key](value))
            except ValueError:
                expected = "a whole number" if _OPTION_TYPES[key] is int else "a number of seconds"
                raise InvalidArgumentError(f"{key} must be {expected}, got {value!r}") from None
        else:
            valid_options = ", ".join(
                [*(f"{name}=" for name in _OPTION_TYPES), "script=", *_FLAG_OPTIONS, "param.NAME="]
            )
            raise InvalidArgumentError(f"unknown option {pattern_match[2]!r}: choose from {valid_options}")
    return text.strip(), options, parameters
