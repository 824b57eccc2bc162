"""A page object that drives one browser tab with user input."""

import re

from playwright.sync_api import expect

from crownhead import Board
from crownhead.rules.board import get_board_rules


def format_variant_title(variant):
    return variant.replace("-", " ").capitalize()


class Tab:
    def __init__(self, page, url):
        self.page = page
        self.errors = []
        self._ignored_fragments = ()
        self.status = page.locator(".status")
        self.moves = page.locator(".moves .move")
        self.notice = page.locator("#notice")
        page.on(
            "console",
            lambda message: message.type in ("error", "warning") and self._record_error(message.text),
        )
        page.on("pageerror", lambda error: self._record_error(error.stack or error.message))
        page.on(
            "request",
            lambda request: url in request.url or self._record_error(f"a request went to {request.url}"),
        )

    def _record_error(self, text):
        if not any(fragment in text for fragment in self._ignored_fragments):
            self.errors.append(text)

    def ignore_errors(self, *fragments):
        """Ignore errors that contain one of `fragments`. Chromium logs even handled request failures."""
        self._ignored_fragments += fragments

    def locate_square(self, number):
        return self.page.locator(f'[data-square="{number}"]')

    def get_square_center(self, number):
        box = self.locate_square(number).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, *squares):
        for square in squares:
            self.page.mouse.click(*self.get_square_center(square))

    def drag(self, start, end):
        self.page.mouse.move(*self.get_square_center(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.get_square_center(end), steps=3)
        self.page.mouse.up()

    def play_move(self, *squares):
        """Wait until the piece on the first of `squares` can move, and click each square."""
        expect(self.locate_square(squares[0])).to_have_class(re.compile("movable|forced"))
        self.click(*squares)

    def click_button(self, name):
        """Click the last button named `name`, which is the dialog's if one is open."""
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def open_view(self, view):
        self.page.get_by_role("link", name=view).click()
        expect(self.page).to_have_title(f"{view} · Crownhead")

    def expect_status(self, text):
        expect(self.status).to_contain_text(text)

    def import_text(self, text, variant=None):
        """Import a FEN or PDN `text` in Analyse."""
        self.click_button("Import")
        self.page.get_by_label("A position as FEN").fill(text)
        if variant:
            self.select_variant(variant)
        self.click_button("Load")
        self.page.wait_for_function(_IS_DIALOG_DONE_SCRIPT)

    def select_variant(self, variant):
        self.page.get_by_label("Variant").select_option(label=format_variant_title(variant))

    def select_opponent(self, opponent):
        """Select a level, or the label of another `opponent`, in the New game dialog."""
        is_level = not isinstance(opponent, str)
        self.page.get_by_label("Opponent").select_option(label="Crownhead" if is_level else opponent)
        if is_level:
            self.page.get_by_role("slider", name="Level").fill(str(opponent))

    def focus(self):
        """Dispatch the event of a switch to this tab. In headless Chromium, every tab has the focus."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def paste(self, text):
        """Put `text` on the clipboard, and press Ctrl+V."""
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("Control+v")

    def tap(self, *squares):
        for square in squares:
            self.locate_square(square).scroll_into_view_if_needed()
            self.page.touchscreen.tap(*self.get_square_center(square))

    def expect_variant(self, variant):
        """Wait until the board is labelled with `variant`."""
        expect(self.page.locator(".variant")).to_have_attribute("data-variant", variant)

    def wait_until_saved(self):
        """Wait until no unsent change remains in `localStorage`."""
        self.page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes('unsent'))")

    def export_pdn(self):
        self.click_button("Export")
        text = self.page.get_by_role("textbox", name="PDN").input_value()
        self.click_button("Done")
        return text

    def download_file(self, button):
        """Click `button`, and return the name and the content of the downloaded file."""
        with self.page.expect_download() as download:
            self.click_button(button)
        return download.value.suggested_filename, download.value.path().read_bytes()

    def upload(self, name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content}
        self.page.locator("input[type=file]").set_input_files(file)

    def expect_position(self, board):
        """Wait until both the rendered pieces and the ARIA labels match `board`, a `Board` or a FEN."""
        board = Board(board) if isinstance(board, str) else board
        pieces = [board.piece_at(square) for square in get_board_rules(board).grid.squares]
        piece_names = [
            f"{piece.color} {'king' if piece.king else 'man'}".lower() if piece else "empty"
            for piece in pieces
        ]
        self.page.wait_for_function(_HAS_POSITION_SCRIPT, arg=piece_names)


_IS_DIALOG_DONE_SCRIPT = (
    "() => !document.querySelector('dialog') || document.querySelector('dialog .problem').textContent"
)
_HAS_POSITION_SCRIPT = """(names) => {
  const pieces = [...document.querySelectorAll(".board .piece")];
  const squares = [...document.querySelectorAll(".square")];
  return squares.length === names.length && squares.every((square, index) => {
    const squareBox = square.getBoundingClientRect();
    const piecesOnSquare = pieces.filter((piece) => {
      const pieceBox = piece.getBoundingClientRect();
      return Math.hypot(squareBox.x - pieceBox.x, squareBox.y - pieceBox.y) < 2;
    });
    const name = piecesOnSquare.map((piece) => piece.className.replace("piece ", "")).join() || "empty";
    return name === names[index] && square.ariaLabel.split(", ")[1] === names[index];
  });
}"""
