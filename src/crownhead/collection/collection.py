"""`Collection`: the public interface to the user's games."""

import itertools
import os
import typing
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from crownhead import storage
from crownhead.collection import backups, explorer, game_store, importer, salvage, sources
from crownhead.collection.database import open_transaction
from crownhead.collection.exchange_tags import Tagger
from crownhead.collection.openings import identify_opening
from crownhead.collection.players import find_player_games
from crownhead.collection.records import CollectionError, ConflictError, Exploration, Import, Kind, Record
from crownhead.collection.reports import Report, build_report
from crownhead.collection.selection import GameFilter
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.dates import DateLike, DateRange
from crownhead.formats.pdn.patterns import Pattern
from crownhead.pdn import Game
from crownhead.rules import Board, Color, Variant

_GAMES_PER_TRANSACTION = 5000  # when deleting, restoring or exporting
_LISTED_FAULTY_GAMES = 10


class Collection:
    """The games in the SQLite file at `path`, by default `collection.sqlite` in the data directory.

    Any number of threads and processes may use one file. Each change is atomic.
    """

    def __init__(self, path: storage.StrPath | None = None) -> None:
        self._path = (
            storage.get_data_directory() / "collection.sqlite" if path is None else Path(path).expanduser()
        )

    @property
    def path(self) -> Path:
        """The path of the database file, which is created on first use."""
        return self._path

    def add(self, game: Game, kind: Kind = "played") -> Record:
        """Store `game` as a new record, even if it duplicates another."""
        if kind not in typing.get_args(Kind):
            raise InvalidArgumentError(
                f"kind must be one of {', '.join(typing.get_args(Kind))}, got {kind!r}"
            )
        entry = game_store.create_validated_entry(game)
        with open_transaction(self._path, write=True) as db:
            return game_store.add_game(db, entry, kind)

    def import_games(
        self,
        games: Iterable[Game],
        *,
        source: str | None = None,
        progress: Callable[[int], object] | None = None,
        file_digest: str | None = None,
    ) -> Import:
        """Add the games that are not duplicates, under the name `source`.

        `progress` is called with the number of games read. `file_digest` is any digest of the file's bytes.
        An import with the `source` and `file_digest` of an earlier one replaces the games that it parses
        differently.
        """
        source = source and sources.sanitize_source_name(source)
        return importer.import_games(self._path, games, source, progress, file_digest)

    def game(self, id: int) -> Game:
        """Return a copy of game `id`, with its annotations. Call `save` to store changes to it."""
        with open_transaction(self._path) as db:
            return game_store.load_game(db, game_store.get_record(db, id).id)

    def save(self, record: Record, game: Game) -> Record:
        """Replace the game of `record`. Raise `ConflictError` if it has changed since `record` was read."""
        entry = game_store.create_validated_entry(game)
        with open_transaction(self._path, write=True) as db:
            current = game_store.get_record(db, record.id)
            if current.revision != record.revision:
                raise ConflictError(f"game {record.id} has been changed elsewhere: read it again")
            return game_store.replace_game(db, current, entry)

    def search(
        self,
        words: str = "",
        *,
        source: str | None = None,
        variant: Variant | None = None,
        deleted: bool = False,
        limit: int | None = None,
        pattern: Pattern | None = None,
        since: DateLike | None = None,
        until: DateLike | None = None,
    ) -> list[Record]:
        """Return the games with all of `words` in their tags, opening or variant, last changed first.

        With `pattern`, the main line must reach a matching position, and each record has its first `ply`.
        `since` and `until` are inclusive bounds on the `Date` tag: a date, or text such as `"1954"`,
        `"1954-06"` or `"1954-06-30"`. An incomplete tag matches if any of its days is in the range.
        """
        dates = DateRange.from_bounds(since, until)
        game_filter = GameFilter(
            words, source, variant=variant, deleted=deleted, pattern=pattern, dates=dates
        )
        with open_transaction(self._path) as db:
            return game_filter.list_records(db, limit)

    def explore(
        self, board: Board, *, games: int = 10, player: str | None = None, color: Color | None = None
    ) -> Exploration:
        """Return the moves played from the position of `board`, by any move order, with their results.

        `games` is the maximum number of records to list. `player` restricts the counts to that player's
        games, and `color` to those in which the player had that colour.
        """
        if color is not None and (player is None or not isinstance(color, Color)):
            raise InvalidArgumentError(f"color must be a Color, and needs a player, got {color!r}")
        if games < 0:
            raise InvalidArgumentError(f"games cannot be negative, got {games}")
        with open_transaction(self._path) as db:
            player_game_ids = None
            query = "SELECT id FROM games WHERE faulty AND variant = ? AND kind != 'analysed' AND NOT deleted"
            faulty_ids = sorted((id for (id,) in db.execute(query, (board.variant,))), reverse=True)
            if player is not None:
                player_games = find_player_games(db, player)
                player_game_ids = {id for id, side in player_games.sides.items() if color in (None, side)}
                faulty_ids = [
                    id
                    for id in faulty_ids
                    if id in player_games.faulty and color in (None, player_games.faulty[id])
                ]
            total, moves, ids = explorer.look_up_position(db, board, games, player_game_ids)
            records = tuple(game_store.get_record(db, id) for id in ids)
            faulty_records = tuple(game_store.get_record(db, id) for id in faulty_ids[:_LISTED_FAULTY_GAMES])
        opening = identify_opening(board.root(), board.move_stack)
        return Exploration(*opening, total, tuple(moves), records, len(faulty_ids), faulty_records)

    def report(self, player: str, *, variant: Variant | None = None) -> Report:
        """Return the results, book deviations and mistakes of `player`, by default in their main variant."""
        with open_transaction(self._path) as db:
            return build_report(db, player, variant)

    def delete(self, *ids: int) -> None:
        """Mark games as deleted. `search(deleted=True)` lists them, and `restore` reverses it."""
        self._set_deleted(ids, True)

    def restore(self, *ids: int) -> None:
        """Restore deleted games."""
        self._set_deleted(ids, False)

    def delete_source(self, source: str) -> list[int]:
        """Delete the games of an imported file, and return their ids.

        A game stays if another source holds it, or if it was played or analysed in this collection.
        """
        with open_transaction(self._path, write=True) as db:
            ids = [*GameFilter(source=source).get_solved_flags(db)]
            return sources.release_games(db, sources.resolve_source(db, source), ids)

    def restore_source(self, source: str) -> list[int]:
        """Restore the deleted games of an imported file, and return their ids."""
        with open_transaction(self._path, write=True) as db:
            ids = [*GameFilter(source=source, deleted=True).get_solved_flags(db)]
            game_store.set_deleted(db, ids, False)
            sources.restore_source_links(db, sources.resolve_source(db, source))
            return ids

    def purge(self) -> int:
        """Permanently remove the deleted games, and return their number."""
        with open_transaction(self._path, write=True) as db:
            return db.execute("DELETE FROM games WHERE deleted").rowcount

    def export(self, target: storage.StrPath | IO[str], records: Iterable[Record] | None = None) -> int:
        """Write `records`, by default all games, as PDN to a path or a text stream, and return their number.

        If the collection is damaged, the readable games are written and then `FileError` is raised. No file
        is written if there are no games, and no file is replaced from a damaged collection.
        """
        reader = salvage.SalvageReader(self._path)
        ids = None if records is None else [record.id for record in records]

        def write_games(file: IO[str]) -> int:
            if ids is not None:
                file.writelines(iter_pdn_blocks(self, ids))
                return len(ids)
            file.writelines("\n" * bool(index) + text for index, text in enumerate(reader.iter_texts()))
            return reader.count

        if isinstance(target, str | os.PathLike):
            self._check_target_is_not_collection(target)
            has_content = os.path.isfile(target) and os.path.getsize(target) > 0
            with storage.atomic_write(target) as file:
                if not (count := write_games(file)):
                    reader.check()
                    raise CollectionError(
                        f"the collection {self._path} has no games to export. {target} was not written"
                    )
                if reader.damage and has_content:
                    raise CollectionError(
                        f"the collection {self._path} is damaged ({reader.damage}), so {target} was not "
                        "replaced: export to a new file"
                    )
        else:
            count = write_games(target)
        reader.check()
        return count

    def back_up(self, target: storage.StrPath) -> None:
        """Copy the collection to `target`, with its reviews and progress. It may be in use during the copy.

        Raise `FileError`, and leave `target` untouched, if the collection is missing, empty or damaged.
        """
        self._check_target_is_not_collection(target)
        backups.back_up(self._path, target)

    def recover(self, backup: storage.StrPath) -> Path | None:
        """Check `backup` and install it as the collection. Return the path of the previous file, if any."""
        return backups.recover_backup(self._path, Path(backup).expanduser())

    def _check_target_is_not_collection(self, target: storage.StrPath) -> None:
        if Path(target).resolve() == self._path.resolve():
            raise InvalidArgumentError(f"{target} is the collection itself: choose another name")

    def _set_deleted(self, ids: tuple[int, ...], deleted: bool) -> None:
        for batch in itertools.batched(ids, _GAMES_PER_TRANSACTION, strict=False):
            with open_transaction(self._path, write=True) as db:
                game_store.set_deleted(db, batch, deleted)
                if not deleted:
                    sources.restore_source_links_of_games(db, batch)

    def __repr__(self) -> str:
        return f"Collection({str(self._path)!r})"


def iter_pdn_blocks(collection: Collection, ids: list[int]) -> Iterator[str]:
    """Yield the PDN of games `ids` in blocks. No transaction stays open between blocks."""
    if not ids:
        return
    with open_transaction(collection.path) as db:
        tagger = Tagger(
            {row[0]: row[1:] for row in db.execute("SELECT id, kind, identity, study_of FROM games")}
        )
    for index, batch in enumerate(itertools.batched(ids, _GAMES_PER_TRANSACTION, strict=False)):
        with open_transaction(collection.path) as db:
            texts = [tagger.add_tags(id, game_store.get_pdn(db, id)) for id in batch]
        yield "\n" * bool(index) + "\n".join(texts)
