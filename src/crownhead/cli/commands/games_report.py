"""The `crownhead games report` command."""

import contextlib
import functools
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.cli.game_files import format_count
from crownhead.cli.options import VariantName
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.cli.tables import format_table
from crownhead.errors import InvalidArgumentError
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.collection import Collection, Report
    from crownhead.collection.reports import Results
    from crownhead.pdn import Game

_LISTED_OMISSIONS = 10


@options.expand_option_groups
def report_on_player(
    *,
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="The player: whole words of the name.")],
    variant: Annotated[
        VariantName | None, typer.Option(help="The game to report on; by default the one played most.")
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="First review the games that have no review of this effort.")
    ] = False,
    effort: options.SearchLimits,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Report on a player: results by opening, where the games leave the known moves, and the worst faults."""
    from crownhead.collection import Collection

    if effort.to_limit() and not review:
        raise InvalidArgumentError("--depth, --nodes and --time are the effort of --review, so they need it")
    collection, player = Collection(), " ".join(name)
    player_report = collection.report(player, variant=variant)
    if review:
        _review_games(collection, player_report.ids, effort, workers)
        player_report = collection.report(player, variant=variant)
    if as_json:
        print_json(asdict(player_report))
        return
    for line in [
        *_format_summary(player_report),
        *_format_openings(player_report),
        *_format_departures(player_report),
        *_format_faults(player_report),
    ]:
        print(sanitize_line(line))


def _review_games(
    collection: Collection, ids: list[int], effort: options.SearchLimits, workers: int | None
) -> None:
    """Review those of `ids` that have no review of this `effort`, and store each as soon as it is done."""
    from crownhead.collection import notes
    from crownhead.collection.database import open_transaction
    from crownhead.collection.mistakes import REVIEW_NOTE, is_reviewed_to, serialize_limit
    from crownhead.parallel import Executor
    from crownhead.pdn import Game
    from crownhead.review import GameReview, review_game
    from crownhead.review.batch import map_games
    from crownhead.review.reviewer import DEFAULT_LIMIT
    from crownhead.web.api.reviews import serialize_review

    limit = effort.to_limit() or DEFAULT_LIMIT
    with open_transaction(collection.path) as db:
        ids = [id for id in ids if not is_reviewed_to(db, id, limit)]
    if not ids:
        return

    def load_main_line(id: int) -> Game:
        stored_game = collection.game(id)
        game = Game.from_board(stored_game.final_board(), stored_game.tags)
        game.number = id
        return game

    def store_review(game: Game, game_review: GameReview) -> None:
        note = serialize_review(game_review).model_dump() | {"limit": serialize_limit(limit)}
        with open_transaction(collection.path, write=True) as db:
            notes.write_notes(db, game.number, {REVIEW_NOTE: note})

    review_function, worker_count = functools.partial(review_game, limit=limit), Executor(workers).workers
    reviews = map_games(
        review_function, map(load_main_line, ids), min(worker_count, len(ids)), {}, save_result=store_review
    )
    with show_progress_bar("Reviewing", len(ids)) as update_progress, contextlib.closing(reviews):
        for reviewed_count, _ in enumerate(reviews, 1):
            update_progress(reviewed_count)


def _format_summary(player_report: Report) -> Iterator[str]:
    from crownhead.rules.variants import get_rules

    variant_title = get_rules(player_report.variant).title
    yield f"{' / '.join(player_report.names)}: {format_count(player_report.games)} of {variant_title}"
    if other_variants := [
        f"{name} ({count})" for name, count in player_report.variants.items() if name != player_report.variant
    ]:
        yield f"--variant reports on their other games: {', '.join(other_variants)}"
    if player_report.similar_names:
        yield f"Taken for other players: {' / '.join(player_report.similar_names)}"
    if player_report.left_out:
        yield f"Left out: {format_count(player_report.left_out)}. `games export --id ID` prints one."
    for omission in player_report.omissions[:_LISTED_OMISSIONS]:
        yield f"  game {omission.id}: {omission.reason}"
    if player_report.left_out > _LISTED_OMISSIONS:
        yield "  --json lists them all"
    yield ""
    rows = [(f"as {row.color.title()}", row) for row in player_report.colors]
    yield from _format_results("", [*rows, ("in all", player_report)])


def _format_openings(player_report: Report) -> Iterator[str]:
    for color in (row.color for row in player_report.colors):
        yield ""
        rows = [(row.opening, row) for row in player_report.openings if row.color == color]
        yield from _format_results(f"Openings as {color.title()}", rows)


def _format_results(title: str, named_results: Iterable[tuple[str, Results]]) -> list[str]:
    rows = [
        (name, row.games, row.wins, row.draws, row.losses, "" if row.score is None else f"{row.score:.0%}")
        for name, row in named_results
    ]
    headers = (title, "games", "won", "drawn", "lost", "score")
    return format_table(rows, headers, right_aligned=range(1, 6)).splitlines()


def _format_departures(player_report: Report) -> Iterator[str]:
    from crownhead.rules.variants import get_rules

    exits, rules = player_report.exits, get_rules(player_report.variant)
    if exits.median_move is None:
        return
    yield ""
    yield f"The known moves, of the book and of other games, last until about move {exits.median_move}."
    yield (
        f"The player left them first in {format_count(exits.player)}, the opponent in {exits.opponent}, "
        f"and in {exits.ran_out} they ran out."
    )
    for departure in player_report.departures:
        results = f"won {departure.wins}, drew {departure.draws}, lost {departure.losses}"
        yield ""
        move = f"{departure.label} {departure.move} as {departure.color.title()}"
        yield f"  {move}, in {format_count(departure.games)}: {results}"
        yield f"    after {' '.join(departure.moves) or f'the start of {rules.title}'}"
        yield f"    known: {', '.join(departure.known)}"


def _format_faults(player_report: Report) -> Iterator[str]:
    from crownhead.review.annotations import MARKS

    yield ""
    advice = " --review reviews the rest, and keeps the reviews." * bool(player_report.unreviewed)
    yield f"Reviewed: {player_report.reviewed:,} of {format_count(player_report.games)}.{advice}"
    if not player_report.reviewed:
        return
    yield ""
    phase_rows = [
        (row.phase, row.moves, row.inaccuracies, row.mistakes, row.losing, f"{row.lost:.2f}")
        for row in player_report.phases
    ]
    headers = ("phase", "moves", "inaccuracies", "mistakes", "losing", "points lost")
    yield from format_table(phase_rows, headers, right_aligned=range(1, 6)).splitlines()
    if player_report.worst_phase:
        yield f"Most is lost in the {player_report.worst_phase}."
    if player_report.faults:
        yield ""
        fault_rows = [
            (
                f"{row.label} {row.move}{MARKS[row.verdict]}",
                row.best,
                f"{row.loss:.2f}",
                row.phase,
                row.id,
                row.opponent,
            )
            for row in player_report.faults
        ]
        headers = ("Costliest faults", "better", "points lost", "phase", "game id", "against")
        yield from format_table(fault_rows, headers, right_aligned={2, 4}).splitlines()
