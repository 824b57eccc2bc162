"""Filtering games by their tags and moves, and statistics of the moves played from a position."""

import collections
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from anyascii import anyascii

from crownhead.formats.pdn.dates import DateRange
from crownhead.formats.pdn.game import Game
from crownhead.formats.pdn.patterns import Pattern, check_pattern, is_pattern_valid
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_position
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import VARIANTS, get_rules


@dataclass(frozen=True)
class Query:
    """The criteria that a game must match. An empty criterion matches every game."""

    player: str = ""  # search terms for either player's name
    tags: dict[str, str] = field(default_factory=dict)  # search terms by tag name
    result: str = ""  # a normalized result, or `win` or `loss` for `player`
    openings: Sequence[Board] = ()  # the game must start with the move stack of one of these
    position: Board | None = None  # the main line must reach this position, by any move order
    dates: DateRange | None = None

    def find_ply(self, game: Game) -> int | None:
        """Return the first ply at which `game` matches, or None. A query on tags alone matches at ply 0."""
        if not self._match_tags(game):
            return None
        if not self.openings and self.position is None:
            return 0
        if not game.playable:
            return None
        opening_lengths = [len(board.move_stack) for board in self.openings if _has_opening(game, board)]
        if self.openings and not opening_lengths:
            return None
        if self.position is None:
            return opening_lengths[0]
        if game.rules.name != self.position.variant:
            return None
        target_position = get_board_position(self.position)
        nodes = [game.root, *game.root.mainline()]
        return next((ply for ply, node in enumerate(nodes) if node.raw_position == target_position), None)

    def _match_tags(self, game: Game) -> bool:
        if self.dates and not self.dates.match_tag(game.tags.get("Date", "")):
            return False
        if not all(_contains_terms(game.tags.get(name, ""), terms) for name, terms in self.tags.items()):
            return False
        sides = [side for side in Color if _contains_terms(game.tags.get(str(side), ""), self.player)]
        if self.result in ("win", "loss"):
            return bool(game.winner) and any(
                (game.winner is side) == (self.result == "win") for side in sides
            )
        return bool(sides) and self.result in ("", game.result)


class PatternMatcher:
    """Matches `pattern` against games of any variant, or only of `variant` if that is set."""

    def __init__(self, pattern: Pattern, variant: str | None = None) -> None:
        self._pattern = pattern
        self._allowed_rules = [*VARIANTS.values()] if variant is None else [get_rules(variant)]
        self._seen_rules: dict[str, Rules] = {}
        check_pattern(pattern, self._allowed_rules)

    def find_ply(self, game: Game) -> int | None:
        """Return the first matching ply, or None, as also if the pattern is invalid in the game's variant."""
        if game.rules not in self._allowed_rules:
            return None
        self._seen_rules[game.rules.name] = game.rules
        return self._pattern.find_ply(game) if is_pattern_valid(self._pattern, game.rules) else None

    def check_variants(self) -> None:
        """Raise `InvalidArgumentError` if the pattern was invalid in the variant of every game seen."""
        check_pattern(self._pattern, self._seen_rules.values())


class Continuations:
    """Result counts for each move played from one position."""

    def __init__(self) -> None:
        self._counts: dict[Move, collections.Counter[str]] = collections.defaultdict(collections.Counter)

    def add_game(self, game: Game, ply: int) -> None:
        """Count the result of `game` for its move at `ply`, if it has one."""
        for move in game.moves[ply : ply + 1]:
            self._counts[move][str(game.winner or game.result)] += 1

    def get_rows(self, turn: Color) -> list[dict[str, object]]:
        """Return one row of statistics for each move, the most frequent first."""
        return [
            create_continuation_row(
                turn, move, counts.total(), counts["Black"], counts["1/2-1/2"], counts["White"]
            )
            for move, counts in sorted(self._counts.items(), key=lambda item: -item[1].total())
        ]


def create_continuation_row(
    turn: Color, move: Move, games: int, black_wins: int, draws: int, white_wins: int
) -> dict[str, object]:
    """Return the JSON row of `move`. `score` is the share of the points that `turn` won in finished games."""
    finished_count = black_wins + draws + white_wins
    points = (black_wins if turn is Color.BLACK else white_wins) + draws / 2
    counts = {"games": games, "black_wins": black_wins, "draws": draws, "white_wins": white_wins}
    return {"move": str(move), **counts, "score": points / finished_count if finished_count else None}


def _has_opening(game: Game, opening: Board) -> bool:
    moves = list(opening.move_stack)
    return game.moves[: len(moves)] == moves and game.board() == opening.root()


def _contains_terms(value: str, search: str) -> bool:
    """Return whether `value` contains every term of `search`, ignoring order, case and accents."""
    return not search or all(term in normalize_search_text(value) for term in split_search_terms(search))


def split_search_terms(search: str) -> list[str]:
    """Return the normalized terms of `search`, which whitespace, commas and full stops separate."""
    return re.findall(r"[^\s,.]+", normalize_search_text(search))


def normalize_search_text(text: str) -> str:
    """Return `text` transliterated to lowercase ASCII."""
    return anyascii(text).lower()
