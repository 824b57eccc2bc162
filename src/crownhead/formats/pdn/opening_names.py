"""The traditional names of openings."""

import re

_WORD_REPLACEMENTS = {"the": "", "14th": "fourteenth", "1": "i", "2": "ii"}

OPENINGS = {
    "Edinburgh": "9-13",
    "Double Corner": "9-14",
    "Denny": "10-14",
    "Kelso": "10-15",
    "Old Faithful": "11-15",
    "Bristol": "11-16",
    "Paisley": "11-16 24-19",
    "Dundee": "12-16",
    "Switcher": "11-15 21-17",
    "Dyke": "11-15 22-17 15-19",
    "Maid of the Mill": "11-15 22-17 8-11 17-13 15-18",
    "Single Corner": "11-15 22-18",
    "Cross": "11-15 23-18",
    "Alma": "11-15 23-19 8-11 22-17 3-8",
    "Old Fourteenth": "11-15 23-19 8-11 22-17 4-8",
    "Laird and Lady": "11-15 23-19 8-11 22-17 9-13 17-14 10x17 21x14",
    "Glasgow": "11-15 23-19 8-11 22-17 11-16",
    "Will o' the Wisp": "11-15 23-19 9-13",
    "Fife": "11-15 23-19 9-14 22-17 5-9",
    "Souter": "11-15 23-19 9-14 22-17 6-9",
    "Whilter": "11-15 23-19 9-14 22-17 7-11",
    "Defiance": "11-15 23-19 9-14 27-23",
    "Second Double Corner": "11-15 24-19",
    "Ayrshire Lassie": "11-15 24-20",
}

# Three-move ballots with names of their own, as CheckerBoard records them. Two are called the Octopus.
BALLOT_NAMES = {
    "9-13 22-18 6-9": "Dreaded Edinburgh",
    "9-13 22-18 10-14": "Inferno",
    "9-13 22-18 11-15": "Edinburgh Single",
    "9-13 22-18 11-16": "Wilderness I",
    "9-13 23-18 11-16": "Wilderness II",
    "9-13 24-20 11-16": "Twilight Zone",
    "9-13 24-20 12-16": "Dundee Barred",
    "9-14 23-18 14x23": "Double Cross",
    "9-14 23-19 10-15": "Rattlesnake",
    "10-14 22-17 9-13": "Black Hole",
    "10-14 22-17 11-16": "Gemini I",
    "10-14 22-18 7-10": "Fraser's Inferno",
    "10-14 22-18 12-16": "White Doctor",
    "10-14 23-19 7-10": "Diabolical Denny",
    "10-15 21-17 7-10": "Octopus",
    "10-15 21-17 9-13": "Tyne",
    "10-15 22-17 9-14": "Nutcracker",
    "10-15 22-17 15-19": "Skull-Cracker",
    "10-15 23-19 11-16": "Gemini II",
    "11-16 21-17 7-11": "Octopus",
    "11-16 21-17 10-14": "Shark",
    "11-16 22-18 10-15": "Cheetah",
    "11-16 23-19 16x23": "Black Widow",
    "12-16 24-20 10-15": "Skunk",
}
NAMES_BY_MOVES = {moves: name for name, moves in OPENINGS.items()} | BALLOT_NAMES


def find_opening_lines(name: str) -> list[str]:
    """Return the moves of each opening called `name`, ignoring case and punctuation."""
    key = _normalize_name(name)
    return [moves for moves, opening_name in NAMES_BY_MOVES.items() if _normalize_name(opening_name) == key]


def _normalize_name(name: str) -> str:
    words = re.findall(r"\w+", name.lower().replace("&", " and "))
    return "".join(_WORD_REPLACEMENTS.get(word, word) for word in words)
