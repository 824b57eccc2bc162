"""The rows of a comparison as JSON objects and as CSV."""

import csv
from collections.abc import Sequence
from typing import Any

from crownhead.classroom.comparison import Measurement
from crownhead.formats.pdn.export import escape_csv_cell
from crownhead.storage import StrPath, atomic_write

_CSV_COLUMNS = (
    "algorithm",
    "depth",
    "positions",
    "nodes",
    "leaves",
    "effective_branching_factor",
    "seconds",
    "peak_bytes",
)


def serialize_row(row: Measurement) -> dict[str, Any]:
    score = row.score
    return {
        "algorithm": row.algorithm,
        "depth": row.depth,
        "positions": len(row.scores),
        "score": score and score.value,
        "outcome": score and score.outcome,
        "plies": score and score.plies,
        "move": row.move and str(row.move),
        "nodes": row.nodes,
        "leaves": row.leaves,
        "effective_branching_factor": row.effective_branching_factor,
        "seconds": row.seconds,
        "peak_bytes": row.peak_bytes,
    }


def write_comparison_csv(rows: Sequence[Measurement], path: StrPath) -> None:
    with atomic_write(path) as file:
        writer = csv.DictWriter(file, _CSV_COLUMNS, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for row in rows:
            cells = {"algorithm": escape_csv_cell(row.algorithm), "seconds": f"{row.seconds:.6f}"}
            writer.writerow(serialize_row(row) | cells)
