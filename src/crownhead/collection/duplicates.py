"""Duplicate detection on import, and the merging of a duplicate's tags and annotations."""

import itertools
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from crownhead.collection import game_store, matching
from crownhead.collection.entries import Entry, has_additional_marks, has_conflicting_marks
from crownhead.pdn import Game, parse_games

_COMMENT_FIELDS = ("comment", "starting_comment", "closing_comment")
_ANY_COPY_QUERY = "SELECT 1 FROM games WHERE identity = ? OR first_edition = ? LIMIT 1"


class Copy(NamedTuple):
    """A stored game, with the ways in which it matches the entry that is being imported."""

    id: int
    deleted: bool
    faulty: bool
    is_record: bool
    is_from_this_text: bool  # even if it has been edited since
    has_same_identity: bool
    has_same_notes: bool
    is_bare: bool
    marks: str


def find_copies(db: sqlite3.Connection, entry: Entry, keys_by_id: Mapping[int, str]) -> list[Copy]:
    """Return the games that could hold `entry`, and a record of which it could be a study.

    `keys_by_id` has the export key of each game that this import has already matched or added.
    """
    identity, edition, marks = (entry.columns[name] for name in ("identity", "edition", "marks"))
    kind, key, _ = entry.exchange_tags
    fingerprint = entry.fingerprint
    if not db.execute(_ANY_COPY_QUERY, (identity, fingerprint)).fetchone():  # fast path for a new game
        return []

    def is_other_game(id: int) -> bool:
        return keys_by_id.get(id, key) != key

    ids = {id for (id,) in db.execute("SELECT id FROM games WHERE first_edition = ?", (fingerprint,))}
    ids.update(
        matching.select_matches(
            db, identity, marks, "games_by_identity", "edition IN (?, ?)", edition, identity
        )
    )
    for faulty in (False, True):
        record_ids = matching.select_records(db, identity, marks, faulty=faulty)
        ids.update(
            itertools.islice((id for id in record_ids if kind == "imported" or not is_other_game(id)), 1)
        )
    query = (
        "SELECT id, deleted, faulty, kind != 'analysed', first_edition IS ?, identity = ?, "
        "edition = ?, edition = identity, marks FROM games WHERE id = ?"
    )
    copies = [Copy(*db.execute(query, (fingerprint, identity, edition, id)).fetchone()) for id in sorted(ids)]

    def is_candidate(copy: Copy) -> bool:
        if kind == "imported":
            is_compatible = copy.is_record or not is_other_game(copy.id)
        else:
            is_compatible = copy.is_record == (kind != "analysed") and not is_other_game(copy.id)
        # Only its own text restores a deleted game, which may have been replaced by a corrected one.
        is_own_text = copy.is_from_this_text if kind == "imported" else copy.has_same_notes
        return is_compatible and (not copy.deleted or (is_own_text and _is_same_game(copy, entry)))

    return [*filter(is_candidate, copies)]


def choose_merge_target(db: sqlite3.Connection, copies: list[Copy], entry: Entry) -> Copy | None:
    """Return the copy that `entry` duplicates. A copy with conflicting annotations never qualifies."""

    def can_absorb_entry(copy: Copy) -> bool:
        if copy.has_same_notes or (entry.is_bare and (copy.is_record or copy.is_from_this_text)):
            return True
        if copy.is_bare and (copy.is_record or copy.is_from_this_text) and _is_same_game(copy, entry):
            return True
        is_corrected = entry.faulty and not copy.faulty
        return copy.is_from_this_text and (
            is_corrected or _contains_notes(game_store.load_game(db, copy.id), next(parse_games(entry.pdn)))
        )

    def get_sort_key(copy: Copy) -> tuple[bool, ...]:
        return copy.deleted, not copy.is_from_this_text, not copy.is_record, not copy.has_same_notes

    return next(filter(can_absorb_entry, sorted(copies, key=get_sort_key)), None)


def merge_entry(db: sqlite3.Connection, copy: Copy, entry: Entry) -> None:
    """Restore `copy` if it is deleted, and add the annotations and tags of `entry` that it lacks."""
    if copy.deleted:
        game_store.set_deleted(db, [copy.id], False)
    gains_annotations = copy.is_bare and not entry.is_bare
    has_additions = _is_same_game(copy, entry) and (
        gains_annotations or has_additional_marks(entry.columns["marks"], copy.marks)
    )
    clears_fault = copy.faulty and not entry.faulty
    if has_additions or clears_fault:
        stored_game, imported_game = game_store.load_game(db, copy.id), next(parse_games(entry.pdn))
        merged = imported_game if has_additions and gains_annotations else stored_game
        informative_tags = {name: value for name, value in stored_game.tags.items() if value.strip("?.-* ")}
        merged.tags = (
            stored_game.tags | imported_game.tags | informative_tags if has_additions else stored_game.tags
        )
        game_store.replace_game(
            db,
            game_store.get_record(db, copy.id),
            game_store.create_validated_entry(merged),
            is_sound=clears_fault,
        )


def _is_same_game(copy: Copy, entry: Entry) -> bool:
    return copy.has_same_identity and not has_conflicting_marks(copy.marks, entry.columns["marks"])


def _contains_notes(stored_game: Game, game: Game) -> bool:
    """Return whether `stored_game` has every variation, comment, mark and NAG of `game`."""
    stack = [(stored_game.root, game.root)]
    while stack:
        stored_node, node = stack.pop()
        if node.mark not in ("", stored_node.mark) or not set(node.nags) <= set(stored_node.nags):
            return False
        if any(getattr(node, name) not in getattr(stored_node, name) for name in _COMMENT_FIELDS):
            return False
        stored_children = {child.move: child for child in reversed(stored_node.variations)}
        for child in node.variations:
            if child.move not in stored_children:
                return False
            stack.append((stored_children[child.move], child))
    return True
