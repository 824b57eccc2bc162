"""One interface to the Python, JavaScript and C engines, so that all three run `vectors.json`.

`read_positions` and `run_searches` take a list of vectors, and return a dictionary for each.
"""

import contextlib
import ctypes
import dataclasses
import itertools
import json
import os
import random
import shutil
import subprocess
from ctypes import POINTER, c_char_p, c_double, c_int, c_uint, c_void_p
from pathlib import Path

import pytest

from crownhead import Board, Engine, Limit
from crownhead.errors import CrownheadError
from crownhead.search.levels import choose_move

TEST_DIRECTORY = Path(__file__).parent


def find_program(name):
    """Return the path of the program `name`. If it is missing, fail in CI and skip the test elsewhere."""
    abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
    return shutil.which(name) or abort_test(f"{name} is not installed")


def run_node(*arguments, stdin=""):
    command = [find_program("node"), *arguments]
    return json.loads(subprocess.check_output(command, input=stdin, text=True, timeout=120))


def query_module(directory, variant, *requests, hash_mb=32, flags=()):
    return run_node(
        *flags,
        TEST_DIRECTORY / "query_module.mjs",
        directory,
        variant,
        str(hash_mb),
        stdin=json.dumps(requests),
    )


class CLimit(ctypes.Structure):
    _fields_ = (
        *((name, c_double) for name in ("seconds", "nodes", "clock", "increment", "level", "slice")),
        *((name, c_int) for name in ("depth", "moves_to_go", "lines", "book", "endgames")),
        *(("seed", c_uint), ("stop_flag", c_void_p)),
    )


class CLine(ctypes.Structure):
    _fields_ = (
        *(("move", c_char_p), ("pv", c_char_p), ("nodes", c_double), ("seconds", c_double)),
        *((name, c_int) for name in ("depth", "value", "result", "plies", "is_draw")),
    )


@contextlib.contextmanager
def open_library(directory):
    """Yield the loaded library and a new engine."""
    (path,) = (path for path in directory.iterdir() if path.suffix in (".so", ".dll", ".dylib"))
    api = ctypes.CDLL(str(path))
    api.crownhead_new.restype = c_void_p
    api.crownhead_best_line.restype = POINTER(CLine)
    api.crownhead_error.restype = api.crownhead_fen.restype = c_char_p
    # The first member of each of these structures is its text.
    for function in (api.crownhead_legal_move, api.crownhead_last_move, api.crownhead_game_over):
        function.restype = POINTER(c_char_p)
    engine = c_void_p(api.crownhead_new(32))
    try:
        yield api, engine
    finally:
        api.crownhead_free(engine)


def describe_position(fen, legal_moves, termination):
    return {"fen": fen, "legal_moves": legal_moves, "termination": termination, "is_over": bool(termination)}


def describe_search(move, depth, scores):
    return {
        "move": move,
        "depth": depth,
        **scores[0],
        "line_outcomes": [score["outcome"] for score in scores],
    }


class PythonHost:
    def __init__(self, variant):
        self.variant = variant

    def create_board(self, vector):
        board = Board(vector["fen"], self.variant)
        for move in vector["moves"]:
            board.push(move)
        return board

    def read_positions(self, vectors):
        return [self.read_position(vector) for vector in vectors]

    def read_position(self, vector):
        try:
            board = self.create_board(vector)
        except CrownheadError as error:
            return {"error": str(error)}
        outcome = board.outcome()
        legal_moves = [str(move) for move in board.legal_moves]
        return describe_position(board.fen(), legal_moves, outcome and outcome.termination.name)

    def run_searches(self, vectors):
        return [self.run_search(self.create_board(vector), **vector["limit"]) for vector in vectors]

    def run_search(self, board, endgames=False, lines=1, level=None, **limit):
        engine = Engine(book=False, endgames=endgames)
        if level:
            result = choose_move(engine, board, level, random.Random(0))
        else:
            result = engine.search(board, Limit(**limit), lines=lines)
        scores = [dataclasses.asdict(line.score) for line in result.lines]
        return describe_search(str(result.move), result.depth, scores)


class JavaScriptHost:
    def __init__(self, directory, variant):
        self.directory = directory
        self.variant = variant

    def call_method(self, method, vectors):
        requests = []
        for vector in vectors:
            limit = {key.replace("_to_go", "ToGo"): value for key, value in vector.get("limit", {}).items()}
            seed = {"seed": 0} if limit else {}
            requests.append((method, {"fen": vector["fen"], "moves": vector["moves"], **limit, **seed}))
        return query_module(self.directory, self.variant, *requests)

    def read_positions(self, vectors):
        return [
            reply
            if "error" in reply
            else describe_position(
                reply["fen"],
                [move["move"] for move in reply["legalMoves"]],
                reply["outcome"] and reply["outcome"]["termination"],
            )
            for reply in self.call_method("position", vectors)
        ]

    def run_searches(self, vectors):
        return [
            describe_search(reply["move"], reply["depth"], [line["score"] for line in reply["lines"]])
            for reply in self.call_method("search", vectors)
        ]


class CHost:
    def __init__(self, api, engine):
        self.api = api
        self.engine = engine

    def set_position(self, vector):
        fen = None if vector["fen"] is None else vector["fen"].encode()
        return self.api.crownhead_set_position(self.engine, fen, " ".join(vector["moves"]).encode())

    def iterate_items(self, function):
        """Yield what `function` points to for each index, until it returns NULL."""
        for pointer in itertools.takewhile(
            bool, (function(self.engine, index) for index in itertools.count())
        ):
            yield pointer[0]

    def read_positions(self, vectors):
        return [self.read_position(vector) for vector in vectors]

    def read_position(self, vector):
        if not self.set_position(vector):
            return {"error": self.api.crownhead_error(self.engine).decode()}
        legal_moves = [text.decode() for text in self.iterate_items(self.api.crownhead_legal_move)]
        outcome = self.api.crownhead_game_over(self.engine)
        termination = outcome[0].decode() if outcome else None
        return describe_position(self.api.crownhead_fen(self.engine).decode(), legal_moves, termination)

    def run_searches(self, vectors):
        return [self.run_search(vector) for vector in vectors]

    def run_search(self, vector):
        limit = {"seconds" if key == "time" else key: value for key, value in vector["limit"].items()}
        self.api.crownhead_new_game(self.engine)
        assert self.set_position(vector)
        assert self.api.crownhead_search(self.engine, ctypes.byref(CLimit(**limit)))
        scores = []
        for line in self.iterate_items(self.api.crownhead_best_line):
            outcome = "draw" if line.is_draw else {1: "win", -1: "loss", 0: None}[line.result]
            scores.append(
                {"value": None if outcome else line.value, "outcome": outcome, "plies": line.plies or None}
            )
        best = self.api.crownhead_best_line(self.engine, 0).contents
        return describe_search(best.move.decode(), best.depth, scores)
