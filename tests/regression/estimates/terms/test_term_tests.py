import numpy as np
import polars as pl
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


def test_partial_determination_in_turn_is_the_textbooks():
    """SSR(X₂ | X₁) / SSE(X₁), whatever terms come later."""
    names = ["flipper", "length", "depth"]
    sse = [sw.fit(PENGUINS, y="mass", x=names[:k] or None).sse for k in range(4)]
    table = sw.fit(PENGUINS, y="mass", x=names).term_tests(sequential=True)
    close(table["partial_r_squared"], 1 - np.divide(sse[1:], sse[:-1]))


def test_several_terms_together():
    full, reduced = (
        sw.fit(PENGUINS, "mass ~ flipper + depth + species"),
        sw.fit(PENGUINS, "mass ~ depth"),
    )
    close(full.test(["flipper", "species"]).statistic, sw.compare(reduced, full).statistic)


@pytest.mark.parametrize("formula", ["y ~ x + C(k)", "y ~ x * C(k)"])
def test_a_joint_test_of_few_clusters_keeps_its_level(formula):
    """Taken as F on G − 1 df, the first would reject some 20% of the time."""
    random, g, rejected = np.random.default_rng(0), np.arange(360) // 30, 0
    for _ in range(200):
        x, errors = random.normal(size=(2, 360)) + random.normal(size=(2, 12))[:, g]
        data = {"g": g, "k": np.arange(360) % 6, "x": x, "y": errors}
        test = sw.fit(data, formula, cluster="g").test("k")
        assert test.rejects() == (test.statistic > test.critical_value())
        rejected += test.rejects()
    assert 2 <= rejected <= 17


def test_a_term_of_the_clusters_themselves_has_no_sandwich():
    fit = sw.fit(PENGUINS, "mass ~ species", cluster="species", std_errors="hc1")
    assert fit.coefficients()["p_value"].null_count() == 3
    assert "compares whole clusters" in " ".join(str(fit).split())


def test_absorbed_intercepts_are_no_evidence_of_a_slope():
    random, g = np.random.default_rng(0), np.arange(100) // 5
    data = {
        "g": g,
        "x": random.normal(size=100),
        "y": 3 * random.normal(size=20)[g] + random.normal(size=100),
    }
    fit = sw.fit(data, "y ~ x", absorb="g")
    text = " ".join(fit.brief().text().split())
    assert f"could give a relation this strong (p = {fit.slope.test().p_value:.2g})" in text
    assert "under 1% of the variation in y within each g" in text


def test_the_errors_of_a_series_do_not_depend_on_the_order_of_the_terms():
    a, b, errors = np.random.default_rng(0).normal(size=(3, 80))
    data = {"a": a.cumsum(), "b": a.cumsum() + b, "y": errors.cumsum(), "g": [*"uv" * 40]}
    first, second = (sw.fit(data, f, std_errors="hac") for f in ("y ~ a + b + g", "y ~ g + b + a"))
    for term in first.terms:
        close([first[term].std_error, first[term].df], [second[term].std_error, second[term].df])
    close(first.differences("g")["p_value"], first["g"].test().p_value)


def test_differences_in_each_level_of_another_category():
    table = sw.fit(PENGUINS, "mass ~ species * sex").differences("sex", by="species")
    means = PENGUINS.drop_nulls("sex").pivot(
        "sex", index="species", values="mass", aggregate_function="mean"
    )
    close(table["estimate"], means.sort("species").select(pl.col("female") - pl.col("male"))[:, 0])


def test_a_weighted_polynomial_has_its_slope_at_the_plain_mean():
    cars, rule = sw.example("cars"), sw.inverse_x(power=2)
    expected = sw.fit(cars, "dist ~ speed + I(speed**2)", weights=rule).slopes("speed")["estimate"]
    half = sw.fit(cars[:25], y="dist", x="speed", degree=2, weights=rule)
    close(half.update(cars[25:]).slopes("speed")["estimate"], expected)


def test_a_contrast_is_its_estimate_or_its_ratio():
    fit = sw.fit(sw.example("cars"), y="dist", x="speed")
    row = fit.contrast("Intercept", null=-5, alternative="less").row(0, named=True)
    close(row["p_value"], fit.intercept.test(-5, alternative="less").p_value)
    low = fit.ratio({"Intercept": -1}, "speed").interval().low
    at_limit = fit.contrast({"Intercept": -1}, over="speed", null=low)
    close([at_limit["p_value"][0], at_limit["conf_low"][0]], [0.05, low])
    assert at_limit.summary().text().startswith("(- Intercept) / (speed), with 95% limits")
