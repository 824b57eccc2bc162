import pytest

from tests.hub.client import HubClient


@pytest.fixture
def client():
    client = HubClient()
    yield client
    client.disconnect()
