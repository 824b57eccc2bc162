"""Resolving an opening's name or a ballot's number to moves."""

import re

from crownhead.book.ballots import list_numbered_ballots
from crownhead.errors import InvalidArgumentError
from crownhead.formats.pdn.move_lists import push_moves
from crownhead.formats.pdn.opening_names import NAMES_BY_MOVES, find_opening_lines
from crownhead.rules import Board
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH

_BALLOT_NUMBER = re.compile(r"(?:(?:acf|ballot) *#?|#) *([0-9]{1,6})", re.IGNORECASE)


def find_named_openings(name: str, rules: Rules) -> list[Board]:
    """Return a board for each opening that matches `name`, such as `White Doctor` or `ACF 68`, if any."""
    lines = find_opening_lines(name)
    if number_match := _BALLOT_NUMBER.fullmatch(name.strip()):
        lines = [get_ballot_moves(int(number_match[1]))]
    if lines and (rules.notation, rules.first_mover) != (ENGLISH.notation, ENGLISH.first_mover):
        raise InvalidArgumentError(f"{name.strip()!r} is an opening of {ENGLISH.title}, not of {rules.title}")
    return [push_moves(Board(variant=rules.name), moves) for moves in lines]


def get_ballot_moves(number: int) -> str:
    """Return the moves of the ballot with the ACF `number`."""
    lines = list_numbered_ballots()
    if not 1 <= number <= len(lines):
        raise InvalidArgumentError(f"there is no ballot {number}: they are numbered from 1 to {len(lines)}")
    return lines[number - 1]


def format_known_names() -> str:
    """Return the valid names, for an error message about an unknown opening."""
    return f"a ballot's number such as ACF 68, or one of {', '.join(sorted({*NAMES_BY_MOVES.values()}))}"
