import collections

import pytest

from crownhead import Board
from crownhead.book.ballot_table import is_only_move, load_ballot_table


def test_ballots_have_acf_numbers_names_and_decks(cli):
    ballots = cli("ballots", "--json").json["ballots"]
    assert [ballot["number"] for ballot in ballots] == [*range(1, 175)]
    summaries = {
        ballot["number"]: (" ".join(ballot["moves"]), ballot["name"], ballot["deck"]) for ballot in ballots
    }
    assert [summaries[number] for number in (1, 68, 86, 137, 174)] == [
        ("9-13 21-17 5-9", None, "standard"),
        ("10-14 22-18 12-16", "White Doctor", "standard"),
        ("10-15 21-17 7-10", "Octopus", "standard"),
        ("11-16 21-17 10-14", "Shark", "barred"),
        ("12-16 24-20 10-15", "Skunk", "mail-play"),
    ]
    decks = collections.Counter(ballot["deck"] for ballot in ballots)
    assert decks == {"standard": 144, "mail-play": 12, "barred": 18}


def test_ballot_values_are_deep_and_ordered_by_deck():
    for ballot in load_ballot_table():
        assert ballot.nodes >= 100_000_000
    mean_scores = [
        sum(values := [abs(ballot.score) for ballot in load_ballot_table() if ballot.deck == deck])
        / len(values)
        for deck in ("standard", "mail-play", "barred")
    ]
    assert mean_scores == sorted(mean_scores)


def test_lines_are_legal_and_only_moves_belong_to_weaker_side():
    assert any(ballot.only_moves for ballot in load_ballot_table())
    for ballot in load_ballot_table():
        board = Board()
        only_moves_by_ply = {len(ballot.moves) + only_move.ply: only_move for only_move in ballot.only_moves}
        for ply, move in enumerate(ballot.moves + ballot.line):
            if ply in only_moves_by_ply:
                assert (only_moves_by_ply[ply].move, board.turn.name.lower()) == (move, ballot.weaker)
                assert len(board.legal_moves) > 1 and is_only_move(
                    -abs(ballot.score), only_moves_by_ply[ply].others
                )
            board.push(move)


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("White Doctor", [68]),
        ("68", [68]),
        ("12-16 22-18 10-14", [68]),
        ("octopus", [86, 133]),
        ("Old Fourteenth", [126]),
        ("12-16 24-20", [173, 174]),
        ("Dundee --deck barred", [168, 171]),
        ("11-15 --deck tough", [115, 124, 125, 131]),
    ],
)
def test_ballots_command_filters_by_opening_and_deck(cli, options, numbers):
    assert [
        ballot["number"] for ballot in cli("ballots", *options.split(), "--json").json["ballots"]
    ] == numbers


def test_ballots_command_prints_table_and_line(cli):
    hardest = max(load_ballot_table(), key=lambda ballot: abs(ballot.score))
    assert cli("ballots", "--hardest").out.splitlines()[1].split()[0] == str(hardest.number)
    assert f"2... {load_ballot_table()[173].line[0]} 3. " in cli("ballots", "skunk").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [("Sicilian", "Skunk"), ("0", "1 to 174"), ("9-14 21-17 14x21", "gives a man"), ("--deck red", "barred")],
)
def test_ballots_command_rejects_invalid_arguments(cli, options, cause):
    result = cli("ballots", *options.split())
    assert result.status == 2 and cause in result.err
