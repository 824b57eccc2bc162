import pytest

from crownhead.collection import Collection


@pytest.fixture
def collection(tmp_path, monkeypatch):
    """An empty collection, which the commands also use. The kernel cache is not moved."""
    path = tmp_path / "collection.sqlite"
    monkeypatch.setattr("crownhead.collection.Collection", lambda: Collection(path))
    return Collection(path)
