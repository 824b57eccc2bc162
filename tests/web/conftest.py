import httpx
import pytest

from crownhead.collection import Collection
from crownhead.search import Limit
from crownhead.web.service import Service
from tests.web.background_server import TIMEOUT_SECONDS, TOKEN, BackgroundServer


@pytest.fixture(scope="session")
def web_server(tmp_path_factory):
    # Analysis runs longer than any test, so an idle engine proves that its search was cancelled.
    service = Service(engine_count=2, limit=Limit(depth=10), analysis_seconds=3600, hash_mb=4, seed=1)
    service.collection = Collection(tmp_path_factory.mktemp("site") / "collection.sqlite")
    service.evaluation_nodes = 100_000
    service.start_warm_up().result()
    web_server = BackgroundServer(service)
    yield web_server
    web_server.stop()


@pytest.fixture
def collection(web_server, tmp_path, monkeypatch):
    """An empty collection for each test, installed in the shared server."""
    monkeypatch.setattr(web_server.service, "collection", Collection(tmp_path / "collection.sqlite"))
    return web_server.service.collection


@pytest.fixture
def api(web_server, collection):
    with httpx.Client(
        base_url=f"{web_server.url}api/v1/", timeout=TIMEOUT_SECONDS, trust_env=False
    ) as client:
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield client
