"""`crownhead book`."""

import dataclasses
import functools
import itertools
import os
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.cli.game_files import GameFile, report_problems
from crownhead.cli.output import print_json, show_progress_bar
from crownhead.cli.tables import print_table
from crownhead.errors import CrownheadError, FileError, InvalidArgumentError, Remedy
from crownhead.storage import lock_file

if TYPE_CHECKING:
    from crownhead.book.graph import BookGraph
    from crownhead.rules import Variant
    from crownhead.training.book.roots import Roots

group = typer.Typer(help="Probe and extend the opening books.", no_args_is_help=True)

_DEFAULT_GROWTH = 500
_DEFAULT_NODES = 2_000_000
_DEFAULT_GAME_PLIES = 20


@group.command("probe")
@options.expand_option_groups
def probe_book(
    *, position: options.Position, path: options.BookPath = None, as_json: options.Json = False
) -> None:
    """List the book's moves in a position, with their values. With --book, the variant is that file's."""
    from crownhead.book import Book
    from crownhead.search import Score

    book = Book(path)
    if book.file and position.explicit_variant is None:
        position = dataclasses.replace(position, explicit_variant=book.file.variant)
    board = position.create_board()
    if book.file:
        book.file.check_variant(board.variant)
    values = book.moves(board)
    entry = book.get_entry(board)
    nodes = entry.nodes if entry and entry.nodes else None
    position_count = book.count_positions(board.variant)
    if as_json:
        moves = [{"move": str(move), "score": value} for move, value in values.items()]
        print_json({"moves": moves, "positions": position_count, "nodes": nodes})
    elif values:
        print_table([(move, Score(value)) for move, value in values.items()])
        if nodes:
            print(f"Searched for {nodes:,} nodes.")
    else:
        print(f"The position is not among the {position_count:,} of the {board.variant} book.")


@dataclasses.dataclass(frozen=True)
class RootOptions(options.Position):
    """The option group that selects the roots of the expansion."""

    pdn_path: Annotated[
        Path | None, typer.Option("--from-pdn", metavar="FILE", help="Grow from the openings of these games.")
    ] = None
    max_plies: Annotated[
        int, typer.Option("--plies", min=0, help="The number of plies of each game that --from-pdn uses.")
    ] = _DEFAULT_GAME_PLIES
    encoding: options.Encoding = None

    def create_roots(self) -> tuple[Variant, Roots]:
        """Return the variant and the roots."""
        from crownhead.training.book.roots import create_ballot_roots, create_line_roots

        if self.pdn_path:
            return self._read_game_roots(self.pdn_path)
        board = self.create_board()
        if outcome := board.outcome():
            raise InvalidArgumentError(f"the game is already over. {outcome}")
        return board.variant, create_line_roots(board) if self.is_specified else create_ballot_roots(
            board.variant
        )

    def _read_game_roots(self, path: Path) -> tuple[Variant, Roots]:
        """Use the games in the variant of the first game. `--variant` overrides their tags."""
        from crownhead.training.book.roots import create_game_roots

        if self.is_specified:
            raise InvalidArgumentError("--from-pdn cannot be combined with --fen or --moves")
        games = report_problems(GameFile(path, self.encoding, self.explicit_variant).read_games())
        playable_games = (game for game in games if game.playable)
        if first_game := next(playable_games, None):
            rules = first_game.rules
            matching_games = (game for game in playable_games if game.rules == rules)
            if roots := create_game_roots(itertools.chain([first_game], matching_games), self.max_plies):
                return rules.name, roots
        raise FileError(f"{path} has no game with a position to search")


@group.command("build")
@options.expand_option_groups
def build_book(
    *,
    target_size: Annotated[
        int | None, typer.Option("--positions", min=1, help="Grow the book to this many positions.")
    ] = None,
    growth: Annotated[
        int | None, typer.Option("--add", min=1, help="Grow the book by this many positions.")
    ] = None,
    deepen: Annotated[
        bool, typer.Option("--deepen", help="Search again the positions that had fewer nodes than --nodes.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option("--out", help="The book to create or extend; by default the engine's.")
    ] = None,
    overwrite: options.Overwrite = False,
    root_options: RootOptions,
    limits: options.SearchLimits,
    settings: options.EngineSettings,
    parallel: options.ParallelOptions,
    as_json: options.Json = False,
) -> None:
    """Extend a book from the three-move ballots, from one position, or from games. Run it again to resume.

    By default it adds 500 positions, or with --from-pdn those of the games, or with --deepen none.
    Each is searched for 2,000,000 nodes unless you set a limit. The book is saved as it grows.
    --book FILE extends that file, or with --out copies its positions.
    """
    from crownhead.book.default_book import get_user_book_path
    from crownhead.parallel import Executor
    from crownhead.search import Limit
    from crownhead.training.book.expansion import BookBuilder, list_shallow_positions
    from crownhead.training.book.searcher import PositionSearcher

    if target_size and growth:
        raise InvalidArgumentError("set --positions or --add, not both")
    if deepen and (limits.depth, limits.time) != (None, None):
        raise InvalidArgumentError("--deepen compares node counts: set --nodes, and not --depth or --time")
    limit = limits.to_limit() or Limit(nodes=_DEFAULT_NODES)
    variant, roots = root_options.create_roots()
    searcher = PositionSearcher(variant, limit, **settings.to_kwargs(variant))
    out = out or settings.book_path
    path = out or get_user_book_path(variant)
    if out is None:
        path.parent.mkdir(parents=True, exist_ok=True)
    with lock_file(path):
        if out:
            graph, write_graph = _open_output_book(out, variant, settings.book_path, overwrite)
        else:
            graph, write_graph = _open_user_book(path, variant)
        initial_size = len(graph.entries)
        if not (target_size or growth or deepen):
            growth = len(roots.keys() - graph.entries.keys()) if root_options.pdn_path else _DEFAULT_GROWTH
        target_size = max(target_size or 0, initial_size + (growth or 0))
        scope = roots if root_options.is_specified or root_options.pdn_path else None
        shallow_fens = list_shallow_positions(graph, scope, limit.nodes or 0) if deepen else []
        step_numbers = itertools.count(1)
        start_time = perf_counter()
        with (
            Executor(parallel.workers, scheduler=parallel.scheduler) as executor,
            show_progress_bar("Searching", len(shallow_fens) + target_size - initial_size) as update_progress,
            BookBuilder(
                graph, searcher, executor, write_graph, lambda: update_progress(next(step_numbers))
            ) as builder,
        ):
            if shallow_fens:
                builder.search_positions(shallow_fens)
            builder.expand_book(roots, target_size)
    final_size = len(graph.entries)
    added_count = final_size - initial_size
    seconds = perf_counter() - start_time
    if as_json:
        counts = {"positions": final_size, "added": added_count, "deepened": len(shallow_fens)}
        print_json(counts | {"seconds": seconds, "path": str(path)})
        return
    name = path if out else f"The {variant} book, with your additions in {path},"
    deepened_text = f" and {len(shallow_fens):,} searched again" if deepen else ""
    print(f"{name} has {final_size:,} positions: {added_count:,} added{deepened_text} in {seconds:.0f} s.")
    if final_size < target_size:
        print("No more can be added, because every line ends in a proven result or in king moves.")


def _open_user_book(path: Path, variant: Variant) -> tuple[BookGraph, Callable[[], None]]:
    """Return the default book, and a function that writes the user's additions to `path`."""
    from crownhead.book.default_book import merge_books, open_base_files, open_default_files, write_extension

    base_files = open_base_files(variant)
    graph = merge_books(variant, open_default_files(variant))
    return graph, functools.partial(write_extension, path, graph, base_files)


def _open_output_book(
    path: Path, variant: Variant, source_path: Path | None, overwrite: bool
) -> tuple[BookGraph, Callable[[], None]]:
    """Return the union of the books at `path` and `source_path`, and a function that writes it to `path`.

    With `overwrite`, a file at `path` that is not a book for `variant` is replaced.
    """
    from crownhead.book.book_file import BookFile, write_book
    from crownhead.book.default_book import merge_books

    has_content = os.path.isfile(path) and path.stat().st_size > 0
    try:
        graph = merge_books(variant, [BookFile(path)] if has_content else [])
    except CrownheadError as error:
        if not overwrite:
            raise FileError(error, remedy=Remedy.OVERWRITE) from None
        graph = merge_books(variant, [])
    if source_path:
        graph.merge_file(BookFile(source_path))
    return graph, functools.partial(write_book, path, variant, graph.entries)
