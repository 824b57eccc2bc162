"""ASGI middleware that validates the host and the origin, limits body sizes and adds security headers."""

import ipaddress
import re
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crownhead.messages import create_message

MAX_IMPORT_BYTES = 100_000_000
MAX_UPLOAD_BYTES = 16_000_000
MAX_JSON_BYTES = 2_000_000
_BODY_LIMITS_BY_PATH = {
    "/api/v1/pdn/read": MAX_UPLOAD_BYTES,
    "/api/v1/collection/save": MAX_UPLOAD_BYTES,
    "/api/v1/collection/carry": MAX_UPLOAD_BYTES,
    "/api/v1/collection/delete": MAX_UPLOAD_BYTES,
    "/api/v1/collection/import": MAX_IMPORT_BYTES,
}
_HOST_PATTERN = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]+)?")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Revalidation stops a browser from mixing cached and new modules after an upgrade.
    "Cache-Control": "no-cache",
}


class SecurityMiddleware:
    """Rejects cross-origin requests, oversized bodies, and unknown hosts, which prevents DNS rebinding.

    The `Host` header must name loopback or one of `host_names`, or with `allow_any_address` an IP address.
    """

    def __init__(self, app: ASGIApp, host_names: Collection[str], allow_any_address: bool) -> None:
        self._app = app
        self._host_names = {"localhost", *(name.lower() for name in host_names)}
        self._allow_any_address = allow_any_address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        rejection_reason = self._get_rejection_reason(scope)
        if rejection_reason and scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        elif rejection_reason:
            await JSONResponse({"error": rejection_reason}, 403)(scope, receive, send_with_headers)
        else:
            await self._app(scope, _limit_body_size(scope, receive), send_with_headers)

    def _get_rejection_reason(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_allowed_host(host):
            return f"the host {host!r} is not allowed"
        origin = headers.get("origin", f"http://{host}").lower()
        is_same_origin = origin in (f"http://{host}", f"https://{host}")
        # A plain GET has no `Origin` header. Another site may link to the page, but may not call the API.
        is_from_other_site = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if not is_same_origin or (is_from_other_site and scope["path"].startswith("/api/")):
            return "cross-origin requests are not allowed"
        return None

    def _is_allowed_host(self, host: str) -> bool:
        match = _HOST_PATTERN.fullmatch(host)
        if not match:
            return False
        host_name = match[1] or match[2]
        try:
            return ipaddress.ip_address(host_name).is_loopback or self._allow_any_address
        except ValueError:
            return host_name in self._host_names


def _limit_body_size(scope: Scope, receive: Receive) -> Receive:
    """Wrap `receive` to raise HTTP 413 when `Content-Length`, or the bytes received, exceed the limit."""
    max_bytes = _BODY_LIMITS_BY_PATH.get(scope["path"], MAX_JSON_BYTES)
    content_length = Headers(scope=scope).get("content-length", "")
    received_bytes = 0

    def check_size(size: int) -> None:
        if size > max_bytes:
            raise HTTPException(413, create_message("error.request_too_large", limit=max_bytes // 10**6))

    async def receive_within_limit() -> Message:
        nonlocal received_bytes
        check_size(int(content_length) if content_length.isdecimal() else 0)
        message = await receive()
        received_bytes += len(message.get("body", b""))
        check_size(received_bytes)
        return message

    return receive_within_limit
