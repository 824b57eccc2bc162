"""The report on one player's games."""

import collections
import itertools
import sqlite3
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crownhead.book import Book
from crownhead.collection import game_store
from crownhead.collection.book_deviations import Deviation, KnownMoves
from crownhead.collection.mistakes import PHASES, Mistake, classify_phase, find_mistakes
from crownhead.collection.openings import identify_opening
from crownhead.collection.players import find_player_games
from crownhead.collection.records import Record
from crownhead.errors import InvalidArgumentError
from crownhead.messages import (
    create_message,
)
from crownhead.pdn import Game
from crownhead.review.annotations import count_imposed_plies
from crownhead.review.game_tree import format_move_label
from crownhead.rules import Board, Color, Move
from crownhead.rules.variants import get_rules

_GAMES_PER_BATCH = 64
_MAX_LISTED = 10  # applies to departures and to faults
_UNNAMED_PLIES = 2  # the number of plies that label an unnamed opening


@dataclass(frozen=True)
class Results:
    """A player's results. `games` includes unfinished games, and `score` is the share of the points."""

    games: int
    wins: int
    draws: int
    losses: int
    score: float | None


@dataclass(frozen=True)
class ColorResults(Results):
    color: str


@dataclass(frozen=True)
class OpeningResults(ColorResults):
    """The results in one opening. `moves` reach it in the move order of its newest game."""

    opening: str
    moves: list[str]


@dataclass(frozen=True)
class Departure(ColorResults):
    """The player's `move` at `fen`, which is not one of the `known` moves. `moves` lead to `fen`."""

    opening: str
    fen: str
    moves: list[str]
    label: str
    move: str
    known: list[str]
    ids: list[int]


@dataclass(frozen=True)
class Exits:
    """The number of games in which each side deviated first, or in which the known moves `ran_out`."""

    player: int
    opponent: int
    ran_out: int
    median_move: int | None


@dataclass(frozen=True)
class Phase:
    """The mistakes among the player's unforced `moves` in one phase, and the expected points `lost`."""

    phase: str
    moves: int
    inaccuracies: int
    mistakes: int
    losing: int
    lost: float


@dataclass(frozen=True)
class Fault:
    """A `move` at `fen`, after `ply` plies of game `id`. `loss` is in expected points: a win is 1."""

    id: int
    opponent: str
    color: str
    ply: int
    label: str
    fen: str
    move: str
    best: str
    verdict: str
    loss: float
    phase: str


@dataclass(frozen=True)
class Omission:
    """A game of the player that the report omits, and the `reason`."""

    id: int
    black: str
    white: str
    reason: str


@dataclass(frozen=True)
class Report(Results):
    """A report on a player. `names` are the spellings that matched, and `variants` counts their games.

    `ids` lists the counted games, newest first. `left_out` is the number of `omissions`. `similar_names`
    contain the player's name, but are excluded because another name matches exactly.
    """

    player: str
    names: list[str]
    variant: str
    variants: dict[str, int]
    left_out: int
    colors: list[ColorResults]
    openings: list[OpeningResults]
    exits: Exits
    departures: list[Departure]
    reviewed: int
    unreviewed: list[int]
    phases: list[Phase]
    worst_phase: str | None
    faults: list[Fault]
    ids: list[int]
    omissions: list[Omission]
    similar_names: list[str]


class _PlayerGame(NamedTuple):
    record: Record
    color: Color
    points: float | None  # the player's, or None for an unfinished game
    moves: list[Move]
    deviation: Deviation | None
    deviation_label: str
    move_counts: collections.Counter[str] | None  # unforced moves by phase, or None without a review
    faults: list[Fault]

    @property
    def opening(self) -> str:
        return self.record.opening or " ".join(map(str, self.moves[:_UNNAMED_PLIES]))


def build_report(db: sqlite3.Connection, player: str, variant: str | None) -> Report:
    """Return the report on `player` in `variant`, by default the variant that they have played most."""
    player_games = find_player_games(db, player)
    records = [game_store.get_record(db, id) for id in player_games.sides]
    complete_records = [record for record in records if record.plies and not record.fen]
    variants = dict(collections.Counter(record.variant for record in complete_records).most_common())
    variant = _choose_variant(player, variant, variants)
    known_moves = KnownMoves(db, player_games.sides, Book())
    counted_records = [record for record in complete_records if record.variant == variant]
    games = [
        _analyse_player_game(db, record, game, player_games.sides[record.id], known_moves)
        for record, game in _iter_games(db, counted_records)
    ]
    reviewed = [game for game in games if game.move_counts is not None]
    faults = [fault for game in reviewed for fault in game.faults]
    phases = [_summarize_phase(name, reviewed, faults) for name in PHASES if reviewed]
    worst = max(phases, key=lambda phase: phase.lost, default=None)
    names = collections.Counter(_get_player_name(game.record, game.color) for game in games)
    reasons = {
        **dict.fromkeys(player_games.faulty, create_message("report.omission.fault")),
        **dict.fromkeys(player_games.unclear, create_message("report.omission.ambiguous")),
        **{record.id: create_message("report.omission.no_moves") for record in records if not record.plies},
        **{record.id: create_message("report.omission.setup") for record in records if record.fen},
    }
    omitted_records = [game_store.get_record(db, id) for id in reasons]
    return Report(
        **vars(_count_results(games)),
        player=player,
        names=[name for name, _ in names.most_common()],
        variant=variant,
        variants=variants,
        left_out=len(reasons),
        colors=[_count_color_results(group) for group in _group_by_color(games, variant)],
        openings=[row for group in _group_by_color(games, variant) for row in _iter_opening_results(group)],
        exits=_count_deviations(games),
        departures=_list_departures(games),
        reviewed=len(reviewed),
        unreviewed=[game.record.id for game in reversed(games) if game.move_counts is None],
        phases=phases,
        worst_phase=worst.phase if worst and worst.lost else None,
        faults=sorted(faults, key=lambda fault: (-fault.loss, -fault.id))[:_MAX_LISTED],
        ids=[game.record.id for game in reversed(games)],
        omissions=[
            Omission(record.id, record.black, record.white, reasons[record.id]) for record in omitted_records
        ],
        similar_names=sorted(player_games.similar_names),
    )


def _choose_variant(player: str, requested_variant: str | None, variants: dict[str, int]) -> str:
    if not variants:
        raise InvalidArgumentError(create_message("report.no_games", player=repr(player)))
    if (
        requested_variant is not None
        and (requested_variant := get_rules(requested_variant).name) not in variants
    ):
        raise InvalidArgumentError(
            create_message(
                "report.no_games_in_variant",
                player=repr(player),
                variant=requested_variant,
                variants=", ".join(variants),
            )
        )
    return requested_variant or next(iter(variants))


def _iter_games(db: sqlite3.Connection, records: list[Record]) -> Iterator[tuple[Record, Game]]:
    """Yield each record with its game. Parsing in batches keeps the parser in the processor's caches."""
    for batch in itertools.batched(records, _GAMES_PER_BATCH, strict=False):
        yield from [(record, game_store.load_game(db, record.id)) for record in batch]


def _analyse_player_game(
    db: sqlite3.Connection, record: Record, game: Game, color: Color, known_moves: KnownMoves
) -> _PlayerGame:
    game.number = record.id  # error messages cite this number
    deviation, mistakes = known_moves.find_deviation(record.id, game), find_mistakes(db, record.id, game)
    move_counts, faults = (None, []) if mistakes is None else _collect_faults(record, color, game, mistakes)
    label = format_move_label(game, deviation.ply) if deviation else ""
    winner = game.rules.parse_winner(record.result)
    points = None if record.result == "*" else float(winner is color) if winner else 0.5
    return _PlayerGame(record, color, points, game.moves, deviation, label, move_counts, faults)


def _collect_faults(
    record: Record, color: Color, game: Game, mistakes: dict[int, Mistake]
) -> tuple[collections.Counter[str], list[Fault]]:
    board, imposed_ply_count, move_counts, faults = (
        game.board(),
        count_imposed_plies(game),
        collections.Counter[str](),
        [],
    )
    for ply, move in enumerate(game.moves):
        if board.turn is color and ply >= imposed_ply_count and len(board.legal_moves) > 1:
            move_counts[phase := classify_phase(board)] += 1
            if mistake := mistakes.get(ply):
                move_context = (
                    record.id,
                    _get_player_name(record, color.opponent),
                    _format_color(color),
                    ply,
                    format_move_label(game, ply),
                )
                loss = round(mistake.loss, 4)
                faults.append(
                    Fault(*move_context, board.fen(), str(move), mistake.best, mistake.verdict, loss, phase)
                )
        board.push(move)
    return move_counts, faults


def _count_results(games: Sequence[_PlayerGame]) -> Results:
    points = [game.points for game in games if game.points is not None]
    score = sum(points) / len(points) if points else None
    return Results(len(games), points.count(1), points.count(0.5), points.count(0), score)


def _count_color_results(games: Sequence[_PlayerGame]) -> ColorResults:
    return ColorResults(**vars(_count_results(games)), color=_format_color(games[0].color))


def _group_by_color(games: Sequence[_PlayerGame], variant: str) -> Iterable[list[_PlayerGame]]:
    return filter(None, ([game for game in games if game.color is side] for side in get_rules(variant).sides))


def _iter_opening_results(games: Sequence[_PlayerGame]) -> Iterator[OpeningResults]:
    groups = collections.defaultdict(list)
    for game in games:
        groups[game.opening].append(game)
    for name, group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        yield OpeningResults(
            **vars(_count_color_results(group)), opening=name, moves=_get_opening_moves(group[-1])
        )


def _get_opening_moves(game: _PlayerGame) -> list[str]:
    """Return the moves of `game` up to the position that names its opening."""
    board = Board(variant=get_rules(game.record.variant).name)
    for plies, move in enumerate(game.moves if game.record.opening else (), 1):
        board.push(move)
        if identify_opening(board.root(), board.move_stack).name == game.record.opening:
            return [*map(str, game.moves[:plies])]
    return [*map(str, game.moves[:_UNNAMED_PLIES])]


def _count_deviations(games: Sequence[_PlayerGame]) -> Exits:
    deviations = [game.deviation for game in games if game.deviation]
    counts = collections.Counter(item.by for item in deviations)
    median = statistics.median_low(item.ply // 2 + 1 for item in deviations) if deviations else None
    return Exits(counts["player"], counts["opponent"], counts["nobody"], median)


def _list_departures(games: Sequence[_PlayerGame]) -> list[Departure]:
    """Return the player's deviations, most frequent first, and then by worst score."""
    groups = collections.defaultdict(list)
    for game in reversed(games):
        if game.deviation and game.deviation.by == "player":
            groups[game.deviation.fen, game.deviation.move].append(game)
    departures = []
    for group in groups.values():
        newest, deviation = group[0], group[0].deviation
        assert deviation
        departures.append(
            Departure(
                **vars(_count_color_results(group)),
                opening=newest.opening,
                fen=deviation.fen,
                moves=[*map(str, newest.moves[: deviation.ply])],
                label=newest.deviation_label,
                move=str(deviation.move),
                known=[*map(str, deviation.known)],
                ids=[game.record.id for game in group],
            )
        )
    return sorted(departures, key=lambda item: (-item.games, item.wins - item.losses, len(item.moves)))[
        :_MAX_LISTED
    ]


def _summarize_phase(name: str, games: Sequence[_PlayerGame], faults: Sequence[Fault]) -> Phase:
    own = [fault for fault in faults if fault.phase == name]
    counts = collections.Counter(fault.verdict for fault in own)
    moves, lost = (
        sum(game.move_counts[name] for game in games if game.move_counts),
        sum(fault.loss for fault in own),
    )
    return Phase(name, moves, counts["inaccuracy"], counts["mistake"], counts["losing"], round(lost, 4))


def _get_player_name(record: Record, color: Color) -> str:
    return record.black if color is Color.BLACK else record.white


def _format_color(color: Color) -> str:
    return color.name.lower()
