"""The interactive commands use each variant's notation."""


def test_play_uses_international_notation(cli):
    run = cli("play", "--variant", "international", "--level", 1, "--seed", 1, stdin="32-28\nresign\n")
    assert "46(w)" in run.out
    assert "Black wins: White resigns (0-2)" in run.out


def test_play_and_hub_use_variant_notation(cli):
    run = cli("play", "--variant", "russian", "--level", 1, "--seed", 1, stdin="c3-d4\nresign\n")
    assert "Type a move such as c3-d4" in run.out
    assert "Black wins: White resigns (0-1)" in run.out
    position = "W" + "e" * 10 + "b" + "e" * 17 + "W" + "e" * 3
    output = cli("hub", "--variant", "russian", "--depth", 2, stdin=f"pos pos={position}\ngo think\n").out
    assert any(f"done move=29x{square}x11" in output for square in (4, 8))
