"""The Hub server's selection of the board size."""

import pytest

START_POSITION = "W" + "b" * 20 + "e" * 10 + "w" * 20


@pytest.mark.parametrize("variant_command", ["", "set-param name=variant value=normal\n"])
def test_hub_accepts_international_position(cli, variant_command):
    commands = (
        f'hub\n{variant_command}init\npos pos={START_POSITION} moves="32-28 19-23"\nlevel depth=2\ngo think\n'
    )
    output = cli("hub", stdin=commands).out
    assert "done move=28x19x23" in output
    assert "error" not in output


def test_hub_switches_board_size_between_positions(cli):
    english = "B" + "b" * 12 + "e" * 8 + "w" * 12
    black_first = "B" + START_POSITION[1:]
    commands = "".join(
        f"pos pos={position}\ngo think\n" for position in (START_POSITION, english, black_first)
    )
    output = cli("hub", "--depth", 1, "--no-book", stdin=commands).out
    origins = [
        int(line.split("=")[1].split("-")[0]) for line in output.splitlines() if line.startswith("done")
    ]
    assert [origins[0] in range(31, 36), origins[1] in range(9, 13), origins[2] in range(16, 21)] == [
        True
    ] * 3


def test_hub_keeps_explicit_variant(cli):
    output = cli("hub", "--variant", "english", stdin=f"pos pos={START_POSITION}\ngo think\n").out
    assert "then 32 of the letters" in output
