"""The result types of probes, builds and verification."""

from dataclasses import dataclass
from typing import Literal

from crownhead.rules import Move

WdlName = Literal["win", "loss", "draw"]


@dataclass(frozen=True)
class Ending:
    """The result of a position under optimal play, from the perspective of the side to move.

    Attributes:
        outcome: `"win"`, `"draw"` or `"loss"`. A win that a draw rule would end first is a draw.
        plies: The distance to mate (DTM): the plies until the loser has no move. It is None for a draw,
            and where the tablebases store no DTM.
        move: The best move, or None if there is no legal move. Where the tablebases store only
            win/draw/loss (WDL) values, it preserves the result but may not make progress.
        in_doubt: Whether a move limit could draw the game first, and a bounded search could not
            determine whether it does.
    """

    outcome: WdlName
    plies: int | None
    move: Move | None
    in_doubt: bool = False


@dataclass(frozen=True)
class Estimate:
    """The remaining cost of a build.

    Attributes:
        positions: The number of unsolved positions.
        seconds: The approximate duration.
        bytes: The approximate disk space that the build adds.
        memory: The memory budget of the build, in bytes.
    """

    positions: int
    seconds: float
    bytes: int
    memory: int = 0


@dataclass(frozen=True)
class Report:
    """The summary of a build or a verification.

    Attributes:
        positions: The number of positions covered.
        seconds: The elapsed time.
        bytes: The total size of the files covered.
        faults: One message for each fault that a verification detected.
    """

    positions: int
    seconds: float
    bytes: int
    faults: tuple[str, ...] = ()


@dataclass(frozen=True)
class MaterialStats:
    """The result counts over all positions of one material, for Black and with Black to move.

    `longest_win` is the maximum distance to mate (DTM) in plies. It is None if the material has no win or its
    tables store no DTM.
    """

    black_men: int
    black_kings: int
    white_men: int
    white_kings: int
    wins: int
    draws: int
    losses: int
    longest_win: int | None
