"""The state that all routes share: the engine pool, the collection and the server's settings."""

import asyncio
import functools
import random
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated

from fastapi import Depends
from starlette.requests import HTTPConnection

from crownhead.collection import Collection, game_store
from crownhead.collection.openings import list_named_ballots
from crownhead.endgame import Endgames
from crownhead.errors import InvalidArgumentError
from crownhead.parallel import count_available_cores
from crownhead.proof import Certificate
from crownhead.review import position_evaluator
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import ENGLISH
from crownhead.search import Engine, Limit
from crownhead.search.book_probe import load_book
from crownhead.search.levels import prepare_level
from crownhead.storage import StrPath
from crownhead.web.agents import load_agents
from crownhead.web.pool import CancellableEngine, EnginePool
from crownhead.web.tablebase_builder import TablebaseBuilder

MAX_MOVE_SECONDS = 60
MAX_ENGINES = 64
_MAX_DEFAULT_ENGINES = 4


class Service:
    """The server's state. `limit` replaces the top level's limit. Engine options are those of `Engine`."""

    def __init__(
        self,
        *,
        engine_count: int | None = None,
        limit: Limit | None = None,
        analysis_seconds: float = 60,
        threads: int = 1,
        hash_mb: int = 32,
        book: bool | StrPath = True,
        endgames: bool | Endgames = True,
        seed: int | None = None,
        collection: Collection | None = None,
        agent_specs: Iterable[str] = (),
    ) -> None:
        if engine_count is None:
            engine_count = max(2, min(_MAX_DEFAULT_ENGINES, count_available_cores() // max(threads, 1)))
        if not 2 <= engine_count <= MAX_ENGINES:
            raise InvalidArgumentError(f"--engines must be from 2 to {MAX_ENGINES}, got {engine_count}")
        if not 0 < analysis_seconds <= 86_400:
            raise InvalidArgumentError(
                f"--analysis-time must be above 0 and at most 86,400 seconds, got {analysis_seconds}"
            )
        if limit and limit.time is not None and limit.time > MAX_MOVE_SECONDS:
            raise InvalidArgumentError(f"--time must be at most {MAX_MOVE_SECONDS} seconds, got {limit.time}")
        if limit and limit.time is None:
            limit = Limit(MAX_MOVE_SECONDS, limit.depth, limit.nodes)
        self.limit = limit
        self.analysis_seconds = analysis_seconds
        self.evaluation_nodes = position_evaluator.DEFAULT_NODES
        self.book_option = book
        self.endgames = Endgames() if endgames is True else endgames or None
        self.collection = collection or Collection()
        self.builder = TablebaseBuilder(self.endgames, self._invalidate_tablebases) if self.endgames else None
        self.rng = random.Random(seed)
        self._engines = [
            CancellableEngine(
                threads=threads, hash_mb=hash_mb, book=book, endgames=self.endgames or False, seed=seed
            )
            for _ in range(engine_count)
        ]
        self.agents = load_agents(agent_specs)
        self.pool = EnginePool(self._engines)
        # A review cannot be preempted, so one engine is reserved for other jobs.
        self.review_semaphore = asyncio.Semaphore(engine_count - 1)
        self.proof_lock = asyncio.Lock()  # a proof uses every core and much memory
        self.certificates: dict[str, Certificate] = {}  # those of the latest proofs, by ID
        # These jobs hold the GIL, so more threads would only use more memory.
        self._executor = ThreadPoolExecutor(2, "crownhead-executor")
        self._prepared_configurations: set[tuple[Rules, int | None]] = set()
        self.shutdown_event = threading.Event()

    async def run_in_executor[Result](self, function: Callable[..., Result], *arguments: object) -> Result:
        """Call a blocking `function` that needs no engine in a worker thread."""
        return await asyncio.get_running_loop().run_in_executor(self._executor, function, *arguments)

    def start_warm_up(self) -> Future[None]:
        """Start compiling and loading English checkers in a thread. Other variants are compiled on demand."""

        def warm_up() -> None:
            engine = Engine(hash_mb=1, endgames=self.endgames or False)  # the pool's engines may be busy
            steps: list[Callable[[], object]] = [
                list_named_ballots,
                lambda: game_store.prepare_variant(ENGLISH),
                lambda: engine.prepare(ENGLISH.name),
                lambda: prepare_level(engine, 1, ENGLISH.name),
                lambda: self.book_option and len(load_book(self.book_option, ENGLISH.name)),
            ]
            for step in steps:
                if not self.shutdown_event.is_set():
                    step()

        return self._executor.submit(warm_up)

    async def prepare_variant(self, rules: Rules, level: int | None) -> None:
        """Compile or load the kernels for a game under `rules`. `level` is None if no engine plays."""

        def prepare_engine(level: int, engine: Engine) -> None:
            engine.prepare(rules.name)
            prepare_level(engine, level, rules.name)

        if (rules, level) not in self._prepared_configurations:
            await asyncio.to_thread(game_store.prepare_variant, rules)
            if level is not None:
                await self.pool.run(functools.partial(prepare_engine, level))
            self._prepared_configurations.add((rules, level))

    def close(self) -> None:
        self.shutdown_event.set()
        if self.builder:
            self.builder.stop()
        for agent in self.agents.values():
            agent.player.close()

    def _invalidate_tablebases(self) -> None:
        for engine in self._engines:
            engine.has_stale_tablebase = True


async def _get_service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


ServiceDependency = Annotated[Service, Depends(_get_service)]
