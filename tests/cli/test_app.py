import os
import re
import subprocess
import sys

import pytest

import crownhead
from crownhead.cli import app, options


def run_process(*arguments, environment=(), **streams):
    command = [sys.executable, "-m", "crownhead", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, env=os.environ | dict(environment), **streams)


def test_version_option_prints_version(cli):
    assert cli("--version").out == f"crownhead {crownhead.__version__}\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", app.COMMANDS)
def test_every_command_has_help(cli, name):
    run = cli(name, "-h")
    assert (run.status, "Usage" in run.out) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("command", [*app.COMMANDS, "games import", "games search", "endgame build"])
def test_help_shows_no_python_annotations_or_doubled_brackets(cli, command):
    help_text = cli(*command.split(), "-h").out
    assert "--help" in help_text
    assert not re.search(r"<bool>|\.\.\.[}\]]|\[\[|--\S+ +<list", help_text)


def test_help_loads_no_kernels():
    script = "import sys, crownhead.cli as c\ntry: c.main(['-h'])\nfinally: print('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stdout.split()[-1] == b"False"


def test_perft_command_counts_nodes(cli):
    assert cli("perft", 5, "--json").json["nodes"] == 7361
    assert "perft 1 = 2" in cli("perft", 1, "--fen", "B:W14:B27", "--variant", "no-kings").out


@pytest.mark.parametrize(
    "moves",
    ["11-15 23-19", "1. 11-15 23-19", "1.11-15, 23 - 19.", "11x15;23\u201319", "11 \u2014 15 {Usual} 23-19!"],
)
def test_moves_option_accepts_informal_notation(moves):
    assert [str(move) for move in options.parse_board_options(None, moves, "english").move_stack] == [
        "11-15",
        "23-19",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["perft", 1, "--fen", "B:W33:B1"], "square 33"),
        (["perft", 1, "--moves", "11-15 11-16"], "move 2: 11-16 is illegal"),
        (["perft", 1, "--moves", "11-15 23-19 8 11"], "move 3: '8 11' is not a move"),
        (["perft", 1, "--variant", "turkish"], "unknown variant"),
        (["perft", "deep"], "Invalid value"),
        (["preft"], "preft"),
    ],
)
def test_invalid_input_exits_with_status_2_and_cause(cli, arguments, cause):
    run = cli(*arguments)
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


@pytest.mark.parametrize(
    ("exception", "status", "message"),
    [
        (KeyboardInterrupt(), 130, ""),
        (PermissionError(13, "Permission denied", "games.pdn"), 2, "error: games.pdn: Permission denied\n"),
        (MemoryError(), 2, "error: there is not enough memory\n"),
    ],
)
def test_system_error_prints_no_traceback(cli, monkeypatch, exception, status, message):
    def raise_exception(*_):
        raise exception

    monkeypatch.setattr(options, "parse_board_options", raise_exception)
    run = cli("perft", 1)
    assert (run.status, run.err) == (status, message)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_broken_pipe_exits_silently(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    run = run_process("--version", stdout=writer, environment={"PYTHONUNBUFFERED": unbuffered})
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_full_disk_is_reported():
    with open("/dev/full", "w") as full_device:
        run = run_process("--version", stdout=full_device)
    assert (run.returncode, run.stderr) == (2, b"error: No space left on device\n")


@pytest.mark.slow
def test_unencodable_output_is_replaced():
    run = run_process("perft", "1", "--moves", "\u265b", environment={"PYTHONIOENCODING": "cp437"})
    assert (run.returncode, b"'?' is not a move" in run.stderr) == (2, True)


@pytest.mark.slow
def test_piped_input_accepts_utf16_and_mixed_newlines():
    input_bytes = "11-15\r23-19\r\n8-11\n".encode("utf-16")
    run = run_process("play", "--color", "both", input=input_bytes, stdout=subprocess.PIPE)
    assert run.stdout.rstrip().endswith(b":B1,2,3,4,5,6,7,9,10,11,12,15")


@pytest.mark.parametrize(
    "command", ["games check", "games find", "review", "match engine", "tune", "endgame build"]
)
def test_missing_argument_is_reported(cli, command):
    run = cli(*command.split())
    assert (run.status, "Missing" in run.err) == (2, True)
