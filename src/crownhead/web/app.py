"""The FastAPI application: static files, routers, and the conversion of exceptions to error responses."""

import mimetypes
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.staticfiles import StaticFiles

from crownhead.collection.records import CollectionError
from crownhead.errors import CrownheadError, Remedy
from crownhead.messages import Language, load_catalogue
from crownhead.web.access import require_token
from crownhead.web.agents import ForfeitError
from crownhead.web.api import (
    collection,
    endgames,
    exercises,
    imports,
    migration,
    pdn_files,
    player_reports,
    positions,
    probes,
    progress,
    proofs,
    puzzles,
    reviews,
    search_trees,
    searches,
    worksheets,
)
from crownhead.web.api.connections import format_validation_error
from crownhead.web.api.models import ResponseModel
from crownhead.web.api.translations import MessageInfo, replace_surrogates, serialize_message
from crownhead.web.middleware import SecurityMiddleware
from crownhead.web.service import Service

STATIC = Path(__file__).with_name("static")
# Windows reads media types from its registry, where a wrong entry would stop the page's modules from loading.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_PUBLIC_ROUTERS = [
    module.router
    for module in (positions, searches, reviews, proofs, probes, pdn_files, search_trees, exercises, puzzles)
]
_AUTHENTICATED_ROUTERS = [
    collection.router,
    imports.router,
    progress.router,
    migration.router,
    player_reports.router,
    worksheets.router,
    puzzles.collection_router,
    endgames.router,
]


class ErrorResponse(ResponseModel):
    """The body of a response with a 4xx status."""

    error: str
    message: MessageInfo | None = None
    """The translatable form of `error`, if it has one."""
    remedy: Remedy | None = None
    """The option that the user can change to make the request succeed."""
    forfeit: bool = False
    """Whether an agent has forfeited the game by this error."""


def create_app(
    service: Service, token: str, *, host_names: Collection[str] = (), allow_any_address: bool = False
) -> FastAPI:
    """Return the application. The collection and tablebase routes require `token`.

    `host_names` and `allow_any_address` are passed to `SecurityMiddleware`.
    """
    # The interactive docs are disabled because they load scripts from a CDN.
    app = FastAPI(title="Crownhead", version="1", openapi_url="/api/v1/openapi.json", docs=None)
    app.state.service = service
    app.state.token = token
    app.state.run_id = uuid.uuid4().hex
    error_responses: dict[int | str, dict[str, Any]] = {"4XX": {"model": ErrorResponse}}
    for router in _PUBLIC_ROUTERS:
        app.include_router(router, prefix="/api/v1", responses=error_responses)
    for router in _AUTHENTICATED_ROUTERS:
        app.include_router(
            router, prefix="/api/v1", responses=error_responses, dependencies=[Depends(require_token)]
        )
    for error_type in (CrownheadError, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(error_type, _handle_error)
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.add_api_route("/", _get_index_page, methods=["GET", "HEAD"], include_in_schema=False)
    app.add_api_route("/static/locales/{language}.json", _get_catalogue, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(SecurityMiddleware, host_names=host_names, allow_any_address=allow_any_address)
    return app


async def _get_index_page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


async def _get_catalogue(language: Language) -> JSONResponse:
    return JSONResponse(load_catalogue(language))


async def _handle_error(_: Request, error: Exception) -> Response:
    status = 400
    message = str(error)
    headers = None
    if isinstance(error, RequestValidationError):
        status = 422
        message = format_validation_error(error.errors())
    elif isinstance(error, HTTPException):
        status = error.status_code
        message = error.detail
        headers = error.headers
    elif isinstance(error, CollectionError):
        status = 409  # the request is valid, and the client may retry it
    body = ErrorResponse(
        error=replace_surrogates(message),
        message=serialize_message(message),
        remedy=getattr(error, "remedy", None),
        forfeit=isinstance(error, ForfeitError),
    )
    return Response(body.model_dump_json(exclude_defaults=True), status, headers, "application/json")
