import pytest

from crownhead import Board, CrownheadError, Limit
from crownhead.arena import RandomPlayer, match, parse_player


@pytest.mark.parametrize(
    ("spec", "limit", "expected"),
    [
        ("mcts,simulations=30", Limit(time=1e-9), 30),
        ("MCTS", Limit(nodes=20), 20),
        ("mcts", Limit(depth=4), 400),
        ("mcts", Limit(time=1e-9), 1),
    ],
)
def test_limit_sets_simulation_count(spec, limit, expected):
    assert parse_player(spec, limit=limit).choose(Board()).nodes == expected


def test_mcts_beats_random_reproducibly():
    first, second = (
        match(parse_player("mcts,simulations=40"), RandomPlayer(), games=4, workers=1, seed=1)
        for _ in range(2)
    )
    assert first.wins == 4
    assert first.usage[0].moves == second.usage[0].moves


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("mcts,simulations=0", "simulations must be from 1 to 1,000,000"),
        ("mcts,simulations=many", "whole number"),
        ("mcts,depth=4", "mcts takes simulations="),
        ("engine,simulations=4", "only mcts"),
    ],
)
def test_invalid_mcts_option_is_rejected(spec, message):
    with pytest.raises(CrownheadError, match=message):
        parse_player(spec)
