import re

from playwright.sync_api import expect

from crownhead.export.site import STATIC

TWO_ROUTES_FEN = "B:W6,7,14,K15:B2,4"


def test_jumps_are_explained_entered_stepwise_and_animated(open_tab):
    tab = open_tab("analyse", reduced_motion="no-preference")
    tab.import_text(TWO_ROUTES_FEN)
    tab.expect_status("must jump")
    tab.click(4)
    tab.expect_status("When you can jump, you must: play 2x9x18 or 2x11x18.")
    tab.click(2, 18)
    tab.expect_status("More than one route")
    tab.click(9, 4)
    tab.expect_status("A jump must be finished")
    tab.page.keyboard.press("Escape")
    tab.expect_position(TWO_ROUTES_FEN)
    tab.drag(2, 11)
    tab.drag(11, 18)
    tab.expect_position("W:W6,14:B4,18")
    tab.page.keyboard.press("ArrowLeft")
    tab.expect_position(TWO_ROUTES_FEN)
    tab.page.evaluate(
        """() => {
          const { animate } = Element.prototype;
          window.animationCount = 0;
          Element.prototype.animate = function (...args) {
            animationCount++;
            return animate.apply(this, args);
          };
        }"""
    )
    tab.page.keyboard.press("ArrowRight")
    tab.expect_position("W:W6,14:B4,18")
    assert tab.page.evaluate("animationCount") == 2

    tab.import_text("B:W7,8,14,15,16:BK10")
    tab.play_move(10, 19, 12, 3, 10, 17)
    expect(tab.moves).to_have_text(["10x19x12x3x10x17"])
    tab.expect_position("W:W:BK17")


def test_keyboard_moves_are_announced_to_screen_readers(open_tab):
    tab = open_tab("analyse")
    tab.ignore_errors("status of 400")
    tab.expect_status("Black to move")
    tab.locate_square(11).focus()
    for key in ("Enter", "ArrowUp"):
        tab.page.keyboard.press(key)
    expect(tab.page.locator(":focus")).to_have_accessible_name("15, empty, move here")
    tab.page.keyboard.press("Space")
    expect(tab.page.locator("#announcer")).to_contain_text("Black 11 to 15.")
    tab.expect_status("White to move")
    move_input = tab.page.get_by_label("Type a move")
    for text, expected_text, locator in [
        ("22 18", "must jump", tab.status),
        ("9-13", "jump is compulsory", tab.notice),
    ]:
        move_input.fill(text)
        move_input.press("Enter")
        expect(locator).to_contain_text(expected_text)
    expect(tab.moves).to_have_text(["11-15", "22-18"])


def test_phone_accepts_touch_moves_and_fits_every_view(open_tab):
    phone = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
    tab = open_tab("play", color_scheme="dark", **phone)
    tab.expect_status("Your move")
    for square in (10, 14):
        tab.locate_square(square).tap()
    expect(tab.moves).to_have_count(2)
    for view in ("Watch", "Analyse", "Review", "Train", "Games", "Learn", "Play"):
        tab.open_view(view)
        tab.page.locator(".board .piece").first.wait_for(state="attached")
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 320, view
    expect(tab.page.locator("body")).to_have_css("background-color", "rgb(23, 22, 20)")
    tab.click_button("Settings")
    tab.page.get_by_label("Light").check()
    coordinates, square_name = tab.page.locator(".coordinates"), tab.locate_square(1).locator("span")
    assert (coordinates.is_visible(), square_name.is_visible()) == (True, False)
    tab.page.get_by_label("on every square").check()
    assert (coordinates.is_visible(), square_name.is_visible()) == (False, True)
    tab.page.get_by_label("Board coordinates").uncheck()
    expect(coordinates).to_be_hidden()
    expect(tab.page.locator("body")).to_have_css("background-color", "rgb(237, 235, 230)")
    expect(tab.locate_square(1).locator("span")).to_be_hidden()


def test_stylesheets_avoid_the_color_function_that_safari_17_4_lacks():
    stylesheets = {path.name: path.read_text(encoding="utf-8") for path in STATIC.glob("style/*.css")}
    assert "page.css" in stylesheets
    assert [name for name, text in stylesheets.items() if "light-dark(" in text] == []


def test_illegal_input_is_explained_and_a_hint_completes_a_partial_jump(open_tab):
    tab = open_tab("analyse")
    tab.expect_status("Black to move")
    tab.drag(11, 19)
    tab.expect_status("The piece on 11 cannot go to 19, only to 15 or 16.")
    tab.drag(22, 18)
    tab.expect_status("That piece is White's, and Black is to move.")
    tab.click(11)
    expect(tab.locate_square(11)).to_have_class(re.compile("selected"))
    tab.click(11)
    expect(tab.locate_square(11)).not_to_have_class(re.compile("selected"))
    tab.import_text("B:W6,7,14,16,23,32:B1,3")
    tab.click_button("Play on")
    tab.click_button("Start")
    tab.expect_status("Your move")
    tab.play_move(1, 10)
    tab.expect_status("Keep jumping")
    tab.click_button("Hint")
    tab.expect_status("would play 1x10x17")


def test_scrolling_from_a_target_square_makes_no_move(open_tab):
    tab = open_tab("analyse", viewport={"width": 375, "height": 553}, has_touch=True, is_mobile=True)
    tab.expect_status("Black to move")
    tab.locate_square(11).tap()
    cdp_session = tab.page.context.new_cdp_session(tab.page)
    x, y = tab.get_square_center(15)
    for event_type, offset in [("touchStart", 0), ("touchMove", 30), ("touchMove", 90)]:
        cdp_session.send(
            "Input.dispatchTouchEvent", {"type": event_type, "touchPoints": [{"x": x, "y": y - offset}]}
        )
    cdp_session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    tab.page.wait_for_function("() => scrollY > 0")
    expect(tab.locate_square(11)).to_have_class(re.compile("selected"))
    expect(tab.moves).to_have_count(0)


def test_board_status_and_toolbar_fit_every_viewport(open_tab):
    tab = open_tab("play")
    for view in ("Play", "Watch", "Analyse", "Learn"):
        tab.open_view(view)
        expect(tab.status).to_contain_text("move")
        for width, height, min_board_width in [
            (375, 553, 280),
            (667, 331, 224),
            (820, 1100, 760),
            (1366, 650, 500),
        ]:
            tab.page.set_viewport_size({"width": width, "height": height})
            boxes = tab.page.locator(".board, .status, .toolbar button").evaluate_all(
                "(elements) => elements.map((element) => element.getBoundingClientRect().toJSON())"
            )
            assert boxes[0]["width"] >= min_board_width, (view, width)
            assert all(
                box["left"] >= 0 and box["right"] <= width and box["bottom"] <= height for box in boxes
            ), (
                view,
                width,
            )
