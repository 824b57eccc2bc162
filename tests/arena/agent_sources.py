"""Agent source code. `FAULTY_AGENTS` maps each kind of fault to its source and expected forfeit reason."""

import textwrap

FIRST_MOVE_AGENT = "def choose(board):\n    return board.legal_moves[0]\n"
RANDOM_AGENT = "import random\ndef choose(board):\n    return random.choice(board.legal_moves)\n"


def make_agent_source(body):
    return f"import ctypes, os, sys, time\ndef choose(board):\n{textwrap.indent(body, '    ')}\n"


FAULTY_AGENTS = {
    "syntax": ("def choose(board)\n    pass\n", "failed to load: it raised SyntaxError at line 1"),
    "imports": ("import no_such_library\n", "failed to load: it raised ModuleNotFoundError at line 1"),
    "misnamed": ("def chose(board):\n    pass\n", "has no function named choose, only chose"),
    "raises": (make_agent_source("return 1 / 0"), "raised ZeroDivisionError at line 3"),
    "recurses": (make_agent_source("return choose(board)"), "raised RecursionError"),
    "asks": (make_agent_source("return input()"), "raised EOFError"),
    "exits": (make_agent_source("sys.exit(0)"), "called exit at line 3"),
    "dies": (make_agent_source("os._exit(7)"), "its process ended, with status 7"),
    "crashes": (make_agent_source("import faulthandler; faulthandler._sigsegv()"), "its process"),
    "hangs": (make_agent_source("time.sleep(1000)"), "took more than"),
    "floods": (make_agent_source("while True: print('x' * 5000)"), "printed more than 1 MB"),
    "hoards": (
        make_agent_source("global buffer; buffer = b'x' * (1100 << 20); return board.legal_moves[0]"),
        "MB of memory",
    ),
    "illegal": (make_agent_source("return '1-32'"), "gave no legal move: 1-32 is illegal"),
    "silent": (make_agent_source("pass"), "returned None, which is not a move"),
}
