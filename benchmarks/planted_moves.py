"""Measure `review`'s recall: insert a losing move into self-play games, and count those that it marks.

    python benchmarks/planted_moves.py play PLANTED.pdn [--games 50] [--seed 1]
    python benchmarks/planted_moves.py review PLANTED.pdn

Only the second step is timed, and it needs an idle core.

The inserted move is sampled from those that change an equal score to at least a man down, according to a
larger search than the review's. A game is used only if that side then loses.
"""

import argparse
import collections
import random
import time

from crownhead import Engine, Limit, Score
from crownhead.arena import EnginePlayer, Verdict, ballots, play_game
from crownhead.arena.adjudication import Adjudicator
from crownhead.endgame import Endgames
from crownhead.pdn import Game, read_games, write_games
from crownhead.review import review_game

PLAY_LIMIT = Limit(nodes=8_000)
SCREENING_LIMIT = Limit(nodes=50_000)
VERIFICATION_LIMIT = Limit(nodes=500_000)
ADJUDICATOR = Adjudicator(Endgames().pieces(), "english")
MAX_EQUAL_VALUE = 30
LOSING_SCORE = Score(-100)


def generate_game(player, engine, rng):
    """Return a game with an inserted losing move, or None if this attempt fails."""
    ply = rng.randint(6, 40)

    def pause_at_ply(board):
        return Verdict(None, "paused") if len(board.move_stack) >= ply else None

    board = play_game(player, player, rng.choice(ballots()), adjudicate=pause_at_ply).board
    if board.outcome() or len(board.legal_moves) < 2:
        return None
    lines = engine.search(board, SCREENING_LIMIT, lines=len(board.legal_moves)).lines
    losing_moves = [line.move for line in lines if line.score <= LOSING_SCORE]
    if not losing_moves or not Score(-MAX_EQUAL_VALUE) <= lines[0].score <= Score(MAX_EQUAL_VALUE):
        return None
    move = rng.choice(losing_moves)
    winner = board.turn.opponent
    if engine.search(board, VERIFICATION_LIMIT, moves=[move]).score > LOSING_SCORE:
        return None
    if (
        not Score(-MAX_EQUAL_VALUE)
        <= engine.search(board, VERIFICATION_LIMIT).score
        <= Score(MAX_EQUAL_VALUE)
    ):
        return None
    board.push(move)
    record = play_game(player, player, board, adjudicate=ADJUDICATOR)
    return Game.from_board(record.board, {"PlantedPly": ply}) if record.winner is winner else None


def play_games(path, game_count, seed):
    rng = random.Random(seed)
    engine = Engine()
    player = EnginePlayer(limit=PLAY_LIMIT, hash_mb=4, book=False)
    games = []
    while len(games) < game_count:
        if game := generate_game(player, engine, rng):
            games.append(game)
            write_games(path, games)


def review_games(path):
    engine = Engine()
    engine.prepare()
    planted_verdicts = collections.Counter()
    other_verdicts = collections.Counter()
    max_seconds = 0.0
    for game in read_games(path):
        start_time = time.perf_counter()
        for move_review in review_game(game, engine=engine).moves:
            is_planted = move_review.ply == int(game.tags["PlantedPly"])
            (planted_verdicts if is_planted else other_verdicts)[move_review.verdict] += 1
            if is_planted and move_review.verdict != "losing":
                print(f"game {game.number}: {move_review.move} is {move_review.verdict}, {move_review.score}")
        max_seconds = max(max_seconds, time.perf_counter() - start_time)
    print(f"planted moves: {dict(planted_verdicts)}")
    print(f"all other moves: {dict(other_verdicts)}")
    print(f"slowest review: {max_seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("step", choices=["play", "review"])
    parser.add_argument("file")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.step == "play":
        play_games(arguments.file, arguments.games, arguments.seed)
    else:
        review_games(arguments.file)
