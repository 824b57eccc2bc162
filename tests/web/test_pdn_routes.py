import pytest

from crownhead import pdn

ANNOTATED_PDN = """[Event "Café <b>open</b>"]
[Black "Zoë"]
[Result "0-1"]

{Before} 1. 11-15! $14 {Old Faithful} 23-19 ({Or} 1... 22-18 2. 15x22 (!?) 25x18 (2... 26x17)) 2. 8-11 0-1
"""
MULTI_GAME_PDN = f"""{ANNOTATED_PDN}
[Event "Faulty"]
1. 9-13 22-18 2. 13-18 *

[Event "Problem"]
[FEN "W:W19,27,31:B5,12,17"]
0-1

[Event "Canadian"]
[GameType "27"]
1. 32-28 *
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_pdn_read_detects_the_encoding(api, encoding):
    content = MULTI_GAME_PDN.replace("\n", "\r\n").encode(encoding)
    results = [api.post(f"pdn/read?game={number}", content=content).json() for number in (1, 2, 3)]
    assert results[0]["game"]["tags"]["Black"] == "Zoë"
    assert [
        (len(result["game"]["nodes"]), len(result["errors"]), result["game"]["fen"]) for result in results
    ] == [
        (7, 0, None),
        (2, 1, None),
        (0, 0, "W:W19,27,31:B5,12,17"),
    ]


def test_pdn_round_trip_preserves_annotations(api):
    result = api.post("pdn/read", content=MULTI_GAME_PDN.encode()).json()
    assert (result["errors"], result["more"]) == ([], True)
    assert api.post("pdn/write", json=result["game"]).json()["pdn"] == str(
        next(pdn.parse_games(ANNOTATED_PDN))
    )


def test_pdn_read_keeps_the_moves_before_a_parse_error(api):
    result = api.post("pdn/read?game=2", content=MULTI_GAME_PDN.encode()).json()
    assert [node["move"] for node in result["game"]["nodes"]] == ["9-13", "22-18"]
    assert result["errors"][0].startswith("game 2, line 8: ")


@pytest.mark.parametrize("tags", ['[Result "1+-1-"]', '[Result "0-0"]', '[Result "*"]'])
def test_saving_a_comment_preserves_the_imported_result(api, collection, tags):
    api.post("collection/import?name=a", content=f'{tags} [FEN "B:W29:B18,25"] 1. 18-22 *'.encode())
    game = api.get("collection/open?id=1").json()["game"] | {"comment": "Noted"}
    change = {"writer": "a", "sequence": 1, "id": 1, "revision": 1, "kind": "imported", "game": game}
    assert api.post("collection/save", json=change).json()["id"] == 1
    assert str(collection.game(1)).startswith(f"{tags}\n[FEN") and "{Noted}" in str(collection.game(1))


def test_chosen_variant_overrides_detection_but_not_tags(api, collection):
    content = b'1. c3-d4 f6-e5 *\n\n[GameType "25"] 1. c3-d4 f6-g5 *'
    assert api.post("collection/import?name=a", content=content[:17]).json()["remedy"] == "choose-variant"
    report = api.post("collection/import?name=a&chosen=true", content=content).json()
    assert report["assumed"] == ["english"]
    assert [record.variant for record in collection.search(source="a")] == ["english", "russian"]


def test_pdn_write_fills_in_the_result_of_a_terminal_position(api):
    game = {"fen": "B:W29:B18,25", "nodes": [{"move": "18-22"}]}
    assert '[Result "1-0"]' in api.post("pdn/write", json=game).json()["pdn"]


@pytest.mark.parametrize(
    ("route", "content", "expected_error"),
    [
        ("pdn/read", "", "no game was found"),
        ("pdn/read", "a shopping list", "no game was found"),
        ("pdn/read?game=5", MULTI_GAME_PDN, "there is no game 5"),
        ("pdn/read?game=4", MULTI_GAME_PDN, "is Canadian draughts"),
    ],
)
def test_pdn_read_rejects_unreadable_input(api, route, content, expected_error):
    response = api.post(route, content=content.encode())
    assert response.status_code == 400
    assert expected_error in response.json()["error"]
