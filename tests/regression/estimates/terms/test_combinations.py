import math

import numpy as np

import slopewise as sw
from tests.support import X, Y, close, refused

CARS = sw.example("cars")


def test_a_combination_is_a_mean_response_and_has_the_general_linear_test():
    fit = sw.fit(CARS, y="dist", x="speed", degree=2, std_errors="hc3")
    found = fit.estimate({"Intercept": 1, "speed": 12, "speed^2": 144})
    close(
        [found.estimate, *found.interval()],
        fit.mean_response(12)["estimate", "conf_low", "conf_high"].row(0),
        1e-14,
    )
    close(found.test(30).p_value, fit.test([[1, 12, 144]], [30]).p_value)
    assert fit.estimate("speed") == fit["speed"]


def test_at_each_of_fiellers_limits_the_test_just_rejects():
    fit = sw.fit(CARS, "dist ~ speed + I(speed**2)", cluster="speed")
    ratio = fit.ratio({"Intercept": 1, "speed": 3}, {"speed": 1, "I(speed^2)": 30})
    for end in ratio.interval(level=0.9):
        gap = fit.estimate({"Intercept": 1, "speed": 3 - end, "I(speed^2)": -30 * end})
        close(gap.test().p_value, 0.1)


def test_an_x_intercept_is_the_inverse_prediction_of_0_even_far_from_the_origin():
    fit = sw.fit(x=X + 1e9, y=Y)
    ratio, known = fit.ratio({"Intercept": -1}, "x"), fit.inverse_predict(0, m=math.inf)
    close(
        [ratio.estimate, *ratio.interval()],
        known["estimate", "conf_low", "conf_high"].row(0),
        1e-15,
    )
    close(ratio.std_error, known["std_error"], 1e-6)


def test_a_turning_point_is_covered():
    x, random = np.linspace(0, 10, 15), np.random.default_rng(2)
    fits = (
        sw.fit(x=x, y=-((x - 7) ** 2) / 9 + e, degree=2) for e in random.normal(size=(1000, 15))
    )
    close(np.mean([7 in f.ratio({"x": -1}, {"x^2": 2}).interval() for f in fits]), 0.95, 0, 0.02)


def test_a_denominator_that_could_be_0():
    fit = sw.fit(x=X, y=[5, 3, 6, 4, 5.5, 3.5, 5])
    interval = fit.ratio("Intercept", "x").interval()
    assert [*interval] == [-math.inf, math.inf]
    assert "any value but" in interval.method
    with refused("exactly 0"):
        fit.ratio("x", {"x": 0})
