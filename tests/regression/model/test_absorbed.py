import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf

import slopewise as sw
from slopewise.regression.model import absorbed
from slopewise.regression.remedies import candidates
from slopewise.sources import batch
from tests.support import close

FORMULAS = ["y ~ x + C(g)", "y ~ C(g)", "y ~ 0 + C(g) + x", "y ~ x * h + C(g) + log(z)"]


def panel(n=900, levels=60, seed=0):
    random = np.random.default_rng(seed)
    g, x = random.integers(0, levels, n), random.normal(size=n)
    return pl.DataFrame(
        {
            "g": g,
            "h": random.choice(["a", "b", "c"], n),
            "x": x + g / 10,
            "z": random.uniform(1, 5, n),
            "w": random.uniform(0.1, 5, n),
            "site": random.integers(0, 12, n),
            "y": 20 + np.sin(g) + x + x * x + random.normal(size=n) * (1 + g % 2),
        }
    )


def both_ways(monkeypatch, compute):
    """With the category absorbed, and with a coordinate for each of its levels."""
    found = compute()
    monkeypatch.setattr(absorbed, "MOST_DENSE_LEVELS", 1000)
    return found, compute()


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("weights", [None, "w"])
def test_checks_and_diagnostics_are_those_of_the_whole_basis(formula, weights, monkeypatch):
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    data = panel(9000 if weights else 900)
    data[5, "g"], data[9, "y"], data[11, "x"] = 999, None, 30.0

    def compute():
        fit = sw.fit(data, formula, weights=weights)
        assert (fit._fitted.absorbed is None) == (absorbed.MOST_DENSE_LEVELS == 1000)
        tests = [fit.breusch_pagan(), fit.durbin_watson(), fit.durbin_watson(order_by="z")]
        figures = [[test.statistic, test.p_value] for test in tests]
        return figures, fit.diagnostics().select(pl.col(pl.Float64)), fit.unusual()["row"]

    for found, expected in zip(*both_ways(monkeypatch, compute), strict=True):
        close(found, expected, 1e-9, atol=1e-12)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize(
    "options",
    [
        {"std_errors": "hc3"},
        {"std_errors": "hac"},
        {"cluster": "site"},
        {"cluster": "g", "std_errors": "hc1"},
    ],
)
def test_robust_errors_are_those_of_the_whole_basis(formula, options, monkeypatch):
    data = panel().with_columns(pl.col("x") + 1e6 * ("*" not in formula))

    def compute():
        return sw.fit(data, formula, weights="w", **options).coefficients()["std_error"]

    close(*both_ways(monkeypatch, compute), 1e-9, atol=1e-7 * ("hc1" in options.values()))


def test_against_statsmodels():
    data = panel()
    fit = sw.fit(data, "y ~ x + C(g)", std_errors="hc3")
    peer = smf.ols("y ~ x + C(g)", data.to_pandas()).fit(cov_type="HC3")
    close(fit["x"].std_error, peer.bse["x"], 1e-10)
    close(np.sort(fit.coefficients()["std_error"]), np.sort(peer.bse), 1e-10)
    close(fit.diagnostics()["leverage"], peer.get_influence().hat_matrix_diag, 1e-10)


def test_remedies_keep_an_intercept_for_each_level(monkeypatch):
    monkeypatch.setattr(candidates, "_MOST_COEFFICIENTS", 1000)
    found, expected = both_ways(monkeypatch, lambda: sw.fit(panel(), "y ~ x + C(g)").remedies())
    assert found.equals(expected)
    data = panel().with_columns(y=pl.col("g") ** 2 + pl.col("x") ** 2 + pl.col("z"))
    monkeypatch.undo()
    assert "x**2" in sw.fit(data, "y ~ x + C(g)").remedies()["formula"][0]
