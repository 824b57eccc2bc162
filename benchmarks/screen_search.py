"""Estimate the Elo of several changes to the search parameters or, given none, tune them all with SPSA.

    python benchmarks/screen_search.py probcut_margin=4,12 razor_margin=40,90 [--pairs 1000] [--nodes 30000]
    python benchmarks/screen_search.py --variant russian --pairs 4000

The parameter names are those of `search/parameters.py`. Ctrl-C reports the results so far. Games are
adjudicated sooner if the six-piece tablebases are installed.
"""

import argparse
import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable

from crownhead import CrownheadError
from crownhead.cli.tables import print_table
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import load_evaluation
from crownhead.parallel import Executor
from crownhead.rules.variants import get_rules
from crownhead.search.parameters import SearchParameters, get_tuned_parameters
from crownhead.training.tuning.game_pairs import GamePair, PairRunner
from crownhead.training.tuning.search_parameters import Choices, SpsaTuner, estimate_effects, generate_pairs

PlayPairs = Callable[[Iterable[GamePair]], Iterable[tuple[GamePair, int]]]

# The SPSA perturbation of each parameter, sized to change the strength by a few Elo.
SPSA_STEPS = {
    "aspiration_window": 3,
    "razor_margin": 20,
    "razor_margin_per_ply": 3,
    "reverse_futility_max_depth": 2,
    "reverse_futility_margin": 8,
    "reverse_futility_margin_per_ply": 5,
    "probcut_min_depth": 1,
    "probcut_margin": 6,
    "probcut_margin_per_16_plies": 14,
    "probcut_depth_fraction": 6,
    "iir_min_depth": 2,
    "futility_depth_limit": 2,
    "futility_base_margin": 10,
    "futility_depth_margin": 6,
    "futility_sacrifice_margin": 40,
    "lmp_max_depth": 1,
    "lmp_move_count": 2,
    "lmp_move_count_per_ply": 1,
    "singular_min_depth": 2,
    "singular_margin": 10,
    "singular_depth_fraction": 8,
    "forced_jump_max_depth": 3,
    "lmr_base": 20,
    "lmr_log_factor": 12,
    "lmr_sacrifice": 24,
    "lmr_threat": 32,
    "lmr_cut_node": 32,
    "lmr_not_improving": 20,
    "lmr_pv_discount": 32,
    "lmr_history_discount": 14,
    "history_bonus_per_ply": 60,
}


def parse_choice(text: str) -> tuple[str, tuple[int, int]]:
    name, values = text.split("=")
    first, second = map(int, values.split(","))
    return name, (first, second)


def run_screening(
    play_pairs: PlayPairs, choices: Choices, pair_count: int, seed: int, base: SearchParameters
) -> None:
    results: list[tuple[GamePair, int]] = []
    with contextlib.suppress(KeyboardInterrupt):
        results.extend(play_pairs(itertools.islice(generate_pairs(choices, seed, base), pair_count)))
    if len(results) <= len(choices):
        raise InvalidArgumentError(f"screening needs more than {len(choices)} game pairs, got {len(results)}")
    print(f"{len(results)} pairs of games")
    rows = [
        (name, "{} to {}".format(*choices[name]), f"{elo:+.1f}", f"± {margin:.1f} Elo")
        for name, (elo, margin) in estimate_effects(choices, results).items()
    ]
    print_table(rows, right_aligned=[2])


def run_spsa(play_pairs: PlayPairs, pair_count: int, seed: int, base: SearchParameters) -> None:
    tuner = SpsaTuner(SPSA_STEPS, pair_count, seed, base)
    finished_count = 0
    with contextlib.suppress(KeyboardInterrupt):
        for pair, net_wins in play_pairs(tuner.iter_pairs()):
            tuner.update_values(pair, net_wins)
            finished_count += 1
    print(f"{finished_count} pairs of games")
    print(tuner.parameters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("choices", nargs="*", type=parse_choice, metavar="NAME=FIRST,SECOND")
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--nodes", type=int, default=30_000)
    parser.add_argument("--eval", default="network")
    parser.add_argument("--variant", default="english")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--scheduler")
    arguments = parser.parse_args()
    try:
        rules = get_rules(arguments.variant)
        base = get_tuned_parameters(rules)
        runner = PairRunner(load_evaluation(arguments.eval, arguments.variant), arguments.nodes, rules)
        with Executor(arguments.workers, scheduler=arguments.scheduler) as executor:
            play_pairs = functools.partial(executor.map, runner)
            if arguments.choices:
                run_screening(play_pairs, dict(arguments.choices), arguments.pairs, arguments.seed, base)
            else:
                run_spsa(play_pairs, arguments.pairs, arguments.seed, base)
    except CrownheadError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
