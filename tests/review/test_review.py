import threading
from html.parser import HTMLParser

import pytest

from crownhead import Board, Color, Engine, Limit, Score
from crownhead.pdn import parse_games, read_games
from crownhead.review import ReviewCancelledError, expected_points, review_game
from crownhead.review.classification import VERDICTS, select_verdict_index

LIMIT = Limit(nodes=20_000)
# The second move loses Black's last piece; any other move draws.
BLUNDER_PDN = """[Black "<script>x</script>"] [FEN "B:WK24:BK6"]
1. 6-10 {My <b>own</b> note} 24-19 (24-28) 2. 10-15 {Bold} 19x10 0-1
"""
PROBLEMS_PDN = """
[Event "Right"] [Result "1-0"] [FEN "B:W29:B18,25"] *
[Event "Wrong"] [Result "1/2-1/2"] [FEN "W:W18:B14"] *
[Event "Open"] [Result "1-0"] [FEN "B:W21-32:B1-12"] *
[Event "Impossible"] [FEN "W:W1:B5"] *
[Event "Not a problem"] 1. 11-15 *
[Event "Unpublished"] [FEN "W:W29:B22,25"] *
"""


@pytest.fixture(scope="module")
def engine():
    return Engine(hash_mb=4)


@pytest.fixture
def pdn_path(tmp_path):
    (tmp_path / "a.pdn").write_text(BLUNDER_PDN + '[GameType "27"] 1. 32-28 *\n' + BLUNDER_PDN)
    return tmp_path / "a.pdn"


def review_pdn(text, engine, **options):
    return review_game(next(parse_games(text)), engine=engine, **{"limit": LIMIT, **options})


@pytest.mark.parametrize("variant", ["english", "no-kings"])
def test_expected_points_are_monotonic_and_symmetric(variant):
    scores = [Score(outcome="loss"), *map(Score, range(-300, 301, 50)), Score(outcome="win", plies=3)]
    points = [expected_points(score, variant=variant) for score in scores]
    assert points == sorted(points) == pytest.approx([1 - value for value in reversed(points)])
    assert (points[0], points[7], points[-1]) == (0, 0.5, 1)
    assert points[3] < 0.25


@pytest.mark.parametrize(
    ("best", "played", "verdict"),
    [
        (0.5, 0.47, "good"),
        (0.5, 0.42, "inaccuracy"),
        (0.5, 0.3, "mistake"),
        (1.0, 0.5, "mistake"),
        (0.5, 0.1, "losing"),
        (0.1, 0.0, "inaccuracy"),
    ],
)
def test_select_verdict_index_applies_thresholds(best, played, verdict):
    assert VERDICTS[select_verdict_index(best, played, 0)] == verdict


def test_losing_move_is_marked_with_better_line(engine):
    review = review_pdn(BLUNDER_PDN, engine)
    *earlier, losing, last = review.moves
    assert not any(move_review.mark for move_review in earlier)
    assert (losing.label, losing.verdict, losing.score) == ("2.", "losing", Score(outcome="loss", plies=2))
    assert losing.loss == pytest.approx(0.5, abs=0.1)
    assert losing.best == losing.line[0] != losing.move
    assert (last.verdict, last.black_points) == ("forced", 0)
    assert review.accuracy(Color.BLACK) < 51 < review.accuracy(Color.WHITE)


def test_move_in_lost_position_is_not_marked(engine):
    review = review_pdn('[FEN "B:W23:B11"] 1. 11-15 23-18 2. 15x22', engine, limit=Limit(depth=4))
    assert [move_review.score.outcome for move_review in review.moves] == ["win", "loss", "win"]
    assert [move_review.verdict for move_review in review.moves] == ["best", "best", "forced"]


def test_opening_blunder_is_marked(engine):
    verdicts = [move_review.verdict for move_review in review_pdn("1. 9-13 22-18 2. 5-9", engine).moves]
    assert [verdict in ("mistake", "losing") for verdict in verdicts] == [False, False, True]


def test_review_accepts_empty_game_and_variant_without_kings(engine):
    review = review_game(Board(), engine=engine, limit=LIMIT)
    assert (review.moves, review.accuracy(Color.BLACK)) == ((), None)
    board = Board("B:W19:B10", variant="no-kings")
    board.push("10-15")
    assert review_game(board, engine=engine, limit=LIMIT).moves[0].score.outcome == "loss"


def test_moves_after_repetition_are_not_marked(engine):
    review = review_pdn('[FEN "B:WK32:BK1"]' + " 1-5 32-28 5-1 28-32" * 3, engine, limit=Limit(depth=4))
    assert [move_review.mark for move_review in review.moves] == [""] * 12


def test_moves_after_draw_by_rule_are_not_marked_for_leading_side(engine):
    text = '[FEN "B:WK29,K30,K31,K32:BK1"]' + " 1-5 32-28 5-1 28-32" * 3
    assert [move_review.mark for move_review in review_pdn(text, engine, limit=Limit(depth=4)).moves[8:]] == [
        ""
    ] * 4


def test_annotation_preserves_user_comments_and_is_repeatable(engine):
    review = review_pdn(BLUNDER_PDN, engine)
    original_text = str(review.game)
    text = str(review.annotated())
    for expected_text in (
        "{My <b>own</b> note}",
        "(1... 24-28)",
        "10-15??",
        "{Bold Losing move (loss in 2 plies).",
    ):
        assert expected_text in text
    assert f"(2. {review.moves[2].best}" in text
    assert str(review.game) == original_text
    assert str(review_pdn(text, engine).annotated()).count("Losing move") == 1


def test_review_reports_progress_and_can_be_cancelled(engine):
    steps = []
    cancel = threading.Event()
    review_pdn(BLUNDER_PDN, engine, progress=lambda done, total: steps.append(done / total))
    assert steps == sorted(steps)
    assert steps[-1] == 1
    with pytest.raises(ReviewCancelledError):
        review_pdn(BLUNDER_PDN, engine, progress=lambda *_: cancel.set(), cancel=cancel)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_review_command_preserves_game_order(cli, pdn_path, workers):
    games = cli("review", pdn_path, "--depth", 6, "--workers", workers, "--json").json["games"]
    assert [(game["game"], len(game["moves"]), len(game["problems"])) for game in games] == [
        (1, 4, 0),
        (2, 0, 1),
        (3, 4, 0),
    ]
    assert games[2]["moves"][2].items() >= {"move": "10-15", "verdict": "losing", "outcome": "loss"}.items()


def test_review_command_writes_pdn_and_self_contained_html(cli, pdn_path):
    class ElementCollector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            elements.append((tag, dict(attributes)))

    pdn_output = pdn_path.with_name("out.pdn")
    html_output = pdn_path.with_name("out.html")
    elements = []
    run = cli("review", pdn_path, "--depth", 6, "--workers", 1, "--out", pdn_output, "--out", html_output)
    assert "2. 10-15??     Losing move" in run.out
    assert [(game.playable, "??" in str(game)) for game in read_games(pdn_output)] == [
        (expected, expected) for expected in (True, False, True)
    ]
    ElementCollector().feed(text := html_output.read_text(encoding="utf-8"))
    tags = [tag for tag, _ in elements]
    assert tags.count("svg") == 6  # a graph, a fault diagram and a final position for each playable game
    assert not {"script", "img", "link"} & {*tags}
    assert {attributes["href"] for _, attributes in elements if "href" in attributes} == {
        f"#{attributes['id']}" for _, attributes in elements if "id" in attributes
    }
    assert "My &lt;b&gt;own&lt;/b&gt; note" in text


def test_review_command_refuses_to_overwrite_input_with_one_game(cli, pdn_path):
    run = cli("review", pdn_path, "--game", 1, "--out", pdn_path, "--overwrite")
    assert run.status == 2
    assert "other games would be lost" in run.err


def test_solve_command_contradicts_published_result_only_with_proof(cli, tmp_path):
    (tmp_path / "a.pdn").write_text(PROBLEMS_PDN)
    arguments = "solve", tmp_path / "a.pdn", "--depth", 4, "--workers", 1
    positions = cli(*arguments, "--json").json["positions"]
    assert [(row["game"], row["outcome"], row["agrees"]) for row in positions] == [
        (1, "win", True),
        (2, "win", False),
        (3, None, None),
        (4, None, None),
        (6, "loss", None),
    ]
    assert (positions[0]["move"], positions[0]["score"], positions[4]["move"]) == ("18-22", None, None)
    assert "crowning row" in positions[3]["problem"]
    assert cli(*arguments).out.endswith("differs from the published result in game 2\n")
