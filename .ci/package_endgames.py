"""Generate the packaged tablebases: DTM for up to four pieces, and WDL for five in English and no-kings."""

import tempfile
from pathlib import Path

from crownhead.endgame import Endgames
from crownhead.endgame.format.files import (
    PACKAGED_DIRECTORY,
    PACKAGED_DTM_MAX_PIECES,
    TablebaseFile,
    write_tables,
)

MAX_PIECES_BY_VARIANT = {
    "frisian": 2,
    "frysk": 2,
    "antidraughts": 3,
    "russian-giveaway": 3,
    "breakthrough": 4,
}

with tempfile.TemporaryDirectory() as directory:
    for variant in ("english", "no-kings"):
        Endgames(directory).build(PACKAGED_DTM_MAX_PIECES + 1, variant=variant)
    Endgames(directory).build(PACKAGED_DTM_MAX_PIECES, variant="international")
    for variant, pieces in MAX_PIECES_BY_VARIANT.items():
        Endgames(directory).build(pieces, variant=variant)
    for path in Path(directory).glob("*.edb"):
        tables = list(TablebaseFile(path).iter_tables())
        if tables[0].mover.pieces + tables[0].other.pieces > PACKAGED_DTM_MAX_PIECES:
            tables = [table._replace(distance_stream=b"", longest_win=0) for table in tables]
        write_tables(PACKAGED_DIRECTORY / path.name, tables.copy)
