"""`crownhead serve`."""

import contextlib
import socket
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from crownhead.cli import options
from crownhead.errors import FileError
from crownhead.text import sanitize_line

if TYPE_CHECKING:
    from crownhead.collection import Collection


@options.expand_option_groups
def run_command(
    *,
    port: Annotated[int, typer.Option("--port", help="The port to listen on; 0 selects a free one.")] = 8032,
    host: Annotated[
        str, typer.Option("--host", help="The address to listen on; 0.0.0.0 lets other devices connect.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Revoke the access token, and generate a new one.")
    ] = False,
    agent: Annotated[
        list[str] | None,
        typer.Option("--agent", help="Offer this agent file as a player in Play and Watch. May be repeated."),
    ] = None,
    engines: Annotated[
        int | None,
        typer.Option(
            "--engines",
            help="The number of engines that all tabs share; by default one per core, from 2 to 4.",
        ),
    ] = None,
    analysis_time: Annotated[
        float,
        typer.Option("--analysis-time", help="Stop analysing a position after this many seconds of search."),
    ] = 60,
    search_limits: options.SearchLimits,
    engine_settings: options.EngineSettings,
    seed: options.Seed = None,
) -> None:
    """Open a board in the browser: play, watch, analyse, review, train, and keep your games.

    --depth, --nodes and --time limit the searches of the top level and of hints, which take one second by
    default and at most 60. --threads and --hash apply to each engine. With several threads, the verdicts of
    reviews and quizzes are not reproducible.
    """
    from crownhead.web import access, server
    from crownhead.web.service import Service

    with server.create_listener(host, port) as listener:
        service = Service(
            engine_count=engines,
            limit=search_limits.to_limit(),
            analysis_seconds=analysis_time,
            **engine_settings.to_kwargs(),
            seed=seed,
            agent_specs=agent or [],
        )
        service.start_warm_up()
        token = _get_token(service.collection, should_renew=new_token)
        url = server.format_url(listener, token)
        web_server = server.create_server(service, listener, host, token)
        print(f"Crownhead is at {url} (Ctrl-C stops it)", flush=True)
        if not server.is_loopback(listener):
            print(
                f"On another device, open {server.format_url(listener, token, socket.gethostname())}, or put "
                "this computer's address in place of its name.\nAnyone who can reach it can use the engine, "
                "but only the token opens your games.",
                file=sys.stderr,
            )
        browser = contextlib.nullcontext() if no_browser else access.open_browser(url)
        with browser, contextlib.suppress(KeyboardInterrupt):
            web_server.run([listener])
        service.close()


def _get_token(collection: Collection, *, should_renew: bool) -> str:
    """Return the stored token or, if `collection` is not writable, a temporary token for this run."""
    from crownhead.web import access

    try:
        if should_renew:
            access.revoke_token(collection)
        return access.get_or_create_token(collection)
    except FileError as error:
        print(sanitize_line(f"warning: {error}"), file=sys.stderr)
        return access.generate_token()
