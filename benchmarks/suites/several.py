"""Several predictors: absorbed levels, clusters, a model for each group, and the bootstrap."""

from functools import partial

import numpy as np
import polars as pl
import polars_ds
import pyfixest
from scipy import stats

import slopewise as sw
from benchmarks.harness import Race

FORMULA = "y ~ a + b"


def coefficients(frame, **options):
    return sw.fit(frame, FORMULA, **options).coefficients()


def by_group(frame):
    return frame.group_by("g").agg(polars_ds.lin_reg("a", "b", target="y", add_bias=True))


def pearson(x, y, axis):
    x, y = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
    return (x * y).sum(axis) / np.sqrt((x * x).sum(axis) * (y * y).sum(axis))


def races(folder):
    random, n = np.random.default_rng(0), 10**6
    g, (a, b, e) = random.integers(0, 10**4, n), random.normal(size=(3, n))
    numbered = pl.DataFrame({"g": g, "a": a, "b": b, "y": a - b + np.sin(g) + e})
    named = numbered.with_columns(g=pl.format("firm {}", "g"))
    for kind, frame in ("integer", numbered), ("text", named):
        size, feols = (
            f"{n:,} rows, 10,000 {kind} keys",
            partial(pyfixest.feols, data=frame.to_pandas()),
        )
        ours, sandwich = partial(coefficients, frame), partial(feols, FORMULA, vcov={"CRV1": "g"})
        absorbed = partial(feols, f"{FORMULA} | g", vcov="iid")
        yield Race(f"absorb=, {size}", partial(ours, absorb="g"), "pyfixest", absorbed, 3)
        stata = partial(ours, cluster="g", std_errors="hc1")
        yield Race(f"cluster=, hc1, {size}", stata, "pyfixest", sandwich, 4)
        jackknife = partial(ours, cluster="g")
        yield Race(f"cluster=, {size}", jackknife, "pyfixest's sandwich", sandwich, 4)
        both, peer = (
            partial(stata, absorb="g"),
            partial(feols, f"{FORMULA} | g", vcov={"CRV1": "g"}),
        )
        yield Race(f"both, hc1, {size}", both, "pyfixest", peer, 2)
        groups = partial(sw.fit_groups, frame, FORMULA, by="g")
        yield Race(
            f"fit_groups, {size}", groups, "polars-ds (no inference)", partial(by_group, frame), 2
        )
    x, y = a[:200], a[:200] + e[:200]
    scipy = partial(stats.bootstrap, (x, y), pearson, paired=True, vectorized=True)
    yield Race(
        "bootstrap, 200 rows", lambda: sw.fit(x=x, y=y).bootstrap(), "SciPy, for r", scipy, 2
    )
