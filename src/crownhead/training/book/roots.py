"""The roots of an expansion.

The builder searches every root, in order, before any other position. It then grows the lines below each root
in proportion to the root's weight.
"""

import collections
from collections.abc import Iterable, Iterator

from crownhead.book.ballots import ballots
from crownhead.pdn import Game
from crownhead.rules import Board, Variant
from crownhead.rules.board import create_board, get_board_position, get_board_rules
from crownhead.rules.variants import ENGLISH

type Roots = dict[str, float]  # weights by FEN

_BARRED_BALLOT_WEIGHT = 0.25
# The weight of the start position, as a fraction of that of all ballots. Only English checkers has official
# ballots. Elsewhere most games begin at the start position, and some main lines exchange men before ply 3.
_START_FRACTION_WITH_OFFICIAL_BALLOTS = 0.1
_START_FRACTION = 2.0


def create_ballot_roots(variant: Variant) -> Roots:
    """Return every three-move ballot, after the start position and the other positions that lead to it."""
    all_ballots = ballots(barred=True, variant=variant)
    playable_fens = {board.fen() for board in ballots(variant=variant)}
    *ancestor_plies, ballot_fens = zip(*map(_list_line_fens, all_ballots), strict=True)
    roots = {fen: 0.0 for fens in ancestor_plies for fen in fens}
    start = all_ballots[0].root()
    has_official_ballots = get_board_rules(start).has_same_moves(ENGLISH)
    start_fraction = _START_FRACTION_WITH_OFFICIAL_BALLOTS if has_official_ballots else _START_FRACTION
    roots[start.fen()] = start_fraction * len(playable_fens)
    return roots | {fen: 1.0 if fen in playable_fens else _BARRED_BALLOT_WEIGHT for fen in ballot_fens}


def create_line_roots(board: Board) -> Roots:
    """Return the position of `board`, after the positions of its history, which have no weight."""
    *ancestor_fens, fen = _list_line_fens(board)
    return dict.fromkeys(ancestor_fens, 0.0) | {fen: 1.0}


def create_game_roots(games: Iterable[Game], max_plies: int) -> Roots:
    """Return the positions within `max_plies` of the start of `games`, weighted and sorted by frequency."""
    counts = collections.Counter[str]()
    plies: dict[str, int] = {}
    for game in games:
        for ply, board in enumerate(_iter_game_boards(game, max_plies)):
            if not board.quiet_plies and not board.is_game_over():
                fen = _format_root_fen(board)
                counts[fen] += 1
                plies.setdefault(fen, ply)
    return {fen: counts[fen] for fen in sorted(counts, key=lambda fen: (-counts[fen], plies[fen]))}


def _iter_game_boards(game: Game, max_plies: int) -> Iterator[Board]:
    board = game.board()
    yield board
    for move in game.moves[:max_plies]:
        board.push(move)
        yield board


def _list_line_fens(board: Board) -> list[str]:
    """Return the FEN of each position from the root of `board` to its current position."""
    line_board = board.root()
    fens = [_format_root_fen(line_board)]
    for move in board.move_stack:
        line_board.push(move)
        fens.append(_format_root_fen(line_board))
    return fens


def _format_root_fen(board: Board) -> str:
    """Return the FEN of `board` without its counters."""
    return create_board(get_board_position(board), get_board_rules(board)).fen()
