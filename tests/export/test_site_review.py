"""The site's review and Retry against Python's, with the same node limit and the same tablebases."""

import functools
import gzip
import itertools
import json
import random

import pytest

from crownhead import Board, Engine
from crownhead.endgame import Endgames
from crownhead.endgame.format.files import open_shared_file
from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.export.site import build_site_files
from crownhead.pdn import Game, parse_games, read_games
from crownhead.review import review_game
from crownhead.review.classification import VERDICTS
from crownhead.review.position_evaluator import PositionEvaluator
from crownhead.review.retries import RETRY_RESULTS, evaluate_retry
from crownhead.rules.variants import get_rules
from crownhead.web.api.game_trees import deserialize_game, serialize_game
from crownhead.web.api.reviews import compute_review_limit, serialize_review
from tests.export.conftest import write_files
from tests.export.hosts import TEST_DIRECTORY, run_node

pytestmark = pytest.mark.slow

SECONDS = 0.0005  # 3,000 nodes for each position
# JavaScript's `tanh` and `asinh` may differ from Python's in the last bit.
TOLERANCE = 1e-9
ANNOTATED_PDN = """
[Result "0-1"] 1. 9-13 21-17 2. 5-9 (6-9 25-21 {Black wins.}) (11-15 {Drawn})
(10-14 17x10 {Crownhead's line.}) 25-21 (22-18 13x22 $19)
(23-19 {+- Only move (the others: -0.50).}) 3. 11-15 0-1

[ImposedPlies "1"] [Termination "Lost on time"] [Result "1-0"] 1. 9-13 22-18 2. 10-14 {BW} 1-0

[Result "1-0"] 1. 11-16 24-20 {Not read: 1-32} 1-0

[FEN "B:WK24:BK6"] 1. 6-10 24-20 2. 10-6 20-24 3. 6-10 24-20 4. 10-6 20-24 5. 6-10 24-19 6. 10-15 19x10 *

[Result "1-0"] [FEN "B:WK24:BK6"] 1. 6-10 1-0
"""


class SiteEndgames(Endgames):
    """The tablebases that a site embeds, which are fewer than the package's."""

    def __init__(self, site_directory):
        super().__init__(site_directory)
        self.open_variant = functools.cache(self.open_variant)

    def open_variant(self, rules):
        catalogue, _ = super().open_variant(rules)
        site_data = gzip.decompress((self.folder / f"crownhead-{rules.name}.data").read_bytes())
        paths = [path for path in catalogue.files if path.read_bytes() in site_data]
        return catalogue, TablebaseReader(rules, [*map(open_shared_file, paths)])


@pytest.fixture(scope="module")
def get_site(get_module_files, tmp_path_factory):
    """Return a function that returns the directory of a variant's site."""

    @functools.cache
    def build_site(variant):
        files = build_site_files([get_rules(variant)], get_module_files(variant))
        return write_files(tmp_path_factory.mktemp("site"), files)

    return build_site


def query_site(site_directory, requests):
    return run_node(TEST_DIRECTORY / "site_review.mjs", site_directory, stdin=json.dumps(requests))


def flatten_json(value, path=""):
    """Return the scalars of the JSON `value` by their paths."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, item in items for key, leaf in flatten_json(item, f"{path}/{name}").items()}


def review_in_python(site_directory, tree, seconds):
    game = deserialize_game(tree)
    engine = Engine(endgames=SiteEndgames(site_directory))
    review = serialize_review(review_game(game, engine=engine, limit=compute_review_limit(game, seconds)))
    # The site sends only the translatable form of a dispute.
    return review.model_dump(exclude={"disputes": {"__all__": {"text"}}})


def compare_reviews(site_directory, games, seconds=SECONDS):
    """Assert that both hosts review `games` alike, and return the reviews."""
    trees = [*map(serialize_game, games)]
    requests = [("review", {"game": tree.model_dump(), "seconds": seconds}) for tree in trees]
    reviews = query_site(site_directory, requests)
    for tree, review in zip(trees, reviews, strict=True):
        expected = flatten_json(review_in_python(site_directory, tree, seconds))
        assert flatten_json(review) == pytest.approx(expected, abs=TOLERANCE), str(deserialize_game(tree))
    return reviews


def play_random_game(board, rng, max_plies=200):
    while not board.outcome() and len(board.move_stack) < max_plies:
        board.push(rng.choice(board.legal_moves))
    return Game.from_board(board)


def generate_endings(variant, rng):
    """Yield games from random positions of two or three pieces, of which some have an advanced draw clock."""
    rules = get_rules(variant)
    squares = rules.grid.squares[rules.grid.row_length : -rules.grid.row_length]
    for white_count in itertools.cycle([2, 1]):
        black, *white = (
            rng.choice(["K", "K", ""]) + rules.notation.format_square(square)
            for square in rng.sample(squares, 1 + white_count)
        )
        clock = rng.choice([0, 0, rules.draw_plies // 2, rules.draw_plies - 8])
        fen = f"{rng.choice('BW')}:W{','.join(white)}:B{black}:H{clock}"
        board = Board(fen, variant)
        # Returning moves cause repetitions.
        while not board.outcome() and len(board.move_stack) < 14:
            previous_squares = [move.squares[::-1] for move in board.move_stack[-2:-1]]
            returning_moves = [move for move in board.legal_moves if move.squares in previous_squares]
            board.push(rng.choice(returning_moves * 8 + list(board.legal_moves)))
        yield Game.from_board(board)


def test_review_of_complete_games_equals_python(get_site, variant):
    rng = random.Random(1)
    games = [play_random_game(Board(variant=variant), rng) for _ in range(2)]
    moves = [move for review in compare_reviews(get_site(variant), games) for move in review["moves"]]
    assert {move["verdict"] for move in moves} >= set(VERDICTS) - {"imposed"}
    assert any(move["gift"] for move in moves)
    assert any(move["only"] for move in moves)


def test_review_of_tablebase_endings_equals_python(get_site, variant):
    games = itertools.islice(generate_endings(variant, random.Random(1)), 12)
    moves = [move for review in compare_reviews(get_site(variant), games) for move in review["moves"]]
    assert {move["score"]["outcome"] for move in moves} >= {"win", "draw", "loss"}


def test_review_of_annotated_games_equals_python(get_site):
    reviews = compare_reviews(get_site("english"), parse_games(ANNOTATED_PDN))
    imposed_counts = [sum(move["verdict"] == "imposed" for move in review["moves"]) for review in reviews]
    assert imposed_counts == [3, 1, 0, 0, 0]
    assert [bool(review["disputes"]) for review in reviews] == [True, True, False, False, True]
    assert len(reviews[0]["variations"]) == 6


def test_retry_equals_python(get_site, variant):
    site_directory = get_site(variant)
    endgames = SiteEndgames(site_directory)
    evaluator = PositionEvaluator(Engine(endgames=endgames), endgames, nodes=2_000)
    rng = random.Random(1)
    games = [play_random_game(Board(variant=variant), rng)]
    games += itertools.islice(generate_endings(variant, rng), 2)
    requests = []
    expected = []
    for game in games:
        board = game.board()
        for mistake in game.moves:
            answer, best = rng.choices(board.legal_moves, k=2)
            best_points = rng.random()
            result = evaluate_retry(
                board, answer, mistake=mistake, best=best, best_points=best_points, evaluator=evaluator
            )
            expected.append((result.state, result.message.key))
            position = {"variant": variant, "fen": board.root().fen(), "moves": [*map(str, board.move_stack)]}
            attempt = {"answer": str(answer), "mistake": str(mistake), "best": str(best)}
            settings = {"best_chance": best_points, "nodes": evaluator.nodes}
            requests.append(("retry", position | attempt | settings))
            board.push(mistake)
    replies = query_site(site_directory, requests)
    assert [(reply["state"], reply["verdict_message"]["key"]) for reply in replies] == expected
    assert set(expected) > set(RETRY_RESULTS.values())


@pytest.mark.every_game
@pytest.mark.parametrize(
    ("game_variant", "file_name"),
    [("english", "oca-sample.pdn"), ("international", "international-untagged.pdn")],
)
def test_review_of_published_games_equals_python(get_site, shared, game_variant, file_name):
    games = itertools.islice(read_games(shared / "pdn" / file_name), 20)
    assert len(compare_reviews(get_site(game_variant), games, seconds=0.002)) == 20


@pytest.mark.every_game
def test_review_on_large_board_equals_python(get_site):
    rng = random.Random(1)
    games = [play_random_game(Board(variant="international"), rng) for _ in range(5)]
    games += itertools.islice(generate_endings("international", rng), 20)
    compare_reviews(get_site("international"), games)
