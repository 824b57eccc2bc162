"""The player report, the ballot list and worksheets."""

import re

from playwright.sync_api import expect

from crownhead.book.ballot_table import load_ballot_table
from crownhead.pdn import parse_games
from tests.collection.test_reports import BLUNDER, format_game, import_texts
from tests.review.worksheets.test_worksheets import (
    INTERNATIONAL_PDN,
    SHOT_PDN,
    SOLVED_PDN,
    extract_page_texts,
    measure_pages,
)


def test_player_report_reviews_games_and_links_to_them(open_tab, collection):
    import_texts(
        collection,
        format_game("<b>Ann</b>", "Bo", BLUNDER, "0-1"),
        format_game("Cy", "Bo", "11-15 23-19 8-11 27-23", "1-0"),
    )
    tab = open_tab("games")
    tab.click_button("Report on a player")
    tab.page.get_by_role("button", name="<b>Ann</b>").click()
    tab.click_button("Review 1 game")
    tab.page.get_by_role("button", name="3. 12-16?? against Bo").click()
    tab.expect_status("12-16 is a losing move")
    tab.page.go_back()
    expect(tab.page.get_by_role("region", name="Faults")).to_contain_text("Most is lost in the opening")
    tab.click_button("Old Faithful")
    expect(tab.moves).to_have_count(1)
    explorer = tab.page.get_by_role("region", name="Explorer")
    expect(explorer.get_by_role("button", name="23-19: 1 game")).to_be_visible()
    explorer.get_by_label("Player").fill("")
    expect(explorer.get_by_role("button", name="23-19: 2 games")).to_be_visible()


def test_report_and_explorer_link_to_an_omitted_game(open_tab, collection):
    import_texts(
        collection,
        format_game("Ann", "Bo", "11-15", "1-0"),
        format_game("Ann", "Cy", "9-13 22-18 13-18", "1-0"),
    )
    for view, summary in [("analyse", "Left out: 1 game with a fault"), ("games/report", "Left out: 1 game")]:
        tab = open_tab(view)
        if view == "games/report":
            tab.page.get_by_role("button", name="Ann").click()
        tab.page.get_by_text(summary, exact=True).click()
        tab.page.get_by_role("list", name="Games left out").get_by_role("button", name="Cy").click()
        expect(tab.moves).to_have_text(["9-13", "22-18"])


def test_ballot_list_filters_and_marks_only_moves(open_tab):
    ballot = next(row for row in load_ballot_table() if row.name and row.only_moves)
    tab = open_tab("analyse")
    tab.click_button("Openings")
    tab.click_button("Tournament openings, with their values")
    rows = tab.page.get_by_role("list", name="Openings").get_by_role("button")
    expect(rows).to_have_count(174)
    tab.page.get_by_label("Deck").select_option(label="Mail play")
    expect(rows).to_have_count(12)
    tab.page.get_by_label("Deck").select_option(label="All decks")
    tab.page.get_by_label("Find an opening").fill(f"ACF {ballot.number}")
    rows.click()
    expect(tab.page.locator(".opening")).to_contain_text(ballot.name)
    expect(tab.moves.nth(3 + ballot.only_moves[0].ply)).to_contain_text(f"{ballot.only_moves[0].move}!")


def test_page_prints_worksheets_of_puzzles_and_imported_problems(open_tab, collection):
    collection.import_games(
        parse_games(f'{SOLVED_PDN}{SHOT_PDN} * [FEN "B:W21-31:B2-12"] *'), source="Урок 1.pdn"
    )
    tab = open_tab("games")
    tab.click_button("Print puzzles")
    tab.page.get_by_label("Difficulty").select_option("3")
    assert "".join(extract_page_texts(tab.download_file("Save PDF")[1])[:4]).count("difficulty 3") == 24
    tab.page.get_by_label("Show").select_option(label="Урок 1.pdn")
    tab.click_button("Print")
    tab.page.get_by_label("From problem").fill("2")
    name, content = tab.download_file("Save PDF")
    problems, answers = extract_page_texts(content)
    assert name == "Урок 1.pdf" and "2. White to move and win" in problems and "1. White" not in problems
    assert "1... 19-16" in answers and "Crownhead's answer" in answers
    expect(tab.page.get_by_role("dialog")).to_contain_text(
        re.compile("1 answer is .* not proven.*: problem 3")
    )


def test_html_worksheet_paginates_correctly_on_a4_and_letter(browser, cli, tmp_path):
    with browser.new_context() as context:
        page = context.new_page()
        for per_page in (6, 12):
            output_path = tmp_path / f"{per_page}.html"
            options = "--out", output_path, "--per-page", per_page, "--json"
            page_count = cli(
                "games", "sheet", "-", *options, stdin=12 * (SOLVED_PDN + INTERNATIONAL_PDN)
            ).json["pages"]
            page.goto(output_path.as_uri())
            for paper in ("A4", "Letter"):
                diagram_counts = [count for *_, count in measure_pages(page.pdf(format=paper))]
                assert diagram_counts == [per_page] * (24 // per_page) + [0] * (page_count - 24 // per_page)
