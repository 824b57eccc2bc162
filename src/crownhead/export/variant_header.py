"""Generation of `variant.h`, which defines the constants of one variant for the C sources."""

import json
from collections.abc import Iterable

import numpy as np

from crownhead import __version__
from crownhead.export import constants
from crownhead.export.embedded_data import EmbeddedData
from crownhead.review import annotations, classification, retries
from crownhead.rules import Board, Color, Outcome, Termination, termination_codes
from crownhead.rules.bitboard import MAX_DRAW_HISTORY_PLIES
from crownhead.rules.board import create_outcome
from crownhead.rules.compiled import KernelModule, kernels_for
from crownhead.rules.fen import MAX_FEN_LENGTH
from crownhead.rules.king_runs import MAX_KING_RUN
from crownhead.rules.move_encoding import MAX_ROUTES, ROUTE_LOG_ROW_BYTES
from crownhead.rules.ruleset import Rules
from crownhead.search.levels import MAX_LEVEL
from crownhead.search.limit import MAX_DEPTH
from crownhead.search.wdl_model import get_wdl_parameters


class _MemoryLayout(KernelModule):
    module = "export.memory"
    HOST_BYTES: int
    WORKSPACE: np.dtype[np.void]


def generate_variant_header(rules: Rules, data: EmbeddedData) -> str:
    memory = kernels_for(rules, _MemoryLayout, ahead_of_time=True)
    grid = rules.grid
    notation = rules.notation
    integer_macros = {
        "SQUARES": len(grid.squares),
        "MAX_PIECES": grid.max_pieces,
        "MAX_ROUTES": MAX_ROUTES[grid],
        "MAX_QUIET_PLIES": MAX_DRAW_HISTORY_PLIES,
        "MAX_FEN_LENGTH": MAX_FEN_LENGTH,
        "FIRST_MOVER": rules.start_position.side,
        "ROUTE_LENGTH": ROUTE_LOG_ROW_BYTES,
        "MAX_DEPTH": MAX_DEPTH,
        "MAX_LEVEL": MAX_LEVEL,
        "GAME_TYPE": rules.game_type,
        "IS_ALGEBRAIC": int(notation.algebraic),
        "MUST_JUMP": int(rules.must_jump),
        "CROWNING_WINS": int(rules.crowning_wins),
        "MAX_RUN_LENGTH": MAX_KING_RUN if rules.limits_king_runs else 0,
        "HOST_BYTES": memory.HOST_BYTES,
        "NETWORK_BYTES": memory.WORKSPACE.itemsize,
        "DATA_BYTES": len(data.content),
        "TABLEBASE_COUNT": len(data.tablebases),
        **{name: getattr(constants, name) for name in ("BLACK_PIECE", "WHITE_PIECE", "KING", "RUN_SHIFT")},
    }
    string_macros = {
        "VERSION": __version__,
        "VARIANT": rules.name,
        "TITLE": rules.title,
        "START_FEN": Board(variant=rules.name).fen(),
        "JUMP_SEPARATOR": notation.jump_separator,
        "METADATA": json.dumps(
            {"version": __version__, "curve": get_wdl_parameters(rules), "review": _describe_review(rules)}
        ),
    }
    square_rows = [
        (
            notation.format_square(square),
            *grid.get_coordinates(notation.convert_square(square)),
            *(int(bool(notation.get_bit(square) & row & rules.crowning_mask)) for row in grid.crowning_rows),
        )
        for square in grid.squares
    ]
    outcome_rows = [
        (
            outcome.termination.name,
            str(outcome),
            outcome.result(),
            outcome.winner.value if outcome.winner else -1,
        )
        for turn in Color
        for outcome in _list_outcomes(rules, turn)
    ]
    lines = [
        f"#define {name} {json.dumps(value)}" for name, value in (integer_macros | string_macros).items()
    ]
    array_macros = {
        "DATA_HEADER": ", ".join(map(str, data.header)),
        "TABLEBASE_ROWS": _format_rows([*data.tablebases, (0, 0, 0)]),  # C forbids an empty array
        "SQUARE_ROWS": _format_rows([("", 0, 0, 0, 0), *square_rows]),
        "OUTCOME_ROWS": _format_rows(outcome_rows),
    }
    return "\n".join([*lines, *(f"#define {name} {rows}" for name, rows in array_macros.items()), ""])


def _describe_review(rules: Rules) -> dict[str, object]:
    """Return the constants that the site's review reads: `ReviewConstants` in `site/review/kernels.js`."""
    return {
        "verdicts": classification.VERDICTS,
        "marks": annotations.MARKS,
        "retryResults": retries.RETRY_RESULTS,
        "inaccuracyThreshold": classification.INACCURACY_THRESHOLD,
        "remarkPattern": annotations.REMARK_PATTERN.pattern.replace("(?P<", "(?<"),
        "generatedLineComment": annotations.GENERATED_LINE_COMMENT,
        "firstMover": rules.first_mover.name.lower(),
        "blockedSideWins": rules.blocked_side_wins,
        "hasKings": rules.has_kings,
        "hasFlyingKings": rules.flying_kings,
        "mustJump": rules.must_jump,
        "drawPlies": rules.draw_plies,
        "repetitions": rules.repetitions,
        "hasEndingLimits": bool(rules.ending_limits),
        "maxEndingPieces": rules.max_ending_pieces,
    }


def _list_outcomes(rules: Rules, turn: Color) -> list[Outcome]:
    """Return the outcome of each termination when `turn` is to move, in the order of their codes."""
    names = [name for name in Termination.__members__ if hasattr(termination_codes, name)]
    names.sort(key=lambda name: getattr(termination_codes, name))
    return [create_outcome(Termination[name], rules, turn) for name in names]


def _format_rows(rows: Iterable[Iterable[object]]) -> str:
    """Format `rows` as the initializer list of a C array of structures."""
    return ", ".join("{" + ", ".join(map(json.dumps, row)) + "}" for row in rows)
