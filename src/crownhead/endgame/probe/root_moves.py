"""Root probing: the result of a position and the ranking of its moves, ignoring the draw rules."""

from typing import NamedTuple

from crownhead.endgame.format.values import DTM, DTZ, UNKNOWN, WDL, WIN_VALUE, select_metric
from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.endgame.results import WdlName
from crownhead.rules import Move
from crownhead.rules.bitboard import Position
from crownhead.rules.move_generator import get_move_generator

_OPPOSITE: dict[WdlName, WdlName] = {"win": "loss", "loss": "win", "draw": "draw"}


class ProbeResult(NamedTuple):
    """The outcome of a position, with its distance in `plies` under `metric`."""

    outcome: WdlName
    plies: int
    metric: int

    @property
    def is_dtm(self) -> bool:
        return self.metric == DTM

    @property
    def dtm(self) -> int | None:
        return self.plies if self.is_dtm and self.outcome != "draw" else None


class RankedMove(NamedTuple):
    """A move with its result for the mover. A lower `rank` is better."""

    move: Move
    next_position: Position
    result: ProbeResult
    is_reversible: bool
    rank: tuple[int, ...]
    in_doubt: bool = False  # as in `Ending.in_doubt`


def probe_position(reader: TablebaseReader, position: Position) -> ProbeResult | None:
    """Return the result for the side to move, or None if no table contains `position`."""
    if not position.opponent or _count_pieces(position) > reader.max_pieces:
        return None
    metric = select_metric(_count_pieces(position))
    if (value := reader.lookup.probe_value(reader.context, *position, metric)) == UNKNOWN and metric:
        metric = WDL
        value = reader.lookup.probe_value(reader.context, *position, WDL)
    reader.raise_if_corrupt()
    if value == UNKNOWN:
        return None
    outcome: WdlName = "win" if value > 0 else "loss" if value else "draw"
    extra_plies = 0 if metric == DTZ else reader.lookup.EXTRA_PLIES
    return ProbeResult(outcome, WIN_VALUE - abs(value) - extra_plies if value else 0, metric)


def rank_moves(reader: TablebaseReader, position: Position) -> list[RankedMove]:
    """Return the legal moves, best first, or an empty list if a successor is in no table."""
    successors = _list_successors(reader, position)
    replies = [reply for _, next_position in successors if (reply := probe_position(reader, next_position))]
    if len(replies) < len(successors):
        return []
    ranked_moves = []
    has_all_distances = all(reply.metric for reply in replies)
    for (move, next_position), (reply_outcome, plies, metric) in zip(successors, replies, strict=True):
        outcome = _OPPOSITE[reply_outcome]
        is_reversible = not move.is_jump and bool(move.code & position.kings)
        if outcome == "win" and has_all_distances:
            rank = 0, plies + 1 if metric == DTM or is_reversible else 1, plies
        elif outcome == "win":  # without distances, prefer an irreversible move
            rank = 0, 0 if metric else 1 + is_reversible, plies
        elif outcome == "loss":
            rank = 2, bool(metric), -plies
        else:
            rank = 1, *_rank_drawing_move(reader, next_position)
        ranked_moves.append(
            RankedMove(move, next_position, ProbeResult(outcome, plies + 1, metric), is_reversible, rank)
        )
    return sorted(ranked_moves, key=lambda ranked_move: ranked_move.rank)


def extract_pv(reader: TablebaseReader, first_move: RankedMove) -> tuple[Move, ...]:
    """Return the principal variation (PV) from `first_move`, up to mate (DTM) or the zeroing move (DTZ)."""
    pv = [first_move.move]
    ranked_move = first_move
    while ranked_move.result.outcome != "draw" and ranked_move.result.metric:
        if not ranked_move.result.is_dtm and not ranked_move.is_reversible:
            break
        ranked_moves = rank_moves(reader, ranked_move.next_position)
        if not ranked_moves or len(pv) >= WIN_VALUE:
            break
        ranked_move = ranked_moves[0]
        pv.append(ranked_move.move)
    return tuple(pv)


def _count_pieces(position: Position) -> int:
    return (position.own | position.opponent).bit_count()


def _list_successors(reader: TablebaseReader, position: Position) -> list[tuple[Move, Position]]:
    move_generator = get_move_generator(reader.rules)
    return [
        (move, Position(*move_generator.apply_move(position, move)))
        for move in move_generator.generate_legal_moves(position)
    ]


def _rank_drawing_move(reader: TablebaseReader, position: Position) -> tuple[int, int]:
    """Return a sort key that prefers the most losing replies, then the fewest drawing replies.

    If no reply loses, the key prefers a `position` in which the opponent cannot capture.
    """
    replies = _list_successors(reader, position)
    losing_count = sum(
        reader.lookup.probe_value(reader.context, *next_position, WDL) == WIN_VALUE - 1
        for _, next_position in replies
    )
    return -losing_count, len(replies) - losing_count if losing_count else replies[0][0].is_jump
