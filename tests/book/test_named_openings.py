"""Opening names and ballot numbers, in each command that accepts an opening."""

import pytest

from crownhead.arena import read_openings
from crownhead.book.ballots import list_numbered_ballots
from crownhead.book.named_openings import find_named_openings
from crownhead.errors import CrownheadError
from crownhead.formats.pdn.opening_names import BALLOT_NAMES, NAMES_BY_MOVES
from crownhead.pdn import read_games
from crownhead.rules.variants import ENGLISH

DOCTOR = "10-14 22-18 12-16"
SKUNK = "12-16 24-20 10-15"
OCTOPUS = ["10-15 21-17 7-10", "11-16 21-17 7-11"]


def format_lines(boards):
    return [" ".join(map(str, board.move_stack)) for board in boards]


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("the white-doctor", [DOCTOR]),
        ("ACF #68", [DOCTOR]),
        ("ballot 174", [SKUNK]),
        ("#1", ["9-13 21-17 5-9"]),
        ("Octopus", OCTOPUS),
        ("Gemini 2", ["10-15 23-19 11-16"]),
        ("Fraser\u2019s Inferno", ["10-14 22-18 7-10"]),
        ("Will o the Wisp", ["11-15 23-19 9-13"]),
        ("Gemini", []),
        ("68", []),
        ("", []),
    ],
)
def test_find_named_openings_accepts_spelling_variations(name, moves):
    assert format_lines(find_named_openings(name, ENGLISH)) == moves


def test_every_name_resolves_to_its_moves():
    assert set(BALLOT_NAMES) <= set(list_numbered_ballots())
    assert all(
        moves in format_lines(find_named_openings(name, ENGLISH)) for moves, name in NAMES_BY_MOVES.items()
    )


def test_games_find_matches_named_ballot_by_transposition(cli, tmp_path):
    file = tmp_path / "games.pdn"
    file.write_text(" * ".join([DOCTOR, "12-16 22-18 10-14", *OCTOPUS, "10-14 22-18 11-16", ""]))

    def find_games(opening):
        return [
            row["game"] for row in cli("games", "find", file, "--opening", opening, "--json").json["games"]
        ]

    assert [find_games("White Doctor"), find_games(DOCTOR), find_games("octopus")] == [[1, 2], [1], [3, 4]]


def test_match_accepts_named_openings(cli, tmp_path):
    match_arguments = "match", "random", "random", "--games", 4, "--workers", 1, "--openings"
    assert cli(*match_arguments, "White Doctor, ACF 174", "--out", tmp_path / "m.pdn").status == 0
    starts = [" ".join(map(str, game.moves[:3])) for game in read_games(tmp_path / "m.pdn")]
    assert sorted(starts) == [DOCTOR, DOCTOR, SKUNK, SKUNK]
    assert "unknown opening 'Skunkk'" in cli(*match_arguments, "Cross,Skunkk").err
    assert "numbered from 1 to 174" in cli(*match_arguments, "ACF 175").err
    assert "of English checkers, not of Russian" in cli(*match_arguments, "Skunk", "--variant", "russian").err


def test_openings_file_reads_names_unless_they_label_moves(tmp_path):
    def read_lines(text):
        (file := tmp_path / "openings.txt").write_text(text, encoding="utf-8-sig")
        return format_lines(read_openings(file))

    assert read_lines('Openings\r\n"White Doctor",,\n\nOctopus  # both\nacf 174') == [DOCTOR, *OCTOPUS, SKUNK]
    assert read_lines("Cross\n11-15 23-18 8-11\n") == ["11-15 23-18 8-11"]
    with pytest.raises(CrownheadError, match="line 2: unknown opening 'Skunkk'"):
        read_lines("Cross\nSkunkk\n")
