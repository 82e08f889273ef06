import numpy as np
import polars as pl
import pytest

import slopewise as sw
from tests.regression.fits import fit_of, recorded_fits, rows_of
from tests.support import close, refused

CARS = rows_of("cars")


@pytest.mark.parametrize("r", recorded_fits())
def test_agreement_with_emmeans(r):
    fit = fit_of(r)
    close(fit.means(r["by"]).drop(r["by"]), r["means"])
    tukey, holm = fit.differences(r["by"]), fit.differences(r["by"], adjust="holm")
    close(tukey["estimate", "std_error", "statistic"], r["differences"])
    close(tukey["p_adjusted"], r["tukey"], atol=1e-8)  # R's ptukey has 8 decimals.
    close(holm["p_adjusted", "conf_low", "conf_high"], r["holm"], 1e-8)
    if "slopes" in r:
        close(fit.slopes(r["along"], by=r["by"]).drop(r["by"]), r["slopes"], 1e-8)


def test_the_means_of_a_saturated_model_are_those_of_its_cells():
    cells = CARS.group_by("cyl", "am").agg(pl.col("mpg").mean()).sort("cyl", "am")
    for formula in ("mpg ~ C(cyl) * C(am)", "mpg ~ C(cyl):C(am)", "mpg ~ 0 + C(am):C(cyl)"):
        close(sw.fit(CARS, formula).means(["cyl", "am"])[:, :3], cells, 1e-14)
    assert sw.fit(CARS, formula).differences(["cyl", "am"]).row(0)[:2] == ("4, 0", "4, 1")


@pytest.mark.parametrize(
    "curve",
    [
        "I(wt**3)",
        "log(wt)",
        "log10(wt)",
        "sqrt(wt)",
        "I(hp/wt)",
        "I(2**wt)",
        "sin(wt/3)",
        "scale(wt)",
    ],
)
def test_on_a_curve_the_slope_is_the_derivative_at_the_mean(curve):
    fit, step = sw.fit(CARS, f"mpg ~ {curve} * C(am)"), 1e-5
    at = {"wt": CARS["wt"].mean() + np.array([-step, step]), "hp": CARS["hp"].mean(), "am": 1}
    quotient = np.diff(fit.mean_response(at)["estimate"]) / (2 * step)
    close(fit.slopes("wt", by="am")["estimate"][1:], quotient, 1e-7)


def test_the_slope_along_a_logarithm():
    fit = sw.fit(CARS, "log(mpg) ~ log(wt) * C(am)")
    alone = sw.fit(CARS.filter(am=1), "log(mpg) ~ log(wt)").slope.estimate
    close(fit.slopes("log(wt)", by="C(am)")["estimate"][1], alone)
    with refused("cannot change while the other terms of 'wt'"):
        sw.fit(CARS, "mpg ~ wt + log(wt) * C(am)").slopes("log(wt)", by="am")


def test_they_need_no_rows(tmp_path):
    whole = sw.fit(CARS, "mpg ~ log(wt) * C(cyl)")
    assert sw.load(whole.save(tmp_path / "fit.json")).means("cyl").equals(whole.means("cyl"))
    updated = sw.fit(CARS[:20], "mpg ~ log(wt) * C(cyl)").update(CARS[20:])
    close(updated.means("cyl"), whole.means("cyl"), 1e-13)
    close(whole.without([0]).means("cyl"), sw.fit(CARS[1:], "mpg ~ log(wt) * C(cyl)").means("cyl"))


def test_refusals():
    fit = sw.fit(CARS, "mpg ~ wt + C(am)")
    with refused(r"'wt' is no category.*write C\(wt\)"):
        fit.means("wt")
    with refused("'am' is a category, and has no slope"):
        fit.slopes("am", by="am")
    with refused("adjust must be"):
        fit.differences("am", adjust="sidak")


def test_a_comparison_is_a_category_and_has_no_slope():
    made = sw.fit(CARS.with_columns(big=CARS["hp"] > 120), "mpg ~ C(big) * wt")
    for term in ("I(hp > 120)", "factor(hp>120)"):
        fit = sw.fit(CARS, f"mpg ~ {term} * wt")
        close(fit.means(term), made.means("big"))
        close(fit.slopes("wt", by=term), made.slopes("wt", by="big"))
    for name in ("hp", term):
        with refused("makes a step"):
            fit.slopes(name)
    with refused("cannot change while the other terms of 'hp'"):
        sw.fit(CARS, "mpg ~ I(hp > 120) * hp").means("I(hp > 120)")


def test_a_column_that_is_both_a_category_and_a_number():
    fit = sw.fit(CARS, "mpg ~ C(cyl) + I(cyl * wt)")
    at = {"cyl": [4, 6, 8], "wt": CARS["wt"].mean()}
    close(fit.means("cyl")["estimate"], fit.mean_response(at)["estimate"])
    with refused("cannot be averaged over"):
        fit.slopes("wt")


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"absorb": "cyl"}], ids=str)
def test_the_slope_of_a_polynomial(options):
    fit, mean = sw.fit(CARS, y="mpg", x="wt", degree=3, **options), CARS["wt"].mean()
    found = fit.estimate({"wt": 1, "wt^2": 2 * mean, "wt^3": 3 * mean**2})
    close(fit.slopes("wt").row(0)[:2], [found.estimate, found.std_error])
