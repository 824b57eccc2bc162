"""Self-play: one player plays both sides, from distinct openings."""

import contextlib
import datetime
import itertools
import logging
import random
from collections.abc import Generator, Iterable, Iterator
from typing import NamedTuple

from crownhead.arena.game import PlayedGame
from crownhead.arena.journal_store import JournalStore
from crownhead.arena.records import format_pdn
from crownhead.arena.runner import GameRunner, ScheduledGame
from crownhead.book.ballots import ballots
from crownhead.errors import CrownheadError
from crownhead.rules import Board
from crownhead.search import Engine, Limit, Score
from crownhead.storage.journal import Journal

_MAX_EXTRA_PLIES = 16
_OPENING_SEARCH_LIMIT = Limit(depth=4)
_OPENING_MARGIN = 40  # The maximum score loss of an opening move, in hundredths of a man.
_logger = logging.getLogger(__name__)


class SelfPlayRecord(NamedTuple):
    """A finished game. The journal stores it as a list, so the field order is part of the format."""

    number: int
    result: str
    pdn: str


def run_selfplay(
    runner: GameRunner, board: Board, game_count: int, seed: int | None, journal: Journal
) -> Generator[SelfPlayRecord]:
    """Yield `game_count` games of the runner's only player by number, including those in `journal`.

    A game depends on its number and the seed, and not on the worker that plays it.
    """
    rng = random.Random(journal.resolve_setting("seed", random.getrandbits(31) if seed is None else seed))
    base_seed = rng.getrandbits(32)
    schedule = [
        ScheduledGame(0, 0, number, opening, base_seed + number)
        for number, opening in enumerate(generate_openings(board, game_count, rng), 1)
    ]
    store = JournalStore[SelfPlayRecord](journal, _get_key, list, SelfPlayRecord._make)
    stored_records = [store[game] for game in schedule if game in store]
    if stored_records:
        _logger.info("Resuming after %d games", len(stored_records))
    with contextlib.closing(runner.run(schedule, _create_record, store)) as results:
        yield from _reorder_records(itertools.chain(stored_records, (record for _, record in results)))


def generate_openings(board: Board, count: int, rng: random.Random) -> list[Board]:
    """Return `count` openings that continue `board`, which repeat only if it has too few sound lines.

    The starting position expands to the ballots. Plies are then added until there are enough positions.
    """
    openings = ballots(variant=board.variant) if board == Board(variant=board.variant) else [board]
    engine = Engine(hash_mb=1, endgames=False, book=False)
    for _ in range(_MAX_EXTRA_PLIES):
        if len(openings) >= count:
            break
        children = {child.fen(): child for opening in openings for child in _expand_opening(engine, opening)}
        openings = list(children.values())
    rng.shuffle(openings)
    return list(itertools.islice(itertools.cycle(openings), count))


def _expand_opening(engine: Engine, board: Board) -> Iterator[Board]:
    """Yield the board after each move within `_OPENING_MARGIN` of the best, or `board` if it is terminal."""
    if board.outcome():
        yield board
        return
    result = engine.search(board, _OPENING_SEARCH_LIMIT, lines=len(board.legal_moves))
    min_score = result.score if result.score.value is None else Score(result.score.value - _OPENING_MARGIN)
    for line in result.lines:
        if line.score >= min_score:
            child = board.copy()
            child.push(line.move)
            yield child


def _get_key(game: ScheduledGame) -> str:
    return str(game.round_number)


def _create_record(game: ScheduledGame, played_game: PlayedGame) -> SelfPlayRecord:
    tags = {
        "Event": "Crownhead self-play",
        "Date": f"{datetime.date.today():%Y.%m.%d}",
        "Round": str(game.round_number),
        "Black": "Crownhead",
        "White": "Crownhead",
        "Result": played_game.result,
    }
    return SelfPlayRecord(game.round_number, played_game.result, format_pdn(played_game, tags))


def _reorder_records(records: Iterable[SelfPlayRecord]) -> Iterator[SelfPlayRecord]:
    """Yield `records` by number. On an interrupt or error, flush the buffered records before re-raising."""
    buffer: dict[int, SelfPlayRecord] = {}
    next_number = 1
    try:
        for record in records:
            buffer[record.number] = record
            while next_number in buffer:
                yield buffer.pop(next_number)
                next_number += 1
    except KeyboardInterrupt, CrownheadError:
        yield from sorted(buffer.values())
        raise
