"""A line for each group, against engines that give slopes without any inference."""

from functools import partial

import duckdb
import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import Race, fastest


def with_polars(frame):
    x, y = pl.col("x"), pl.col("y")
    figures = {"cov": pl.cov(x, y), "vx": x.var(), "vy": y.var(), "mx": x.mean(), "my": y.mean()}
    return frame.group_by("g").agg(**figures)


def with_duckdb(arrow):
    figures = "regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), regr_count(y, x)"
    return duckdb.from_arrow(arrow).aggregate(f"g, {figures}", "g").to_arrow_table()


def races(folder):
    random = np.random.default_rng(0)
    for n, groups, kind, target in [
        (30, 3, "integer", 1),
        (10**4, 100, "integer", 1),
        (10**7, 10**3, "integer", 2.5),
        (10**7, 10**5, "integer", 2.5),
        (10**7, 10**6, "integer", 1.3),
        (10**7, 10**3, "sorted", 1.3),
        (10**7, 10**5, "sorted", 1.3),
        (10**7, 10**3, "text", 1.3),
        (10**7, 10**5, "text", 1.3),
    ]:
        keys, x = random.integers(0, groups, n), random.normal(50, 10, n)
        keys = pl.Series(np.sort(keys) if kind == "sorted" else keys)
        keys = "sensor-" + keys.cast(pl.String) if kind == "text" else keys
        frame = pl.DataFrame({"g": keys, "x": x, "y": 2 * x + random.normal(size=n)})
        peers = {
            "Polars `group_by`": partial(with_polars, frame),
            "DuckDB `regr_*`": partial(with_duckdb, frame.to_arrow()),
        }
        ours = partial(sw.fit_groups, frame, y="y", x="x", by="g")
        yield Race(f"fit_groups, {n:,} rows, {groups:,} {kind} keys", ours, *fastest(peers), target)
