import re

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.spec.formulas.spelling import formula_text
from tests.regression.fits import rows_of
from tests.support import W, X, Y, close, oracle, refused

CARS, SPELLINGS = rows_of("cars"), oracle("terms")["spellings"]


@pytest.mark.parametrize("formula", SPELLINGS)
def test_formulas_mean_what_they_do_in_r(formula):
    fit, r = sw.fit(CARS, formula), SPELLINGS[formula]
    close(fit.fitted(), r["fitted"])
    assert (fit.df_error, len(fit.term_tests())) == (r["df"], r["terms"])
    close(
        sw.fit(CARS, formula_text(fit._model.spec)).coefficients()[:, 1:], fit.coefficients()[:, 1:]
    )


@pytest.mark.parametrize(
    "name", ["class", "yield", "bdi.2m", ".x", "in", "µg", "as.x", "x_.", "pi", "C"]
)
def test_names_that_need_no_backticks(name):
    fit = sw.fit({name: X, "lambda": Y}, f"lambda ~ {name} + log({name})")
    assert fit.terms == ("Intercept", name, f"log({name})")
    close(fit.sse, sw.fit({"x": X, "y": Y}, "y ~ x + log(x)").sse)


@pytest.mark.parametrize("name", ["dose (mg)", "a b", "km/h", "2019", "1st", "a-b", "5%"])
@pytest.mark.parametrize("form", ["y ~ w + {}", "y ~ log({})", "{} ~ y"])
def test_a_name_that_needs_backticks_is_named(name, form):
    data = {name: X, "y": Y, "w": W}
    with refused(re.escape(f"{name!r} must be in backticks")):
        sw.fit(data, form.format(name))
    quoted = (sw.fit(data, form.format(each)) for each in (f"`{name}`", f'Q("{name}")'))
    assert next(quoted).coefficients().equals(next(quoted).coefficients())


def test_a_dot_stands_for_as_many_columns_as_a_model_may_have():
    values = np.random.default_rng(0).normal(size=(700, 402))
    data = pl.DataFrame(values, [f"v.{j}" for j in range(402)]).with_columns(g=np.arange(700) % 9)
    fit = sw.fit(data, "v.0 ~ . - V.7", absorb="g")
    assert len(fit.terms) == 400
    assert sw.fit(data, formula_text(fit._model.spec), absorb="g").sse == fit.sse


def test_a_coefficient_is_found_as_the_formula_spelled_it():
    data = CARS.rename({"qsec": "quarter mile"})
    terms = ["I((wt^2)/1e3)", "`quarter mile`", "factor(am)", "I(hp>150)", "hp:wt"]
    fit = sw.fit(data, f"mpg ~ {' + '.join(terms)}")
    assert [fit[term].estimate for term in terms] == fit.coefficients()["estimate"][1:].to_list()
    assert (fit["wt:hp"], fit["am"], fit['Q("quarter mile")']) == (
        fit["hp:wt"],
        fit["factor(am)[T.1]"],
        fit["quarter mile"],
    )
    with refused(r"several coefficients: 'C\(cyl\)\[T.6\]' and"):
        sw.fit(CARS, "mpg ~ C(cyl)")["C(cyl)"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ wt + hp > 150", r"goes inside I\(\)"),
        ("mpg ~ I(cyl == 'six')", r"compares numbers only"),
        ("mpg ~ wt | cyl", "absorb="),
        ("mpg ~ . - weight", "'weight' is not among the terms"),
        ("mpg ~ wt +", "ends too soon"),
        ("mpg ~ wt hp", "'hp' is out of place"),
        ("mpg ~ factor(cyl, levels = c(8, 6, 4))", "Write C"),
        ("mpg ~ I(log(wt - 9) > 1)", "undefined or infinite"),
    ],
)
def test_refusals(formula, message):
    with refused(message):
        sw.fit(CARS, formula)
