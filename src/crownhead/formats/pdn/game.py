"""`Game`: tags, a move tree, and the problems found while parsing.

Stored pickles refer to this module's path, and to the names and fields of its classes.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from crownhead.errors import CrownheadError, Remedy
from crownhead.formats.pdn.game_types import add_variant_tags
from crownhead.formats.pdn.node import Node, create_node_board, create_setup_node
from crownhead.formats.pdn.tags import is_extended_result, is_result, normalize_result
from crownhead.formats.pdn.writer import format_game
from crownhead.messages import (
    create_message,
)
from crownhead.rules import Board, Color, Move
from crownhead.rules.move_generator import get_move_generator
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH
from crownhead.storage import check_format_version

_PICKLE_VERSION = 2


class InvalidGameError(CrownheadError, ValueError):
    """A game has no board, because its starting position is impossible or its variant is unsupported."""


@dataclass(frozen=True)
class Problem:
    """An error or warning about a game's text.

    Attributes:
        game: The number of the game in its file, from 1.
        line: The line number in the file, from 1.
        message: The cause.
        remedy: The action that may resolve the problem, or None.
    """

    game: int
    line: int
    message: str
    remedy: ClassVar[Remedy | None] = None

    def __str__(self) -> str:
        return create_message("reader.location", game=str(self.game), line=str(self.line), cause=self.message)


@dataclass(frozen=True)
class GameInDoubt(Problem):
    """An error that specifying the variant may resolve. `variants` lists the candidates, and may be empty."""

    variants: tuple[str, ...]
    remedy: ClassVar[Remedy | None] = Remedy.CHOOSE_VARIANT


class Game:
    """A game record. `str(game)` returns its PDN.

    Attributes:
        tags: The tag values by name, in file order.
        errors: The faults found while reading. The moves before a fault are kept.
        warnings: The problems that leave the game usable, but may mean that it was misread.
        first_number: The number of the first move, which may exceed 1 in a game from a set position.
        number: The number of the game in its file, from 1.
        line: The line on which the game starts, from 1.
    """

    def __init__(self) -> None:
        self.tags: dict[str, str] = {}
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        self.first_number = 1
        self.number = 1
        self.line = 1
        self.start_node = Node(None, None, ENGLISH.start_position, ENGLISH)
        """Internal: the root node, which has no children while `unexpanded_moves` is non-empty."""
        self.unexpanded_moves: list[Move] = []
        """Internal: the moves of an unannotated game. `root` builds the tree lazily, as few callers do."""
        self.unparsed_movetext: str | None = None
        """Internal: the original movetext of a game that is not `playable`."""
        self.is_complete = True
        """Internal: False if the game exceeded the length limit, so that writing it would lose its moves."""

    @classmethod
    def from_board(cls, board: Board, tags: Mapping[str, object] | None = None) -> Self:
        """Create a game from the move stack of `board`. Its outcome is the result unless `tags` has one."""
        game = cls()
        game.tags = {name: str(value) for name, value in (tags or {}).items()}
        outcome = board.outcome()
        game.tags.setdefault("Result", outcome.result() if outcome else "*")
        game.start_node = create_setup_node(board.root())
        game.tags = game._build_tags()
        game.unexpanded_moves = list(board.move_stack)
        return game

    @property
    def root(self) -> Node:
        """The node before the first move."""
        if moves := self.unexpanded_moves:
            nodes = [self.start_node]
            generator = get_move_generator(self.rules)
            for move in moves:
                position = generator.apply_move(nodes[-1].raw_position, move)
                nodes.append(Node(nodes[-1], move, position, generator.rules))
            # Link from the leaf to the root, so that another thread never sees a partial tree.
            for child, parent in itertools.pairwise(reversed(nodes)):
                parent.variations = [child]
            self.unexpanded_moves = []
        return self.start_node

    @property
    def rules(self) -> Rules:
        """Internal: the rules of the game's variant. Unlike `root.rules`, this does not build the tree."""
        return self.start_node.rules

    @property
    def moves(self) -> list[Move]:
        """The moves of the main line."""
        return list(self.unexpanded_moves) or [node.move for node in self.start_node.mainline() if node.move]

    @property
    def result(self) -> str:
        """The `Result` tag, normalized to `1-0`, `0-1`, `1/2-1/2` or `*`.

        `1-0` is a win for the side that moves first, which is Black in English checkers. International
        draughts uses the same values here, although its PDN has `2-0`, `0-2` and `1-1`.
        """
        return normalize_result(str(self.tags.get("Result", "*")), self.rules.first_mover)

    @property
    def winner(self) -> Color | None:
        """The winner according to `result`, or None."""
        return self.rules.parse_winner(self.result)

    @property
    def playable(self) -> bool:
        """False if the starting position is impossible or the variant is unsupported. `errors` says which."""
        return self.unparsed_movetext is None

    def board(self) -> Board:
        """Return a new board at the starting position.

        Raises:
            InvalidGameError: If the game is not `playable`.
        """
        if not self.playable:
            raise InvalidGameError("; ".join(map(str, self.errors)))
        return create_node_board(self.start_node)

    def final_board(self) -> Board:
        """Return a new board with the main line on its move stack.

        Raises:
            InvalidGameError: If the game is not `playable`.
        """
        board = self.board()
        for move in self.moves:
            board.push(move)
        return board

    def _build_tags(self) -> dict[str, str]:
        """Return a copy of `tags` whose `GameType`, `Variant` and `FEN` match `start_node`."""
        if not self.playable:
            return dict(self.tags)
        tags = add_variant_tags(self.rules, self.tags)
        counters = self.start_node.fen_counters
        if self.start_node.raw_position != self.rules.start_position or "FEN" in tags or counters.quiet_plies:
            # `Board.fen` includes the counters only if there are quiet plies.
            needs_counters = counters.move_number > 1 and not counters.quiet_plies
            tags["FEN"] = self.board().fen() + (str(counters) if needs_counters else "")
        return tags

    def __str__(self) -> str:
        tags = self._build_tags()
        result = str(self.tags.get("Result"))
        # PDN 3.0 allows only the standard spellings, and other programs may misread the rest.
        if self.playable and "Result" in tags and not is_extended_result(result):
            tags["Result"] = format_game_result(self)
            if not is_result(result):
                tags["ResultText"] = result
        return format_game(
            tags, self.start_node, self.unexpanded_moves, self.first_number, self.unparsed_movetext
        )

    def __repr__(self) -> str:
        players = " - ".join(self.tags.get(side) or "?" for side in map(str, self.rules.sides))
        return f"<Game {players}, {format_game_result(self)}, {len(self.moves)} plies>"

    def __getstate__(self) -> tuple[Any, ...]:
        # The tree is flattened breadth-first, because pickle would otherwise recurse once for each ply.
        nodes: list[tuple[int, Node]] = [(-1, self.root)]
        for index, (_, node) in enumerate(nodes):
            nodes.extend((index, child) for child in node.variations)
        rows = [
            (
                parent_index,
                node.move or create_node_board(node),
                node.comment,
                node.starting_comment,
                node.mark,
                node.nags,
                node.closing_comment,
            )
            for parent_index, node in nodes
        ]
        version_1_fields = self.tags, self.errors, self.number, self.line, self.unparsed_movetext, rows
        version_2_fields = self.warnings, self.first_number, self.is_complete
        return _PICKLE_VERSION, *version_1_fields, *version_2_fields

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        check_format_version(state[0], _PICKLE_VERSION, "the pickled Game")
        self.tags, self.errors, self.number, self.line, self.unparsed_movetext, rows = state[1:7]
        self.warnings, self.first_number, self.is_complete = state[7:] or ([], 1, True)
        nodes: list[Node] = []
        for parent_index, move_or_board, *annotations in rows:
            if isinstance(move_or_board, Move):
                node = nodes[parent_index].add_variation(move_or_board)
            else:
                node = create_setup_node(move_or_board, nodes[parent_index] if nodes else None)
                if node.parent:
                    node.parent.variations.append(node)
            node.comment, node.starting_comment, node.mark, node.nags = annotations[:4]
            node.closing_comment = "".join(annotations[4:])  # absent in version 1
            nodes.append(node)
        self.start_node = nodes[0]
        self.unexpanded_moves = []


def format_game_result(game: Game) -> str:
    """Return the result of `game` in its variant's notation, such as `2-0` in international draughts."""
    return game.rules.notation.format_result(game.result)
