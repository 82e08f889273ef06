"""Fits of every kind that has to be shown."""

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from tests.support import W, X, Y, oracle

HOSTILE = ["<script>alert(1)</script>", "a_b$^2$", "=1+1", "\x1b[31mred", "温度", r"$\frac{$"]


def hostile_fit(name):
    return sw.fit({name: X, f"{name} y": Y}, y=f"{name} y", x=name)


def dated():
    days = np.datetime64("2024-01-01") + np.arange(0, 420, 7)
    sales = 200 + np.arange(60) + np.random.default_rng(1).normal(0, 9, 60)
    return sw.fit({"week": days, "sales": sales}, y="sales", x="week")


def large(n):
    random = np.random.default_rng(2)
    x = random.normal(50, 10, n)
    y = 3 + 0.5 * x + random.normal(0, 4, n)
    y[[17, n // 2]] += -45, 38
    return sw.fit(x=x, y=y)


def anscombe(i):
    return sw.fit(sw.example("anscombe"), y=f"y{i}", x=f"x{i}")


FITS = {
    "trees": lambda: sw.fit(sw.example("trees"), y="Girth", x="Volume"),
    "origin": lambda: sw.fit(x=X, y=Y, intercept=False),
    "weighted": lambda: sw.fit(x=X, y=Y, weights=W),
    "rule": lambda: sw.fit(x=X, y=Y, weights=sw.inverse_x(power=2)),
    "two predictors": lambda: sw.fit(sw.example("trees"), y="Volume", x=["Girth", "Height"]),
    "quadratic": lambda: sw.fit(sw.example("cars"), y="dist", x="speed", degree=2),
    "mean": lambda: sw.fit(y=Y),
    "figures": lambda: sw.fit_summary(n=10, mean_x=1, mean_y=14.2, ss_x=10, ss_y=177.6, scp_xy=40),
    "offset": lambda: sw.fit(x=1.7e9 + X, y=-Y),
    "tiny": lambda: sw.fit(x=1e-30 * X, y=1e20 * Y),
    "nearly perfect": lambda: sw.fit(x=X, y=1000 * X + Y / 1000),
    "perfect": lambda: sw.fit(x=X, y=2 * X + 1),
    "constant": lambda: sw.fit(x=X, y=0 * X + 3),
    "five rows": lambda: sw.fit(x=X[:5], y=Y[:5]),
    "three rows": lambda: sw.fit(x=X[:3], y=Y[:3]),
    "leverage 1": lambda: anscombe(4),
    "dated": dated,
    "logs": lambda: sw.fit(sw.example("trees"), "log(Volume) ~ log(Girth)"),
    "categories": lambda: sw.fit({"x": X, "y": Y, "g": list("abababa")}, "y ~ x + C(g)"),
    "two groups": lambda: sw.fit({"y": Y, "g": list("aaabbbb")}, "y ~ C(g)"),
    "pole": lambda: sw.fit({"x": [-4, -3, -1, 1, 2, 3, 4], "y": Y}, "y ~ I(1/x)"),
    "nanoseconds": lambda: sw.fit(x=np.datetime64("2024", "ns") + X.astype(int), y=Y),
    "robust": lambda: sw.fit(sw.example("cars"), y="dist", x="speed", std_errors="hc3"),
    "robust, undefined": lambda: sw.fit(sw.example("anscombe"), y="y4", x="x4", std_errors="hc3"),
}


def untidy(random):
    """A small data set with a few faults at once."""
    n, width = random.choice([8, 15, 40, 120]), random.integers(1, 4)
    x = random.choice([random.lognormal, random.uniform])(1, 2, (n, width)).round(
        random.integers(3)
    )
    errors = random.standard_t(random.choice([1, 3, 30]), n) * (1 + random.integers(2) * x[:, 0])
    y = x.sum(axis=1) + random.choice([0, 0.3]) * x[:, 0] ** 2 + errors
    return pl.DataFrame({**{f"x{j}": column for j, column in enumerate(x.T)}, "y": y})


def rows_of(name):
    """A data set of ``oracles/terms.R``, with its made-up weights ``w`` and clusters ``site``."""
    if name != "penguins":
        return pl.DataFrame(oracle("terms")["sets"][name], strict=False)
    row = pl.int_range(1, pl.len() + 1)
    complete = sw.example("penguins").drop_nulls()
    return complete.with_columns(w=1 + row * 7 % 5 / 2, site=(row * 13 % 144).sqrt().floor())


def recorded_fits():
    """Parameters for a test: each model that ``oracles/terms.R`` recorded."""
    cases = oracle("terms")["fits"]
    return [pytest.param(r, id=f"{r['data']}-{r['errors']}-{r['weighted']}") for r in cases]


def fit_of(record):
    errors = {"stata": "hc1", "jackknife": "classical"}.get(record["errors"], record["errors"])
    return sw.fit(
        rows_of(record["data"]),
        record["formula"],
        weights="w" if record["weighted"] else None,
        std_errors=errors,
        cluster="site" if record["errors"] in ("stata", "jackknife") else None,
    )
