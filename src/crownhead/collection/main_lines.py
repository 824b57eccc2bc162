"""The table `main_lines`, which has the packed line of each game, and the pattern search that scans it."""

import collections
import sqlite3
from collections.abc import Iterable

from crownhead.formats.pdn.pattern_layout import HEADER_LENGTH, NO_MATCH, WORD
from crownhead.formats.pdn.patterns import Pattern, check_pattern, is_pattern_valid, scan_lines
from crownhead.rules.variants import VARIANTS

CREATE_STATEMENT = (
    "CREATE TABLE main_lines (game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE, packed BLOB)"
)
# The kernel checks no bounds, so this omits a damaged line.
_IS_WHOLE = (
    f"typeof(packed) = 'blob' AND plies >= 0 AND length(packed) = {WORD.itemsize} * (plies + {HEADER_LENGTH})"
)
_LINES_PER_BATCH = 2000


def write_lines(db: sqlite3.Connection, ids_and_lines: Iterable[tuple[int, bytes]]) -> None:
    db.executemany("INSERT OR REPLACE INTO main_lines VALUES (?, ?)", ids_and_lines)


def find_plies(
    db: sqlite3.Connection, pattern: Pattern, tables: str, condition: str, parameters: list[object]
) -> dict[int, int]:
    """Map the id of each game of the SQL `tables` that meets `condition` and `pattern` to its first ply.

    Raise `InvalidArgumentError` if `pattern` is invalid in the variants of all the games that were scanned.
    """
    cursor = db.execute(
        f"SELECT id, variant, packed FROM {tables} CROSS JOIN main_lines ON main_lines.game = id "
        f"WHERE {condition} AND {_IS_WHOLE}",
        parameters,
    )
    plies_by_id: dict[int, int] = {}
    scanned_variants: set[str] = set()
    while rows := cursor.fetchmany(_LINES_PER_BATCH):
        lines_by_variant: dict[str, dict[int, bytes]] = collections.defaultdict(dict)
        for id, variant, line in rows:
            lines_by_variant[variant][id] = line
        scanned_variants.update(lines_by_variant)
        for variant, rules in VARIANTS.items():
            if (lines := lines_by_variant.get(variant)) and is_pattern_valid(pattern, rules):
                plies = scan_lines(pattern, rules, [*lines.values()])
                plies_by_id |= {id: ply for id, ply in zip(lines, plies, strict=True) if ply != NO_MATCH}
    scanned_rules = [rules for variant, rules in VARIANTS.items() if variant in scanned_variants]
    check_pattern(pattern, scanned_rules or VARIANTS.values())
    return plies_by_id
