"""Expansion of a tournament's player arguments, in which a directory stands for the agents in it."""

import collections
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from crownhead.arena.agents.player import AgentPlayer
from crownhead.arena.game import Player
from crownhead.arena.players.parsing import is_built_in, split_options
from crownhead.errors import InvalidArgumentError
from crownhead.text import sanitize_line

_MAIN_FILE = "agent.py"
_IGNORED_PREFIXES = (".", "_")
_logger = logging.getLogger(__name__)


def parse_entrants(specs: Iterable[str], parse_player: Callable[[str], Player]) -> list[Player]:
    """Return the players for `specs`, with unique names. A directory's options apply to all its agents."""
    players = []
    for spec in specs:
        target = split_options(spec)[0]
        directory = Path(os.path.expanduser(target))
        if not target or is_built_in(target) or not directory.is_dir():
            players.append(parse_player(spec))
            continue
        for name, path in _find_agents(directory).items():
            player = parse_player(f"{path}{spec.strip().removeprefix(target)}")
            player.name = path.stem if path.parent == directory else name
            players.append(player)
    _make_names_unique(players)
    return players


def _find_agents(directory: Path) -> dict[str, Path]:
    """Return each Python file, and each subdirectory's `agent.py` or only Python file, by entry name."""
    agents = {}
    skipped_names = []
    for entry in sorted(directory.iterdir()):
        if entry.name.startswith(_IGNORED_PREFIXES):
            continue
        scripts = list(filter(_is_script, entry.iterdir() if entry.is_dir() else [entry]))
        candidates = [script for script in scripts if script.name == _MAIN_FILE] or scripts
        if len(candidates) == 1:
            agents[entry.name] = candidates[0]
        else:
            skipped_names.append(entry.name)
    if not agents:
        raise InvalidArgumentError(
            f"there is no agent in {directory}: expected a Python file, or a subdirectory with {_MAIN_FILE}"
        )
    if skipped_names:
        _logger.warning(
            "Skipped entries of %s that are not agents: %s",
            directory,
            sanitize_line(", ".join(skipped_names)),
        )
    return agents


def _is_script(path: Path) -> bool:
    return path.suffix.lower() == ".py" and not path.name.startswith(_IGNORED_PREFIXES) and path.is_file()


def _make_names_unique(players: list[Player]) -> None:
    """Prefix duplicate agent names with their directories, and number any duplicates that remain."""
    players_by_name = collections.defaultdict(list)
    for player in players:
        players_by_name[player.name].append(player)
    for group in players_by_name.values():
        agents = [player for player in group if isinstance(player, AgentPlayer)]
        if len({agent.path.parent for agent in agents}) > 1:
            for agent in agents:
                agent.name = f"{agent.path.parent.name}/{agent.name}"
    used_names: set[str] = set()
    for player in players:
        base_name = player.name
        suffix = 1
        while player.name in used_names:
            suffix += 1
            player.name = f"{base_name} ({suffix})"
        used_names.add(player.name)
