"""Models of many columns: a category of many levels, and many predictors."""

from functools import partial

import numpy as np
import polars as pl
import polars_ds
import pyfixest

import slopewise as sw
from benchmarks.harness import Race


def coefficients(*arguments, **options):
    return sw.fit(*arguments, **options).coefficients()


def races(folder):
    random = np.random.default_rng(0)
    # pyfixest absorbs the levels. With 900, solving for each one's coefficient is most of our time.
    for n, levels, target in (10**6, 200, 2), (10**5, 900, 0.015):
        g, x = random.integers(0, levels, n), random.normal(size=n)
        frame = pl.DataFrame({"g": g, "x": x, "y": x + np.sin(g) + random.normal(size=n)})
        for kind, rows in ("integer", frame), ("text", frame.with_columns(g=pl.format("s{}", "g"))):
            ours = partial(coefficients, rows, "y ~ x + C(g)")
            peer = partial(pyfixest.feols, "y ~ x | g", rows.to_pandas())
            yield Race(f"{levels} {kind} levels, {n:,} rows", ours, "pyfixest", peer, target)
    for n, count in (10**5, 100), (20_000, 500):
        names = [f"x{i}" for i in range(count)]
        frame = pl.DataFrame({name: random.normal(size=n) for name in [*names, "y"]})
        ours = partial(coefficients, frame, y="y", x=names)
        peer = partial(frame.select, polars_ds.lin_reg_report(*names, target="y", add_bias=True))
        yield Race(f"{count} predictors, {n:,} rows", ours, "polars-ds", peer)
