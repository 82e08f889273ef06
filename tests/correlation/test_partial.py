import numpy as np
import polars as pl
import pytest
from scipy import stats

import slopewise as sw
from tests.support import close, refused

PENGUINS = sw.example("penguins")
COLUMNS = ["length", "depth", "mass"]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_it_is_the_correlation_of_residuals(method):
    rows = PENGUINS.drop_nulls()
    rows = rows if method == "pearson" else rows.with_columns(pl.col("flipper", *COLUMNS).rank())
    left = [sw.fit(rows, f"{name} ~ flipper + species + sex").residuals() for name in COLUMNS[:2]]
    given = ["flipper", "species", "sex"]
    found = sw.correlate(PENGUINS, x="length", y="depth", given=given, method=method)
    close(found.estimate, stats.pearsonr(*left).statistic, 1e-13)
    slope = sw.fit(rows, "depth ~ length + flipper + species + sex")["length"].test()
    assert (found.n, found.n_dropped, found.test().df) == (333, 11, 333 - 2 - 4)
    close(found.test().p_value, slope.p_value, 1e-12)


def test_the_interval_covers():
    random, covered = np.random.default_rng(1), []
    for a, b, *given in random.normal(size=(1500, 6, 12)):
        x, y = a + sum(given), 0.6 * a + 0.8 * b - given[0]
        covered.append(0.6 in sw.correlate(x=x, y=y, given=np.transpose(given)).interval())
    close(np.mean(covered), 0.95, 0, 0.015)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("has_gaps", [False, True])
def test_a_matrix_has_each_pairs_own(method, has_gaps):
    data = PENGUINS.select(*COLUMNS, "sex", "flipper").drop_nulls("mass")
    if has_gaps:
        data = data.with_columns(pl.when(pl.col("depth") > 15).then("length"))
    table = sw.correlation_matrix(data, given=["sex", "flipper"], method=method)
    assert len(table) == 3
    for x, y, *figures, _ in table.rows():
        alone = sw.correlate(data, x=x, y=y, given=["sex", "flipper"], method=method)
        close(figures, [alone.n, alone.estimate, *alone.interval(), alone.test().p_value], 1e-12)


def test_a_redundant_column_costs_no_degree_of_freedom():
    data = PENGUINS.with_columns(twice=2 * PENGUINS["mass"])
    a, b = (sw.correlate(data, x="length", y="depth", given=g) for g in ("mass", ["mass", "twice"]))
    assert a.test() == b.test()
    for x, y in [("twice", "depth"), ("depth", "twice")]:
        with refused("'twice' does not vary once 'mass' is held fixed"):
            sw.correlate(data, x=x, y=y, given="mass")
    table = sw.correlation_matrix(data, ["length", "twice", "depth"], given="mass")
    assert table["estimate"].is_null().to_list() == [True, False, True]


def test_refusals():
    pair = {"x": "length", "y": "depth"}
    with refused("both correlated and held fixed"):
        sw.correlate(PENGUINS, **pair, given="depth")
    with refused("no known test"):
        sw.correlate(PENGUINS, **pair, given="mass", method="kendall")
    with refused("'species'.*Adelie"):
        sw.correlate(PENGUINS, x="species", y="depth", given="mass")
    with refused("no degrees of freedom"):
        sw.correlate(PENGUINS[:3], **pair, given="mass")
