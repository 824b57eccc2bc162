import json

import pytest

from crownhead import Board, CrownheadError
from crownhead.evaluation import Heuristics, load_evaluation
from crownhead.parallel import Executor

SCRIPT_SOURCE = """
from crownhead.evaluation import Heuristics

print("loaded")

def own_men(board):
    return len(board.men(board.turn))

def broken(board):
    return 1 // 0

summed = Heuristics({"men": 100, "mine": 1.5}, extra={"mine": own_men})
"""
FEN = "B:W32:B1,2"


@pytest.fixture
def script_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SCRIPT_SOURCE)
    return tmp_path / "mine.py"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_function_loads_in_any_encoding(script_path, encoding, capsys):
    script_path.write_text(f"# café {encoding}\n{SCRIPT_SOURCE}", encoding, newline="\r\n")
    assert load_evaluation("mine.py:own_men")(Board(FEN)) == 2
    assert capsys.readouterr().out == ""


def test_heuristics_from_script_support_explain(script_path):
    assert load_evaluation("mine.py:summed").explain(Board(FEN))["mine"] == 3


def test_workers_receive_script_snapshot(script_path):
    heuristics = load_evaluation("mine.py:summed")
    script_path.unlink()
    with Executor(2) as executor:
        assert list(executor.map(heuristics, [Board(FEN)])) == [103]


def test_weights_file_resolves_script_after_directory_rename(script_path, tmp_path):
    (tmp_path / "old").mkdir()
    script_path.rename("old/mine.py")
    load_evaluation("old/mine.py:summed").save("old/w.json")
    (tmp_path / "old").rename("new")
    assert load_evaluation("new/w.json,script=new/mine.py")(Board(FEN)) == 103


def test_heuristic_without_script_must_be_passed_to_load(tmp_path):
    extra = {"one": lambda board: 1}
    Heuristics({"one": 7}, extra).save(tmp_path / "w.json")
    assert Heuristics.load(tmp_path / "w.json", extra=extra)(Board()) == 7
    with pytest.raises(CrownheadError, match="where the heuristic 'one' is"):
        Heuristics.load(tmp_path / "w.json")


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("mine.py", SCRIPT_SOURCE, "as in mine.py:evaluate"),
        ("mine.py:nope", SCRIPT_SOURCE, "no function named 'nope': it has own_men, broken"),
        ("mine.py:broken", SCRIPT_SOURCE, r"broken raised ZeroDivisionError.*line 10.*B:W"),
        ("other.py:f", SCRIPT_SOURCE, "cannot read other.py"),
        ("materiel", SCRIPT_SOURCE, "unknown evaluation 'materiel'"),
        ("mine.py:f", "\ndef f(board)\n", "mine.py, line 2"),
        ("mine.py:f", "\n\nimport nowhere", "line 3: ModuleNotFoundError"),
        ("mine.py:f", "raise SystemExit", "line 1: SystemExit"),
        ("mine.py:f", "import crownhead.evaluation as e; e.load_evaluation('mine.py:f')", "loads itself"),
        ("mine.py:f", "def f(board): return float('nan')", "returned nan, not a number"),
        ("mine.py:f", "def f(board): return '1'", "returned '1', not a number"),
    ],
)
def test_script_error_names_cause_and_location(script_path, name, source, message):
    script_path.write_text(source)
    with pytest.raises(CrownheadError, match=message):
        load_evaluation(name)(Board())


def write_weights_and_script(directory, weights, extra):
    (directory / "w.json").write_text(json.dumps({"version": 1, "weights": weights, "extra": extra}))
    (directory / "spy.py").write_text("open('ran', 'w').close()\ndef one(board):\n    return 1\n")
    return directory / "w.json"


@pytest.mark.parametrize(
    ("weights", "extra"),
    [({"nonsense": 1}, {}), ({"men": "many"}, {}), ({}, {"men": "spy.py:one"}), ({}, {"b": "absent.py:one"})],
)
def test_weights_file_is_validated_before_script_runs(script_path, weights, extra):
    with pytest.raises(CrownheadError, match=r"w\.json"):
        Heuristics.load(
            write_weights_and_script(script_path.parent, weights, {"a": "spy.py:one", **extra}),
            scripts=["spy.py"],
        )
    assert not (script_path.parent / "ran").exists()


def test_script_runs_only_when_named(script_path, cli):
    write_weights_and_script(script_path.parent, {"a": 7}, {"a": "spy.py:one"})
    for command in (
        "analyse --depth 1 --eval w.json",
        "analyse --depth 1 --eval w.json,script=mine.py",
        "match w.json random",
        "tune --from w.json --out new.json",
    ):
        result = cli(*command.split())
        assert (result.status, "write w.json,script=spy.py" in result.err) == (2, True)
    for value in ("w.json", "w.json,script=spy.py", "spy.py:one"):
        output_lines = cli(
            "hub", stdin=f'set-param name=eval value="{value}"\ninit\ngo think\n'
        ).out.splitlines()
        assert (output_lines[0].startswith("error"), "spy.py" in output_lines[0], output_lines[-1]) == (
            True,
            True,
            "done",
        )
    assert not (script_path.parent / "ran").exists()

    source = "w.json,script=spy.py"
    assert load_evaluation(source)(Board()) == 7
    assert cli("match", f"{source},depth=1", "random", "--games", 2, "--workers", 1).status == 0
    assert (
        cli("hub", "--eval", source, stdin=f'set-param name=eval value="{source}"\ninit\n').out == "ready\n"
    )
