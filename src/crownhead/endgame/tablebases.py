"""`Endgames`, the public interface to the tablebases in one directory."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from crownhead import storage
from crownhead.endgame.format.catalogue import Catalogue
from crownhead.endgame.format.files import (
    PACKAGED_DIRECTORY,
    PACKAGED_DTM_MAX_PIECES,
    TablebaseFile,
    get_file_path,
    open_shared_file,
)
from crownhead.endgame.format.slices import Material, Slice, get_max_pieces, list_materials
from crownhead.endgame.format.values import DRAW, DTM, LOSS, WIN, select_metric
from crownhead.endgame.probe.draw_rules import probe_board
from crownhead.endgame.probe.reader import TablebaseReader
from crownhead.endgame.results import Ending, Estimate, MaterialStats, Report
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.rules import Board, Variant
from crownhead.rules.board import get_board_rules
from crownhead.rules.ruleset import Rules
from crownhead.rules.variants import get_rules

if TYPE_CHECKING:
    from crownhead.endgame.jobs import ProgressCallback


class Endgames:
    """The endgame tablebases in a directory. An instance is thread-safe.

    The package includes English tablebases of up to four pieces, and the win/draw/loss (WDL) values of five.
    Files are opened on first use and validated as they are read. A corrupt file raises `FileError`.

    Args:
        folder: The directory of the built files. The default is `endgames` in Crownhead's data directory.
    """

    def __init__(self, folder: storage.StrPath | None = None) -> None:
        self._directory = (
            storage.get_data_directory() / "endgames" if folder is None else Path(folder).expanduser()
        )
        self._open_variants: dict[Rules, tuple[Catalogue, TablebaseReader]] = {}
        self._lock = threading.Lock()

    @property
    def folder(self) -> Path:
        """The directory that `build` writes to."""
        return self._directory

    def pieces(self, variant: Variant = "english") -> int:
        """Return the largest piece count for which every position of `variant` is available."""
        return self.open_variant(get_rules(variant))[0].complete_pieces

    def probe(self, board: Board) -> Ending | None:
        """Return the result and best move of `board`, or None if no tablebase contains the position.

        The result accounts for the board's draw counters and repetitions.
        """
        return probe_board(get_reader(self, get_board_rules(board)), board)

    def stats(
        self, pieces: int | None = None, *, variant: Variant = "english", per_side: int | None = None
    ) -> list[MaterialStats]:
        """Return the win, draw and loss counts of each material, in order of piece count.

        Args:
            pieces: The maximum piece count. The default includes every available material.
            variant: The name of the variant.
            per_side: The maximum piece count of either side.
        """
        rules = get_rules(variant)
        _, paths = self._find_material_paths(rules, pieces, per_side)
        totals: dict[tuple[int, ...], list[int]] = {}
        for file in map(TablebaseFile, dict.fromkeys(paths.values())):
            for table_index, record in enumerate(file.records):
                mover, other = file.get_sides(table_index)
                if paths.get(Slice.from_sides(mover, other).material) == file.path:
                    total = totals.setdefault((*mover[:2], *other[:2]), [0, 0, 0, 0])
                    total[:3] = [
                        subtotal + count
                        for subtotal, count in zip(total[:3], record["counts"].tolist(), strict=True)
                    ]
                    total[3] = max(total[3], int(record["longest_win"]))
        rows = []
        for material in sorted(totals, key=lambda material: (sum(material), material)):
            men, kings, other_men, other_kings = material
            total = totals[material]
            plies = (
                max(total[3] - rules.blocked_side_wins, 0) or None
                if select_metric(sum(material)) == DTM
                else None
            )
            rows.append(
                MaterialStats(men, kings, other_men, other_kings, total[WIN], total[DRAW], total[LOSS], plies)
            )
        return rows

    def estimate(
        self,
        pieces: int,
        *,
        variant: Variant = "english",
        workers: int | None = None,
        per_side: int | None = None,
        memory: int | None = None,
    ) -> Estimate:
        """Return the remaining cost of calling `build` with the same arguments."""
        from crownhead.endgame.generate.build_plan import BuildPlan
        from crownhead.parallel import Executor

        rules = get_rules(variant)
        workers = Executor(workers).workers
        materials = _select_materials(rules, pieces, per_side)
        plan = BuildPlan(self._directory, rules, materials, check_blocks=False)
        return plan.estimate(workers, _require_positive("memory", memory))

    def build(
        self,
        pieces: int,
        *,
        variant: Variant = "english",
        workers: int | None = None,
        progress: ProgressCallback | None = None,
        per_side: int | None = None,
        memory: int | None = None,
        scheduler: str | None = None,
    ) -> Report:
        """Solve every position of up to `pieces` pieces, reusing the valid files that already exist.

        Args:
            pieces: The maximum piece count.
            variant: The name of the variant.
            workers: The number of threads. The default is one for each core.
            progress: A callback that receives the solved and total position counts.
            per_side: The maximum piece count of either side.
            memory: The memory budget in bytes, shared by all threads or given to each Dask worker.
            scheduler: The address of a Dask scheduler. Its workers must see `folder` at the same path.

        Returns:
            A report that covers all the requested files, including those from earlier builds.
        """
        from crownhead.endgame.generate.build_plan import BuildPlan
        from crownhead.parallel import Executor

        rules = get_rules(variant)
        start_time = time.perf_counter()
        executor = Executor(workers, scheduler=scheduler)
        materials = _select_materials(rules, pieces, per_side)
        memory = _require_positive("memory", memory)
        self._open_variants.pop(rules, None)
        with storage.lock_directory(self._directory), executor:
            plan = BuildPlan(self._directory, rules, materials, check_blocks=True)
            plan.check_disk_space()
            estimate = plan.estimate(1 if scheduler else executor.workers, memory)
            advance = _make_progress_counter(progress, estimate.positions)
            from crownhead.endgame.generate.builder import build_locally, build_on_cluster

            try:
                if scheduler:
                    build_on_cluster(
                        executor,
                        plan,
                        estimate.memory,
                        lambda table_slice: advance(table_slice.position_count),
                    )
                else:
                    build_locally(
                        plan,
                        executor.workers,
                        estimate.memory,
                        lambda table_slice: advance(table_slice.position_count),
                    )
            finally:
                self._open_variants.pop(rules, None)
        sizes = [(int(file.records["counts"].sum()), file.size) for file in map(TablebaseFile, plan.paths)]
        return Report(
            sum(count for count, _ in sizes), time.perf_counter() - start_time, sum(size for _, size in sizes)
        )

    def verify(
        self,
        pieces: int | None = None,
        *,
        variant: Variant = "english",
        workers: int | None = None,
        progress: ProgressCallback | None = None,
        per_side: int | None = None,
        memory: int | None = None,
        sample: int | None = None,
    ) -> Report:
        """Verify the file checksums, and check every stored value against its successors.

        `pieces` defaults to every available material. With `sample`, only approximately that many random
        positions have their values checked. The other arguments are those of `build`.
        """
        from crownhead.endgame.verify.verifier import Verifier
        from crownhead.parallel import Executor

        rules = get_rules(variant)
        start_time = time.perf_counter()
        workers = Executor(workers).workers
        memory = _require_positive("memory", memory)
        sample = _require_positive("sample", sample)
        verifier = Verifier(rules, *self._find_material_paths(rules, pieces, per_side), sample)
        positions = verifier.run(workers, memory, _make_progress_counter(progress, verifier.position_count))
        return Report(
            positions, time.perf_counter() - start_time, verifier.byte_count, tuple(verifier.faults)
        )

    def _find_material_paths(
        self, rules: Rules, pieces: int | None, per_side: int | None
    ) -> tuple[Catalogue, dict[Material, Path]]:
        """Return the catalogue, and the path of each available material within the piece limits.

        If `pieces` is not None, a missing material raises `FileError`.
        """
        materials = _select_materials(rules, get_max_pieces(rules) if pieces is None else pieces, per_side)
        catalogue = Catalogue(self._directory, rules)
        if pieces and (
            missing := next((candidate for candidate in materials if candidate not in catalogue.paths), None)
        ):
            is_partial = any(material.pieces == missing.pieces for material in catalogue.paths)
            raise FileError(
                f"{get_file_path(self._directory, rules, missing.name)} does not exist: "
                f"the endings of {missing.pieces} "
                + (
                    "pieces are built only in part. Give --per-side, or leave out --pieces"
                    if is_partial
                    else "pieces are not built"
                )
            )
        return catalogue, {
            candidate: catalogue.paths[candidate] for candidate in materials if candidate in catalogue.paths
        }

    def open_variant(self, rules: Rules) -> tuple[Catalogue, TablebaseReader]:
        """Internal: return the cached catalogue and reader for `rules`, opening them on first use."""
        with self._lock:
            if not (entry := self._open_variants.get(rules)):
                catalogue = Catalogue(self._directory, rules)
                entry = self._open_variants[rules] = (
                    catalogue,
                    TablebaseReader(rules, [*map(open_shared_file, catalogue.files)]),
                )
            return entry

    def __repr__(self) -> str:
        return f"Endgames({str(self._directory)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Endgames, (self._directory,)


def get_reader(endgames: Endgames, rules: Rules) -> TablebaseReader:
    """Return the reader through which kernels probe the tablebases for `rules`."""
    return endgames.open_variant(rules)[1]


def open_reader(endgames: Endgames | Literal[False], rules: Rules) -> TablebaseReader:
    """Validate `endgames` and return its reader, which has no tables if it is False."""
    if not isinstance(endgames, bool | Endgames):
        raise InvalidArgumentError(f"endgames must be True, False or an Endgames, got {endgames!r}")
    return get_reader(endgames, rules) if endgames else TablebaseReader(rules, [])


def get_largest_size(endgames: Endgames | Literal[False], rules: Rules) -> tuple[int, int]:
    """Return the largest available piece count, and the most pieces of one side among those endings."""
    materials = endgames.open_variant(rules)[0].paths if endgames else {}
    return max(((material.pieces, material.per_side) for material in materials), default=(0, 0))


def describe_coverage(endgames: Endgames, rules: Rules) -> str:
    """Return a short description of the available tables, which differs whenever probe results could."""
    pieces = endgames.pieces(rules.name)
    paths = endgames.open_variant(rules)[0].paths
    larger_count = sum(material.pieces > pieces for material in paths)
    wdl_only_count = sum(
        material.pieces > PACKAGED_DTM_MAX_PIECES and path.parent == PACKAGED_DIRECTORY
        for material, path in paths.items()
    )
    notes = [f"{wdl_only_count} endings with verdicts alone"] * bool(wdl_only_count) + [
        f"{larger_count} larger endings"
    ] * bool(larger_count)
    return ", ".join([f"{pieces} pieces", *notes])


def _select_materials(rules: Rules, pieces: int, per_side: int | None) -> tuple[Material, ...]:
    max_pieces = get_max_pieces(rules)
    if not isinstance(pieces, int) or not 2 <= pieces <= max_pieces:
        reason = (
            ": with more, a result would depend on the count of consecutive king moves"
            * rules.limits_king_runs
        )
        raise InvalidArgumentError(f"pieces must be from 2 to {max_pieces}, got {pieces!r}{reason}")
    return list_materials(pieces, _require_positive("per_side", per_side) or pieces, rules)


def _require_positive(name: str, value: int | None) -> int | None:
    if value is not None and (not isinstance(value, int) or value < 1):
        raise InvalidArgumentError(f"{name} must be a positive integer, got {value!r}")
    return value


def _make_progress_counter(progress: ProgressCallback | None, total: int) -> Callable[[int], None]:
    completed_count = 0

    def add_positions(position_count: int) -> None:
        nonlocal completed_count
        completed_count += position_count
        if progress:
            progress(completed_count, total)

    return add_positions
