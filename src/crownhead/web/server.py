"""The listening socket and the Uvicorn server."""

import errno
import ipaddress
import socket

import uvicorn

from crownhead.errors import InvalidArgumentError
from crownhead.web.app import create_app
from crownhead.web.middleware import MAX_JSON_BYTES
from crownhead.web.service import Service

MAX_CONNECTIONS = 200
_MAX_PORT = 65_535


def create_listener(host: str, port: int) -> socket.socket:
    """Return a socket that listens on `host` and `port`. Port 0 selects a free port."""
    if not 0 <= port <= _MAX_PORT:
        raise InvalidArgumentError(f"port must be from 0 to {_MAX_PORT}, got {port}")
    if not host:
        raise InvalidArgumentError("host is empty: expected an address such as 127.0.0.1")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InvalidArgumentError(
                f"port {port} is in use. If Crownhead is running already, open the address that it printed; "
                f"otherwise choose another port, as in --port {port + 1 if port < _MAX_PORT else port - 1}"
            ) from None
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InvalidArgumentError(f"cannot listen on {host}, port {port}: {cause}") from None


def format_url(listener: socket.socket, token: str | None = None, host: str | None = None) -> str:
    """Return the page's URL. `host` defaults to the address of `listener`, or to loopback for a wildcard."""
    address, port = listener.getsockname()[:2]
    url_host: str = host or address
    url_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(url_host, url_host)
    if ":" in url_host:
        url_host = f"[{url_host}]"
    return f"http://{url_host}:{port}/" + (f"?token={token}" if token else "")


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def create_server(service: Service, listener: socket.socket, host: str, token: str) -> uvicorn.Server:
    """Return a server to start with `run([listener])`. `host` is the value of `--host`."""
    is_exposed = not is_loopback(listener)
    host_names = [host, *([socket.gethostname(), f"{socket.gethostname()}.local"] if is_exposed else [])]
    config = uvicorn.Config(
        create_app(service, token, host_names=host_names, allow_any_address=is_exposed),
        log_level="warning",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        ws_max_size=MAX_JSON_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
