"""Export of games as JSON Lines and CSV."""

import csv
import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import IO

from crownhead.formats.pdn.game import Game
from crownhead.formats.pdn.node import format_numbered_moves
from crownhead.formats.pdn.tags import format_tag
from crownhead.text import replace_control_characters

JSON_LINES_VERSION = 1
_TAG_COLUMNS = ("Event", "Site", "Date", "Round", "Black", "White")
_TAGS_WITH_COLUMNS = (*_TAG_COLUMNS, "Result", "FEN")
_COLUMNS = (
    "game",
    *map(str.lower, _TAG_COLUMNS),
    "result",
    "fen",
    "plies",
    "moves",
    "other_tags",
    "problems",
)
# Results are written as words, because a spreadsheet would parse 1-0 as a date.
_RESULT_WORDS = {"1/2-1/2": "Draw", "*": ""}
_FORMULA_OR_DATE = re.compile(
    r"\s*[-=+@\uff0b\uff0d\uff1d\uff20]|[\t\r\n]|(?:[0-9]+(?:[-/:eE][0-9]+)+|0[0-9]+)\Z"
)
# In locales whose list separator is a semicolon, a spreadsheet may start a new cell after one.
_EMBEDDED_FORMULA = re.compile(r"(?<=[;\t])(?=[ \"]*[-=+@])")


def write_json_lines(file: IO[str], games: Iterable[Game]) -> int:
    """Write one JSON object for each game, and return the count. `pdn` is the complete annotated game."""
    game_count = 0
    for game in games:
        record = {
            "version": JSON_LINES_VERSION,
            "game": game.number,
            "tags": game.tags,
            "result": game.result,
            "fen": game.board().fen() if game.playable else None,
            "moves": [str(move) for move in game.moves],
            "pdn": str(game),
            "problems": [asdict(problem) for problem in game.errors],
            "warnings": [asdict(problem) for problem in game.warnings],
        }
        file.write(json.dumps(record) + "\n")
        game_count += 1
    return game_count


def write_csv(file: IO[str], games: Iterable[Game]) -> int:
    """Write one row with the tags and the main line of each game, and return the count."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_COLUMNS)
    game_count = 0
    for game in games:
        other_tags = {name: value for name, value in game.tags.items() if name not in _TAGS_WITH_COLUMNS}
        cells = [
            game.number,
            *(game.tags.get(name, "") for name in _TAG_COLUMNS),
            f"{game.winner} won" if game.winner else _RESULT_WORDS[game.result],
            game.tags.get("FEN", ""),
            len(game.moves),
            format_numbered_moves(game.moves, 0, game.start_node.ply_offset, game.first_number),
            " ".join(format_tag(name, value) for name, value in other_tags.items()),
            " ".join(map(str, game.errors + game.warnings)),
        ]
        writer.writerow([escape_csv_cell(str(cell)) for cell in cells])
        game_count += 1
    return game_count


def escape_csv_cell(cell: str) -> str:
    """Insert `'` wherever a spreadsheet would parse `cell` as a formula or a date."""
    cell = _EMBEDDED_FORMULA.sub("'", replace_control_characters(cell))
    return f"'{cell}" if _FORMULA_OR_DATE.match(cell) else cell
