"""The page has one current variant, which every view and input method uses."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from crownhead import Board, Engine
from crownhead.pdn import Game, parse_games
from crownhead.puzzles import shipped_puzzles
from tests.variant_params import select_variants
from tests.web.background_server import wait_until

PHONE_OPTIONS = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
RUSSIAN_PDN = '[White "Ann"] 1. c3-d4 f6-g5 2. b2-c3 g7-f6 1-0'


def disable_engine(tab):
    """Turn off the engine, so that no search is compiled or competes with the page for CPU time."""
    tab.page.get_by_label("Engine").uncheck()
    return tab


@pytest.mark.parametrize("variant", select_variants("english", "russian", "spanish", "frysk"))
def test_variant_is_preserved_by_every_input_method_and_view(open_tab, collection, variant):
    """Search requests are recorded but not answered, which avoids compiling each variant's search."""

    def record_searches(socket):
        socket.on_message(
            lambda body: searches.add((socket.url.rsplit("/")[-1], json.loads(body)["variant"]))
        )

    def expect_board(board):
        tab.expect_position(board)
        tab.expect_variant(variant)

    def wait_for_search(route):
        wait_until(lambda: tab.page.wait_for_timeout(10) or (route, variant) in searches)

    searches = set()
    rng = random.Random(1)
    boards = [Board(variant=variant)]
    for _ in range(4):
        boards.append(boards[-1].copy())
        boards[-1].push(rng.choice(boards[-1].legal_moves))
    untagged_pdns = [
        f'[Event "Game {index}"] {" ".join(map(str, board.move_stack))} *'
        for index, board in enumerate(boards)
    ]

    tab = open_tab("analyse", websocket_handler=record_searches)
    tab.click_button("Import")
    tab.upload("tagged.pdn", str(Game.from_board(boards[1], {"Event": "Tagged"})).encode())
    expect_board(boards[1])
    wait_for_search("analysis")
    tab.click_button("Import")
    tab.upload("untagged.pdn", untagged_pdns[2].encode())
    expect_board(boards[2])
    tab.paste(boards[3].fen())
    expect_board(boards[3])
    tab.click_button("New")
    expect_board(boards[0])
    tab.paste(untagged_pdns[1])
    expect_board(boards[1])
    tab.click_button("Set up")
    expect(tab.page.get_by_label("FEN")).to_be_visible()
    assert Board(tab.page.get_by_label("FEN").inner_text(), variant) == boards[1]
    tab.click_button("Analyse")
    expect(tab.page.locator(".moves:empty")).to_be_visible()
    expect_board(boards[1])
    first_puzzle = [puzzle.game.board() for puzzle in shipped_puzzles(variant)[:1]]
    for view in ("Play", "Watch", "Train", "Games"):
        tab.open_view(view)
        expect_board(first_puzzle[0] if view == "Train" and first_puzzle else boards[0])
    tab.click_button("Paste")
    tab.page.get_by_role("textbox", name="PDN").fill(untagged_pdns[4])
    tab.click_button("Add")
    expect_board(boards[4])
    tab.click_button("Review")
    wait_for_search("review")
    expect_board(boards[0])
    tab.click_button("Go to the end")
    expect_board(boards[4])
    tab.open_view("Learn")
    tab.expect_status("MAX has")
    expect_board(boards[4])
    tab.open_view("Analyse")
    tab.click_button("Drill")
    tab.click_button("Start")
    tab.expect_status("play the line")
    tab.play_move(*boards[1].move_stack[0].squares)
    expect_board(boards[2])
    tab.wait_until_saved()
    assert [record.variant for record in collection.search()] == [variant] * 6
    assert len(collection.search(variant)) == 6


def test_untagged_game_of_another_variant_prompts_without_naming_cli_options(open_tab, collection):
    tab = open_tab("games", ignored_errors=["status of 400"])
    tab.click_button("Paste")
    tab.page.get_by_role("textbox", name="PDN").fill(RUSSIAN_PDN)
    tab.click_button("Add")
    dialog = tab.page.get_by_role("dialog")
    expect(dialog).to_contain_text("no game could be read")
    expect(dialog).not_to_contain_text("--")
    tab.click_button("Cancel")
    tab.upload("club.pdn", RUSSIAN_PDN.encode())
    expect(dialog).to_contain_text("Which game is it?")
    expect(dialog).not_to_contain_text("--")
    expect(dialog.get_by_label("Variant")).to_have_value("Russian")
    tab.click_button("Read")
    expect(tab.notice).to_contain_text("Read as Russian")
    disable_engine(tab)
    tab.click_button("Change variant")
    tab.select_variant("czech")
    tab.click_button("Read")
    tab.expect_variant("czech")
    expect(tab.moves).to_have_count(4)
    assert [record.variant for record in collection.search()] == ["czech"]
    for text, expected_variant in [
        ("W:W32,45:B27,17", "International"),
        ("1. 11-15 23-19", "English"),
        ("1. 11-28", "Czech"),
    ]:
        tab.paste(text)
        expect(dialog.get_by_label("Variant")).to_have_value(expected_variant)
        tab.click_button("Cancel")
        expect(dialog).to_have_count(0)


@pytest.mark.parametrize(
    ("source", "variant"), [("button", "antidraughts"), ("text area", "antidraughts"), ("editor", "english")]
)
def test_copied_fen_keeps_its_variant_in_another_tab(open_tab, source, variant):
    fen = "W:W31:B7,8,12,22,24,28"
    tab = disable_engine(open_tab("analyse", permissions=["clipboard-read", "clipboard-write"]))
    tab.import_text(fen, variant)
    tab.expect_position(Board(fen, variant))
    tab.click_button("Set up" if source == "editor" else "Export")
    if source == "button":
        tab.click_button("Copy FEN")
        expect(tab.notice).to_contain_text("FEN copied")
    else:
        tab.page.get_by_label("FEN").first.select_text()
        tab.page.keyboard.press("Control+c")
    assert tab.page.evaluate("navigator.clipboard.readText()") == fen
    other_tab = open_tab("analyse")
    other_tab.import_text("W:W50:B1", "international")
    other_tab.expect_position(Board("W:W50:B1", "international"))
    if source == "text area":
        other_tab.import_text(fen)
    else:
        other_tab.page.keyboard.press("Control+v")
    other_tab.expect_position(Board(fen, variant))
    other_tab.expect_variant(variant)
    # Black has five more pieces, so White leads in antidraughts.
    color, lead = ("white", "\N{MINUS SIGN}5") if variant == "antidraughts" else ("black", "+5")
    expect(other_tab.page.locator(".material")).to_have_text([lead])
    expect(other_tab.page.locator(f".player:has(.chip.{color}) .material")).to_be_visible()


@pytest.mark.parametrize("text", ["W:W31:B7,8", '[FEN "W:W31:B7,8"] 1. 31-26'])
def test_external_fen_reports_the_assumed_variant_and_offers_a_change(open_tab, collection, text):
    tab = disable_engine(open_tab("analyse"))
    tab.import_text('[FEN "W:W50:B1"] [GameType "20"] *')
    tab.expect_variant("international")
    expect(tab.notice).to_be_empty()
    tab.paste(text)
    expect(tab.notice).to_contain_text("Read as International.")
    tab.click_button("Change variant")
    tab.select_variant("antidraughts")
    tab.click_button("Read")
    tab.expect_variant("antidraughts")
    expect(tab.notice).to_contain_text("Read as Antidraughts.")
    expected = [("antidraughts", "W:W31:B7,8"), ("international", "W:W50:B1")]
    wait_until(lambda: sorted((record.variant, record.fen) for record in collection.search()) == expected)


def test_editor_preserves_king_runs_and_draw_counters(open_tab):
    tab = disable_engine(open_tab("analyse"))
    editor_fen = tab.page.get_by_label("FEN")
    fen = "W:WK43,45:BK5,11,16:H4:F9:+205+343"
    tab.import_text(fen, "frisian")
    tab.expect_position(Board(fen, "frisian"))
    tab.click_button("Set up")
    assert editor_fen.inner_text() == fen
    tab.click_button("Analyse")
    expect(tab.locate_square(45)).to_contain_class("movable")
    expect(tab.locate_square(43)).not_to_contain_class("movable")
    assert sorted(tab.page.locator(".king-run").all_text_contents()) == ["2", "3"]
    expect(tab.locate_square(43)).to_have_accessible_name("43, white king, 3 moves in a row")
    tab.click(43)
    tab.expect_status("The king on 43 has made three moves in a row, which is the limit")
    tab.click_button("Set up")
    expect(editor_fen).to_have_text(fen)
    tab.drag(5, 4)
    expect(editor_fen).to_have_text("W:WK43,45:BK4,11,16:+0+343")
    tab.select_variant("international")
    expect(editor_fen).to_have_text("W:WK43,45:BK4,11,16")
    tab.ignore_errors("status of 400")
    tab.drag(45, 1)
    tab.click_button("Analyse")
    expect(tab.page.locator(".problem")).to_have_text(
        re.compile("^The man on 1 is on the row where it is crowned")
    )
    expect(tab.locate_square(1)).to_contain_class("incorrect")


def test_reimported_file_opens_in_the_newly_chosen_variant(open_tab):
    tab = disable_engine(open_tab("analyse"))
    for variant in ("russian", "czech"):
        tab.click_button("Import")
        tab.select_variant(variant)
        tab.upload("russian.pdn", RUSSIAN_PDN.encode())
        tab.expect_variant(variant)
    tab.click_button("Set up")
    expect(tab.page.get_by_label("FEN")).to_have_text(re.compile("^W:W[a-h1-8,]*d4"))


@pytest.mark.parametrize("variant", ["international", "no-kings"])
def test_openings_dialog_uses_the_current_variant(open_tab, variant):
    tab = disable_engine(open_tab("analyse"))
    tab.import_text(Board(variant=variant).fen(), variant)
    tab.expect_variant(variant)
    tab.click_button("Openings")
    tab.page.get_by_label("Find an opening").fill("32-28" if variant == "international" else "11-15")
    tab.click_button("Open")
    expect(tab.moves).to_have_count(3)
    tab.expect_status("to move")
    tab.expect_variant(variant)
    expect(tab.page.locator(".opening")).to_be_empty()


def test_international_game_is_shown_from_whites_perspective(open_tab, collection):
    Engine(hash_mb=1).prepare("international")  # so that compilation cannot cause a timeout
    collection.import_games(parse_games('[GameType "20"] [FEN "W:W31-50:B1-12"] 1. 32-28 12-17 *'))
    tab = open_tab("games")
    tab.page.get_by_label("Search the games").fill("international")
    expect(tab.page.get_by_text("1 game", exact=True)).to_be_visible()
    tab.page.locator(".game").focus()
    tab.expect_position(Board("W:W31-50:B1-12", "international"))
    assert tab.get_square_center(46)[1] > tab.get_square_center(5)[1]
    tab.click_button("Review")
    expect(tab.page.locator(".graph")).to_have_text("White's chances")
    meter = tab.page.get_by_role("meter", name="White's chances")
    assert int(meter.get_attribute("aria-valuenow")) > 90
    points = tab.page.locator(".graph polygon").get_attribute("points").split()[1:-1]
    assert all(float(point.split(",")[1]) < 20 for point in points)


def test_flying_king_lands_on_any_equivalent_square_and_errors_name_the_capture_rule(open_tab):
    tab = disable_engine(open_tab("analyse", **PHONE_OPTIONS))
    tab.import_text("W:WK46,42:B37,14,1", "international")
    tab.expect_status("must jump")
    tab.tap(42, 31)
    tab.expect_status("You must jump, and take the most pieces: play 46x")
    tab.tap(46, 23)
    tab.expect_status("Keep jumping: go on to 5 or 10")
    tab.tap(5)
    tab.expect_position(Board("B:WK5,42:B1", "international"))


def test_square_numbers_are_legible_and_unobscured_on_a_phone(open_tab):
    tab = disable_engine(open_tab("analyse", **PHONE_OPTIONS))
    tab.import_text(Board(variant="international").fen(), "international")
    tab.expect_position(Board(variant="international"))
    bounding_boxes_script = (
        "(elements) => elements.map((element) => element.getBoundingClientRect().toJSON())"
    )
    number_boxes, piece_boxes = (
        tab.page.locator(selector).evaluate_all(bounding_boxes_script)
        for selector in (".coordinates span", ".pieces .piece")
    )
    expect(tab.page.locator(".coordinates span").first).to_have_css("font-size", "12px")
    for edge, axis, squares in [("right", 1, range(5, 50, 10)), ("bottom", 0, range(46, 51))]:
        labels = tab.page.locator(f'.coordinates [data-edge="{edge}"]')
        expect(labels).to_have_text([*map(str, squares)])
        for square, box in zip(squares, labels.evaluate_all(bounding_boxes_script), strict=True):
            center = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            assert center[axis] == pytest.approx(tab.get_square_center(square)[axis], abs=1)
            assert box["right"] <= 360
    assert not any(
        number_box["left"] < piece_box["right"] - 1
        and piece_box["left"] < number_box["right"] - 1
        and number_box["top"] < piece_box["bottom"] - 1
        and piece_box["top"] < number_box["bottom"]
        for number_box in number_boxes
        for piece_box in piece_boxes
    )
