"""A fit with ``absorb=`` is the fit with that category, but for what it reports."""

import pickle

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.sources import batch
from tests.regression.fits import rows_of
from tests.support import close, exact_fit, refused

PENGUINS = rows_of("penguins").with_columns(
    site=pl.when(pl.int_range(pl.len()) % 50 > 0).then(pl.format("s{}", "site"))
)
TERMS = "flipper + log(length) * sex"


def both(**options):
    absorbed = sw.fit(PENGUINS, f"mass ~ {TERMS}", absorb="site", **options)
    return absorbed, sw.fit(PENGUINS, f"mass ~ site + {TERMS}", **options)


def own_rows(table, terms):
    return table.filter(table["term"].is_in(terms)).drop("term")


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize(
    "errors",
    [
        {},
        {"std_errors": "hc1"},
        {"std_errors": "hc3"},
        {"std_errors": "hac", "lags": 2},
        {"cluster": "year"},
    ],
    ids=str,
)
def test_the_inference_is_the_same(weights, errors):
    a, b = both(weights=weights, **errors)
    assert (a.n, a.n_dropped) == (b.n, b.n_dropped)
    close(a.coefficients().drop("term"), own_rows(b.coefficients(), a.terms), 1e-10)
    close(a.term_tests().drop("term"), b.term_tests()[1:, 1:], 1e-10)
    close(a.statistics(), b.statistics(), 1e-12)
    close(a.differences("sex")[:, 2:], b.differences("sex")[:, 2:], 1e-10)
    close(a.slopes("length", by="sex")[:, 1:], b.slopes("length", by="sex")[:, 1:], 1e-10)


@pytest.mark.parametrize("weights", [None, "w"])
def test_rows_and_new_points_are_the_same(weights):
    a, b = both(weights=weights)
    close(a.anova()[:, 1:], b.anova()[:, 1:], 1e-11)
    close(a.means("sex")[:, 1:], b.means("sex")[:, 1:], 1e-13)
    at = PENGUINS[49:53]
    close(*(fit.predict(at, weights=2)["estimate", "conf_low"] for fit in (a, b)), 1e-13)
    columns = [name for name in a.diagnostics().columns if name != "sex"]
    close(a.diagnostics()[columns], b.diagnostics()[columns], 1e-9)
    for test in ("durbin_watson", "outlier_test", "normality_test"):
        close(*(getattr(fit, test)().p_value for fit in (a, b)))
    close(a.box_cox().estimate, b.box_cox().estimate, 1e-5)
    close(a.without([3, 4])["flipper"].std_error, b.without([3, 4])["flipper"].std_error)


def test_curves_and_comparisons():
    line, curve = (sw.fit(PENGUINS, y="mass", x="flipper", degree=k, absorb="site") for k in (1, 2))
    dummies = sw.fit(PENGUINS, "mass ~ flipper + I(flipper**2) + site")
    close(curve.coefficients()[:, 1:], dummies.coefficients()[1:3, 1:])
    for test in (line.curvature_test(), sw.compare(line, curve), sw.compare(line, dummies)):
        close(test.p_value, dummies["I(flipper**2)"].test().p_value)
    pooled = sw.fit(PENGUINS.drop_nulls(), "mass ~ flipper + I(flipper**2)")
    close(sw.compare(pooled, curve).p_value, dummies.test("site").p_value)
    close(curve.lack_of_fit().p_value, dummies.lack_of_fit().p_value)
    with refused("not nested"):
        sw.compare(sw.fit(PENGUINS.drop_nulls(), "mass ~ flipper", absorb="species"), curve)


def test_it_is_exact_where_levels_lie_far_apart_and_the_fit_is_nearly_perfect():
    g = np.arange(24) % 3
    x = 1e9 * g + np.arange(24) ** 2
    y = 3 * x + 1e7 * g**2 + np.sin(np.arange(24)) / 1024
    (*_, slope), _, sse = exact_fit([g == 0, g == 1, g == 2, x] * np.ones((4, 1)), y)
    fit = sw.fit(x=x, y=y, absorb=g)
    close([fit.slope.estimate, fit.sse], [slope, sse], 1e-14)


def test_it_is_saved_and_pickled(tmp_path):
    fit = both(cluster="year")[0]
    for copy in (sw.load(fit.save(tmp_path / "fit.json")), pickle.loads(pickle.dumps(fit))):
        assert copy.coefficients().equals(fit.coefficients())
        assert copy.mean_response(PENGUINS[1:4]).equals(fit.mean_response(PENGUINS[1:4]))
    assert fit.mean_response(PENGUINS[1:4])["std_error"].null_count() == 3


def test_many_levels_some_of_one_row(monkeypatch, tmp_path):
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    random = np.random.default_rng(9)
    g, x = random.integers(0, 3000, 9000), random.normal(size=9000)
    data = pl.DataFrame({"g": g, "x": x + np.sin(g), "y": x + g + random.normal(size=9000)})
    fit = sw.fit(data, y="y", x="x", absorb="g", std_errors="hc3")
    centred = data.select(pl.col("x", "y") - pl.col("x", "y").mean().over("g"))
    close(fit.slope.estimate, sw.fit(centred, y="y", x="x").slope.estimate, 1e-11)
    assert (fit.terms, fit.df_error) == (("x",), 9000 - len(set(g)) - 1)
    assert fit.slope.std_error > 0
    assert fit.check().filter(check="influence")["verdict"].item() == "no sign"
    assert "an intercept for each g" in fit.report(tmp_path / "fit.html").read_text("utf-8")


def test_refusals():
    with refused("'w' is constant within each level of 'w'"):
        sw.fit(PENGUINS, y="mass", x=["flipper", "w"], absorb="w")
    with refused("infinite value in row 2"):
        sw.fit(x=[1, 2, np.inf, 4, 5], y=[1, 3, 2, 5, 4], absorb=[*"aabbb"])
    with refused("at least 4 complete rows"):
        sw.fit(x=[1, 2, 3], y=[1, 3, 2], absorb=[*"aab"])
    fit = sw.fit(PENGUINS, y="mass", x="flipper", absorb="site")
    with refused("had no level 'elsewhere'"):
        fit.predict({"flipper": 200, "site": "elsewhere"})
    for ask in (
        fit.explain,
        lambda: fit.intercept,
        lambda: fit.update(PENGUINS),
        lambda: fit.inverse_predict(1),
    ):
        with refused("absorb="):
            ask()
