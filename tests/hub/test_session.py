import threading

import pytest

from crownhead import Board
from crownhead.formats import hub
from crownhead.hub.parameters import HubParameters, parse_limit
from crownhead.hub.search_task import ObservableEngine
from crownhead.rules.variants import get_rules
from crownhead.search import Limit
from tests.hub.client import HubClient


def format_pos_command(fen, moves=""):
    return f'pos pos={hub.write_position(Board(fen))} moves="{moves}"'


def test_bot_gets_fallback_move_during_compilation(client, monkeypatch):
    compiled = threading.Event()
    prepare = ObservableEngine.prepare
    monkeypatch.setattr(ObservableEngine, "prepare", lambda *args: compiled.wait() and prepare(*args))
    try:
        client.request("set-param name=initial-time value=60\ninit", "ready")
        replies = client.request(
            f"{format_pos_command('B:W19,27:B10')}\nlevel move-time=0.01\ngo think", "done"
        )
    finally:
        compiled.set()
    assert replies["done"] == {"move": "10-14"}  # 10-15 would lose the man
    assert "still being compiled" in replies["info"]["message"]
    assert client.request("level depth=3\ngo think", "done")["info"]["depth"] == "3"


@pytest.mark.parametrize(
    ("name", "variant"), [("normal", "international"), ("losing", "antidraughts"), ("bt", "breakthrough")]
)
def test_scan_variant_names_map_both_ways(name, variant):
    assert HubParameters(name, "auto", 1, 1, False, False, "").variant == variant
    assert hub.list_variant_names(get_rules(variant)) == [variant, name]


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "depths"), [("think", "12"), ("ponder", "12"), ("analyze", "9")])
def test_level_weakens_play_but_not_analysis(client, mode, depths):
    replies = client.request(f"set-param name=level value=3\nlevel depth=9\ngo {mode}", "done")
    assert replies["info"]["depth"] in set(depths)
    assert (
        "level must be from 1 to 10"
        in client.request("set-param name=level value=11", "error")["error"]["message"]
    )


def test_handshake_reports_command_line_options(cli):
    run = cli(
        "hub", "--threads", 2, "--no-book", "--eval", "material", stdin="what is=this\n\nhub\ninit\nping"
    )
    lines = run.out.splitlines()
    assert (run.status, run.err, lines[-3:]) == (0, "", ["wait", "ready", "pong"])
    assert lines[0].startswith("id name=Crownhead ")
    assert 'param name=orientation value=auto type=enum values="auto standard flipped a1"' in lines
    assert "param name=threads value=2 type=int min=1 max=256" in lines
    assert "param name=book value=false type=bool" in lines


@pytest.mark.parametrize("option", [("--eval", "absent.json"), ("--threads", 0), ("--variant", "turkish")])
def test_hub_rejects_invalid_options(option, cli):
    assert cli("hub", *option).status == 2


def test_evaluation_output_is_suppressed(cli, tmp_path):
    (tmp_path / "noisy.py").write_text(
        "print('hi')\ndef f(board):\n    print('done', end='')\n    return -123\n"
    )
    run = cli("hub", "--eval", f"{tmp_path / 'noisy.py'}:f", "--depth", 1, "--no-book", stdin="go think\n")
    assert {line.split()[0] for line in run.out.splitlines()} == {"info", "done"}
    assert "score=1.23" in run.out


def test_evaluation_exception_sends_error_and_done(tmp_path):
    (tmp_path / "bad.py").write_text("def f(board):\n    return 1 // 0\n")
    client = HubClient(evaluation=f"{tmp_path / 'bad.py'}:f")
    replies = client.request("go think", "done")
    client.disconnect()
    assert "ZeroDivisionError" in replies["error"]["message"]


def test_search_sends_info_and_ponder_move(client):
    replies = client.request(f"{format_pos_command(None, '11-15')}\nlevel depth=4\ngo think", "done")
    assert replies["info"]["depth"] == "4"
    assert list(replies["done"].values()) == replies["info"]["pv"].split()[:2]
    assert int(replies["done"]["move"].split("-")[0]) > 20


def test_pos_handles_extended_shortened_and_illegal_move_lists(client):
    for moves in ("11-15", "11-15 22-18", "11-15 22-18 9-13", "11-15 22-18", "10-15 22-18", "10-15"):
        replies = client.request(f"{format_pos_command(None, moves)}\nlevel depth=1\ngo think", "done")
        assert ("error" in replies) == moves.endswith("9-13")
        assert (replies["done"].get("move") == "15x22x18") == moves.endswith("22-18")


def test_win_score_is_100_minus_distance(client):
    replies = client.request(f"{format_pos_command('B:W14,22:B9')}\nlevel depth=4\ngo think", "done")
    assert (replies["info"]["score"], replies["done"]) == ("99.99", {"move": "9x25x14x22"})


@pytest.mark.parametrize(
    "commands", ["level infinite\ngo analyze", "level time=9000\ngo think", "level move-time=0\ngo ponder"]
)
def test_running_search_handles_ping_and_stop(commands, client):
    while int(client.request(commands, "info")["info"]["depth"]) < 12:
        commands = ""
    assert "done" not in client.request("ping", "pong")
    assert hub.read_move(Board(), client.request("stop", "done")["done"]["move"])
    assert client.request("stop\nponder-hit\nping", "pong") == {"pong": {}}


@pytest.mark.parametrize("command", ["stop", "ponder-hit"])
def test_command_immediately_after_go_is_applied(command, client):
    for _ in range(20):
        assert "move" in client.request(f"level move-time=0.002\ngo ponder\n{command}", "done")["done"]


def test_end_of_input_stops_search():
    client = HubClient()
    client.request("go analyze", "info")
    client.disconnect()


def test_forced_move_returns_immediately(client):
    for commands in ("go think", "go ponder\nponder-hit"):
        replies = client.request(
            f"{format_pos_command(None, '10-15 22-18')}\nlevel move-time=9000\n{commands}", "done"
        )
        assert replies["done"]["move"] == "15x22x18"


def test_synchronous_search_replies_in_order(client):
    replies = client.request("level move-time=0.005\ngo think\nstop\nping", "pong")
    assert list(replies) == ["info", "done", "pong"] and "move" in replies["done"]


def test_new_game_clears_transposition_table(client):
    node_counts = [
        client.request(f"{command}\nlevel depth=8\ngo think", "done")["info"]["nodes"]
        for command in ("", "", "new-game")
    ]
    assert node_counts[0] == node_counts[2] != node_counts[1]


def test_level_commands_merge_and_respect_max_limit():
    client = HubClient(Limit(depth=5))
    levels = ("", "level depth=3\nlevel move-time=900", "", "level move-time=900", "level infinite")
    assert [client.request(f"{level}\ngo think", "done")["info"]["depth"] for level in levels] == list(
        "53355"
    )
    client.disconnect()


def test_parse_limit_adds_increment_to_clock():
    assert parse_limit({"time": "-1", "inc": "3", "moves": "9"}) == Limit(clock=2, increment=3, moves_to_go=9)


@pytest.mark.parametrize(
    ("orientation", "turn", "first_origin"),
    [("auto", "B", 9), ("auto", "W", 9), ("standard", "W", 21), ("flipped", "W", 9), ("flipped", "B", 21)],
)
def test_orientation_determines_side_to_move(orientation, turn, first_origin, client):
    lines = f"set-param name=orientation value={orientation}\npos pos={turn}{hub.write_position(Board())[1:]}"
    lines += "\nlevel depth=1\ngo think"
    assert int(client.request(lines, "done")["done"]["move"].split("-")[0]) in range(
        first_origin, first_origin + 4
    )


def test_variant_parameter_changes_rules(client):
    commands = f"{format_pos_command('B:W5:B27', '27-32 5-1')}\nlevel depth=1\ngo think"
    assert "move" in client.request(commands, "done")["done"]
    assert (
        "no legal move"
        in client.request(f"set-param name=variant value=no-kings\n{commands}", "done")["error"]["message"]
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pos pos=W" + "b" * 20 + "e" * 10 + "w" * 20, "32 of the letters"),
        (format_pos_command(None, "11-15 11-15"), "11-15 is illegal"),
        (format_pos_command("B:W9:B"), "no legal move"),
        ("level depth=deep", "must be a number"),
        ("level move-time=nan", "must be a number"),
        pytest.param("pos moves=" + "1" * 100_000, "32 of the letters", id="too long"),
    ],
)
def test_invalid_input_sends_error_and_no_move(line, message, client):
    replies = client.request(f"{line}\ngo think", "done")
    assert message in replies["error"]["message"] and replies["done"] == {}
    assert "move" in client.request(f"{format_pos_command(None)}\nlevel depth=1\ngo think", "done")["done"]


def test_set_param_rejects_invalid_value_and_ignores_unknown_name(client):
    assert "from 1 to 256" in client.request("set-param name=threads value=0", "error")["error"]["message"]
    assert client.request("set-param name=tt-size value=24\nping", "pong") == {"pong": {}}


def test_unknown_variant_blocks_search_until_corrected(cli):
    commands = "init\nlevel depth=1\ngo think\n"
    replies = cli("hub", stdin=f"set-param name=variant value=turkish\n{commands}").out.splitlines()
    assert [line.split()[0] for line in replies] == ["error", "error", "ready", "error", "done"]
    assert "got 'turkish'" in replies[-2] and replies[-1] == "done"
    corrected_input = (
        f"set-param name=variant value=turkish\nset-param name=variant value=english\n{commands}"
    )
    assert "done move=" in cli("hub", stdin=corrected_input).out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "moves", "expected_move"),
    [
        ([], "10-14 23-19", "14x23x19"),
        ([], "22-18 11-15", "18x11x15"),
        (["--orientation", "standard"], "22-18 11-15", "18x11x15"),
        (["--orientation", "a1"], "10-14 23-19", "14x23x19"),
    ],
)
def test_russian_reply_uses_client_numbering(cli, options, moves, expected_move):
    replies = cli("hub", "--variant", "russian", *options, stdin=f'pos moves="{moves}"\ngo think\n').out
    assert f"done move={expected_move}" in replies
