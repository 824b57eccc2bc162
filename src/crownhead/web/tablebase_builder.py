"""Tablebase generation in a background thread, which the page starts and polls."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from crownhead.endgame import Endgames
from crownhead.errors import CrownheadError, InvalidArgumentError
from crownhead.messages import create_message
from crownhead.rules import Board, Color, Variant

# The maximum pieces per side, by total piece count. Above six pieces, unbalanced material is expensive to
# generate and seldom affects a result.
MAX_PIECES_PER_SIDE = {5: None, 6: None, 7: 4, 8: 4}


def is_buildable(board: Board) -> bool:
    """Return whether one of the builds that the page offers covers the material of `board`."""
    side_counts = [len(board.men(color)) + len(board.kings(color)) for color in Color]
    return any(
        sum(side_counts) <= piece_count and max(side_counts) <= (per_side or piece_count)
        for piece_count, per_side in MAX_PIECES_PER_SIDE.items()
    )


class _BuildStoppedError(Exception):
    pass


@dataclass
class BuildStatus:
    """The progress of a build, in which `done` of `total` positions are solved.

    When `running` is false, `error` is null only if the build succeeded.
    """

    pieces: int
    variant: Variant
    running: bool = True
    done: int = 0
    total: int = 0
    error: str | None = None


class TablebaseBuilder:
    """Runs one build at a time, and then calls `on_finished`. A stopped build resumes when restarted."""

    def __init__(self, endgames: Endgames, on_finished: Callable[[], object]) -> None:
        self.status: BuildStatus | None = None
        self._endgames = endgames
        self._on_finished = on_finished
        self._lock = threading.Lock()
        self._stop_event = threading.Event()

    def start(self, piece_count: int, variant: Variant) -> None:
        per_side = MAX_PIECES_PER_SIDE[piece_count]
        position_count = self._endgames.estimate(piece_count, variant=variant, per_side=per_side).positions
        with self._lock:
            if self.status and self.status.running:
                if (self.status.pieces, self.status.variant) == (piece_count, variant):
                    return
                raise InvalidArgumentError(create_message("error.build_running"))
            self._stop_event.clear()
            self.status = BuildStatus(piece_count, variant, total=position_count)
            threading.Thread(
                target=self._run_build, args=(self.status,), name="crownhead-build", daemon=True
            ).start()

    def stop(self) -> None:
        self._stop_event.set()

    def _run_build(self, status: BuildStatus) -> None:
        def on_progress(solved_count: int, total_count: int) -> None:
            status.done = solved_count
            status.total = total_count
            if self._stop_event.is_set():
                raise _BuildStoppedError

        try:
            per_side = MAX_PIECES_PER_SIDE[status.pieces]
            self._endgames.build(
                status.pieces, variant=status.variant, per_side=per_side, progress=on_progress
            )
        except _BuildStoppedError:
            status.error = create_message("error.build_stopped")
        except (CrownheadError, OSError, MemoryError) as error:
            status.error = str(error) or create_message("error.out_of_memory")
        finally:
            self._on_finished()
            status.running = False
