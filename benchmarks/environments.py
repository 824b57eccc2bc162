"""Benchmark the vector environment against `Batch` with planes and masks, and OpenSpiel if installed.

    python benchmarks/environments.py

Each workload plays random moves, and computes an observation and the legal actions at every step. It yields
`(step count, CPU seconds)` for the calls under test. The workloads are interleaved.
"""

import importlib.util
import random
import time

import numpy as np

from crownhead.bots import Batch
from crownhead.envs import CheckersVectorEnv

GAME_COUNT = 1024
STEPS_PER_ROUND = 100
ROUND_COUNT = 5


def time_batch_steps():
    batch = Batch(GAME_COUNT)
    rng = np.random.default_rng(1)
    while True:
        actions = batch.random_moves(rng)
        start_time = time.process_time()
        batch.reset(batch.step(actions)[1])
        observation = batch.planes(), batch.legal_masks()  # noqa: F841  (stays allocated, as in training)
        yield GAME_COUNT, time.process_time() - start_time


def time_vector_steps(opponent):
    envs = CheckersVectorEnv(GAME_COUNT, opponent)
    rng = np.random.default_rng(1)
    envs.reset(seed=1)
    while True:
        actions = envs.batch.random_moves(rng)
        start_time = time.process_time()
        observation = envs.step(actions)  # noqa: F841
        # A step that only resets a game is not counted.
        yield np.count_nonzero(actions >= 0), time.process_time() - start_time


def time_open_spiel_steps():
    """Time OpenSpiel, whose step is one hop of a jump, so a game takes slightly more steps."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game("checkers")
    rng = random.Random(1)
    state = game.new_initial_state()
    observation = make_observation(game)
    while True:
        samples = [rng.random() for _ in range(GAME_COUNT // 8)]
        start_time = time.process_time()
        for sample in samples:
            observation.set_from(state, state.current_player())
            actions = state.legal_actions()  # the list is cheaper than the mask
            state.apply_action(actions[int(sample * len(actions))])
            if state.is_terminal():
                state = game.new_initial_state()
        yield len(samples), time.process_time() - start_time


def main():
    workloads = {"Batch": time_batch_steps(), "vector, both sides": time_vector_steps(None)}
    workloads |= {f"vector against {opponent}": time_vector_steps(opponent) for opponent in ("random", 1, 2)}
    if importlib.util.find_spec("pyspiel"):
        workloads["OpenSpiel"] = time_open_spiel_steps()
    totals = {name: np.zeros(2) for name in workloads}
    for _ in range(ROUND_COUNT):
        for name, steps in workloads.items():
            totals[name] += np.sum([next(steps) for _ in range(STEPS_PER_ROUND)], axis=0)
    for opponent in (3, 5):  # these levels are too slow for the full number of rounds
        steps = time_vector_steps(opponent)
        totals[f"vector against {opponent}"] = np.sum(
            [next(steps) for _ in range(STEPS_PER_ROUND // 2)], axis=0
        )
    speeds = {name: steps / seconds for name, (steps, seconds) in totals.items()}
    for name, speed in speeds.items():
        print(f"{name:24}{speed:12,.0f} steps a second{speed / speeds['Batch']:8.3f} of Batch")
    print("Against an opponent, a step is two moves.")


if __name__ == "__main__":
    main()
