"""Tests of the move generator against known perft counts and against the reference implementation."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crownhead import Board, CrownheadError, Move, Termination
from crownhead.rules.perft import perft
from tests.rules import reference

START_PERFT_COUNTS = [1, 7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564]


def test_perft_matches_known_start_counts():
    assert [perft(Board(), depth) for depth in range(len(START_PERFT_COUNTS))] == START_PERFT_COUNTS


def test_perft_matches_reference_positions(shared):
    cases = [json.loads(line) for line in (shared / "positions" / "perft.jsonl").read_text().splitlines()]
    node_counts = [perft(Board(case["fen"], case["variant"]), case["depth"]) for case in cases]
    assert cases
    assert node_counts == [case["nodes"] for case in cases]


@pytest.mark.parametrize("depth", [-1, 65])
def test_perft_rejects_out_of_range_depth(depth):
    with pytest.raises(CrownheadError, match="from 0 to 64"):
        perft(Board(), depth)


@settings(max_examples=300)
@given(reference.positions(), reference.variant_names)
def test_moves_match_reference_generator(position, variant):
    board = Board(reference.format_fen(position), variant)
    expected = reference.generate_legal_moves(position)
    assert [(move.squares, move.captured) for move in board.legal_moves] == expected
    for move in expected:
        assert board.parse_move(str(Move(*move[0]))) == board.push(Move(*move[0]))
        assert board.fen() == reference.format_fen(reference.apply_move(position, move, variant))
        board.pop()
    assert board.fen() == reference.format_fen(position)


@given(reference.positions(), reference.variant_names)
def test_perft_matches_reference_generator(position, variant):
    assert perft(Board(reference.format_fen(position), variant), 3) == reference.perft(position, 3, variant)


@given(reference.positions(), reference.variant_names, st.randoms(use_true_random=True))
def test_random_games_end_as_in_reference_rules(position, variant, rng):
    board = Board(reference.format_fen(position), variant)
    occurrence_counts = Counter()
    quiet_plies = 0
    while True:
        occurrence_counts[reference.format_fen(position)] += 1
        moves = reference.generate_legal_moves(position)
        assert board.fen() == reference.format_fen(position)
        if not moves or occurrence_counts[board.fen()] == 3 or quiet_plies == 80:
            break
        assert board.outcome() is None
        route, captured = move = rng.choice(moves)
        quiet_plies = quiet_plies + 1 if position[0][route[0]].isupper() and not captured else 0
        position = reference.apply_move(position, move, variant)
        board.push(Move(*route))
    assert board.outcome().winner is (None if moves else board.turn.opponent)
    assert (board.outcome().termination is Termination.REPETITION) == (occurrence_counts[board.fen()] == 3)


def test_generator_handles_position_with_42_moves():
    position = dict.fromkeys([6, 7, 8, 14, 15, 16, 22, 23, 24, 5, 13, 21], "B"), "b"
    assert (
        len(Board(reference.format_fen(position)).legal_moves)
        == len(reference.generate_legal_moves(position))
        == 42
    )
