"""Search the 174 three-move ballots, and write the values that `crownhead ballots` shows.

    python tools/value_ballots.py src/crownhead/book/data/ballots.json [--nodes 100000000]

Each ballot takes about 20 s, with the shipped tablebases and no book. A ballot that already has a value from
at least `--nodes` nodes is skipped, so the same command resumes. For a new engine, delete the table first.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from crownhead import Board, Engine, Limit, Score
from crownhead.book.ballot_table import FORMAT, VERSION, is_only_move
from crownhead.book.ballots import list_numbered_ballots
from crownhead.book.graph import PROVEN_WIN_VALUE
from crownhead.formats.pdn.move_lists import push_moves
from crownhead.search import SearchResult
from crownhead.storage import atomic_write, lock_file

HASH_MB = 256
LINE_PLIES = 12  # The principal variation is truncated here, because its later moves are less reliable.
# The searches for alternative moves use `--nodes` divided by these.
ALTERNATIVE_NODE_DIVISOR = 100
VERIFICATION_NODE_DIVISOR = 50


def to_value(score: Score) -> int:
    """Return `score` in hundredths of a man."""
    if score.outcome:
        return {"win": PROVEN_WIN_VALUE, "draw": 0, "loss": -PROVEN_WIN_VALUE}[score.outcome]
    return score.value or 0


def is_weaker_side_to_move(ply: int, white_value: int) -> bool:
    """Return whether the weaker side, which is Black in a level ballot, moves at `ply` of the line."""
    return ply % 2 == (white_value >= 0)


def search_ballot(engine: Engine, board: Board, nodes: int) -> tuple[SearchResult, dict[int, int]]:
    """Return the main search's result, and the value of the weaker side's best alternative by ply.

    The alternatives are searched with the transposition table that the main search leaves.
    """
    engine.new_game()
    result = engine.search(board, Limit(nodes=nodes))
    limit = Limit(nodes=nodes // ALTERNATIVE_NODE_DIVISOR)
    board = board.copy()
    alternative_values = {}
    for ply, move in enumerate(result.pv[:LINE_PLIES]):
        alternatives = [other for other in board.legal_moves if other != move]
        if alternatives and is_weaker_side_to_move(ply, to_value(result.score)):
            alternative_values[ply] = to_value(engine.search(board, limit, moves=alternatives).score)
        board.push(move)
    return result, alternative_values


def compute_entry(engine: Engine, board: Board, nodes: int) -> dict[str, Any]:
    """Return the table entry for the ballot on `board`.

    Each only move is verified with a cleared transposition table. A line that is too short is extended.
    """
    result, alternative_values = search_ballot(engine, board, nodes)
    value = to_value(result.score)
    line = [str(move) for move in result.pv[:LINE_PLIES]]
    limit = Limit(nodes=nodes // VERIFICATION_NODE_DIVISOR)
    board = board.copy()
    only_moves = {}
    engine.new_game()
    for ply in range(LINE_PLIES):
        if ply == len(line):
            line += map(str, engine.search(board, limit).pv[: LINE_PLIES - ply])
        alternatives = [move for move in board.legal_moves if str(move) != line[ply]]
        if ply < len(result.pv):
            is_candidate = ply in alternative_values and is_only_move(-abs(value), alternative_values[ply])
        else:
            is_candidate = is_weaker_side_to_move(ply, value)
        if alternatives and is_candidate:
            verified_value = to_value(engine.search(board, limit, moves=alternatives).score)
            alternative_value = max(verified_value, alternative_values.get(ply, verified_value))
            if is_only_move(-abs(value), alternative_value):
                only_moves[str(ply)] = alternative_value
        board.push(line[ply])
    return {"value": value, "nodes": nodes, "depth": result.depth, "line": " ".join(line), "only": only_moves}


def write_table(path: Path, entries: dict[str, Any]) -> None:
    lines = (
        f"{json.dumps(moves)}:{json.dumps(entries[moves], separators=(',', ':'))}"
        for moves in list_numbered_ballots()
        if moves in entries
    )
    with atomic_write(path) as file:
        file.write(f'{{"format":"{FORMAT}","version":{VERSION},"ballots":{{\n' + ",\n".join(lines) + "\n}}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--nodes", type=int, default=100_000_000)
    arguments = parser.parse_args()
    path = arguments.table
    engine = Engine(hash_mb=HASH_MB, book=False)
    with lock_file(path):
        entries = json.loads(path.read_bytes())["ballots"] if path.exists() else {}
        for moves in list_numbered_ballots():
            if moves not in entries or entries[moves]["nodes"] < arguments.nodes:
                entries[moves] = compute_entry(engine, push_moves(Board(), moves), arguments.nodes)
                write_table(path, entries)
                print(moves, entries[moves], flush=True)


if __name__ == "__main__":
    main()
