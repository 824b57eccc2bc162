"""The Prove button of Analyse."""

from playwright.sync_api import expect

from crownhead.proof import Certificate, verify_certificate
from tests.proof.positions import DRAW_FEN, HARD_FEN


def test_prove_shows_the_result_and_follows_the_proof(open_tab, tmp_path):
    tab = open_tab("analyse")
    card = tab.page.locator(".proof")
    tab.import_text(HARD_FEN)
    tab.expect_position(HARD_FEN)
    tab.click_button("Prove")
    expect(card).to_contain_text("Larger endgame databases would shorten the proof.")
    tab.click_button("Stop")
    expect(card.locator(".result")).to_have_text("Nothing is proven.")

    tab.import_text(DRAW_FEN)
    tab.expect_position(DRAW_FEN)
    tab.click_button("Prove")
    expect(card.locator(".result")).to_have_text("The position is a draw.")
    (tmp_path / "a.proof").write_bytes(tab.download_file("Save certificate")[1])
    certificate = Certificate.load(tmp_path / "a.proof")
    assert verify_certificate(certificate).outcome == "draw"
    board = certificate.board.copy()
    buttons = card.get_by_role("group").get_by_role("button")
    for _ in range(2):
        moves = certificate.list_moves(board)
        expect(buttons).to_have_text([*map(str, moves)])
        buttons.first.click()
        board.push(moves[0])
        tab.expect_position(board)
    tab.click_button("Proof of the first position")
    tab.expect_position(DRAW_FEN)
