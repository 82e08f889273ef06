import numpy as np
import pytest

import slopewise as sw
from scripts.simulate_checks import ERRORS, autocorrelated, concerns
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
