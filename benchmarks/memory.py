"""``python -m benchmarks.memory``: peak memory and time of fits to Parquet files of two sizes."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.harness import SLOPEWISE, duration

JOBS = {
    "fit": [],
    "fit --checks": ["--checks"],
    "fit --by, 1,000 groups": ["--by", "g", "--format", "csv"],
}
ROW_GROUP = 10**6


def write(path, n):
    random = np.random.default_rng(0)
    schema = pa.schema({"g": pa.int64(), "x": pa.float64(), "y": pa.float64()})
    with parquet.ParquetWriter(path, schema, use_dictionary=["g"]) as writer:
        for _ in range(n // ROW_GROUP):
            x, noise = random.normal(size=(2, ROW_GROUP))
            writer.write_table(
                pa.table([random.integers(0, 1000, ROW_GROUP), x, x + noise], schema=schema)
            )


def measure(command):
    """Seconds, and peak resident megabytes as Linux reports them."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


if __name__ == "__main__":
    print("| Command | Rows | Time | Peak memory |\n|:--|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for n in 2 * 10**7, 2 * 10**8:
            write(path := Path(folder, "rows.parquet"), n)
            for job, options in JOBS.items():
                command = [SLOPEWISE, "fit", path, "-y", "y", "-x", "x", *options]
                seconds, megabytes = min(measure(command) for _ in range(2))
                print(f"| `{job}` | {n:,} | {duration(seconds)} | {megabytes:.0f} MB |", flush=True)
