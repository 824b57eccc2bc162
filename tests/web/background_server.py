"""A real server on loopback. It runs in a thread, so that tests can inspect its engine pool."""

import contextlib
import json
import threading
import time

from websockets.sync.client import connect

from crownhead.web import server

TIMEOUT_SECONDS = 60  # only a failing test waits this long
TOKEN = "secret"


class BackgroundServer:
    def __init__(self, service):
        self.service = service
        self.port = 0
        self.start()

    def start(self):
        listener = server.create_listener("127.0.0.1", self.port)
        self.port = listener.getsockname()[1]
        self.url = server.format_url(listener)
        self._server = server.create_server(self.service, listener, "127.0.0.1", TOKEN)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started)

    def stop(self):
        self._server.should_exit = True
        self._thread.join(TIMEOUT_SECONDS)

    def wait_for_requests(self):
        """Wait for requests in flight, so that a slow save cannot write to the next test's collection."""
        deadline = time.monotonic() + TIMEOUT_SECONDS / 3
        while self._server.server_state.tasks and time.monotonic() < deadline:
            time.sleep(0.01)

    @contextlib.contextmanager
    def simulate_outage(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def connect_websocket(self, route, **options):
        return connect(f"ws://127.0.0.1:{self.port}/api/v1/{route}", proxy=None, **options)

    def collect_messages(self, route, **body):
        """Return the messages that the WebSocket `route` sends until it closes or reports an error."""
        with self.connect_websocket(route) as socket:
            socket.send(json.dumps(body))
            messages = []
            for message in socket:
                messages.append(json.loads(message))
                if "error" in messages[-1]:
                    break
            return messages


def wait_until(condition, timeout=TIMEOUT_SECONDS):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"the condition was not met within {timeout} seconds"
        time.sleep(0.01)
