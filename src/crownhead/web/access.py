"""Bearer token authentication. Loopback needs it too, because every local account can connect to the port."""

import contextlib
import secrets
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request

from crownhead.collection import Collection
from crownhead.collection.database import open_transaction
from crownhead.html_templates import render_template
from crownhead.messages import create_message

_TOKEN_BYTES = 16


def generate_token() -> str:
    return secrets.token_hex(_TOKEN_BYTES)


def get_or_create_token(collection: Collection) -> str:
    """Return the token stored in `collection`, so that open tabs and bookmarks stay valid after a restart."""
    with open_transaction(collection.path, write=True) as db:
        db.execute("INSERT OR IGNORE INTO settings VALUES ('token', ?)", [generate_token()])
        return str(db.execute("SELECT value FROM settings WHERE name = 'token'").fetchone()[0])


def revoke_token(collection: Collection) -> None:
    with open_transaction(collection.path, write=True) as db:
        db.execute("DELETE FROM settings WHERE name = 'token'")


@contextlib.contextmanager
def open_browser(url: str) -> Iterator[None]:
    """Open `url` through a redirect file that only this account can read, and delete the file on exit.

    `url` contains the token, and every account can read a browser's command line in the process list.
    """
    with tempfile.TemporaryDirectory(prefix="crownhead-", ignore_cleanup_errors=True) as directory:
        redirect_path = Path(directory, "open.html")
        redirect_path.touch(mode=0o600)
        redirect_path.write_text(render_template("crownhead.web", "redirect.html", url=url), encoding="utf-8")
        # `webbrowser.open` blocks until some browsers exit.
        threading.Thread(target=webbrowser.open, args=(redirect_path.as_uri(),), daemon=True).start()
        yield


async def require_token(request: Request) -> None:
    """Raise HTTP 401 unless the `Authorization` header of `request` contains the server's token."""
    expected_token: str = request.app.state.token
    request_token = request.headers.get("authorization", "").removeprefix("Bearer ")
    if not secrets.compare_digest(request_token.encode(), expected_token.encode()):
        raise HTTPException(
            401,
            create_message("error.token"),
            {"WWW-Authenticate": "Bearer"},
        )
