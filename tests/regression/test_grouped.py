import datetime as dt
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from statsmodels.stats.multitest import multipletests

import slopewise as sw
from slopewise.sources import batch, labels
from slopewise.spec.groups import running_sums
from tests.support import X, Y, at_both_speeds, close, oracle, refused

R = oracle("diagnostics")
FIGURES = ["n", "intercept", "intercept_std_error", "slope", "slope_std_error", "statistic"]
FIGURES += ["p_value", "conf_low", "conf_high", "r_squared", "sigma", "n_dropped"]


def alone(fit):
    b0, b1 = fit.intercept, fit.slope
    coefficients = [b0.estimate, b0.std_error, b1.estimate, b1.std_error]
    inference = [b1.test().statistic, b1.test().p_value, *b1.interval()]
    return [fit.n, *coefficients, *inference, fit.r_squared, fit.sigma, fit.n_dropped]


@pytest.mark.parametrize("weights", [None, "w", sw.inverse_x()])
@pytest.mark.parametrize("offset", [1e3, 1.75e9, 1_750_000_000_000_000_000])
@pytest.mark.parametrize("noise", [10, 0])
@pytest.mark.parametrize("rows_for_a_group", [32, 150])  # summed at once, or held for a batch
def test_each_group_equals_its_own_fit(weights, offset, noise, rows_for_a_group, monkeypatch):
    monkeypatch.setattr(running_sums, "_ROWS_FOR_A_GROUP", rows_for_a_group)
    monkeypatch.setattr(running_sums, "_BUNDLE_BITS", 4)
    monkeypatch.setattr(running_sums, "_MOST_HELD_FOR_A_GROUP", 150)
    monkeypatch.setattr(batch, "BATCH_VALUES", 1)
    random, n = np.random.default_rng(10), 12_000
    u = random.integers(0, 1000, n)
    y = np.where(
        random.random(n) < 0.05 * (np.arange(n) < 8000),
        np.nan,
        100 + 0.1 * u + noise * random.normal(size=n),
    )
    data = pl.DataFrame(
        {
            "g": random.integers(0, 40, n),
            "x": u + offset,
            "y": y,
            "w": random.integers(np.arange(n) >= 8000, 9) / 7,
        }
    )
    table = sw.fit_groups(data, y="y", x="x", by="g", weights=weights, adjust="bh")
    assert table["g"].to_list() == list(range(40))
    expected = [alone(sw.fit(data.filter(g=g), y="y", x="x", weights=weights)) for g in range(40)]
    close(table.select(FIGURES), expected, 1e-13)
    close(table["p_adjusted"], multipletests(table["p_value"], method="fdr_bh")[1])


def test_both_speeds_give_the_same_bits(monkeypatch):
    random = np.random.default_rng(11)
    values = dict(zip(("x", "y", "weights"), random.random((3, 5000)), strict=True))
    by = random.integers(-(2**63), 2**63, 2500).repeat(2)[random.permutation(5000)] >> 53
    interpreted, compiled = at_both_speeds(monkeypatch, lambda: sw.fit_groups(**values, by=by))
    assert interpreted.equals(compiled)


def test_many_groups_against_polars():
    random, n = np.random.default_rng(12), 600_000
    data = pl.DataFrame(
        {"g": random.integers(0, 50_000, n) * 2**40, "x": random.random(n), "y": random.random(n)}
    )
    table = sw.fit_groups(data, y="y", x="x", by="g")
    expected = data.group_by("g").agg(n=pl.len(), slope=pl.cov("x", "y") / pl.var("x")).sort("g")
    close(table["n"], expected["n"])
    close(table.filter(status="ok")["slope"], expected.filter(pl.col("n") > 2)["slope"], atol=1e-12)


def test_a_group_that_cannot_be_fitted_never_stops_the_job():
    rows = {
        "ok": (X, Y),
        "x is constant": ([0.1] * 7, Y),
        "fewer than 3 rows": ([1, 2, *[None] * 5], Y),
        "infinite value or negative weight": (X, [*Y[:6], np.inf]),
        "beyond the limits of magnitude": (X, Y * 1e200),
    }
    x, y = (np.array([row[i] for row in rows.values()], float).ravel() for i in (0, 1))
    table = sw.fit_groups(x=x, y=y, by=np.repeat(list(rows), 7))
    assert table["by"].to_list() == table["status"].to_list()
    assert table["slope"].null_count() == table["p_adjusted"].null_count() == 4
    close(table.filter(status="ok")["p_adjusted"], sw.fit(x=X, y=Y).slope.test().p_value)


@pytest.mark.parametrize(
    "keys",
    [
        pl.Series(["a", "b", None]),
        pl.Series(["a", "b", None], dtype=pl.Categorical),
        pl.Series(["z", "b", None], dtype=pl.Enum(["z", "b"])),
        pl.Series([False, True, None]),
        pl.Series([-0.5, 0.0, None]),
        pl.Series([2**63, 2**63 + 1, None], dtype=pl.UInt64),
        pl.Series([dt.date(2024, 1, 1), dt.date(2024, 2, 1), None]),
        pl.Series([Decimal("1.5"), Decimal("2.5"), None]),
        pl.Series([b"\xfe", b"\xff", None]),
    ],
    ids=lambda keys: str(keys.dtype.base_type()),
)
def test_keys_of_any_type(keys):
    data = pl.DataFrame(
        {
            "n": keys[[2, 1, 0] * 7],
            "*": [1] * 21,
            "x": X.repeat(3),
            "y": np.outer(Y, [3, 2, 1]).ravel(),
        }
    )
    table = sw.fit_groups(data, y="y", x="x", by=["n", "*"])
    assert table["n_"].to_list() == keys.to_list()
    close(table["slope"], sw.fit(x=X, y=Y).slope.estimate * np.array([1, 2, 3]))


def test_spaces_are_trimmed_and_case_is_warned_of():
    with pytest.warns(sw.SlopewiseWarning, match="'North' and 'north' differ only in letter case"):
        table = sw.fit_groups(x=X, y=Y, by=["North", " North ", "north"] * 2 + ["North"])
    assert table.select("by", "n").rows() == [("North", 5), ("north", 2)]


def test_labels_whose_hashes_collide_stay_apart(monkeypatch):
    values = {"x": np.tile(X, 3), "y": np.arange(21.0) ** 2, "by": list("abc") * 7}
    expected = sw.fit_groups(**values)
    monkeypatch.setattr(labels, "_keys", lambda column: np.zeros(len(column), np.int64))
    assert sw.fit_groups(**values).equals(expected)


def test_no_rows_give_no_groups():
    assert sw.fit_groups(pl.DataFrame(R["breaks"]).clear(), y="breaks", x="x", by="wool").is_empty()


@pytest.mark.parametrize("name", ["lines", "weighted_lines"])
def test_compare_lines_agrees_with_r(name):
    weights = np.add(R["breaks"]["x"], 1) if name == "weighted_lines" else None
    table = sw.compare_lines(R["breaks"], y="breaks", x="x", by="tension", weights=weights)
    assert table["hypothesis"].to_list() == ["equal slopes", "equal intercepts", "same line"]
    close(table.drop("hypothesis"), R[name])


def test_compare_lines_equals_the_dummy_models_even_for_precise_data():
    random = np.random.default_rng(13)
    x = 1e9 + random.random(60)
    data = {"x": x, "y": 3 * x + 1e-6 * random.normal(size=60), "g": list("abc") * 20}
    one, parallel, own = (sw.fit(data, f"y ~ {terms}") for terms in ("x", "x + g", "center(x) * g"))
    expected = [
        sw.compare(*pair).statistic for pair in ((parallel, own), (one, parallel), (one, own))
    ]
    close(sw.compare_lines(data, y="y", x="x", by="g")["statistic"], expected, 1e-12)
    with refused("two or more groups"):
        sw.compare_lines(x=X, y=Y, by=[1] * 7)


def test_the_plot_has_each_groups_line():
    ax = sw.plot_lines(R["breaks"], y="breaks", x="x", by="tension").axes[0]
    slopes = [np.diff(line.get_ydata())[0] / np.diff(line.get_xdata())[0] for line in ax.lines]
    close(slopes, sw.fit_groups(R["breaks"], y="breaks", x="x", by="tension")["slope"])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["H", "L", "M"]


def test_a_correlation_for_each_group():
    data = pl.DataFrame(R["breaks"], strict=False)
    data = data.with_columns(breaks=pl.when(tension="M").then(1).otherwise("breaks"))
    table = sw.correlate(data, x="x", y="breaks", by="tension", level=0.9)
    assert table["status"].to_list() == ["ok", "ok", "y is constant"]
    for tension, *figures in (
        table[:2].select("tension", "estimate", "conf_low", "conf_high", "p_value").rows()
    ):
        own = sw.correlate(data.filter(tension=tension), x="x", y="breaks")
        close(figures, [own.estimate, *own.interval(level=0.9), own.test().p_value], 1e-13)


def test_a_perfect_group_beside_an_impossible_one():
    x = np.array([1e-9, 2e-9, 1, 2, 1, 2, 3])
    y = np.array([*(0.1 * x[:4]), 1, np.inf, 2])
    table = sw.fit_groups(x=x, y=y, by=[0] * 4 + [1] * 3)
    assert table["status"].to_list() == ["ok", "infinite value or negative weight"]


@pytest.mark.parametrize(
    "model",
    [
        {"formula": "log(mass) ~ flipper * sex + depth"},
        {"formula": "mass ~ flipper"},
        {"y": "mass", "x": ["flipper", "sex"], "weights": "depth"},
        {"y": "mass", "x": "flipper", "degree": 3},
        {"y": "mass", "x": "flipper", "degree": 2, "intercept": False},
    ],
    ids=str,
)
def test_any_model_is_each_groups_own_fit(model):
    data = sw.example("penguins")
    table = sw.fit_groups(data, **model, by="species", level=0.9)
    assert table.columns == [
        "species",
        "term",
        "n",
        "estimate",
        "std_error",
        "statistic",
        "p_value",
        "p_adjusted",
        "conf_low",
        "conf_high",
        "r_squared",
        "sigma",
        "status",
    ]
    for (species,), rows in table.group_by("species"):
        fit = sw.fit(data.filter(species=species), **model)
        expected = fit.coefficients(level=0.9)
        assert rows["term"].equals(expected["term"])
        close(rows[expected.columns[1:]], expected[:, 1:], 1e-13)
        close(rows["n", "r_squared", "sigma"].row(0), [fit.n, fit.r_squared, fit.sigma], 1e-14)
    least = table.filter(term=table["term"][-1]).sort("p_value").row(0, named=True)
    close(least["p_adjusted"], min(3 * least["p_value"], 1))


def test_a_group_that_cannot_have_the_model_says_why():
    data = {"g": [*"aaaabbbbccc"], "u": [1, 2, 3, 5] * 2 + [1, 2, 3], "v": [1, 0, 0, 1] + [0] * 7}
    table = sw.fit_groups(data | {"y": np.sin(np.arange(11))}, "y ~ u + v", by="g")
    assert table["status"][::3].to_list() == [
        "ok",
        "v is constant or collinear",
        "fewer than 4 rows",
    ]
    assert table["estimate"].null_count() == 6
    with refused("each group's own"):
        sw.fit_groups(data, "v ~ center(u)", by="g")


@pytest.mark.parametrize("absent", ["Adelie", "Gentoo"])
def test_a_group_that_lacks_a_level_keeps_what_it_can_estimate(absent):
    data = sw.example("penguins").filter((pl.col("year") > 2007) | (pl.col("species") != absent))
    table = sw.fit_groups(data, "mass ~ species + flipper", by="year").filter(year=2007)
    own = sw.fit(data.filter(year=2007), "mass ~ species + flipper").coefficients()
    known = table.filter(status="ok")
    assert len(known) == (1 if absent == "Adelie" else 3)
    close(known[own.columns[1:]], own[-len(known) :, 1:], 1e-13)
    assert table.filter(status="lacks a level")["estimate"].null_count() == 4 - len(known)


def test_rows_without_a_label_are_no_group_to_compare():
    penguins = sw.example("penguins")
    table = sw.compare_lines(penguins, y="mass", x="flipper", by="sex")
    close(
        table["statistic"][0],
        sw.fit(penguins, "mass ~ flipper * sex").test("flipper:sex").statistic,
    )
    assert "without 9 rows of no group" in " ".join(table.summary().text().split())
