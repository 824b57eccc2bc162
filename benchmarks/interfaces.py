"""Time each feature through the library, the command line and the web API, and compare with a baseline.

    python benchmarks/interfaces.py [--baseline ../older/src] [--seed 7] [--features read import report]

The baseline is another release's `src` directory, or an interpreter that has another release installed. Each
release runs in its own process, with a temporary collection, and the two take turns. The exit status is 1 if
their results differ. The inputs are random games from `--seed`, and the large one is ten times the small one.

Times are CPU milliseconds. A small input is timed three times and a large one once, or `--rounds` times as
often, and the best time counts. Commands and requests run inside the process, so only the feature `start`
includes the start of Python. `growth` is the large input's time divided by the small one's. The script needs
the `test` extra.
"""

import argparse
import contextlib
import itertools
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from interface_workloads import PLAYER, WORKLOADS, Inputs

import crownhead
from crownhead import Board
from crownhead.pdn import Game, write_games
from crownhead.rules.variants import get_rules
from crownhead.storage import get_data_directory

# The typical length of a master game, in plies.
GAME_LENGTHS = {"english": 50, "international": 100, "russian": 60}
INTERFACES = ("library", "cli", "web")
SMALL_PROBLEM_COUNT = 12
SMALL_POSITION_COUNT = 4
SMALL_REVIEW_PLIES = 3
SMALL_ROUNDS = 3
SCALES = (1, 10)
OPENING_PLIES = 6
# These keys depend on the clock.
VOLATILE_KEYS = {"changed", "time", "seconds", "nps"}


def play_random_game(variant: str, rng: random.Random, max_plies: int) -> Board:
    """Return a random game. Some openings are much more frequent than others, as in a real collection."""
    board = Board(variant=get_rules(variant).name)
    for ply in range(max_plies):
        if not (moves := board.legal_moves):
            break
        weights = [0.5**index for index in range(len(moves))] if ply < OPENING_PLIES else None
        board.push(rng.choices(moves, weights)[0])
    return board


def create_game(board: Board, index: int, rng: random.Random) -> Game:
    """Return the game of `board` with tags. `PLAYER` plays every fourth game."""
    players = [f"Player {number}" for number in rng.sample(range(500), 2)]
    if index % 4 == 0:
        players[rng.randrange(2)] = PLAYER
    event = index // 30
    tags = {"Event": f"Open {event}", "Site": f"Town {event % 7}", "Date": f"{1900 + event % 120}.05.01"}
    tags |= {"Round": str(1 + index % 9), "Black": players[0], "White": players[1]}
    if not board.outcome():
        tags["Result"] = rng.choice(["1-0", "0-1", "1/2-1/2"])
    return Game.from_board(board, tags)


def create_problem(board: Board) -> Game:
    """Return the second half of the game of `board`, as a problem whose answer needs no search."""
    moves = board.move_stack
    setup = board.root()
    for move in moves[: len(moves) // 2]:
        setup.push(move)
    problem = Board(setup.fen(), board.variant)
    for move in moves[len(moves) // 2 :][:7]:
        problem.push(move)
    return Game.from_board(problem)


def write_inputs(directory: Path, variant: str, scale: int, game_count: int, seed: int) -> Inputs:
    rng = random.Random(f"{seed} {variant} {scale}")
    boards = [play_random_game(variant, rng, GAME_LENGTHS[variant]) for _ in range(scale * game_count)]
    games = [create_game(board, index, rng) for index, board in enumerate(boards)]
    long_boards = [board for board in boards if len(board.move_stack) > SMALL_REVIEW_PLIES * max(SCALES)]
    lines = [[*map(str, board.move_stack[: rng.randrange(30)])] for board in long_boards]
    paths = {name: str(directory / f"{variant}-{scale}-{name}.pdn") for name in Inputs.FILE_FIELDS}
    write_games(paths["games"], games)
    write_games(paths["problems"], map(create_problem, long_boards[: scale * SMALL_PROBLEM_COUNT]))
    annotated_games = games[: len(games) // 5]
    for game in annotated_games:
        for node in game.root.mainline():
            if rng.random() < 0.1:
                node.comment = "The position is level."
                node.parent.add_variation(rng.choice(node.parent.board().legal_moves))  # type: ignore[union-attr]
    write_games(paths["annotated_games"], annotated_games)
    return Inputs(
        **paths,
        variant=get_rules(variant).name,
        game_count=len(games),
        lines=lines[: scale * SMALL_POSITION_COUNT],
        review_moves=[*map(str, long_boards[0].move_stack[: scale * SMALL_REVIEW_PLIES])],
    )


@contextlib.contextmanager
def start_worker(release: Path, data_directory: Path) -> Iterator[subprocess.Popen[str]]:
    """Run `interface_workloads` with `release`, which is an interpreter or a source directory."""
    data_directory.mkdir()
    kernel_cache = get_data_directory() / "compiled"
    kernel_cache.mkdir(parents=True, exist_ok=True)
    (data_directory / "compiled").symlink_to(kernel_cache, target_is_directory=True)
    environment = {**os.environ, "CROWNHEAD_HOME": str(data_directory)}
    environment["PYTHONPATH"] = str(release.absolute()) if release.is_dir() else ""
    interpreter = sys.executable if release.is_dir() else release
    command = [interpreter, "-W", "ignore", Path(__file__).with_name("interface_workloads.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as worker:
        yield worker


def run_workload(
    worker: subprocess.Popen[str], feature: str, interface: str, inputs: Inputs
) -> tuple[float, Any]:
    """Return the CPU seconds and the result of one run."""
    assert worker.stdin and worker.stdout
    print(json.dumps([feature, interface, vars(inputs)]), file=worker.stdin, flush=True)
    if not (response := worker.stdout.readline()):
        sys.exit(f"{feature} failed through the {interface} in {inputs.variant}")
    seconds, result = json.loads(response)
    return seconds, result


def find_difference(actual: Any, expected: Any, path: str = "result") -> str | None:
    """Describe the first difference, ignoring volatile keys and those that the baseline does not have."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        items = [(key, actual.get(key), expected[key]) for key in expected if key not in VOLATILE_KEYS]
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        items = [*zip(itertools.count(), actual, expected)]
    else:
        return (
            None if actual == expected else f"{path} is {actual!r:.60}, and {expected!r:.60} in the baseline"
        )
    differences = (find_difference(new, old, f"{path}[{key!r}]") for key, new, old in items)
    return next(filter(None, differences), None)


def measure_row(
    workers: list[subprocess.Popen[str]], feature: str, interface: str, inputs: list[Inputs], rounds: int
) -> tuple[list[list[float]], str | None]:
    """Return the best milliseconds by worker and by input, and the first difference between the results."""
    milliseconds = [[math.inf] * len(inputs) for _ in workers]
    difference = None
    for input_index, scaled_inputs in enumerate(inputs):
        for _ in range(rounds * (1 if input_index else SMALL_ROUNDS)):
            runs = [run_workload(worker, feature, interface, scaled_inputs) for worker in workers]
            for times, (seconds, _) in zip(milliseconds, runs, strict=True):
                times[input_index] = min(times[input_index], 1000 * seconds)
            difference = difference or find_difference(runs[0][1], runs[-1][1])
    return milliseconds, difference


def format_row(milliseconds: list[list[float]]) -> str:
    times, *baseline = milliseconds
    cells = [f"{value:.1f}" for value in times]
    cells += [f"{times[1] / times[0]:.1f}"] if len(times) > 1 else ["", ""]
    for baseline_times in baseline:
        cells += [f"{old / new:.2f}x" for old, new in zip(baseline_times, times, strict=True)]
    return "".join(f"{cell:>10}" for cell in cells)


def parse_arguments() -> argparse.Namespace:
    features = [*dict.fromkeys(feature for feature, _ in WORKLOADS)]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--baseline", type=Path, help="another release's src directory or interpreter")
    parser.add_argument("--features", nargs="+", choices=features, default=features)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--variants", nargs="+", choices=GAME_LENGTHS, default=[*GAME_LENGTHS])
    parser.add_argument("--games", type=int, default=200, help="the number of games in the small input")
    parser.add_argument("--rounds", type=int, default=1, help="multiplies the number of timings")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="random by default")
    arguments = parser.parse_args()
    if arguments.baseline and not (
        arguments.baseline.is_file() or (arguments.baseline / "crownhead").is_dir()
    ):
        parser.error(f"--baseline must be an interpreter or contain `crownhead`, got {arguments.baseline}")
    if arguments.games < 2 * SMALL_PROBLEM_COUNT or arguments.rounds < 1:
        parser.error(f"--games must be at least {2 * SMALL_PROBLEM_COUNT}, and --rounds at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    releases = [Path(crownhead.__file__).parents[1], *filter(None, [arguments.baseline])]
    rows = [row for row in WORKLOADS if row[0] in arguments.features and row[1] in arguments.interfaces]
    headers = ["small ms", "large ms", "growth", *["small", "large"] * bool(arguments.baseline)]
    print(f"Seed {arguments.seed}." + " The last columns are speed-ups." * bool(arguments.baseline))
    has_difference = False
    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as stack:
        workers = [
            stack.enter_context(start_worker(release, Path(directory, f"data-{index}")))
            for index, release in enumerate(releases)
        ]
        for variant in arguments.variants:
            print(f"\n{variant:24}" + "".join(f"{header:>10}" for header in headers))
            inputs = [
                write_inputs(Path(directory), variant, scale, arguments.games, arguments.seed)
                for scale in SCALES
            ]
            for feature, interface in rows:
                row_inputs = inputs[:1] if feature == "start" else inputs
                milliseconds, difference = measure_row(
                    workers, feature, interface, row_inputs, arguments.rounds
                )
                print(f"{feature:16}{interface:8}{format_row(milliseconds)}", difference or "", flush=True)
                has_difference |= bool(difference)
    sys.exit(has_difference)


if __name__ == "__main__":
    main()
