import numpy as np
import pytest

import slopewise as sw
from tests.regression.fits import fit_of, recorded_fits, rows_of
from tests.support import close, refused

PENGUINS = sw.example("penguins")


@pytest.mark.parametrize("r", recorded_fits())
def test_agreement_with_car_and_sandwich(r):
    fit = fit_of(r)
    table, columns = fit.term_tests(), ("df", "ss", "statistic", "p_value")
    close(fit.coefficients()["std_error"], r["std_errors"])
    close(table["statistic"], r["f"], 1e-8)
    assert [fit.test(term).p_value for term in table["term"]] == table["p_value"].to_list()
    if r["errors"] == "classical":
        close(table.select(columns), r["type_2"])
        close(fit.term_tests(sequential=True).select(columns), r["type_1"])
        close(table["vif"], r["vif"], 1e-8)
        close(fit.statistics()["press"], [r["press"]])


def test_a_term_of_one_column_has_its_t_test_and_its_partial_correlation():
    fit = sw.fit(PENGUINS, y="mass", x=["flipper", "depth", "length"])
    table = fit.term_tests()
    close(table["statistic"], fit.coefficients()["statistic"][1:] ** 2, 1e-13)
    r = sw.correlate(PENGUINS, x="depth", y="mass", given=["flipper", "length"]).estimate
    close(table["partial_r_squared"][1], r * r, 1e-13)


def test_the_last_sequential_test_is_of_type_2_also_with_robust_errors():
    fit = sw.fit(PENGUINS, "mass ~ species + flipper + sex", std_errors="hc3")
    sequential = fit.term_tests(sequential=True)
    close(sequential["statistic"][-1], fit.term_tests()["statistic"][-1])
    close(sequential["statistic"] @ sequential["df"].cast(float), 4 * fit.f_test().statistic)


def test_an_offset_costs_no_digits():
    cars = rows_of("cars")
    near = sw.fit(cars, "mpg ~ hp * factor(cyl)").term_tests()
    far = sw.fit(cars.with_columns(hp=cars["hp"] + 10**9), "mpg ~ hp * factor(cyl)").term_tests()
    close(far["statistic"], near["statistic"], 1e-11)


def test_a_wide_category_is_tested_as_two_fits_are_compared():
    random = np.random.default_rng(1)
    data = {"g": random.integers(0, 120, 900), "x": random.normal(size=900)}
    data["y"] = data["x"] + random.normal(size=900)
    full = sw.fit(data, "y ~ C(g) + x")
    close(full.test("g").statistic, sw.compare(sw.fit(data, "y ~ x"), full).statistic, 1e-12)


def test_more_restrictions_than_clusters_have_no_test():
    fit = sw.fit(
        PENGUINS, "mass ~ flipper + length + depth + sex", cluster="year", std_errors="hc1"
    )
    assert np.isnan(fit.f_test().statistic)
    assert fit.term_tests()["p_value"].null_count() == 0
    assert "too few clusters" in " ".join(str(fit).split())


def test_an_unknown_term():
    with refused("no term 'sex'. The terms are 'species'"):
        sw.fit(PENGUINS, "mass ~ species").test("sex")
