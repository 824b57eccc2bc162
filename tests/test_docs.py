"""The examples in the README and the manual run, and their links resolve."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from crownhead.cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


def read_page(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/library.md",
        "docs/bots.md",
        "docs/book.md",
        "docs/proofs.md",
        "docs/collection.md",
        "docs/variants.md",
    ],
)
def test_python_examples_pass(page):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.slow
def test_readme_commands_succeed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^\$ crownhead (.*)", read_page(README), re.MULTILINE)
    assert commands
    for command in commands:
        run = cli(*shlex.split(command))
        assert (run.status, bool(run.out)) == (0, True), run.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read_page(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_manual_lists_every_page_and_command():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in read_page(README)] == []
    assert [name for name in COMMANDS if f"`{name}" not in read_page(ROOT / "docs" / "commands.md")] == []
