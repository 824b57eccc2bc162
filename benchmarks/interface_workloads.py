"""The workloads of `interfaces.py`, and the worker process that times them.

A workload is a generator. It prepares its input, yields the function to time, receives its result, and may
yield a JSON form of that. This module also runs with earlier releases, so it uses only what they have.
"""

import contextlib
import dataclasses
import functools
import gc
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from crownhead import Board, Engine, Limit
from crownhead.cli import main as run_cli
from crownhead.collection import Collection
from crownhead.pdn import Game, read_games, write_games
from crownhead.review import review_game

if TYPE_CHECKING:
    from crownhead.rules import Variant

PLAYER = "Ann Lee"
SEARCH_WORDS = "lee open"
SEARCH_NODES = 5000
REVIEW_NODES = 2000
REVIEW_SECONDS = 0.001
TOKEN = "benchmark"

type Workload = Generator[Any, Any]


@dataclasses.dataclass
class Inputs:
    """The paths of three PDN files, and lines of moves from the start position."""

    FILE_FIELDS: ClassVar = ("games", "annotated_games", "problems")
    games: str
    annotated_games: str
    problems: str
    variant: Variant
    game_count: int
    lines: list[list[str]]
    review_moves: list[str]


WORKLOADS: dict[tuple[str, str], Callable[[Inputs], Workload]] = {}


def register_workload(feature: str, interface: str) -> Callable[[Callable[[Inputs], Workload]], object]:
    return lambda workload: WORKLOADS.setdefault((feature, interface), workload)


def register_call(
    feature: str, interface: str, call: Callable[[Inputs], object], *, source: str | None = None
) -> None:
    """Register a workload that is one `call`, with the file in the field `source` as the collection."""

    def run_call(inputs: Inputs) -> Workload:
        reset_collection(source and getattr(inputs, source))
        yield lambda: call(inputs)

    register_workload(feature, interface)(run_call)


def reset_collection(source: str | None) -> None:
    """Replace the collection with one that has only the games of the file `source`, if any."""
    path = Collection().path
    path.unlink(missing_ok=True)
    if source:
        copy_path = path.with_name(f"{Path(source).stem}.sqlite")
        if not copy_path.exists():
            Collection(copy_path).import_games(read_games(source), source="games.pdn")
        shutil.copy(copy_path, path)


def run_command(*arguments: object) -> Any:
    """Run a command with `--json`, and return the object that it prints."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            run_cli([*map(str, arguments), "--json"])
        except SystemExit as exit_request:
            if exit_request.code:
                raise
    return json.loads(output.getvalue())


def run_file_command(suffix: str, *arguments: object) -> str:
    """Run a command that writes the file `--out`, and return that file's digest."""
    path = Collection().path.with_name(f"output{suffix}")
    path.unlink(missing_ok=True)
    run_command(*arguments, "--out", path)
    return compute_digest(path.read_bytes())


def compute_digest(content: bytes) -> str:
    """Return a digest of `content`. Releases spell the apostrophe's HTML entity in different ways."""
    return hashlib.sha256(content.replace(b"&#x27;", b"&#39;")).hexdigest()


@functools.cache
def get_client() -> Any:
    """Return a client that calls the web application in this process."""
    from starlette.testclient import TestClient

    from crownhead.web.app import create_app
    from crownhead.web.service import Service

    service = Service(limit=Limit(nodes=SEARCH_NODES), book=False, endgames=False, seed=1)
    return TestClient(
        create_app(service, TOKEN), "http://localhost/api/v1/", headers={"Authorization": f"Bearer {TOKEN}"}
    ).__enter__()


def send_request(method: str, path: str, **options: Any) -> Any:
    """Return the JSON of the response, or the digest of any other content."""
    response = get_client().request(method, path, **options).raise_for_status()
    is_json = response.headers["content-type"] == "application/json"
    return response.json() if is_json else compute_digest(response.content)


def upload_file(route: str, path: str, **parameters: object) -> Any:
    return send_request("POST", route, content=Path(path).read_bytes(), params=parameters)


def post_lines(route: str, inputs: Inputs) -> list[Any]:
    return [
        send_request("POST", route, json={"variant": inputs.variant, "moves": line}) for line in inputs.lines
    ]


def run_for_lines(inputs: Inputs, *arguments: object) -> list[Any]:
    return [
        run_command(*arguments, "--variant", inputs.variant, "--moves", " ".join(line))
        for line in inputs.lines
    ]


def create_board(variant: Variant, moves: list[str]) -> Board:
    board = Board(variant=variant)
    for move in moves:
        board.push(move)
    return board


def list_boards(inputs: Inputs) -> list[Board]:
    return [create_board(inputs.variant, line) for line in inputs.lines]


def read_file(path: str) -> Workload:
    games = yield lambda: list(read_games(path))
    yield [(str(game), game.line, game.errors, game.warnings) for game in games]


register_workload("read", "library")(lambda inputs: read_file(inputs.games))
register_call("read", "cli", lambda inputs: run_command("games", "check", inputs.games))
register_call("read", "web", lambda inputs: upload_file("pdn/read", inputs.games, game=inputs.game_count))
register_workload("read-annotated", "library")(lambda inputs: read_file(inputs.annotated_games))


@register_workload("write", "library")
def write_file(inputs: Inputs) -> Workload:
    games = list(read_games(inputs.games))
    stream = io.StringIO()
    yield lambda: write_games(stream, games)
    yield stream.getvalue()


register_call("write", "cli", lambda inputs: run_file_command(".pdn", "games", "convert", inputs.games))


@register_workload("write", "web")
def write_game_trees(inputs: Inputs) -> Workload:
    trees = [upload_file("pdn/read", inputs.annotated_games)["game"]] * len(inputs.lines)
    yield lambda: [send_request("POST", "pdn/write", json=tree) for tree in trees]


register_call(
    "import",
    "library",
    lambda inputs: Collection().import_games(read_games(inputs.games), source="games.pdn"),
)
register_call("import", "cli", lambda inputs: run_command("games", "import", inputs.games))
register_call(
    "import", "web", lambda inputs: upload_file("collection/import", inputs.games, name="games.pdn")
)

register_query = functools.partial(register_call, source="games")
register_query("export", "library", lambda _: Collection().export(io.StringIO()))
register_query("export", "cli", lambda _: run_file_command(".pdn", "games", "export"))
register_query("export", "web", lambda _: send_request("GET", "collection/export"))
register_query("search", "library", lambda _: Collection().search(SEARCH_WORDS))
register_query("search", "cli", lambda _: run_command("games", "search", *SEARCH_WORDS.split()))
register_query(
    "search", "web", lambda _: send_request("GET", "collection/games", params={"search": SEARCH_WORDS})
)
register_query("explore", "library", lambda inputs: [*map(Collection().explore, list_boards(inputs))])
register_query("explore", "cli", lambda inputs: run_for_lines(inputs, "games", "explore"))
register_query("explore", "web", lambda inputs: post_lines("collection/explore", inputs))
register_query("report", "library", lambda _: Collection().report(PLAYER))
register_query("report", "cli", lambda _: run_command("games", "report", PLAYER))
register_query("report", "web", lambda _: send_request("GET", "collection/report", params={"player": PLAYER}))


def request_worksheet(output_format: str, _: Inputs) -> Any:
    parameters = {"source": "games.pdn", "count": 240, "format": output_format}
    return send_request("GET", "collection/sheet", params=parameters)


def write_worksheet(output_format: str, inputs: Inputs) -> str:
    return run_file_command(f".{output_format}", "games", "sheet", inputs.problems)


for sheet_format in ("pdf", "html"):
    register_call(f"sheet-{sheet_format}", "cli", functools.partial(write_worksheet, sheet_format))
    register_call(
        f"sheet-{sheet_format}", "web", functools.partial(request_worksheet, sheet_format), source="problems"
    )


def describe_positions(inputs: Inputs) -> list[Any]:
    return [(board.fen(), board.legal_moves, board.outcome()) for board in list_boards(inputs)]


register_call("position", "library", describe_positions)
register_call("position", "cli", lambda inputs: [row["nodes"] for row in run_for_lines(inputs, "perft", 1)])
register_call("position", "web", lambda inputs: post_lines("position", inputs))


@register_workload("move", "library")
def search_positions(inputs: Inputs) -> Workload:
    engine = Engine(book=False, endgames=False)
    yield lambda: [engine.search(board, Limit(nodes=SEARCH_NODES)).move for board in list_boards(inputs)]


register_call("move", "cli", lambda inputs: run_for_lines(inputs, "analyse", "--nodes", SEARCH_NODES))
register_call("move", "web", lambda inputs: post_lines("move", inputs))


def create_review_game(inputs: Inputs) -> Game:
    return Game.from_board(create_board(inputs.variant, inputs.review_moves))


@register_workload("review", "library")
def review_in_library(inputs: Inputs) -> Workload:
    review = yield lambda: review_game(create_review_game(inputs), limit=Limit(nodes=REVIEW_NODES))
    yield [(move.verdict, move.best) for move in review.moves]


@register_workload("review", "cli")
def review_file(inputs: Inputs) -> Workload:
    path = Collection().path.with_name("review.pdn")
    write_games(path, [create_review_game(inputs)])
    yield lambda: run_command("review", path, "--nodes", REVIEW_NODES, "--workers", 1)


@register_workload("review", "web")
def review_over_websocket(inputs: Inputs) -> Workload:
    def request_review() -> Any:
        with get_client().websocket_connect("ws://localhost/api/v1/review") as socket:
            socket.send_json(
                {"variant": inputs.variant, "moves": inputs.review_moves, "seconds": REVIEW_SECONDS}
            )
            while (message := socket.receive_json()).get("progress", 1) < 1:
                pass
            return message

    yield request_review


def run_python(*arguments: str) -> str:
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True, text=True).stdout


def list_first_moves(inputs: Inputs) -> str:
    return run_python(
        "-c", f"import crownhead; print(*crownhead.Board(variant={inputs.variant!r}).legal_moves)"
    )


register_call("start", "library", list_first_moves)
register_call("start", "cli", lambda inputs: run_python("-m", "crownhead", "games", "check", inputs.problems))


def get_cpu_seconds() -> float:
    """Return the CPU time of this process and of its finished children."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def serialize_value(value: object) -> object:
    return vars(value) if dataclasses.is_dataclass(value) else str(value)


def main() -> None:
    """Answer each request line with the workload's CPU seconds and its result."""
    for line in sys.stdin:
        feature, interface, input_fields = json.loads(line)
        workload = WORKLOADS[feature, interface](Inputs(**input_fields))
        timed_function = next(workload)
        gc.collect()
        start_seconds = get_cpu_seconds()
        result = timed_function()
        seconds = get_cpu_seconds() - start_seconds
        with contextlib.suppress(StopIteration):
            result = workload.send(result)
        print(json.dumps([seconds, result], default=serialize_value), flush=True)


if __name__ == "__main__":
    main()
