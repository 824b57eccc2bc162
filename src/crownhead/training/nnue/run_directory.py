"""The directory of a training run. Every file is written atomically, so a run can resume at any point.

run.json                         the seed, and a report of each finished generation
best.npz                         the most recently promoted network
progress.png                     the progress plot
generation-001/games-0000.npz    self-play data, one file per task
generation-001/endings-0000.npz  positions sampled from the tablebases, in the same format
generation-001/network.npz       the network fitted in this generation
generation-001/unrounded.npz     its parameters before quantization, from which the next fit starts
"""

import contextlib
import dataclasses
import json
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from crownhead.errors import FileError
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH
from crownhead.storage import StrPath, atomic_write, check_format_version, lock_directory, read_text
from crownhead.storage.arrays import read_arrays

_VERSION = 2  # Version 1 stores no variant, and is for English checkers.
_MAX_INDEX_BYTES = 1 << 22
_CHECKPOINT_VERSION = 1
_MAX_CHECKPOINT_BYTES = 64 << 20
_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class Generation:
    """The report of one iteration of the training loop. The fields are keys of `run.json`."""

    number: int
    positions: int
    nodes: int
    width: int
    examples: int
    error: float  # The mean squared error on the validation examples.
    elo: float  # Relative to the previous best evaluation, with its 95% interval below.
    elo_low: float
    elo_high: float
    promoted: bool


class RunDirectory:
    """The files of the run at `path`. When a run resumes, its stored seed overrides `seed`."""

    def __init__(self, path: StrPath, seed: int | None, rules: Rules) -> None:
        self.path = Path(path)
        self.rules = rules
        self.seed = random.getrandbits(31) if seed is None else abs(seed)
        self.generations: list[Generation] = []
        self.best_network_path = self.path / "best.npz"
        self.plot_path = self.path / "progress.png"
        self._index_path = self.path / "run.json"
        self._conditions: dict[str, str] = {}

    @contextlib.contextmanager
    def open(self) -> Iterator[None]:
        """Create or resume the run, and lock the directory for the duration of the block."""
        has_files = self.path.is_dir() and any(
            not entry.name.startswith(".") for entry in self.path.iterdir()
        )
        if has_files and not self._index_path.exists():
            raise FileError(f"{self.path} holds other files, not a training run: name a new directory")
        with lock_directory(self.path, owner_name="run"):
            if self._index_path.exists():
                self._read_index()
            else:
                self._write_index()
            yield

    def update_conditions(self, conditions: dict[str, str]) -> None:
        """Store `conditions`, such as the tablebase version, and warn about each one that has changed."""
        for name, previous in self._conditions.items():
            if (current := conditions.get(name, "none")) != previous:
                _log.warning(
                    "%s continues with another %s: %s, previously %s", self.path, name, current, previous
                )
        self._conditions = conditions
        self._write_index()

    def add_generation(self, generation: Generation) -> None:
        self.generations.append(generation)
        self._write_index()

    def ensure_generation_directory(self, generation_number: int) -> Path:
        directory = self.path / f"generation-{generation_number:03}"
        directory.mkdir(exist_ok=True)
        return directory

    def get_data_path(self, generation_number: int, task_number: int, *, is_endgame: bool = False) -> Path:
        prefix = "endings" if is_endgame else "games"
        return self.ensure_generation_directory(generation_number) / f"{prefix}-{task_number:04}.npz"

    def get_network_path(self, generation_number: int) -> Path:
        return self.ensure_generation_directory(generation_number) / "network.npz"

    def list_game_files(self) -> list[Path]:
        """Return the self-play files of all generations, newest first."""
        return sorted(self.path.glob("generation-*/games-*.npz"), reverse=True)

    def save_checkpoint(self, generation_number: int, parameters: dict[str, Any]) -> None:
        with atomic_write(self._get_checkpoint_path(generation_number), binary=True) as file:
            np.savez(file, allow_pickle=False, unrounded_version=_CHECKPOINT_VERSION, **parameters)

    def load_checkpoint(self, generation_number: int) -> dict[str, Any] | None:
        """Return the generation's floating-point parameters, or None if they were not saved."""
        path = self._get_checkpoint_path(generation_number)
        if not path.exists():
            return None
        try:
            parameters = read_arrays(path, max_bytes=_MAX_CHECKPOINT_BYTES)
            version = int(parameters.pop("unrounded_version"))
        except (ValueError, TypeError, KeyError) as error:
            raise FileError(f"{path} is damaged: {error}. Delete it to continue from network.npz") from None
        check_format_version(version, _CHECKPOINT_VERSION, path)
        return parameters

    def _get_checkpoint_path(self, generation_number: int) -> Path:
        return self.ensure_generation_directory(generation_number) / "unrounded.npz"

    def _write_index(self) -> None:
        content = {
            "version": _VERSION,
            "variant": self.rules.name,
            "seed": self.seed,
            "conditions": self._conditions,
            "generations": [dataclasses.asdict(generation) for generation in self.generations],
        }
        with atomic_write(self._index_path) as file:
            json.dump(content, file, indent=1)

    def _read_index(self) -> None:
        try:
            content = json.loads(read_text(self._index_path, max_bytes=_MAX_INDEX_BYTES))
            check_format_version(content["version"], _VERSION, self._index_path)
            if (variant := content.get("variant", ENGLISH.name)) != self.rules.name:
                raise FileError(
                    f"{self.path} is a run for {variant!r}: use that --variant, or a new directory"
                )
            self.seed = int(content["seed"])
            self._conditions = dict(content.get("conditions", {}))
            self.generations = [Generation(**entry) for entry in content["generations"]]
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise FileError(f"{self._index_path} is damaged: {error!r}") from None
