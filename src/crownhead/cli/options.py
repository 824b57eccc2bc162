"""Options that several commands share.

Command modules import the library inside their functions, so that `--help` loads no kernels.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crownhead.errors import CrownheadError, InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.evaluation import Evaluation
    from crownhead.rules import Board
    from crownhead.rules import Variant as VariantLiteral

    VariantName = VariantLiteral
    from crownhead.search import Limit
else:
    VariantName = str  # Typer passes any text, and the library rejects an unknown name

DEFAULT_HASH_MB = 32
EVALUATION_CHOICES = (
    "network, heuristics, material, a weights or network file, FILE,script=file.py or file.py:name."
)
VARIANT_CHOICES = (
    "english, international, russian, brazilian, pool, italian, spanish, czech, frisian, frysk, "
    "breakthrough, antidraughts, no-kings, optional-jumps, giveaway or russian-giveaway."
)

Fen = Annotated[str | None, typer.Option("--fen", help="The position as FEN, such as B:W21-32:B1-12.")]
Moves = Annotated[
    str, typer.Option("--moves", help='Moves to play from the position, such as "11-15 23-19".')
]
Variant = Annotated[VariantName, typer.Option("--variant", help=f"The variant: {VARIANT_CHOICES}")]
Depth = Annotated[int | None, typer.Option("--depth", help="The maximum search depth in plies.")]
Nodes = Annotated[int | None, typer.Option("--nodes", help="The maximum number of nodes for each search.")]
Time = Annotated[
    float | None, typer.Option("--time", help="The maximum search time for each move, in seconds.")
]
Threads = Annotated[int, typer.Option("--threads", help="The number of search threads.")]
Hash = Annotated[int, typer.Option("--hash", help="The size of the transposition table in MB.")]
NoBook = Annotated[bool, typer.Option("--no-book", help="Do not use the opening book.")]
BookPath = Annotated[
    Path | None, typer.Option("--book", metavar="FILE", help="Use this opening book instead of the default.")
]
NoEndgames = Annotated[bool, typer.Option("--no-endgames", help="Do not use the endgame tablebases.")]
Eval = Annotated[str | None, typer.Option("--eval", help=f"The evaluation: {EVALUATION_CHOICES}")]
Seed = Annotated[
    int | None,
    typer.Option("--seed", help="The seed for random choices. A search limited by time still varies."),
]
Workers = Annotated[
    int | None, typer.Option("--workers", help="The number of processes, by default one for each core.")
]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", help="Run on the Dask cluster at this address.")
]
Clock = Annotated[
    str | None,
    typer.Option("--clock", help="Seconds for the game, plus an increment for each move: 60 or 60+0.5."),
]
Memory = Annotated[
    int | None, typer.Option("--memory", help="The memory limit of each agent in MB, 1024 by default.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Encoding = Annotated[
    str | None, typer.Option("--encoding", help="The file's encoding, such as cp1250, if detection fails.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing file.")]


def expand_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate `command` so that the fields of each dataclass parameter become separate Typer options."""
    groups = {}
    options = []
    for parameter in inspect.signature(command).parameters.values():
        members = [parameter]
        if dataclasses.is_dataclass(group := parameter.annotation) and isinstance(group, type):
            groups[parameter.name] = group
            members = list(inspect.signature(group).parameters.values())
        options += [member.replace(kind=member.KEYWORD_ONLY) for member in members]

    @functools.wraps(command)
    def wrapper(**kwargs: Any) -> None:
        for name, group in groups.items():
            kwargs[name] = group(
                **{field.name: kwargs.pop(field.name) for field in dataclasses.fields(group)}
            )
        command(**kwargs)

    vars(wrapper)["__signature__"] = inspect.Signature(options)
    wrapper.__annotations__ = {option.name: option.annotation for option in options}
    return wrapper


@dataclasses.dataclass(frozen=True)
class Position:
    """The option group `--fen`, `--moves` and `--variant`."""

    fen: Fen = None
    moves: Moves = ""
    explicit_variant: Annotated[
        VariantName | None,
        typer.Option("--variant", help=f"The variant, english by default: {VARIANT_CHOICES}"),
    ] = None

    @property
    def variant(self) -> VariantName:
        return self.explicit_variant if self.explicit_variant is not None else "english"

    @property
    def is_specified(self) -> bool:
        return self.fen is not None or bool(self.moves)

    def create_board(self) -> Board:
        return parse_board_options(self.fen, self.moves, self.variant)


@dataclasses.dataclass(frozen=True)
class SearchLimits:
    depth: Depth = None
    nodes: Nodes = None
    time: Time = None

    def to_limit(self) -> Limit | None:
        """Return the limit, or None if none of the options is set."""
        from crownhead.search import Limit

        return None if self == SearchLimits() else Limit(self.time, self.depth, self.nodes)


@dataclasses.dataclass(frozen=True)
class EngineDataOptions:
    """The option group that selects the opening book and disables the tablebases."""

    book_path: BookPath = None
    no_book: NoBook = False
    no_endgames: NoEndgames = False

    def __post_init__(self) -> None:
        if self.book_path and self.no_book:
            raise InvalidArgumentError("set --book or --no-book, not both")
        self.check_book()

    def check_book(self, variant: str | None = None) -> None:
        """Raise `FileError` unless `--book` is absent or names a book, for `variant` if that is set."""
        if self.book_path:
            from crownhead.book.default_book import open_book_file
            from crownhead.rules.variants import get_rules

            file = open_book_file(self.book_path)
            file.check_variant(get_rules(variant or file.variant).name)

    @property
    def book(self) -> bool | Path:
        return self.book_path or not self.no_book

    @property
    def endgames(self) -> bool:
        return not self.no_endgames


@dataclasses.dataclass(frozen=True)
class EngineSettings(EngineDataOptions):
    threads: Threads = 1
    hash_mb: Hash = DEFAULT_HASH_MB

    def to_kwargs(self, variant: str | None = None) -> dict[str, Any]:
        """Return the keyword arguments for an `Engine` or `EnginePlayer` that plays `variant`, or any."""
        self.check_book(variant)
        return {
            "threads": self.threads,
            "hash_mb": self.hash_mb,
            "endgames": self.endgames,
            "book": self.book,
        }


@dataclasses.dataclass(frozen=True)
class ParallelOptions:
    workers: Workers = None
    scheduler: Scheduler = None


def load_eval_option(source: str | None, variant: VariantName) -> Evaluation | None:
    """Load the evaluation that `--eval` names, or return None for the default."""
    from crownhead.evaluation import load_evaluation

    return None if source is None else load_evaluation(source, variant)


def parse_board_options(fen: str | None, moves: str, variant: VariantName) -> Board:
    """Return the position that `--fen`, `--moves` and `--variant` describe."""
    from crownhead.rules import Board
    from crownhead.rules.variants import get_rules

    return push_moves(Board(fen, get_rules(variant).name), moves)


def push_moves(board: Board, moves: str) -> Board:
    """Play the `--moves` text on `board`, and return `board`."""
    from crownhead.formats.pdn import move_lists

    try:
        return move_lists.push_moves(board, moves)
    except CrownheadError as error:
        raise type(error)(f"--moves, {error}") from None
