"""Measure move latency and server memory while many Chromium tabs run analyses.

python benchmarks/serve_load.py [--tabs 20] [--moves 10]

It needs the `test` extra, and `chromium` on PATH. The server gets a temporary data directory.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile

import psutil
from playwright.sync_api import BrowserContext, Page, WebSocket, sync_playwright

from crownhead.book.ballots import ballots
from crownhead.search.levels import MAX_LEVEL

SEARCH_SECONDS = 1.0
CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


def open_analysis_tab(context: BrowserContext, url: str, moves: list[str]) -> Page:
    """Open Analyse after `moves`. The engine starts off, so that the other tabs open quickly."""
    page = context.new_page()
    nodes = [{"parent": ply - 1 if ply else None, "move": move} for ply, move in enumerate(moves)]
    for storage_expression, value in [
        (
            "sessionStorage['crownhead.tab.open.analyse']",
            {"fresh": {"game": {"variant": "english", "nodes": nodes}}},
        ),
        ("localStorage['crownhead.settings.analyse']", {"engine": False}),
    ]:
        page.add_init_script(
            f"{storage_expression} = {json.dumps(json.dumps({'version': 1, 'value': value}))}"
        )
    page.goto(f"{url}#analyse")
    page.get_by_label("Engine").wait_for()
    return page


def measure_move_latency(page: Page) -> float:
    """Play 11-15, undo it, and return the seconds from queueing the request to the end of its response."""
    page.locator('.movable[data-square="11"]').click()
    with page.expect_response("**/move"):
        page.locator('[data-square="15"]').click()
    page.get_by_text("Your move").wait_for()
    page.get_by_role("button", name="Undo").click()
    entry = "performance.getEntriesByType('resource').findLast(({ name }) => name.endsWith('/move'))"
    return page.evaluate(f"{entry}.duration") / 1000


def run_benchmark(url: str, server: psutil.Process, tab_count: int, move_count: int) -> None:
    def report_latency(label: str, sample_count: int) -> None:
        overheads = []
        memory_mb = []
        for _ in range(sample_count):
            overheads.append(measure_move_latency(play_page) - SEARCH_SECONDS)
            memory_mb.append(server.memory_info().rss / 1e6)
        print(
            f"{label}: past the thinking time by {statistics.median(overheads):.3f} s "
            f"(median of {sample_count}), {max(overheads):.3f} s at worst; "
            f"server memory from {memory_mb[0]:.0f} to {memory_mb[-1]:.0f} MB"
        )

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_ARGUMENTS
        )
        context = browser.new_context(viewport={"width": 900, "height": 620})
        play_page = context.new_page()
        play_page.goto(url)
        play_page.get_by_role("button", name="New game").click()
        play_page.get_by_label("Level or opponent").select_option(index=2 * (MAX_LEVEL - 1))  # in half steps
        play_page.get_by_role("button", name="Start", exact=True).click()
        report_latency("alone", 3)
        pages = [
            open_analysis_tab(context, url, [*map(str, board.move_stack)]) for board in ballots()[:tab_count]
        ]
        sockets: list[WebSocket] = []
        for page in pages:
            page.on("websocket", lambda socket: sockets.append(socket))
            page.get_by_label("Engine").dispatch_event("click")
        for page in pages:
            page.locator(".lines li").first.wait_for()
        play_page.bring_to_front()
        report_latency(f"with {tab_count} tabs analysing", move_count)
        print(f"analyses still running: {sum(not socket.is_closed() for socket in sockets)}")
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tabs", type=int, default=20)
    parser.add_argument("--moves", type=int, default=10)
    arguments = parser.parse_args()
    options = f"--port 0 --no-browser --no-book --analysis-time 3600 --time {SEARCH_SECONDS}".split()
    command = [sys.executable, "-m", "crownhead", "serve", *options]
    with (
        tempfile.TemporaryDirectory() as data_directory,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env={**os.environ, "CROWNHEAD_HOME": data_directory}
        ) as server,
    ):
        try:
            [url] = re.findall(r"http\S+", server.stdout.readline())
            run_benchmark(url, psutil.Process(server.pid), arguments.tabs, arguments.moves)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
