import contextlib
import io
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

# Tests never use the user's data directory. This path is the same on every run, so kernels compile once.
os.environ["CROWNHEAD_HOME"] = os.environ.get("CROWNHEAD_TEST_HOME") or str(
    Path(tempfile.gettempdir()) / "crownhead-tests"
)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
DASK_LOOPBACK_OPTIONS = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark as slow every test that starts a browser or compiles an export."""
    slow_paths = [Path(__file__).parent / name for name in ("web/browser", "export")]
    for item in items:
        if any(map(item.path.is_relative_to, slow_paths)):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def shared():
    """Return the reference data directory beside the checkout, or skip the test if it is absent."""
    directory = Path(__file__).parents[2] / "shared"
    if not (directory / "positions").is_dir():
        pytest.skip("the shared reference data is absent")
    return directory


@dataclass
class CommandResult:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch):
    """Return a function that runs the CLI in this process: `cli("perft", 3, "--json").json`."""
    from crownhead.cli import main

    def run_cli(*arguments, stdin=""):
        out = io.StringIO()
        err = io.StringIO()
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            pytest.raises(SystemExit) as exit_info,
        ):
            main([str(argument) for argument in arguments])
        return CommandResult(exit_info.value.code or 0, out.getvalue(), err.getvalue())

    return run_cli


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """Start a real Dask scheduler with two worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    directory = tmp_path_factory.mktemp("dask")
    with contextlib.ExitStack() as stack:

        def start_process(role, *options):
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *DASK_LOOPBACK_OPTIONS, *options]
            process = stack.enter_context(subprocess.Popen(command, cwd=directory, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start_process("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        address = None
        while address is None:
            assert scheduler.poll() is None
            time.sleep(0.1)
            with contextlib.suppress(OSError, ValueError):
                address = json.loads((directory / "scheduler.json").read_text())["address"]
        workers = [start_process("worker", address, "--no-nanny", "--nthreads", "1") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=workers)


@pytest.fixture(scope="session")
def get_module_files(tmp_path_factory):
    """Return a function that returns the exported module's files. The workers of a run share compilations."""
    from crownhead.export.module import build_module_files
    from crownhead.rules.variants import get_rules
    from crownhead.storage import atomic_write

    base_directory = tmp_path_factory.getbasetemp()
    cache_directory = base_directory.parent if "PYTEST_XDIST_WORKER" in os.environ else base_directory

    def get_files(*variants):
        files = {}
        for variant in variants:
            path = cache_directory / f"module-{variant}.pickle"
            if not path.exists():
                content = pickle.dumps(build_module_files([get_rules(variant)]))
                with atomic_write(path, binary=True) as file:
                    file.write(content)
            files |= pickle.loads(path.read_bytes())
        return files

    return get_files
