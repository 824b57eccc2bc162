"""MCTS in the Learn and Watch views."""

from playwright.sync_api import expect

from crownhead import Board
from crownhead.classroom import trace


def test_learn_replays_simulations_and_watch_plays_mcts(open_tab):
    tree = trace(Board(), 1, algorithm="mcts", simulations=100)
    tab = open_tab("learn")
    tab.page.get_by_label("MCTS").check()
    tab.expect_status("Simulation 1 adds")
    expect(tab.page.locator(".tile")).to_have_count(1)
    expect(tab.page.get_by_label("Scored by")).to_be_hidden()
    tab.click_button("Go to the end")
    tab.expect_status(f"MAX plays {tree.best_path[0]}")
    first_row = tab.page.locator(".tiles").first
    for node in tree.nodes[1:]:
        expect(first_row).to_contain_text(f"{node.move} {node.visits} visit")

    tab.open_view("Watch")
    tab.page.get_by_label("Black's level").select_option("MCTS, 100 simulations")
    with tab.page.expect_response("**/move") as response:
        tab.click_button("Start")
    assert response.value.request.post_data_json["agent"] == "mcts,simulations=100"
    assert response.value.json()["move"] in map(str, Board().legal_moves)
