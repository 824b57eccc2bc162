"""A review replaces only the annotations that an earlier review wrote."""

from pathlib import Path

import pytest

from crownhead import Engine, Limit
from crownhead.pdn import parse_games
from crownhead.review import review_game
from crownhead.review.html_report import render_game

BLUNDER = '[FEN "B:WK19:BK10"] {tags} 1. 10-15{notes} 19x10 *'
REMARK = "Inaccuracy (-0.30). Better was 5-9 (+0.02)."


@pytest.fixture(scope="module")
def review():
    engine = Engine(hash_mb=1)
    return lambda text: review_game(next(parse_games(text)), engine=engine, limit=Limit(nodes=5000))


def get_first_annotation(game):
    node = game.root.variations[0]
    return node.mark, node.comment


@pytest.mark.parametrize("tags", ["", '[BlackAccuracy "91.1"]'])
@pytest.mark.parametrize(
    ("mark", "comment"),
    [
        ("?", "Mistake (says Lees). Better was 4-8 (the Old Fourteenth)."),
        ("?!", REMARK),
        ("!", "Only move (the others: all lose)."),
        ("", "Disputed (by Lees): see his Guide."),
    ],
)
def test_user_annotation_that_resembles_a_remark_is_preserved(review, tags, mark, comment):
    text = f'{tags} [ImposedPlies "1"] 1. 9-13{mark} {{{comment}}} *'
    for _ in range(2):
        game = review(text).annotated()
        assert get_first_annotation(game) == (mark, comment)
        text = str(game)


def test_generated_annotations_are_removed_from_around_the_users(review):
    game = review(BLUNDER.format(tags="", notes=" {Before.}")).annotated()
    assert (game.root.variations[0].mark, game.tags["BlackAccuracy"]) == ("??", "0.1")
    game.root.variations[0].comment += " After."
    game.tags["ImposedPlies"] = "1"
    second_review = review(str(game)).annotated()
    assert get_first_annotation(second_review) == ("", "Before. After.")
    assert "BlackAccuracy" not in second_review.tags


def test_edited_remark_and_its_mark_become_the_users(review):
    game = review(BLUNDER.format(tags="", notes="")).annotated()
    node = game.root.variations[0]
    node.comment = node.comment.replace("2 plies", "4 plies")
    game.tags["ImposedPlies"] = "1"
    assert get_first_annotation(review(str(game)).annotated()) == ("??", node.comment)


def test_mark_set_by_the_user_is_preserved_even_if_it_equals_the_verdict(review):
    game = review(BLUNDER.format(tags="", notes="!")).annotated()
    game.root.variations[0].mark = "??"
    game.tags["ImposedPlies"] = "1"
    assert get_first_annotation(review(str(game)).annotated()) == ("??", "")


def test_user_copy_of_a_remark_survives_repeated_reviews(review):
    _, remark = get_first_annotation(review(BLUNDER.format(tags="", notes="")).annotated())
    first_review = review(BLUNDER.format(tags='[BlackAccuracy "poor"]', notes=f" {{{remark}}}")).annotated()
    assert (get_first_annotation(first_review), first_review.tags["BlackAccuracy"]) == (
        ("??", f"{remark} {remark}"),
        "poor",
    )
    assert str(review(str(first_review)).annotated()) == str(first_review)


def test_version_1_review_is_migrated(review):
    text = Path(__file__).with_name("review-version-1.pdn").read_text()
    (game,) = parse_games(text)
    assert [node.mark for node in game.root.mainline()] == ["", "", "??", ""] and "as marked" in text
    migrated = review(f'[ImposedPlies "4"]\n{text}').annotated()
    assert migrated.tags["ReviewDigests"].split()[0] == "2"
    assert [(node.mark, node.comment) for node in migrated.root.mainline()] == [
        ("", "Mine."),
        ("", ""),
        ("", "Bold."),
        ("", "Disputed (proven): White wins, where the text has a draw."),
    ]
    assert migrated.root.variations[0].variations[0].variations[1].mark == "??"


def test_html_shows_the_users_mark_and_no_stale_remark(review):
    html = render_game(review(str(review(BLUNDER.format(tags="", notes="! {Bold.}")).annotated())))
    assert '10-15!</a> <span class="quiet">Bold.</span>' in html
