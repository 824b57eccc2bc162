import pytest

from crownhead.errors import FileError
from crownhead.storage import check_format_version


@pytest.mark.parametrize("version", [1, 2, 3])
def test_format_version_accepts_current_and_earlier_versions(version):
    assert check_format_version(version, 3, "book.json") == version


@pytest.mark.parametrize("version", [0, -1, None, "2", 2.0, True])
def test_format_version_rejects_invalid_values(version):
    with pytest.raises(FileError, match=r"book\.json is damaged"):
        check_format_version(version, 3, "book.json")


def test_format_version_rejects_a_newer_version():
    with pytest.raises(FileError, match=r"book\.json has version 4.*up to version 3: upgrade Crownhead"):
        check_format_version(4, 3, "book.json")
