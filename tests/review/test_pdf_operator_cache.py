import random

from crownhead import Board
from crownhead.pdn import Game
from crownhead.review.worksheets import layout, pdf_renderer
from crownhead.review.worksheets.entries import create_entry


def test_pdf_is_same_without_operator_cache(monkeypatch):
    rng = random.Random(1)
    entries = []
    for _ in range(7):  # two pages
        white, black, king = rng.sample(range(5, 29), 3)
        board = Board(f"W:W{white},K{king}:B{black}")
        board.push(board.legal_moves[0])
        entries.append(create_entry(Game.from_board(board)))
    worksheet = layout.paginate_entries(entries, "Задачи", layout.get_grid(6))
    actual = pdf_renderer.render_pdf(worksheet, None)
    draw_shape = pdf_renderer._draw_shape
    monkeypatch.setattr(
        pdf_renderer, "_draw_cached_shape", lambda canvas, shape, _: draw_shape(canvas, shape)
    )
    assert actual == pdf_renderer.render_pdf(worksheet, None)
