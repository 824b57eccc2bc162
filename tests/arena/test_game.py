import contextlib
import functools
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Color, Move
from crownhead.arena import EnginePlayer, Player, RandomPlayer, Reply, Verdict, play_game
from crownhead.search import Limit


@given(st.integers(0, 10**6), st.sampled_from(["english", "no-kings"]))
def test_game_ends_by_rules_and_seed_reproduces_it(seed, variant):
    start, observed_moves = Board(variant=variant), []
    game = play_game(
        RandomPlayer(),
        RandomPlayer(),
        start,
        seed=seed,
        on_move=lambda _, reply: observed_moves.append(reply.move),
    )
    assert game.result == game.board.outcome().result()
    assert list(game.board.move_stack) == observed_moves
    assert game.usage[Color.BLACK].moves == (len(observed_moves) + 1) // 2
    assert not start.move_stack
    assert play_game(RandomPlayer(), RandomPlayer(), start, seed=seed).board.move_stack == tuple(
        observed_moves
    )


def test_usage_excludes_forced_moves_from_choices():
    game = play_game(RandomPlayer(), RandomPlayer(), Board("W:W18:B14"))
    assert (game.result, game.usage[Color.WHITE].moves, game.usage[Color.WHITE].choices) == ("0-1", 1, 0)


def test_illegal_move_forfeits():
    class FixedMovePlayer(Player):
        def choose(self, board):
            return Reply(Move(11, 15))

    game = play_game(RandomPlayer(), FixedMovePlayer())
    assert (game.winner, game.forfeited, len(game.board.move_stack)) == (Color.BLACK, True, 1)


def test_adjudicator_ends_game():
    def adjudicate_after_six_plies(board):
        return Verdict(Color.WHITE, "enough") if len(board.move_stack) == 6 else None

    game = play_game(RandomPlayer(), RandomPlayer(), adjudicate=adjudicate_after_six_plies)
    assert (game.result, game.reason, len(game.board.move_stack)) == ("0-1", "enough", 6)


def test_engine_state_resets_between_games():
    with EnginePlayer(limit=Limit(depth=5), hash_mb=1) as player:
        first, second = (play_game(player, player) for _ in range(2))
    assert first.board.move_stack == second.board.move_stack
    assert first.usage[Color.BLACK].nodes == second.usage[Color.BLACK].nodes > 0


class CallbackPlayer(Player):
    def __init__(self, callback):
        self.callback = callback

    def choose(self, board):
        return self.callback(board)


def test_player_receives_board_copy():
    def push_extra_moves(board):
        first = board.legal_moves[0]
        while len(board.move_stack) < 6:
            board.push(board.legal_moves[0])
        return Reply(first)

    read_only_player = CallbackPlayer(lambda board: Reply(board.legal_moves[0]))
    games = [
        play_game(black, RandomPlayer(), seed=1)
        for black in (CallbackPlayer(push_extra_moves), read_only_player)
    ]
    assert games[0].board.move_stack == games[1].board.move_stack and not games[0].forfeited


@pytest.mark.parametrize(
    "convert_move", [lambda move: move, str, lambda move: Reply(str(move), None, None, None)]
)
def test_play_game_accepts_bare_move(convert_move):
    observed_moves = []
    game = play_game(
        CallbackPlayer(lambda board: convert_move(board.legal_moves[0])),
        RandomPlayer(),
        on_move=lambda _, reply: observed_moves.append(reply.move),
    )
    assert not game.forfeited and observed_moves == list(game.board.move_stack)


def sleep_forever(_):
    while True:
        with contextlib.suppress(Exception):
            time.sleep(0.01)


@pytest.mark.parametrize("in_thread", [False, True])
@pytest.mark.parametrize(
    ("callback", "reason"),
    [
        (lambda _: 1 / 0, "raised ZeroDivisionError"),
        (lambda _: sys.exit(), "raised SystemExit"),
        (lambda _: Reply(None), "not a move"),
        (lambda _: None, "not a move"),
        (lambda _: Reply("pass"), "pass"),
        (sleep_forever, "hung"),
    ],
)
def test_faulty_player_forfeits(callback, reason, in_thread):
    play = functools.partial(
        play_game, RandomPlayer(), CallbackPlayer(callback), timeout=0.1 if callback is sleep_forever else 60
    )
    with ThreadPoolExecutor(1) as pool:
        game = pool.submit(play).result() if in_thread else play()
    assert (game.winner, game.forfeited) == (Color.BLACK, True) and reason in game.reason
    assert ("test_game.py" in game.details) == (reason.startswith("raised") or callback is sleep_forever)
