import datetime as dt

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.sources import batch
from tests.support import W, X, Y, close, oracle, refused

R = oracle("diagnostics")
DATA = {"x": X, "y": Y, "w": W, "g": list("ababaab")}


@pytest.mark.parametrize("formula", R["formulas"])
def test_coding_agrees_with_r(formula):
    close(sw.fit(R["breaks"], formula).coefficients()[:, 1:5], R["formulas"][formula])


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("logs", "log(Volume) ~ np.log(Girth) + sqrt(Height)"),
        ("interaction", "Volume ~ Girth * Height"),
    ],
)
def test_new_points_are_in_the_datas_units(name, formula):
    r = oracle("fits")[name]
    table = sw.fit(sw.example("trees"), formula).predict(r["at"], level=0.9, weights=2)
    close(table.select("estimate", "conf_low", "conf_high"), r["new"])
    assert table["extrapolated"].to_list() == [False, True]


def test_integers_do_not_overflow_and_a_caret_is_a_power():
    data = {"x": (10_000 * X).astype(np.int32), "y": Y}
    for square in ("I(x**2)", "I(x^2)", "I(x*x)"):
        close(sw.fit(data, f"y ~ x + {square}").coefficients()["estimate"][2], 4.68671e-10, 1e-5)
    assert sw.fit(data, "y ~ x + I(x**2)")["I(x**2)"].estimate > 0


def test_powers_are_exact():
    data = {"t": 1_750_000_000 + X.astype(int) * 500, "y": Y}
    expected = sw.fit(data, y="y", x="t", degree=2).coefficients().drop("term")
    close(sw.fit(data, "y ~ t + I(t**2)").coefficients().drop("term"), expected, 1e-14)


def test_names_dots_and_dates():
    days = [dt.date(2024, 1, int(day)) for day in X]
    data = pl.DataFrame({"the day ^~": days, "Sepal.Width": W, "y (mg)": Y})
    fit = sw.fit(data, "`y (mg)` ~ `the day ^~` + log(Sepal.Width)")
    assert fit.terms == ("Intercept", "the day ^~", "log(Sepal.Width)")
    close(fit.sse, sw.fit(x={"x": X, "w": np.log(W)}, y=Y).sse)
    assert sw.fit(data, "`y (mg)` ~ . - 1").terms == ("the day ^~", "Sepal.Width")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + x^2", r"Write I\(x\*\*2\)"),
        ("y ~ x + x**2", r"Write I\(x\*\*2\)"),
        ("y ~ x*x", "To multiply"),
        ("y ~ 2*x", "bare numbers"),
        ("y ~ x/w", "does not divide"),
        ("y ~ x - w", "To subtract"),
        ("y ~ x + y", "also among the terms"),
        ("y ~ x + I(Y**2)", "also among the terms"),
        ("y ~ x | g", "formula"),
        ("y ~ log(x - 2)", r"'log\(x - 2\)' is undefined or infinite in row 0, where x = 1"),
        ("y ~ I(1 / (x - 3))", "undefined or infinite in row 2"),
        ("y ~ poly(x, 2)", "Use degree="),
        ("y ~ print(x)", "cannot use"),
        ("y ~ I(x.sum())", "cannot use"),
        ("y ~ I([x for x in w])", "Cannot read"),
        ("y ~ z", "'z'"),
        ("y ~ (x", "Cannot read the formula"),
        ("y", "not a formula"),
        ("y ~ C(g, reference='c')", "no level 'c'"),
        pytest.param("y ~ " + "*".join(f"a{i}" for i in range(40)), "limit", id="wide"),
        pytest.param("y ~ " + "(" * 500 + "x" + ")" * 500, "limit", id="deep"),
    ],
)
def test_a_formula_that_would_not_fit_what_was_meant(formula, message):
    with refused(message):
        sw.fit(DATA, formula)


def test_a_formula_runs_no_code(tmp_path):
    marker = tmp_path / "ran"
    for formula in ("y ~ {}", "y ~ I({})", "{} ~ x", "y ~ {{{}}}", "y ~ C(g, {})"):
        with pytest.raises(sw.SlopewiseError):
            sw.fit(DATA, formula.format(f"open({str(marker)!r}, 'w')"))
    assert not marker.exists()


def test_a_stray_cell_does_not_make_categories():
    with refused(r"\?"):
        sw.fit({"x": ["1", "2", "3", "?", "6", "8", "9"], "y": Y}, "y ~ x")


def test_levels_and_centres_hold_across_batches(monkeypatch):
    random = np.random.default_rng(9)
    x = np.sort(random.normal(size=10_000))
    data = {"x": x, "g": np.repeat(["c", "b", "a", "d"], 2500), "y": x + random.normal(size=10_000)}
    whole = sw.fit(data, "y ~ center(x) * g").coefficients()
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    close(sw.fit(data, "y ~ center(x) * g").coefficients().drop("term"), whole.drop("term"), 1e-12)


def test_levels():
    fit = sw.fit(
        DATA | {"g": [" a", "b", "a ", "b", None, "a", "b"]}, "y ~ x + C(g, reference='b')"
    )
    assert (fit.terms[2], fit.n_dropped) == ("C(g)[T.a]", 1)
    means = fit.mean_response({"x": [2, 2], "g": ["b", "a"]})["estimate"]
    close(means[1] - means[0], fit["C(g)[T.a]"].estimate)
    with refused("no level 'c' in the fit"):
        fit.predict({"x": 2, "g": "c"})


@pytest.mark.parametrize(
    ("response", "inverse"),
    [
        ("log(y)", np.exp),
        ("sqrt(y + 1)", lambda v: v**2 - 1),
        ("1/y", np.reciprocal),
        ("y^2", np.sqrt),
    ],
)
def test_back_transform(response, inverse):
    fit, columns = sw.fit(DATA, f"{response} ~ x"), ["estimate", "conf_low", "conf_high"]
    on_model, original = fit.mean_response(5), fit.mean_response(5, back_transform=True)
    assert on_model["scale"][0] == response.replace("^", "**")
    estimate, *ends = inverse(np.array(on_model.select(columns).row(0)))
    close(original.select(columns).row(0), [estimate, *sorted(ends)])
    bound = fit.mean_response(5, back_transform=True, alternative="greater", level=0.975)
    close(bound.select(columns[1:]).row(0), [min(ends), np.inf])


MARGINS = oracle("margins")


@pytest.mark.parametrize("formula", MARGINS["formulas"])
def test_margins_are_coded_as_in_r(formula):
    close(sw.fit(MARGINS["cars"], formula).coefficients()[:, 1:3], MARGINS["formulas"][formula])


def test_a_product_of_numbers_is_no_margin_of_either():
    """R would drop a level of a here, and so force one group's slope to 0."""
    fit = sw.fit(MARGINS["cars"], "mpg ~ wt:hp + a:wt")
    assert fit.terms[2:] == ("a[c4]:wt", "a[c6]:wt", "a[c8]:wt")


def test_a_term_knows_the_columns_that_it_spans():
    spec = sw.fit(MARGINS["cars"], "mpg ~ a * log(wt)")._model.spec
    assert {term.label: term.columns for term in spec.terms} == {
        "a": ("a[T.c6]", "a[T.c8]"),
        "log(wt)": ("log(wt)",),
        "a:log(wt)": ("a[T.c6]:log(wt)", "a[T.c8]:log(wt)"),
    }


def test_rows_of_weight_zero_bring_no_level_and_no_range():
    extra = {"x": [*X, 100], "y": [*Y, 1], "w": [*W, 0], "g": [*DATA["g"], "0"]}
    fit = sw.fit(extra, "y ~ x + g", weights="w")
    assert fit.coefficients().equals(sw.fit(DATA, "y ~ x + g", weights="w").coefficients())
    assert fit.mean_response({"x": 50, "g": "a"})["extrapolated"].item()


def test_one_column_as_a_number_and_as_a_category():
    data = {"x": [1, 1, 2, 2, 3, 3, 3], "w": W, "y": Y}
    assert sw.fit(data, "y ~ I(x * w) + C(x)").terms[2:] == ("C(x)[T.2]", "C(x)[T.3]")
