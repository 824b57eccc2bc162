import sys
from pathlib import Path

import pytest

from crownhead import Board
from crownhead.arena import HubPlayer, RandomPlayer, match
from crownhead.errors import InvalidArgumentError
from crownhead.pdn import read_games
from crownhead.search import Limit

# Black wins at once, with either of two jumps.
OPTIONS = {"games": 4, "openings": [Board("B:W18:B14,15")], "workers": 1}


def create_faulty_player(fault, directory, move="14x23x18", **options):
    script = Path(__file__).with_name("faulty_engine.py")
    return HubPlayer([sys.executable, script, fault, directory / "marker", move], **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "crashed"),
        ("hang", "hung"),
        ("chatter", "hung"),
        ("illegal", "1-32"),
        ("nonsense", "resign"),
    ],
)
def test_hub_fault_forfeits_one_game(fault, cause, tmp_path):
    player = create_faulty_player(fault, tmp_path, timeout=1 if cause == "hung" else None)
    result = match(player, RandomPlayer(), out=tmp_path / "m.pdn", **OPTIONS)
    first, _, third, _ = read_games(tmp_path / "m.pdn")
    assert (result.games, result.forfeits) == (4, (1, 0))
    assert first.result == "0-1" and cause in first.tags["Forfeit"]
    assert (third.result, str(third.moves[0])) == ("1-0", "14x23")


def test_slow_move_is_timed_without_forfeit(tmp_path):
    result = match(create_faulty_player("slow", tmp_path, limit=Limit(time=0.001)), RandomPlayer(), **OPTIONS)
    assert result.forfeits == (0, 0)
    assert result.usage[0].seconds >= 0.3
    assert result.usage[0].mean_depth == 3


def test_hub_player_sends_setup_reset_and_draw_history(tmp_path):
    board = Board("B:WK32:BK1,5")
    for move in ("5-9", "32-27", "1-6"):
        board.push(move)
    with create_faulty_player(
        "log", tmp_path, "27-23", limit=Limit(time=0.02), preferences={"book": False, "hash": 8}
    ) as player:
        player.prepare("english")
        player.new_game(0)
        assert player.choose(board).move in board.legal_moves
    assert len(board.move_stack) == 3
    assert (tmp_path / "marker").read_text().splitlines() == [
        "hub",
        "set-param name=book value=false",
        "init",
        "new-game",
        "ping",
        f'pos pos=WB{"e" * 7}b{"e" * 22}W moves="32-27 1-6"',
        "level move-time=0.02",
        "go think",
        "quit",
    ]


def test_hub_setup_failure_raises_instead_of_forfeiting(tmp_path):
    with pytest.raises(InvalidArgumentError, match=r"no parameter 'threads'\. It declares: book"):
        create_faulty_player("log", tmp_path, parameters={"threads": 2}).prepare("english")
    with pytest.raises(InvalidArgumentError, match="does not declare the variant no-kings"):
        create_faulty_player("log", tmp_path).prepare("no-kings")
    for command in ([sys.executable, "-c", "pass"], [tmp_path / "absent"]):
        with pytest.raises(InvalidArgumentError, match="did not start as a Hub engine"):
            match(HubPlayer(command), RandomPlayer(), games=2, out=tmp_path / "m.pdn")
    assert not (tmp_path / "m.pdn").exists()


@pytest.mark.parametrize("variants", [[], ["normal killer"]])
def test_international_maps_to_hub_normal_variant(variants, tmp_path):
    log, board = tmp_path / "log", Board("W:WK47,50:BK3", "international")
    for move in ("50-45", "3-8"):
        board.push(move)
    script = Path(__file__).with_name("faulty_engine.py")
    with HubPlayer([sys.executable, script, "log", log, "45-40", *variants]) as player:
        player.prepare("international")
        assert str(player.choose(board).move) == "45-40"
    assert ("set-param name=variant value=normal" in log.read_text()) == bool(variants)
    assert 'moves="50-45 3-8"' in log.read_text()  # The lone-king draw rule counts the man's move.


def test_hub_player_rejects_undeclared_variant(tmp_path):
    command = [
        sys.executable,
        Path(__file__).with_name("faulty_engine.py"),
        "log",
        tmp_path / "log",
        "",
        "normal bt",
    ]
    with pytest.raises(InvalidArgumentError, match="the variant english: it plays normal, bt"):
        match(HubPlayer(command), RandomPlayer(), games=2, workers=1)
