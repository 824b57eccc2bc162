from crownhead.collection.puzzle_progress import PUZZLE_SOURCE
from crownhead.pdn import parse_games

SHOT_FEN = "W:W19,27,31:B5,12,17"
ATTEMPT = {"variant": "english", "fen": SHOT_FEN, "grade": 2, "solved": False, "at": 20}


def test_attempts_are_deduplicated_and_stored_per_variant(api):
    for body in (ATTEMPT, ATTEMPT, ATTEMPT | {"at": 3, "solved": True, "id": 99}):
        assert api.post("collection/tried", json=body).is_success
    attempts = api.get("collection/puzzles").json()["tries"]
    assert [(attempt["at"], attempt["solved"]) for attempt in attempts] == [(3, True), (20, False)]
    assert api.get("collection/puzzles", params={"variant": "russian"}).json()["tries"] == []
    for invalid_fields in ({"fen": "W:W99"}, {"grade": 6}, {"variant": "*"}, {"at": -1}):
        assert api.post("collection/tried", json=ATTEMPT | invalid_fields).is_client_error


def test_puzzle_search_repeats_only_for_changed_games_and_keeps_deletions(api, collection):
    def search_next_game():
        return tuple(api.post("collection/puzzles", json={}).json().values())

    (game,) = parse_games(f'[FEN "{SHOT_FEN}"] 19-16 *')
    # A problem is not searched.
    collection.import_games(parse_games('[FEN "W:W19,27,31:B5,12,17,1"] 19-16 *'))
    record = collection.add(game)
    assert (search_next_game(), search_next_game()) == ((1, 1, 0), (0, 0, 0))
    (puzzle,) = api.get("collection/puzzles").json()["puzzles"]
    assert (puzzle["game"]["fen"], puzzle["id"]) == (SHOT_FEN, collection.search(source=PUZZLE_SOURCE)[0].id)
    collection.delete(puzzle["id"])
    game.tags["Event"] = "Corrected"
    collection.save(record, game)
    assert (search_next_game(), api.get("collection/puzzles").json()["puzzles"]) == ((1, 0, 0), [])


def test_self_play_search_stores_only_puzzles(api, collection):
    result = api.post("collection/puzzles", json={"self_play": True}).json()
    assert (result["games"], result["left"], result["made"]) == (1, 0, len(collection.search()))
