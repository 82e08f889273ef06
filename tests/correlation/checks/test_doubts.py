import numpy as np
import pytest

import slopewise as sw
from tests.support import close, refused


def pairs(kind, n, random):
    """Pairs and their true correlation."""
    x, y = random.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], n).T
    if kind == "t":
        scale = np.sqrt(random.chisquare(5, n) / 5)
        return x / scale, y / scale, 0.6
    if kind == "lognormal":
        return np.exp(x / 2), np.exp(y / 2), np.expm1(0.15) / np.expm1(0.25)
    return x, y, 0.6


def concerns(x, y):
    checks = sw.correlate(x=x, y=y).to_dict()["checks"]
    return {check["check"]: check["finding"] for check in checks if check["concern"]}


@pytest.mark.parametrize("noise", [1, 1e-9])
def test_the_jackknife_is_that_of_leaving_each_row_out(noise):
    x, y, _ = pairs("t", 25, np.random.default_rng(0))
    y = noise * y - x
    fits = [sw.fit(x=np.delete(x, i), y=np.delete(y, i)) for i in range(25)]
    z = np.array([-np.arcsinh(np.sqrt(fit.ssr / fit.sse)) for fit in fits])
    whole = sw.fit(x=x, y=y)
    centre, margin = -np.arcsinh(np.sqrt(whole.ssr / whole.sse)), 2.0638985616 * z.std() * 24**0.5
    found = sw.correlate(x=x, y=y).interval(method="jackknife")
    close(list(found), np.tanh([centre - margin, centre + margin]))


@pytest.mark.parametrize("kind", ["t", "lognormal"])
def test_with_heavy_tails_the_summary_leads_with_an_interval_that_covers(kind):
    random, hits, leads = np.random.default_rng(1), 0, 0
    for run in range(400):
        x, y, rho = pairs(kind, 500, random)
        found = sw.correlate(x=x, y=y)
        hits += rho in found.interval(method="jackknife")
        leads += run < 40 and "jackknife" in str(found).splitlines()[3]
    assert hits / 400 >= 0.92
    assert leads >= 38


@pytest.mark.parametrize("n", [10, 30, 300])
def test_normal_pairs_seldom_raise_a_concern(n):
    random = np.random.default_rng(2)
    assert np.mean([bool(concerns(*pairs("normal", n, random)[:2])) for _ in range(200)]) <= 0.1


def test_a_curve_and_a_few_rows_that_make_r():
    quartet = sw.example("anscombe")
    assert not concerns(quartet["x1"], quartet["y1"])
    assert "linearity" in concerns(quartet["x2"], quartet["y2"])
    assert "row 2 " in concerns(quartet["x3"], quartet["y3"])["influence"]
    assert "row 7 " in concerns(quartet["x4"], quartet["y4"])["influence"]
    x, y = np.random.default_rng(3).normal(size=(2, 40))
    x[[3, 9]], y[[3, 9]] = [12, 13], [12, 14]
    assert "row 3 (y 12, x 12) and row 9" in concerns(x, y)["influence"]


def test_the_jackknife_needs_pearsons_rows():
    with refused("summary figures"):
        sw.correlation_summary(r=0.5, n=20).interval(method="jackknife")
    with refused("for Pearson's r"):
        sw.correlate(x=[1, 2, 3], y=[1, 3, 2], method="kendall").interval(method="jackknife")


def test_two_series_that_drift_are_a_concern_and_sorted_pairs_are_not():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, 100)).cumsum(axis=1)
    assert sw.correlate(x=x, y=y).to_dict()["checks"][-1]["check"] == "independence"
    x = random.normal(size=100)
    y = x + random.normal(size=100)
    for order in np.argsort(x), np.argsort(y):
        assert len(sw.correlate(x=x[order], y=y[order]).to_dict()["checks"]) == 3
