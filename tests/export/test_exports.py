"""Tests of the exported engines against the Python library. They are in one file, to share compilations."""

import ctypes
import dataclasses
import gzip
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import threading
import tomllib

import pytest

from crownhead import Board, Engine, Limit, __version__
from crownhead.book import Book
from crownhead.book.ballots import ballots
from crownhead.book.book import compute_move_weights
from crownhead.export.library import build_checkerboard_files
from crownhead.export.site import build_site_files
from crownhead.export.targets import get_library_target
from crownhead.review import expected_points
from crownhead.rules.variants import ENGLISH, get_rules
from tests.export.conftest import EXPORTED_VARIANTS, write_files
from tests.export.hosts import (
    TEST_DIRECTORY,
    CHost,
    CLimit,
    JavaScriptHost,
    PythonHost,
    find_program,
    open_library,
    query_module,
    run_node,
)

REPOSITORY_ROOT = TEST_DIRECTORY.parents[1]
LICENSE_TEXT = (REPOSITORY_ROOT / "LICENSE").read_bytes()
VECTORS = json.loads((TEST_DIRECTORY / "vectors.json").read_text(encoding="utf-8"))
SEARCH_CHECKS = {
    "move_in": lambda result, moves: result["move"] in moves,
    "max_depth": lambda result, depth: result["depth"] <= depth,
}


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def to_position_request(board):
    return {"fen": board.root().fen(), "moves": [str(move) for move in board.move_stack]}


def generate_game_positions(variant, count):
    """Yield every position of `count` random games."""
    rng = random.Random(1)
    for _ in range(count):
        board = Board(variant=variant)
        while not board.outcome():
            board.push(rng.choice(board.legal_moves))
            yield board.copy()


@pytest.fixture(scope="module")
def reference_searches(variant):
    """Return 50 boards, each with the result of `Engine.search` at depth 10."""
    engine = Engine(book=False, endgames=False)
    boards = [board for board in generate_game_positions(variant, 10) if board.legal_moves]
    results = []
    for board in random.Random(2).sample(boards, 50):
        engine.new_game()
        results.append((board, engine.search(board, Limit(depth=10))))
    return results


@pytest.fixture(params=["python", "javascript", "c"])
def host(request, variant, module_directory, library):
    hosts = {
        "python": PythonHost(variant),
        "javascript": JavaScriptHost(module_directory, variant),
        "c": CHost(*library),
    }
    return hosts[request.param]


def get_vectors(section, variant):
    vectors = [vector for vector in VECTORS[section] if vector["variant"] == variant]
    return vectors or pytest.skip(f"vectors.json has no {section} for {variant}")


def test_position_vectors(host, variant, subtests):
    vectors = get_vectors("positions", variant)
    for vector, result in zip(vectors, host.read_positions(vectors), strict=True):
        with subtests.test(vector["name"]):
            assert result == result | vector["expected"]


def test_invalid_position_vectors(host, variant, subtests):
    vectors = get_vectors("invalid_positions", variant)
    for vector, result in zip(vectors, host.read_positions(vectors), strict=True):
        with subtests.test(vector["name"]):
            assert vector["error"] in result["error"]


def test_search_vectors(host, variant, subtests):
    vectors = get_vectors("searches", variant)
    for vector, result in zip(vectors, host.run_searches(vectors), strict=True):
        with subtests.test(vector["name"]):
            for key, expected in vector["expected"].items():
                assert (
                    SEARCH_CHECKS[key](result, expected) if key in SEARCH_CHECKS else result[key] == expected
                ), (key, result)


def test_library_parses_mutated_fens_as_python_does(library, variant):
    rng = random.Random(1)
    fens = [vector["fen"] for vector in get_vectors("positions", variant) if vector["fen"]]
    vectors = []
    for _ in range(3000):
        text = list(rng.choice(fens))
        index = rng.randrange(len(text) + 1)
        text[index : index + rng.randrange(3)] = rng.choices(
            '0129:,-+.;= "[]KWBHFac\u2013\u043a\xe9', k=rng.randrange(3)
        )
        vectors.append({"fen": "".join(text), "moves": []})
    expected_results = PythonHost(variant).read_positions(vectors)
    for vector, expected in zip(vectors, expected_results, strict=True):
        result = CHost(*library).read_position(vector)
        assert result.get("legal_moves") == expected.get("legal_moves"), vector
        assert result.get("termination") == expected.get("termination"), vector
    assert 300 < sum("error" in result for result in expected_results) < 2700


def test_module_search_matches_engine(module_directory, variant, reference_searches):
    replies = query_module(
        module_directory,
        variant,
        *(("search", {**to_position_request(board), "depth": 10}) for board, _ in reference_searches),
    )
    for reply, (_, result) in zip(replies, reference_searches, strict=True):
        expected_score = pytest.approx(expected_points(result.score, variant=variant))
        assert reply["score"] == {**dataclasses.asdict(result.score), "chance": expected_score}
        assert (reply["move"], reply["pv"]) == (str(result.move), [str(move) for move in result.pv])
        assert (reply["depth"], reply["nodes"]) == (result.depth, result.nodes)


def test_module_multi_pv_matches_engine(module_directory, variant):
    (reply,) = query_module(module_directory, variant, ("search", {"depth": 9, "lines": 3}))
    result = Engine(book=False, endgames=False).search(Board(variant=variant), Limit(depth=9), lines=3)
    assert [(line["move"], line["score"]["value"]) for line in reply["lines"]] == [
        (str(line.move), line.score.value) for line in result.lines
    ]
    assert reply["nodes"] == result.nodes


def test_module_positions_match_board(module_directory, variant):
    boards = list(generate_game_positions(variant, 40))
    replies = query_module(
        module_directory, variant, *(("position", to_position_request(board)) for board in boards)
    )
    for reply, board in zip(replies, boards, strict=True):
        assert reply["legalMoves"] == [
            {"move": str(move), "squares": list(move.squares), "captured": list(move.captured)}
            for move in board.legal_moves
        ]
        assert (reply["fen"], reply["lastMove"]["move"]) == (board.fen(), str(board.move_stack[-1]))
        assert (reply["outcome"] or {}).get("text") == (board.outcome() and str(board.outcome()))


def test_module_returns_legal_move_for_every_level_and_limit(module_directory, variant):
    board = list(generate_game_positions(variant, 1))[12]
    requests = [{"level": level, "time": 0.02} for level in (*range(1, 11), 2.5)]
    requests += [{"level": 3}, {"nodes": 1}, {"time": 0}, {"clock": 0.2, "increment": 0.01}]
    replies = query_module(
        module_directory, variant, *(("search", to_position_request(board) | request) for request in requests)
    )
    assert {reply["move"] for reply in replies} <= {str(move) for move in board.legal_moves}


def test_module_level_depends_only_on_seed(module_directory):
    replies = query_module(
        module_directory, "english", *(("search", {"level": 2, "seed": index // 2}) for index in range(20))
    )
    moves = [reply["move"] for reply in replies]
    assert moves[::2] == moves[1::2]
    assert len(set(moves)) > 2


def test_module_uses_book_and_tablebases_on_request(module_directory):
    endgame_request = {"fen": "B:WK32:BK1,K5", "depth": 2}
    requests = (
        endgame_request,
        {**endgame_request, "endgames": True},
        {"moves": ["11-15"], "time": 5, "book": True},
    )
    plain_result, tablebase_result, book_result = query_module(
        module_directory, "english", *(("search", request) for request in requests)
    )
    assert (
        plain_result["score"]["outcome"],
        tablebase_result["score"]["outcome"],
        tablebase_result["score"]["plies"],
    ) == (
        None,
        "win",
        31,
    )
    board = Board()
    board.push("11-15")
    assert book_result["nodes"] == 0
    assert board.parse_move(book_result["move"]) in compute_move_weights(Book(), board)


def test_module_plays_book_moves_with_their_values_in_every_ballot(module_directory):
    boards = [board for board in ballots(barred=True) if len(board.legal_moves) > 1]
    requests = [
        {"fen": board.fen(), "level": 8, "book": True, "seed": seed} for seed, board in enumerate(boards)
    ]
    results = query_module(module_directory, "english", *(("search", request) for request in requests))
    for board, result in zip(boards, results, strict=True):
        move = board.parse_move(result["move"])
        assert move in compute_move_weights(Book(), board)
        assert (result["nodes"], result["score"]["value"]) == (0, Book().moves(board)[move])


def test_abort_signal_stops_infinite_search(module_directory):
    (reply,) = query_module(module_directory, "english", ("abort", {"atDepth": 24, "lines": 2}))
    assert 24 <= reply["depth"] < 40
    assert len(reply["lines"]) == 2


def test_module_reports_invalid_input_and_recovers(module_directory):
    requests_by_cause = {
        "square 33 is outside 1-32": {"fen": "B:W33:B1"},
        "square 5 is used twice": {"fen": "B:W5:B5"},
        "crowning row": {"fen": "B:W1:B5"},
        "White's pieces are missing": {"fen": "B:B1"},
        "too many pieces": {"fen": "B:W32:B1-13"},
        "cannot read 'Q7'": {"fen": "B:W32:B1:Q7"},
        "fen must be text": {"fen": 5},
        "ply 3, '9-13': it is illegal, as a jump is compulsory": {"moves": ["11-15", "22-18", "9-13"]},
        "ambiguous": {"fen": "B:W6,7,14,15:B2", "moves": ["2x18"]},
        "expected a square": {"moves": ["hello"]},
        "must be a list": {"moves": "11-15"},
        "depth must be from 1 to 100": {"depth": 101},
        "depth must be a positive integer, got 0": {"depth": 0},
        "level must be from 1 to 10": {"level": 11},
        "needs a limit": {"depth": None},
    }
    requests = [("search", {"depth": 1} | request) for request in requests_by_cause.values()]
    *replies, moves, terminal_result = query_module(
        module_directory,
        "english",
        *requests,
        ("legalMoves", {"fen": " b: w21-32 : b1-12.", "moves": ["11 - 15"]}),
        ("search", {"fen": "B:W9:B", "depth": 1}),
    )
    for cause, reply in zip(requests_by_cause, replies, strict=True):
        assert cause in reply["error"]
    assert moves[0] == "21-17"
    assert (terminal_result["move"], terminal_result["score"]["outcome"]) == (None, "loss")


def test_module_rejects_unknown_keys_and_types(module_directory):
    cases = [
        ("legalMoves", "B:W18:B1", 'expected an object with keys among fen, moves, got "B:W18:B1"'),
        ("legalMoves", {"move": ["11-15"]}, 'unknown key "move": the keys are fen, moves'),
        ("position", ["11-15"], "got an array of length 1"),
        ("position", {"moves": ["11-15 22-18"]}, "one move each"),
        ("search", {"depth": 1, "variant": "russian"}, 'unknown key "variant"'),
        ("search", {"depth": 1, "book": "false"}, 'book must be true or false, got "false"'),
        ("search", {"depth": 1, "seed": "7"}, "seed must be a number"),
        ("search", {"signal": {}}, "signal must be an AbortSignal"),
        ("search", {"depth": 1, "onProgress": 1}, "onProgress must be a function"),
        ("load", {"hashMB": 8}, 'unknown key "hashMB"'),
        ("load", {"hashMb": 1.5}, "hashMb must be a positive integer, got 1.5"),
    ]
    replies = query_module(module_directory, "english", *(case[:2] for case in cases))
    for (*_, expected), reply in zip(cases, replies, strict=True):
        assert expected in reply["error"]


def test_module_copies_search_request(module_directory):
    request = {"moves": ["11-15"], "depth": 8}
    expected, mutated = query_module(
        module_directory, "english", ("search", request), ("searchThenMutate", request)
    )
    assert (mutated["pv"], mutated["depth"]) == (expected["pv"], 8)


def test_module_ignores_increment_without_clock(module_directory):
    (result,) = query_module(
        module_directory, "english", ("search", {"depth": 14, "increment": 1, "movesToGo": 5})
    )
    assert result["depth"] == 14


@pytest.mark.parametrize("line_count", [1, 3])
def test_site_analysis_deepens_at_forced_move(module_directory, tmp_path, line_count):
    site = write_files(tmp_path, build_site_files([ENGLISH], read_files(module_directory)))
    request = {"variant": "english", "fen": None, "moves": ["11-15", "22-18"], "lines": line_count}
    report = run_node(TEST_DIRECTORY / "site_analysis.mjs", site, json.dumps(request), "14")
    assert report["move"] == "15x22"
    assert report["depth"] >= 14


@pytest.mark.parametrize(
    ("suffix", "corrupt", "cause"),
    [
        ("data", lambda old: old[:5000] + bytes(8) + old[5008:], "crownhead-english.data is damaged"),
        ("data", lambda old: gzip.compress(b"X" + gzip.decompress(old)[1:], 1), "from another export"),
        ("wasm", lambda old: old[:5000], "crownhead-english.wasm is damaged"),
    ],
)
def test_module_reports_corrupt_file(module_directory, tmp_path, suffix, corrupt, cause):
    shutil.copytree(module_directory, tmp_path, dirs_exist_ok=True)
    path = tmp_path / f"crownhead-english.{suffix}"
    path.write_bytes(corrupt(path.read_bytes()))
    assert cause in query_module(tmp_path, "english", ("legalMoves", {}))[0]["error"]


def test_module_reports_missing_variant_and_memory_errors(module_directory):
    assert (
        "Was this game exported?" in query_module(module_directory, "no-such", ("legalMoves", {}))[0]["error"]
    )
    assert (
        "out of range"
        in query_module(module_directory, "english", ("legalMoves", {}), hash_mb=5000)[0]["error"]
    )
    (out_of_memory_reply,) = query_module(
        module_directory, "english", ("legalMoves", {}), flags=["--wasm-max-mem-pages=300"]
    )
    assert "not enough memory" in out_of_memory_reply["error"]


@pytest.fixture
def export_package(cli, module_directory, tmp_path, monkeypatch):
    """Return a function that runs `export module` into `tmp_path / "package"`, without compiling again."""

    def select_module_files(variants):
        stems = {"crownhead", *(f"crownhead-{rules.name}" for rules in variants)}
        return {
            name: data for name, data in read_files(module_directory).items() if name.split(".")[0] in stems
        }

    monkeypatch.setattr("crownhead.export.module.build_module_files", select_module_files)
    return lambda *options: cli("export", "module", tmp_path / "package", *options)


def install_package(package_directory, *flags):
    """Install the package in a new project, and return the path of its README example as TypeScript."""
    project_directory = write_files(package_directory.with_name("project"), {"package.json": b"{}"})
    command = [find_program("npm"), "install", "--offline", "--no-audit", "--no-update-notifier", *flags]
    command += ["--cache", package_directory.with_name("npm-cache"), package_directory]
    subprocess.run(command, cwd=project_directory, check=True, timeout=120)
    readme = (package_directory / "README.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```js\n(.*?)```", readme, re.DOTALL)
    return write_files(project_directory, {"main.mts": example.encode()}) / "main.mts"


@pytest.mark.slow
def test_installed_package_runs_readme_example(export_package, tmp_path):
    variant = EXPORTED_VARIANTS[-1]
    assert export_package("--variant", variant, "--variant", "english").status == 0
    reply = run_node(install_package(tmp_path / "package"))
    board = Board(variant=variant)
    board.push(*reply["moves"])
    result = Engine(book=False, endgames=False).search(board, Limit(depth=8))
    assert (reply["move"], reply["score"]["value"]) == (str(result.move), result.score.value)


@pytest.mark.slow
def test_installed_package_passes_strict_type_check(export_package, tmp_path):
    compiler = shutil.which("tsc", path=REPOSITORY_ROOT / "node_modules" / ".bin")
    if not compiler:
        pytest.skip("tsc is not installed: run npm ci")
    assert export_package().status == 0
    script = install_package(tmp_path / "package")
    script.write_text(f'{script.read_text()}// @ts-expect-error\nengine.search({{ depth: "8" }});\n')
    command = [compiler, "--strict", "--noEmit", "--module", "nodenext", script]
    subprocess.run(command, cwd=script.parent, check=True, timeout=120)


@pytest.mark.slow
def test_package_copy_has_only_files_of_last_export(export_package, tmp_path):
    assert export_package("--variant", EXPORTED_VARIANTS[-1]).status == 0
    paths = export_package("--overwrite", "--json").json["files"]
    script = install_package(tmp_path / "package", "--install-links")
    installed_files = read_files(script.parent / "node_modules" / "crownhead")
    assert {str(tmp_path / "package" / name) for name in installed_files} == set(paths)
    assert set(installed_files) == {
        *("crownhead.mjs", "crownhead.d.mts", "crownhead-english.wasm", "crownhead-english.data"),
        *("package.json", "README.md", "LICENSE"),
    }
    assert installed_files["LICENSE"] == LICENSE_TEXT
    manifest = json.loads(installed_files["package.json"])
    project = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (manifest["version"], manifest["license"]) == (__version__, project["license"])
    assert manifest["engines"] == {"node": ">=26"}


@pytest.mark.parametrize("name", ["package.json", "README.md", "LICENSE"])
def test_package_export_keeps_existing_file(export_package, tmp_path, name):
    directory = write_files(tmp_path / "package", {name: b"mine"})
    run = export_package()
    assert run.status == 2
    assert name in run.err
    assert "--overwrite" in run.err
    assert read_files(directory) == {name: b"mine"}


def test_site_includes_license(module_directory):
    assert build_site_files([ENGLISH], read_files(module_directory))["crownhead-LICENSE.txt"] == LICENSE_TEXT


def test_library_includes_license(library_directory):
    assert (library_directory / "crownhead-LICENSE.txt").read_bytes() == LICENSE_TEXT


@pytest.fixture
def library(library_directory):
    with open_library(library_directory) as api_and_engine:
        yield api_and_engine


def get_best_line(api, engine):
    line = api.crownhead_best_line(engine, 0).contents
    return line.pv, line.depth, line.nodes, line.value


def test_library_search_matches_engine(library, reference_searches):
    api, engine = library
    for board, result in reference_searches:
        api.crownhead_new_game(engine)
        moves = " ".join(map(str, board.move_stack))
        assert api.crownhead_set_position(engine, None, moves.encode())
        assert api.crownhead_search(engine, ctypes.byref(CLimit(depth=10)))
        line = api.crownhead_best_line(engine, 0).contents
        score = result.score
        assert (line.move.decode(), line.depth, line.nodes) == (str(result.move), result.depth, result.nodes)
        outcome = {"win": 1, "loss": -1, None: 0}[score.outcome]
        assert (line.value, line.result, line.plies) == (score.value or 0, outcome, score.plies or 0)


def test_library_search_stops_from_another_thread(library):
    api, engine = library
    assert api.crownhead_begin(engine, None)
    threading.Timer(0.05, api.crownhead_stop, [engine]).start()
    while api.crownhead_deepen(engine):
        pass
    assert api.crownhead_best_line(engine, 0).contents.depth < 60


@pytest.mark.parametrize("limit", [{}, {"level": 8}, {"level": 9, "depth": 30}, {"lines": 3}])
def test_stopped_search_has_move_without_deepen(library, variant, limit):
    api, engine = library
    assert api.crownhead_begin(engine, ctypes.byref(CLimit(**limit)))
    api.crownhead_stop(engine)
    move = api.crownhead_best_line(engine, 0).contents.move.decode()
    assert move in map(str, Board(variant=variant).legal_moves)
    assert not api.crownhead_deepen(engine)


@pytest.mark.parametrize(("fen", "moves"), [(b"nonsense", None), (b"W:WK32:BK4", b"32-28 4-8 1-5")])
def test_failed_set_position_changes_nothing(library, variant, fen, moves):
    api, engine = library
    board = list(generate_game_positions(variant, 1))[9]
    assert api.crownhead_set_position(engine, None, " ".join(map(str, board.move_stack)).encode())
    assert api.crownhead_search(engine, ctypes.byref(CLimit(depth=10)))
    expected = get_best_line(api, engine)

    api.crownhead_new_game(engine)
    assert api.crownhead_begin(engine, ctypes.byref(CLimit(depth=10)))
    while api.crownhead_deepen(engine):
        assert not api.crownhead_set_position(engine, fen, moves)
    assert not api.crownhead_set_position(engine, fen, moves)
    assert get_best_line(api, engine) == expected
    assert api.crownhead_last_move(engine)[0].decode() == str(board.move_stack[-1])
    assert api.crownhead_legal_move(engine, 0)[0].decode() == str(board.legal_moves[0])


@pytest.mark.parametrize("slice_seconds", [1e-7, 1e-5])
def test_tiny_slice_reaches_depth_limit(library, slice_seconds):
    api, engine = library
    assert api.crownhead_begin(engine, ctypes.byref(CLimit(depth=16, lines=2, slice=slice_seconds)))
    assert not all(map(api.crownhead_deepen, itertools.repeat(engine, 5000)))
    assert api.crownhead_best_line(engine, 0).contents.depth == 16


def test_library_keeps_position_after_fuzzed_input(library, variant):
    api, engine = library
    rng = random.Random(1)
    board = list(generate_game_positions(variant, 1))[20]
    fen, moves = (text.encode() for text in (board.root().fen(), " ".join(map(str, board.move_stack))))
    rejection_count = 0
    for _ in range(1000):
        assert api.crownhead_set_position(engine, fen, moves)
        texts = [bytearray(fen), bytearray(moves)]
        text = rng.choice(texts)
        index = rng.randrange(len(text))
        text[index : index + rng.randrange(4)] = rng.choices(
            b"0123456789:,-xKWBHa \xff", k=rng.choice((0, 1, 2, 300))
        )
        if not api.crownhead_set_position(engine, *map(bytes, texts)):
            rejection_count += 1
            assert api.crownhead_error(engine).decode("ascii")
            assert api.crownhead_fen(engine).decode() == board.fen()
    assert rejection_count > 500
    assert not api.crownhead_search(engine, ctypes.byref(CLimit(seconds=float("nan"))))
    assert not (api.crownhead_new(0) or api.crownhead_search(None, None) or api.crownhead_best_line(None, 0))


def compile_c(source, output, *flags):
    subprocess.run([sys.executable, "-m", "ziglang", "cc", source, *flags, "-o", output], check=True)
    return output


@pytest.mark.skipif(sys.platform != "linux", reason="the example's compiler flags are specific to Linux")
def test_c_example_plays_complete_game(library_directory, variant, tmp_path):
    flags = f"-L{library_directory}", f"-lcrownhead-{variant}", f"-Wl,-rpath,{library_directory}"
    example = compile_c(library_directory / "example.c", tmp_path / "example", "-O2", *flags)
    *moves, last_line = subprocess.check_output([example], text=True).splitlines()
    board = Board(variant=variant)
    for move in moves:
        board.push(move.split()[0])
    assert str(board.outcome()) == last_line


@pytest.fixture(scope="module")
def checkerboard_engine(variant):
    """Export the CheckerBoard engine for this machine, and return its files."""
    if get_rules(variant).grid.size != 8:
        pytest.skip("CheckerBoard has no 10x10 board")
    return build_checkerboard_files(get_rules(variant), get_library_target(None))


@pytest.fixture
def send_command(checkerboard_engine, tmp_path):
    """Return a function that gives the engine's reply to a command, or None if the command fails."""
    name, _ = checkerboard_engine
    api = ctypes.CDLL(str(write_files(tmp_path, checkerboard_engine) / name))

    def call_engine(command):
        reply = ctypes.create_string_buffer(1024)
        return reply.value.decode() if api.enginecommand(command.encode(), reply) else None

    return call_engine


@pytest.mark.parametrize("target", [None, "windows-x64"])
def test_checkerboard_plays_complete_game(cli, monkeypatch, tmp_path, variant, checkerboard_engine, target):
    if target and not os.environ.get("CROWNHEAD_WINE"):
        pytest.skip("set CROWNHEAD_WINE to the command that runs Wine")
    if not target:
        monkeypatch.setattr(
            "crownhead.export.library.build_checkerboard_files", lambda *_: checkerboard_engine
        )
    export_target = get_library_target(target)
    options = "--checkerboard", "--variant", variant, "--target", export_target.name, "--json"
    path, _ = cli("export", "library", tmp_path, *options).json["files"]
    host = compile_c(
        TEST_DIRECTORY / "checkerboard_host.c",
        tmp_path / "host.exe",
        "-O2",
        "-target",
        export_target.zig_triple,
    )
    runner = [os.environ["CROWNHEAD_WINE"]] if target else []
    name, _, *moves, last_line = subprocess.check_output([*runner, host, path], text=True).splitlines()
    board = Board(variant=variant)
    for move in moves:
        board.push(move)
    assert name.startswith("Crownhead")
    assert last_line == ("stopped" if board.legal_moves else "there is no legal move")


def test_checkerboard_license_is_named_after_engine(checkerboard_engine, variant):
    assert checkerboard_engine[f"crownhead-{variant}64-LICENSE.txt"] == LICENSE_TEXT


def test_checkerboard_lists_moves(send_command, variant):
    expected_replies = {
        "english": {"B:W14,23:B9": "movelist 1,2,6,6,9,27,18,14,5,27,23,5;"},
        "russian": {"W:W20:B11,16,24": "movelist 1,1,5,5,20,27,27,24,6;"},
    }
    assert send_command("get movelist B:W1:B") == "movelist 0"
    for fen, expected in expected_replies.get(variant, {}).items():
        assert send_command(f"get movelist {fen}") == expected


def test_checkerboard_lists_up_to_64_moves(send_command, variant):
    move_counts = {
        "english": {"W:WK3,K5,K6,K11,K12,K13,K19,K20,K22,K25,K27,K32:BK4": 32},
        "russian": {
            "W:WK2,K5,K8,K10,K13,K19,K20,K21,K29,K30,K31,K32:BK4": 64,
            "W:WK2,K5,K8,K10,K12,K13,K20,K28,K29,K30,K31,K32:BK4": 65,
        },
    }
    for fen, move_count in (move_counts.get(variant) or pytest.skip("no position with many moves")).items():
        assert len(Board(fen, variant).legal_moves) == move_count
        reply = send_command(f"get movelist {fen}")
        assert (reply and reply.count(";")) == (move_count if move_count <= 64 else None)


def test_checkerboard_exposes_endgame_option(send_command):
    assert send_command("get dbpath") == "(built in)"
    assert send_command("set dbpath C:/egdb") is None
    assert send_command("get enable_wld") == "1"
    assert send_command("set enable_wld 0") == send_command("get enable_wld") == "0"
    assert send_command("set hashsize 0") is None


def test_export_rejects_existing_file_and_invalid_options(cli, tmp_path):
    (tmp_path / "crownhead.h").write_text("mine")
    for arguments, cause in (
        ([], "--overwrite"),
        (["--target", "amiga"], "unknown target"),
        (["--checkerboard", "--variant", "international"], "CheckerBoard cannot play"),
    ):
        run = cli("export", "library", tmp_path, *arguments)
        assert (run.status, cause in run.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
