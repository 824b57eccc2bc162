import asyncio
import http.client

import httpx
import pytest
from starlette.responses import Response
from websockets.exceptions import InvalidStatus

from crownhead.web.middleware import MAX_JSON_BYTES, MAX_UPLOAD_BYTES, SecurityMiddleware


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8032", 200),
        ("LOCALHOST", 200),
        ("[::1]:8032", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("other.example@localhost", 403),
        ("192.0.2.1", 403),
    ],
)
def test_loopback_server_accepts_only_loopback_hosts(api, web_server, host, status):
    for url in (web_server.url, "setup"):
        assert api.get(url, headers={"Host": host}).status_code == status


def test_exposed_server_accepts_ip_addresses_and_rejects_unknown_hosts():
    async def get_statuses(*hosts):
        transport = httpx.ASGITransport(
            SecurityMiddleware(Response(), host_names=["Study"], allow_any_address=True)
        )
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return [(await client.get("/", headers={"Host": host})).status_code for host in hosts]

    assert asyncio.run(get_statuses("192.0.2.1:1", "study", "other.example")) == [200, 200, 403]


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:1", "null"])
def test_cross_origin_requests_are_rejected(api, web_server, origin):
    assert api.post("position", json={}, headers={"Origin": origin}).status_code == 403
    with pytest.raises(InvalidStatus, match="403"), web_server.connect_websocket("analysis", origin=origin):
        pass


def test_cross_site_requests_reach_the_page_but_not_the_api(api, web_server):
    headers = {"Sec-Fetch-Site": "cross-site"}
    assert api.get(web_server.url, headers=headers).status_code == 200
    assert api.get("ballot", headers=headers).status_code == 403


def test_static_files_have_security_headers_and_stay_inside_their_directory(api, web_server):
    assert "default-src 'self'" in api.get(web_server.url).headers["Content-Security-Policy"]
    assert api.get(f"{web_server.url}static/main.js").headers["Content-Type"].startswith("text/javascript")
    assert api.get(f"{web_server.url}static/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(("route", "limit"), [("pdn/read", MAX_UPLOAD_BYTES), ("position", MAX_JSON_BYTES)])
def test_oversized_content_length_is_rejected_before_the_body_is_sent(web_server, route, limit):
    connection = http.client.HTTPConnection("127.0.0.1", web_server.port, timeout=30)
    connection.request("POST", f"/api/v1/{route}", headers={"Content-Length": str(limit + 1)})
    response = connection.getresponse()
    assert response.status == 413
    assert f"limit of {limit // 10**6} MB" in response.read().decode()
    connection.close()


def test_chunked_body_is_subject_to_the_size_limit(api):
    assert api.post("position", content=iter([b" " * (MAX_JSON_BYTES // 2)] * 3)).status_code == 413
