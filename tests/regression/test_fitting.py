import polars as pl
import pytest

import slopewise as sw
from tests.support import close, oracle

SPEED = {"y": "dist", "x": "speed"}
SIZES = {"y": "Volume", "x": ["Girth", "Height"]}
CALLS = {
    "line": SPEED,
    "cubic": SPEED | {"degree": 3},
    "origin": SPEED | {"intercept": False},
    "origin_quadratic": SPEED | {"intercept": False, "degree": 2},
    "mean": {"y": "dist"},
    "plane": SIZES,
    "weighted": {"y": "Volume", "x": "Girth"},
    "weighted_origin": SIZES | {"intercept": False},
}


@pytest.fixture(params=CALLS)
def pair(request):
    r = oracle("fits")[request.param]
    return sw.fit(sw.example(r["data"]), weights=r["weights"], **CALLS[request.param]), r


def test_coefficients(pair):
    fit, r = pair
    close(fit.coefficients().drop("term"), r["coefficients"])
    close(fit.vcov, r["vcov"])


def test_figures(pair):
    fit, r = pair
    close([fit.sigma, fit.aic, fit.bic], [r["sigma"], r["aic"], r["bic"]])
    if "Intercept" in fit.terms:
        close([fit.r_squared, fit.adj_r_squared], [r["r_squared"], r["adj_r_squared"]])
    else:
        close([fit.r_squared, fit.r_squared_uncentered], [float("nan"), r["r_squared"]])
    if r["f"] is not None:
        close(fit.f_test().statistic, r["f"])


def test_rows(pair):
    fit, r = pair
    close(fit.fitted(), r["fitted"])
    close(fit.residuals(), r["residuals"])


def test_intervals_at_new_points(pair):
    fit, r = pair
    at, limits = pl.DataFrame(r["at"], strict=False), ["estimate", "conf_low", "conf_high"]
    close(fit.mean_response(at, level=0.9).select(*limits, "std_error"), r["mean"])
    close(fit.predict(at, level=0.9, weights=2).select(limits), r["new"])
