"""`crownhead ballots`."""

import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.cli.game_files import format_count, resolve_opening
from crownhead.cli.output import print_json
from crownhead.cli.tables import format_table
from crownhead.errors import InvalidArgumentError

if TYPE_CHECKING:
    from crownhead.book.ballot_table import Ballot

_TOUGH = "tough"
_HEADERS = "ACF", "moves", "name", "deck", "value", "the weaker side's only moves"


def run_command(
    opening: Annotated[
        list[str] | None,
        typer.Argument(metavar="OPENING", help="Only this name or number, or the ballots with these moves."),
    ] = None,
    deck: Annotated[str | None, typer.Option(help="Only standard, mail-play, barred or tough ones.")] = None,
    hardest: Annotated[bool, typer.Option("--hardest", help="List the most one-sided first.")] = False,
    as_json: options.Json = False,
) -> None:
    """List the 174 three-move ballots of English checkers, with names, values and only moves.

    In JSON, `score` is in hundredths of a man for White, who is to move, and `line` has 12 plies of best
    play. `weaker` is Black in a level ballot. Each of `only_moves` has its `ply` in `line`, its `label`, its
    `move`, and the value of the best of the `others`. A side that is already a man behind has no only moves.
    """
    from crownhead.book.ballot_table import DECKS, load_ballot_table

    ballots = _find_opening_ballots(" ".join(opening)) if opening else list(load_ballot_table())
    if deck is not None:
        if (deck := deck.lower()) not in (*DECKS, _TOUGH):
            raise InvalidArgumentError(f"--deck must be {', '.join(DECKS)} or {_TOUGH}, got {deck!r}")
        ballots = [ballot for ballot in ballots if ballot.deck == deck or (deck == _TOUGH and ballot.tough)]
    if hardest:
        ballots.sort(key=lambda ballot: -abs(ballot.score))
    if as_json:
        print_json({"ballots": [*map(asdict, ballots)]})
        return
    _print_ballots(ballots, show_lines=bool(opening))
    min_nodes = min(ballot.nodes for ballot in ballots or load_ballot_table())
    count = format_count(len(ballots), "ballot")
    print(f"{count}. Values are in men, from searches of at least {min_nodes:,} nodes.")
    if not opening:
        print("Only moves lie along the best line, which is shown when you name an opening.")


def _find_opening_ballots(text: str) -> list[Ballot]:
    """Return the ballots that match `text`, which is a name, a ballot number or a list of moves."""
    from crownhead.book.ballot_table import find_ballots
    from crownhead.rules.variants import ENGLISH

    ballots = find_ballots(resolve_opening(re.sub(r"^(?=[0-9]+$)", "ACF ", text.strip()), ENGLISH.name))
    if not ballots:
        raise InvalidArgumentError(f"{text!r} is not a ballot: it gives a man away at once")
    return ballots


def _print_ballots(ballots: list[Ballot], show_lines: bool) -> None:
    from crownhead.formats.pdn.node import format_numbered_moves

    header, *rows = format_table(map(_format_row, ballots), _HEADERS, right_aligned=[0]).splitlines()
    print(header)
    for ballot, row in zip(ballots, rows, strict=True):
        print(row)
        if show_lines:
            print(f"     {format_numbered_moves(ballot.line, len(ballot.moves), 0)}")


def _format_row(ballot: Ballot) -> list[object]:
    from crownhead.search import Score

    stronger_side = "White" if ballot.score > 0 else "Black"
    return [
        ballot.number,
        " ".join(ballot.moves),
        ballot.name or "",
        f"{ballot.deck}, {_TOUGH}" if ballot.tough else ballot.deck,
        f"{stronger_side} {Score(abs(ballot.score))}" if ballot.score else "level",
        ", ".join(f"{only_move.label} {only_move.move}" for only_move in ballot.only_moves),
    ]
