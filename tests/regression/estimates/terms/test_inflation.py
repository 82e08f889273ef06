import numpy as np
import pytest

import slopewise as sw
from tests.regression.fits import rows_of
from tests.support import close

CARS = rows_of("cars")


@pytest.mark.parametrize("intercept", [True, False])
def test_a_polynomial_has_the_figures_of_its_formula(intercept):
    options = {"weights": "w", "intercept": intercept}
    a = sw.fit(CARS, y="mpg", x="hp", degree=3, **options)
    b = sw.fit(CARS, "mpg ~ hp + I(hp**2) + I(hp**3)", **options)
    close(a.term_tests().drop("term"), b.term_tests().drop("term"), 1e-12)
    close(*(fit.coefficients(standardized=True).drop("term") for fit in (a, b)), 1e-12)


def test_standardized_coefficients_are_those_of_scaled_columns():
    table = sw.fit(CARS, "mpg ~ wt + hp").coefficients(standardized=True)
    close(table[1:, 1:], sw.fit(CARS, "scale(mpg) ~ scale(wt) + scale(hp)").coefficients()[1:, 1:])
    assert table.row(0)[:3] == ("Intercept", 0, None)


def test_collinearity_is_noted_with_or_without_the_checks():
    data = CARS.with_columns(kilos=CARS["wt"] * 453.6 + np.sin(np.arange(32)))
    fit = sw.fit(data, "mpg ~ wt * hp + kilos")
    note = fit.check().row(-1, named=True)
    assert (note["check"], note["verdict"], note["concern"]) == ("collinearity", "note", False)
    close(note["statistic"], sw.fit(data, "mpg ~ wt + hp + kilos").term_tests()["vif"].max())
    for checks in (True, False):
        assert " ".join(str(fit.summary(checks=checks)).split()).count("nearly be computed") == 1


@pytest.mark.parametrize("terms", ["qsec + I(qsec**2) + wt", "qsec * wt", "qsec + wt + I(qsec*wt)"])
def test_a_variable_is_not_blamed_for_its_own_square_or_product(terms):
    fit = sw.fit(CARS, f"mpg ~ {terms}")
    assert fit.term_tests()["vif"].max() > 10
    assert "collinearity" not in fit.check()["check"]


def test_cell_means_are_not_collinear_but_a_sum_is():
    assert "collinearity" not in sw.fit(CARS, "mpg ~ 0 + wt + C(cyl)").check()["check"]
    assert "collinearity" in sw.fit(CARS, "mpg ~ hp + I(hp + cyl)").check()["check"]
