import numpy as np
import pytest

import slopewise as sw
from scripts.simulate_checks import ERRORS, autocorrelated, concerns
from slopewise.errors import listed
from tests.support import X, Y, close


def findings(fit, **options):
    """The findings that are concerns, by check."""
    return dict(fit.check(**options).filter("concern").select("check", "finding").rows())


@pytest.fixture
def random():
    return np.random.default_rng(8)


@pytest.mark.parametrize(
    ("pair", "expected"), [(1, []), (2, ["linearity"]), (3, ["outliers"]), (4, ["influence"])]
)
def test_anscombes_quartet(pair, expected):
    assert list(findings(sw.fit(sw.example("anscombe"), y=f"y{pair}", x=f"x{pair}"))) == expected


def test_the_trees_curve(trees):
    row = trees.check().row(0, named=True)
    assert row["concern"]
    assert "degree=2" in row["finding"]
    close([row["statistic"], row["p_value"]], [12.95, 0.0012], 0.02)


@pytest.mark.parametrize(("n", "runs"), [(5, 300), (10, 500), (40, 500), (1000, 200)])
def test_few_false_alarms(n, runs):
    assert np.mean([bool(found) for found in concerns("clean", n, runs)]) <= 0.1


@pytest.mark.parametrize("fault", list(ERRORS)[1:])
def test_clear_faults_are_found(fault):
    assert np.mean([fault in found for found in concerns(fault, 100, 100)]) >= 0.8


@pytest.mark.parametrize(
    "shape", [np.exp, np.sqrt, np.log, np.square, lambda x: np.tanh(3 * x - 6)]
)
@pytest.mark.parametrize("noise", [0, 0.001, 0.03])
def test_a_curve_in_sorted_rows_is_one_cause(shape, noise, random):
    x = np.linspace(0.5, 3.5, 100)
    assert list(findings(sw.fit(x=x, y=shape(x) + noise * random.normal(size=100)))) == [
        "linearity"
    ]


def test_drift_is_not_a_curve(random):
    fit = sw.fit(x=np.arange(300), y=autocorrelated(random.normal(size=300), 0.9))
    assert list(findings(fit)) == ["independence"]


def test_slight_departures_in_large_data_do_not_matter(random):
    x = random.uniform(0, 1, 300_000)
    noise = np.convolve(random.standard_t(30, 300_001), [1, 0.03], "valid")
    table = sw.fit(x=x, y=x + 0.3 * x**2 + (1 + 0.05 * x) * noise).check()
    assert (table["p_value"][:4] < 1e-4).all()
    assert not table["concern"].any()


def test_a_fan_gives_the_robust_interval(random):
    x = random.uniform(1, 10, 200)
    values = {"x": x, "y": x + x * random.normal(size=200)}
    low, high = sw.fit(**values, std_errors="hc3").slope.interval()
    assert f"{low:.4g} to {high:.4g}" in findings(sw.fit(**values))["constant_variance"]
    assert not findings(sw.fit(**values, std_errors="hc3"))
    assert not findings(sw.fit(**values, weights=sw.inverse_x(power=2)))


def test_an_influential_row_gives_the_slope_without_it(random):
    x = np.append(random.uniform(0, 10, 30), 30)
    y = np.append(x[:30] + random.normal(size=30), 5)
    found = findings(sw.fit(x=x, y=y))
    assert "linearity" not in found
    assert f"{sw.fit(x=x[:30], y=y[:30]).slope.estimate:.4g}" in found["influence"]
    assert "theil_sen" in found["outliers"]


def test_independence_is_judged_in_the_order_asked_for(random):
    time = random.permutation(200)
    x, noise = random.normal(size=200), autocorrelated(random.normal(size=200), 0.7)[time]
    fit = sw.fit({"x": x, "y": x + noise, "time": time + 2**62}, y="y", x="x")
    assert "row order" in fit.check()["finding"][3]
    assert not fit.check()["concern"][3]
    assert "order of time" in findings(fit, order_by="time")["independence"]
    in_order = sw.fit(x=x[np.argsort(time)], y=(x + noise)[np.argsort(time)])
    close(fit.durbin_watson(order_by=time).p_value, in_order.durbin_watson().p_value)


@pytest.mark.parametrize("n", [3, 4, 5])
def test_too_few_rows_cannot_reassure(n):
    assert sw.fit(x=X[:n], y=Y[:n]).check()["finding"].str.starts_with("Cannot tell").all()


def test_rounding_error_is_not_diagnosed():
    x = np.arange(100.0)
    fit = sw.fit(x=x, y=100 + 0.1 * x)
    assert fit.check()["finding"].str.contains("perfect").all()
    assert fit.unusual().is_empty()


def test_any_small_fit_can_be_printed(random):
    """Ties, replicates and exact fits of parts make every test degenerate in turn."""
    printed = 0
    for _ in range(600):
        n, predictors = random.integers(2, 12), random.integers(0, 3)
        x, y = (
            random.integers(0, 3, (n, predictors)),
            random.integers(0, 3, n) ** random.choice([1, 9]),
        )
        try:
            fit = sw.fit(
                x={f"x{j}": column for j, column in enumerate(x.T)},
                y=y,
                intercept=random.random() < 0.8,
                std_errors=str(random.choice(["classical", "hc3", "hac"])),
            )
        except sw.SlopewiseError:
            continue
        assert "nan" not in str(fit).split()
        assert len(fit.unusual()) <= len(fit.diagnostics())
        printed += 1
    assert printed > 400


@pytest.mark.parametrize(
    ("n", "faults"),
    [
        (50, dict.fromkeys([5, 17, 24, 30, 41], -999)),
        (50, {3: 9999, 20: 81}),
        (1000, dict.fromkeys(range(7, 1000, 40), -99999)),
    ],
)
def test_outliers_that_hide_each_other(n, faults, random):
    x = np.arange(float(n))
    y = 1 + 2 * x + random.normal(size=n)
    y[list(faults)] = list(faults.values())
    found = findings(sw.fit(x=x, y=y))
    assert list(found) == ["outliers"]
    assert listed(faults, limit=10) in found["outliers"]


def test_bad_values_of_x_that_hide_each_other(random):
    x = np.arange(50.0)
    y = 1 + 2 * x + random.normal(size=50)
    x[[5, 30]] = -999
    found = findings(sw.fit(x=x, y=y))
    assert list(found) == ["influence"]
    assert "rows 5 and 30" in found["influence"]


def rate(make_fit, concern=None, runs=60):
    found = [findings(make_fit()) for _ in range(runs)]
    return np.mean([concern in each if concern else bool(each) for each in found])


def test_a_wide_fan_is_not_a_curve(random):
    def fan():
        x = random.lognormal(size=2000)
        return sw.fit(x=x, y=x * random.normal(1, 0.3, 2000))

    assert rate(fan, "linearity") <= 0.15
    assert rate(fan, "constant_variance", 10) == 1


def test_spread_that_grows_at_both_ends(random):
    x = np.linspace(-5, 5, 300)
    assert (
        "middle and the ends"
        in findings(sw.fit(x=x, y=x + x * random.normal(size=300)))["constant_variance"]
    )


def test_clean_data_of_unusual_design(random):
    pairs = {"subject": np.repeat(range(20), 2), "time": [0, 1] * 20}
    levels = np.array([1.0, 10, 20, 50, 100, 200, 500, 1000])
    designs = [
        lambda: sw.fit(pairs | {"y": random.normal(size=40)}, "y ~ time + C(subject)"),
        lambda: sw.fit(
            x=levels, y=levels * random.normal(2, 0.1, 8), weights=sw.inverse_x(power=2)
        ),
        lambda: sw.fit(x=random.lognormal(0, 2, 30), y=random.normal(size=30)),
    ]
    assert max(rate(design, runs=200) for design in designs) <= 0.1


@pytest.mark.parametrize("x", [np.linspace(-5, 5, 60), np.linspace(1, 10, 60)])
def test_a_missing_intercept(x, random):
    found = findings(sw.fit(x=x, y=50 + 2 * x + random.normal(size=60), intercept=False))
    assert list(found) == ["linearity"]
    assert "intercept=True" in found["linearity"]


def test_a_response_that_is_constant_but_for_rounding():
    fit = sw.fit(x=np.arange(30), y=[0.1 + 0.2] * 15 + [0.3] * 15)
    assert "constant to within rounding" in str(fit)
    assert not findings(fit)


def test_a_fill_value_among_categories(random):
    data = {"x": np.arange(30), "g": ["a", "b"] * 15, "y": [*random.normal(size=29), 1e18]}
    assert "Row 29" in findings(sw.fit(data, "y ~ x * g"))["outliers"]
