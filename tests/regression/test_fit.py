import inspect
import math
import re

import numpy as np
import pytest
from scipy import stats

import slopewise as sw
from tests.support import W, X, Y, close, exact_fit, refused


def test_the_modified_anova_table():
    table = sw.fit(x=X, y=Y).anova(uncorrected=True)
    assert table["source"].to_list()[2:] == ["total", "correction for mean", "total, uncorrected"]
    assert table["df"].to_list() == [1, 5, 6, 1, 7]
    close(table["ss"][2:], [7 * Y.var(), 7 * Y.mean() ** 2, Y @ Y])
    assert table["statistic"].null_count() == 4


def test_sums():
    sums = sw.fit(x=X, y=Y).sums
    close([sums.sd_x**2, sums.covariance, sums.sd_y**2], np.cov(X, Y)[np.triu_indices(2)])
    close(sums.standardized_slope, np.corrcoef(X, Y)[0, 1])
    close(sw.fit(x=X, y=Y, weights=W).sums.covariance, np.cov(X, Y, aweights=W)[0, 1])


def test_expected_mean_squares():
    close(sw.fit(x=X, y=Y).expected_mean_squares(slope=2, sigma=3), [9 + 4 * 7 * X.var(), 9])
    plane = sw.fit(x={"a": X, "b": W}, y=Y)
    expected = plane.expected_mean_squares(slope={"b": 1, "a": 2}, sigma=3)
    close(expected.msr, 9 + 7 * (2 * X + W).var() / 2)


def test_one_sided_tests_and_bounds():
    slope = sw.fit(x=X, y=-Y).slope
    close(slope.test(alternative="greater").p_value, 0.998815, 1e-6)
    bound = slope.interval(alternative="less")
    assert bound.low == -math.inf
    test = slope.test(bound.high, alternative="less")
    close([test.p_value, test.statistic], [0.05, test.critical_value()])


def test_predictions():
    columns = ["estimate", "conf_low", "conf_high"]
    close(sw.fit(x=X, y=Y).predict(4).select(columns), [[4.83125, 1.774738, 7.887762]], 1e-6)
    weighted = sw.fit(x=X, y=Y, weights=W)
    close(weighted.predict(2, weights=100).select(columns[1:]), [[2.215586, 4.464286]], 1e-6)
    with refused("depends on its weight"):
        weighted.predict(2)


def test_a_rule_gives_the_weight_of_a_new_point():
    by_rule = sw.fit(x=X, y=Y, weights=sw.inverse_x(power=2)).predict(4)
    close(by_rule, sw.fit(x=X, y=Y, weights=X**-2).predict(4, weights=1 / 16))
    with refused("no positive, finite weight to x = 0 in row 0"):
        sw.fit(x=X - 1, y=Y, weights=sw.inverse_x())


def test_each_row_says_whether_it_extrapolates():
    table = sw.fit(x=X, y=Y, degree=2).predict([0.99, 1, None, 9, 9.01])
    assert table["extrapolated"].to_list() == [True, False, None, False, True]
    assert not sw.fit(x=X, y=Y).band()["extrapolated"].any()


def test_a_predictor_named_like_a_result():
    table = sw.fit({"estimate": X, "y": Y}, y="y", x="estimate").mean_response(4)
    assert table.columns[:2] == ["estimate_", "estimate"]


def test_intervals_cover_at_their_level():
    random, runs = np.random.default_rng(3), 1500
    hits = np.zeros(5)
    for noise in random.normal(0, 2, (runs, 8)):
        fit = sw.fit(x=X, y=1 + 3 * X + noise[:7])
        new, band = fit.predict(12, level=0.8), fit.band([-1e6, *range(-9, 20), 1e6], level=0.8)
        hits += [
            3 in fit.slope.interval(level=0.8),
            1 in fit.intercept.interval(level=0.8, alternative="greater"),
            2 in fit.sigma_interval(level=0.8),
            new["conf_low"][0] < 37 + noise[7] < new["conf_high"][0],
            (
                np.abs(band["estimate"].to_numpy() - 1 - 3 * band["x"].to_numpy())
                < (band["conf_high"] - band["estimate"]).to_numpy()
            ).all(),
        ]
    close(hits / runs, [0.8] * 5, atol=3.5 * math.sqrt(0.16 / runs))


def test_a_joint_test_is_the_general_linear_test():
    fit = sw.fit(x=X, y=Y)
    test = fit.test({"x": 1, "Intercept": 0.5})
    reduced = ((Y - 0.5 - X) ** 2).sum()
    statistic = (reduced - fit.sse) / 2 / fit.mse
    close([test.sse_reduced, test.statistic], [reduced, statistic])
    close(test.p_value, stats.f.sf(statistic, 2, 5))
    close(fit.test([[1, 1], [1, -1]], [1.5, -0.5]).statistic, statistic)


def test_a_joint_test_of_nearly_parallel_contrasts():
    x = 1_750_000_000 + X * 400
    fit = sw.fit(x=x, y=Y, degree=3)
    close(fit.test({"x": 0, "x^2": 0, "x^3": 0}).statistic, fit.f_test().statistic, 1e-12)
    reduced = exact_fit([[int(v) ** k for v in x] for k in (1, 3)], Y)[2]
    close(fit.test({"Intercept": 0, "x^2": 0}).sse_reduced, reduced, 1e-12)


@pytest.mark.parametrize(
    "figures",
    [
        {
            "mean_x": X.mean(),
            "mean_y": Y.mean(),
            "ss_x": 7 * X.var(),
            "ss_y": 7 * Y.var(),
            "scp_xy": 6 * np.cov(X, Y)[0, 1],
        },
        {
            "mean_x": X.mean(),
            "mean_y": Y.mean(),
            "sd_x": X.std(ddof=1),
            "sd_y": Y.std(ddof=1),
            "r": np.corrcoef(X, Y)[0, 1],
        },
        {"sum_x": X.sum(), "sum_y": Y.sum(), "sum_xx": X @ X, "sum_yy": Y @ Y, "sum_xy": X @ Y},
    ],
)
def test_summary_figures_give_the_same_fit(figures):
    fit, rows = sw.fit_summary(n=7, **figures), sw.fit(x=X, y=Y)
    close(fit.coefficients().drop("term"), rows.coefficients().drop("term"))
    close(fit.predict(4).drop("extrapolated"), rows.predict(4).drop("extrapolated"))
    assert fit.predict(4)["extrapolated"][0] is None
    assert "need the rows" in str(fit)
    with refused("from summary figures"):
        fit.residuals()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scp_xy": 11}, "impossible: scp_xy² exceeds"),
        ({"ss_y": -1}, "ss_y is negative"),
        ({"ss_x": 0}, "x is constant"),
        ({"n": 2}, "at least 3"),
        ({"n": 7.5}, "whole number"),
        ({"r": 0.5}, "exactly one whole set"),
        ({"mean_x": math.nan}, "finite"),
    ],
)
def test_impossible_summary_figures(change, message):
    with refused(message):
        sw.fit_summary(
            **{"n": 7, "mean_x": 0, "mean_y": 0, "ss_x": 10, "ss_y": 10, "scp_xy": 5} | change
        )


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: sw.fit(x=X, y=Y, degree=2).slope, "for a straight line"),
        (lambda: sw.fit(y=Y).r, "needs a predictor"),
        (lambda: sw.fit(x=X, y=Y, intercept=False).intercept, "through the origin"),
        (lambda: sw.fit(x=X, y=Y)["z"], "The terms are 'Intercept' and 'x'"),
        (lambda: sw.fit(x=X, y=Y).coefficients(level=95), "For 95%, give 0.95"),
        (lambda: sw.fit(x=X, y=Y).slope.test(alternative="both"), "'less' or 'greater'"),
        (lambda: sw.fit(x=X, y=Y).mean_response(1, simultaneous="scheffe"), "working-hotelling"),
        (lambda: sw.fit(x=X, y=Y).test([[0, 1], [0, 2]]), "not independent"),
        (lambda: sw.fit(x=X, y=Y).test([1, 2, 3]), "a column for each of"),
        (lambda: sw.fit(x=X, y=Y, degree=3).predict(1e200), "limit of magnitude"),
        (lambda: sw.fit(x="a", y="b"), "no data was given"),
    ],
)
def test_questions_without_an_answer(ask, message):
    with refused(message):
        ask()


def test_a_fit_can_be_asked_what_it_has():
    fit = sw.fit(sw.example("trees"), y="Volume", x=["Girth", "Height"], intercept=False)
    assert not any(hasattr(fit, name) for name in ("slope", "intercept", "r", "sums"))
    assert dict(inspect.getmembers(fit))["n"] == 31
    assert ["Girth" in fit, "girth" in fit, "Intercept" in fit, 0 in fit] == [
        True,
        True,
        False,
        False,
    ]
    with refused(r"fit\['Girth'\]"):
        _ = fit.slope
    with pytest.raises(TypeError, match="not iterable"):
        iter(fit)


def test_a_term_given_two_values_is_refused(trees):
    with refused("'Volume' and 'volume' are the same term"):
        trees.test({"Volume": 0.19, "volume": 5})


def test_the_variance_from_a_forecast_x_has_that_of_the_slope():
    """The variance of a product of independent variables is (b² + s²{b})·s²{x} + x²·s²{b}."""
    fit = sw.fit(x=X, y=[2.0, 5, 1, 6, 2, 7, 4])
    plain, wide = (fit.predict(4, at_std_error=error)["std_error"][0] for error in (None, 3))
    close(wide**2 - plain**2, 9 * (fit.slope.estimate**2 + fit.slope.std_error**2))


@pytest.mark.parametrize(
    ("make", "call"),
    [
        (lambda: sw.fit(x=X, y=Y, weights=W), "sw.fit(x=x, y=y, weights=weights)"),
        (
            lambda: sw.fit({"a": X, "b": Y}, "b ~ a", weights=sw.inverse_x(), intercept=False),
            "sw.fit(data, 'b ~ a', weights=sw.inverse_x(power=1), intercept=False)",
        ),
        (
            lambda: sw.fit(sw.read("example:cars", missing=2), y="2", x=["1"], std_errors="hac"),
            "sw.fit(sw.read('example:cars', missing=('2',)), y='2', x=['1'], std_errors='hac')",
        ),
    ],
)
def test_a_fit_keeps_its_call_and_none_of_the_values_in_it(make, call):
    assert make().call == call


def test_a_new_point_without_a_weight_is_not_called_a_row_to_delete():
    fit = sw.fit(x=X, y=Y, weights=sw.inverse_x())
    with refused("new observation at x = 0. Give its weight with weights="):
        fit.predict(0)
    assert len(fit.predict(0, weights=1)) == len(fit.mean_response(0)) == 1


def test_what_was_read_outlasts_saving_and_updating(tmp_path):
    days = [f"2024-01-0{day}" for day in (1, 2, 3, 5, 6, 8)]
    rows = {"t": [*days, None], "g": [*"baba", None, "a", None], "y": [*Y[:6], None]}
    fit = sw.load(sw.fit(rows, "log(y) ~ t + g").save(tmp_path / "fit.json")).update(rows)
    assert str(fit).splitlines()[3:7] == [
        "Variable  Values                    Missing",
        "y         2.3 to 6.6                      2",
        "t         2024-01-01 to 2024-01-08        2",
        "g         2 levels; reference a           4",
    ]


def test_an_unseen_combination_is_extrapolated_even_without_the_rows(tmp_path):
    fit = sw.fit(sw.example("trees"), y="Height", x=["Girth", "Volume"])
    at = {"Girth": [13, 9, 20], "Volume": [30, 70, 15]}
    for each in fit, sw.load(fit.save(tmp_path / "fit.json")):
        assert each.predict(at)["extrapolated"].to_list() == [False, True, True]


def test_the_response_is_no_predictor():
    with refused("'Girth' is also among the predictors"):
        sw.fit(sw.example("trees"), y="Girth", x=["Volume", "Girth"])


def test_no_table_replaces_the_file_of_its_points(trees, tmp_path):
    (points := tmp_path / "points.csv").write_text("Volume\n20\n")
    with refused("is the data itself"):
        sw.export(trees.predict(points), points)


def test_a_back_transformed_mean_is_called_geometric():
    table = sw.fit(sw.example("cars"), "log(dist) ~ speed").predict(10, m=3, back_transform=True)
    assert "geometric mean of 3" in table.summary().text()


def test_a_row_at_the_mean_has_no_noise_in_the_worked_solution():
    text = str(sw.fit(x=[30, 70, 70, 80, 100], y=[121, 361, 252, 399, 420]).explain())
    assert not re.search(r"\de-[1-3]\d", text)


def test_the_error_of_a_reading_never_tightens_a_limit():
    fit = sw.fit(x=[1, 2, 5, 10, 20], y=[3.0, 3.2, 12, 17, 44], weights=sw.inverse_x())
    one, many = (fit.inverse_predict(1.0, m=m)["conf_low"].item() for m in (1, math.inf))
    assert one <= many < 0
