"""Tests of the bit-parallel solver, mainly against retrograde analysis."""

import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead.endgame import Endgames
from crownhead.endgame.format.files import PACKAGED_DIRECTORY, TablebaseFile
from crownhead.endgame.format.slices import SideMaterial, Slice, get_max_pieces, list_materials
from crownhead.endgame.format.values import DTM_MAX_PIECES
from crownhead.endgame.jobs import StopFlag, run_jobs
from crownhead.endgame.kernel_modules import BitParallelKernels, RetrogradeKernels, VerifierKernels
from crownhead.endgame.lru_cache import LruCache
from crownhead.jit import INT, VOID, kernel
from crownhead.jit.vector512 import transpose_bit_matrices
from crownhead.rules.bitboard import EIGHT
from crownhead.rules.compiled import kernels_for
from crownhead.rules.variants import VARIANTS, get_rules
from tests.variant_params import select_variants

BIT_PARALLEL_VARIANTS = [name for name, rules in VARIANTS.items() if get_max_pieces(rules) > DTM_MAX_PIECES]


def open_slice_file(directory, variant, table_slice):
    return TablebaseFile(directory / f"{variant}-{table_slice.material.name}.edb")


def make_solver(directory, variant, capacity=1 << 28):
    solver_class = kernels_for(get_rules(variant), BitParallelKernels).BitParallelSolver
    return solver_class(
        get_rules(variant),
        lambda table_slice: open_slice_file(directory, variant, table_slice),
        LruCache(capacity),
    )


@kernel(VOID(INT, INT))
def transpose_lines(address, rows):
    transpose_bit_matrices(address, rows)


@given(seed=st.integers(0, 999), rows=st.integers(1, 256))
def test_transpose_transposes_both_halves(seed, rows):
    bits = np.random.default_rng(seed).integers(0, 2, (256, 2, 256), np.uint8)
    bits[rows:] = 0
    lines = np.packbits(bits, bitorder="little")
    transpose_lines(lines.ctypes.data, rows)
    assert (np.unpackbits(lines, bitorder="little").reshape(bits.shape) == bits.transpose(2, 1, 0)).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "variant",
    select_variants("english", "no-kings", "international", "russian", candidates=BIT_PARALLEL_VARIANTS),
)
def test_solvers_produce_identical_wdl(variant, tmp_path):
    rules = get_rules(variant)
    directory = PACKAGED_DIRECTORY
    pieces = Endgames(tmp_path).pieces(variant)
    if pieces < 4:
        directory = tmp_path
        pieces = 4
        Endgames(directory).build(pieces, variant=variant, workers=1)
    solver = make_solver(directory, variant)
    for material in list_materials(pieces, 4, rules):
        slices = material.list_slices(rules)
        expected_tables = {
            (table.mover, table.other): table
            for table in open_slice_file(directory, variant, slices[0]).iter_tables()
        }
        for table_slice in slices[:: 5 if material.pieces > 4 else 1]:
            for table in solver.solve(table_slice, StopFlag()):
                expected = expected_tables[table.mover, table.other]
                assert (table.wdl_stream, table.counts) == (expected.wdl_stream, expected.counts), table_slice


@pytest.mark.parametrize("variant", select_variants("russian", candidates=BIT_PARALLEL_VARIANTS))
def test_dtz_and_wdl_tables_pass_verification(variant, tmp_path, monkeypatch):
    """The metric thresholds are lowered, so that three pieces store DTZ and four store WDL only."""
    for module in (RetrogradeKernels, VerifierKernels, BitParallelKernels):
        kernels_for(get_rules(variant), module)  # compile before patching the constants
    monkeypatch.setattr("crownhead.endgame.format.values.DTM_MAX_PIECES", 2)
    monkeypatch.setattr("crownhead.endgame.format.values.DTZ_MAX_PIECES", 3)
    endgames = Endgames(tmp_path)
    build_report = endgames.build(4, variant=variant, per_side=2, workers=1)
    verify_report = endgames.verify(4, variant=variant, per_side=2, workers=1)
    assert (verify_report.faults, verify_report.positions) == ((), build_report.positions)


def test_solver_is_correct_with_zero_cache_capacity():
    kings = SideMaterial(0, 3, 0, EIGHT)
    (table,) = make_solver(PACKAGED_DIRECTORY, "english", 0).solve(Slice(kings, kings), StopFlag())
    # The expected values come from retrograde analysis.
    assert (table.counts, table.longest_win) == ([10_631_632, 371_124, 7_121_084], 35)


def test_cache_evicts_least_recently_used_item():
    cache = LruCache(250)
    created_keys = []

    def get_item(key):
        cache.get(key, lambda: created_keys.append(key) or np.zeros(100, np.uint8))

    for key in "abacab":
        get_item(key)
    with cache.reserve(100):
        get_item("b")
    get_item("a")
    assert created_keys == list("abcba")


def test_concurrent_jobs_stay_within_memory_budget():
    memory_fractions = [0.4, 0.7, 1.5, 0.3, 0.3, 0.2]
    running = set()
    loads = []
    lock = threading.Lock()

    def run_job(job, _):
        with lock:
            running.add(job)
            loads.append([memory_fractions[job] for job in running])
        time.sleep(0.05)
        with lock:
            running.remove(job)

    run_jobs(
        dict.fromkeys(range(len(memory_fractions)), ()),
        run_job,
        3,
        lambda *_: None,
        memory_fractions.__getitem__,
    )
    assert len(loads) == len(memory_fractions)
    assert all(sum(load) <= 1 or load == [1.5] for load in loads)
    assert max(map(len, loads)) > 1


HEAP_FRAGMENTATION_SCRIPT = """
import numpy as np, psutil
from crownhead.endgame.generate.bit_parallel.placements import allocate_planes
from crownhead.endgame.format.slices import SideMaterial
from crownhead.rules.bitboard import EIGHT

np.ones(30_000_000, np.uint8)  # raises the allocator's mmap threshold, so smaller arrays use the heap
material = SideMaterial(0, 3, 0, EIGHT)
initial_rss = psutil.Process().memory_info().rss
tables = [allocate_planes(material, material) for _ in range(30)]
for table in tables:
    table.fill(1)
del tables[:-1]
print((psutil.Process().memory_info().rss - initial_rss) / table.nbytes)
"""


def test_deleted_planes_release_memory():
    """Otherwise, memory retained from small tables would push a build over its budget."""
    assert float(subprocess.check_output([sys.executable, "-c", HEAP_FRAGMENTATION_SCRIPT])) < 5
