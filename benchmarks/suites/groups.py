"""A line for each group, against engines that give slopes without any inference."""

from functools import partial

import duckdb
import numpy as np
import polars as pl
import statsmodels.formula.api as smf
from scipy.stats import linregress

import slopewise as sw
from benchmarks.harness import Race, fastest


def with_polars(frame):
    x, y = pl.col("x"), pl.col("y")
    figures = {"cov": pl.cov(x, y), "vx": x.var(), "vy": y.var(), "mx": x.mean(), "my": y.mean()}
    return frame.group_by("g").agg(**figures)


def with_scipy(frame):
    return [
        linregress(part["x"].to_numpy(), part["y"].to_numpy()) for part in frame.partition_by("g")
    ]


def with_duckdb(arrow):
    figures = "regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), regr_count(y, x)"
    return duckdb.from_arrow(arrow).aggregate(f"g, {figures}", "g").to_arrow_table()


def with_dummies(frame):
    one, parallel, own = (smf.ols(f"y ~ x{more}", frame).fit() for more in ("", "+C(g)", "*C(g)"))
    return own.compare_f_test(parallel), parallel.compare_f_test(one), own.compare_f_test(one)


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
        if n < 10**7:  # where time is all overhead, the peer is one that does the same job
            peers = {"a `linregress` loop": partial(with_scipy, frame)}
        ours = partial(sw.fit_groups, frame, y="y", x="x", by="g")
        yield Race(f"fit_groups, {n:,} rows, {groups:,} {kind} keys", ours, *fastest(peers), target)
    for n in 30, 10**4, 10**6:
        x, y = random.normal(size=(2, n))
        frame = pl.DataFrame({"g": np.arange(n) % 3, "x": x, "y": y})
        ours = partial(sw.compare_lines, frame, y="y", x="x", by="g")
        peer = partial(with_dummies, frame.to_pandas())
        yield Race(f"compare_lines, {n:,} rows", ours, "statsmodels", peer, 2)
