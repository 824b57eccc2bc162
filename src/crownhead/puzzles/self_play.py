"""Puzzles from self-play at limited skill levels, whose human-like mistakes allow shots."""

import random
from collections.abc import Iterator

from crownhead.pdn import Game
from crownhead.puzzles.finder import DEFAULT_NODES, find_puzzles
from crownhead.puzzles.puzzle import Puzzle
from crownhead.review.material import get_piece_balance, is_quiet
from crownhead.rules import Board
from crownhead.rules.ruleset import Rules
from crownhead.search import Engine
from crownhead.search.levels import choose_move

_LEVELS = (4, 5, 6, 6, 7, 7)  # higher levels produce fewer but harder puzzles
_MAX_GAMES_PER_PUZZLE = 50  # the average is about two
_DECISIVE_PIECE_BALANCE = 2
_MAX_QUIET_PLIES = 12


def generate_seed_games(rules: Rules, seed: int, puzzle_count: int) -> Iterator[Game]:
    """Yield enough games without moves for `puzzle_count` puzzles. The `Round` tag is the random seed."""
    for number in range(1, puzzle_count * _MAX_GAMES_PER_PUZZLE + 1):
        yield Game.from_board(
            Board(variant=rules.name), {"Event": "Crownhead self-play", "Round": f"{seed}.{number}"}
        )


def play_and_find_puzzles(seed_game: Game, *, engine: Engine, nodes: int = DEFAULT_NODES) -> list[Puzzle]:
    """Play `seed_game` until it is decided or makes no progress, and return its puzzles."""
    rng = random.Random(seed_game.tags["Round"])
    board = seed_game.board()
    level = rng.choice(_LEVELS)
    engine.new_game()
    while not (board.outcome() or _should_stop(board)):
        move = choose_move(engine, board, level, rng).move
        assert move
        board.push(move)
    return find_puzzles(Game.from_board(board, seed_game.tags), engine=engine, nodes=nodes)


def _should_stop(board: Board) -> bool:
    is_decided = abs(get_piece_balance(board, board.turn)) >= _DECISIVE_PIECE_BALANCE and is_quiet(board)
    return is_decided or board.quiet_plies >= _MAX_QUIET_PLIES
