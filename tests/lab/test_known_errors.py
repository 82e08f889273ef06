import numpy as np
import pytest
from pytest import approx
from scipy import optimize

import slopewise as sw

RANDOM = np.random.default_rng(5)
ROWS = {"x": np.arange(12.0), "sx": RANDOM.uniform(0.1, 0.6, 12), "sy": RANDOM.uniform(0.2, 1, 12)}
ROWS |= {"y": 1 + 2 * ROWS["x"] + RANDOM.normal(size=12), "r": RANDOM.uniform(-0.9, 0.9, 12)}
COLUMNS = {"x": "x", "y": "y", "sd_x": "sx", "sd_y": "sy", "rho": "r"}


def figures(line):
    return [f for each in (line.intercept, line.slope) for f in (each.estimate, each.std_error)]


def test_pearson_and_york(published):
    example = published["pearson_york"]
    x, y, w_x, w_y = map(np.array, example["data"].values())
    line = sw.york(x=x, y=y, sd_x=w_x**-0.5, sd_y=w_y**-0.5)
    peer = example["computed_by_package"]["IsoplotR"]
    names = "intercept", "intercept_se", "slope", "slope_se", "mswd", "p_value"
    found = [*figures(line), line.mswd, line.goodness_of_fit().p_value]
    assert found == approx([peer[name] for name in names], rel=1e-7)
    line, own = sw.york(x=x, y=y, sd_y=w_y**-0.5), example["own_formula"]["y_errors_only"]
    assert figures(line)[::2] == approx(own["coef"], rel=1e-12)
    assert figures(line)[1::2] == approx(own["std_error_absolute"], rel=1e-12)
    assert line.goodness_of_fit().statistic == approx(own["chi_squared"], rel=1e-12)


def test_an_isochron_with_correlated_errors(published):
    example = published["isoplotr_pbpb"]
    line = sw.york(example["data"], **{name: name for name in example["data"]})
    peer = example["computed_by_package"]["bfsl"]
    assert figures(line)[::2] == approx(peer["coef"], rel=1e-7)
    assert figures(line)[1::2] == approx(peer["std_error"], rel=1e-7)
    assert line.mswd == approx(peer["mswd"], rel=1e-7)
    assert "more than the errors" in str(line)


def test_it_minimises_chi_squared():
    x, sx, sy, y, r = ROWS.values()

    def misses(line):
        a, b = line
        return (y - a - b * x) / np.sqrt(sy**2 + (b * sx) ** 2 - 2 * b * r * sx * sy)

    best, line = optimize.least_squares(misses, [0, 1], ftol=1e-15), sw.york(ROWS, **COLUMNS)
    assert figures(line)[::2] == approx(best.x, rel=1e-6)
    assert 10 * line.mswd == approx(2 * best.cost)


def test_the_two_axes_may_be_exchanged_or_moved():
    line = sw.york(ROWS, **COLUMNS)
    exchanged = sw.york(ROWS, x="y", y="x", sd_x="sy", sd_y="sx", rho="r")
    assert exchanged.slope.estimate == approx(1 / line.slope.estimate, rel=1e-13)
    assert figures(sw.york(ROWS | {"x": ROWS["x"] + 2**40}, **COLUMNS))[2:] == figures(line)[2:]


def test_errors_in_x_alone_give_the_line_of_x_on_y():
    line = sw.york(ROWS, x="x", y="y", sd_x=0.3, sd_y=0)
    assert line.slope.estimate == approx(1 / sw.fit(ROWS, "x ~ y").slope.estimate, rel=1e-12)


def test_a_row_without_its_error_is_counted():
    line = sw.york(ROWS | {"sy": [None, *ROWS["sy"][1:]]}, **COLUMNS)
    assert (line.n, line.n_dropped) == (11, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sd_y": [0.1, -0.2, 0.1]}, "is -0.2 in row 1.*cannot be negative"),
        ({"sd_y": 1, "sd_x": -1}, "sd_x is -1"),
        ({"sd_y": 1, "sd_x": 1, "rho": 1.5}, "between -1 and 1"),
        ({"sd_y": [0.1, 0, 0.1]}, "row 1.*no error in x or y"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sw.SlopewiseError, match=message):
        sw.york(x=[1, 2, 3], y=[2, 4, 7], **options)
