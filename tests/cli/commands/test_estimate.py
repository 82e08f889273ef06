import io
import json
import shlex

import polars as pl
import pytest

import slopewise as sw
from tests.support import close

FORMULA = "mass ~ flipper * species + sex"
MODEL = ("example:penguins", "--formula", FORMULA)
PENGUINS = sw.example("penguins")
FIT = sw.fit(PENGUINS, FORMULA)
ASKED = {
    "estimate --means species --means sex": lambda: FIT.means(["species", "sex"]),
    "estimate --differences species --adjust bh": lambda: FIT.differences("species", adjust="bh"),
    "estimate --slopes flipper --by species --level 0.9": lambda: FIT.slopes(
        "flipper", by="species", level=0.9
    ),
    "estimate --standardized": lambda: FIT.coefficients(standardized=True),
    "estimate --statistics": FIT.statistics,
    "estimate --bootstrap --runs 199 --seed 3": lambda: FIT.bootstrap(199, 3),
    "compare --terms": FIT.term_tests,
    "compare --sequential": lambda: FIT.term_tests(sequential=True),
    "fit --absorb island": lambda: sw.fit(PENGUINS, FORMULA, absorb="island").coefficients(),
    "fit --by year": lambda: sw.fit_groups(PENGUINS, FORMULA, by="year"),
}


@pytest.mark.parametrize("asked", ASKED)
def test_a_command_gives_the_librarys_table(run, asked):
    command, *options = asked.split()
    table = pl.read_csv(io.StringIO(run(command, *MODEL, *options, "--format", "csv").stdout))
    assert table.rows() == ASKED[asked]().rows()
    assert run(command, *MODEL, *options).exit_code == 0


def test_a_combination_and_a_ratio(run):
    above = "--sum", "flipper=1", "--sum", "sex=-2", "--format", "json"
    (row,) = json.loads(run("estimate", *MODEL, *above).stdout)
    close(
        [row["conf_low"], row["conf_high"]],
        [*FIT.estimate({"flipper": 1, "sex": -2}).interval()],
        0,
    )
    (row,) = json.loads(run("estimate", *MODEL, *above, "--over", "flipper=1").stdout)
    close(row["conf_low"], FIT.ratio({"flipper": 1, "sex": -2}, "flipper").interval().low, 0)


def test_the_summarys_advice_can_be_typed(run):
    advice = " ".join(run("fit", *MODEL).stdout.split()).split("use slopewise ")[1].split(".")[0]
    command, *options = shlex.split(advice)
    assert "The slope of mass on flipper by species" in run(command, *MODEL, *options).stdout


def test_other_commands(run, tmp_path):
    assert "F(1, 326) = 186.96" in run("compare", *MODEL, "--term", "sex").stdout
    assert "(1)" in run("compare", *MODEL, "--beside", "mass ~ flipper").stdout
    pair = "example:penguins", "-x", "length", "-y", "depth", "--format", "json"
    found = json.loads(run("correlate", *pair, "--given", "species").stdout)
    assert (
        found["estimate"] == sw.correlate(PENGUINS, x="length", y="depth", given="species").estimate
    )
    assert (
        len(json.loads(run("correlate", *pair, "--by", "sex", "--method", "kendall").stdout)) == 3
    )
    effect = "--kind", "effect", "--term", "flipper", "--by", "sex", "--limits", "none"
    run("plot", *MODEL, *effect, "-o", tmp_path / "effect.svg")
    assert "mass against flipper, by sex" in (tmp_path / "effect.svg").read_text("utf-8")


@pytest.mark.parametrize(
    "options", ["", "--means sex --statistics", "--means sex --seed 1", "--means sex --by sex"]
)
def test_a_wrong_call(run, options):
    assert run("estimate", *MODEL, *options.split()).exit_code == 2
