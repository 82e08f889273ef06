import itertools
import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import slopewise as sw
from slopewise.correlation.coefficients import permutation
from tests.support import X, Y, at_both_speeds, book, close, refused

METHODS = pytest.mark.parametrize("method", ["spearman", "kendall"])
PEERS = {"spearman": stats.spearmanr, "kendall": stats.kendalltau}
small_pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3, max_size=7)


def by_definition(method, x, y, weights):
    """The estimate for rows of these weights. ``y`` may be a stack of orders."""
    a, b = (np.sign(v[..., :, None] - v[..., None, :]) for v in (x, y))
    if method == "spearman":
        a, b = a @ weights, b @ weights
        return (a * b) @ weights / np.sqrt((a * a) @ weights * ((b * b) @ weights))
    ab, aa, bb = (v @ weights @ weights for v in (a * b, a * a, b * b))
    return ab / np.sqrt(aa * bb)


@METHODS
@given(small_pairs)
def test_exact_tests_are_those_of_full_enumeration(method, pairs):
    x, y = np.array(pairs).T
    assume(np.ptp(x) and np.ptp(y))
    every = by_definition(method, x, np.array(list(itertools.permutations(y))), np.ones(len(x)))
    found = sw.correlate(x=x, y=y, method=method)
    close(found.estimate, every[0], 1e-14, 1e-16)
    for side, extremity in {"two-sided": abs(every), "less": -every, "greater": every}.items():
        test = found.test(alternative=side)
        close(test.p_value, np.mean(extremity >= extremity[0] - 1e-12), 1e-14)
        rare = [e for e in set(extremity) if np.mean(extremity >= e - 1e-12) <= 0.21]
        mildest = min(rare, default=math.inf)
        close(test.critical_value(alpha=0.21), -mildest if side == "less" else mildest)


@METHODS
def test_exact_tests_of_two_by_two_tables_are_fishers(method, monkeypatch):
    def p_value():
        permutation.spearman_null.cache_clear()
        permutation.kendall_null.cache_clear()
        found = sw.correlate(x=[0] * 5 + [1] * 7, y=[0, 0, 0, 1, 1, 0] + [1] * 6, method=method)
        return found.test(alternative="greater").p_value

    expected = stats.fisher_exact([[3, 2], [1, 6]], alternative="greater").pvalue
    close(at_both_speeds(monkeypatch, p_value), [expected] * 2, 1e-14)


@METHODS
@pytest.mark.parametrize("n", [3, 12, 14])
def test_one_swap_from_perfect_order(method, n):
    """Only the order itself and its n − 1 swaps of neighbours are as extreme."""
    found = sw.correlate(x=range(n), y=[1, 0, *range(2, n)], method=method)
    test = found.test(alternative="greater", method="exact")
    close(test.p_value, n / math.factorial(n), 1e-14)


@pytest.mark.parametrize("n", [50, 170])
def test_kendall_without_ties_is_exact_much_further(n):
    x, y = np.arange(n), np.random.default_rng(n).normal(np.arange(n), n / 2)
    test = sw.correlate(x=x, y=y, method="kendall").test(method=None if n == 50 else "exact")
    close(test.p_value, stats.kendalltau(x, y, method="exact").pvalue, 1e-11)


@METHODS
@pytest.mark.parametrize("steps", [(1e9, 1e9), (1, 1e9), (1, 2), (1e5, 1e5), (0.3, 0.3)])
def test_large_samples_agree_with_scipy(method, steps):
    x, noise = np.random.default_rng(2).normal(size=(2, 60_000))
    x, y = np.round(x * steps[0]), np.round((0.02 * x + noise) * steps[1])
    found, peer = sw.correlate(x=x, y=y, method=method), PEERS[method](x, y)
    close([found.estimate, found.test().p_value], [peer.statistic, peer.pvalue], 1e-10)


def test_the_textbooks_t_form(reference):
    expected = book(reference)["sales_marketing_spearman"]["computed"]
    data = reference / "kutner" / "sales_marketing.csv"
    found = sw.correlate(data, x="population", y="expenditure", method="spearman")
    test = found.test(method="asymptotic")
    figures = [found.estimate, test.statistic, test.df, test.critical_value(alpha=0.01)]
    close([*figures, test.p_value], list(expected.values()), 1e-12)
    assert (test.method, found.test().method) == ("t approximation", "exact permutation test")


@METHODS
@pytest.mark.parametrize("n", [3, 13, 60, 5000])
@pytest.mark.parametrize("choice", [None, "asymptotic"])
def test_a_p_value_is_never_zero(method, n, choice):
    found = sw.correlate(x=range(n), y=range(0, -n, -1), method=method)
    assert found.estimate == -1 and found.interval().high > -1
    p_value = found.test(method=choice).p_value
    assert p_value > 0
    if method == "spearman" and n < 100:
        close(p_value, 2 / math.factorial(n))


@METHODS
def test_an_approximation_does_not_pass_what_a_permutation_could_give(method):
    one = [0] * 19 + [1]
    test = sw.correlate(x=one, y=one, method=method).test()
    close(test.p_value, 1 / 20)
    assert "raised" in test.method


@METHODS
def test_influences_are_derivatives(method, monkeypatch):
    random = np.random.default_rng(3)
    x = random.integers(0, 4, 30)
    y = x + random.integers(0, 5, 30)
    steps = 1 + 1e-20j * np.eye(30)  # a complex step differentiates without cancellation
    expected = [by_definition(method, x, y, weights).imag / 1e-20 for weights in steps]
    found = sw.correlate(x=x, y=y, method=method)._pair.association
    interpreted, compiled = at_both_speeds(monkeypatch, found.squared_influence)
    close(interpreted, np.square(expected).sum(), 1e-12)
    assert interpreted == compiled


MARGINS = {
    "continuous": lambda values: values,
    "five points": lambda values: np.digitize(values, [-1.2, -0.4, 0.4, 1.2]),
    "binary": lambda values: values > 0.5,
}


@pytest.mark.parametrize(
    ("method", "margin", "n", "rho"),
    [
        ("pearson", "continuous", 10, 0.8),
        *itertools.product(["spearman", "kendall"], ["continuous"], [10, 60], [0, 0.8]),
        *itertools.product(["spearman", "kendall"], ["five points", "binary"], [60], [0.2, 0.8]),
    ],
)
def test_intervals_cover(method, margin, n, rho):
    assert 0.93 <= coverage(method, margin, n, rho) <= 0.98


def coverage(method, margin, n, rho):
    model = sw.BivariateNormal(mean_x=0, mean_y=0, sd_x=1, sd_y=1, rho=rho)
    x, y = MARGINS[margin](model.sample(1500 * n).to_numpy().T)
    truth = sw.correlate(x=x, y=y, method=method).estimate
    samples = zip(x.reshape(-1, n), y.reshape(-1, n), strict=True)
    covered = [truth in sw.correlate(x=a, y=b, method=method).interval() for a, b in samples]
    return np.mean(covered)


@METHODS
@pytest.mark.parametrize(("margin", "n"), [("continuous", 8), ("binary", 20)])
def test_intervals_cover_where_perfect_order_is_common(method, margin, n):
    assert coverage(method, margin, n, 0.9) >= 0.93


def test_intervals_name_their_method():
    spearman = sw.correlate(x=X, y=Y, method="spearman")
    margin = stats.norm.isf(0.025) * math.sqrt((1 + spearman.estimate**2 / 2) / 4)
    close([*spearman.interval()], np.tanh(math.atanh(spearman.estimate) + np.r_[-margin, margin]))
    assert "Bonett and Wright" in spearman.interval().method
    assert "Fieller" in sw.correlate(x=X, y=Y, method="kendall").interval().method
    assert "ties" in sw.correlate(x=X > 4, y=Y > 6, method="kendall").interval().method


@METHODS
def test_refusals(method):
    found = sw.correlate(sw.example("cars"), x="speed", y="dist", method=method)
    with refused("n = 50 is past the limit of 16"):
        found.test(method="exact")
    with refused("'exact' or 'asymptotic'"):
        found.test(method="t")
    with refused("alternative must be"):
        sw.correlate(x=X, y=Y, method=method).test(alternative="both")


@pytest.mark.parametrize(("n", "rate", "rho"), [(20, 0.1, 0.5), (20, 0.15, 0.3), (100, 0.05, 0.3)])
@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_rare_binary_columns_get_an_interval_that_covers_or_none(n, rate, rho, method):
    random, hits = np.random.default_rng(6), []
    for _ in range(500):
        x = random.random(n) < rate
        y = np.where(random.random(n) < rho, x, random.random(n) < rate)
        if x.any() and y.any():
            found = sw.correlate(x=x, y=y, method=method)
            if math.isnan(found.interval().low):
                reason, columns = str(found), {"x": x, "y": y}
            else:
                hits.append(rho in found.interval())
    assert np.mean(hits) >= 0.9
    assert "none: each column is mostly one value" in reason
    assert sw.correlation_matrix(columns, method=method)["conf_low"][0] is None
