"""The certificate's file, and the verifier's rejection of planted faults."""

import dataclasses
import functools
import graphlib
import json
import random
from pathlib import Path

import numpy as np
import pytest

from crownhead import Board, Color
from crownhead.endgame import Endgames
from crownhead.errors import FileError
from crownhead.proof import Certificate, InvalidCertificateError, prove_position, verify_certificate
from crownhead.rules.bitboard import Position
from crownhead.rules.board import create_board, get_board_position
from crownhead.rules.variants import ENGLISH
from tests.proof.positions import DRAW_FEN, WIN_FEN

FAULTS_PER_KIND = 50


@functools.cache
def get_certificate(fen, endgames=True):
    return prove_position(Board(fen), threads=1, endgames=endgames).certificate


def list_successors(position):
    board = create_board(position, ENGLISH)
    return [Position(*board.generator.apply_move(position, move)) for move in board.legal_moves]


def list_positions(strategy):
    return [Position(*row, strategy.color.value) for row in strategy.positions.tolist()]


def replace_move(strategy, row, successor):
    moves = strategy.moves.copy()
    moves[row] = strategy.positions[row] ^ [successor.opponent, successor.own, successor.kings]
    return dataclasses.replace(strategy, moves=moves)


def generate_missing_replies(strategy, rng):
    for row in rng.sample(range(len(strategy.positions)), len(strategy.positions)):
        positions = np.delete(strategy.positions, row, axis=0)
        yield dataclasses.replace(strategy, positions=positions, moves=np.delete(strategy.moves, row, axis=0))


def generate_illegal_moves(strategy, rng):
    positions = list_positions(strategy)
    while True:
        row = rng.randrange(len(positions))
        # Flipping one bit of a legal move adds, removes or crowns a piece.
        fields = list(strategy.find_successor(positions[row]))
        fields[rng.randrange(3)] ^= 1 << rng.randrange(35)
        yield replace_move(strategy, row, Position(*fields))


def generate_losing_leaves(strategy, rng):
    positions = list_positions(strategy)
    endgames = Endgames()
    for row in rng.sample(range(len(positions)), len(positions)):
        for successor in list_successors(positions[row]):
            # The move is a sacrifice, after which every reply reaches the tablebases and one of them wins.
            endings = [endgames.probe(create_board(reply, ENGLISH)) for reply in list_successors(successor)]
            if all(endings) and any(ending.outcome == "loss" for ending in endings):
                yield replace_move(strategy, row, successor)


def generate_cycles(strategy, rng):
    positions = list_positions(strategy)
    graph = {position: list_successors(strategy.find_successor(position)) for position in positions}
    for row in rng.sample(range(len(positions)), len(positions)):
        for successor in list_successors(positions[row]):
            replies = list_successors(successor)
            if all(reply in graph for reply in replies):
                try:
                    graphlib.TopologicalSorter(graph | {positions[row]: replies}).prepare()
                except graphlib.CycleError:
                    yield replace_move(strategy, row, successor)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("generate_faults", "sources", "message"),
    [
        (generate_missing_replies, [(DRAW_FEN, True), (WIN_FEN, False)], "it has no move there"),
        (generate_illegal_moves, [(DRAW_FEN, True), (WIN_FEN, False)], "its move there is illegal"),
        (generate_losing_leaves, [(DRAW_FEN, True)], "the result there is worse than it claims"),
        (generate_cycles, [(WIN_FEN, False), ("W:WK4:BK29,K30", False)], "it allows that position to recur"),
    ],
)
def test_verifier_rejects_planted_faults(generate_faults, sources, message):
    rejected_count = 0
    for fen, endgames in sources:
        certificate = get_certificate(fen, endgames)
        assert verify_certificate(certificate, endgames=endgames).outcome
        for strategy in certificate.strategies:
            for faulty, _ in zip(
                generate_faults(strategy, random.Random(1)), range(FAULTS_PER_KIND), strict=False
            ):
                with pytest.raises(InvalidCertificateError, match=f"fails at [BW]:W.*: {message}"):
                    verify_certificate(Certificate(certificate.board, [faulty], (0, 0)), endgames=endgames)
                rejected_count += 1
    assert rejected_count >= FAULTS_PER_KIND


def test_verifier_rejects_a_draw_that_is_claimed_as_a_win():
    certificate = get_certificate(DRAW_FEN)
    for strategy in certificate.strategies:
        with pytest.raises(InvalidCertificateError, match=f"{strategy.color} wins fails"):
            verify_certificate(
                Certificate(certificate.board, [dataclasses.replace(strategy, claim="win")], (0, 0))
            )


@pytest.mark.parametrize(
    ("fen", "moves"), [(f"{WIN_FEN}:H70", ""), ("W:WK32:BK1,K5", "32-28 5-9 28-32 9-5 " * 2)]
)
def test_verifier_applies_the_draw_rules_to_a_win(fen, moves):
    board = Board(fen)
    strategies = get_certificate(fen.removesuffix(":H70"), False).strategies
    for move in moves.split():
        board.push(move)
    with pytest.raises(InvalidCertificateError, match=r"a draw rule can end|worse than it claims"):
        verify_certificate(Certificate(board, strategies, (0, 0)), endgames=False)


def test_verifier_names_the_build_for_a_missing_tablebase():
    with pytest.raises(InvalidCertificateError, match=r"made after `crownhead endgame build --pieces 5`"):
        verify_certificate(get_certificate(DRAW_FEN), endgames=False)


def test_file_preserves_the_strategies_and_the_history(tmp_path):
    board = Board("B:WK32:BK1,K5:H6")
    for move in ["5-9", "32-28", "9-5", "28-32", "5-9", "32-28", "9-5"]:
        board.push(move)
    prove_position(board, threads=1, endgames=False).certificate.save(tmp_path / "a.proof")
    certificate = Certificate.load(tmp_path / "a.proof")
    assert (certificate.board.fen(), certificate.board.move_stack) == (board.fen(), board.move_stack)
    assert verify_certificate(certificate, endgames=False).outcome == "draw"


def test_version_1_file_is_verified():
    certificate = Certificate.load(Path(__file__).with_name("version-1.proof"))
    bounds = verify_certificate(certificate)
    assert (bounds.turn, bounds.outcome) == (Color.BLACK, "draw")
    assert get_board_position(certificate.board) == get_board_position(Board(DRAW_FEN))


@pytest.mark.parametrize(
    ("header_changes", "array_changes", "message"),
    [
        ({"version": 2}, {}, "has version 2, written by a newer release"),
        ({"format": "other"}, {}, "its format is 'other'"),
        ({"fen": "B:W99:B1"}, {}, "square 99"),
        ({"fen": None}, {}, "fen must be text"),
        ({"variant": "chess"}, {}, "unknown variant 'chess'"),
        ({"moves": ["1-32"]}, {}, "1-32"),
        ({"claims": {"red": "win"}}, {}, "claims must map black or white"),
        ({"claims": []}, {}, "not a valid certificate"),
        ({}, {"black_moves": np.zeros((1, 3), np.int64)}, "arrays of one shape"),
        ({}, {"white_positions": np.zeros(3)}, "must be int64 arrays"),
    ],
)
def test_load_rejects_malformed_content(header_changes, array_changes, message, tmp_path):
    path = tmp_path / "a.npz"
    get_certificate(DRAW_FEN).save(path)
    with np.load(path) as file:
        arrays = dict(file)
    header = json.loads(str(arrays["header"])) | header_changes
    np.savez(path, **arrays | array_changes | {"header": json.dumps(header)})
    with pytest.raises(FileError, match=message):
        Certificate.load(path)


def test_load_never_accepts_a_damaged_file_with_another_result(tmp_path):
    content = get_certificate(DRAW_FEN).to_bytes()
    rng = random.Random(1)
    for _ in range(40):
        index = rng.randrange(len(content))
        (tmp_path / "a.proof").write_bytes(content[:index] + content[index + rng.randrange(1, 9) :])
        with pytest.raises(FileError, match=r"a\.proof is not a valid certificate"):
            Certificate.load(tmp_path / "a.proof")
