"""Request cancellation on client disconnect, and the protocol of the WebSocket routes."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.websockets import WebSocket, WebSocketDisconnect

from crownhead.errors import CrownheadError
from crownhead.web.api.translations import serialize_message

Publisher = Callable[[BaseModel], None]

_CLOSE_NORMAL = 1000
_CLOSE_POLICY_VIOLATION = 1008
_REQUEST_TIMEOUT_SECONDS = 10
_SEND_INTERVAL_SECONDS = 0.1  # throttles the shallow depths, which finish faster than a user can read them


def format_validation_error(errors: Iterable[Mapping[str, Any]]) -> str:
    """Return the first of Pydantic's `errors`, prefixed with the path of its field."""
    error = next(iter(errors))
    path = ".".join(str(part) for part in error["loc"] if part not in ("body", "query"))
    return f"{path}: {error['msg']}" if path and error["type"] != "json_invalid" else str(error["msg"])


async def cancel_on_disconnect[Result](connection: Request | WebSocket, job: Awaitable[Result]) -> Result:
    """Return the result of `job`, or cancel it and raise `ClientDisconnect` if the client disconnects first.

    The body of an HTTP request must have been read already.
    """

    async def wait_for_disconnect() -> None:
        while not (await connection.receive())["type"].endswith(".disconnect"):
            pass

    job_task = asyncio.ensure_future(job)
    disconnect_task = asyncio.ensure_future(wait_for_disconnect())
    try:
        await asyncio.wait([job_task, disconnect_task], return_when=asyncio.FIRST_COMPLETED)
        if not job_task.done():
            raise ClientDisconnect
        return job_task.result()
    finally:
        job_task.cancel()
        disconnect_task.cancel()


async def serve_stream[Body: BaseModel](
    socket: WebSocket, body_type: type[Body], handler: Callable[[Body, Publisher], Awaitable[None]]
) -> None:
    """Read one message of `body_type`, send the messages that `handler` publishes, and close `socket`."""
    await socket.accept()
    with contextlib.suppress(ClientDisconnect, WebSocketDisconnect):
        try:
            body = body_type.model_validate_json(await _receive_request(socket))
            await cancel_on_disconnect(
                socket, _send_throttled(socket, lambda publish: handler(body, publish))
            )
        except (CrownheadError, ValidationError) as error:
            message = (
                format_validation_error(error.errors()) if isinstance(error, ValidationError) else str(error)
            )
            message_info = serialize_message(message)
            await socket.send_json(
                {"error": message} | ({"message": message_info.model_dump()} if message_info else {})
            )
            await socket.close(_CLOSE_POLICY_VIOLATION)
        else:
            await socket.close(_CLOSE_NORMAL)


async def _receive_request(socket: WebSocket) -> str | bytes:
    try:
        message = await asyncio.wait_for(socket.receive(), _REQUEST_TIMEOUT_SECONDS)
    except TimeoutError:
        raise CrownheadError(f"no request was received within {_REQUEST_TIMEOUT_SECONDS} seconds") from None
    if message["type"] == "websocket.disconnect":
        raise ClientDisconnect
    return message.get("text") or message.get("bytes") or ""


async def _send_throttled(socket: WebSocket, handler: Callable[[Publisher], Awaitable[None]]) -> None:
    """Run `handler`, and send the latest message that it has published after each send interval."""
    pending_messages: list[BaseModel] = []

    def publish_message(message: BaseModel) -> None:
        pending_messages[:] = [message]

    task = asyncio.ensure_future(handler(publish_message))
    try:
        while pending_messages or not task.done():
            await asyncio.wait([task], timeout=_SEND_INTERVAL_SECONDS)
            if pending_messages:
                await socket.send_text(pending_messages.pop().model_dump_json())
        task.result()
    finally:
        task.cancel()
