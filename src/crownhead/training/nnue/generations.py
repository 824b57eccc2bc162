"""The training loop: self-play, fitting, quantization, and a promotion match."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from crownhead.arena import EnginePlayer, MatchResult, Sprt, match
from crownhead.endgame import Endgames
from crownhead.errors import InvalidArgumentError
from crownhead.evaluation import Evaluation, Network
from crownhead.evaluation.nnue.architecture import WIDTHS
from crownhead.evaluation.nnue.piece_values import get_piece_values
from crownhead.parallel import Executor
from crownhead.rules.bitboard import EIGHT, TEN
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules
from crownhead.search import Limit
from crownhead.search.versions import TABLEBASE_COMPONENT, get_component_versions
from crownhead.storage.journal import compute_digest
from crownhead.training.nnue import fitting
from crownhead.training.nnue.example_stream import ExampleStream
from crownhead.training.nnue.records import Records, board_of, read_selfplay, write_records
from crownhead.training.nnue.run_directory import Generation, RunDirectory
from crownhead.training.nnue.selfplay import SelfPlayTask, run_selfplay_task

ProgressCallback = Callable[[str, float], None]  # Receives the stage's name and the fraction completed.

_MAX_SETTING = 10**9
_MIN_SETTINGS = {
    "generations": 1,
    "positions": 1000,
    "nodes": 1,
    "window": 1000,
    "passes": 1,
    "games": 2,
    "endings": 0,
}
_POSITIONS_PER_TASK = 100_000
_MOVES_PER_ENDGAME_SAMPLE = 2
_MIN_TABLEBASE_PIECES = 3
# One task in this many plays late games, which few 10x10 games would otherwise reach.
_LATE_GAME_PERIOD = {EIGHT: 8, TEN: 4}
_DEEP_SEARCH_PERIOD = 16  # One task in this many searches `_DEEP_NODE_FACTOR` times as many nodes.
_DEEP_NODE_FACTOR = 4
_NEW_NETWORK_RATE = 8e-3
_TRAINED_NETWORK_RATE = 5e-3
_PROMOTION_SPRT = Sprt(0, 15)
_MATCH_NODE_FACTOR = 4  # Relative to the nodes per move of self-play.
_MAX_OPENING_SCORE = 75


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The settings for the remaining generations. `crownhead train --help` describes each field."""

    generations: int
    positions: int
    nodes: int
    width: int
    window: int
    passes: int
    games: int
    rules: Rules
    endgames: bool = True
    workers: int | None = None
    scheduler: str | None = None
    rate: float | None = None
    endings: int | None = None

    def __post_init__(self) -> None:
        for name, minimum in _MIN_SETTINGS.items():
            value = getattr(self, name)
            if value is not None and not minimum <= value <= _MAX_SETTING:
                raise InvalidArgumentError(
                    f"--{name} must be from {minimum} to {_MAX_SETTING:,}, got {value}"
                )
        if self.width not in WIDTHS:
            raise InvalidArgumentError(f"--width must be one of {WIDTHS}, got {self.width}")
        if self.rate is not None and not 0 < self.rate <= 1:
            raise InvalidArgumentError(f"--rate must be in (0, 1], got {self.rate}")
        if self.games % 2:
            raise InvalidArgumentError(f"--games must be even, to play both colours, got {self.games}")


def train_generations(
    run: RunDirectory, initial: Evaluation, settings: TrainingSettings, on_progress: ProgressCallback
) -> Iterator[Generation]:
    """Train and yield generations until `run` has `settings.generations` of them.

    The `initial` evaluation plays the self-play games until a network is promoted.
    """
    initial = _adapt_to_variant(initial, settings.rules)
    piece_values = get_piece_values(settings.rules)
    tablebase_version = _describe_environment(settings).get(TABLEBASE_COMPONENT, "none")
    run.update_conditions(
        {"set of databases": tablebase_version, "--from": compute_digest(EnginePlayer(initial).settings())}
    )
    for number in range(len(run.generations) + 1, settings.generations + 1):
        promoted_numbers = [generation.number for generation in run.generations if generation.promoted]
        best = Network.load(run.get_network_path(promoted_numbers[-1])) if promoted_numbers else initial
        move_count = _generate_data(run, number, best, settings, on_progress)
        examples = ExampleStream(run, settings.window)
        candidate = _fit_candidate(run, number, initial, examples, settings, on_progress)
        validation_error = fitting.compute_mean_error(
            fitting.dequantize_network(candidate), examples.validation_examples, piece_values
        )
        result = _play_promotion_match(run, number, candidate, best, settings, on_progress)
        if is_promoted := should_promote(result):
            candidate.save(run.best_network_path)
        generation = Generation(
            number=number,
            positions=move_count,
            nodes=settings.nodes,
            width=candidate.width,
            examples=len(examples),
            error=validation_error,
            elo=result.elo,
            elo_low=result.elo_low,
            elo_high=result.elo_high,
            promoted=is_promoted,
        )
        run.add_generation(generation)
        yield generation


def should_promote(result: MatchResult) -> bool:
    """Return the SPRT's decision or, if it is undecided, whether the whole Elo interval is above `elo1`."""
    return result.elo_low > _PROMOTION_SPRT.elo1 if result.passed is None else result.passed


def _adapt_to_variant(evaluation: Evaluation, rules: Rules) -> Evaluation:
    """Relabel a network for another variant on the same board, which makes a good starting point."""
    if not isinstance(evaluation, Network) or evaluation.variant == rules.name:
        return evaluation
    if get_rules(evaluation.variant).grid is not rules.grid:
        raise InvalidArgumentError(
            f"a network for {evaluation.variant} cannot start a run for {rules.name}: the boards differ"
        )
    return Network(evaluation.layers, rules.name)


def _create_tasks(number: int, best: Evaluation, seed: int, settings: TrainingSettings) -> list[SelfPlayTask]:
    """Return the tasks of generation `number`: tablebase sampling first, and then games."""

    def split_positions(position_count: int) -> list[SelfPlayTask]:
        task_count = -(-position_count // _POSITIONS_PER_TASK)
        return [
            SelfPlayTask(
                number=index,
                evaluation=best,
                positions=-(-position_count // task_count),
                nodes=settings.nodes,
                seed=(seed, number),
                endgames=settings.endgames,
                rules=settings.rules,
            )
            for index in range(task_count)
        ]

    tasks = []
    if settings.endgames and Endgames().pieces(settings.rules.name) >= _MIN_TABLEBASE_PIECES:
        default_count = settings.positions // _MOVES_PER_ENDGAME_SAMPLE
        sample_count = default_count if settings.endings is None else settings.endings
        tasks += [dataclasses.replace(task, kind="endings") for task in split_positions(sample_count)]
    late_game_period = _LATE_GAME_PERIOD[settings.rules.grid]
    for task in split_positions(settings.positions):
        if task.number % late_game_period == late_game_period - 1:
            tasks.append(dataclasses.replace(task, kind="late games"))
        elif task.number % _DEEP_SEARCH_PERIOD == _DEEP_SEARCH_PERIOD // 2:
            tasks.append(dataclasses.replace(task, nodes=_DEEP_NODE_FACTOR * settings.nodes))
        else:
            tasks.append(task)
    return tasks


def _generate_data(
    run: RunDirectory,
    number: int,
    best: Evaluation,
    settings: TrainingSettings,
    on_progress: ProgressCallback,
) -> int:
    """Run the tasks whose files do not exist yet, and return the generation's number of game records."""
    tasks = _create_tasks(number, best, run.seed, settings)
    paths = [run.get_data_path(number, task.number, is_endgame=task.kind == "endings") for task in tasks]
    pending = [(path, task) for path, task in zip(paths, tasks, strict=True) if not path.exists()]
    finished_count = len(tasks) - len(pending)
    on_progress("self-play", finished_count / len(tasks))
    describe_environment = functools.partial(_describe_environment, settings)
    with Executor(settings.workers, scheduler=settings.scheduler) as executor:
        for path, records in executor.map(_run_task, pending, describe_environment=describe_environment):
            write_records(path, records, settings.rules)
            finished_count += 1
            on_progress("self-play", finished_count / len(tasks))
    game_files = run.ensure_generation_directory(number).glob("games-*.npz")
    return sum(len(read_selfplay(path)) for path in game_files)


def _describe_environment(settings: TrainingSettings) -> dict[str, str]:
    return get_component_versions(
        settings.rules.name, evaluation=False, endgames=settings.endgames, book=False
    )


def _run_task(path_and_task: tuple[Path, SelfPlayTask]) -> tuple[Path, Records]:
    path, task = path_and_task
    return path, run_selfplay_task(task)[1]


def _fit_candidate(
    run: RunDirectory,
    number: int,
    initial: Evaluation,
    examples: ExampleStream,
    settings: TrainingSettings,
    on_progress: ProgressCallback,
) -> Network:
    """Return the network of generation `number`, fitting and saving it unless its file exists."""
    network_path = run.get_network_path(number)
    if network_path.exists():
        return Network.load(network_path)
    rng = np.random.default_rng([run.seed, number])
    # The previous network is the best initialization, even if it lost its match.
    previous = Network.load(run.get_network_path(number - 1)) if number > 1 else initial
    if isinstance(previous, Network) and previous.width == settings.width:
        checkpoint = run.load_checkpoint(number - 1) if number > 1 else None
        parameters = checkpoint or fitting.dequantize_network(previous)
        default_rate = _TRAINED_NETWORK_RATE
    else:
        parameters = fitting.init_parameters(settings.width, rng, settings.rules.grid)
        default_rate = _NEW_NETWORK_RATE
    parameters = fitting.fit_parameters(
        parameters,
        examples.iter_blocks(rng),
        step_count=-(-settings.passes * len(examples) // fitting.BATCH_SIZE),
        learning_rate=settings.rate or default_rate,
        piece_values=get_piece_values(settings.rules),
        on_progress=functools.partial(on_progress, "fitting"),
    )
    network = fitting.quantize_parameters(parameters, settings.rules)
    run.save_checkpoint(number, parameters)
    network.save(network_path)
    return network


def _play_promotion_match(
    run: RunDirectory,
    number: int,
    candidate: Network,
    best: Evaluation,
    settings: TrainingSettings,
    on_progress: ProgressCallback,
) -> MatchResult:
    """Run the SPRT of `candidate` against `best`, from the starting positions of the validation games."""
    records = read_selfplay(run.list_game_files()[0])
    starts = records[np.roll(records["last"], 1) & ~records["last"]]
    balanced_starts = starts[np.abs(starts["score"]) <= _MAX_OPENING_SCORE]
    openings = (balanced_starts if len(balanced_starts) else starts)[: settings.games // 2]
    limit = Limit(nodes=_MATCH_NODE_FACTOR * settings.nodes)
    candidate_player, best_player = (
        EnginePlayer(evaluation, limit=limit, hash_mb=1, endgames=settings.endgames, book=False)
        for evaluation in (candidate, best)
    )
    return match(
        candidate_player,
        best_player,
        games=settings.games,
        sprt=_PROMOTION_SPRT,
        openings=[board_of(record, settings.rules.name) for record in openings],
        seed=run.seed + number,
        workers=settings.workers,
        scheduler=settings.scheduler,
        on_game=lambda result: on_progress("match", result.games / settings.games),
    )
