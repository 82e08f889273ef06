import math

import numpy as np
import polars as pl
import pytest
from scipy import stats

import slopewise as sw
from slopewise.sources import batch
from tests.support import W, X, Y, book, close, exact_fit, oracle, refused

R = oracle("diagnostics")


@pytest.fixture(params=R["fits"])
def r(request):
    return R["fits"][request.param]


def fitted(r, **options):
    data = R["long"] if r["data"] == "long" else sw.example(r["data"])
    return sw.fit(data, **{name: r[name] for name in ("y", "x", "weights", "intercept")}, **options)


def outcome(test):
    return [test.statistic, test.p_value]


def test_each_row(r):
    close(fitted(r).diagnostics()[:, 4 : 4 + len(r["rows"][0])], r["rows"])


def test_robust_errors(r):
    close(fitted(r, std_errors="hc3").vcov, r["hc3"])
    close(fitted(r, std_errors="hc3").f_test().statistic, r["wald"])
    lags = int(4 * (fitted(r).n / 100) ** (2 / 9))
    close(
        fitted(r, std_errors="hac", lags=lags).coefficients()["std_error"] ** 2,
        np.diagonal(r["hac"]),
    )


def test_named_tests(r):
    fit = fitted(r)
    close(outcome(fit.breusch_pagan()), r["koenker"])
    close(outcome(fit.breusch_pagan(studentized=False)), r["original"])
    close(outcome(fit.normality_test()), r["normal"])
    close(outcome(fit.outlier_test()), r["outlier"])
    if r["quadratic"]:
        close(fit.curvature_test().statistic, r["quadratic"])
        close(fit.lack_of_fit().statistic, r["lack_of_fit"])


def test_durbin_watson(r):
    tests = [fitted(r).durbin_watson(alternative=a) for a in ("greater", "two-sided", "less")]
    close(tests[0].statistic, r["dw"][0])
    close([test.p_value for test in tests], r["dw"][1:], 1e-6)
    close(tests[0].critical_value(alpha=tests[0].p_value), tests[0].statistic)


def test_box_cox(r):
    if not r["intercept"]:
        with refused("needs a model with an intercept"):
            fitted(r).box_cox()
        return
    power = fitted(r).box_cox()
    close(power.estimate, r["power"], atol=1e-6)
    if r["profile"]:
        close(power.profile([-1, 0, 0.5, 2]), r["profile"])
    drop = power.profile(power.estimate) - power.profile(list(power.interval()))
    assert power.suggested in power.interval()
    close(drop, [stats.chi2.ppf(0.95, 1) / 2] * 2)


def test_textbook(reference):
    examples, folder = book(reference), reference / "kutner"
    toluca = sw.fit(folder / "toluca.csv", y="work_hours", x="lot_size")
    computed = examples["toluca_brown_forsythe"]["computed"]
    close(outcome(toluca.brown_forsythe()), [computed["t"], computed["p"]])
    computed = examples["toluca_breusch_pagan"]["computed"]
    close(
        outcome(toluca.breusch_pagan(studentized=False)), [computed["chi_squared"], computed["p"]]
    )
    close(toluca.breusch_pagan().p_value, computed["studentized_p"])
    for name in ("bank_lack_of_fit", "plutonium_lack_of_fit", "plutonium_square_roots"):
        inputs, computed = examples[name]["inputs"], examples[name]["computed"]
        data = pl.read_csv(folder / examples[name]["data"]).head(23)
        fit = sw.fit(data, f"{inputs['y']} ~ {inputs['x']}")
        test = fit.lack_of_fit()
        found = [*outcome(test), test.sse_full, test.df_numerator, test.df, fit.sse, fit.ssr]
        keys = ("f", "p", "sspe", "df_lack_of_fit", "df_pure_error", "sse", "ssr")
        close(found, [computed[key] for key in keys])
    close(fit.breusch_pagan(studentized=False).statistic, computed["breusch_pagan"])


def test_filips_leverages(reference):
    fit = sw.fit(reference / "nist" / "Filip.csv", y="y", x="x", degree=10)
    leverage = fit.diagnostics()["leverage"]
    assert 0 < leverage.min() < leverage.max() < 1
    close(leverage.sum(), 11, 1e-13)


def test_weighted_leverage_and_rows_that_were_dropped():
    table = sw.fit(x=[None, *X], y=[1, *Y], weights=[1, *W]).diagnostics()
    close(table.select("row", "leverage", "cooks_distance").row(0), [1, 0.619339, 1.761295], 1e-6)


def test_leverage_one_is_undefined():
    values = {"x": [0.3] * 5 + [1.7], "y": Y[:6]}
    row = sw.fit(**values).diagnostics().row(5, named=True)
    assert (row["leverage"], row["studentized_internal"], row["cooks_distance"]) == (1, None, None)
    assert sw.fit(**values).unusual()["row"][0] == 5
    robust = sw.fit(**values, std_errors="hc3")
    assert math.isnan(robust.slope.std_error)
    assert "because a row has leverage 1" in " ".join(str(robust).split())


def test_leverage_near_one_keeps_its_digits():
    x, y = np.append(X, 1e8), np.append(Y, 1.0)
    without, whole = (exact_fit([[1] * n, x[:n]], y[:n])[2] for n in (7, 8))
    deleted = sw.fit(x=x, y=y).diagnostics()["studentized_deleted"][7]
    close(deleted**2, (whole - without) / (without / 5), 1e-13)


def test_batches_change_nothing(monkeypatch):
    random = np.random.default_rng(6)
    x = random.normal(size=20_000)
    y = x + np.convolve(random.standard_t(4, 20_001), [1, 0.4], "valid") * np.exp(x / 4)
    x[random.integers(0, 20_000, 500)] = np.nan
    x[4096:8191] = np.nan  # leaves one batch with fewer rows than there are lags

    def results():
        fit = sw.fit(x=x, y=y, std_errors="hac")
        return fit.vcov, fit.check().select("statistic", "p_value"), fit.unusual().drop("reason")

    whole = results()
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    for in_parts, expected in zip(results(), whole, strict=True):
        close(in_parts, expected, 1e-11)


def test_what_assumes_constant_variance_refuses_robust_errors():
    fit = sw.fit(x=X, y=Y, std_errors="hc3")
    assert fit.anova()["statistic"].null_count() == 3
    for ask in (lambda: fit.predict(1), fit.sigma_interval, lambda: sw.compare(sw.fit(y=Y), fit)):
        with refused("assumes independent errors of constant variance"):
            ask()


def test_curvature_uses_the_fits_standard_errors():
    line, curve = (sw.fit(x=X, y=Y, degree=degree, std_errors="hc3") for degree in (1, 2))
    close(line.curvature_test().p_value, curve["x^2"].test().p_value)


def test_brown_forsythe_needs_rows_on_both_sides():
    with refused("at least 3 rows on each side"):
        sw.fit(x=X[:4], y=Y[:4]).brown_forsythe()


def test_compare(trees):
    curve = sw.fit(sw.example("trees"), "Girth ~ I(Volume**2) + I(2 * Volume + 1)")
    test = sw.compare(trees, curve)
    close(test.statistic, R["fits"]["trees"]["quadratic"])
    close(
        [test.sse_reduced, test.sse_full, test.df_numerator, test.df], [trees.sse, curve.sse, 1, 28]
    )


@pytest.mark.parametrize(
    ("reduced", "full", "message"),
    [
        ({"y": Y}, {"y": Y, "x": [*X[:6], None]}, "different rows"),
        ({"y": Y}, {"y": np.log(Y), "x": X}, "differ in their response"),
        ({"y": Y}, {"y": Y, "x": X, "weights": W}, "different weights"),
        ({"y": Y, "x": W}, {"y": Y, "x": X, "degree": 2}, "not nested"),
        ({"y": Y, "x": X}, {"y": Y}, "must have fewer"),
    ],
)
def test_models_that_cannot_be_compared(reduced, full, message):
    with refused(message):
        sw.compare(sw.fit(**reduced), sw.fit(**full))


def test_a_forecast_x_widens_the_interval_to_its_level():
    random, x = np.random.default_rng(7), np.arange(20.0)
    hits = 0
    for noise in random.normal(size=(1000, 22)):
        row = sw.fit(x=x, y=2 * x + noise[:20]).predict(10, at_std_error=0.5, level=0.8)
        hits += row["conf_low"][0] < 2 * (10 + 0.5 * noise[20]) + noise[21] < row["conf_high"][0]
    close(hits / 1000, 0.8, atol=0.04)


@pytest.mark.parametrize(("y", "is_influential"), [(7.2, False), (6.95, True)])
def test_a_row_is_influential_from_a_cooks_distance_of_one_half(y, is_influential):
    import statsmodels.api as sm

    x, ys = np.arange(1.0, 9), np.array([1.4, 1.5, 3.5, 3.6, 5.5, 5.4, 7.1, y])
    distance = sm.OLS(ys, sm.add_constant(x)).fit().get_influence().cooks_distance[0][-1]
    assert 0.5 < distance < 1 if is_influential else 0.25 < distance < 0.5
    reasons = sw.fit(x=x, y=ys).unusual().filter(row=7)["reason"].to_list()
    assert any("influential" in reason for reason in reasons) == is_influential
