import datetime as dt
import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slopewise as sw
from tests.support import close, exact_fit, refused

random = np.random.default_rng(8)
X = np.sort(random.uniform(1, 50, 60))
ROWS = pl.DataFrame(
    {
        "x": X,
        "t": 1_750_000_000_000_000_000 + (1e6 * X).astype(int),
        "day": [dt.date(2024, 1, 1) + dt.timedelta(int(x)) for x in X],
        "g": list("abc") * 20,
        "w": random.random(60).round(1),
        "y": [None if i % 17 == 5 else 9 + x + random.normal() for i, x in enumerate(X)],
    }
)
MODELS = [
    {"y": "y", "x": "t"},
    {"y": "y", "x": "day", "degree": 3},
    {"y": "y", "x": "x", "degree": 2, "intercept": False},
    {"y": "y", "x": "x", "weights": sw.inverse_x(power=2)},
    {"y": "y"},
    {"formula": "log(y) ~ sqrt(x) * C(g, reference='b')", "weights": "w"},
]


@given(st.sampled_from(MODELS), st.lists(st.integers(15, 60), min_size=1, max_size=3))
def test_it_is_the_fit_of_all_the_rows(model, cuts):
    first, *rest = (ROWS[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), 60]))
    fit, whole = sw.fit(first, **model), sw.fit(ROWS, **model)
    for rows in rest:
        fit = fit.update(rows)
    assert (fit.n, fit.n_dropped, fit.terms) == (whole.n, whole.n_dropped, whole.terms)
    close(fit.coefficients()[:, 1:3], whole.coefficients()[:, 1:3], 1e-14)
    close([fit.sse, fit.aic], [whole.sse, whole.aic], 1e-14)
    at = ROWS[[1, 58]]
    assert fit.mean_response(at)["extrapolated"].equals(whole.mean_response(at)["extrapolated"])


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("noise", [1e-10, 1e-15])
def test_a_nearly_perfect_fit_keeps_the_digits_of_its_sse(intercept, noise):
    y, w = 3 * X + 7 * intercept + noise * np.sin(X), 1 + np.arange(60.0)
    rows = pl.DataFrame({"x": X, "y": y, "w": w})
    fit = sw.fit(rows[:20], y="y", x="x", weights="w", intercept=intercept)
    columns = [np.ones(60), X] if intercept else [X]
    close(fit.update(rows[20:40]).update(rows[40:]).sse, exact_fit(columns, y, w)[2], 1e-12)


def test_a_perfect_fit_stays_perfect():
    assert sw.fit(x=[1, 2, 4], y=[3, 5, 9]).update({"x": [7, 11], "y": [15, 23]}).sse == 0


def test_the_old_rows_are_not_read_and_the_old_fit_is_unchanged(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    ROWS[:30].write_csv(old)
    ROWS[30:].rename(str.upper).reverse().write_csv(new)
    fit = sw.fit(old, "y ~ x + g")
    before = fit.coefficients()
    old.unlink()
    updated = fit.update(new)
    close(updated.vcov, sw.fit(ROWS, "y ~ x + g").vcov, 1e-14)
    assert fit.coefficients().equals(before)
    with refused("updated without them"):
        updated.check()
    with refused("is the data itself"):
        updated.save(new)


def test_summary_figures_take_further_rows():
    fit = sw.fit_summary(n=3, sum_x=6, sum_y=13, sum_xx=14, sum_yy=69, sum_xy=31)
    expected = sw.fit(x=[1, 2, 3, 5], y=[2, 4, 7, 8])
    close(fit.update({"x": [5], "y": [8]}).vcov, expected.vcov, 1e-15)


@pytest.mark.parametrize(
    ("model", "change", "message"),
    [
        ({"formula": "y ~ x + g"}, {"g": pl.lit("d")}, "no level 'd'.*fit all the rows together"),
        ({"formula": "y ~ x + g"}, {"g": 1}, "no level 1"),
        ({"formula": "y ~ center(x)"}, {}, r"center\(\) or scale"),
        ({"formula": "scale(y) ~ x"}, {}, r"center\(\) or scale"),
        ({"y": "y", "x": "x", "std_errors": "hc3"}, {}, "std_errors='hc3' cannot be updated"),
        ({"y": "y", "x": "day"}, {"day": 3}, "numbers in the new rows, and dates in the fit"),
        ({"y": "y", "x": "x"}, {"x": 1e200}, "limits of magnitude"),
        ({"formula": "y ~ log(x)"}, {"x": 0}, "undefined or infinite in row 0"),
        ({"y": "y", "x": "x", "weights": np.ones(60)}, {}, "no column 'weights'"),
    ],
)
def test_what_cannot_be_done_exactly_is_refused(model, change, message):
    with refused(message):
        sw.fit(ROWS, **model).update(ROWS.with_columns(**change))
