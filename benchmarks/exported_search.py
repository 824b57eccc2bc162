"""Time the same search in the WebAssembly export (in Chromium) and in Numba.

crownhead export web SITE; python benchmarks/exported_search.py SITE [--variant V] [--depth D]
"""

import argparse
import functools
import http.server
import shutil
import statistics
import threading
import time

from playwright.sync_api import Browser, sync_playwright

from crownhead import Board, Engine, Limit

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update"]
SEARCH_SCRIPT = """async ([variant, depth]) => {
    window.engine ??= await (await import("./crownhead.mjs")).load(variant);
    const { nodes, seconds } = await engine.search({ depth });
    return [nodes, seconds];
}"""
STOP_LATENCY_SCRIPT = """async (milliseconds) => {
    const controller = new AbortController();
    const deadline = performance.now() + milliseconds;
    setTimeout(() => controller.abort(), milliseconds);
    await engine.search({ signal: controller.signal });
    return (performance.now() - deadline) / 1000;
}"""


class SilentRequestHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def measure_load_time(browser: Browser, url: str) -> float:
    """Return the seconds until a piece is movable, for a first visit with a phone-sized viewport."""
    with browser.new_context(viewport={"width": 360, "height": 640}, has_touch=True) as context:
        page = context.new_page()
        start_time = time.perf_counter()
        page.goto(url, wait_until="commit")
        page.wait_for_function("() => Boolean(document.querySelector('.movable'))")
        return time.perf_counter() - start_time


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site")
    parser.add_argument("--variant", default="english")
    parser.add_argument("--depth", type=int, default=28)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SilentRequestHandler, directory=options.site)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    engine = Engine(book=False, endgames=False)
    ratios = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        url = f"http://127.0.0.1:{server.server_port}/"
        load_times = [measure_load_time(browser, url) for _ in range(options.rounds)]
        print(f"first move: median {statistics.median(load_times):.2f} s, worst {max(load_times):.2f} s")
        page = browser.new_page()
        page.goto(f"{url}crownhead.mjs")
        for _ in range(options.rounds):
            nodes, seconds = page.evaluate(SEARCH_SCRIPT, [options.variant, options.depth])
            engine.new_game()
            numba_result = engine.search(Board(variant=options.variant), Limit(depth=options.depth))
            assert numba_result.nodes == nodes
            ratios.append(seconds / numba_result.seconds)
            print(f"{nodes:,} nodes: Chromium {seconds:.3f} s, Numba {numba_result.seconds:.3f} s")
        stop_latencies = [
            page.evaluate(STOP_LATENCY_SCRIPT, 200 + 37 * index) for index in range(options.rounds)
        ]
        print(f"stop: worst {max(stop_latencies):.3f} s")
    print(f"median ratio {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
