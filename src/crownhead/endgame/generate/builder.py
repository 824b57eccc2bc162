"""Build scheduling: solve and save each slice, then merge each material's slices into one file."""

import contextlib
import functools
import graphlib
from collections.abc import Callable, Iterator
from pathlib import Path

from crownhead.endgame.format.files import (
    Table,
    TablebaseFile,
    get_file_path,
    get_slice_directory,
    get_slice_path,
    write_tables,
)
from crownhead.endgame.format.slices import Material, Slice, find_reachable_materials
from crownhead.endgame.format.values import DTM, select_metric
from crownhead.endgame.generate.build_plan import BuildPlan
from crownhead.endgame.generate.costs import BASE_MEMORY, estimate_memory
from crownhead.endgame.jobs import StopFlag, run_jobs
from crownhead.endgame.kernel_modules import BitParallelKernels, RetrogradeKernels
from crownhead.endgame.lru_cache import LruCache
from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.errors import FileError
from crownhead.parallel import Executor
from crownhead.rules.compiled import kernels_for
from crownhead.rules.ruleset import Rules

_Job = Slice | Material  # a slice to solve, or a material to merge


class _SliceSolver:
    """A picklable callable that solves a slice and writes its file, in a thread or on a cluster worker."""

    def __init__(self, directory: Path, rules: Rules, memory: int) -> None:
        self._directory = directory
        self._rules = rules
        self._memory = memory
        self._cache = LruCache(memory - BASE_MEMORY)
        self._solver = kernels_for(rules, RetrogradeKernels)
        self._open_cached_file = functools.cache(TablebaseFile)

    def __call__(self, table_slice: Slice, stop: StopFlag | None = None) -> Slice:
        stop = stop or StopFlag()
        path = get_slice_path(self._directory, self._rules, table_slice)
        if not path.parent.is_dir():
            raise FileError(f"a worker cannot access {path.parent}: the cluster must share that directory")
        with self._cache.reserve(estimate_memory(table_slice, self._rules)):
            if select_metric(table_slice.pieces) == DTM:
                tables = self._solve_dtm(table_slice, stop)
            else:
                solver_class = kernels_for(self._rules, BitParallelKernels).BitParallelSolver
                tables = solver_class(self._rules, self._open_slice_file, self._cache).solve(
                    table_slice, stop
                )
            stop.raise_if_set()
            write_tables(path, lambda: tables)
        return table_slice

    def _solve_dtm(self, table_slice: Slice, stop: StopFlag) -> list[Table]:
        names = (material.name for material in find_reachable_materials(table_slice.material, self._rules))
        files = [self._open_cached_file(get_file_path(self._directory, self._rules, name)) for name in names]
        files += [
            self._open_slice_file(other)
            for other in table_slice.get_successors(self._rules)
            if other.material == table_slice.material
        ]
        reader = TablebaseReader(self._rules, files, cached=True)
        tables: list[Table] = self._solver.solve_dtm(table_slice, reader.context, stop.address)
        reader.raise_if_corrupt()
        return tables

    def _open_slice_file(self, table_slice: Slice) -> TablebaseFile:
        slice_path = get_slice_path(self._directory, self._rules, table_slice)
        return TablebaseFile(
            slice_path
            if slice_path.exists()
            else get_file_path(self._directory, self._rules, table_slice.material.name)
        )

    def __reduce__(self) -> tuple[object, ...]:
        return _SliceSolver, (self._directory, self._rules, self._memory)


def build_locally(plan: BuildPlan, workers: int, memory: int, on_solved: Callable[[Slice], object]) -> None:
    """Execute `plan` in `workers` threads, which share `memory` bytes."""
    solver = _SliceSolver(plan.directory, plan.rules, memory)

    def run_job(job: _Job, stop: StopFlag) -> None:
        if isinstance(job, Slice):
            solver(job, stop)
        else:
            _merge_slices(plan, job)

    @functools.cache
    def get_memory_fraction(job: _Job) -> float:
        return estimate_memory(job, plan.rules) / (memory - BASE_MEMORY) if isinstance(job, Slice) else 0

    run_jobs(
        _prepare_jobs(plan),
        run_job,
        workers,
        lambda job, _: isinstance(job, Slice) and on_solved(job),
        get_memory_fraction,
    )


def build_on_cluster(
    cluster: Executor, plan: BuildPlan, memory: int, on_solved: Callable[[Slice], object]
) -> None:
    """Execute `plan` in batches of ready slices, on cluster workers that each have `memory` bytes."""
    solver = _SliceSolver(plan.directory.absolute(), plan.rules, memory)
    sorter = graphlib.TopologicalSorter(_prepare_jobs(plan))
    sorter.prepare()
    while ready_jobs := sorter.get_ready():
        for material in (job for job in ready_jobs if isinstance(job, Material)):
            _merge_slices(plan, material)
        if slices := [job for job in ready_jobs if isinstance(job, Slice)]:
            for table_slice in cluster.map(
                solver, sorted(slices, key=lambda table_slice: -table_slice.position_count)
            ):
                on_solved(table_slice)
        sorter.done(*ready_jobs)


def _prepare_jobs(plan: BuildPlan) -> dict[_Job, set[_Job]]:
    """Create the slice directories, and return the dependencies of each job."""
    rules = plan.rules
    unmerged = set(plan.unmerged)
    unsolved = set(plan.unsolved)
    dependencies: dict[_Job, set[_Job]] = {}
    for material in plan.materials:
        directory = get_slice_directory(plan.directory, rules, material)
        if material not in unmerged:
            _remove_slices(plan, material)
            continue
        try:
            directory.mkdir(exist_ok=True)
        except OSError as error:
            raise FileError(f"cannot write {directory}: {error.strerror or error}") from error
        prerequisites: set[_Job] = {*find_reachable_materials(material, rules) & unmerged}
        slices = [table_slice for table_slice in material.list_slices(rules) if table_slice in unsolved]
        dependencies |= {
            table_slice: prerequisites | table_slice.get_successors(rules) & unsolved
            for table_slice in slices
        }
        dependencies[material] = prerequisites | set(slices)
    return dependencies


def _merge_slices(plan: BuildPlan, material: Material) -> None:
    def iter_tables() -> Iterator[Table]:
        for table_slice in material.list_slices(plan.rules):
            yield from TablebaseFile(get_slice_path(plan.directory, plan.rules, table_slice)).iter_tables()

    write_tables(get_file_path(plan.directory, plan.rules, material.name), iter_tables)
    _remove_slices(plan, material)


def _remove_slices(plan: BuildPlan, material: Material) -> None:
    """Delete the slice files of `material`, and their directory unless it contains other files."""
    directory = get_slice_directory(plan.directory, plan.rules, material)
    with contextlib.suppress(OSError):
        if directory.exists():
            for table_slice in material.list_slices(plan.rules):
                get_slice_path(plan.directory, plan.rules, table_slice).unlink(missing_ok=True)
            directory.rmdir()
