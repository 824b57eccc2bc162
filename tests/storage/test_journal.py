from pathlib import Path

import pytest

from crownhead.errors import FileError
from crownhead.storage.journal import open_journal


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_interrupted_job(steps, settings="settings"):
    """Record `steps`, interrupt the job, and return the step names that the journal had when opened."""
    with pytest.raises(KeyboardInterrupt), open_journal(Path("out"), settings) as journal:
        for step in steps:
            journal.record_step(step, [step])
        raise KeyboardInterrupt
    return list(journal.steps)


@pytest.mark.parametrize(
    ("corrupt", "expected_steps"),
    [(lambda content: content[:-1], "ab"), (lambda content: content.replace(b'["b"]', b'["B"]'), "a")],
)
def test_journal_keeps_steps_before_corruption(corrupt, expected_steps):
    run_interrupted_job("abc")
    Path("out.unfinished").write_bytes(corrupt(Path("out.unfinished").read_bytes()))
    assert (run_interrupted_job("d"), run_interrupted_job("")) == ([*expected_steps], [*expected_steps, "d"])


def test_journal_with_other_settings_is_rejected_and_preserved():
    run_interrupted_job("a")
    with pytest.raises(FileError, match="other options"):
        run_interrupted_job("b", "other")
    assert run_interrupted_job("") == ["a"]


def test_journal_rejects_newer_version():
    Path("out.unfinished").write_text('{"format": "crownhead-journal", "version": 99}\n')
    with pytest.raises(FileError, match="has version 99, written by a newer release"):
        run_interrupted_job("")


def test_journal_accepts_version_1():
    Path("out.unfinished").write_bytes(Path(__file__).with_name("journal-version-1.unfinished").read_bytes())
    assert run_interrupted_job("") == ["a", "b"]


def test_non_journal_file_is_rejected_and_preserved():
    Path("out.unfinished").write_text("my notes")
    with pytest.raises(FileError, match="is not a Crownhead journal"), open_journal(Path("out"), ""):
        pass
    assert Path("out.unfinished").read_text() == "my notes"
