"""Scheduling in the engine pool. Each analysis would run for an hour, so these tests require preemption."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from crownhead.search import Limit
from tests.web.background_server import TIMEOUT_SECONDS, wait_until


@pytest.fixture(autouse=True)
def pool(web_server, caplog):
    """The engine pool. After each test, all engines must become idle with nothing logged."""
    yield web_server.service.pool
    wait_until(lambda: web_server.service.pool.busy_count == 0, 20)
    assert [record.message for record in caplog.get_records("call") + caplog.records] == []


@contextlib.contextmanager
def open_stream(web_server, route, **body):
    with web_server.connect_websocket(route) as socket:
        socket.send(json.dumps(body))
        yield lambda: json.loads(socket.recv(TIMEOUT_SECONDS))


def test_pool_serves_a_move_and_more_analyses_than_engines(web_server, api, pool):
    lines = ["9-13", "10-14", "11-15", "11-15 22-18", "11-16 24-20"]
    with contextlib.ExitStack() as stack:
        receivers = {
            line: stack.enter_context(open_stream(web_server, "analysis", moves=line.split()))
            for line in lines
        }
        for line, receive in receivers.items():
            legal_moves = api.post("position", json={"moves": line.split()}).json()["legal_moves"]
            assert receive()["lines"][0]["move"] in [move["notation"] for move in legal_moves]
        wait_until(lambda: pool.busy_count == pool.size)
        assert api.post("move", json={"fen": "B:W29:B18,25"}).json()["move"] == "18-22"


def test_analysis_depths_increase_across_preemption(web_server, api):
    with (
        open_stream(web_server, "analysis", lines=3) as receive,
        open_stream(web_server, "analysis") as receive_other,
    ):
        receive_other()
        depths = [receive()["depth"]]
        api.post("move", json={"level": 5})
        depths += [receive()["depth"] for _ in range(2)]
    assert depths == sorted(set(depths))


def test_analysis_stops_at_the_time_limit(web_server, monkeypatch):
    monkeypatch.setattr(web_server.service, "analysis_seconds", 0.05)
    assert len(web_server.collect_messages("analysis", lines=2)[-1]["lines"]) == 2


def test_reviews_reserve_an_engine_for_moves_and_stop_on_disconnect(web_server, api, pool):
    body = {
        "fen": "B:WK29,K30,K31,K32:BK1,K2,K3,K4",
        "moves": ["1-5", "32-28", "5-1", "28-32"] * 7,
        "seconds": 1,
    }
    with open_stream(web_server, "review", **body), open_stream(web_server, "review", **body):
        wait_until(lambda: pool.busy_count)
        assert api.post("move", json={"level": 2}, timeout=20).is_success
        wait_until(lambda: pool.busy_count == 1, 20)


def test_move_search_is_cancelled_on_disconnect(web_server, api, pool, monkeypatch):
    monkeypatch.setattr(web_server.service, "limit", Limit(time=3600))
    with ThreadPoolExecutor(1) as executor:
        request = executor.submit(api.post, "move", json={"fen": "B:W21-31:B2-12"}, timeout=1)
        wait_until(lambda: pool.busy_count == 1)
        assert isinstance(request.exception(), httpx.ReadTimeout)
