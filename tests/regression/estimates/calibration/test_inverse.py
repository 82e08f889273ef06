import datetime as dt
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slopewise as sw
from tests.support import W, X, Y, book, close, exact_fit, oracle, refused

CARS = sw.example("cars")
LIMITS = ("conf_low", "conf_high")
WEAK = {"x": [1, 2, 3, 4, 5], "y": [2.0, 4, 1, 5, 4]}


@pytest.mark.parametrize(
    ("name", "model", "options"),
    [
        ("line", {}, {}),
        ("mean_of_4", {}, {"m": 4}),
        ("line_itself", {}, {"m": math.inf}),
        ("origin", {"intercept": False}, {}),
        ("given_weight", {"weights": "speed"}, {"weights": 10, "m": 2}),
        ("rule_1", {"weights": sw.inverse_x()}, {}),
        ("rule_2", {"weights": sw.inverse_x(power=2)}, {}),
        ("rule_1.5", {"weights": sw.inverse_x(power=1.5)}, {}),
    ],
)
def test_limits_are_where_the_prediction_limits_of_r_cross_y(name, model, options):
    found = sw.fit(CARS, y="dist", x="speed", **model).inverse_predict(50, level=0.9, **options)
    close(found.select(LIMITS).row(0), oracle("planning")["inverse"][name], 1e-12)
    assert found.select("interval_kind", "extrapolated").row(0) == ("bounded", False)


def test_textbook(reference):
    entry = book(reference)["galactose_inverse_prediction"]
    n, b0, b1, mse, mean_x, ss_x, y, _ = entry["inputs"].values()
    fit = sw.fit_summary(
        n=n,
        mean_x=mean_x,
        mean_y=b0 + b1 * mean_x,
        ss_x=ss_x,
        ss_y=b1**2 * ss_x + (n - 2) * mse,
        scp_xy=b1 * ss_x,
    )
    found = fit.inverse_predict(y, method="wald")
    expected = [entry["computed"][name] for name in ("x_hat", "se", "lower", "upper")]
    close(found.select("estimate", "std_error", *LIMITS).row(0), expected)
    assert found["extrapolated"].to_list() == [None]


def test_columns_and_missing_values():
    found = sw.fit(x=X, y=Y).inverse_predict([5, None, 40], m=[1, 1, 3])
    assert found.columns == ["y", "estimate", "std_error", *LIMITS, "interval_kind", "extrapolated"]
    assert found.row(1)[1:] == (None,) * 6
    assert found.row(2) == sw.fit(x=X, y=Y).inverse_predict(40, m=3).row(0)
    assert found["extrapolated"].to_list() == [False, None, True]


def test_any_number_of_unknowns():
    fit, many = sw.fit(x=X, y=Y), np.arange(70_000)
    found = fit.inverse_predict(many / 7, m=many + 1)
    assert found.row(-1) == fit.inverse_predict(69_999 / 7, m=70_000).row(0)
    assert fit.inverse_predict(np.empty(0)).schema == found.schema


@given(st.integers(0, 10**6), st.floats(-1, 1), st.sampled_from([None, sw.inverse_x(power=2)]))
def test_the_set_is_every_x_whose_prediction_interval_holds_y(seed, slope, weights):
    random = np.random.default_rng(seed)
    fit = sw.fit(x=X, y=slope * X + random.normal(size=7), weights=weights)
    y, x = random.normal(0, 8), random.standard_cauchy(200) * 10
    low, high, kind = fit.inverse_predict(y).select(*LIMITS, "interval_kind").row(0)
    inside = (x >= low) | (x <= high) if kind == "two rays" else (x >= low) & (x <= high)
    predicted = fit.predict(x)
    assert (
        inside.tolist() == ((predicted["conf_low"] <= y) & (predicted["conf_high"] >= y)).to_list()
    )


def test_an_uncertain_slope_gives_no_finite_interval():
    near, far = sw.fit(WEAK, y="y", x="x").inverse_predict([3, 30]).to_dicts()
    assert [near[name] for name in (*LIMITS, "interval_kind")] == [-np.inf, np.inf, "whole line"]
    assert far["interval_kind"] == "two rays"
    assert far["conf_high"] < far["conf_low"] < far["estimate"]


def test_a_slope_of_zero_has_a_set_but_no_estimate():
    found = sw.fit(x=[1, 2, 3, 4], y=[1, 2, 2, 1]).inverse_predict([1.5, 20])
    assert found["estimate"].to_list() == [None, None]
    assert found["interval_kind"].to_list() == ["whole line", "two rays"]


def test_a_perfect_fit():
    found = sw.fit(x=X, y=3 * X + 1).inverse_predict([2, 7, 3 * X.mean() + 1])
    close(found["estimate"], [1 / 3, 2, X.mean()], 1e-15)
    assert found["conf_low"].to_list() == found["conf_high"].to_list() == list(found["estimate"])


@pytest.mark.parametrize(("shift", "scale"), [(2.0**45, 1), (0, 2.0**380), (0, 2.0**-380)])
def test_offsets_and_magnitudes_cost_no_digits(shift, scale):
    y = np.round(10 * Y)
    plain = sw.fit(x=X, y=y).inverse_predict(55).select("estimate", "std_error", *LIMITS)
    moved = sw.fit(x=X / scale, y=(y + shift) * scale).inverse_predict((55 + shift) * scale)
    close(moved.select(plain.columns).to_numpy() * scale, plain, 1e-14)


def test_an_estimate_near_zero_keeps_its_digits():
    (b0, b1), _, _ = exact_fit([[1] * 7, X + 1000], Y)
    y = float(b0) + 1e-9
    found = sw.fit(x=X + 1000, y=Y).inverse_predict(y)["estimate"]
    close(found, float((Fraction(y) - b0) / b1), 1e-14)


def test_the_date_on_which_a_trend_reaches_a_value():
    start = dt.datetime(2030, 1, 1)
    fit = sw.fit(x=[start + dt.timedelta(days) for days in X], y=Y)
    found = fit.inverse_predict(12, m=math.inf)
    plain = sw.fit(x=X, y=Y).inverse_predict(12, m=math.inf)
    for name in ("estimate", *LIMITS):
        close((found[name][0] - start) / dt.timedelta(1), plain[name][0], 1e-11)
    close(found["std_error"], plain["std_error"], 1e-13)
    assert fit.inverse_predict(1e9)["estimate"].to_list() == [None]


@pytest.mark.parametrize("weights", [None, "w"])
def test_y_is_in_the_units_of_the_data_when_the_response_is_transformed(weights):
    data = {"x": X, "y": Y, "w": W, "logs": np.log(Y)}
    fit, by_hand = (sw.fit(data, f"{y} ~ x", weights=weights) for y in ("log(y)", "logs"))
    found = fit.inverse_predict([5, None], weights=2)
    close(found.row(0)[1:5], by_hand.inverse_predict(math.log(5), weights=2).row(0)[1:5], 1e-13)
    assert found["estimate"][1] is None
    with refused("undefined where 'y' is -1"):
        fit.inverse_predict(-1, weights=2)


@pytest.mark.parametrize("formula", ["I(y / x) ~ x", "I(y - w) ~ x", "y ~ sin(x)"])
def test_formulas_that_cannot_be_read_backwards(formula):
    with refused("it a column,? and fit that"):
        sw.fit({"x": X, "y": Y, "w": W}, formula).inverse_predict(5)


def test_a_blank_below_zero_does_not_stop_the_other_unknowns():
    for power, kinds in (1, [None, "bounded"]), (2, ["bounded", "bounded"]):
        found = sw.fit(x=X, y=Y, weights=sw.inverse_x(power=power)).inverse_predict([1.5, 5])
        assert found["estimate"][0] < 0
        assert found["interval_kind"].to_list() == kinds


@pytest.mark.parametrize("intercept", [True, False])
def test_robust_errors_serve_for_the_line_itself_only(intercept):
    fit = sw.fit(CARS, y="dist", x="speed", std_errors="hc3", intercept=intercept)
    at_limits = fit.mean_response(fit.inverse_predict(50, m=math.inf).select(LIMITS).row(0))
    close([at_limits["conf_high"][0], at_limits["conf_low"][1]], 50, 1e-13)
    with refused("constant variance"):
        fit.inverse_predict(50)


@pytest.mark.parametrize(
    ("power", "m", "method", "slope"),
    [
        (0, 1, "inversion", 0.3),
        (0, math.inf, "inversion", 1),
        (2, 3, "inversion", 4),
        (0, 1, "wald", 9),
    ],
)
def test_coverage(power, m, method, slope):
    random, runs, x, covered = np.random.default_rng(1), 1500, 7.0, 0
    for _ in range(runs):
        y = slope * X + X ** (power / 2) * random.normal(size=7)
        fit = sw.fit(x=X, y=y, weights=sw.inverse_x(power=power) if power else None)
        reading = slope * x + x ** (power / 2) * random.normal() / math.sqrt(m)
        _, _, _, low, high, *_ = fit.inverse_predict(reading, level=0.8, m=m, method=method).row(0)
        covered += low <= x <= high if low <= high else not high < x < low
    assert abs(covered / runs - 0.8) < 3 * math.sqrt(0.8 * 0.2 / runs)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ({"degree": 3}, {}, "needs a straight line or a parabola"),
        ({"x": None}, {}, "no predictor"),
        ({"y": 0 * Y}, {}, "is constant"),
        ({"weights": W}, {}, "Give that as weights="),
        ({}, {"m": 0}, "m must be"),
        ({}, {"m": [1, 2]}, "one for each y"),
        ({}, {"y": math.inf}, "infinite"),
        ({}, {"y": 1e200}, "spread of the standards"),
        ({}, {"y": None}, "Give the measured"),
        ({}, {"method": "fieller"}, "'inversion' or 'wald'"),
        ({}, {"level": 95}, "give 0.95"),
    ],
)
def test_refusals(model, options, message):
    with refused(message):
        sw.fit(**{"x": X, "y": Y} | model).inverse_predict(**{"y": 5} | options)
