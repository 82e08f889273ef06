import itertools
import math
import re
from fractions import Fraction
from statistics import median

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import slopewise as sw

PAIRS = {"creatinine": ("serum.crea", "plasma.crea"), "pefr": ("bigger.first", "smaller.first")}


def compared(published, name, **options):
    x, y = PAIRS[name]
    return sw.compare_methods(published[name]["data"], x=x, y=y, **options)


def figures(comparison):
    return comparison.coefficients()["estimate", "conf_low", "conf_high"].to_numpy().ravel()


def biases(comparison):
    return re.findall(r"There is a (\w+) bias", " ".join(str(comparison).split()))


def samples(n, seed=0, intercept=0.0, slope=1.0):
    random = np.random.default_rng(seed)
    level = random.uniform(1, 9, n)
    x, y = np.array([level, intercept + slope * level]) + random.normal(0, 0.15, (2, n))
    return {"x": x.round(1), "y": y.round(1)}


def by_all_pairs(x, y):
    """The paper's recipe, in rationals."""
    points, n = [(Fraction(str(a)), Fraction(str(b))) for a, b in zip(x, y, strict=True)], len(x)
    pairs = [(q[0] - p[0], q[1] - p[1]) for p, q in itertools.combinations(points, 2)]
    slopes = sorted(dy / dx if dx else math.inf for dx, dy in pairs if dx + dy)
    count, shift = len(slopes), sum(slope < -1 for slope in slopes)
    first = round((count - stats.norm.isf(0.025) * (n * (n - 1) * (2 * n + 5) / 18) ** 0.5) / 2)
    slope = (slopes[(count - 1) // 2 + shift] + slopes[count // 2 + shift]) / 2
    low, high = slopes[first - 1 + shift], slopes[count - first + shift]
    intercepts = [median(b - each * a for a, b in points) for each in (slope, high, low)]
    return [float(each) for each in (*intercepts, slope, low, high)]


@pytest.mark.parametrize("name", PAIRS)
def test_published_passing_bablok(published, name):
    comparison = compared(published, name)
    own = published[name]["own_formula"]["passing_bablok_1983"]["exact_decimal"]
    names = [term + end for term in ("intercept", "slope") for end in ("", "_low", "_high")]
    assert figures(comparison) == approx([own[each] for each in names], rel=1e-12)
    assert 1 in comparison.slope.interval()
    peer = published[name]["computed_by_package"]
    cusum = peer["mcr_passing_bablok_tangent"]["cusum"]["max.cusum"]
    # mcr's line is that of the doubles, on which no row of the creatinine data lies.
    assert comparison.linearity().statistic == approx(cusum, abs=0.5 * (name == "creatinine"))


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("ratio", [1, 4])
@pytest.mark.parametrize(("method", "key"), [("deming", "Deming"), ("weighted-deming", "WDeming")])
def test_published_deming(published, name, ratio, method, key):
    comparison = compared(published, name, method=method, sd_x=ratio**0.5)
    peer = published[name]["computed_by_package"][f"mcr_{key}_jackknife_varx_over_vary_{ratio}"]
    expected = [row[each] for row in peer["coef"].values() for each in ("EST", "LCI", "UCI")]
    assert figures(comparison) == approx(expected, rel=1e-8)
    for row in peer["bias"].values():
        found = comparison.bias(row["Level"])["bias", "conf_low", "conf_high"].row(0)
        assert found == approx([row["Bias"], row["LCI"], row["UCI"]], rel=1e-7)


def test_published_limits_of_agreement(published):
    for name in PAIRS:
        peer = published[name]["computed_by_package"]["BlandAltmanLeh_y_minus_x"]
        table = compared(published, name).agreement()
        expected = [peer["mean.diffs"], peer["lower.limit"], peer["upper.limit"]]
        assert table["estimate"].to_list() == approx(expected, rel=1e-12)
        assert table["conf_low"][0] == approx(peer["mean.diff.ci.lower"], rel=1e-12)
    exchanged = sw.compare_methods(published["pefr"]["data"], y="bigger.first", x="smaller.first")
    own = published["pefr"]["own_formula"]["x_minus_y_upper_limit_1.96"]["interval_1999"]
    assert exchanged.agreement().row(2)[2:] == approx(own, rel=1e-10)


@pytest.mark.parametrize(("n", "seed"), [(12, 0), (25, 1), (40, 2), (41, 3), (90, 4), (400, 5)])
def test_passing_bablok_on_tied_decimals_is_that_of_rationals(n, seed):
    rows = samples(n, seed)
    expected = approx(by_all_pairs(**rows), rel=1e-13, abs=1e-14)
    assert figures(sw.compare_methods(**rows)) == expected
    assert figures(sw.compare_methods(**{k: v.astype("f4") for k, v in rows.items()})) == expected


@pytest.mark.parametrize("method", ["passing-bablok", "deming", "weighted-deming"])
@pytest.mark.parametrize(
    ("intercept", "slope", "verdict"),
    [(0, 1, []), (1, 1, ["constant"]), (0, 1.2, ["proportional"])],
)
def test_the_summary_names_the_bias(method, intercept, slope, verdict):
    comparison = sw.compare_methods(**samples(60, 1, intercept, slope), method=method)
    assert biases(comparison) == verdict


def test_the_cusum_test_finds_a_bend_and_the_trend_a_proportion():
    rows = samples(80)
    assert sw.compare_methods(**rows).linearity().p_value > 0.05
    assert sw.compare_methods(x=rows["x"], y=rows["y"] ** 2).linearity().p_value < 0.01
    x, y = samples(80, slope=1.1).values()
    expected = stats.linregress((x + y) / 2, y - x).pvalue
    assert sw.compare_methods(x=x, y=y).trend().p_value == approx(expected)
    percent = sw.compare_methods(x=x, y=y).agreement("percent")["estimate"][0]
    assert percent == approx(np.mean(200 * (y - x) / (x + y)))


def test_the_bootstrap_is_seeded_and_near_the_jackknife():
    rows = samples(150, slope=1.1)
    first, again, other = (sw.compare_methods(**rows).bias(8, runs=199, seed=s) for s in (0, 0, 1))
    assert first.row(0) == again.row(0) != other.row(0)
    deming = sw.compare_methods(**rows, method="deming").bias(8)
    assert first.row(0)[3:] == approx(deming.row(0)[3:], abs=0.04)


def test_methods_that_agree_exactly():
    comparison = sw.compare_methods(x=np.arange(1, 11), y=np.arange(1, 11))
    assert list(figures(comparison)) == [0, 0, 0, 1, 1, 1]
    assert biases(comparison) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": [4, 3, 2.5, 1]}, "correlate negatively"),
        ({"y": [4, 3, 2.5, 1], "method": "deming"}, "correlate negatively"),
        ({"x": [0, 2, 3, 4], "method": "weighted-deming"}, "is 0 in row 0"),
        ({"sd_x": 2}, "for Deming's lines"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(sw.SlopewiseError, match=message):
        sw.compare_methods(**{"x": [1, 2, 3, 4], "y": [1, 2.2, 2.9, 4], **options})


@pytest.mark.parametrize("method", ["passing-bablok", "deming", "weighted-deming"])
def test_rounding_is_no_evidence(method):
    x = np.array([4.5, 8.6, 5, 4.4, 6, 9])
    comparison = sw.compare_methods(x=x, y=(x + 0.3).round(1), method=method)
    assert biases(comparison) == ["constant"]
    assert comparison.agreement()["estimate"].to_list() == [0.3] * 3
    assert "spread" not in str(comparison)


def test_three_rows_bound_no_bias():
    bias = sw.compare_methods(x=[1, 2, 3], y=[1.5, 4, 6.3]).bias(2)
    assert bias["conf_low", "conf_high"].row(0) == (-math.inf, math.inf)
