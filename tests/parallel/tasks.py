"""Tasks for the executor's tests, in a module that worker processes can import."""

import os
import time


def sleep_seconds(seconds):
    time.sleep(seconds)
    return seconds, os.getpid()


class CallCounter:
    call_count = 0

    def __call__(self, _):
        self.call_count += 1
        return os.getpid(), self.call_count
