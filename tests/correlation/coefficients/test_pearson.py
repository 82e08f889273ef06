import math
import pickle

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slopewise as sw
from tests.support import X, Y, book, case_values, close, oracle, refused

R = oracle("correlations")
METHODS = ("pearson", "spearman", "kendall")


@pytest.mark.parametrize("name", R["pairs"])
def test_agrees_with_cor_test(name):
    case = R["pairs"][name]
    found = sw.correlate(x=case["x"], y=case["y"], method=case["method"])
    close(found.estimate, case["estimate"], 1e-13)
    if found.method != "kendall":
        close(found.covariance, case["covariance"], 1e-13)
    for side, expected in case["tests"].items():
        test = found.test(alternative=side)
        close(test.p_value, expected["p"], 1e-10)
        assert ("exact" in test.method) == case["exact"]
        if found.method != "spearman" and not case["exact"]:
            close(test.statistic, expected["statistic"], 1e-12)
        if found.method == "pearson":
            close([*found.interval(level=0.9, alternative=side)], expected["interval"], 1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", oracle("arrays"), ids=lambda case: case["id"])
def test_inputs_that_other_tools_get_wrong(case, method):
    expect, given = case["expect"], {axis: case_values(case, axis) for axis in "xy"}
    if "constant" in expect.get("refuse", ""):
        expect = {"n": len(case["x"]), "r": "nan", method: "nan"}
    if "refuse" in expect or (case.get("may_refuse") and method == "pearson"):
        with refused("3 complete pairs|infinite value in row 0|7 values|magnitude|not a number"):
            sw.correlate(**given, method=method)
        return
    found = sw.correlate(**given, method=method)
    assert found.n == expect["n"] == len(case["x"]) - found.n_dropped
    close(found.estimate, float(expect["r" if method == "pearson" else method]), 1e-13)
    if (p_value := expect.get("p_slope" if method == "pearson" else f"{method}_p")) is not None:
        close(found.test().p_value, float(p_value), 1e-10)
    assert ("constant" in repr(found)) == math.isnan(found.estimate)
    assert str(found.explain())
    if math.isnan(found.estimate):
        assert np.isnan([*found.interval(), found.test().p_value, found.test(0.3).p_value]).all()
    else:
        low, high = found.interval()
        assert -1 <= low <= found.estimate <= high <= 1 and low < high


@pytest.mark.parametrize("noise", [1, 1e-4, 1e-8, 1e-12, 0])
@pytest.mark.parametrize("slope", [0.1, -0.1])
def test_t_is_the_slopes_however_near_r_is_to_one(noise, slope):
    y = slope * X + noise * Y
    found, fit = sw.correlate(x=X, y=y), sw.fit(x=X, y=y)
    assert found.estimate == fit.r
    close(found.test().statistic, fit.slope.test().statistic, 1e-14)
    with mpmath.workdps(80):
        a, b = (mpmath.matrix(v.tolist()) - mpmath.fsum(v.tolist()) / 7 for v in (X, y))
        r = mpmath.fdot(a, b) / (mpmath.norm(a) * mpmath.norm(b))
        close(found.test().statistic, r * mpmath.sqrt(5 / (1 - r * r)), 1e-11)
        close(found.test(0.5).statistic, 2 * (mpmath.atanh(r) - mpmath.atanh(0.5)), 1e-11)
    assert found.interval().low < found.interval().high


def test_the_textbooks_interval(reference):
    example = book(reference)["fisher_z_interval"]
    interval = sw.correlation_summary(r=-0.61, n=200).interval()
    close([*interval], [example["computed"]["lower"], example["computed"]["upper"]], 1e-13)


def test_summary_figures_give_what_the_rows_do():
    rows = sw.correlate(x=X, y=Y)
    figures = sw.correlation_summary(r=rows.estimate, n=7)
    close([*figures.interval()], [*rows.interval()], 1e-14)
    close(figures.test().p_value, rows.test().p_value, 1e-13)
    assert "summary figures" in repr(figures) and math.isnan(figures.covariance)


@given(st.floats(-0.99, 0.99), st.integers(4, 500), st.sampled_from(["less", "greater"]))
def test_a_bound_is_the_null_at_which_the_test_turns(r, n, side):
    found = sw.correlation_summary(r=r, n=n)
    bound = found.interval(level=0.9, alternative=side)
    test = found.test(bound.high if side == "less" else bound.low, alternative=side)
    close(test.p_value, 0.1, 1e-9)
    assert test.method == "Fisher's z" and test.distribution == "normal"


def test_two_correlations_compare_as_in_psych():
    a, b = sw.correlation_summary(r=0.62, n=40), sw.correlation_summary(r=0.35, n=75)
    test = sw.compare_correlations(a, b)
    close([test.statistic, test.p_value], [R["difference"]["z"], R["difference"]["p"]], 1e-12)
    close(sw.compare_correlations(b, a, alternative="less").p_value, test.p_value / 2)


def test_three_pairs_rule_nothing_out():
    assert [*sw.correlate(x=[1, 2, 3], y=[2, 4, 6]).interval()] == [-1, 1]


@pytest.mark.parametrize("method", METHODS)
def test_a_file_of_many_batches_gives_what_its_columns_do(method, tmp_path):
    frame = sw.BivariateNormal(mean_x=1e9, mean_y=0, sd_x=1, sd_y=1, rho=0.01).sample(600_000)
    frame[599_000, "x"] = None
    frame.write_parquet(tmp_path / "pairs.parquet")
    streamed = sw.correlate(tmp_path / "pairs.parquet", x="x", y="y", method=method)
    whole = sw.correlate(frame.drop_nulls(), x="x", y="y", method=method)
    close(streamed.estimate, whole.estimate, 1e-15)
    assert (streamed.n, streamed.n_dropped) == (599_999, 1)


@pytest.mark.parametrize("method", METHODS)
def test_results_are_frozen_and_outlive_their_data(method):
    x = X.copy()
    found = sw.correlate(x=x, y=Y, method=method)
    x[:] = 0
    again = pickle.loads(pickle.dumps(found))
    assert repr(again) == repr(sw.correlate(x=X, y=Y, method=method))
    assert pickle.loads(pickle.dumps(found.test())) == again.test()
    with pytest.raises(AttributeError):
        found.estimate = 0


PAIR, THREE = sw.correlate(x=X, y=Y), sw.correlation_summary(r=0.5, n=3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sw.correlate(x=X), "Give both variables"),
        (lambda: sw.correlate(x=np.ones((7, 2)), y=Y), "x must be one column"),
        (lambda: sw.correlate(x=X, y=Y, method="tau"), "'pearson', 'spearman' or 'kendall'"),
        (lambda: sw.correlate(x=[1, 2, None], y=[1, 2, 3]), r"n = 2 \(after dropping 1"),
        (lambda: sw.correlate(x=[], y=[], method="kendall"), "n = 0"),
        (lambda: sw.correlation_summary(r=1.2, n=9), "between -1 and 1"),
        (lambda: sw.correlation_summary(r=0.2, n=2), "at least 3"),
        (lambda: sw.correlation_summary(r=0.2, n=10**400), "past the limit"),
        (lambda: PAIR.test(1), "between -1 and 1"),
        (lambda: PAIR.test(method="exact"), "rank correlation"),
        (lambda: PAIR.test(0.5, method="exact"), "only of null=0"),
        (lambda: PAIR.interval(level=95), "give 0.95"),
        (lambda: THREE.test(0.2), "n = 3 is too few"),
        (lambda: THREE.plot(), "summary figures"),
        (lambda: sw.compare_correlations(PAIR, THREE), "n = 3 is too few"),
        (lambda: sw.compare_correlations(PAIR, 0.3), "not a float"),
        (
            lambda: sw.compare_correlations(PAIR, sw.correlate(x=X, y=Y, method="kendall")),
            "one method for both",
        ),
    ],
)
def test_refusals(call, message):
    with refused(message):
        call()
