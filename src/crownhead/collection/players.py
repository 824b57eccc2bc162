"""Matching of a player's name, which files spell in several ways, to that player's games."""

import collections
import functools
import re
import sqlite3
from typing import NamedTuple

from crownhead.collection.game_store import IS_COUNTED
from crownhead.collection.selection import MAX_WORDS
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.query import normalize_search_text
from crownhead.messages import (
    create_message,
    join_alternatives,
)
from crownhead.rules import Color
from crownhead.text import replace_control_characters

_WORD = re.compile(r"[0-9]+\.[0-9]+|\w+")  # a level's name may contain a decimal, such as 3.5
_MAX_SUGGESTIONS = 5


class PlayerGames(NamedTuple):
    """A player's colour by game id, in the counted games (`sides`) and in the `faulty` ones.

    In the `unclear` games the name matches both players. `similar_names` contain the name, but are excluded
    because another name matches exactly.
    """

    sides: dict[int, Color]
    unclear: list[int]
    faulty: dict[int, Color]
    similar_names: set[str]


def find_player_games(db: sqlite3.Connection, name: str) -> PlayerGames:
    """Match the players whose names have exactly the words of `name` or, if there are none, all of them."""
    name_words = _split_name(replace_control_characters(name))
    if not 0 < len(name_words) <= MAX_WORDS:
        raise InvalidArgumentError(create_message("report.name_length", limit=MAX_WORDS))
    rows = db.execute(
        "SELECT id, faulty, black, white FROM games WHERE kind != 'analysed' AND NOT deleted "
        "AND instr(words, ?) ORDER BY id",
        (max(name_words, key=len),),
    ).fetchall()
    candidates = {str(player) for row in rows for player in row[2:] if _split_name(str(player)) >= name_words}
    matches = {player for player in candidates if _split_name(player) == name_words} or candidates
    player_games = PlayerGames({}, [], {}, candidates - matches)
    for id, faulty, black, white in rows:
        sides = [side for side, player in ((Color.BLACK, black), (Color.WHITE, white)) if player in matches]
        if len(sides) == 1:
            (player_games.faulty if faulty else player_games.sides)[id] = sides[0]
        elif sides:
            player_games.unclear.append(id)
    if not player_games.sides:
        raise InvalidArgumentError(_explain_missing_player(db, name, player_games))
    return player_games


def search_players(db: sqlite3.Connection, query: str, max_count: int) -> list[tuple[str, int]]:
    """Return the names that contain every word of `query`, with their game counts, highest count first."""
    query_words, counts = _split_name(replace_control_characters(query)), collections.Counter[str]()
    for column in ("black", "white"):
        rows = db.execute(f"SELECT {column}, count(*) FROM games WHERE {IS_COUNTED} AND plies GROUP BY 1")
        counts.update({str(name): count for name, count in rows if _split_name(str(name))})
    matches = (
        entry
        for entry in counts.most_common()
        if all(word in normalize_search_text(entry[0]) for word in query_words)
    )
    return list(matches)[:max_count]


def _explain_missing_player(db: sqlite3.Connection, name: str, player_games: PlayerGames) -> str:
    if player_games.faulty:
        ids = ", ".join(map(str, [*player_games.faulty][:_MAX_SUGGESTIONS]))
        return create_message("report.all_faulty", player=repr(name), ids=ids)
    if player_games.unclear:
        return create_message("report.ambiguous_name", player=repr(name))
    words = sorted(_split_name(replace_control_characters(name)), key=len)
    suggestions = [repr(entry) for entry, _ in search_players(db, words[-1], _MAX_SUGGESTIONS)]
    key = "report.misspelled_player" if suggestions else "report.unknown_player"
    names = join_alternatives(suggestions) if suggestions else ""
    return create_message(key, player=repr(name[:80]), suggestions=names)


@functools.lru_cache(maxsize=1 << 16)
def _split_name(name: str) -> frozenset[str]:
    return frozenset(_WORD.findall(normalize_search_text(name)))
