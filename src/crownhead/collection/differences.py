"""Reports of what has changed in a file since its last import. An import never replaces a record itself."""

import itertools
import sqlite3
from collections.abc import Iterator, Sequence

from crownhead.collection import game_store
from crownhead.collection.entries import SETTLED_TAGS, Entry
from crownhead.collection.records import Difference
from crownhead.formats.pdn.game import format_game_result
from crownhead.messages import (
    create_message,
    join_messages,
)
from crownhead.pdn import Game, parse_games

# A correction leaves either the moves or the tags as they were.
_MATCH_EXPRESSIONS = ("line", "json_array(variant, fen, black, white, event, date, marks)")
_MAX_SHOWN_CHANGES = 3
_MAX_COMPARISONS = 50  # earlier games compared with each new game


def compare_with_duplicate(db: sqlite3.Connection, id: int, entry: Entry) -> list[Difference]:
    """Return the tag differences between the duplicate `entry` and the stored game `id`."""
    imported_game, stored_game = next(parse_games(entry.pdn)), game_store.load_game(db, id)
    imported_game.tags = stored_game.tags | imported_game.tags
    changes = _list_tag_changes(stored_game, imported_game)
    return [Difference(id, id, _format_changes(changes))] if changes else []


def find_corrections(
    db: sqlite3.Connection, source: str, run: int, added: Sequence[int]
) -> Iterator[Difference]:
    """Pair each `added` game with a similar game that an earlier run of `source` had and `run` lacks."""
    query = f"SELECT id, run, {', '.join(_MATCH_EXPRESSIONS)} FROM sources JOIN games ON id = game "
    rows = db.execute(f"{query} WHERE name = ? AND NOT deleted ORDER BY id", (source,)).fetchall()
    removed_ids_by_key: dict[object, list[int]] = {}
    for id, last_run, *match_keys in rows:
        for match_key in match_keys if last_run < run else ():
            removed_ids_by_key.setdefault(match_key, []).append(id)
    added_ids = set(added)
    paired_ids = set()
    for id, _, *match_keys in rows:
        candidate_ids = (
            candidate_id
            for match_key in match_keys
            for candidate_id in removed_ids_by_key.get(match_key, ())
            if candidate_id not in paired_ids
        )
        for earlier_id in itertools.islice(candidate_ids, _MAX_COMPARISONS) if id in added_ids else ():
            if changes := _describe_correction(
                game_store.load_game(db, earlier_id), game_store.load_game(db, id)
            ):
                paired_ids.add(earlier_id)
                yield Difference(id, earlier_id, _format_changes(changes))
                break


def _describe_correction(old: Game, new: Game) -> list[str]:
    """List the changes from `old` to `new`. If both tags and moves differ, they are different games."""
    changes = _list_tag_changes(old, new)
    plies = enumerate(
        itertools.zip_longest(new.moves, old.moves, fillvalue=create_message("difference.missing_move")), 1
    )
    move_change = next(
        (
            create_message("difference.move", ply=str(ply), new=new_value, old=old_value)
            for ply, (new_value, old_value) in plies
            if new_value != old_value
        ),
        None,
    )
    if changes and move_change:
        return []
    if old.result != new.result:
        changes.append(
            create_message("difference.result", new=format_game_result(new), old=format_game_result(old))
        )
    return [move_change, *changes] if move_change else changes or [create_message("difference.notes")]


def _list_tag_changes(old: Game, new: Game) -> list[str]:
    values = ((name, new.tags.get(name, ""), old.tags.get(name, "")) for name in old.tags | new.tags)
    return [
        create_message("difference.tag", tag=name, new=repr(new_value), old=repr(old_value))
        for name, new_value, old_value in values
        if new_value != old_value and name not in SETTLED_TAGS
    ]


def _format_changes(changes: list[str]) -> str:
    return join_messages(changes[:_MAX_SHOWN_CHANGES], "; ")
