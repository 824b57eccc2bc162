"""Fingerprints of what affects a player beyond `settings()`. They validate resumed runs and workers."""

from collections.abc import Iterable

from crownhead.arena.game import Player
from crownhead.arena.players.engine import EnginePlayer, sample_evaluation
from crownhead.arena.players.hub import HubPlayer
from crownhead.arena.players.random_player import RandomPlayer
from crownhead.evaluation.loading import load_default_evaluation
from crownhead.rules.ruleset import Rules
from crownhead.search.levels import get_levels
from crownhead.search.versions import TABLEBASE_COMPONENT


def get_dependency_fingerprints(players: Iterable[Player], rules: Rules) -> dict[str, str]:
    """Return the versions of the installed components that the engines among `players` use."""
    fingerprints: dict[str, str] = {}
    for player in players:
        if isinstance(player, EnginePlayer):
            fingerprints |= player.get_component_versions(rules)
    return fingerprints


def get_tablebase_fingerprint(players: Iterable[Player], rules: Rules) -> str | None:
    """Return the version of the installed tablebases, or None if none of `players` uses them."""
    return get_dependency_fingerprints(players, rules).get(TABLEBASE_COMPONENT)


def get_defaults_fingerprint(players: Iterable[Player], rules: Rules) -> str | None:
    """Return a fingerprint of the default evaluation and the level parameters, where `players` use them."""
    engines = [player for player in players if isinstance(player, EnginePlayer)]
    parts = []
    if any(engine.has_default_evaluation for engine in engines):
        parts.append(repr(sample_evaluation(load_default_evaluation(rules.name), rules)))
    if any(engine.has_level for engine in engines):
        levels = get_levels(rules).values()
        parts.append(repr([(level.depth_drop_probability, level.evaluation_noise) for level in levels]))
    return " ".join(parts) or None


def has_incomplete_settings(player: Player) -> bool:
    """Return whether `player` can change while `settings()` stays the same, as an external program can."""
    if isinstance(player, EnginePlayer):
        return player.has_unidentifiable_evaluation()
    has_default_settings = type(player).settings is Player.settings and type(player) is not RandomPlayer
    return has_default_settings or isinstance(player, HubPlayer)
