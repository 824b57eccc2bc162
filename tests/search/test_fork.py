import os
import subprocess
import sys

import pytest

PROGRAM = """
import os, signal
from crownhead import Board, CrownheadError, Engine, Limit

engine = Engine(book=False)
expected = engine.search(Board(), Limit(depth=8))
with engine.analysis(Board()) as analysis:
    next(iter(analysis))
    if os.fork() == 0:
        signal.alarm(60)
        try:
            analysis.wait()
        except CrownheadError as error:
            print(error)
        result = engine.search(Board(), Limit(depth=8))
        print((result.pv, result.score) == (expected.pv, expected.score), flush=True)
        os._exit(0)
    os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_child_process_can_search_after_fork_during_analysis():
    process = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert process.stdout.splitlines() == [
        "this search runs in the parent process, not in a fork",
        "True",
    ]
