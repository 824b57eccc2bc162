"""Spaced repetition of a game's lines: the interval grows with each success, and a miss resets it."""

import datetime
import itertools
from collections.abc import Mapping
from typing import NamedTuple

from crownhead.pdn import Game, Node
from crownhead.review.annotations import is_marked_as_mistake
from crownhead.rules import Color

_INTERVAL_DAYS = (0, 1, 3, 7, 21, 60)  # indexed by the streak


class LineProgress(NamedTuple):
    """The number of consecutive successes at a line, and the timestamp of its last attempt."""

    streak: int
    played: float

    @property
    def due(self) -> float:
        """The timestamp from which the line is due. An interval counts calendar days, in local time."""
        if not (days := _INTERVAL_DAYS[min(self.streak, len(_INTERVAL_DAYS) - 1)]):
            return self.played
        due_date = datetime.date.fromtimestamp(self.played) + datetime.timedelta(days)
        return datetime.datetime.combine(due_date, datetime.time()).timestamp()


def list_drill_lines(game: Game, color: Color) -> list[str]:
    """Return each variation of `game`, up to the last move that `color` makes in it.

    A move by `color` that is marked as a mistake is an example to avoid, so its variation is omitted.
    """
    lines: dict[str, None] = {}
    stack: list[tuple[Node, str, str]] = [(game.root, "", "")]
    while stack:
        node, moves, drill_line = stack.pop()
        children = [
            child
            for child in node.variations
            if child.move and not (node.turn is color and is_marked_as_mistake(child))
        ]
        for child in reversed(children):
            child_moves = f"{moves} {child.move}".lstrip()
            stack.append((child, child_moves, child_moves if node.turn is color else drill_line))
        if drill_line and not children:
            lines[drill_line] = None
    sorted_lines = sorted(lines)
    prefixes = {a for a, b in itertools.pairwise(sorted_lines) if b.startswith(f"{a} ")}
    return [line for line in lines if line not in prefixes]


def update_progress(progress: LineProgress | None, missed: bool, now: float) -> LineProgress:
    """Return the progress after an attempt. A success before the due time does not lengthen the interval."""
    if missed:
        return LineProgress(0, now)
    return (
        LineProgress(1, now)
        if progress is None
        else LineProgress(progress.streak + (now >= progress.due), now)
    )


def list_due_lines(lines: list[str], progress_by_line: Mapping[str, LineProgress], now: float) -> list[str]:
    """Return the missed lines, then the other due lines, then the lines that have no progress."""
    practiced_lines = [
        line for line in lines if line in progress_by_line and progress_by_line[line].due <= now
    ]
    practiced_lines.sort(key=lambda line: (progress_by_line[line].streak > 0, progress_by_line[line].due))
    return practiced_lines + [line for line in lines if line not in progress_by_line]


def choose_next_line(lines: list[str], progress_by_line: Mapping[str, LineProgress], now: float) -> str:
    """Return the first due line, or else the least recently played, avoiding an immediate repeat."""
    queue = list_due_lines(lines, progress_by_line, now) or sorted(
        lines, key=lambda line: progress_by_line[line].played
    )
    last_line = max(progress_by_line, key=lambda line: progress_by_line[line].played, default=None)
    return next((line for line in queue if line != last_line), queue[0])
