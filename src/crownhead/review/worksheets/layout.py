"""Pagination of a worksheet. HTML and PDF share this layout, which fits both A4 and Letter paper."""

import itertools
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from crownhead.errors import InvalidArgumentError
from crownhead.messages import (
    Language,
    create_message,
    describe_variant,
    translate_text,
)
from crownhead.review.worksheets.entries import Entry
from crownhead.rules.board import get_board_rules
from crownhead.text import replace_control_characters, sanitize_line

MAX_PROBLEMS = 2000
# Lengths are in millimetres, and font sizes in points.
PAPER_SIZES = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
HEADER_HEIGHT = 10.0
BODY_HEIGHT = 234.0
FOOTER_HEIGHT = 6.0
NAME_WIDTH = 64.0  # of the line for the solver's name, in the header
ANSWER_LINE_MARGIN = 2.5  # between the line for an answer and the bottom of its cell
CONTENT_WIDTH = 184.0
CONTENT_HEIGHT = HEADER_HEIGHT + BODY_HEIGHT + FOOTER_HEIGHT
LINE_HEIGHT = 4.5
INDENT_WIDTH = 5.0
TITLE_FONT_SIZE = 14
ANSWER_FONT_SIZE = 10
SMALL_FONT_SIZE = 8
_LINES_PER_PAGE = int(BODY_HEIGHT // LINE_HEIGHT)
# These character counts fit the widest of the common browser fonts.
_CHARS_PER_LINE = 92
_CHARS_PER_BOLD_LINE = 74
_CHARS_PER_INDENT = 3
_MAX_DEPTH = 6
_SPACE_AFTER_MOVE_NUMBER_PATTERN = re.compile(r"(?<=[0-9]\.) (?=\w)|(?<=[0-9]\.\.\.) ")
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


class Grid(NamedTuple):
    """The diagram grid. Each cell holds a task, a diagram, a title and a line for the answer."""

    column_count: int
    row_count: int
    diagram_size: float
    caption_height: float
    font_size: float

    @property
    def cell_width(self) -> float:
        return CONTENT_WIDTH / self.column_count

    @property
    def answer_line_width(self) -> float:
        return self.cell_width - 8

    @property
    def cell_height(self) -> float:
        return BODY_HEIGHT / self.row_count


GRIDS = {6: Grid(2, 3, 58.0, 5.5, 11), 12: Grid(3, 4, 42.0, 4.2, 8.5)}


class TextLine(NamedTuple):
    text: str
    depth: int = 0
    is_heading: bool = False


class Figure(NamedTuple):
    entry: Entry
    heading: str
    caption: str


@dataclass(frozen=True)
class Page:
    """A problem page has `figures`, and an answer page has `lines`."""

    title: str
    footer: str
    figures: Sequence[Figure] = ()
    lines: Sequence[TextLine] = ()
    name_label: str = ""
    """The label of the line for the solver's name, which only a problem page has."""


@dataclass(frozen=True)
class Worksheet:
    title: str
    grid: Grid
    pages: Sequence[Page]
    language: Language
    unproven_numbers: Sequence[int]
    """The numbers of the problems whose printed answer is an estimate by the engine."""


def get_grid(per_page: int) -> Grid:
    if per_page not in GRIDS:
        raise InvalidArgumentError(f"the number of diagrams per page must be 6 or 12, got {per_page}")
    return GRIDS[per_page]


def paginate_entries(
    entries: Sequence[Entry],
    title: str,
    grid: Grid,
    *,
    first_number: int = 1,
    include_answers: bool = True,
    language: Language = "en",
) -> Worksheet:
    def translate(text: str) -> str:
        return translate_text(text, language)

    title = _normalize_text(translate(title))
    variant_titles = [translate(describe_variant(get_board_rules(entry.board).title)) for entry in entries]
    # A single variant is named in the footer, and mixed variants in the captions.
    has_mixed_variants = len(set(variant_titles)) > 1
    figures = []
    for number, (entry, variant_title) in enumerate(zip(entries, variant_titles, strict=True), first_number):
        answer = tuple(paragraph._replace(text=translate(paragraph.text)) for paragraph in entry.answer)
        translated_entry = replace(entry, title=translate(entry.title), answer=answer)
        caption = _join_fields(variant_title if has_mixed_variants else "", translated_entry.title)
        figures.append(Figure(translated_entry, f"{number}. {translate(entry.task)}", caption))
    legend = translate(create_message("sheet.legend"))
    footer = _join_fields(*(() if has_mixed_variants else variant_titles[:1]), legend)
    footer = footer[0].upper() + footer[1:]
    batches = itertools.batched(figures, grid.column_count * grid.row_count, strict=False)
    name_label = translate(create_message("sheet.name"))
    pages = [Page(title, footer, batch, name_label=name_label) for batch in batches]
    if include_answers:
        answers_title = translate(create_message("sheet.answers", title=title))
        pages += [Page(answers_title, "", lines=lines) for lines in _paginate_answers(figures)]
    unproven_numbers = [
        number for number, entry in enumerate(entries, first_number) if include_answers and entry.is_unproven
    ]
    return Worksheet(title, grid, pages, language, unproven_numbers)


def _paginate_answers(figures: Sequence[Figure]) -> Iterator[list[TextLine]]:
    """Yield the lines of each answer page. An answer is split only if it is longer than a page."""
    page_lines: list[TextLine] = []
    for figure in figures:
        answer_lines = list(_wrap_answer(figure))
        if page_lines and len(page_lines) + 1 + len(answer_lines) > _LINES_PER_PAGE:
            yield page_lines
            page_lines = []
        if page_lines:
            page_lines.append(TextLine(""))
        page_lines += answer_lines
        while len(page_lines) > _LINES_PER_PAGE:
            yield page_lines[:_LINES_PER_PAGE]
            page_lines = page_lines[_LINES_PER_PAGE:]
    yield page_lines


def _wrap_answer(figure: Figure) -> Iterator[TextLine]:
    """Yield the wrapped lines of an answer, without a line break between a move number and its move."""
    heading = TextLine(_join_fields(figure.heading, figure.entry.title, figure.entry.source), is_heading=True)
    paragraphs = (TextLine(text, 1 + min(depth, _MAX_DEPTH)) for depth, text in figure.entry.answer)
    for line in itertools.chain([heading], paragraphs):
        width = _CHARS_PER_BOLD_LINE if line.is_heading else _CHARS_PER_LINE - _CHARS_PER_INDENT * line.depth
        text = _SPACE_AFTER_MOVE_NUMBER_PATTERN.sub(_NO_BREAK_SPACE, _normalize_text(line.text))
        for wrapped_text in textwrap.wrap(text, width, break_on_hyphens=False):
            yield line._replace(text=wrapped_text.replace(_NO_BREAK_SPACE, " "))


def _join_fields(*fields: str) -> str:
    return _normalize_text(" · ".join(filter(None, fields)))


def _normalize_text(text: str) -> str:
    """Return `text` as one line in NFC, because the PDF renderer does not position combining accents."""
    return unicodedata.normalize("NFC", replace_control_characters(sanitize_line(text)))
