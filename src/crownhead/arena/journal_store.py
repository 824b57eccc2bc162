"""`JournalStore`: the game store of tournaments, ratings and self-play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from crownhead.arena.runner import ScheduledGame
from crownhead.storage.journal import Journal


@dataclass(frozen=True)
class JournalStore[Record]:
    """Stores each record as a journal step named `get_key(game)`. `encode` and `decode` convert its JSON."""

    journal: Journal
    get_key: Callable[[ScheduledGame], str]
    encode: Callable[[Record], object]
    decode: Callable[[Any], Record]

    def __contains__(self, game: ScheduledGame) -> bool:
        return self.get_key(game) in self.journal.steps

    def __getitem__(self, game: ScheduledGame) -> Record:
        return self.decode(self.journal.steps[self.get_key(game)])

    def add(self, game: ScheduledGame, record: Record) -> None:
        self.journal.record_step(self.get_key(game), self.encode(record))
