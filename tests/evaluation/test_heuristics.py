import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Color, CrownheadError
from crownhead.classroom import material
from crownhead.evaluation import Heuristics
from crownhead.evaluation.handcrafted.feature_names import FEATURES
from crownhead.evaluation.handcrafted.features import compute_weighted_sum
from crownhead.rules.board import get_board_position
from tests.classroom.test_algorithms import boards


def format_fen(turn, men, kings):
    sides = (
        color.name[0] + ",".join([*map(str, men(color)), *(f"K{square}" for square in kings(color))])
        for color in (Color.WHITE, Color.BLACK)
    )
    return ":".join([turn.name[0], *sides])


def flip_turn(board):
    return Board(format_fen(board.turn.opponent, board.men, board.kings), board.variant)


@pytest.mark.parametrize(
    ("position", "expected"),
    [
        ("B:W21-32:B1-12", {name: int(name == "turn") for name in FEATURES}),
        ("B:W21,22:B1,2,3,4,K14", {"men": 2, "kings": 1, "only_kings": 1, "back_rank": 3, "bridge": 1}),
        ("B:WK21:B1,3", {"back_rank": 0, "bridge": 0, "trading": 5, "only_kings": -1}),
        ("B:W32:B28,15", {"dog_hole": 1, "centre": 1, "advance": 9, "late_advance": 9, "mobility": 1}),
        ("B:W21:B5,9,13,12", {"imbalance": 1}),
        ("B:W13:B23,26", {"runaway_men": 2}),
        ("B:WK29:BK22,1", {"trapped_kings": -1, "hunting": 1, "king_centre": 1}),
        ("B:W18,22:B15", {"threats": -1}),
    ],
)
def test_features_match_known_positions(position, expected):
    assert Heuristics({}).features(Board(position)).items() >= expected.items()


def test_runaway_men_is_zero_without_crowning():
    assert Heuristics({}).features(Board("B:W13:B23,26", "no-kings"))["runaway_men"] == 0


@given(boards())
def test_features_are_colour_symmetric(board):
    def mirror_squares(squares):
        return lambda color: [33 - square for square in squares(color.opponent)]

    mirrored = Board(
        format_fen(board.turn.opponent, mirror_squares(board.men), mirror_squares(board.kings)), board.variant
    )
    features = Heuristics({}).features
    assert features(mirrored) == features(board)
    assert features(flip_turn(board)) == {name: -count for name, count in features(board).items()} | {
        "turn": 1
    }


@given(boards())
def test_safe_mobility_matches_move_generator(board):
    def count_safe_steps(position):
        count = 0
        for move in position.legal_moves:
            position.push(move)
            count += all(reply.captured[:1] != (move.to_square,) for reply in position.legal_moves)
            position.pop()
        return count

    flipped = flip_turn(board)
    if not any(move.is_jump for move in (*board.legal_moves, *flipped.legal_moves)):
        expected = count_safe_steps(board) - count_safe_steps(flipped)
        assert Heuristics({}).features(board)["safe_mobility"] == expected


@given(boards(), st.lists(st.integers(-400, 400), min_size=len(FEATURES), max_size=len(FEATURES)))
def test_kernel_matches_python_sum_and_explanation(board, quarter_weights):
    heuristics = Heuristics({name: count / 4 for name, count in zip(FEATURES, quarter_weights, strict=True)})
    evaluator = heuristics.evaluator(board.variant)
    kernel_value = compute_weighted_sum(evaluator.context, *get_board_position(board))
    assert kernel_value == heuristics(board) == sum(heuristics.explain(board).values())
    assert Heuristics.material()(board) == material(board)


def test_weights_round_trip_through_file_and_pickle(tmp_path):
    shipped = Heuristics.default()
    shipped.save(tmp_path / "w.json")
    assert Heuristics.load(tmp_path / "w.json").weights == shipped.weights
    assert pickle.loads(pickle.dumps(shipped)).weights == shipped.weights


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_load_reads_version_1_in_any_encoding(tmp_path, encoding):
    text = '{"format": "crownhead-weights", "version": 1,\r\n "weights": {"men": 100, "centre": 2.5}}'
    (tmp_path / "w.json").write_text(text, encoding)
    assert Heuristics.load(tmp_path / "w.json")(Board("B:W32:B14,15")) == 105


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"version": 2}, "version 2"),
        ([], "not a weights file"),
        ({"weights": {}}, '"version": 1'),
        ({"version": 1, "weights": {"center": 1}}, "unknown heuristic 'center'"),
        ({"version": 1, "weights": {"men": "100"}}, "weight of men"),
        ({"version": 1, "weights": {"men": True}}, "weight of men"),
        ({"version": 1, "weights": {"men": float("nan")}}, "weight of men"),
        ({"version": 1, "weights": {}, "extra": ["a"]}, '"extra" must be an object'),
        ({"version": 1, "weights": {}, "extra": {"a": "gone.py:a"}}, "needs the Python function 'gone.py:a'"),
        ('{"version": 1,\n"weights": {"men": 1,}}', "line 2"),
        ('{"version": 1, "weights": {"men": 1, "men": 2}}', "key 'men' twice"),
    ],
)
def test_load_rejects_invalid_file_with_cause(tmp_path, content, message):
    (tmp_path / "w.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(CrownheadError, match=message):
        Heuristics.load(tmp_path / "w.json")
