"""Complete games between real Hub clients and a `crownhead hub` subprocess."""

import random
import select
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from crownhead.arena import EnginePlayer, HubPlayer, ballots, match
from crownhead.pdn import read_games
from crownhead.search import Engine, Limit
from tests.variant_params import select_variants

COMMAND = [sys.executable, "-m", "crownhead", "hub", "--hash", "1"]
# pydraughts resolves symlinks in the executable's path, which would bypass the virtual environment.
PYTHON = [sys.executable] if sys.platform == "win32" else ["/usr/bin/env", shlex.quote(sys.executable)]
# Maps each lidraughts variant to the name that lidraughts-bot sends, and to our name.
BOT_VARIANTS = {
    "standard": ("normal", "international"),
    "frisian": ("frisian", "frisian"),
    "frysk!": ("frisian", "frysk"),
    "antidraughts": ("losing", "antidraughts"),
    "breakthrough": ("bt", "breakthrough"),
    "russian": ("russian", "russian"),
    "brazilian": ("brazilian", "brazilian"),
}


@pytest.fixture(scope="module")
def pydraughts():
    module = pytest.importorskip("draughts.engine")
    engine = module.HubEngine([*PYTHON, *COMMAND[1:]])
    engine.init()
    yield engine
    engine.quit()
    engine.p.communicate(timeout=30)


@pytest.mark.slow
@pytest.mark.parametrize("engine_moves_first", [True, False])
@pytest.mark.parametrize("start", ["the start", "a ballot's moves", "a ballot's position"])
def test_pydraughts_completes_english_game(start, engine_moves_first, pydraughts, caplog):
    import draughts
    from draughts.engine import Limit as ClientLimit

    rng = random.Random(f"{start} {engine_moves_first}")
    ballot = rng.choice(ballots())
    is_from_fen = start == "a ballot's position"
    board = draughts.Board("english", ballot.fen() if is_from_fen else "startpos")
    pydraughts.setoption("variant", "english")
    pydraughts.setoption("orientation", "flipped" if is_from_fen else "auto")
    for move in ballot.move_stack if start == "a ballot's moves" else []:
        board.push(draughts.Move(board, steps_move=list(move.squares)))
    is_engine_turn = engine_moves_first
    while legal_moves := board.legal_moves():
        move = rng.choice(legal_moves)
        if is_engine_turn:
            play_result = pydraughts.play(board, ClientLimit(depth=6), False)
            move = play_result.move
            assert move.hub_move in [legal_move.hub_move for legal_move in legal_moves]
        board.push(move)
        is_engine_turn = not is_engine_turn
        assert len(board.move_stack) < 200
    assert not is_engine_turn, "the random player must be the side without a legal move"
    assert play_result.info["score"] == {"win": 1}
    assert "Unexpected" not in caplog.text


@pytest.mark.parametrize(
    "variant",
    select_variants("standard", "russian", candidates=["standard", "russian", "brazilian", "italian"]),
)
def test_pydraughts_completes_game_in_other_variants(variant, pydraughts):
    import draughts
    from draughts.engine import Limit as ClientLimit

    Engine().prepare(
        "international" if variant == "standard" else variant
    )  # the client would time out during compilation
    board = draughts.Board(variant)
    rng = random.Random(1)
    pydraughts.setoption("orientation", "auto")
    pydraughts.setoption("variant", variant)
    while legal_moves := board.legal_moves():
        is_engine_turn = board.turn == draughts.WHITE
        move = (
            pydraughts.play(board, ClientLimit(depth=4), False).move
            if is_engine_turn
            else rng.choice(legal_moves)
        )
        assert move.hub_move in [legal_move.hub_move for legal_move in legal_moves]
        board.push(move)
        assert len(board.move_stack) < 200
    assert board.winner() == draughts.WHITE


@pytest.mark.parametrize("lidraughts_variant", select_variants("frysk!", candidates=BOT_VARIANTS))
def test_lidraughts_bot_call_sequence_completes_game(lidraughts_variant, caplog):
    draughts = pytest.importorskip("draughts")
    engine_module = pytest.importorskip("draughts.engine")
    name, variant = BOT_VARIANTS[lidraughts_variant]
    Engine().prepare(variant)
    engine = engine_module.HubEngine([*PYTHON, *COMMAND[1:], "--depth=4"])
    engine.configure({"book-ply": 20, "tt-size": 23, "bb-size": 0, "variant": name, "initial-time": 600.0})
    if variant in ("russian", "brazilian"):
        # pydraughts 0.6 numbers squares from a1, unlike the bot's 0.5.7: see test_lidraughts_bot.py.
        engine.setoption("orientation", "a1")
    engine.init()
    board = draughts.Board(lidraughts_variant)
    rng = random.Random(1)
    clock = engine_module.Limit(time=600.0, inc=600.0)
    play_result = engine.play(board, engine_module.Limit(movetime=600.0), ponder=False)
    with ThreadPoolExecutor(1) as pool:
        while True:
            board.push(play_result.move)
            if board.is_over():
                break
            reply = rng.choice(board.legal_moves())
            ponder_move = play_result.ponder
            if ponder_move:
                ponder_board = board.copy()
                ponder_board.push(ponder_move)
            if is_pondering := ponder_move and ponder_board.legal_moves():
                ponder_future = pool.submit(engine.play, ponder_board, clock, ponder=True)
                if is_ponder_hit := ponder_move.hub_move == reply.hub_move:
                    engine.ponderhit()
                else:
                    engine.stop()
                play_result = ponder_future.result()
            board.push(reply)
            if board.is_over():
                break
            if not (is_pondering and is_ponder_hit):
                play_result = engine.play(board, clock, ponder=False)
    engine.stop()
    engine.quit()
    engine.p.communicate(timeout=60)
    assert (board.winner(), "Unexpected" in caplog.text) == (draughts.WHITE, False)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux supports FIONREAD on the write end of a pipe")
def test_polling_client_receives_every_line():
    """Simulate py-draughts, which conflicts with pydraughts because both are imported as `draughts`."""
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:

        def send_and_wait(command, expected_reply):
            print(command, file=engine.stdin, flush=True)
            while select.select([engine.stdout], [], [], 120)[0]:
                if engine.stdout.readline().startswith(expected_reply):
                    return True
                time.sleep(0.002)
            return False

        assert send_and_wait("hub", "wait") and send_and_wait("init", "ready")
        assert all(send_and_wait(f"level depth={depth}\ngo think", "done move=") for depth in range(1, 9))


@pytest.mark.slow
def test_hub_player_matches_in_process_engine(tmp_path):
    def play_match(name, player):
        opponent = EnginePlayer(limit=Limit(depth=4), hash_mb=1)
        match(player, opponent, games=4, seed=1, workers=1, out=tmp_path / name)
        return [game.moves for game in read_games(tmp_path / name)]

    limit = Limit(depth=4)
    assert play_match("a", HubPlayer(COMMAND, limit=limit)) == play_match(
        "b", EnginePlayer(limit=limit, hash_mb=1)
    )
