"""Random clicks, double clicks, reloads and restarts. CROWNHEAD_MONKEY is the number of seeds."""

import os
import random

import pytest

from crownhead.pdn import parse_games

MIN_STEPS = 70
MAX_STEPS = 700
GAMES_PDN = '1. 11-15 {Note} 23-19 (22-18 15x22) 2. 8-11 1-0\n[FEN "W:W19,27,31:B5,12,17"] 0-1\n'
# These buttons remove moves intentionally.
DESTRUCTIVE_BUTTONS = ("Undo", "Redo", "Delete this move and those after it")
# These buttons leave the page, or start a job that takes minutes.
EXCLUDED_BUTTON_PATTERN = "Print|Open a PDN|Empty|Build|Databases|Copy|Look deeper"
RECORD_CLICKS_SCRIPT = """addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) recordClick(button.ariaLabel ?? button.textContent);
}, true)"""
LIST_CENTERS_SCRIPT = f"""(selector) =>
  [...(document.querySelector("dialog[open]") ?? document).querySelectorAll(selector)]
  .filter((element) => !/{EXCLUDED_BUTTON_PATTERN}/.test(element.textContent))
  .filter((element) => !element.nextSibling?.matches?.("[type=file]"))
  .map((element) => element.getBoundingClientRect())
  .filter((box) => box.width && box.top >= 0 && box.bottom < innerHeight)
  .map((box) => [box.x + box.width / 2, box.y + box.height / 2])"""
SELECTOR_WEIGHTS = {
    "button:enabled:not(.square), dialog [type=radio], dialog [type=checkbox]": 5,
    ".movable, .forced": 5,
    ".known button, .played button, .lines .move": 2,
    "nav a": 1,
}


def read_stored_lines(collection):
    """Return every move sequence of every game, including deleted ones. Loading validates each move."""
    lines = set()
    for record in collection.search() + collection.search(deleted=True):
        game = collection.game(record.id)
        assert not game.errors
        nodes = [game.root]
        for node in nodes:
            nodes += node.variations
            lines.add((record.id, *map(str, node.board().move_stack)))
    return lines


def click_random_element(page, rng):
    def click_random_match(selector):
        if centers := page.evaluate(LIST_CENTERS_SCRIPT, selector):
            page.mouse.click(
                *rng.choice(centers), click_count=rng.choice([1, 1, 2]), delay=rng.choice([0, 30])
            )
        return centers

    while not click_random_match(rng.choices(list(SELECTOR_WEIGHTS), SELECTOR_WEIGHTS.values())[0]):
        pass
    while click_random_match(".target") and rng.random() < 0.9:
        pass


@pytest.mark.parametrize("seed", range(int(os.environ.get("CROWNHEAD_MONKEY", 1))))
def test_random_input_causes_no_data_loss_or_page_error(open_tab, web_server, collection, seed):
    collection.import_games(parse_games(GAMES_PDN), source="games.pdn")
    rng = random.Random(seed)
    clicked_buttons = []
    tab = open_tab(["analyse", "play", "games", "watch"][seed % 4], viewport={"width": 1280, "height": 700})
    tab.ignore_errors("ERR_CONNECTION", "ERR_EMPTY", "WebSocket", "status of 400")
    tab.page.expose_function("recordClick", lambda name: clicked_buttons.append(name))
    tab.page.add_init_script(RECORD_CLICKS_SCRIPT)
    tab.page.reload()
    initial_lines = previous_lines = read_stored_lines(collection)
    for step in range(MAX_STEPS):
        # The run continues until it has stored a new line, or the assertions would be vacuous.
        if step >= MIN_STEPS and previous_lines - initial_lines:
            break
        if step % 35 == 20:
            with web_server.simulate_outage():
                for _ in range(3):
                    click_random_element(tab.page, rng)
        elif rng.random() < 0.06:
            tab.page.reload()
        else:
            click_random_element(tab.page, rng)
        tab.wait_until_saved()
        current_lines = read_stored_lines(collection)
        assert previous_lines <= current_lines or set(clicked_buttons) & set(DESTRUCTIVE_BUTTONS), (
            step,
            clicked_buttons,
        )
        assert tab.errors == []
        assert "Not saved" not in tab.notice.inner_text()
        previous_lines = current_lines
        clicked_buttons.clear()
    assert previous_lines - initial_lines
