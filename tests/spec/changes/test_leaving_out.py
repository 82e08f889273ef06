import polars as pl
import pytest

import slopewise as sw
from tests.support import close, oracle, refused

CARS = pl.DataFrame(oracle("margins")["cars"], strict=False).with_columns(
    g=pl.Series(["a", *"bcd" * 10, "e"]), hp=pl.when(pl.int_range(32) != 4).then("hp")
)
MODELS = [
    {"y": "mpg", "x": "hp"},
    {"y": "mpg", "x": "hp", "degree": 3, "std_errors": "hc3"},
    {"y": "mpg", "x": ["hp", "wt"], "weights": "wt", "cluster": "g"},
    {"formula": "log(mpg) ~ scale(hp) + g"},
    {"formula": "mpg ~ 0 + g + hp", "std_errors": "hac", "lags": 2},
]


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_it_is_the_fit_of_the_other_rows(model):
    """Rows 0 and 31 are the only ones of their levels, 30 has the greatest hp, and 4 has none."""
    fit = sw.fit(CARS, **model).without([0, 30, 4]).without(31)
    others = sw.fit(CARS[1:30], **model)
    assert (fit.terms, fit.n, fit.n_dropped) == (others.terms, 28, 4)
    close(fit.coefficients()[:, 1:], others.coefficients()[:, 1:])
    at = CARS[[30]].with_columns(g=pl.lit("b"))
    assert fit.mean_response(at)["extrapolated"][0]
    assert fit.diagnostics()["row"][:4].to_list() == [1, 2, 3, 5]
    assert "rows 0, 30 and 31 left out, 1 dropped" in str(fit)


def test_it_is_kept_in_the_call_and_in_a_saved_fit(trees, tmp_path):
    fit = trees.without([30])
    assert fit.call.endswith(".without([30])")
    assert "row 30 left out" in str(sw.load(fit.save(tmp_path / "fit.json")))


@pytest.mark.parametrize("rows", [[31], [-1], [1.5], "3", [True]])
def test_what_is_no_row(rows, trees):
    with refused("no row|by its number"):
        trees.without(rows)


def test_a_row_that_would_be_refused_can_be_left_out_and_the_rest_keep_their_numbers():
    data, rule = {"x": [1, 0, 2, 5, 10], "y": [2.1, 0, 3.9, 10.3, 19.6]}, sw.inverse_x(power=2)
    with refused(r"without=\[1\]"):
        sw.fit(data, y="y", x="x", weights=rule)
    for options in {"formula": "y ~ x", "weights": rule}, {"formula": "log(y) ~ log(x)"}:
        fit = sw.fit(sw.read(data, without=[1]), **options)
        assert fit.diagnostics()["row"].to_list() == [0, 2, 3, 4]
        assert "4 rows used, row 1 left out, none dropped" in str(fit)
