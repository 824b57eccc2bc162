"""A Hub client for tests, connected to a session in the same process."""

import io
import os
import queue
import threading

from crownhead.formats import hub
from crownhead.hub.parameters import HubParameters
from crownhead.hub.session import HubSession


class HubClient(io.StringIO):
    """Runs a session in a thread, and acts as its output stream."""

    def __init__(self, max_limit=None, evaluation=""):
        self.messages = queue.SimpleQueue()
        read_descriptor, write_descriptor = os.pipe()
        self.session_input = os.fdopen(read_descriptor)
        self.command_stream = os.fdopen(write_descriptor, "w")
        parameters = HubParameters("english", "auto", 1, 1, False, False, evaluation)
        session = HubSession(parameters, max_limit, self)
        self.thread = threading.Thread(target=session.run, args=(self.session_input,), daemon=True)
        self.thread.start()

    def write(self, text):
        for line in text.splitlines():
            self.messages.put(hub.read_message(line))

    def request(self, lines, final_reply):
        """Send `lines` and read until `final_reply`. Return the last arguments of each kind of reply."""
        print(lines, file=self.command_stream, flush=True)
        replies = {}
        while final_reply not in replies:
            command, arguments = self.messages.get(timeout=120)
            replies[command] = arguments
        return replies

    def disconnect(self):
        self.command_stream.close()
        self.thread.join(30)
        assert not self.thread.is_alive()
        self.session_input.close()
