import pytest

from crownhead.arena import EnginePlayer, HubPlayer, parse_player
from crownhead.evaluation import Heuristics, Network
from crownhead.search import Limit

SHORT_MATCH_OPTIONS = ("--games", 2, "--hash", 1, "--seed", 1)


def test_player_options_override_defaults(cli):
    result = cli(
        "match",
        "engine,depth=4,name=deep",
        "material",
        "--depth",
        1,
        *SHORT_MATCH_OPTIONS,
        "--workers",
        1,
        "--json",
    ).json
    deep, shallow = result["players"]
    assert (deep["name"], shallow["mean_depth"]) == ("deep", 1) and 3.5 < deep["mean_depth"] <= 4
    assert result["wins"] + result["draws"] + result["losses"] == 2
    assert result["elo_low"] <= result["elo"] <= result["elo_high"]


def test_parse_player_accepts_named_evaluations():
    def get_settings(text, variant="english"):
        return parse_player(text, variant=variant).settings()

    assert get_settings("network") == EnginePlayer(Network.default()).settings()
    assert get_settings("heuristics", "no-kings") == EnginePlayer(Heuristics.default("no-kings")).settings()
    assert get_settings("heuristics", "no-kings") != get_settings("heuristics")


@pytest.mark.slow
def test_weights_and_python_evaluations_run_in_workers(cli, tmp_path):
    Heuristics.material().save(tmp_path / "my weights.json")
    (tmp_path / "mine.py").write_text("def men(board):\n    return len(board.men(board.turn))\n")
    players = tmp_path / "my weights.json", f"{tmp_path / 'mine.py'}:men"
    serial, parallel = (
        cli("match", *players, "--depth", 2, *SHORT_MATCH_OPTIONS, "--workers", n, "--json").json
        for n in (1, 2)
    )
    assert serial["pairs"] == parallel["pairs"]
    assert serial["players"][1]["moves"] == parallel["players"][1]["moves"] > 0


def test_level_depth_is_unchanged_by_time_limit(cli):
    run = cli(
        "match", "1", "random", "--time", 5, *SHORT_MATCH_OPTIONS, "--workers", 1, "--variant", "no-kings"
    )
    assert "level 1 against random, 2 games" in run.out
    assert run.out.splitlines()[-2].split()[3] == "1.0"


def test_parse_player_treats_command_line_as_hub_engine(tmp_path):
    player = parse_player('hub:"my engine" --x "a,b=c",threads=2,param.tt-size=20', limit=Limit(depth=3))
    assert isinstance(player, HubPlayer) and player.threads == 2
    assert (
        player.settings()
        == HubPlayer(
            ["my engine", "--x", "a,b=c"], limit=Limit(depth=3), parameters={"threads": 2, "tt-size": "20"}
        ).settings()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["11"], "from 1 to 10"),
        (["engin"], "no such file or program"),
        (["absent.json"], "absent.json"),
        (["engine,speed=2"], "unknown option 'speed=2'"),
        (["engine,depth=deep"], "depth must be a whole number"),
        (["engine,threads=0"], "threads"),
        (["engine,timeout=3"], "only a Hub engine"),
        (["random", "--games", 3], "must be even"),
        (["random", "--adjudicate", 7], "endgame build --pieces 7"),
        (["random", "--sprt", "5"], "ELO0,ELO1"),
        (["random", "--sprt", "5,0"], "elo0 must be less than elo1"),
        (["random", "--openings", "absent.txt"], "cannot read absent.txt"),
        (["random", "--out", "absent/m.pdn"], "cannot write absent"),
        (["random", "--variant", "turkish"], "unknown variant"),
    ],
)
def test_match_rejects_invalid_arguments(arguments, message, cli):
    run = cli("match", "random", *arguments)
    assert run.status == 2 and message in run.err
