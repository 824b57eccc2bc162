import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead import Board, Engine
from crownhead.book import Book
from crownhead.book.ballots import ballots
from crownhead.classroom import trace

SHOT_FEN = "W:W19,27,31:B5,12,17"


@pytest.mark.slow
def test_openapi_lists_exactly_the_public_routes(api):
    routes = ["setup", "position", "ballot", "move", "knowledge", "pdn/read", "pdn/write", "tree"]
    routes += ["ballots", "diagram", "quiz/task", "quiz/standing", "quiz/answer", "retry", "draw", "openings"]
    routes += ["quiz/findings", "ready", "endgames", "endgames/build", "endgames/stop"]
    collection_routes = (
        "save open games sources import export delete purge explore problems drill carry classics progress"
    )
    routes += [f"collection/{route}" for route in collection_routes.split()]
    routes += ["ballots/table", "collection/players", "collection/report", "collection/sheet"]
    routes += ["puzzles", "collection/puzzles", "collection/tried", "proof/moves", "proof/certificate"]
    assert set(api.get("openapi.json").json()["paths"]) == {f"/api/v1/{route}" for route in routes}


def test_setup_lists_variants_and_levels(api):
    setup = api.get("setup").json()
    assert (setup["variants"][:2], len(setup["variants"])) == (["english", "no-kings"], 16)
    assert (setup["rules"]["russian"]["first_mover"], setup["rules"]["russian"]["names"][0]) == (
        "white",
        "b8",
    )
    assert [level["level"] for level in setup["levels"]] == list(range(1, 11))


def test_position_lists_all_jump_routes(api):
    position = api.post("position", json={"fen": "B:W6,7,14,K15:B2"}).json()
    assert position["pieces"] == {"2": "b", "6": "w", "7": "w", "14": "w", "15": "W"}
    assert position["legal_moves"] == [
        {"notation": "2x9x18", "route": [2, 9, 18], "captured": [6, 14]},
        {"notation": "2x11x18", "route": [2, 11, 18], "captured": [7, 15]},
    ]


@pytest.mark.parametrize(("variant", "piece"), [("english", "B"), ("no-kings", "b")])
def test_crowning_depends_on_the_variant(api, variant, piece):
    body = {"fen": "B:W26,27,32:B22", "variant": variant, "moves": ["22-31"]}
    position = api.post("position", json=body).json()
    assert (position["pieces"]["31"], position["last_move"]["notation"]) == (piece, "22x31")


@pytest.mark.slow
def test_move_continues_from_any_landing_square_of_a_flying_king(api):
    Engine(hash_mb=1).prepare("international")  # so that no request waits for compilation
    body = {"fen": "W:WK46:B37,14,1", "variant": "international"}
    moves = api.post("position", json=body).json()["legal_moves"]
    assert [sorted(move["landings"][1]) for move in moves] == [[19, 23, 28, 32]] * 2
    assert api.post("move", json=body | {"through": [46, 23]}).json()["move"] in [
        move["notation"] for move in moves
    ]


def test_open_replaces_a_lone_surrogate_in_a_note(api):
    change = b'{"writer": "a", "sequence": 1, "game": {}, "notes": {"odd": "a\\ud800"}}'
    assert api.post(
        "collection/save", content=change, headers={"Content-Type": "application/json"}
    ).is_success
    assert api.get("collection/open", params={"id": 1}).json()["notes"] == {"odd": "a?"}


def test_position_detects_repetition_in_the_move_history(api):
    body = {"fen": "B:WK32:BK1", "moves": ["1-5", "32-28", "5-1", "28-32"] * 2}
    assert api.post("position", json=body).json()["outcome"] == {
        "winner": None,
        "result": "1/2-1/2",
        "text": "Draw by threefold repetition",
        "message": {"key": "outcome.draw.repetition", "values": {}},
    }


@pytest.mark.parametrize(
    ("route", "body", "status", "expected_error"),
    [
        ("position", {"moves": ["10-15", "22-18", "9-13"]}, 400, "a jump is compulsory"),
        ("position", {"moves": ["11-15", "15-19", "23-19"]}, 400, "move 2: 15-19 is illegal"),
        ("position", {"fen": "B:W33:B1"}, 400, "square 33 is outside 1-32"),
        ("position", {"variant": "turkish"}, 400, "unknown variant"),
        ("position", {"move": ["11-15"]}, 422, "move: Extra inputs"),
        ("position", {"moves": ["11-15"] * 2001}, 422, "at most 2000"),
        ("move", {"level": 11}, 422, "level: "),
        ("move", {"fen": "B:W9:B"}, 400, "White wins"),
        ("tree", {"depth": 5}, 422, "depth: "),
        (
            "pdn/write",
            {"nodes": [{"move": "11-15", "parent": 0}]},
            400,
            "nodes.0: parent must be the index of an earlier node",
        ),
        ("pdn/write", {"nodes": [{"move": "11-17"}]}, 400, "nodes.0: 11-17 is illegal"),
    ],
)
def test_error_response_names_the_cause(api, route, body, status, expected_error):
    response = api.post(route, json=body)
    assert response.status_code == status
    assert expected_error in response.json()["error"]


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe", b"[]", b'{"fen": "\\ud800"}', b"[" * 100_000])
def test_malformed_json_is_rejected(api, body):
    response = api.post("position", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert response.json()["error"]


@pytest.mark.slow
def test_arbitrary_fields_give_a_result_or_an_error_response(api):
    texts = st.text(max_size=8) | st.sampled_from(["11-15", "no-kings", SHOT_FEN, "minimax"])
    values = st.recursive(st.none() | st.integers(-1, 3) | texts, st.lists, max_leaves=3)
    fields = st.sampled_from(["fen", "variant", "moves", "level", "depth", "tags", "nodes", "comment"])

    @settings(max_examples=100)
    @given(
        st.sampled_from(["position", "move", "knowledge", "tree", "pdn/write"]),
        st.dictionaries(fields, values, max_size=2),
    )
    def check_route(route, body):
        response = api.post(route, json=body)
        assert response.status_code == 200 or response.json()["error"]

    check_route()


def test_ballot_returns_random_tournament_ballots(api):
    tournament_ballots = {tuple(map(str, board.move_stack)) for board in ballots()}
    sampled_ballots = {tuple(api.get("ballot").json()["moves"]) for _ in range(5)}
    assert len(sampled_ballots) > 1
    assert sampled_ballots <= tournament_ballots


@pytest.mark.parametrize("variant", ["english", "no-kings"])
def test_levels_play_legal_moves(api, variant):
    board = Board(variant=variant)
    for level in (1, 4, 8, 10):
        body = {"variant": variant, "moves": [str(move) for move in board.move_stack], "level": level}
        move = api.post("move", json=body).json()["move"]
        assert move in map(str, board.legal_moves)
        board.push(move)


def test_top_level_finds_a_shot(api):
    result = api.post("move", json={"fen": SHOT_FEN}).json()
    assert result["move"] == "19-16"
    assert result["score"]["chance"] > 0.8


def test_probe_returns_a_tablebase_score_per_move(api):
    probe_result = api.post("knowledge", json={"fen": "B:WK32:BK1,K5"}).json()
    assert probe_result["book"] == []
    verdicts = {
        entry["move"]: (entry["score"]["outcome"], entry["score"]["plies"])
        for entry in probe_result["endgame"]
    }
    assert verdicts == {"1-6": ("win", 31), "5-9": ("win", 31)}


@pytest.mark.slow
def test_probe_applies_the_draw_counter(api):
    fresh_moves, late_moves = (
        api.post("knowledge", json={"fen": f"B:WK1:BK8,K15{counter}"}).json()["endgame"]
        for counter in ("", ":H74")
    )
    assert fresh_moves[0]["score"]["outcome"] == "win"
    assert {entry["score"]["outcome"] for entry in late_moves} == {"draw"}


def test_probe_returns_book_moves_unless_the_book_is_disabled(api, web_server, monkeypatch):
    probe_result = api.post("knowledge", json={}).json()
    assert (
        [entry["move"] for entry in probe_result["book"]]
        == [str(move) for move in Book().moves(Board())]
        != []
    )
    assert probe_result["endgame"] == []
    monkeypatch.setattr(web_server.service, "book_option", False)
    assert api.post("knowledge", json={}).json()["book"] == []


def test_analysis_terminates_in_a_proven_position(web_server):
    last_message = web_server.collect_messages("analysis", fen="B:W29:B18,25")[-1]
    score = {"value": None, "outcome": "win", "plies": 1, "chance": 1}
    assert last_message["lines"] == [{"move": "18-22", "score": score, "pv": ["18-22"]}]


@pytest.mark.parametrize(
    ("route", "body", "expected_error"),
    [
        ("analysis", {"fen": "hello"}, "invalid FEN"),
        ("analysis", {"lines": 6}, "lines: "),
        ("review", {"seconds": 3600}, "seconds: "),
        ("review", {"moves": ["1-5"]}, "illegal"),
    ],
)
def test_websocket_error_names_the_cause(web_server, route, body, expected_error):
    [message] = web_server.collect_messages(route, **body)
    assert expected_error in message["error"]


def test_review_marks_a_losing_move(web_server):
    last_message = web_server.collect_messages(
        "review", fen="B:W19,27,31:B5,12,14", moves=["14-17", "19-16", "12x19"]
    )[-1]
    assert last_message["progress"] == 1
    assert [move["verdict"] for move in last_message["moves"]] == ["losing", "best", "forced"]
    assert last_message["moves"][0]["best"] != "14-17"
    assert last_message["accuracy"]["black"] < last_message["accuracy"]["white"] == 100


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta"])
def test_search_tree_matches_the_classroom_trace(api, algorithm):
    board = Board()
    rng = random.Random(3)
    moves = [str(board.push(rng.choice(board.legal_moves))) for _ in range(6)]
    tree = api.post("tree", json={"moves": moves, "algorithm": algorithm, "evaluation": "material"}).json()
    expected = trace(board, 3, algorithm=algorithm)
    assert [(node["fen"], node["value"]) for node in tree["nodes"]] == [
        (node.fen, node.value) for node in expected.nodes
    ]
    assert (tree["pruned"] > 0) == (algorithm == "alphabeta")
