import numpy as np
import pytest
from pytest import approx

import slopewise as sw

X = np.repeat([0.0, 1, 2, 3, 4], 2)
DETECTION = {
    "din": "lod_din_sum_of_t",
    "iso": "lod_iso11843_noncentral_t",
    "band": "lod_prediction_band",
}


@pytest.mark.parametrize(
    "path",
    [
        ("din32645", "a01"),
        ("din32645", "a05"),
        ("massart97ex1",),
        ("rl95_cadmium", "limits_unweighted"),
    ],
)
def test_published_limits(published, path):
    example = published[path[0]]
    fit = sw.fit(x=example["data"]["x"], y=example["data"]["y"])
    own = example["own_formula"][path[1]] if path[1:] else example["own_formula"]
    for method, name in DETECTION.items():
        limits = fit.detection_limits(method, alpha=own["alpha"], beta=own["beta"])
        expected = [own["critical_x"], own[name], own["loq_din_iterated"]]
        assert limits["x"].to_list() == approx(expected, rel=1e-8)
        assert limits["y"][0] == approx(own["critical_y"], rel=1e-10)
    expected = [own["ich_lod_residual_sd"], own["ich_loq_residual_sd"]]
    assert fit.detection_limits("ich")["x"][1:].to_list() == approx(expected, rel=1e-10)


def test_published_limits_of_quantitation(published):
    example = published["neitzel2003"]
    x, y = (np.array(example["data"][name]) for name in "xy")
    for k in 2, 3:
        for name, alpha in ("a05", 0.05), ("a01", 0.01):
            found = sw.fit(x=x[x > 0], y=y[x > 0]).detection_limits(alpha=alpha, k=k)["x"][2]
            assert found == approx(example["computed_by_package"][f"loq_k{k}_{name}"], rel=1e-6)
    example = published["massart97ex1"]
    found = sw.fit(**example["data"]).detection_limits(m=3)["x"][2]
    assert found == approx(example["computed_by_package"]["loq_a05_k3_n3"], rel=1e-6)


def test_the_limits_mean_what_they_say():
    fit = sw.fit(x=X, y=5 + 2 * X + np.random.default_rng(0).normal(0, 0.2, 10))
    limits = fit.detection_limits("band", alpha=0.02, beta=0.1, k=4)
    decision, detection, quantitation = limits["x"]
    assert fit.predict(0, level=0.96)["conf_high"][0] == approx(limits["y"][0])
    assert fit.predict(detection, level=0.8)["conf_low"][0] == approx(limits["y"][0])
    wald = fit.inverse_predict(limits["y"][2], level=0.98, method="wald")
    assert wald["conf_high"][0] == approx(1.25 * quantitation)
    assert decision < detection < quantitation
    assert "prediction band" in str(limits)


def test_a_falling_line_has_the_same_limits():
    y = 5 + 2 * X + np.random.default_rng(0).normal(0, 0.2, 10)
    rising, falling = (sw.fit(x=X, y=sign * y).detection_limits("iso") for sign in (1, -1))
    assert falling["x"].to_list() == approx(rising["x"].to_list())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": sw.inverse_x()}, "constant variance near the blank.*unweighted line"),
        ({"std_errors": "hc3"}, "constant variance"),
        ({"degree": 2}, "straight line, and this fit is a curve"),
        ({"y": [1, 2, 2, 1, 1, 2, 2, 1, 1, 2]}, "slope could be 0"),
    ],
)
def test_refusals(options, message):
    fit = sw.fit(**{"x": X + 1, "y": X + np.tile([0.1, -0.1], 5), **options})
    with pytest.raises(sw.SlopewiseError, match=message):
        fit.detection_limits()


def test_a_limit_that_the_low_standards_belie_is_refused():
    x, y = [1, 2, 5, 10, 50, 100, 500, 1000], [1, 2.1, 5, 9.7, 52, 97, 530, 960]
    with pytest.raises(sw.SlopewiseError, match=r"scatter far less.*up_to=50"):
        sw.fit(x=x, y=y).detection_limits()
    assert sw.fit(x=x[:4], y=y[:4]).detection_limits()["x"][1] < 1
    low = sw.fit(x=x[:5], y=y[:5]).detection_limits()
    for options in {}, {"weights": sw.inverse_x(power=2)}, {"degree": 2}:
        assert sw.fit(x=x, y=y, **options).detection_limits(up_to=50).equals(low)


def test_a_bend_at_the_top_is_not_taken_for_scatter_at_the_bottom():
    x = np.repeat([0.0, 25, 125, 250, 500, 750, 1000, 1500, 2000], 3)
    y = 0.1 + x / 800 - (x / 2600) ** 2 + np.random.default_rng(0).normal(0, 0.004, 27)
    with pytest.raises(sw.SlopewiseError) as refusal:
        sw.fit(x=x, y=y).detection_limits("ich")
    (option,) = refusal.value.advice
    found = sw.fit(x=x, y=y).detection_limits("ich", up_to=option.value)["x"][1]
    assert 0.5 < found / (3.3 * 0.004 * 800) < 2


def test_even_scatter_is_seldom_refused():
    x, random, refusals = np.array([1.0, 2, 5, 10, 20, 50, 100]), np.random.default_rng(0), 0
    for _ in range(300):
        try:
            sw.fit(x=x, y=x + random.normal(0, 0.1, 7)).detection_limits()
        except sw.SlopewiseError:
            refusals += 1
    assert refusals <= 6


def test_the_limits_of_ich_take_no_rates():
    with pytest.raises(sw.OptionError, match="take none of"):
        sw.fit(x=X, y=X + np.tile([0.1, -0.1], 5)).detection_limits("ich", m=4)
