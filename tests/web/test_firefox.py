"""The page in Firefox, driven over WebDriver BiDi because Playwright needs its own patched build."""

import itertools
import json
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

from tests.web.background_server import TIMEOUT_SECONDS, TOKEN, wait_until

FIREFOX_PATH = shutil.which("firefox") or shutil.which("firefox-esr")
# With DNS disabled, Firefox can reach only the test's own server.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "ui.prefersReducedMotion": 1}


class Firefox:
    def __init__(self, socket):
        self._socket = socket
        self._command_ids = itertools.count()
        self._send_command("session.new", capabilities={})
        self._context_id = self._send_command("browsingContext.getTree")["contexts"][0]["context"]

    def _send_command(self, method, **params):
        command_id = next(self._command_ids)
        self._socket.send(json.dumps({"id": command_id, "method": method, "params": params}))
        while (response := json.loads(self._socket.recv(TIMEOUT_SECONDS))).get("id") != command_id:
            pass
        assert response["type"] == "success", response
        return response["result"]

    def open(self, url):
        self._send_command("browsingContext.navigate", context=self._context_id, url=url, wait="complete")

    def evaluate(self, expression):
        target = {"context": self._context_id}
        return self._send_command("script.evaluate", expression=expression, target=target, awaitPromise=True)[
            "result"
        ]["value"]

    def find(self, selector):
        locator = {"type": "css", "value": selector}
        return self._send_command("browsingContext.locateNodes", context=self._context_id, locator=locator)[
            "nodes"
        ]

    def click(self, selector):
        wait_until(lambda: self.find(selector))
        origin = {"type": "element", "element": {"sharedId": self.find(selector)[0]["sharedId"]}}
        actions = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        actions += [{"type": event_type, "button": 0} for event_type in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": actions}
        self._send_command("input.performActions", context=self._context_id, actions=[mouse])


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX_PATH:
        pytest.skip("Firefox is not installed")
    preferences = {**PREFERENCES, "browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    )
    command = [
        FIREFOX_PATH,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
    ]
    log_path = tmp_path / "log"
    with log_path.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            wait_until(lambda: re.search(r"ws://\S+\n", log_path.read_text()))
            with connect(re.search(r"ws://\S+", log_path.read_text())[0] + "/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_firefox_plays_stores_and_downloads_a_game(firefox, web_server, collection, tmp_path):
    firefox.open(f"{web_server.url}?token={TOKEN}")
    for _ in range(2):
        firefox.click(".movable, .forced")
        while firefox.find(".target"):
            firefox.click(".target")
    wait_until(lambda: [record.plies for record in collection.search()] == [4])
    firefox.open(f"{web_server.url}?again")
    wait_until(lambda: len(firefox.find(".moves .move")) == 4)
    firefox.click(".panel .row button:last-child")
    wait_until(lambda: [file.read_text() for file in tmp_path.glob("*.pdn")] == [str(collection.game(1))])
