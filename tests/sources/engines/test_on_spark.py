"""Spark Connect, in a process of its own, since it cannot share one with a classic session."""

import os
import shutil
import subprocess
import sys

import pytest

SCRIPT = """
import numpy as np
import pyarrow as pa
from pyspark.sql import SparkSession

import slopewise as sw

settings = {
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
}
spark = SparkSession.builder.remote("local[2]").config(map=settings).getOrCreate()
try:
    random = np.random.default_rng(0)
    x = random.integers(0, 1000, 500)
    rows = pa.table({"x": [f"{v},5" for v in x], "y": x + random.normal(size=500), "g": x % 3})
    frame = spark.createDataFrame(rows).repartition(18)
    assert "connect" in type(frame).__module__
    there, here = (sw.fit(data, "y ~ x + C(g)").vcov for data in (frame, rows))
    np.testing.assert_allclose(there, here, rtol=1e-13)
finally:
    spark.stop()
"""


def test_spark_connect_agrees_with_memory(tmp_path):
    for module in ("pyspark", "grpc"):
        pytest.importorskip(module)
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    # With SPARK_TESTING the server takes any free port, and the client is told which.
    settings = {
        "SPARK_TESTING": "1",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        env=os.environ | settings,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr[-3000:]
