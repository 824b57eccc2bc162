"""A puzzle's difficulty grade, determined by the weakest skill level that solves it."""

import random

from crownhead.pdn import Game
from crownhead.search import Engine
from crownhead.search.levels import choose_move

GRADING_LEVELS = (2, 3, 4, 6)  # for grades 1 to 4; a puzzle that none of them solves has grade 5
# A skill level's play is randomized, so a level must succeed in half of several attempts.
_MAX_ATTEMPTS = 20
_REQUIRED_SUCCESSES = 10


def compute_grade(game: Game, engine: Engine) -> int:
    """Return the grade of a `game` whose moves are a complete solution. The result is deterministic."""
    rng = random.Random(game.board().fen())
    # In an endgame a level may use the transposition table, which would otherwise contain the solution.
    engine.new_game()
    for grade, level in enumerate(GRADING_LEVELS, 1):
        success_count = failure_count = 0
        while success_count < _REQUIRED_SUCCESSES and failure_count <= _MAX_ATTEMPTS - _REQUIRED_SUCCESSES:
            if can_level_solve(level, game, engine, rng):
                success_count += 1
            else:
                failure_count += 1
        if success_count == _REQUIRED_SUCCESSES:
            return grade
    return len(GRADING_LEVELS) + 1


def can_level_solve(level: int, game: Game, engine: Engine, rng: random.Random) -> bool:
    """Return whether `level` plays every solver's move of the main line or of a variation, in one attempt."""
    board = game.board()
    node = game.root
    while node.variations:
        is_solver_choice = board.turn is game.root.turn and len(board.legal_moves) > 1
        move = choose_move(engine, board, level, rng).move if is_solver_choice else node.variations[0].move
        matching_children = [child for child in node.variations if child.move == move]
        if not (move and matching_children):
            return False
        board.push(move)
        node = matching_children[0]
    return True
