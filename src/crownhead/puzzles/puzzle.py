"""`Puzzle`, its PDN format, and the shipped puzzles."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from crownhead.errors import FileError
from crownhead.formats.pdn.tags import PUZZLE_FORMAT_TAG, PUZZLE_FORMAT_VERSION
from crownhead.pdn import Game, read_games
from crownhead.review.parse_errors import get_parse_errors
from crownhead.rules import Board, Move, Variant
from crownhead.rules.variants import get_rules
from crownhead.storage import check_format_version

GRADES = range(1, 6)
DATA_DIRECTORY = Path(__file__).with_name("data")
PUZZLE_EVENT = "Puzzle"


@dataclass(frozen=True)
class Puzzle:
    """A position in which the side to move has exactly one first move that wins, or one that draws.

    Attributes:
        game: The puzzle as a game, to write as PDN. The main line is the solution, and each variation starts
            with an equally good move of the solver.
    """

    game: Game

    @classmethod
    def labelled(cls, game: Game, grade: int, themes: Iterable[str], origin: Mapping[str, str]) -> Self:
        """Add the puzzle tags to `game`, which must have a solution and a result, and return the puzzle.

        `origin` holds additional tags that identify the source game.
        """
        game.tags = {
            "Event": PUZZLE_EVENT,
            **game.tags,
            "Task": f"{game.root.turn} to move and {'win' if game.winner else 'draw'}",
            "Grade": str(grade),
            "Themes": ", ".join(themes),
            **origin,
            PUZZLE_FORMAT_TAG: str(PUZZLE_FORMAT_VERSION),
        }
        return cls(game)

    @classmethod
    def of(cls, game: Game) -> Self | None:
        """Return `game` as a puzzle, or None if it has a parse error or lacks the puzzle tags or a solution.

        Raises:
            FileError: The game's `PuzzleFormat` tag has an unsupported version.
        """
        version = _parse_format_version(game)
        if version is None:
            return None
        check_format_version(version, PUZZLE_FORMAT_VERSION, f"the puzzle in game {game.number}")
        is_graded = game.tags.get("Grade", "").strip() in map(str, GRADES)
        is_complete = game.playable and game.moves and game.result != "*"
        return cls(game) if is_graded and is_complete and not get_parse_errors(game) else None

    @property
    def fen(self) -> str:
        """The position to solve."""
        return self.game.board().fen()

    @property
    def solution(self) -> list[Move]:
        """The moves of both sides in the main line."""
        return self.game.moves

    @property
    def wins(self) -> bool:
        """Whether the task is to win, rather than to draw."""
        return self.game.winner is not None

    @property
    def grade(self) -> int:
        """The difficulty, from 1 (easiest) to 5."""
        return int(self.game.tags["Grade"])

    @property
    def themes(self) -> list[str]:
        """The themes of the solution, which are determined from its moves.

        | theme | condition |
        |---|---|
        | two for one, three for one, three for two | The solver captures and loses these numbers of pieces. |
        | shot | The solver loses pieces and captures more, in any other numbers. |
        | breakthrough | The solver sacrifices a piece and crowns the only king. |
        | trapped king | The solver captures more kings than it loses, or blocks a king. |
        | block | The opponent ends with pieces but no legal move. |
        | exchange, sacrifice | The key allows a jump; the solver captures as many as it loses, or fewer. |
        | quiet move | The reply to the key is not a jump. |
        | only move | The task is to draw. |
        | ending | At most a third of the initial pieces are on the board. |
        """
        return [theme.strip() for theme in self.game.tags.get("Themes", "").split(",") if theme.strip()]


def create_previous_move_tags(board: Board, move: Move) -> dict[str, str]:
    """Return the tags for the opponent's `move` on `board`, which leads to a puzzle's position."""
    return {"PreviousFEN": board.fen(), "PreviousMove": str(move)}


def has_unsupported_format(game: Game) -> bool:
    """Return whether `game` is a puzzle in a format version that this release cannot read."""
    return _parse_format_version(game) not in (None, PUZZLE_FORMAT_VERSION)


def shipped_puzzles(variant: Variant) -> list[Puzzle]:
    """Return the self-play puzzles that come with Crownhead for `variant`. The list may be empty."""
    path = DATA_DIRECTORY / f"{get_rules(variant).name}.pdn"
    return [Puzzle(game) for game in read_games(path)] if path.exists() else []


def load_shipped_games(variant: Variant) -> list[Game]:
    """Return the games of the shipped puzzles for `variant`, and raise `FileError` if there are none."""
    if not (puzzles := shipped_puzzles(variant)):
        title = get_rules(variant).title
        raise FileError(f"no puzzles for {title} come with Crownhead: create a puzzle file, and print that")
    return [puzzle.game for puzzle in puzzles]


def _parse_format_version(game: Game) -> int | None:
    text = game.tags.get(PUZZLE_FORMAT_TAG, "").strip()
    return int(text) if re.fullmatch(r"\d{1,100}", text) else None
