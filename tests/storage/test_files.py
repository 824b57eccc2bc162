import os
import stat
import sys
from pathlib import Path

import pytest

from crownhead import storage
from crownhead.errors import FileError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes, links and devices")


def write_text(path, text):
    with storage.atomic_write(path) as file:
        file.write(text)


def test_environment_overrides_data_directory(monkeypatch):
    monkeypatch.setenv("CROWNHEAD_HOME", "~/elsewhere")
    assert storage.get_data_directory() == Path.home() / "elsewhere"
    monkeypatch.setenv("CROWNHEAD_HOME", "")
    assert storage.get_data_directory().name == "crownhead"


def test_atomic_write_uses_utf8_without_newline_translation(tmp_path):
    write_text(tmp_path / "game", "Andr\u00e9\n")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"Andr\xc3\xa9\n"]


def test_interrupted_write_leaves_only_old_file(tmp_path):
    write_text(tmp_path / "game", "old")
    with pytest.raises(KeyboardInterrupt), storage.atomic_write(tmp_path / "game", binary=True) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_atomic_write_accepts_longest_file_name(tmp_path):
    write_text(tmp_path / ("g" * 250), "text")
    assert (tmp_path / ("g" * 250)).read_text() == "text"


@pytest.mark.parametrize(("name", "cause"), [("", "it is a directory"), ("absent/game", "No such file")])
def test_write_error_names_path_and_cause(tmp_path, name, cause):
    with pytest.raises(FileError, match=cause) as error:
        write_text(tmp_path / name, "text")
    assert str(tmp_path / name) in str(error.value)


@posix_only
def test_atomic_write_preserves_links_and_permissions(tmp_path):
    target = tmp_path / "target"
    link = tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_text(link, "new")
    assert (link.is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (
        True,
        "new",
        0o600,
    )


@posix_only
def test_atomic_write_does_not_replace_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(tmp_path / "pipe", "text")
        assert reader.read() == "text"
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_read_text_detects_encoding_and_line_endings(tmp_path, encoding, line_end):
    (tmp_path / "file").write_bytes(f"Andr\u00e9{line_end}11\u201315".encode(encoding))
    assert storage.read_text(tmp_path / "file", max_bytes=100) == "Andr\u00e9\n11\u201315"


def test_read_bytes_rejects_missing_or_oversized_file(tmp_path):
    with pytest.raises(FileError, match=r"cannot read .*absent: No such file"):
        storage.read_bytes(tmp_path / "absent", max_bytes=4)
    write_text(tmp_path / "file", "12345")
    assert storage.read_bytes(tmp_path / "file", max_bytes=5) == b"12345"
    with pytest.raises(FileError, match="limit of 4 bytes"):
        storage.read_bytes(tmp_path / "file", max_bytes=4)
