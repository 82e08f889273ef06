import itertools
import math
import statistics
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import slopewise as sw
from slopewise.numerics.arrays import NO_MATRIX
from slopewise.numerics.ranks import slopes
from slopewise.sources.memory_tables import MemoryTable
from tests.support import X, Y, at_both_speeds, close, refused

KINDS = {
    "normal": lambda x, e: (x, 2 * x + e),
    "heavy tails": lambda x, e: (x / np.roll(x, 1), e / x),
    "repeated x": lambda x, e: (np.round(2 * x), x + e),
    "two levels": lambda x, e: (np.arange(len(x)) % 2, x + e),
    "ties in both": lambda x, e: (np.round(3 * x), np.round(x + e)),
    "median of zero": lambda x, e: (x, np.round(2 * e)),
    "thirds": lambda x, e: (3 * np.round(50 * x), np.round(50 * x) + (e > 1)),
    "perfect": lambda x, e: (np.round(50 * x), 2 * np.round(50 * x)),
    "perfect but for rounding": lambda x, e: (x, 100 + 0.1 * x),
    "proportional but for rounding": lambda x, e: (x, 0.1 * x),
    "two lines": lambda x, e: (x, np.abs(x)),
    "constant": lambda x, e: (x, 0 * e + 4),
    "offsets": lambda x, e: (1e12 + x, 1e13 - x + e),
    "magnitudes": lambda x, e: (1e-110 * x, 1e110 * (x + e)),
    "curve": lambda x, e: (np.arange(len(x)), np.arange(len(x)) ** 2),
}


def sample(kind, n, seed=0):
    return np.array(KINDS[kind](*np.random.default_rng(seed).normal(size=(2, n))), float)


@pytest.mark.parametrize("n", [12, 900])
@pytest.mark.parametrize("kind", KINDS)
def test_equals_scipy(kind, n):
    x, y = sample(kind, n)
    line = sw.theil_sen(x=x, y=y)
    for level in 0.95, 0.6:
        slope, intercept, low, high = stats.theilslopes(y, x, level, "joint")
        interval = line.slope.interval(level=level)
        if "widened" in interval.method:
            assert (n, line.slope.estimate) == (900, slope)
            assert interval.low <= low <= high <= interval.high
        else:
            close([line.slope.estimate, *interval], [slope, low, high], 5e-16)
    close(line.intercept.estimate, intercept, 0, 1e-15 * (abs(y) + abs(slope * x)).max())


@given(st.sampled_from(sorted(KINDS)), st.integers(0, 10**6), st.integers(130, 400), st.data())
def test_any_rank_is_that_of_the_sorted_slopes(kind, seed, n, data):
    x, y = sample(kind, n, seed)
    run, rise = x[:, None] - x, y[:, None] - y
    expected = np.sort(rise[run > 0] / run[run > 0])
    steps = np.flatnonzero(np.diff(expected))[:: max(len(np.unique(expected)) // 3, 1)]
    ranks = data.draw(st.lists(st.integers(0, len(expected) - 1), min_size=1, max_size=4))
    for wanted in ranks, [0, len(expected) - 1, *steps.tolist(), *(steps + 1).tolist()]:
        found = slopes.PairSlopes(np.array([x, y]), NO_MATRIX).select(wanted)
        close([found[rank] for rank in wanted], expected[wanted], 1e-15)


def test_both_speeds_agree(monkeypatch):
    x, y = sample("ties in both", 200)
    slow, fast = at_both_speeds(monkeypatch, lambda: sw.theil_sen(x=x, y=y).coefficients())
    assert slow.equals(fast)


def test_many_rows_against_a_count_of_concordant_pairs():
    x, y = sample("normal", 100_001)
    slope = sw.theil_sen(x=x, y=y).slope.estimate
    assert abs(stats.kendalltau(x, y - slope * x).statistic) * len(x) ** 2 / 2 < 0.5


@pytest.mark.parametrize("unit", ["int64", "datetime64[ns]"])
def test_timestamps_that_doubles_cannot_tell_apart(unit):
    random = np.random.default_rng(5)
    ticks = 1_900_000_000 * 10**9 + random.integers(0, 3000, 200)
    y = (ticks - ticks.min()) // 7 + random.integers(0, 90, 200)
    pairs = itertools.combinations(zip(ticks.tolist(), y.tolist(), strict=True), 2)
    exact = statistics.median(Fraction(b - d, a - c) for (a, b), (c, d) in pairs if a != c)
    per = 1 if unit == "int64" else 86_400 * 10**9
    close(sw.theil_sen(x=ticks.astype(unit), y=y).slope.estimate, exact * per, 1e-15)


def test_missing_rows_are_dropped_and_outliers_ignored():
    line = sw.theil_sen(x=[*X, 10, 11], y=[*(1 + 2 * X), None, 1e9])
    assert (line.intercept.estimate, line.slope.estimate, line.n, line.n_dropped) == (1, 2, 8, 1)


def test_one_side():
    line = sw.theil_sen(sw.example("cars"), x="speed", y="dist")
    for estimate in line.slope, line.intercept:
        low, high = estimate.interval(level=0.8)
        close(list(estimate.interval(level=0.9, alternative="greater")), [low, math.inf])
        close(list(estimate.interval(level=0.9, alternative="less")), [-math.inf, high])


def test_too_few_rows_say_what_level_they_reach():
    line = sw.theil_sen(x=X[:4], y=Y[:4])
    close(line.slope.interval().level, 1 - 2 / 24)
    assert "91.6% low" in str(line)
    assert sw.theil_sen(x=X[:5], y=Y[:5]).slope.interval().level == 0.95


def test_ties_that_leave_scipy_no_interval():
    x, y = np.repeat([0, 1, 2], [90, 5, 5]), np.repeat([0, 1, 3], [92, 3, 5])
    slope = sw.theil_sen(x=x, y=y).slope
    assert slope.estimate in slope.interval()


@pytest.mark.parametrize(("errors", "start"), [("standard_cauchy", 5), ("exponential", -20)])
def test_coverage(errors, start):
    random, runs, covered = np.random.default_rng(6), 1500, np.zeros(2)
    x, median = start + np.arange(40.0), math.log(2) * (errors == "exponential")
    for _ in range(runs):
        line = sw.theil_sen(x=x, y=1 + 2 * x + getattr(random, errors)(size=40) - median)
        covered += 1 in line.intercept.interval(), 2 in line.slope.interval()
    close(covered / runs, 0.95, 0, 3 * math.sqrt(0.95 * 0.05 / runs))


def test_print_and_plot():
    line = sw.theil_sen(sw.example("anscombe"), x="x3", y="y3")
    assert "median of those of 55 pairs" in str(line)
    ours, usual = (np.diff(each.get_ydata()) / 10 for each in line.plot().axes[0].lines)
    close([*ours, *usual], [line.slope.estimate, 0.4997], 1e-4)


def test_refusals(monkeypatch):
    with refused("is constant"):
        sw.theil_sen(x=0 * X, y=Y)
    with refused("infinite"):
        sw.theil_sen(x=X, y=[*Y[1:], math.inf])
    with refused("would overflow"):
        sw.theil_sen(x=[0, 1e-320, 1], y=[0, 1, 2])
    monkeypatch.setattr(MemoryTable, "is_local", False)
    with refused("on a cluster"):
        sw.theil_sen(x=X, y=Y)


@pytest.mark.parametrize(("n", "slope", "sd"), [(200, 0.05, 0.4), (50, 0.1, 0.5), (500, 0.3, 1)])
def test_whole_numbers_of_y_are_covered(n, slope, sd):
    random, hits = np.random.default_rng(3), 0
    for _ in range(150):
        x = random.uniform(0, 10, n)
        line = sw.theil_sen(x=x, y=np.round(slope * x + random.normal(random.random(), sd, n)))
        hits += slope in line.slope.interval()
    assert hits / 150 >= 0.9
