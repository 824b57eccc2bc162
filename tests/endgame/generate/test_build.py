import errno
import itertools
import os
import shutil
from math import comb
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crownhead import Board, Engine, Limit
from crownhead.endgame import Endgames
from crownhead.endgame.format import files
from crownhead.endgame.format.codec import NO_BLOCK
from crownhead.endgame.format.encoder import WDL_CODE_COUNT, encode_values
from crownhead.endgame.format.files import PACKAGED_DIRECTORY, TablebaseFile, write_tables
from crownhead.endgame.format.slices import count_indices, list_materials
from crownhead.errors import FileError, InvalidArgumentError
from crownhead.rules.variants import ENGLISH, get_rules

THREE_PIECE_POSITION_COUNT = 3_488 + 196_032
TWO_KINGS_VS_ONE_FILE = "english-0m2k-0m1k.edb"
VERSION_1_DIRECTORY = Path(__file__).parents[1] / "version-1"


def list_file_names(pieces, variant="english"):
    return sorted(
        f"{variant}-{material.name}.edb" for material in list_materials(pieces, pieces, get_rules(variant))
    )


@pytest.fixture
def built_directory(tmp_path):
    for name in list_file_names(3):
        shutil.copy(PACKAGED_DIRECTORY / name, tmp_path)
    return tmp_path


def assert_matches_package(directory, variant, pieces):
    names = list_file_names(pieces, variant)
    assert sorted(path.name for path in directory.iterdir()) == names
    for name in names:
        assert (directory / name).read_bytes() == (PACKAGED_DIRECTORY / name).read_bytes(), name


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "positions"), [("english", 6_408_836), ("no-kings", 534_192)])
def test_parallel_build_reproduces_packaged_files(tmp_path, variant, positions):
    endgames = Endgames(tmp_path)
    calls = []
    assert endgames.estimate(4, variant=variant).positions == positions
    report = endgames.build(4, variant=variant, workers=3, progress=lambda *call: calls.append(call))
    assert (report.positions, calls[-1]) == (positions, (positions, positions))
    assert_matches_package(tmp_path, variant, 4)
    verify_report = endgames.verify(4, variant=variant, workers=3)
    assert (verify_report.positions, verify_report.bytes, verify_report.faults) == (
        positions,
        report.bytes,
        (),
    )


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "positions"), [("english", 145_859_644), ("no-kings", 6_575_472)])
def test_packaged_five_piece_wdl_passes_verification(tmp_path, variant, positions):
    report = Endgames(tmp_path).verify(variant=variant)
    assert (report.positions, report.faults) == (positions, ())


# The expected counts are those published by the Chinook project.
@pytest.mark.parametrize(
    ("pieces", "positions"), [(5, 148_688_232), (6, 2_503_611_964), (7, 34_779_531_480), (8, 406_309_208_481)]
)
def test_slices_are_complete_and_topologically_sorted(pieces, positions):
    materials = list_materials(pieces, pieces, ENGLISH)
    slices = [
        table_slice
        for material in materials
        if material.pieces == pieces
        for table_slice in material.list_slices(ENGLISH)
    ]
    # The published totals also count the positions in which one side has no pieces.
    one_sided = 2 * sum(comb(28, men) * comb(32 - men, pieces - men) for men in range(pieces + 1))
    assert sum(table_slice.position_count for table_slice in slices) == positions - one_sided
    job_indices = {job: index for jobs in (slices, materials) for index, job in enumerate(jobs)}
    assert all(
        job_indices[other] < job_indices[job] for job in job_indices for other in job.get_successors(ENGLISH)
    )
    assert max(count_indices(*table) for table_slice in slices for table in table_slice.tables) < NO_BLOCK


@pytest.mark.slow
def test_four_against_four_matches_published_count(tmp_path):
    seven, eight = (Endgames(tmp_path).estimate(pieces, per_side=4, memory=8 * 10**9) for pieces in (7, 8))
    assert eight.positions - seven.positions == 111_378_534_401


@pytest.mark.slow
def test_per_side_build_excludes_unbalanced_materials_and_is_usable(tmp_path, monkeypatch):
    monkeypatch.setattr("crownhead.endgame.format.catalogue.PACKAGED_DIRECTORY", tmp_path / "nothing")
    endgames = Endgames(tmp_path)
    report = endgames.build(4, variant="no-kings", per_side=2)
    assert endgames.pieces("no-kings") == 3
    assert endgames.probe(Board("B:W30,31:B1,2", "no-kings"))
    assert not endgames.probe(Board("B:W30:B1,2,3", "no-kings"))
    assert endgames.verify(4, variant="no-kings", per_side=2).positions == report.positions
    assert max(max(row.black_men, row.white_men) for row in endgames.stats(variant="no-kings")) == 2
    with pytest.raises(FileError, match="built only in part"):
        endgames.stats(4, variant="no-kings")
    # Deleting a file makes every material that depends on it unavailable.
    (tmp_path / "no-kings-2m0k-1m0k.edb").unlink()
    assert not Endgames(tmp_path).probe(Board("B:W30,31:B1,2", "no-kings"))


def test_build_rejects_insufficient_memory_or_disk(tmp_path, monkeypatch):
    with pytest.raises(
        InvalidArgumentError, match=r"needs [2-7]\.\d GB of memory, and --memory allows 1.0 GB"
    ):
        Endgames(tmp_path).build(8, per_side=4, memory=10**9)
    usage = shutil.disk_usage(tmp_path)._replace(free=10**9)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(FileError, match=r"needs [5-9],\d+ MB more in .* has 1,000 MB free"):
        Endgames(tmp_path).build(8, per_side=4)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_cluster_build_survives_worker_failure(dask, tmp_path):
    def kill_worker_at_midpoint(completed_count, total):
        if completed_count > total // 2:
            dask.workers[0].kill()

    Endgames(tmp_path).build(3, variant="no-kings", scheduler=dask.address, progress=kill_worker_at_midpoint)
    assert dask.workers[0].wait(10)
    assert_matches_package(tmp_path, "no-kings", 3)


@pytest.mark.slow
def test_build_resumes_after_interrupt(tmp_path, caplog):
    def interrupt_at_midpoint(completed_count, total):
        if completed_count > total // 2:
            raise KeyboardInterrupt

    endgames = Endgames(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        endgames.build(3, workers=1, progress=interrupt_at_midpoint)
    assert 0 < endgames.estimate(3).positions < THREE_PIECE_POSITION_COUNT // 2
    corrupt_path = next(tmp_path.glob("*.slices/*"))
    corrupt_path.write_bytes(corrupt_path.read_bytes()[:-1])
    (tmp_path / ".0123456789ab.partial").write_bytes(b"left by a kill, under any name")
    endgames.build(3)
    assert corrupt_path.name in caplog.text
    assert_matches_package(tmp_path, "english", 3)


def count_writes(pieces):
    return sum(len(material.list_slices(ENGLISH)) + 1 for material in list_materials(pieces, pieces, ENGLISH))


@pytest.mark.slow
@pytest.mark.parametrize("write_limit", [45, count_writes(3) - 1])
def test_build_preserves_completed_slices_on_full_disk(tmp_path, monkeypatch, write_limit):
    writes = []

    def fail_after_limit(_):
        writes.append(None)
        if len(writes) > write_limit:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(FileError, match=r"cannot write .*No space left"):
        patch.setattr(os, "fsync", fail_after_limit)
        Endgames(tmp_path).build(3, workers=1)
    merged = [
        material
        for material in list_materials(3, 3, ENGLISH)
        if (tmp_path / f"english-{material.name}.edb").exists()
    ]
    preserved_count = len(list(tmp_path.glob("*.slices/*"))) + sum(
        len(material.list_slices(ENGLISH)) + 1 for material in merged
    )
    assert preserved_count == write_limit
    Endgames(tmp_path).build(3)
    assert_matches_package(tmp_path, "english", 3)


CORRUPTIONS = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[:-100],
    "extended": lambda content: content + b"\n",
    "altered": lambda content: content[:-200] + bytes([content[-200] ^ 1]) + content[-199:],
    "header": lambda content: content[:56] + b"\xff" + content[57:],
    "foreign": lambda content: b"<html>" * 100,
    "renamed": lambda content: (PACKAGED_DIRECTORY / "english-0m1k-0m1k.edb").read_bytes(),
}


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_corrupt_file_raises_error_with_path(built_directory, corruption):
    path = built_directory / TWO_KINGS_VS_ONE_FILE
    path.write_bytes(CORRUPTIONS[corruption](path.read_bytes()))
    with pytest.raises(FileError, match=r"english-0m2k-0m1k\.edb is damaged"):
        Endgames(built_directory).probe(Board("B:WK32:BK1,K5"))
    with pytest.raises(FileError, match=r"english-0m2k-0m1k\.edb is damaged"):
        Engine(hash_mb=1, endgames=Endgames(built_directory)).prepare()
    (fault,) = Endgames(built_directory).verify(3).faults
    assert str(path) in fault


@pytest.fixture(scope="module")
def expected_endings():
    boards = [
        Board(f"B:WK{white_square}:BK{black_square},K{other_black_square}")
        for white_square, black_square, other_black_square in itertools.permutations(range(1, 33, 3), 3)
        if black_square < other_black_square
    ]
    return [(board, Endgames().probe(board)) for board in boards]


@pytest.mark.slow
@given(offset_fraction=st.floats(0, 1, exclude_max=True), bit=st.integers(0, 7))
def test_corrupt_mapped_block_never_returns_wrong_result(
    tmp_path_factory, expected_endings, offset_fraction, bit
):
    path = tmp_path_factory.mktemp("damaged") / TWO_KINGS_VS_ONE_FILE
    content = bytearray((PACKAGED_DIRECTORY / path.name).read_bytes())
    content[int(offset_fraction * len(content))] ^= 1 << bit
    path.write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_MIN_MAPPED_BYTES", 1)  # a mapped file is validated lazily
        endgames = Endgames(path.parent)
        try:
            for board, expected in expected_endings[::7]:
                assert endgames.probe(board) == expected
        except FileError as error:
            assert str(path) in str(error)
        assert str(path) in endgames.verify(3).faults[0]


def test_search_raises_on_corrupt_block(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_MIN_MAPPED_BYTES", 1)
    path = tmp_path / "english-1m2k-1m1k.edb"
    content = bytearray((PACKAGED_DIRECTORY / path.name).read_bytes())
    content[len(content) // 8 :] = bytes(len(content) - len(content) // 8)
    path.write_bytes(content)
    engine = Engine(hash_mb=1, endgames=Endgames(tmp_path))
    engine.prepare()
    with pytest.raises(FileError, match=r"1m2k-1m1k\.edb is damaged: a checksum is wrong in the table"):
        engine.search(Board("B:W18,K32,30:B14,K1,K5"), Limit(depth=4))


def test_build_replaces_corrupt_file(built_directory):
    (built_directory / "english-0m1k-0m1k.edb").write_bytes(b"")
    Endgames(built_directory).build(3)
    assert_matches_package(built_directory, "english", 3)


def test_newer_format_is_rejected_and_preserved(built_directory):
    path = built_directory / TWO_KINGS_VS_ONE_FILE
    newer = path.read_bytes()[:8] + b"\3" + path.read_bytes()[9:]
    path.write_bytes(newer)
    for operation in (Endgames(built_directory).pieces, lambda: Endgames(built_directory).build(3)):
        with pytest.raises(FileError, match=r"version 3.*upgrade"):
            operation()
    assert path.read_bytes() == newer


def test_version_1_files_are_readable():
    endgames = Endgames(VERSION_1_DIRECTORY)
    assert endgames.probe(Board("B:WK13:BK1")).plies == 11
    assert endgames.probe(Board("B:WK32:BK1,K5")).plies == 31
    report = endgames.verify(3)
    assert (report.faults, report.bytes) == (
        (),
        sum(path.stat().st_size for path in VERSION_1_DIRECTORY.iterdir()),
    )
    assert endgames.stats(4) == Endgames().stats(4)


def test_build_deletes_only_its_slice_files(built_directory):
    directory = (built_directory / TWO_KINGS_VS_ONE_FILE).with_suffix(".slices")
    directory.mkdir()
    (directory / "notes.txt").write_text("mine")
    (built_directory / TWO_KINGS_VS_ONE_FILE).unlink()
    Endgames(built_directory).build(3)
    assert [path.name for path in directory.iterdir()] == ["notes.txt"]


def test_build_reuses_and_preserves_version_1_files(tmp_path):
    version_1_path = Path(shutil.copy(VERSION_1_DIRECTORY / "english-2.edb", tmp_path))
    assert Endgames(tmp_path).build(2).bytes == version_1_path.stat().st_size
    assert list(tmp_path.iterdir()) == [version_1_path]
    Endgames(tmp_path).build(3)
    assert version_1_path.read_bytes() == (VERSION_1_DIRECTORY / version_1_path.name).read_bytes()
    version_1_path.unlink()
    assert_matches_package(tmp_path, "english", 3)


def test_corrupt_version_1_file_raises_error_with_path(tmp_path):
    (tmp_path / "english-3.edb").write_bytes(
        CORRUPTIONS["altered"]((VERSION_1_DIRECTORY / "english-3.edb").read_bytes())
    )
    with pytest.raises(FileError, match=r"english-3\.edb is damaged"):
        Endgames(tmp_path).pieces()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("wdl_stream", "successors, as at B:"),
        ("distance_stream", "successors, as at B:"),
        ("record", "totals"),
    ],
)
def test_verify_detects_wrong_values_with_valid_checksum(built_directory, field, message):
    path = built_directory / TWO_KINGS_VS_ONE_FILE
    tables = list(TablebaseFile(path).iter_tables())
    # Both tables are two kings against one, with either side to move, so they have equal sizes but different
    # values.
    if field == "record":
        draws, losses, wins = tables[0].counts
        tables[0] = tables[0]._replace(counts=[draws + 1, losses, wins - 1])
    else:
        tables[0] = tables[0]._replace(**{field: getattr(tables[1], field)})
    write_tables(path, lambda: tables)
    assert message in Endgames(built_directory).verify(3).faults[0]


@pytest.mark.slow
@pytest.mark.parametrize("sample", [None, 20_000])
def test_verify_detects_wrong_values_in_wdl_only_tables(tmp_path, sample):
    path = tmp_path / "no-kings-3m0k-2m0k.edb"
    tables = list(TablebaseFile(PACKAGED_DIRECTORY / path.name).iter_tables())
    draws = np.zeros(count_indices(tables[0].mover, tables[0].other), np.uint8)
    tables[0] = tables[0]._replace(wdl_stream=encode_values(draws, WDL_CODE_COUNT))
    write_tables(path, lambda: tables)
    report = Endgames(tmp_path).verify(variant="no-kings", sample=sample)
    assert "successors, as at B:" in report.faults[0]
    assert report.positions == pytest.approx(sample or 6_575_472, rel=0.02)
