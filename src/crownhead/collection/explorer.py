"""The explorer's index: for each position, the move that each game played there and the game's result."""

import collections
import heapq
import itertools
import sqlite3
from collections.abc import Callable, Container, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from crownhead.collection.entries import Entry
from crownhead.collection.position_keys import compute_position_key
from crownhead.collection.records import Continuation
from crownhead.rules import Board, Color, Move
from crownhead.rules.board import get_board_rules

_RESULTS = ("1-0", "1/2-1/2", "0-1", "*")  # stored as indices into this tuple
_ROWS_PER_STATEMENT = 240  # SQLite before 3.32 allows 999 parameters in a statement
_MAX_SCANNED_ROWS = 64
_GROUP_CONDITION = "position = ? AND move = ? AND result = ?"
_Group = tuple[int, int, int]  # move code, result index, game count


def index_games(db: sqlite3.Connection, entries: Mapping[int, Entry]) -> None:
    """Add `entries`, which are keyed by game id, to the index."""
    for rows in _iter_row_batches(entries):
        db.execute(
            f"INSERT OR IGNORE INTO plies VALUES {'(?, ?, ?, ?),' * len(rows)}"[:-1], rows.ravel().tolist()
        )


def remove_games(db: sqlite3.Connection, entries: Mapping[int, Entry]) -> None:
    for rows in _iter_row_batches(entries):
        db.executemany(f"DELETE FROM plies WHERE {_GROUP_CONDITION} AND game = ?", rows.tolist())


def look_up_position(
    db: sqlite3.Connection, board: Board, max_id_count: int, included_ids: Container[int] | None = None
) -> tuple[int, list[Continuation], list[int]]:
    """Return the number of games that reach `board`, their continuations, and the newest game ids."""
    key = compute_position_key(board)
    groups, ids = (
        _group_all_games(db, key, max_id_count)
        if included_ids is None
        else _group_included_games(db, key, included_ids)
    )
    counts: dict[int, list[int]] = collections.defaultdict(lambda: [0] * len(_RESULTS))
    for code, result, count in groups:
        counts[code][result] = count
    white_is_first = get_board_rules(board).first_mover is Color.WHITE
    moves = [
        Continuation(
            move, sum(result_counts), *(result_counts[-2::-1] if white_is_first else result_counts[:-1])
        )
        for move in board.legal_moves
        if (result_counts := counts.pop(move.code, None))
    ]
    moves.sort(key=lambda continuation: -continuation.games)
    return sum(count for _, _, count in groups), moves, heapq.nlargest(max_id_count, ids)


def group_games_by_move(
    db: sqlite3.Connection, board: Board, key: int, predicate: Callable[[int], bool], max_id_count: int
) -> dict[Move, list[int]]:
    """Map each move played from `board` to at most `max_id_count` ids of games that satisfy `predicate`.

    `key` is the position key of `board`.
    """
    # Most positions have few games, which one query reads. Otherwise each move's scan stops at enough ids.
    rows = db.execute(
        "SELECT move, game FROM plies WHERE position = ? LIMIT ?", (key, _MAX_SCANNED_ROWS)
    ).fetchall()
    ids_by_code = collections.defaultdict(list)
    if len(rows) < _MAX_SCANNED_ROWS:
        for code, game in rows:
            if predicate(game):
                ids_by_code[code].append(game)
    else:
        for move in board.legal_moves:
            if ids := find_games_with_move(db, key, move, predicate, max_id_count):
                ids_by_code[move.code] = ids
    if not ids_by_code:
        return {}
    return {
        move: ids_by_code[move.code][:max_id_count] for move in board.legal_moves if move.code in ids_by_code
    }


def find_games_with_move(
    db: sqlite3.Connection, key: int, move: Move, predicate: Callable[[int], bool], max_id_count: int
) -> list[int]:
    """Return at most `max_id_count` games that played `move` at position `key` and satisfy `predicate`."""
    rows = db.execute("SELECT game FROM plies WHERE position = ? AND move = ?", (key, move.code))
    return [*itertools.islice((game for (game,) in rows if predicate(game)), max_id_count)]


def _group_all_games(db: sqlite3.Connection, key: int, max_id_count: int) -> tuple[list[_Group], list[int]]:
    groups = db.execute(
        "SELECT move, result, count(*) FROM plies WHERE position = ? GROUP BY move, result", (key,)
    ).fetchall()
    newest_query = f"SELECT game FROM plies WHERE {_GROUP_CONDITION} ORDER BY game DESC LIMIT ?"
    ids: list[int] = []
    for code, result, count in groups:
        ids += (game for (game,) in db.execute(newest_query, (key, code, result, min(max_id_count, count))))
    return groups, ids


def _group_included_games(
    db: sqlite3.Connection, key: int, included_ids: Container[int]
) -> tuple[list[_Group], list[int]]:
    rows = db.execute("SELECT move, result, game FROM plies WHERE position = ?", (key,))
    included_rows = [row for row in rows if row[-1] in included_ids]
    counts = collections.Counter((code, result) for code, result, _ in included_rows)
    return [(*group, count) for group, count in counts.items()], [game for *_, game in included_rows]


def _iter_row_batches(entries: Mapping[int, Entry]) -> Iterator[NDArray[np.int64]]:
    """Yield the rows in primary-key order, in which SQLite inserts them several times as fast."""
    if not entries:
        return
    lengths = [entry.keys.shape[1] for entry in entries.values()]
    results = [_RESULTS.index(entry.columns["result"]) for entry in entries.values()]
    keys, codes = np.concatenate([entry.keys for entry in entries.values()], axis=1)
    table = np.column_stack([keys, codes, np.repeat(results, lengths), np.repeat(list(entries), lengths)])
    table = table.take(np.argsort(keys, kind="stable"), axis=0)
    # A game counts once for each position, even if it repeats the position.
    table = table.compress(np.r_[True, (np.diff(table[:, 0]) != 0) | (np.diff(table[:, -1]) != 0)], axis=0)
    for start in range(0, len(table), _ROWS_PER_STATEMENT):
        yield table[start : start + _ROWS_PER_STATEMENT]
