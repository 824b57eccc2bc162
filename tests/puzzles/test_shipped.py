import collections

import pytest

from crownhead import Board
from crownhead.puzzles import Puzzle, shipped_puzzles
from crownhead.puzzles.goals import Goal
from crownhead.puzzles.puzzle import DATA_DIRECTORY, GRADES
from crownhead.puzzles.themes import detect_themes


@pytest.mark.parametrize("variant", sorted(path.stem for path in DATA_DIRECTORY.glob("*.pdn")))
def test_shipped_puzzles_are_valid_self_play_puzzles_of_every_grade(variant):
    puzzles = shipped_puzzles(variant)
    grade_counts = collections.Counter(puzzle.grade for puzzle in puzzles)
    assert len({puzzle.fen for puzzle in puzzles}) == len(puzzles) >= 200
    assert min(grade_counts[grade] for grade in GRADES) >= 5
    for puzzle in puzzles:
        game = puzzle.game
        goal = Goal.WIN if puzzle.wins else Goal.DRAW
        assert (Puzzle.of(game), game.warnings, game.board().variant) == (puzzle, [], variant)
        assert (game.tags["Source"], puzzle.themes) == ("Crownhead self-play", detect_themes(game))
        assert len(game.root.variations) == 1 and not puzzle.solution[0].is_jump
        assert goal.is_reached(game.final_board(), game.board())
        if "PreviousMove" in game.tags:
            board = Board(game.tags["PreviousFEN"], variant)
            board.push(game.tags["PreviousMove"])
            assert board.fen().split(":")[:3] == puzzle.fen.split(":")
    assert sum("PreviousMove" in puzzle.game.tags for puzzle in puzzles) > 0.9 * len(puzzles)


def test_variant_without_shipped_puzzles_returns_empty_list():
    assert shipped_puzzles("no-kings") == []
