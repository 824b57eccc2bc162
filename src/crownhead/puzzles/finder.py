"""Puzzle detection in a game: a shallow search screens every position, and a full search verifies it."""

from collections.abc import Iterator
from typing import NamedTuple

from crownhead.errors import InvalidArgumentError
from crownhead.pdn import Game
from crownhead.puzzles.goals import Goal
from crownhead.puzzles.grades import compute_grade
from crownhead.puzzles.puzzle import Puzzle, create_previous_move_tags, has_unsupported_format
from crownhead.puzzles.solution_builder import build_solution
from crownhead.puzzles.themes import detect_themes
from crownhead.review.position_evaluator import PositionEvaluator, scale_limit
from crownhead.rules import Board, Move
from crownhead.rules.board import create_board, get_board_position, get_board_rules, is_jump_forced
from crownhead.search import Engine, Limit

DEFAULT_NODES = 120_000  # for the search of the best move, and again for that of all other moves
HASH_MB = 4  # sufficient for `DEFAULT_NODES`, and fast to clear
_SCREENING_LIMIT_FACTOR = 0.08
# The expected points by which the key must exceed the goal's threshold, and every other move fall below it.
_SCREENING_MARGIN = 0.08
_VERIFICATION_MARGIN = 0.18


class _Key(NamedTuple):
    move: Move
    goal: Goal


def find_puzzles(game: Game, *, engine: Engine | None = None, nodes: int = DEFAULT_NODES) -> list[Puzzle]:
    """Return the puzzles in the main line of a game, whether or not the players found the solutions.

    Args:
        game: The game to search. A game that is already a puzzle has none.
        engine: The engine to search with. By default, a new one is created.
        nodes: The node limit of each search that verifies a move, by default 120,000. The search that screens
            every position gets 8% of it.
    """
    if not isinstance(nodes, int) or nodes < 1:
        raise InvalidArgumentError(f"nodes must be a positive integer, got {nodes!r}")
    if not game.playable or has_unsupported_format(game) or Puzzle.of(game):
        return []
    evaluator = PositionEvaluator.from_engine(engine or Engine(hash_mb=HASH_MB, book=False))
    limit = Limit(nodes=nodes)
    puzzles: list[Puzzle] = []
    for board, ply in _find_candidate_positions(game, evaluator, scale_limit(limit, _SCREENING_LIMIT_FACTOR)):
        if any(_is_in_solution(board, puzzle) for puzzle in puzzles):
            continue
        evaluator.engine.new_game()
        key = _find_key(board, evaluator, limit, _VERIFICATION_MARGIN)
        # A shot that both players miss can remain available for several moves, and is reported once.
        if not key or any(key.move == puzzle.solution[0] for puzzle in puzzles):
            continue
        if solution := build_solution(board, key.move, key.goal, evaluator, limit):
            grade = compute_grade(solution, evaluator.engine)
            source_tags = _create_source_tags(game, ply)
            puzzles.append(Puzzle.labelled(solution, grade, detect_themes(solution), source_tags))
    return puzzles


def _find_key(board: Board, evaluator: PositionEvaluator, limit: Limit, min_margin: float) -> _Key | None:
    """Return the only move that wins, or else the only one that draws. A jump is too obvious to be a key."""
    rules = get_board_rules(board)
    best = evaluator.search_position(board, limit)
    win_margin = Goal.WIN.compute_margin(best.score, rules)
    goal = Goal.WIN if win_margin > 0 else Goal.DRAW
    margin = goal.compute_margin(best.score, rules)
    if goal is Goal.DRAW:  # a draw must also be `min_margin` below a win
        margin = min(margin, -win_margin)
    if best.move.is_jump or margin < min_margin or not goal.is_demonstrable(board, best.move):
        return None
    other_moves = [move for move in board.legal_moves if move != best.move]
    second_best = evaluator.search_position(board, limit, other_moves)
    return _Key(best.move, goal) if goal.compute_margin(second_best.score, rules) <= -min_margin else None


def _find_candidate_positions(
    game: Game, evaluator: PositionEvaluator, limit: Limit
) -> list[tuple[Board, int]]:
    """Return the candidate positions in game order, each with its ply.

    They are searched in reverse order, so that later positions fill the transposition table first.
    """
    evaluator.engine.new_game()
    candidates = []
    for board, ply in reversed([*_iterate_unforced_positions(game)]):
        key = _find_key(board, evaluator, limit, _SCREENING_MARGIN)
        if key and build_solution(board, key.move, key.goal, evaluator, limit):
            candidates.append((board, ply))
    return candidates[::-1]


def _iterate_unforced_positions(game: Game) -> Iterator[tuple[Board, int]]:
    """Yield each distinct position with several moves and no forced jump, and its ply.

    The boards have no move history.
    """
    board = game.board()
    seen_positions = set()
    for ply, move in enumerate([*game.moves, None]):
        position = get_board_position(board)
        if len(board.legal_moves) > 1 and not is_jump_forced(board) and position not in seen_positions:
            seen_positions.add(position)
            yield create_board(position, get_board_rules(board)), ply
        if move:
            board.push(move)


def _is_in_solution(board: Board, puzzle: Puzzle) -> bool:
    return any(
        get_board_position(node.board()) == get_board_position(board) for node in puzzle.game.root.mainline()
    )


def _create_source_tags(game: Game, ply: int) -> dict[str, str]:
    """Return the tags that relate the position at `ply` to `game`, omitting unknown values."""

    def get_tag(name: object) -> str:
        return game.tags.get(str(name), "").strip("?.* ")

    names = [get_tag(side) for side in get_board_rules(game.board()).sides]
    players = " - ".join(name or "?" for name in names) if any(names) else ""
    source = ", ".join(filter(None, [players, get_tag("Event"), get_tag("Date")]))
    moves = game.moves
    tags = {"Source": source, "Played": str(moves[ply]) if ply < len(moves) else ""}
    if ply:
        board = game.board()
        for move in moves[: ply - 1]:
            board.push(move)
        tags |= create_previous_move_tags(board, moves[ply - 1])
    return {name: value for name, value in tags.items() if value}
