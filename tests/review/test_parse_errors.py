"""An illegal move in a solution is still reported after the game has been saved."""

import pytest

from crownhead import Engine, Limit
from crownhead.pdn import parse_games
from crownhead.puzzles import Puzzle
from crownhead.review import solve_problem
from crownhead.review.problems.findings import describe_findings
from crownhead.review.worksheets.entries import create_entry, solve_entry

TAGS = '[GameType "21"] [Result "0-1"] [FEN "W:W30,26,18:B19,11,10"] [Grade "1"] [PuzzleFormat "1"]'
LIMIT = Limit(nodes=20_000)


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=1)


def parse_saved_copy(moves):
    (game,) = parse_games(f"{TAGS} {moves} *")
    return next(parse_games(str(game)))


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("1... 18-14 2. 10x17 26-21 3. 17x26 30x7", "2... 26-21 is illegal"),
        ("1... 18-14 2. 10x17 26-22 (2... 26-21) 3. 17x26 30x7", "in a variation, 2... 26-21 is illegal"),
        (
            "1... 18-14 2. 10x17 26-22 (2... 30-25 3. 17-26) 3. 17x26 30x7",
            "in a variation, 3. 17-26 is illegal",
        ),
        (
            "1... 18-14 2. 10x17 26-22 (2... 30-25) (2... 26-21) 3. 17x26 30x7",
            "in a variation, 2... 26-21 is illegal",
        ),
        ("1... 18-17", "1... 18-17 is illegal"),
    ],
)
def test_saved_illegal_solution_is_reported_and_not_sound(engine, moves, expected):
    game = parse_saved_copy(moves)
    solution = solve_problem(game, engine=engine, limit=LIMIT)
    entry = create_entry(game) if game.moves else solve_entry(game, engine=engine, limit=LIMIT)
    assert solution.solution == ("unknown" if game.moves else None)
    for lines in (describe_findings(solution), [paragraph.text for paragraph in entry.answer]):
        assert f"The written solution has an error: {expected}" in "\n".join(lines)
    assert Puzzle.of(game) is None


def test_solution_completed_after_the_error_is_sound(engine):
    game = parse_saved_copy("1... 18-14 2. 10x17 26-21")
    *_, node = game.root.mainline()
    for move in ("26-22", "17x26", "30x7"):
        node = node.add_variation(move)
    assert solve_problem(game, engine=engine, limit=LIMIT).solution == "sound"
