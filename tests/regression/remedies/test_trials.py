import json
import re
import shlex

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from scripts.simulate_checks import CASES, shares
from tests.regression.fits import untidy
from tests.support import close, refused

FORMULAS = {
    "log-log": r"log\(\w+\) ~ log\(\w+\)",
    "log x": r"\w+ ~ log\(\w+\)",
    "1/x": r"\w+ ~ I\(1/\w+\)",
    "square": r"\w+ ~ (\w+) \+ I\(\1\*\*2\)",
}
RULES = {None: None, "1/x": sw.inverse_x(), "1/x^2": sw.inverse_x(power=2)}


def kinds(remedy):
    found = {kind for kind, form in FORMULAS.items() if re.fullmatch(form, remedy["formula"])}
    return {"without"} if remedy["without"] else found


def test_the_classic_sets(reference):
    for case in json.loads((reference / "classic" / "verdicts.json").read_text()):
        remedies = sw.fit(reference / "classic" / case["file"], case["formula"]).remedies()
        first, *_ = every = [*map(kinds, remedies.to_dicts()), set()]
        assert "first" not in case or first & set(case["first"]), case
        assert not first & set(case.get("never_first", ())), case
        assert set(case.get("among", ())) <= set().union(*every), case


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.is_true_remedy])
def test_the_true_remedy_comes_first(name):
    _, _, first, rows_out = shares(name, 100, 200 if "standards" in name else 40)
    assert first >= 0.8
    assert rows_out <= 0.05 or CASES[name].concern in ("outliers", "influence")


def test_each_remedy_is_what_its_row_says():
    random, tried = np.random.default_rng(1), 0
    for _ in range(70):
        data = untidy(random).rename({"x0": "dose (mg)"})
        data = data.with_columns(y=pl.col("y").abs(), g=pl.int_range(pl.len()) % 2)
        terms = " + ".join(f"`{name}`" for name in data.columns[:-2]) + random.choice(
            ["", " * C(g)"]
        )
        try:
            fit = sw.fit(data, f"y ~ {terms}")
        except sw.SlopewiseError:
            continue
        for index, row in enumerate(fit.remedies().to_dicts()):
            options = {"weights": RULES[row["weights"]], "std_errors": row["std_errors"]}
            typed = sw.fit(data, row["formula"], **options).without(row["without"])
            for each in fit.remedied(index), typed:
                assert each.check().filter("concern")["check"].to_list() == row["concerns_left"]
            close(np.sort(np.diag(fit.remedied(index).vcov)), np.sort(np.diag(typed.vcov)), 1e-7)
            assert "**4" not in row["formula"]
            tried += 1
    assert tried > 80


def test_no_concern_and_no_remedy():
    fit = sw.fit(sw.example("anscombe"), y="y1", x="x1")
    assert fit.remedies().columns == [
        "remedy",
        "formula",
        "weights",
        "std_errors",
        "without",
        "concerns_left",
        "cluster",
    ]
    assert fit.remedies().is_empty()
    assert "What to try" not in str(fit)
    with refused("no remedy 0"):
        fit.remedied()
    assert "Nothing that was tried" in str(sw.fit(sw.example("anscombe"), y="y4", x="x4"))


def test_a_cubic_is_not_raised_further_and_a_line_gets_its_intercept():
    x = np.linspace(1, 10, 60)
    wave = sw.fit(x=x, y=np.sin(2 * x), degree=3)
    assert not any("adding" in words for words in wave.remedies()["remedy"])
    lifted = sw.fit(x=x, y=50 + 2 * x + np.sin(x**3), intercept=False)
    assert lifted.remedies().row(0)[:2] == ("adding an intercept", "y ~ x")


def test_the_end_of_a_long_tail_is_seldom_to_be_left_out():
    assert shares("Exponential errors", 100, 100)[3] <= 0.25


def test_large_data_is_ranked_on_a_sample_and_says_so():
    random = np.random.default_rng(2)
    x = random.uniform(1, 50, 30_000)
    fit = sw.fit(x=x, y=x**1.5 * random.lognormal(0, 0.2, 30_000))
    assert fit.remedies()["formula"][0] == "log(y) ~ log(x)"
    assert "fixed sample" in str(fit)


def test_the_options_that_the_command_line_advises_work(run, tmp_path):
    x = np.arange(1.0, 31)
    y = np.where(x == 12, 90, 2 * x + np.sin(x**2))
    pl.DataFrame({"x": x, "y": y, "name": [f"n{i}" for i in x]}).write_csv(
        path := tmp_path / "a.csv"
    )
    text = " ".join(run("fit", path, "-y", "y", "-x", "x").output.split())
    assert "Is line 13 (y 90, x 12) a mistake" in text
    options = shlex.split(re.search(r"use (--[^,]*),", text)[1])
    again = run("fit", path, "-y", "y", "-x", "x", *options).output
    assert "29 rows used, row 11 left out, none dropped" in again
    before, after = again.split(
        "Left out by choice: line 13 of the file (row 11, counting from 0).\n\n"
    )
    assert before + after == run("fit", path, "-y", "y", "-x", "x", "--remedied", 0).output
    assert "leaving out 1 row" in run("diagnose", path, "-y", "y", "-x", "x", "--remedies").output
    row = sw.fit(path, y="y", x="x").unusual(keep="name").row(0, named=True)
    assert [row[name] for name in ("row", "line", "x", "y", "name")] == [11, 13, 12, 90, "n12.0"]
