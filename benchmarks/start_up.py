"""Measure the cold and warm start-up time of `crownhead analyse`, and the peak memory of a long search.

    python benchmarks/start_up.py

The kernels are compiled into a temporary data directory. Any tablebases that you have built are timed too.
Memory is measured only on systems with `wait4`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crownhead.storage import get_data_directory

ANALYSE_COMMAND = [sys.executable, "-m", "crownhead", "analyse", "--json"]
HASH_MB = 256
LONG_SEARCH_SECONDS = 10


def measure_latency(*options: str) -> float:
    start_time = time.perf_counter()
    subprocess.run([*ANALYSE_COMMAND, "--depth", "1", *options], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start_time


def measure_peak_megabytes(seconds: float) -> float:
    command = [*ANALYSE_COMMAND, "--time", str(seconds), "--hash", str(HASH_MB)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"crownhead analyse failed with wait status {status}")
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def main() -> None:
    tablebase_directory = get_data_directory() / "endgames"
    with tempfile.TemporaryDirectory() as data_directory:
        os.environ["CROWNHEAD_HOME"] = data_directory
        print(f"first run: {measure_latency():.1f} s")
        print(f"later runs: {statistics.median(measure_latency() for _ in range(5)):.2f} s")
        if tablebase_directory.is_dir():
            Path(data_directory, "endgames").symlink_to(tablebase_directory, target_is_directory=True)
            pairs = [(measure_latency(), measure_latency("--no-endgames")) for _ in range(15)]
            seconds_with, seconds_without = map(statistics.median, zip(*pairs, strict=True))
            ratio = seconds_with / seconds_without
            print(f"with your databases: {seconds_with:.2f} s, {ratio:.2f} times the time with none")
            Path(data_directory, "endgames").unlink()
        if hasattr(os, "wait4"):
            overhead_mb = measure_peak_megabytes(LONG_SEARCH_SECONDS) - HASH_MB
            print(f"memory beyond a {HASH_MB} MB hash table: {overhead_mb:.0f} MB")


if __name__ == "__main__":
    main()
