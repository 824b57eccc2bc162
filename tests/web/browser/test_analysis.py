"""The Analyse, Review and Learn views, and quizzes and drills."""

import re
import threading

import pytest
from playwright.sync_api import expect

from crownhead import Board
from crownhead.classroom import trace
from crownhead.endgame import Estimate
from crownhead.pdn import parse_games
from tests.web.background_server import TIMEOUT_SECONDS, wait_until

SHOT_FEN = "W:W19,27,31:B5,12,17"
MARKUP = "<img src=x onerror=alert(1)>"
GAMES_PDN = f"""[Event "Club night"] [Black "Zoë"] [White "Second"]
1. 9-13 22-18 2. 13-18 *

[Event "Final"] [Black "{MARKUP}"] [White "Second"] [FEN "B:W19,27,31:B5,12,14"]
1. 14-17 {{{MARKUP}}} 19-16 2. 12x19 27-23 3. 19x26 31x22x13 0-1
"""
PROBLEMS_PDN = f'[Event "A shot"] [FEN "{SHOT_FEN}"] 0-1\n\n[Event "A block"] [FEN "B:W29:B18,25"] 1-0\n'


def test_analysis_runs_until_the_view_changes(open_tab, web_server, monkeypatch):
    tab = open_tab("analyse")
    tab.ignore_errors("status of 400")
    expect(tab.page.get_by_role("group", name="Opening book")).to_contain_text("11-15")
    tab.import_text("B:W33:B1")
    expect(tab.page.get_by_role("dialog")).to_contain_text("square 33 is outside 1-32")
    tab.click_button("Cancel")
    tab.import_text(f' [FEN "{SHOT_FEN}"] ')
    tab.expect_position(SHOT_FEN)
    lines = tab.page.locator(".lines li")
    expect(lines.first).to_contain_text("1… 19-16")
    expect(lines).to_have_count(3)
    expect(tab.page.locator(".arrow")).to_have_count(3)
    expect(tab.page.get_by_role("meter")).to_have_attribute("aria-valuetext", "White wins")

    tab.import_text("B:WK32:BK1,K5")
    tab.page.get_by_role("button", name="5-9 Black wins in 16 moves").dblclick(delay=100)
    expect(tab.page.get_by_role("group", name="Endgame databases")).to_contain_text("Black wins in 15 moves")
    expect(lines.locator(".badge").last).to_have_text("Black wins")
    expect(tab.moves).to_have_text(["5-9"])
    tab.import_text('[FEN "B:WK32:BK1,K5"] 5-9 32-28 9-5 28-32 5-9 32-28 9-5')
    expect(tab.page.get_by_role("group", name="Endgame databases")).to_contain_text("28-32 Draw")
    expect(lines.first).to_contain_text(re.compile("(Draw|0.00).*28-32"))

    monkeypatch.setattr(web_server.service, "analysis_seconds", 3600)
    tab.import_text("b:w21-31:b2-12")
    expect(lines.first).to_contain_text(re.compile(r"1\. \d"))
    assert web_server.service.pool.busy_count == 1
    tab.open_view("Review")
    wait_until(lambda: web_server.service.pool.busy_count == 0)


def test_variations_are_added_promoted_exported_and_saved(open_tab):
    tab = open_tab("analyse")
    tab.import_text("1. 11-15 23-19 {Solid} 2. 8-11")
    tab.click_button("11-15")
    tab.play_move(22, 18)
    expect(tab.page.locator(".variation")).to_have_text("1… 22-18")
    tab.click_button("Make this the main line")
    expect(tab.page.locator(".variation")).to_contain_text("1… 23-19")
    tab.page.reload()
    tab.expect_status("must jump")
    tab.click_button("Export")
    pdn_input = tab.page.get_by_role("textbox", name="PDN")
    expect(pdn_input).to_have_value(re.compile(r"1\. 11-15 22-18 \( ?1\.\.\. 23-19 \{Solid\} 2\. 8-11 ?\)"))
    tab.click_button("Done")
    tab.page.get_by_role("button", name="Delete this move").dblclick(delay=100)
    expect(tab.moves).to_have_text(["11-15", "23-19", "8-11"])
    tab.click_button("Undo")
    expect(tab.moves).to_have_count(4)


def test_editor_position_can_be_analysed_and_played(open_tab):
    tab = open_tab("analyse")
    tab.ignore_errors("status of 400")
    tab.expect_status("Black to move")
    tab.click_button("Set up")
    tab.click_button("Clear")
    tab.click(30, 5, 5)
    tab.page.get_by_role("radio", name="White king").check()
    tab.click(20)
    tab.click_button("Analyse")
    expect(tab.page.locator(".problem")).to_contain_text("The man on 30 is on the row where it is crowned")
    tab.drag(30, 10)
    tab.click_button("Analyse")
    tab.expect_status("Black to move")
    tab.click_button("Play on")
    tab.click_button("Start")
    tab.expect_status("Your move")
    tab.expect_position("B:WK20:B10")


def test_uploaded_game_is_reviewed_and_its_mistake_retried(open_tab):
    tab = open_tab("review")
    tab.upload("club.pdn", GAMES_PDN.encode("cp1252"))
    games = tab.page.get_by_role("list", name="Games").locator(".game")
    expect(games).to_contain_text(["Zoë", MARKUP])
    expect(tab.page.locator(".report")).to_contain_text("2 games added. A fault in game 1, line 2: ")
    tab.page.get_by_label("Search the games").fill("final")
    expect(games).to_have_count(1)
    games.click()
    tab.page.get_by_role("button", name="Black, Losing: 1").click()
    tab.expect_status("14-17 is a losing move")
    expect(tab.page.locator(".graph circle")).to_have_count(1)
    expect(tab.page.locator(".comment")).to_have_text(MARKUP)
    expect(tab.page.locator(".player.bottom")).to_contain_text(MARKUP)
    assert tab.page.locator("main img").count() == 0
    best_route = re.search(r"Best was (\d+)-(\d+)", tab.status.inner_text()).groups()

    tab.click_button("Retry mistakes")
    tab.expect_status("Find a better move for Black")
    tab.play_move(14, 17)
    tab.expect_status("That is what was played")
    tab.play_move(12, 16)
    tab.expect_status("12-16 is not good enough")
    tab.expect_position("B:W19,27,31:B5,12,14")
    tab.play_move(*best_route)
    tab.expect_status("Yes!")
    tab.click_button("Back to the review")
    verdicts = tab.page.locator(".summary table").inner_text()
    tab.click_button("Look deeper")
    expect(tab.page.get_by_role("button", name="Look deeper")).to_be_enabled()
    assert tab.page.locator(".summary table").inner_text() == verdicts
    tab.page.reload()
    tab.click_button("Retry mistakes")
    expect(tab.page.get_by_text("1 solved")).to_be_visible()


def test_imported_problems_become_a_quiz_against_the_engine(open_tab):
    tab = open_tab("review")
    tab.upload("problems.pdn", PROBLEMS_PDN.encode())
    tab.click_button("Quiz me on 2 problems")
    expect(tab.page.get_by_text("White to move, and win.")).to_be_visible()
    tab.play_move(31, 26)
    tab.expect_status("31-26 lets the win slip")
    tab.click_button("Take back")
    tab.expect_status("Your move")
    tab.play_move(19, 16)
    expect(tab.moves).to_have_count(2)
    tab.page.reload()
    expect(tab.moves).to_have_count(2)
    for route in [(27, 23), (31, 13), (13, 6)]:
        tab.play_move(*route)
    tab.expect_status("Solved!")
    tab.click_button("Next")
    tab.expect_position("B:W29:B18,25")
    tab.play_move(18, 22)
    tab.expect_status("Solved! Black wins")
    tab.open_view("Games")
    tab.click_button("Quiz me on 2 problems")
    expect(tab.page.get_by_text("2 solved")).to_be_visible()
    tab.click_button("Restart")
    tab.click_button("Answer")
    tab.expect_status("The line goes 18-22")
    tab.wait_until_saved()
    other_tab = open_tab("review/quiz")
    other_tab.click_button("Previous problem")
    other_tab.expect_status("Solved!")
    other_tab.wait_until_saved()
    tab.focus()
    expect(tab.page.get_by_text("Problem 1 of 2")).to_be_visible()
    tab.open_view("Train")
    expect(tab.page.get_by_role("list", name="Quizzes")).to_contain_text("2 of 2 solved")


def test_file_of_problems_is_checked_in_one_list(open_tab, collection):
    solutions = [
        "0-1 1... 19-16 2. 12x19 27-23 3. 19x26 31x13 4. 5-9 13x6",
        "0-1 1... 31-26",
        "0-1 1... 19-10",
        "1-0 ",
    ]
    pdn_text = "".join(f'[Result "{text[:3]}"] [FEN "{SHOT_FEN}"] {text[4:]} *\n' for text in solutions)
    collection.import_games(parse_games(pdn_text), source="club.pdn")
    tab = open_tab("games")
    tab.page.get_by_label("Show").select_option("club.pdn")
    tab.click_button("Check solutions")
    rows = tab.page.get_by_role("list", name="Verdicts").get_by_role("listitem")
    expect(rows.locator(".badge")).to_have_text(["Sound", "Doubtful", "Fails", "Fails"])
    expect(rows).to_contain_text(["1… 19-16", "1… 31-26", "19-10 is illegal", "White wins"])
    expect(tab.page.get_by_text("4 of 4 checked · Fails: 2 · Doubtful: 1 · Sound: 1")).to_be_visible()
    rows.locator(".move").first.click()
    tab.expect_position("B:W16,27,31:B5,12,17")


def test_learn_traces_the_current_position(open_tab):
    tab = open_tab("analyse")
    tree = trace(Board(SHOT_FEN), 3)
    tab.import_text(SHOT_FEN)
    tab.expect_position(SHOT_FEN)
    tab.open_view("Learn")
    tab.page.get_by_label("Scored by").select_option("Material")
    tab.expect_status("MAX has 5 moves to try")
    tab.click_button("Step forward")
    tab.expect_position(tree.nodes[1].fen)
    tab.click_button("Next cut")
    tab.expect_status("Cut!")
    expect(tab.page.locator(".tile.cut").first).to_be_visible()
    tab.click_button("Go to the end")
    tab.expect_status(f"MAX plays {tree.best_path[0]}")
    node_count_label = tab.page.locator(".tally")
    expect(node_count_label).to_contain_text(f"{tree.visited} positions visited")
    tab.page.get_by_label("Minimax").check()
    tab.expect_status("MAX has 5 moves to try")
    tab.page.keyboard.press("ArrowRight")
    tab.expect_position(tree.nodes[1].fen)
    tab.click_button("Go to the end")
    expect(node_count_label).to_contain_text(f"{tree.visited + tree.pruned} positions visited.")


def test_paste_preserves_labels_move_numbers_and_comment_order(open_tab):
    tab = open_tab("analyse")
    tab.import_text("FEN: W:W29,21:B1")
    tab.expect_position("W:W29,21:B1")
    tab.import_text(
        "Black: Tinsley\nFEN: B:W21,22,30:B5,9,10\n23. 10-14 (23. 9-13) {Then} 30-26 (22-18) {Last} *"
    )
    expect(tab.page.locator(".variation")).to_have_text(["23. 9-13", "23… 22-18"])
    tab.page.reload()
    tab.click_button("Export")
    expected_pattern = (
        r"\"Tinsley\".*23\. 10-14 \(23\. 9-13\) \{Then\} 23\.\.\. 30-26 \(23\.\.\. 22-18\) \{Last\}"
    )
    expect(tab.page.get_by_role("textbox", name="PDN")).to_have_value(re.compile(expected_pattern, re.DOTALL))


def test_annotations_and_tags_are_edited_undone_exported_and_printed(open_tab, collection):
    tab = open_tab("analyse")
    tab.play_move(11, 15)
    tab.page.get_by_label("Comment on 1. 11-15").press_sequentially("Old {one}")
    tab.click_button("! good")
    tab.click_button("Edit the tags")
    tab.page.get_by_role("textbox", name="Black", exact=True).fill('A "B"')
    tab.click_button("Save")
    for _ in range(3):
        tab.click_button("Undo")
    expect(tab.page.locator(".moves")).to_have_text("111-15")
    for _ in range(3):
        tab.page.keyboard.press("Control+y")
    tab.wait_until_saved()
    game = collection.game(1)
    (node,) = game.root.variations
    assert (game.tags["Black"], node.mark, node.comment) == ('A "B"', "!", "Old (one)")

    tab.click_button("Export")
    assert tab.download_file("SVG diagram")[1].decode() == Board(node.board().fen()).svg(
        size=640, flipped=True
    )
    assert tab.download_file("PNG diagram")[1].startswith(b"\x89PNG")
    tab.page.evaluate("window.print = () => (window.printed = true); null")
    tab.click_button("Print")
    tab.page.wait_for_function("() => window.printed")
    tab.page.emulate_media(media="print")
    expect(tab.page.locator("#paper .text")).to_have_text("1. 11-15!Old (one)")
    expect(tab.page.locator("#paper img")).to_be_visible()
    expect(tab.page.locator("main")).to_be_hidden()


def test_analyse_keeps_the_variant_result_and_current_node_consistent(open_tab):
    tab = open_tab("analyse")
    variant = tab.page.locator(".variant")
    tab.import_text('[Variant "no-kings"] [FEN "B:W32:B1"] 1-5')
    expect(variant).to_have_text("No kings")
    tab.click_button("New")
    tab.expect_position(Board(variant="no-kings"))
    expect(variant).to_have_text("No kings")

    tab.import_text('[Result "1-0"] [FEN "B:W19,23:B11"] 1. 11-16 (11-15 19x10) *', "english")
    tab.click_button("19x10")
    tab.expect_status("White wins")
    tab.click_button("Make this the main line")
    assert '[Result "0-1"]' in tab.export_pdn()

    tab.import_text("1. 11-15 23-19 2. 8-11 (2. 8-11 {x} 22-18 3. 15x22 25x18) 22-17")
    tab.click_button("25x18")
    tab.page.reload()
    expect(tab.page.locator(".moves [aria-current]")).to_have_text("25x18")
    expect(tab.moves).to_have_count(8)


def test_explorer_shows_move_statistics_and_opens_games(open_tab):
    tab = open_tab("analyse")
    tab.import_text(
        '[Event "One"] 11-15 23-19 8-11 22-17 4-8 1-0 [Event "Two"] 11-15 22-17 8-11 23-19 9-13 0-1'
    )
    tab.click_button("Openings")
    tab.page.get_by_label("Find an opening").fill("old fourteenth")
    tab.click_button("Open")
    expect(tab.page.locator(".opening")).to_contain_text("Old Fourteenth")
    tab.click_button("Step back")
    explorer = tab.page.get_by_role("region", name="Explorer")
    expect(
        explorer.get_by_role("button", name="9-13: 1 game, Black won 0, 0 drawn, White won 1")
    ).to_be_visible()
    explorer.get_by_role("button", name="Two").click()
    expect(tab.page.locator(".moves [aria-current]")).to_have_text("23-19")
    expect(tab.moves.last).to_have_text("9-13")


def test_drill_repeats_a_missed_line(open_tab):
    tab = open_tab("analyse")
    tab.import_text("1. 11-15 (1. 9-14) (1. 10-14) *")
    tab.click_button("Drill")
    tab.click_button("Start")
    tab.expect_status("Your move")
    for route, expected_status in [((12, 16), "Not 12-16: the move is 11-15"), ((11, 15), "come back soon")]:
        tab.play_move(*route)
        tab.expect_status(expected_status)
    for route in [(9, 14), (11, 15), (10, 14)]:
        tab.click_button("Next line")
        tab.expect_status("Your move")
        tab.play_move(*route)
        tab.expect_status("Right")
        expect(tab.page.get_by_text("The line that was next")).to_have_count(0)
    expect(tab.page.get_by_text("3 lines: none is due")).to_be_visible()
    tab.open_view("Train")
    expect(tab.page.get_by_role("list", name="Repertoires").locator(".game")).to_have_count(1)


def test_drill_accepts_alternatives_skips_marked_mistakes_and_shows_due_lines(open_tab):
    tab = open_tab("analyse")
    tab.import_text("1. 11-15 23-19 (1... 24-19? {a trap}) (1... 22-18) *")
    tab.click_button("Drill")
    tab.page.get_by_role("radio", name="White").check()
    tab.click_button("Start")
    tab.expect_status("Your move")
    tab.play_move(22, 18)
    tab.expect_status("Right")
    expect(tab.page.get_by_text("2 lines: 1 due")).to_be_visible()
    tab.click_button("Next line")
    tab.expect_status("Your move")
    tab.play_move(24, 19)
    tab.expect_status("Not 24-19: the move is 23-19")
    for view, name in [("Train", "Repertoires"), ("Games", "Games")]:
        tab.open_view(view)
        expect(tab.page.get_by_role("list", name=name)).to_contain_text("1 of 2 due")


def test_quiz_warns_of_mistakes_gives_no_credit_after_hints_and_checks_the_solution(open_tab):
    tab = open_tab("review")
    tab.upload("problems.pdn", PROBLEMS_PDN.replace(" 0-1", " 1... 19-15 0-1").encode())
    tab.click_button("Quiz me on 2 problems")
    tab.expect_status("Your move")
    tab.play_move(31, 26)
    tab.click_button("Play on")
    expect(tab.moves).to_have_count(2)
    tab.click_button("Go to the start")
    tab.expect_status("Your move")
    tab.play_move(27, 24)
    tab.expect_status("Take it back, or play on")
    tab.click_button("Take back")
    tab.click_button("Hint")
    tab.expect_status("Move the piece on 19.")
    expect(tab.page.locator(".findings")).to_be_hidden()
    winning_routes = [(19, 16), (27, 23), (31, 13), (13, 6)]
    for route in winning_routes:
        tab.play_move(*route)
    tab.expect_status("solve it without help")
    expect(tab.page.get_by_text("0 solved")).to_be_visible()
    expect(tab.page.locator(".findings")).to_contain_text("fail")
    tab.click_button("Restart")
    for route in winning_routes:
        tab.play_move(*route)
    tab.expect_status("Solved!")
    tab.open_view("Games")
    expect(tab.page.get_by_role("list", name="Games")).to_contain_text("Solved")


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("1... 18-14 2. 10x17 26-21 3. 17x26 30x7", "2... 26-21 is illegal"),
        ("1... 18-14 2. 10x17 26-22 3. 17x26 30x7 (", "the imported file had an error in this game"),
    ],
)
def test_quiz_answer_reports_parse_errors_of_the_solution(open_tab, collection, moves, expected):
    collection.import_games(
        parse_games(f'[Result "0-1"] [FEN "W:W30,26,18:B19,11,10"] {moves}'), source="a.pdn"
    )
    tab = open_tab("train")
    tab.page.get_by_role("list", name="Quizzes").get_by_role("button").click()
    expect(tab.page).to_have_url(re.compile("quiz$"))
    tab.expect_status("White to move, and win.Your move")
    tab.click_button("Answer")
    expect(tab.page.locator(".findings")).to_contain_text(expected)
    expect(tab.page.locator(".findings")).not_to_contain_text("is sound")


def test_drill_counts_analyse_as_a_miss(open_tab):
    tab = open_tab("analyse")
    tab.import_text("1. 11-15 23-19 *")
    tab.click_button("Drill")
    tab.click_button("Start")
    tab.expect_status("Your move")
    with tab.page.expect_request(re.compile("collection/drill")) as request:
        tab.page.get_by_role("button", name="Analyse").click()
    assert request.value.post_data_json["missed"] is True


def test_review_shows_variation_errors_disputed_verdicts_and_imposed_moves(open_tab):
    tab = open_tab("review")
    tab.upload("book.pdn", b"1. 11-15 23-19 2. 8-11 22-17 3. 4-8 (3. 12-16 19x12 =) 17-13 *")
    tab.page.get_by_role("group", name="Mistakes in variations").get_by_role("button").click()
    tab.expect_status("12-16 is a losing move")
    tab.page.get_by_role("group", name="Disputed results").get_by_role("button").click()
    tab.expect_status("White wins, where the text has a draw")
    tab.moves.first.click()
    tab.expect_status("11-15 is part of a set opening")


def test_classic_endgame_is_defended_and_evaluated_by_the_tablebase(open_tab):
    tab = open_tab("train")
    tab.page.get_by_role("button", name="First Position").click()
    tab.expect_status("White to move, and win.")
    tab.play_move(20, 16)
    tab.expect_status("20-16 loses")
    tab.click_button("Take back")
    tab.play_move(15, 19)
    expect(tab.moves).to_have_text(["15-19", "28-32"])


def test_page_starts_a_tablebase_build_and_shows_progress(open_tab, web_server, monkeypatch):
    """The generator has its own tests. Here a stub blocks at 50%, so that the progress can be checked."""
    build_gate = threading.Event()
    built_piece_counts = []

    def build_tablebase(pieces, *, progress, **_):
        progress(1, 2)
        assert build_gate.wait(TIMEOUT_SECONDS)
        built_piece_counts.append(pieces)

    def estimate_build(pieces, **_):
        return Estimate(0 if pieces in built_piece_counts else 2, 600, 3_000_000, 10**9)

    monkeypatch.setattr(web_server.service.endgames, "build", build_tablebase)
    monkeypatch.setattr(web_server.service.endgames, "estimate", estimate_build)
    tab = open_tab("analyse")
    tab.import_text("B:W21-24:B1-4")
    expect(tab.page.locator(".building p")).to_have_text("Larger endgame databases would give a proof.")
    tab.click_button("Build databases")
    dialog = tab.page.get_by_role("dialog")
    expect(dialog).to_contain_text("about 10 minutes, 3 MB of disk and up to 1.0 GB of memory")
    tab.click_button("Build 8 pieces, up to 4 a side")
    expect(dialog).to_contain_text("8 pieces: 50%")
    build_gate.set()
    expect(dialog).to_contain_text("and those of 8 pieces, up to 4 a side.")
