import os
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pytest

from crownhead import Engine
from crownhead.web.service import Service
from tests.web.background_server import TIMEOUT_SECONDS, BackgroundServer


def test_serve_reports_a_port_in_use(cli):
    with socket.create_server(("127.0.0.1", 0)) as other_listener:
        port = other_listener.getsockname()[1]
        run = cli("serve", "--port", port, "--no-browser")
    assert run.status == 2
    assert f"port {port} is in use" in run.err


@pytest.mark.parametrize(
    ("option", "value", "expected_error"),
    [
        ("--port", 70_000, "port must be from 0 to 65535, got 70000"),
        ("--host", "", "host is empty"),
        ("--engines", 1, "--engines must be from 2 to 64, got 1"),
        ("--analysis-time", "nan", "--analysis-time must be above 0"),
        ("--time", 61, "at most 60 seconds"),
    ],
)
def test_serve_rejects_invalid_options(cli, option, value, expected_error):
    run = cli("serve", "--port", 0, "--no-browser", option, value)
    assert run.status == 2
    assert expected_error in run.err


def test_serve_opens_the_browser_through_a_private_file_without_the_token_in_its_url(cli, monkeypatch):
    opened_urls = queue.Queue()
    observed = {}

    def inspect_redirect_file(*_):
        observed["url"] = opened_urls.get(timeout=TIMEOUT_SECONDS)
        assert "token" not in observed["url"]
        path = observed["path"] = Path.from_uri(observed["url"])
        observed["html"] = path.read_text(encoding="utf-8")
        observed["modes"] = (path.parent.stat().st_mode & 0o777, path.stat().st_mode & 0o777)

    monkeypatch.setattr("webbrowser.open", opened_urls.put)
    monkeypatch.setattr("uvicorn.Server.run", inspect_redirect_file)
    monkeypatch.setattr(Service, "start_warm_up", lambda _: None)
    run = cli("serve", "--port", 0, "--hash", 1)
    [(url, token)] = re.findall(r"(http://\S+token=(\w+))", run.out)
    assert token not in observed["url"]
    assert f'content="0; url={url}"' in observed["html"]
    assert os.name == "nt" or observed["modes"] == (0o700, 0o600)
    assert not observed["path"].parent.exists()


def test_server_responds_while_the_engine_compiles(monkeypatch):
    compile_gate = threading.Event()
    monkeypatch.setattr(Engine, "prepare", lambda *_: compile_gate.wait(TIMEOUT_SECONDS))
    service = Service(engine_count=2, hash_mb=1)
    warm_up_future = service.start_warm_up()
    web_server = BackgroundServer(service)
    try:
        response = httpx.post(
            f"{web_server.url}api/v1/position", json={}, timeout=TIMEOUT_SECONDS, trust_env=False
        )
        assert (len(response.json()["legal_moves"]), warm_up_future.done()) == (7, False)
    finally:
        service.close()
        compile_gate.set()
        web_server.stop()


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.usefixtures("web_server")  # it compiles the kernels
def test_serve_listens_on_loopback_with_a_token_until_sigint():
    # A shell that runs the tests in the background makes them inherit an ignored SIGINT.
    program = (
        "import signal; signal.signal(2, signal.default_int_handler); import crownhead.cli as c; c.main()"
    )
    command = [sys.executable, "-c", program, "serve", "--port", "0", "--no-browser", "--hash", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            [(url, token)] = re.findall(r"(http://127\.0\.0\.1:\d+/)\?token=(\w+)", process.stdout.readline())
            assert "<title>Crownhead" in httpx.get(url, timeout=TIMEOUT_SECONDS, trust_env=False).text
            for headers, status in [({}, 401), ({"Authorization": f"Bearer {token}"}, 200)]:
                export_url = f"{url}api/v1/collection/export"
                assert (
                    httpx.get(
                        export_url, headers=headers, timeout=TIMEOUT_SECONDS, trust_env=False
                    ).status_code
                    == status
                )
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=TIMEOUT_SECONDS)[1]
            assert process.returncode == 0
        finally:
            process.kill()
