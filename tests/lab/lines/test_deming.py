import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slopewise as sw
from slopewise.sources import batch
from tests.support import X, Y, close, refused


def closed_form(x, y, ratio):
    mean_x, mean_y = x.sum() / len(x), y.sum() / len(y)
    dx, dy = x - mean_x, y - mean_y
    gap = dy @ dy - ratio * (dx @ dx)
    slope = (gap + mp.sqrt(gap**2 + 4 * ratio * (dx @ dy) ** 2)) / (2 * (dx @ dy))
    return mean_y - slope * mean_x, slope


def check(x, y, sd_x=1.0, sd_y=1.0, rtol=1e-12):
    """Compare with the closed form and a jackknife that refits, both in 80 digits."""
    line, n = sw.deming(x=x, y=y, sd_x=sd_x, sd_y=sd_y), len(x)
    with mp.workdps(80):
        x, y = (np.array([mp.mpf(value) for value in values.tolist()]) for values in (x, y))
        ratio = (mp.mpf(sd_y) / sd_x) ** 2
        refits = np.array([closed_form(np.delete(x, i), np.delete(y, i), ratio) for i in range(n)])
        variances = ((refits - refits.sum(axis=0) / n) ** 2).sum(axis=0) * (n - 1) / n
        close(line.coefficients()["estimate"], closed_form(x, y, ratio), rtol)
        close(line.coefficients()["std_error"], [mp.sqrt(v) for v in variances], rtol)


@given(st.integers(0, 10**6), st.integers(3, 25), st.floats(-3, 3), st.floats(-4, 4))
def test_against_the_closed_form_and_a_brute_force_jackknife(seed, n, slope, log_ratio):
    x, noise = np.random.default_rng(seed).normal(5, 1, (2, n))
    check(x, slope * x + noise, 1.0, 10**log_ratio, 1e-10)


@pytest.mark.parametrize(
    ("x", "y", "sd_x", "sd_y"),
    [
        (X + 1e12, Y - 1e9, 1, 2),
        (X.astype(int) + 2**62, Y, 1, 1),
        (X * 1e-100, Y * 1e100, 1e-100, 1e100),
        (X, 3 + 0.1 * X + 1e-13 * Y, 1, 1),
        (np.append(X, 1e12), np.append(Y, 3), 1, 1),
        (np.append(X, [1e9, 4]), np.append(Y, [3, 1e8]), 1, 1),
    ],
    ids=["offsets", "integers", "magnitudes", "nearly perfect", "far row", "two far rows"],
)
def test_hard_data(x, y, sd_x, sd_y):
    check(x, y, sd_x, sd_y)


def test_batches_agree_with_one_pass(monkeypatch):
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    x[-1], noise[7] = 1e6, np.nan
    whole = sw.deming(x=x, y=x + noise, sd_x=1, sd_y=2)
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    close(
        sw.deming(x=x, y=x + noise, sd_x=1, sd_y=2).coefficients()[:, 1:],
        whole.coefficients()[:, 1:],
    )
    assert (whole.n, whole.n_dropped, whole.slope.df) == (19_999, 1, 19_997)


def test_an_exact_variable_gives_least_squares():
    close(sw.deming(x=X, y=Y, sd_x=0, sd_y=1).slope.estimate, sw.fit(x=X, y=Y).slope.estimate, 0)
    close(sw.deming(x=X, y=Y, sd_x=1, sd_y=0).slope.estimate, 1 / sw.fit(x=Y, y=X).slope.estimate)


@pytest.mark.parametrize("slope", [0, 2])
def test_a_perfect_line(slope):
    line = sw.deming(x=X, y=1 + slope * X, sd_x=1, sd_y=1)
    assert line.coefficients()[:, 1:3].rows() == [(1, 0), (slope, 0)]


def test_a_line_that_rests_on_one_row_has_no_standard_error():
    line = sw.deming(x=[1, 1, 1, 5], y=[1, 2, 3, 9], sd_x=1, sd_y=1)
    assert math.isnan(line.slope.std_error)
    assert "leaves a vertical line" in " ".join(str(line).split())


def test_coverage():
    random, runs, covered = np.random.default_rng(4), 1500, np.zeros(2)
    for _ in range(runs):
        true, x_error, y_error = random.normal([[10], [0], [0]], [[3], [1], [2]], (3, 60))
        line = sw.deming(x=true + x_error, y=1 + 1.5 * true + y_error, sd_x=1, sd_y=2)
        covered += 1 in line.intercept.interval(), 1.5 in line.slope.interval()
    close(covered / runs, 0.95, 0, 3 * math.sqrt(0.95 * 0.05 / runs))


def test_print_and_plot():
    line = sw.deming(sw.example("cars"), x="speed", y="dist", sd_x=1, sd_y=1)
    assert "orthogonal regression" in " ".join(str(line).split())
    x, y = line.plot().axes[0].lines[0].get_data()
    close(y, line.intercept.estimate + line.slope.estimate * x)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sd_x": -1}, "neither can be negative"),
        ({"sd_x": 0, "sd_y": 0}, "greater than 0"),
        ({"sd_y": math.nan}, "finite"),
        ({"x": 0 * X}, "is constant"),
        ({"x": np.c_[X, Y]}, "takes one x"),
        ({"x": [1, 2, 3, 4], "y": [0, 9, 9, 0]}, "vertical"),
    ],
)
def test_refusals(options, message):
    with refused(message):
        sw.deming(**{"x": X, "y": Y, "sd_x": 1, "sd_y": 1} | options)
