import math
import pickle
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import slopewise as sw
from tests.support import W, X, Y, case_values, close, exact_fit, oracle, refused

REFUSALS = {
    "B01": r"'x' is constant \(all 7 rows equal 0.1\)",
    "B03": "'x' is constant .* and so is 'y'",
    "B06": "'x' is constant",
    "B08": "n = 2 leaves no residual degrees of freedom: at least 3 complete pairs",
    "B28": "'x' has an infinite value in row 0",
    "B37": r"(?=.*'x')(?=.*\?)(?=.*row 4).*not a number",
    "S12": "n = 1 .* at least 3 complete pairs",
    "S14": "'x' has 7 values and 'y' has 6",
}


@pytest.mark.parametrize("case", oracle("arrays"), ids=lambda case: case["id"])
def test_inputs_that_other_tools_get_wrong(case):
    values = {axis: case_values(case, axis) for axis in "xy"}
    if "refuse" in case["expect"] or case.get("may_refuse"):
        with refused(REFUSALS.get(case["id"], "limits of magnitude, 1e-120 to 1e\\+120")):
            sw.fit(**values)
        return
    fit = sw.fit(**values)
    test = fit.slope.test()
    found = {
        "n": fit.n,
        "slope": fit.slope.estimate,
        "intercept": fit.intercept.estimate,
        "se_slope": fit.slope.std_error,
        "se_intercept": fit.intercept.std_error,
        "t_slope": test.statistic,
        "p_slope": test.p_value,
        "r": fit.r,
        "r_squared": fit.r_squared,
    }
    for name in found.keys() & case["expect"].keys():
        close(found[name], float(case["expect"][name]), 1e-8 if name == "p_slope" else 1e-10)
    assert max(map(len, str(fit).splitlines())) <= 80


def test_trees(trees):
    close(
        trees.coefficients().row(1)[1:],
        [0.1846321, 0.009015995, 20.47829, 8.644e-19, 0.1661924, 0.2030719],
        1e-4,
    )
    close(list(trees.intercept.interval()), [7.0466415, 8.3090724], 1e-7)
    close([trees.ssr, trees.sse, trees.f_test().statistic], [276.328, 19.10893, 419.3603], 2e-6)
    close([trees.r_squared, trees.r], [0.9353199, 0.9671194], 1e-7)


seeds = st.integers(0, 2**32 - 1)


@given(
    seed=seeds,
    n=st.integers(6, 30),
    predictors=st.integers(0, 3),
    offset=st.sampled_from([0, 1e3, -1e9]),
    scale=st.sampled_from([1e-60, 1, 1e60]),
    noise=st.sampled_from([1, 1e-6, 1e-13]),
    weighted=st.booleans(),
    intercept=st.booleans(),
)
def test_equals_exact_arithmetic(seed, n, predictors, offset, scale, noise, weighted, intercept):
    assume(predictors or intercept)
    random = np.random.default_rng(seed)
    x = (random.normal(size=(predictors, n)) + offset * intercept) * scale
    y = x.sum(axis=0) / scale + noise * random.normal(size=n)
    weights = np.exp(random.normal(0, 4, n)) if weighted else None
    fit = sw.fit(
        x={f"x{j}": row for j, row in enumerate(x)}, y=y, weights=weights, intercept=intercept
    )
    coefficients, inverse, sse = exact_fit([[1] * n] * intercept + list(x), y, weights)
    table = fit.coefficients()
    close(table["estimate"], coefficients, 1e-13)
    close(table["std_error"] ** 2, np.diagonal(inverse) * sse / fit.df_error, 1e-13)


@given(seed=seeds, power=st.integers(-40, 40), shift=st.integers(-(10**12), 10**12))
def test_shifting_scaling_and_reordering(seed, power, shift):
    random = np.random.default_rng(seed)
    x, y = random.integers(-1000, 1000, (2, 12)).astype(float)
    order = random.permutation(12)
    before, after = sw.fit(x=x, y=y), sw.fit(x=x[order] + shift, y=y[order] * 2.0**power)
    close(after.slope.estimate, before.slope.estimate * 2.0**power, 1e-15)
    close(after.slope.test().statistic, before.slope.test().statistic, 1e-15)
    close(after.residuals(), before.residuals()[order] * 2.0**power, 1e-14)


def test_a_quartic_in_an_hour_of_timestamps():
    random = np.random.default_rng(1)
    x, y = 1_750_000_000 + random.integers(0, 3600, 40), random.normal(size=40)
    fit = sw.fit(x=x, y=y, degree=4)
    coefficients, _, sse = exact_fit([[int(v) ** k for v in x] for k in range(5)], y)
    close(fit.coefficients()["estimate"], coefficients, 1e-14)
    close(fit.sse, sse, 1e-14)
    close(fit.mean_response(x)["estimate"], fit.fitted(), 1e-14)


def test_unsigned_integers_beyond_a_double():
    x = np.uint64(2**64 - 100) + X.astype(np.uint64)
    close(sw.fit(x=x, y=Y).slope.estimate, sw.fit(x=X, y=Y).slope.estimate, 1e-14)


def test_a_perfect_fit_within_rounding_keeps_its_exact_figures():
    y = 100 + 0.1 * X
    fit = sw.fit(x=X, y=y)
    close(fit.sse, exact_fit([[1] * 7, X], y)[2], 1e-13)
    assert "perfect fit to within rounding" in str(fit)


def test_constant_and_perfect_responses_are_said_in_words():
    assert "y is constant" in str(sw.fit(x=X, y=[0.7] * 7))
    assert "perfect fit: every residual is 0" in str(sw.fit(x=X, y=3 * X))
    assert sw.fit(x=X, y=X**2, degree=3).coefficients()["estimate"].to_list() == [0, 0, 1, 0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_collinear_columns_are_named(dtype):
    a = Y.astype(dtype)
    with refused("'c' is collinear with 'a':"):
        sw.fit({"a": a, "b": X, "c": dtype(0.1) * a + 50, "y": W}, y="y", x=["a", "b", "c"])


def test_a_degree_needs_enough_distinct_values():
    with refused("too few well-separated values for degree 2. Use degree=1"):
        sw.fit(x=[1, 1, 2, 2, 2], y=Y[:5], degree=2)


def test_weights():
    close(sw.fit(x=X, y=Y, weights=W).slope.estimate, 0.703333, 1e-6)
    fit = sw.fit(x=X, y=Y, weights=[1, 1, 1, 1, 0, 0, 0])
    assert (fit.n, fit.n_dropped, fit.df_error) == (4, 3, 2)
    close([fit.slope.std_error, fit.slope.test().p_value], [0.206427, 0.096806], 1e-5)
    with refused("negative weight -1 in row 2"):
        sw.fit(x=X, y=Y, weights=[1, 1, -1, 1, 1, 1, 1])
    with refused("weights has 3 values and the data has 7 rows"):
        sw.fit({"x": X, "y": Y}, x="x", y="y", weights=[1, 2, 3])


def test_weights_that_differ_by_thirty_orders():
    x, weights = np.append(1e9, X), np.append(1e-30, W)
    y = np.append(-1e9, Y)
    close(sw.fit(x=x, y=y, weights=weights).sse, exact_fit([[1] * 8, x], y, weights)[2], 1e-14)


@pytest.fixture(scope="module")
def large():
    random = np.random.default_rng(2)
    x = random.integers(0, 10**6, 700_000) + 10**15
    return x, (x - 10**15) * 3 + random.integers(-1000, 1000, len(x))


@pytest.mark.parametrize("suffix", [None, "csv", "parquet"])
def test_many_batches_are_exact(large, suffix, tmp_path):
    x, y = large
    data = pl.DataFrame({"x": x, "y": y})
    if suffix:
        getattr(data, f"write_{suffix}")(data := tmp_path / f"large.{suffix}")
    u, n = x - 10**15, len(x)
    ss_x, scp = (int(u @ v) - Fraction(int(u.sum()) * int(v.sum()), n) for v in (u, y))
    close(sw.fit(data, x="x", y="y").slope.estimate, scp / ss_x, 3e-16)


def test_small_data_is_copied_and_large_data_is_watched(large):
    x = X.copy()
    fit = sw.fit(x=x, y=Y)
    x[0] = 99
    close(fit.residuals(), sw.fit(x=X, y=Y).residuals(), 0)
    y = large[1].copy()
    fit = sw.fit(x=large[0], y=y)
    assert math.isclose(fit.residuals() @ fit.residuals(), fit.sse)
    y[500_000] += 1
    with refused("data has changed"):
        fit.residuals()


def test_a_fit_is_frozen_and_can_be_pickled(trees):
    with pytest.raises(AttributeError):
        trees.sse = 0
    assert str(pickle.loads(pickle.dumps(trees))) == str(trees)
