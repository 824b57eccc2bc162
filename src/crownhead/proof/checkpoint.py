"""`Checkpoint`: the saved state of an unfinished proof.

The file is a ZIP archive. `header.json` has the counters, and the other members are raw little-endian words:
the strategies that are already verified, and each open goal's table in chunks. Nothing in it is trusted,
since every strategy is verified before it is reported.
"""

import contextlib
import json
import logging
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crownhead import storage
from crownhead.errors import FileError
from crownhead.proof.goal_search import GoalSearch
from crownhead.proof.strategy import ROW_WIDTH, Rows, Strategy
from crownhead.rules import Color
from crownhead.storage.journal import compute_digest

_VERSION = 1
_SUFFIX = ".checkpoint"
_HEADER_NAME = "header.json"
_MAX_DIRECTORY_BYTES = 4_000_000_000
_logger = logging.getLogger(__name__)


class Checkpoint:
    """The file in `directory` for the proof that `settings` identifies."""

    def __init__(self, directory: storage.StrPath, settings: str) -> None:
        self.path = Path(directory).expanduser() / f"{compute_digest(settings)}{_SUFFIX}"

    def save(self, goals: Sequence[GoalSearch], strategies: Sequence[Strategy], nodes: int) -> None:
        """Write the file, and prune the directory. A failure is only logged, so that the proof continues."""
        try:
            self._write_archive(goals, strategies, nodes)
            self._prune_directory()
        except (FileError, OSError) as error:
            _logger.warning("warning: the proof is not saved for resuming: %s", error)

    def _write_archive(self, goals: Sequence[GoalSearch], strategies: Sequence[Strategy], nodes: int) -> None:
        header = {
            "version": _VERSION,
            "nodes": nodes,
            "strategies": [strategy.color.name for strategy in strategies],
            "goals": {goal.attacker.name: [goal.table.entry_count, goal.pass_number] for goal in goals},
        }
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with storage.atomic_write(self.path, binary=True) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_HEADER_NAME, json.dumps(header))
            for strategy in strategies:
                archive.writestr(f"positions/{strategy.color.name}", strategy.positions.tobytes())
                archive.writestr(f"moves/{strategy.color.name}", strategy.moves.tobytes())
            for goal in goals:
                for index, chunk in enumerate(goal.table.iterate_chunks()):
                    archive.writestr(f"table/{goal.attacker.name}/{index}", chunk.tobytes())

    def _prune_directory(self) -> None:
        """Delete the oldest other checkpoints that exceed the directory's size limit."""
        with contextlib.suppress(FileNotFoundError):  # another process may be deleting them too
            paths = sorted(self.path.parent.glob(f"*{_SUFFIX}"), key=lambda path: -path.stat().st_mtime)
            total_bytes = 0
            for path in paths:
                total_bytes += path.stat().st_size
                if total_bytes > _MAX_DIRECTORY_BYTES and path != self.path:
                    path.unlink()

    def load(self, goals: Sequence[GoalSearch]) -> tuple[list[Strategy], int, bool]:
        """Fill the tables of `goals`. Return the strategies, the node count, and whether the tables fit."""
        try:
            with zipfile.ZipFile(self.path) as archive:
                header = json.loads(archive.read(_HEADER_NAME))
                storage.check_format_version(header["version"], _VERSION, self.path)
                strategies = [
                    Strategy(
                        Color[name],
                        "draw",
                        _read_rows(archive, f"positions/{name}", ROW_WIDTH),
                        _read_rows(archive, f"moves/{name}", ROW_WIDTH),
                    )
                    for name in header["strategies"]
                ]
                return strategies, header["nodes"], all(_load_goal(archive, header, goal) for goal in goals)
        except FileNotFoundError, NotADirectoryError:
            pass
        except (zipfile.BadZipFile, OSError, EOFError, KeyError, ValueError, NotImplementedError) as error:
            _logger.warning("warning: %s is damaged, so its work is repeated: %s", self.path, error)
        return [], 0, True

    def delete(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()


def _read_rows(archive: zipfile.ZipFile, name: str, width: int) -> Rows:
    return np.frombuffer(bytearray(archive.read(name)), np.int64).reshape(-1, width)


def _load_goal(archive: zipfile.ZipFile, header: dict[str, Any], goal: GoalSearch) -> bool:
    entry_count, goal.pass_number = header["goals"].get(goal.attacker.name, (0, 0))
    names = [name for name in archive.namelist() if name.startswith(f"table/{goal.attacker.name}/")]
    return goal.table.load_chunks((_read_rows(archive, name, 2) for name in names), entry_count)
