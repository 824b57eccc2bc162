"""A tour of the page's views in any locale, which collects untranslated text and overflowing elements."""

import re

from playwright.sync_api import expect

from crownhead.formats.pdn.opening_names import NAMES_BY_MOVES

PSEUDO_LOCALE = "en-XA"
PHONE_VIEWPORT = {"width": 360, "height": 740}
# The tags are Greek, so that every ASCII word on the page comes from the product.
TOUR_PDN = """[Black "Άννα"] [White "Νίκος"] [Event "Αθήνα"] [Date "1997.08.??"]
1. 11-15 23-19 2. 8-11 22-17 3. 12-16 19x12 0-1
[Event "Πρόβλημα"] [Result "0-1"] [FEN "W:W19,27,31:B5,12,17"] *
"""
FINAL_MOVE_FEN = "B:W18:B14"

# Names of formats, PDN tags and languages, and the words that `Intl` supplies for lists, dates and units.
UNTRANSLATED_WORDS = re.compile(
    r"Crownhead|FEN|PDN|ACF|Annotator|English|Nederlands|Português|Français|and|or|[kMG]B|[AP]M"
    r"|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
)
OPENING_NAME_PATTERN = re.compile(
    "|".join(map(re.escape, sorted(NAMES_BY_MOVES.values(), key=len, reverse=True)))
)
# The content of a `textarea` is PDN or FEN.
_LIST_TEXTS_SCRIPT = """() => [...document.querySelectorAll("title, body *")].flatMap((element) => [
  ...["title", "aria-label", "placeholder", "alt"].map((name) => element.getAttribute(name) ?? ""),
  ...[...element.childNodes]
    .filter((node) => node instanceof Text && !element.closest("textarea"))
    .map((node) => node.data),
])"""
_FIND_OVERFLOWS_SCRIPT = """() => {
  const root = document.documentElement;
  const isOverflowing = (element) => {
    const { left, right, width } = element.getBoundingClientRect();
    if (width <= 1 || !element.checkVisibility({ visibilityProperty: true })) return false;
    if (left < -1 || right > root.clientWidth + 1) return true;
    if (element.matches("input, textarea, select")) return false;
    // The board's coordinates and the explorer's rows extend into a margin by design.
    if (element.matches(".stage, .board, .coordinates, .explored")) return false;
    if (!element.textContent.trim()) return false;
    // An ellipsis may shorten a name, but not a control's label.
    const isControl = element.matches("button, a, label");
    if (getComputedStyle(element).textOverflow === "ellipsis" && !isControl) return false;
    return element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1;
  };
  const elements = [...document.querySelectorAll("body :not(svg *, option)")].filter(isOverflowing);
  const describe = ({ localName, classList, textContent }) =>
    `${[localName, ...classList].join(".")}: ${textContent.slice(0, 60)}`;
  return [...(root.scrollWidth > root.clientWidth ? ["html"] : []), ...elements.map(describe)];
}"""
_TRANSLATE_SCRIPT = """async ([key, values]) =>
  (await import(new URL("static/lib/i18n.js", location))).t(key, values)"""


def find_untranslated_texts(page):
    """Return the texts and attributes with an ASCII word, of which the pseudo-locale has none."""
    return [
        text
        for text in page.evaluate(_LIST_TEXTS_SCRIPT)
        for words in [re.findall(r"\b[^\W\d_]{2,}\b", OPENING_NAME_PATTERN.sub("", text))]
        if any(re.search("[A-Za-z]", word) and not UNTRANSLATED_WORDS.fullmatch(word) for word in words)
    ]


def find_overflows(page):
    """Describe each element that is outside the viewport, or narrower than its content."""
    return page.evaluate(_FIND_OVERFLOWS_SCRIPT)


class LanguageTour:
    """Drives `tab` by catalogue keys, without a page load.

    To save time, only the pseudo-locale visits the quiz and the dialogs that have only text fields and
    sentences, which wrap in any language.
    """

    def __init__(self, tab, locale):
        self.tab = tab
        self.page = tab.page
        self.is_pseudo_locale = locale == PSEUDO_LOCALE
        self.dialog = tab.page.locator("dialog")
        self.defects = {}

    def collect_defects(self):
        """Run the tour, and return the first checkpoint of each defect."""
        self.visit_play()
        self.visit_watch()
        self.visit_analyse()
        self.visit_games()
        self.visit_review()
        self.visit_train()
        return self.defects

    def translate(self, key, **values):
        return self.page.evaluate(_TRANSLATE_SCRIPT, [key, values])

    def locate_button(self, key):
        return self.page.get_by_role("button", name=self.translate(key), exact=True, disabled=False).last

    def click_button(self, key):
        # `click` is slower, because it also scrolls and waits for two frames.
        self.locate_button(key).dispatch_event("click")

    def open_view(self, view):
        self.page.locator(f'nav a[href="#{view}"]').dispatch_event("click")

    def check_page(self, checkpoint, ready_locator):
        """Wait until `ready_locator` is visible, and record the page's defects under `checkpoint`."""
        expect(ready_locator.first).to_be_visible()
        defects = [f"overflow: {element}" for element in find_overflows(self.page)]
        if self.is_pseudo_locale:
            defects += [f"untranslated: {text}" for text in find_untranslated_texts(self.page)]
        for defect in defects:
            self.defects.setdefault(defect, checkpoint)

    def check_text(self, key, **values):
        self.check_page(key, self.page.locator("main").get_by_text(self.translate(key, **values)))

    def check_dialog(self, key, ready_selector="h2"):
        """Open the dialog of the button `key`, check it and close it."""
        self.click_button(key)
        self.check_page(key, self.dialog.locator(ready_selector))
        self.page.keyboard.press("Escape")
        self.dialog.wait_for(state="detached")

    def check_simple_dialog(self, key):
        if self.is_pseudo_locale:
            self.check_dialog(key)

    def visit_play(self):
        self.check_text("play.your_move")
        self.check_dialog("preferences.title")
        self.tab.click(1)
        self.check_text("entry.no_move", square="1")
        self.click_button("common.new_game")
        self.dialog.get_by_label(self.translate("new_game.clocks")).check()
        self.check_page("new game with clocks", self.dialog)
        self.click_button("common.start")
        expect(self.dialog).to_have_count(0)
        self.click_button("play.resign")
        self.check_page("resignation", self.dialog)
        self.click_button("play.resign")
        self.check_text("ending.cause.resignation.you")
        self.check_dialog("share.button")

    def visit_watch(self):
        self.open_view("watch")
        self.check_text("watch.speed")
        self.check_simple_dialog("common.new_game")

    def visit_analyse(self):
        self.open_view("analyse")
        self.check_page("analysis", self.page.get_by_text(self.translate("explorer.title")))
        self.check_dialog("analyse.openings")
        self.check_simple_dialog("annotator.edit_tags")
        self.click_button("import.title")
        self.dialog.locator("textarea").fill("B:W21:B21")
        self.click_button("import.load")
        self.check_page("invalid FEN", self.dialog.get_by_text("'B:W21:B21'"))
        self.dialog.locator("textarea").fill(FINAL_MOVE_FEN)
        self.click_button("import.load")
        self.check_text("table.must_jump.black")
        self.page.get_by_label(self.translate("table.type_move")).fill("14-17")
        self.page.keyboard.press("Enter")
        self.check_page("illegal move", self.page.get_by_text(self.translate("move.cause.compulsory_jump")))
        self.page.get_by_label(self.translate("table.type_move")).fill("14x23")
        self.page.keyboard.press("Enter")
        self.check_text("outcome.no_pieces.black")
        self.check_dialog("export.title")
        self.check_simple_dialog("repertoire.title")
        self.click_button("analyse.set_up")
        self.check_text("editor.description")

    def visit_games(self):
        self.open_view("games")
        self.check_page("games", self.page.locator(".games .game"))
        self.check_simple_dialog("games.paste")
        self.check_simple_dialog("games.delete_all")
        self.check_dialog("games.print_puzzles")
        self.click_button("pattern.open_editor")
        self.check_text("pattern.description")
        self.open_view("games")
        self.click_button("report.title")
        self.page.get_by_role("button", name="Άννα").click()
        self.check_text("report.openings.black")

    def visit_review(self):
        self.open_view("games")
        row = self.page.get_by_role("listitem").filter(has_text="Άννα")
        row.get_by_role("button", name=self.translate("action.review"), exact=True).click()
        expect(self.locate_button("review.retry")).to_be_visible()
        self.tab.moves.nth(4).click()
        self.check_page("review", self.page.locator(".summary table"))
        self.click_button("review.retry")
        expect(self.locate_button("retry.show_answer")).to_be_visible()
        self.check_page("retry", self.page.locator(".square:is(.movable, .forced)"))

    def visit_train(self):
        self.open_view("train")
        self.check_text("play.your_move")
        self.check_dialog("trainer.databases", ready_selector="small")
        if not self.is_pseudo_locale:
            return
        self.click_button("exercise.answer")
        self.check_page("puzzle answer", self.page.locator(".arrow"))
        self.page.get_by_role("list", name=self.translate("trainer.quizzes")).get_by_role("button").click()
        self.check_text("pager.title.problem", number=1, total=1)
