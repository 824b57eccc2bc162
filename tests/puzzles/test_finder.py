import itertools
import random

import pytest

from crownhead import Board, CrownheadError, Engine, Limit
from crownhead.endgame import Endgames
from crownhead.pdn import Game, parse_games
from crownhead.puzzles import Puzzle, find_puzzles
from crownhead.puzzles.grades import compute_grade
from crownhead.puzzles.self_play import generate_seed_games, play_and_find_puzzles
from crownhead.puzzles.themes import detect_themes
from crownhead.review.position_evaluator import PositionEvaluator, probe_move_scores
from crownhead.rules.variants import get_rules

NODES = 20_000


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=1, book=False)


def parse_game(fen, moves="", tags=""):
    return next(parse_games(f'{tags} [FEN "{fen}"] {moves} *'))


@pytest.mark.parametrize("played", ["19-16", "31-26"])
def test_shot_yields_one_puzzle_whether_played_or_missed(engine, played):
    game = parse_game(
        "W:W19,27,31:B5,12,17", played, '[White "Ann"] [Black "?"] [Event "Club"] [Date "????.??.??"]'
    )
    (puzzle,) = [candidate for candidate in find_puzzles(game, engine=engine, nodes=NODES) if candidate.wins]
    assert (puzzle.fen, str(puzzle.solution[0])) == ("W:W19,27,31:B5,12,17", "19-16")
    tags = puzzle.game.tags
    assert (tags["Task"], tags["Result"]) == ("White to move and win", "0-1")
    assert (tags["Source"], tags["Played"]) == ("? - Ann, Club", played)
    (reparsed_game,) = parse_games(str(puzzle.game))
    assert (Puzzle.of(reparsed_game).solution, reparsed_game.errors + reparsed_game.warnings) == (
        puzzle.solution,
        [],
    )
    assert find_puzzles(reparsed_game, engine=engine) == []
    assert "PreviousMove" not in tags


def test_puzzle_records_the_move_that_led_to_it(engine):
    puzzles = find_puzzles(parse_game("B:W19,27,31:B5,12,14", "14-17 31-26"), engine=engine, nodes=NODES)
    (tags,) = [puzzle.game.tags for puzzle in puzzles if puzzle.fen == "W:W19,27,31:B5,12,17"]
    assert (tags["PreviousFEN"], tags["PreviousMove"], tags["Played"]) == (
        "B:W19,27,31:B5,12,14",
        "14-17",
        "31-26",
    )


@pytest.mark.parametrize(
    "fen",
    [
        "B:W15,23,30:B10,11",  # a choice of jumps
        "B:WK32:BK1,K2,K3",  # all moves win
        "B:W21-32:B1-12",
        "B:WK1:B",
    ],
)
def test_position_without_unique_quiet_key_yields_no_puzzle(engine, fen):
    assert find_puzzles(parse_game(fen), engine=engine, nodes=NODES) == []


def generate_endgames(seed, count):
    """Yield random games of two pieces a side. Only `Random.random` is stable across Python versions."""
    rng = random.Random(seed)
    for _ in range(count):
        squares = sorted(range(5, 29), key=lambda _: rng.random())[:4]
        pieces = [f"{'K' * (rng.random() < 0.5)}{square}" for square in squares]
        yield parse_game(f"B:B{','.join(pieces[:2])}:W{','.join(pieces[2:])}")


@pytest.mark.slow
def test_solution_moves_match_tablebases(engine):
    candidates = (
        puzzle
        for game in generate_endgames(1, 3000)
        for puzzle in find_puzzles(game, engine=engine, nodes=2000)
    )
    puzzles = list(itertools.islice(candidates, 8))
    assert len(puzzles) == 8
    for puzzle in puzzles:
        root = puzzle.game.root
        nodes = [root]
        accepted_outcomes = {"win"} if puzzle.wins else {"win", "draw"}
        for node in nodes:
            nodes += node.variations
            if node.variations and node.turn is root.turn:
                scores = probe_move_scores(node.board(), Endgames())
                expected = {move for move, score in scores.items() if score.outcome in accepted_outcomes}
                assert {child.move for child in node.variations} == expected
        assert len(root.variations) == 1


@pytest.mark.parametrize(
    ("fen", "moves", "result", "themes"),
    [
        ("W:W23,27,32:B6,15,2,3,4,1", "23-18 15x22 27-23", "0-1", ["sacrifice"]),
        ("W:W22,26,31:B6,14,1", "22-17 14x21 26-22", "1/2-1/2", ["sacrifice", "only move", "ending"]),
        ("W:W23,26,30:B10,14", "23-18 14x23 26x19", "0-1", ["exchange", "ending"]),
        ("W:W23,26,30:B15,14", "23-18 14x23 26x19x10", "0-1", ["two for one", "ending"]),
        ("W:W23,26,30:BK15,14", "23-18 14x23 26x19x10", "0-1", ["two for one", "trapped king", "ending"]),
        (
            "W:W23,26,30:B7,15,14,4",
            "23-18 14x23 26x19x10x3",
            "0-1",
            ["three for one", "breakthrough", "ending"],
        ),
        ("W:W22,K30,K21:BK29", "30-25", "0-1", ["trapped king", "block", "quiet move", "ending"]),
    ],
)
def test_themes_are_detected_from_moves(fen, moves, result, themes):
    game = parse_game(fen, moves, f'[Result "{result}"]')
    assert (game.errors, detect_themes(game)) == ([], themes)


def test_grade_follows_weakest_solving_level(engine):
    start = "B:W21-32:B1-12"
    trivial_game = Game.from_board(Board(start))
    for move in Board(start).legal_moves:
        trivial_game.root.add_variation(move)
    assert compute_grade(trivial_game, engine) == 1
    assert compute_grade(parse_game(start, "11-15 23-19 12-16 19x12 7-11 24-20 11-16"), engine) == 5


@pytest.mark.slow
@pytest.mark.parametrize("variant", ["russian", "international"])
def test_self_play_puzzles_are_valid_and_deterministic(engine, variant):
    for seed_game in generate_seed_games(get_rules(variant), 1, 1):
        if puzzles := play_and_find_puzzles(seed_game, engine=engine, nodes=NODES):
            break
    texts = [str(puzzle.game) for puzzle in puzzles]
    assert (
        [str(candidate.game) for candidate in play_and_find_puzzles(seed_game, engine=engine, nodes=NODES)]
        == texts
        != []
    )
    for game in parse_games("\n".join(texts)):
        assert (game.board().variant, game.errors, game.moves[0].is_jump) == (variant, [], False)
        assert Puzzle.of(game).themes


def test_evaluator_returns_requested_jump_path(engine):
    board = Board("W:W22:B7,8,17,18", "international")
    evaluator = PositionEvaluator.from_engine(engine)
    limit = Limit(nodes=1000)
    assert [evaluator.search_position(board, limit, [move]).move for move in board.legal_moves] == [
        *board.legal_moves
    ]
    assert len(board.legal_moves) == 2


def test_puzzle_requires_complete_game_and_supported_version():
    tags = '[Result "0-1"] [Grade "2"] [PuzzleFormat "1"]'
    assert Puzzle.of(parse_game("W:W23,26:B15,14", "23-18", tags)).grade == 2
    for moves, invalid_tags in [
        ("", tags),
        ("23-18 1-5", tags),
        ("23-18", tags.replace('"2"', '"6"')),
        ("23-18", ""),
    ]:
        assert Puzzle.of(parse_game("W:W23,26:B15,14", moves, invalid_tags)) is None
    with pytest.raises(CrownheadError, match="has version 2, written by a newer release"):
        Puzzle.of(parse_game("W:W23,26:B15,14", "23-18", tags.replace('"1"', '"2"')))


def test_variant_without_draws_yields_no_draw_puzzle(engine):
    board = Board("W:W14,20,22,23,26,28,31,32:B3,5,7,8,10,11,12,13", "no-kings")
    assert find_puzzles(Game.from_board(board), engine=engine, nodes=NODES) == []
