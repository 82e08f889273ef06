"""Queries whose rows come in another order on each run."""

import duckdb
import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.sources.streams import stream
from tests.support import close, refused

LINE, N = {"y": "y", "x": "x"}, 400
random = np.random.default_rng(5)
X, WEIGHTS = random.normal(size=N), random.random(N) ** 4
ROWS = pl.DataFrame({"k": range(N), "x": X, "y": 2 * X + random.normal(size=N) / WEIGHTS**0.1})
LAZY, SIDE = ROWS.lazy(), ROWS.lazy().select("k", g=pl.col("k") % 3)
MEANS = pl.col("x", "y").mean()


def in_duckdb(query):
    return duckdb.from_arrow(ROWS.to_arrow()).query("rows", query)


SHUFFLED = {
    "group_by": lambda: LAZY.group_by("k").agg(MEANS),
    "join": lambda: LAZY.join(SIDE, on="k"),
    "unique": LAZY.unique,
    "sorted first": lambda: LAZY.sort("k").unique(),
    "sorted with ties": lambda: LAZY.join(SIDE, on="k").sort("g"),
    "one branch sorted": lambda: pl.concat([LAZY.head(9).sort("k"), LAZY.slice(9).unique()]),
    "duckdb": lambda: in_duckdb("select avg(x) as x, avg(y) as y from rows group by k"),
}
ORDERED = {
    "plain": lambda: LAZY.filter(pl.col("k") >= 0).with_columns(z=1),
    "order kept": lambda: LAZY.group_by("k", maintain_order=True).agg(MEANS),
    "sorted last": lambda: LAZY.group_by("k").agg(MEANS).sort("k").with_columns(z=1),
    "duckdb": lambda: in_duckdb("select x, y from rows where k >= 0"),
    "duckdb sorted": lambda: in_duckdb(
        "select k, avg(x) x, avg(y) y from rows group by k order by k"
    ),
}


@pytest.fixture(autouse=True, params=[100_000, 50], ids=["small", "large"])
def size(request, monkeypatch):
    monkeypatch.setattr(stream, "SMALL_ROWS", request.param)


@pytest.mark.parametrize("query", SHUFFLED.values(), ids=SHUFFLED)
def test_what_needs_an_order_is_refused_and_the_rest_is_right(query):
    fit, expected = sw.fit(query(), **LINE), sw.fit(ROWS, **LINE)
    close(fit.vcov, expected.vcov, 1e-14)
    with refused("weights must be the name of a column"):
        sw.fit(query(), **LINE, weights=WEIGHTS)
    for ask in (fit.residuals, fit.fitted, fit.diagnostics, fit.durbin_watson):
        with refused("order of the rows.*Collect it"):
            ask()
    assert "Not assessed" in fit.check()["finding"][3]
    assert fit.unusual().equals(fit.unusual())
    close(fit.unusual()["residual"], expected.unusual()["residual"])


@pytest.mark.parametrize("query", ORDERED.values(), ids=ORDERED)
def test_an_order_that_is_defined_is_used(query):
    fit, expected = (sw.fit(data, **LINE, weights=WEIGHTS) for data in (query(), ROWS))
    close(fit.residuals(), expected.residuals())
    close(fit.durbin_watson().statistic, expected.durbin_watson().statistic)
