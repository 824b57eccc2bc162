"""Runs the examples of the tutorial, with extra options that shorten its slow commands."""

import doctest
import re
import shlex
from collections import defaultdict
from pathlib import Path

import pytest

from crownhead.classroom import algorithms
from crownhead.evaluation.handcrafted.feature_names import FEATURES

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = (DOCS / "tutorial.md").read_text(encoding="utf-8")
SCRIPTS = [block for block in re.findall(r"```python\n(.*?)```", TUTORIAL, re.DOTALL) if ">>>" not in block]
QUICK_OPTIONS = {
    "compare": "--depth 3",
    "match": "--games 2 --depth 2 --workers 1",
    "tune": "--rounds 1 --games 6 --depth 2 --match-games 2 --match-depth 1 --workers 1 --seed 1",
    "tradeoff": "--games 2 --depth 1 --time 0.001 --workers 1",
    "check-search": "--depth 2 --positions 5",
    "rate": "--games 2 --time 60 --workers 1",
    "tournament": "--games 1 --time 60 --adjudicate 4 --workers 1",
}


def test_tutorial_doctests_pass():
    failed, attempted = doctest.testfile(str(DOCS / "tutorial.md"), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_tutorial_quotes_match_source():
    quoted_blocks = [block for block in SCRIPTS if not block.startswith("# ")]
    source = Path(algorithms.__file__).read_text(encoding="utf-8")
    assert [block in source for block in quoted_blocks] == [True, True]


@pytest.mark.slow
def test_tutorial_commands_succeed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in SCRIPTS:
        if header := re.match(r"# (\w+\.py)\n", block):
            Path(header[1]).write_text(block)
    outputs = defaultdict(str)
    for command in re.findall(r"^\$ crownhead (.*)", TUTORIAL, re.MULTILINE):
        name = command.split()[0]
        quick_options = QUICK_OPTIONS.get(name, "")
        if "--positions" in command:
            quick_options = "--depth 2 --positions 3"
        elif "timed.py" in command:  # An agent takes no depth.
            quick_options = "--games 2 --time 0.002 --adjudicate 4 --workers 1"
        run = cli(*shlex.split(f"{command} {quick_options}"))
        assert run.status == 0, run.err
        outputs[name] += run.out
    assert "16-20" in outputs["tree"]
    assert "pairs" in outputs["tune"] and "pairs" in outputs["analyse"]
    assert "Elo" in outputs["match"] and "nodes a second" in outputs["tradeoff"]
    assert "agrees with minimax" in outputs["check-search"] and "alice: Elo" in outputs["rate"]
    assert "level 3" in outputs["tournament"] and (tmp_path / "results" / "index.html").exists()
    assert "alice.py:search found the values of minimax" in outputs["compare"] and "mcts" in outputs["match"]
    expected_files = {"tree.svg", "alice.svg", "mcts.svg", "table.csv", "nodes.png", "mine.json"}
    assert expected_files <= {path.name for path in tmp_path.iterdir()}


def test_classroom_page_lists_every_feature():
    reference = (DOCS / "classroom.md").read_text(encoding="utf-8")
    assert [name for name, meaning in FEATURES.items() if f"| `{name}` | {meaning} |" not in reference] == []
