"""Routes that reach the user's data or code: the collection, tablebase builds and agents."""

import re

import pytest

from crownhead.endgame import Endgames
from crownhead.web import access
from crownhead.web.agents import load_agents
from crownhead.web.tablebase_builder import TablebaseBuilder
from tests.web.background_server import wait_until

SIX_PIECE_FEN = "B:W12,13,K8:BK1,3,6"
AGENT_SOURCE = """
def choose(board):
    return "1-2" if len(board.move_stack) > 1 else board.legal_moves[-1]
"""


def test_collection_and_tablebase_routes_require_the_token(api):
    paths = api.get("openapi.json").json()["paths"]
    del api.headers["Authorization"]
    for path in filter(re.compile("collection|endgames").search, paths):
        for method in paths[path]:
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                response = api.request(method, path.removeprefix("/api/v1/"), headers=headers)
                assert response.status_code == 401, path
    assert api.get("collection/games", headers={"Authorization": "Bearer secret"}).json()["total"] == 0
    assert api.post("position", json={}).is_success


def test_token_persists_until_revoked(collection):
    token = access.get_or_create_token(collection)
    assert access.get_or_create_token(collection) == token
    access.revoke_token(collection)
    assert access.get_or_create_token(collection) != token


@pytest.mark.parametrize(
    ("fen", "command", "buildable"),
    [
        (SIX_PIECE_FEN, "--pieces 6", True),
        ("B:W21-24:B1-4", "--pieces 8 --per-side 4", True),
        ("B:W21-23:B1-5", "--pieces 8 --per-side 5", False),
    ],
)
def test_probe_names_the_tablebases_that_cover_a_position(api, fen, command, buildable):
    probe_result = api.post("knowledge", json={"fen": fen}).json()
    assert (probe_result["advice"].endswith(command), probe_result["buildable"]) == (True, buildable)


@pytest.mark.parametrize("fen", [None, "B:WK32:BK1,K5", "B:WK28,K1:BK14,K15,K18"])
def test_probe_has_no_advice_if_no_build_would_help(api, fen):
    assert api.post("knowledge", json={"fen": fen}).json()["advice"] is None


@pytest.mark.slow
def test_builder_runs_one_build_at_a_time_and_can_be_stopped(api, web_server, tmp_path, monkeypatch):
    def build_until_stopped(pieces, *, variant, per_side, progress):
        build_calls.append((pieces, variant, per_side))
        wait_until(lambda: progress(1, 2))

    build_calls = []
    endgames = Endgames(tmp_path)
    monkeypatch.setattr(endgames, "build", build_until_stopped)
    monkeypatch.setattr(web_server.service, "builder", TablebaseBuilder(endgames, on_finished=lambda: None))
    for _ in range(2):
        assert api.post("endgames/build", json={"pieces": 7}).json()["build"]["running"]
    assert "another build is running" in api.post("endgames/build", json={"pieces": 6}).json()["error"]
    api.post("endgames/stop")
    wait_until(lambda: not web_server.service.builder.status.running)
    assert "was stopped" in api.get("endgames").json()["build"]["error"]
    assert build_calls == [(7, "english", 4)]


def test_move_accepts_only_agents_loaded_at_startup(api, web_server, tmp_path, monkeypatch):
    (file := tmp_path / "alice.py").write_text(AGENT_SOURCE)
    assert "there is no agent" in api.post("move", json={"agent": str(file)}).json()["error"]
    monkeypatch.setattr(web_server.service, "agents", load_agents([str(file)]))
    try:
        (name,) = api.get("setup").json()["agents"]
        assert api.post("move", json={"agent": name}).json() == {"move": "12-16", "score": None}
        error_message = api.post("move", json={"agent": name, "moves": ["11-15", "23-19"]}).json()["error"]
        assert "made no move" in error_message and "1-2" in error_message
    finally:
        web_server.service.agents[name].player.close()
