import math

import numpy as np
import pytest
from pytest import approx

import slopewise as sw

X = np.array([1.0, 2, 4, 6, 9, 12, 16, 20])
NOISE = np.random.default_rng(3).normal(0, 0.1, 8)
SHAPES = {
    "y ~ x + I(x^2)": 2 * X - X**2 / 40,
    "y ~ log(x)": 5 * np.log(X),
    "log(y) ~ sqrt(x)": 3 * np.sqrt(X),
    "y ~ I(1/x)": 30 / X,
}


def limits(table):
    return table.select("estimate", "conf_low", "conf_high").row(0)


def answer(case):
    return case["estimate"], case["low"], case["high"]


@pytest.mark.parametrize("name", ["din38402_b1", "din38402_b3", "din38402_b6"])
def test_parabolas_of_investr(published, name):
    fit = sw.fit(**published[name]["data"], degree=2)
    for case in published[name]["computed_by_package"]["quadratic_inverse"]:
        found = fit.inverse_predict(case["y"], method="wald" if case["args"] else "inversion")
        assert limits(found) == approx(answer(case), rel=1e-6)


def test_published_lines(published):
    example = published["graybill_thermometer"]
    for case in example["computed_by_package"]["inverse"]:
        found = sw.fit(**example["data"]).inverse_predict(case["y"], **dict(case["args"]))
        assert limits(found) == approx(answer(case), rel=1e-10)
    example = published["graybill_crystal"]
    found = sw.fit(example["data"], "weight ~ time").inverse_predict(5, m=math.inf, level=0.9)
    assert limits(found) == approx(answer(example["computed_by_package"]["inverse"]), rel=1e-10)
    example = published["graybill_arsenic"]
    found = sw.fit(example["data"], "measured ~ actual").inverse_predict(3, level=0.9)
    assert limits(found) == approx(answer(example["computed_by_package"]["inverse"][0]), rel=1e-10)
    example = published["massart97ex3"]
    means = example["level_means"]
    fit = sw.fit(x=means["x"], y=means["y"], weights=means["w"])
    for case in example["computed_by_package"]["inverse"]:
        found = fit.inverse_predict(case["y"], weights=case["args"]["ws"], method="wald")
        assert found["conf_high"][0] == approx(case["estimate"] + case["half_width"], rel=1e-10)


@pytest.mark.parametrize("weights", [None, sw.inverse_x(), sw.inverse_x(power=2)])
@pytest.mark.parametrize("formula", SHAPES)
@pytest.mark.parametrize("sign", [1, -1])
def test_each_limit_is_where_the_prediction_band_meets_the_reading(formula, weights, sign):
    shape = SHAPES[formula]
    y = 50 + sign * shape + NOISE
    options = {"y": "y", "x": "x", "degree": 2} if "x^2" in formula else {"formula": formula}
    fit = sw.fit({"x": X, "y": y}, **options, weights=weights)
    reading = y[2:4].mean()
    estimate, low, high = limits(fit.inverse_predict(reading))
    assert low < estimate < high
    reading = np.log(reading) if formula.startswith("log") else reading
    assert fit.predict(estimate)["estimate"][0] == approx(reading)
    band = fit.predict([low, high]).select("conf_low", "conf_high").to_numpy()
    assert np.abs(band - reading).min(axis=1) == approx([0, 0], abs=1e-7)


@pytest.mark.parametrize("degree", [1, 2])
def test_a_bound_is_a_limit_of_the_wider_interval(degree):
    fit = sw.fit(x=X, y=40 - 2 * X + X**2 / 40 + NOISE, degree=degree)
    estimate, low, high = limits(fit.inverse_predict(25, level=0.9))
    assert limits(fit.inverse_predict(25, alternative="less")) == approx((estimate, -np.inf, high))
    assert limits(fit.inverse_predict(25, alternative="greater")) == approx((estimate, low, np.inf))


def test_a_curve_that_turns_within_its_range_is_refused():
    with pytest.raises(sw.SlopewiseError, match="turns"):
        sw.fit(x=X, y=X * (20 - X) + NOISE, degree=2).inverse_predict(50)


def test_a_reading_beyond_the_vertex_has_no_estimate():
    fit = sw.fit(x=X, y=2 * X - X**2 / 30 + NOISE, degree=2)
    assert fit.inverse_predict([10, 100])["estimate"].is_null().to_list() == [False, True]


def test_a_reading_beyond_the_asymptote_has_no_estimate():
    fit = sw.fit({"x": X, "y": 5 + 30 / X + NOISE}, "y ~ I(1/x)")
    assert limits(fit.inverse_predict(0, alternative="greater")) == (None, None, None)
