"""`games sheet`. The PDFs are read back with PDFium."""

import html
import re

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead import Board, messages
from crownhead.pdn import Game
from crownhead.puzzles import shipped_puzzles
from crownhead.review.worksheets import layout
from crownhead.review.worksheets.entries import create_entry
from crownhead.review.worksheets.rendering import render_worksheet

SHOT_PDN = '[FEN "W:W19,27,31:B5,12,17"]'
SOLVED_PDN = (
    f'[Result "0-1"] {SHOT_PDN} 1... 19-16! {{A [%clk 0:01:00] pitch}} (1... 27-23 17-22) 2. 12x19 27-23 *\n'
)
INTERNATIONAL_PDN = (
    '[Event "Чемпионат мира по международным шашкам"] [White "Шварцман"] [Black "Георгиев"] '
    '[GameType "20"] [Result "2-0"] [FEN "W:W28,K46,50:BK1,5,19"] 1. 28-22 *\n'
)
POINTS_PER_MILLIMETRE = 72 / 25.4
MIN_MARGIN = 10 * POINTS_PER_MILLIMETRE  # exceeds a printer's unprintable border


@pytest.fixture
def run_sheet(cli, tmp_path):
    def run_command(problems, *options, out="sheet.pdf"):
        (file := tmp_path / "week 1.pdn").write_text(problems, encoding="utf-8")
        return cli("games", "sheet", file, "--out", tmp_path / out, "--workers", 1, *options)

    return run_command


def extract_page_texts(pdf):
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.get_textpage().get_text_bounded().replace("\r", "") for page in document]


def measure_pages(pdf):
    """Assert that all objects are within the margins, and return each page's size in mm and diagram count."""
    measurements = []
    with pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            width, height = page.get_size()
            boxes = [page_object.get_bounds() for page_object in page.get_objects()]
            for left, bottom, right, top in boxes:
                assert min(left, bottom, width - right, height - top) > MIN_MARGIN
            diagram_count = sum(top - bottom > 40 * POINTS_PER_MILLIMETRE for _, bottom, _, top in boxes)
            measurements.append(
                (round(width / POINTS_PER_MILLIMETRE), round(height / POINTS_PER_MILLIMETRE), diagram_count)
            )
    return measurements


@pytest.mark.slow
@pytest.mark.parametrize("per_page", [6, 12])
@pytest.mark.parametrize(("paper", "size"), [("A4", (210, 297)), ("letter", (216, 279))])
def test_diagrams_are_within_page_margins(run_sheet, tmp_path, per_page, paper, size):
    report = run_sheet(
        12 * (SOLVED_PDN + INTERNATIONAL_PDN), "--per-page", per_page, "--paper", paper, "--json"
    ).json
    pages = measure_pages(tmp_path / "sheet.pdf")
    assert pages == [(*size, per_page)] * (24 // per_page) + [(*size, 0)] * 3
    assert (report["problems"], report["pages"]) == (24, len(pages))


def test_answers_are_on_separate_pages(run_sheet, tmp_path):
    run_sheet(f'[Event "Zoë — Шварцман 王"] [Grade "2"] [Themes "two for one"] {SOLVED_PDN}')
    problems, answers = extract_page_texts(tmp_path / "sheet.pdf")
    assert "1. White to move and win" in problems and "Zoë — Шварцман Wang, difficulty 2" in problems
    assert "19-16" not in problems and "two for one" not in problems
    assert answers.splitlines()[2:6] == [
        "1... 19-16! 2. 12x19 27-23",
        "At 1... 19-16: A pitch",
        "Or 1... 27-23 2. 17-22",
        "Themes: two for one",
    ]
    assert run_sheet(SOLVED_PDN, "--no-answers", "--overwrite", "--json").json["pages"] == 1


@pytest.mark.parametrize(
    ("result", "task"),
    [
        ("1-0", "White to move, Black wins"),
        ("1/2-1/2", "White to move and draw"),
        ("*", "White&#39;s best move?"),
    ],
)
def test_task_text_follows_result(run_sheet, tmp_path, result, task):
    run_sheet(SOLVED_PDN.replace("0-1", result, 1), out="sheet.html")
    assert f"<figcaption>1. {task}" in (tmp_path / "sheet.html").read_text(encoding="utf-8")


def test_engine_supplies_missing_answer_and_corrects_impossible_task(run_sheet, tmp_path):
    run_sheet(f'{SHOT_PDN} *\n{INTERNATIONAL_PDN}[Result "1-0"] {SHOT_PDN} *', "--nodes", 20_000)
    problems, answers = extract_page_texts(tmp_path / "sheet.pdf")
    assert re.findall(r"[0-9]\. (\D+win)", problems) == ["White to move and win"] * 3
    assert answers.count("1... 19-16 2. 12x19 27-23") == answers.count("Crownhead's answer (proven)") == 2
    assert answers.count("The file's result, Black wins, is wrong") == 1


def test_problems_are_selected_by_grade_and_range(run_sheet, tmp_path):
    problems = "".join(f'[Event "No {index}"] [Grade "{index % 3}"] {SOLVED_PDN}' for index in range(12))
    run = run_sheet(f"1. 11-15 * {problems}", "--grade", 1, "--grade", 2, "--skip", 2, "--count", 3)
    assert "1 game left out" in run.err
    problem_page, answer_page = extract_page_texts(tmp_path / "sheet.pdf")
    assert re.findall("No ([0-9]+)", problem_page) == ["4", "5", "7"]
    for page in (problem_page, answer_page):
        assert re.findall(r"([0-9]+)\. White to", page) == ["3", "4", "5"]


def test_problem_page_labels_every_square_and_has_lines_for_a_name_and_each_answer(run_sheet, tmp_path):
    run_sheet(2 * INTERNATIONAL_PDN, out="sheet.html")
    page = (tmp_path / "sheet.html").read_text(encoding="utf-8")
    labels = re.findall(r'<text [^>]*fill="(#\w+)"[^>]*>([0-9]+)<', page)[:50]
    assert [int(name) for _, name in labels] == [*range(1, 51)]
    assert [int(name) for color, name in labels if color == "#ffffff"] == [1, 5, 19]  # on the black pieces
    assert (page.count("Name:"), page.count("<hr>")) == (1, 2)
    run_sheet(2 * INTERNATIONAL_PDN)
    assert ["Name:" in text for text in extract_page_texts(tmp_path / "sheet.pdf")] == [True, False]
    with pypdfium2.PdfDocument(tmp_path / "sheet.pdf") as document:
        boxes = [page_object.get_bounds() for page_object in document[0].get_objects()]
    assert sum(top - bottom < 2 and right - left > 100 for left, bottom, right, top in boxes) == 3


def test_unproven_answers_are_reported_by_number(run_sheet):
    problems = (
        f'{SOLVED_PDN}{SHOT_PDN} *\n[FEN "B:W21-31:B2-12"] *',
        "--nodes",
        20_000,
        "--skip",
        1,
        "--overwrite",
    )
    assert "warning: 1 answer not proven: 3" in run_sheet(*problems).err
    assert run_sheet(*problems, "--no-answers", "--json").json["unproven"] == []


def test_shipped_puzzles_are_default_input(cli, tmp_path):
    command = "games", "sheet", "--out", tmp_path / "sheet.pdf", "--variant"
    assert "no puzzles for" in cli(*command, "no-kings").err
    assert cli(*command, "russian", "--grade", 2, "--skip", 1, "--json").json["problems"] == 24
    pages = extract_page_texts(tmp_path / "sheet.pdf")
    second_puzzle = [puzzle for puzzle in shipped_puzzles("russian") if puzzle.grade == 2][1]
    assert pages[0].count("difficulty 2") == 6 and f"2. {second_puzzle.game.tags['Task']}" in pages[0]
    assert str(second_puzzle.solution[0]) in pages[4].splitlines()[2]


def test_long_answer_spans_pages_without_truncation(run_sheet, tmp_path):
    run_sheet(SOLVED_PDN.replace("pitch", "WWWWWWW " * 900))
    assert "".join(extract_page_texts(tmp_path / "sheet.pdf")).count("WWWWWWW") == 900
    assert len(measure_pages(tmp_path / "sheet.pdf")) == 3


@settings(max_examples=15)
@given(st.text(st.characters() | st.sampled_from("<>&\"'()\\W\ud800"), max_size=300))
def test_arbitrary_tag_values_are_escaped_and_within_margins(name):
    board = Board("W:W19,27,31:B5,12,17")
    board.push("19-16")
    game = Game.from_board(board, dict.fromkeys(["Event", "Black", "Themes"], f"<script>{name}"))
    worksheet = layout.paginate_entries([create_entry(game)], f"</title>{name}", layout.GRIDS[12])
    page = render_worksheet(worksheet, "html", None).decode()
    assert "<script" not in page and page.count("</title>") == 1 and "<script>" in html.unescape(page)
    assert len(measure_pages(render_worksheet(worksheet, "pdf", None))) == 2


@pytest.mark.parametrize(
    ("problems", "options", "expected_message"),
    [
        ("1. 11-15 *", "", "holds no problems"),
        (SOLVED_PDN, "--per-page 9", "6 or 12"),
        (SOLVED_PDN, "--paper a5", "a4 or letter"),
        (SOLVED_PDN, "--skip 1", "leaves nothing of 1 problem"),
        (SOLVED_PDN, "--grade 3", "has the grade 3"),
        (SOLVED_PDN, "--out sheet.doc", "must end in .pdf or .html"),
        pytest.param(SOLVED_PDN * 2001, "", "at most 2,000", id="too many"),
    ],
)
def test_sheet_command_rejects_invalid_input(run_sheet, tmp_path, problems, options, expected_message):
    run = run_sheet(problems, *options.split())
    assert run.status == 2 and expected_message in run.err
    assert [file.name for file in tmp_path.iterdir()] == ["week 1.pdn"]


def test_sheet_command_requires_overwrite_option(run_sheet, tmp_path):
    (tmp_path / "sheet.pdf").write_text("mine")
    assert "--overwrite" in run_sheet(SOLVED_PDN).err and (tmp_path / "sheet.pdf").read_text() == "mine"


@pytest.mark.parametrize("output_format", ["pdf", "html"])
def test_sheet_translates_every_sentence(run_sheet, tmp_path, monkeypatch, output_format):
    english = messages.load_catalogue("en")
    # Each word outside a placeholder is replaced, so any Latin word that remains is untranslated.
    cyrillic = {
        key: re.sub(r"(\{\w+\})|[A-Za-z']+", lambda match: match[1] or "ход", template)
        for key, template in english.items()
    }
    monkeypatch.setattr(messages, "load_catalogue", {"en": english, "ru": cyrillic}.get)
    tags = '[Grade "2"] [Event "Puzzle"] [Source "Crownhead self-play"] [Themes "two for one, quiet move"]'
    problems = f"{tags} {SOLVED_PDN.replace('pitch', '')}\n{SHOT_PDN} 1... 19-10 *\n"
    path = tmp_path / f"sheet.{output_format}"
    run_sheet(problems, "--language", "ru", "--title", "1", out=path.name)
    if output_format == "pdf":
        text = " ".join(extract_page_texts(path.read_bytes()))
    else:
        page = path.read_text(encoding="utf-8")
        assert '<html lang="ru">' in page
        text = html.unescape(re.sub(r"(?s)<(style|svg).*?</\1>|<[^>]*>", " ", page))
    assert "19-10 ход ход" in text
    # The file's comments are printed as stored: "A", and "Not read:", which retains the illegal move.
    assert set(re.findall("[A-Za-z]+", text)) == {"A", "Not", "read", "x"}
