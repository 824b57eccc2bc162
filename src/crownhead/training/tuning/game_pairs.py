"""Fast fixed-node game pairs between two sets of search parameters."""

import random
from typing import NamedTuple

import numpy as np

from crownhead.arena import Player, Reply, play_game
from crownhead.arena.adjudication import Adjudicator
from crownhead.arena.game import Verdict
from crownhead.endgame import Endgames
from crownhead.evaluation import Evaluation
from crownhead.jit import allocate_aligned
from crownhead.rules import Board, Color
from crownhead.rules.board import decode_line
from crownhead.rules.ruleset import Rules
from crownhead.search.kernels.signals import create_signals
from crownhead.search.parameters import SearchParameters, get_tuned_parameters
from crownhead.search.root_plan import RootPlan
from crownhead.search.worker import Worker

_OPENING_PLIES = 8
_OPENING_NODES = 10_000
_UNBALANCED_SCORES = range(35, 66)  # With such an advantage, a side wins about half of its games.
_TT_WORDS_PER_NODE = 8  # Gives the load factor of the default transposition table at 0.1 s per move.
# Score adjudication: a game ends when this many consecutive scores, from both players, pass the threshold.
_MIN_WIN_SCORE = 150
_WIN_SCORE_COUNT = 4
_MAX_DRAW_SCORE = 12
_DRAW_SCORE_COUNT = 6


class FixedNodePlayer(Player):
    """A single-threaded search of `nodes` nodes per move, without a book or tablebases."""

    def __init__(
        self, evaluation: Evaluation, parameters: SearchParameters, nodes: int, rules: Rules
    ) -> None:
        self._nodes = nodes
        self._table = allocate_aligned(_TT_WORDS_PER_NODE * max(nodes, 8), np.int64)
        self._worker = Worker(self._table, create_signals(), evaluation, rules, parameters=parameters)
        self.last_score: int | None = None  # None after a forced move.

    def new_game(self, seed: int) -> None:
        self._table.fill(0)
        self._worker.clear_history()

    def choose(self, board: Board) -> Reply:
        self.last_score = None
        moves = board.legal_moves
        if len(moves) == 1:
            return Reply(moves[0])
        self._worker.begin_search(board, RootPlan(tuple(moves)))
        self.last_score, move_codes = self._worker.search_fixed_nodes(self._nodes)
        return Reply(decode_line(board, move_codes[:1])[0])


def generate_unbalanced_opening(evaluation: Evaluation, rng: random.Random, rules: Rules) -> Board:
    """Return a random opening in which one side has about half a man's advantage.

    Balanced openings are nearly all drawn, so unbalanced ones separate two similar players in fewer games.
    """
    player = FixedNodePlayer(evaluation, get_tuned_parameters(rules), _OPENING_NODES, rules)
    while True:
        board = Board(variant=rules.name)
        while board.legal_moves and (len(board.move_stack) < _OPENING_PLIES or board.legal_moves[0].is_jump):
            board.push(rng.choice(board.legal_moves))
        if len(board.legal_moves) > 1:
            player.choose(board)
            if abs(player.last_score or 0) in _UNBALANCED_SCORES:
                return Board(board.fen(), rules.name)


class GamePair(NamedTuple):
    """Two games with colours reversed, from the opening that `seed` selects."""

    seed: int
    first: SearchParameters
    second: SearchParameters


class PairRunner:
    """Plays game pairs. Each worker's copy opens its own machine's tablebases for adjudication."""

    def __init__(self, evaluation: Evaluation, nodes: int, rules: Rules) -> None:
        self._evaluation = evaluation
        self._nodes = nodes
        self._rules = rules
        self._adjudicator: Adjudicator | None = None

    def __call__(self, pair: GamePair) -> tuple[GamePair, int]:
        """Play `pair`, and return it with the net wins (wins minus losses) of `pair.first`."""
        opening = generate_unbalanced_opening(self._evaluation, random.Random(pair.seed), self._rules)
        first, second = (
            FixedNodePlayer(self._evaluation, parameters, self._nodes, self._rules)
            for parameters in (pair.first, pair.second)
        )
        return pair, self.play_game(first, second, opening) - self.play_game(second, first, opening)

    def play_game(self, black: FixedNodePlayer, white: FixedNodePlayer, opening: Board) -> int:
        """Return 1 if `black` wins, -1 if `white` wins, and 0 for a draw."""
        if self._adjudicator is None:
            self._adjudicator = Adjudicator(Endgames().pieces(self._rules.name), self._rules.name)
        tablebase_adjudicator = self._adjudicator
        black_scores: list[int] = []

        def record_score(board: Board, _: Reply) -> None:
            mover, sign = (white, -1) if board.turn is Color.BLACK else (black, 1)
            if mover.last_score is not None:
                black_scores.append(sign * mover.last_score)

        def adjudicate_game(board: Board) -> Verdict | None:
            return _adjudicate_by_scores(black_scores) or tablebase_adjudicator(board)

        winner = play_game(black, white, opening, on_move=record_score, adjudicate=adjudicate_game).winner
        return 0 if winner is None else 1 if winner is Color.BLACK else -1


def _adjudicate_by_scores(black_scores: list[int]) -> Verdict | None:
    for winner, sign in ((Color.BLACK, 1), (Color.WHITE, -1)):
        win_count = sum(sign * score >= _MIN_WIN_SCORE for score in black_scores[-_WIN_SCORE_COUNT:])
        if win_count == _WIN_SCORE_COUNT:
            return Verdict(winner, "by the scores")
    draw_count = sum(abs(score) <= _MAX_DRAW_SCORE for score in black_scores[-_DRAW_SCORE_COUNT:])
    return Verdict(None, "by the scores") if draw_count == _DRAW_SCORE_COUNT else None
