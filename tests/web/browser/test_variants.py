"""Variants other than English checkers on the page."""

import re

import pytest
from playwright.sync_api import expect

from crownhead import Board


@pytest.fixture(scope="module", autouse=True)
def compile_variants():
    """Compile the kernels first, so that compilation cannot cause a timeout."""
    from crownhead import Engine
    from crownhead.collection.game_store import prepare_variant
    from crownhead.rules.variants import get_rules
    from crownhead.search.levels import prepare_level

    engine = Engine(hash_mb=1)
    for variant in ("russian", "international"):
        engine.prepare(variant)
        prepare_level(engine, 1, variant)
    for variant in ("russian", "spanish", "international"):
        prepare_variant(get_rules(variant))


def start_game(tab, variant, opponent):
    tab.click_button("New game")
    tab.page.get_by_label("Variant").select_option(label=variant)
    tab.select_opponent(opponent)
    tab.page.get_by_role("radio", name="White").check()
    tab.click_button("Start")


def test_russian_game_is_played_and_saved(open_tab, collection):
    tab = open_tab("play")
    start_game(tab, "Russian", 1)
    expect(tab.locate_square(22)).to_have_text("c3")
    tab.play_move(22, 18)
    tab.expect_status("Your move")
    tab.click_button("Resign")
    tab.click_button("Resign")
    tab.expect_status("Black wins")
    tab.wait_until_saved()
    (record,) = collection.search("")
    game = collection.game(record.id)
    assert (record.variant, record.result, str(game.moves[0])) == ("russian", "0-1", "c3-d4")


def test_flying_king_jump_is_entered_by_landing_squares(open_tab):
    tab = open_tab("analyse")
    tab.import_text('[GameType "25"] [FEN "W:WKa1:Bc3,f4,a7"] *')
    tab.expect_status("White to move, and must jump")
    tab.play_move(29, 15)
    tab.expect_status("go on to g3 or h2")
    tab.click(28)
    tab.expect_position(Board("B:WKh2:Ba7", "russian"))
    assert "1. a1:e5:h2" in tab.export_pdn()


def test_mirrored_board_has_square_1_in_the_corner(open_tab):
    tab = open_tab("play")
    start_game(tab, "Spanish", "A person, at this board")
    expect(tab.page.locator(".variant")).to_have_text("Spanish")
    centers = [tab.get_square_center(square) for square in range(1, 33)]
    assert centers[0] == (max(x for x, _ in centers), max(y for _, y in centers))
    tab.play_move(10, 14)
    tab.expect_status("Black to move")


def test_international_draughts_is_played_on_a_phone(open_tab, collection):
    tab = open_tab("play", viewport={"width": 360, "height": 640}, has_touch=True)
    start_game(tab, "International", 1)
    tab.expect_position(Board(variant="international"))
    boxes = [tab.locate_square(square).bounding_box() for square in (46, 5)]
    assert boxes[0]["x"] >= 0 and boxes[1]["x"] + boxes[1]["width"] <= 360
    assert tab.page.locator(".pieces .piece").first.bounding_box()["width"] == pytest.approx(
        boxes[0]["width"], abs=1
    )
    tab.expect_status("Your move")
    for square in (32, 28):
        tab.page.touchscreen.tap(*tab.get_square_center(square))
    expect(tab.page.locator(".moves .move")).to_have_count(2)
    tab.click_button("Resign")
    tab.click_button("Resign")
    tab.expect_status("Black wins")
    tab.wait_until_saved()
    (record,) = collection.search("0-2")
    assert (record.variant, str(collection.game(record.id).moves[0])) == ("international", "32-28")


def test_board_size_follows_the_variant(open_tab):
    tab = open_tab("analyse")
    tab.import_text('[FEN "W:W32,45:B27,17,5"] 1. 32x12 {[%clk 0:01:05]} 5-10 {[%clk 0:00:09] Slow.} 2-0')
    tab.page.locator(".moves .move").last.click()
    board = Board("W:W12,45:B10", "international")
    tab.expect_position(board)
    expect(tab.page.locator(".moves .comment")).to_have_text(["Slow."])
    expect(tab.page.locator(".moves .move").first).to_have_attribute("title", "Clock: 0:01:05")
    expect(tab.locate_square(45)).to_have_class(re.compile("movable"))
    tab.drag(45, 40)
    board.push("45-40")
    tab.expect_position(board)
    assert "1. 32x21x12 {[%clk 0:01:05]}" in tab.export_pdn()
    tab.import_text("B:W21:B9", "english")
    tab.expect_position("B:W21:B9")
    expect(tab.page.locator(".square")).to_have_count(32)


def test_editor_supports_the_10x10_board(open_tab):
    tab = open_tab("analyse/editor")
    tab.page.get_by_label("Variant").select_option(label="International")
    tab.expect_position(Board(variant="international"))
    tab.click(20, 25)
    tab.click_button("Analyse")
    tab.expect_status("White to move")
    tab.expect_position(Board("W:W31-50:B1-19,25", "international"))


def test_positive_score_favours_the_first_mover(open_tab):
    tab = open_tab("analyse")
    tab.import_text('[GameType "20"] [FEN "B:W31-50:B1-17"] *')
    expect(tab.page.locator(".badge.white").first).to_have_text(re.compile(r"^\+[1-9]"))
