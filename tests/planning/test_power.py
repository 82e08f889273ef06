import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import slopewise as sw
from tests.support import W, X, Y, book, close, oracle, refused

SIDES = st.sampled_from(["two-sided", "less", "greater"])


def power(delta, n, **options):
    return sw.slope_power(slope=delta, sigma=1, n=n, ss_x=1, **options)


def test_against_the_noncentral_t_of_r():
    cases = oracle("planning")["power"]
    for n, delta, alpha, alternative, expected in zip(*cases.values(), strict=True):
        close(power(delta, n, alpha=alpha, alternative=alternative), expected, 0, 2e-12)


def test_textbook(reference):
    entries = book(reference)
    toluca = sw.fit(reference / "kutner" / "toluca.csv", y="work_hours", x="lot_size")
    close(
        sw.slope_power(slope=1.5, sigma=50, x=toluca), entries["toluca_power"]["computed"]["power"]
    )
    found = sw.slope_power(slope=2, sigma=0.5, n=10, ss_x=1)
    close(found, entries["airfreight_power"]["computed"]["power"])


@pytest.mark.parametrize(
    ("delta", "n", "alpha"),
    [(40, 3, 0.05), (8, 3, 1e-6), (9e4, 3, 1e-5), (2e5, 3, 1e-5), (50, 6, 1e-7), (9, 10**9, 1e-15)],
)
def test_large_noncentralities_against_quadrature(delta, n, alpha):
    df, t = n - 2, stats.t.isf(alpha / 2, n - 2)
    edges = sorted({-12, 0, 12, *(-delta + t * k for k in (0.999, 1, 1.001) if abs(t - delta) < 9)})

    def rejects(z):
        return mp.npdf(z) * stats.chi2.cdf(df * ((float(z) + delta) / t) ** 2, df)

    close(power(delta, n, alpha=alpha), mp.quad(rejects, edges), 1e-9)


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(3, 10**12), SIDES)
def test_power_is_always_a_probability(delta, n, alternative):
    found = power(delta, n, alternative=alternative)
    wrong_side = alternative == ("less" if delta > 0 else "greater")
    assert 0 <= found <= 0.05 + 1e-9 if wrong_side else 0.05 - 1e-9 <= found <= 1


def test_the_extremes_of_alpha():
    assert power(1e300, 9, alpha=0.5, alternative="greater") == 1
    for n in 3, 4, 5, 7, 12, 100, 10**6:
        close(power(0, n, alpha=1e-50), 1e-50)


def test_power_rises_steadily():
    for n in 3, 10, 1000, 10**8:
        powers = [power(delta, n, alpha=1e-4) for delta in np.geomspace(0.01, 1e7, 300)]
        assert np.diff(powers).min() > -1e-14
        assert powers[-1] == 1


def test_against_simulation():
    random, runs = np.random.default_rng(2), 40_000
    y = 0.4 * X + 1.5 * random.normal(size=(runs, 7))
    rejected = stats.pearsonr(X, y - 0.1 * X, axis=1, alternative="greater").pvalue < 0.1
    planned = sw.slope_power(slope=0.4, sigma=1.5, x=X, null=0.1, alpha=0.1, alternative="greater")
    assert abs(rejected.mean() - planned) < 3 * 0.5 / math.sqrt(runs)


@pytest.mark.parametrize("model", [{}, {"weights": W}, {"intercept": False}])
def test_a_fit_lends_its_design_and_its_sigma(model):
    fit = sw.fit(x=X, y=Y, **model)
    expected = power(0.2 / fit.slope.std_error, fit.df_error + 2)
    close(sw.slope_power(slope=0.2, x=fit), expected, 1e-13)


def test_an_offset_in_the_levels_changes_nothing():
    assert sw.slope_power(slope=1, sigma=3, x=X + 1e15) == sw.slope_power(slope=1, sigma=3, x=X)


@given(st.floats(0.01, 20), st.floats(0.1, 0.999))
def test_the_sample_size_is_the_smallest(slope, target):
    def reached(n):
        return sw.slope_power(slope=slope, sigma=3, n=n, ss_x=4 * (n - 1)) if n > 2 else 0

    n = sw.slope_sample_size(slope=slope, sigma=3, sd_x=2, power=target)
    assert reached(n - 1) < target <= reached(n)


def test_levels_are_used_equally_often():
    n = sw.slope_sample_size(slope=0.5, sigma=4, x=[0, 10], power=0.9)
    fewer, enough = (sw.slope_power(slope=0.5, sigma=4, x=[0, 10] * (n // 2 - k)) for k in (1, 0))
    assert n % 2 == 0
    assert fewer < 0.9 <= enough


def test_sample_size_for_a_width(trees):
    width = trees.slope.interval(level=0.9).high - trees.slope.interval(level=0.9).low
    sizes = [sw.slope_sample_size(x=trees, width=k * width, level=0.9) for k in (1.001, 0.999)]
    assert sizes == [31, 32]


def test_designs():
    designs = {"ends": [0, 9] * 3, "three": [0, 4.5, 9] * 2, "even": np.linspace(0, 9, 6)}
    table = sw.compare_designs(designs, slope=1, sigma=3)
    close(table["std_error"], [3 / math.sqrt(6 * np.var(x)) for x in designs.values()])
    close(table["power"], [sw.slope_power(slope=1, sigma=3, x=x) for x in designs.values()])
    assert table["reveals_curvature"].to_list() == [False, True, True]
    assert table["tests_lack_of_fit"].to_list() == [False, True, False]
    assert table["curvature_std_error"][0] is None
    curve = sw.fit(x=designs["even"], y=Y[:6], degree=2)
    close(table["curvature_std_error"][2], 3 * curve["x^2"].std_error / curve.sigma)


def test_the_curve_passes_through_the_power():
    designs = {"a $b$": X, "wide": 2 * X}
    (ax,) = sw.plot_power(slope=-0.5, sigma=2, x=designs, alternative="less").axes
    curves = [line for line in ax.lines if len(line.get_xdata()) > 2]
    for line, x in zip(curves, designs.values(), strict=True):
        expected = sw.slope_power(slope=-0.5, sigma=2, x=x, alternative="less")
        close(np.interp(-0.5, *line.get_data()), expected)
        assert line.get_ydata().max() > 0.99


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("slope_power", {}, "Give the design"),
        ("slope_power", {"x": X, "n": 7}, "Give the design"),
        ("slope_power", {"x": [1, 1, 1]}, "two different levels"),
        ("slope_power", {"x": []}, "two different levels"),
        ("slope_power", {"x": [1, 2]}, "no degrees of freedom"),
        ("slope_power", {"x": [1, 2, None]}, "missing or infinite"),
        ("slope_power", {"x": X * 1e200}, "limits of magnitude"),
        ("slope_power", {"x": X, "sigma": None}, "Give sigma"),
        ("slope_power", {"x": X, "sigma": 0}, "greater than 0"),
        ("slope_power", {"x": X, "alpha": 5}, "give 0.05"),
        ("slope_power", {"x": X, "alpha": 1e-300}, "the limit is"),
        ("slope_sample_size", {"x": X, "null": 1}, "nothing to detect"),
        ("slope_sample_size", {"x": X, "alternative": "less"}, "other side"),
        ("slope_sample_size", {"x": X, "width": 1}, "width alone"),
        ("slope_sample_size", {"sd_x": 1e-9}, "more than 1,000,000,000,000"),
        ("plot_power", {"rho": 0.5, "n": 9}, "With rho"),
    ],
)
def test_refusals(function, options, message):
    with refused(message):
        getattr(sw, function)(**{"slope": 1, "sigma": 1} | options)
