import json

import pytest

from crownhead import Board
from crownhead.proof import Certificate, verify_certificate
from tests.proof.positions import DRAW_FEN, HARD_FEN


@pytest.mark.slow
def test_proof_streams_its_result_and_serves_its_certificate(api, web_server, tmp_path):
    result = web_server.collect_messages("proof", fen=DRAW_FEN)[-1]
    assert (result["lower_bound"], result["upper_bound"], result["helpful_build"]) == ("draw", "draw", None)
    (tmp_path / "a.proof").write_bytes(api.get("proof/certificate", params={"id": result["id"]}).content)
    certificate = Certificate.load(tmp_path / "a.proof")
    assert (verify_certificate(certificate).outcome, len(certificate)) == ("draw", result["positions"])
    moves = api.post("proof/moves", json={"id": result["id"], "fen": DRAW_FEN}).json()["moves"]
    assert moves == [*map(str, certificate.list_moves(Board(DRAW_FEN)))]
    assert api.post("proof/moves", json={"id": result["id"], "variant": "russian"}).json() == {"moves": []}
    assert "Press Prove again" in api.post("proof/moves", json={"id": "unknown"}).json()["error"]


@pytest.mark.slow
def test_disconnecting_stops_a_proof_and_starts_the_next(web_server):
    with web_server.connect_websocket("proof") as socket:
        socket.send(json.dumps({"fen": HARD_FEN}))
        assert json.loads(socket.recv())["helpful_build"] == [8, 4]
    assert web_server.collect_messages("proof", fen=HARD_FEN, seconds=0.01)[-1]["stop_reason"] == "limit"
