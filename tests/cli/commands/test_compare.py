import io
import json

import polars as pl
import pytest

import slopewise as sw
from tests.support import close, oracle

R = oracle("diagnostics")
LINE = ("-y", "breaks", "-x", "x")


@pytest.fixture
def breaks(tmp_path):
    pl.DataFrame(R["breaks"], strict=False).write_csv(tmp_path / "breaks.csv")
    return tmp_path / "breaks.csv"


def test_two_formulas(run, breaks):
    models = ("--reduced", "breaks ~ x", "--full", "breaks ~ x * tension")
    test = json.loads(run("compare", breaks, *models, "--format", "json").stdout)
    close([test[name] for name in ("df_numerator", "df", "statistic", "p_value")], R["lines"][2])
    assert f"{test['sse_full']:.6g}" in run("compare", breaks, *models).stdout


def test_values_of_coefficients(run, breaks):
    result = run(
        "compare", breaks, *LINE, "--null", "x=-0.2", "--null", "Intercept=30", "--format", "csv"
    )
    expected = sw.fit(breaks, y="breaks", x="x").test({"x": -0.2, "Intercept": 30})
    assert pl.read_csv(io.StringIO(result.stdout))["statistic"][0] == expected.statistic


def test_lines_of_groups(run, breaks, tmp_path):
    result = run(
        "compare", breaks, *LINE, "--by", "tension", "--format", "csv", "--plot", tmp_path / "a.svg"
    )
    close(pl.read_csv(io.StringIO(result.stdout)).drop("hypothesis"), R["lines"])
    assert (tmp_path / "a.svg").read_text().count("<path") > 10
    assert "differ in height" in " ".join(
        run("compare", breaks, *LINE, "--by", "tension").stdout.split()
    )


def test_a_fit_for_each_group(run, breaks):
    result = run("fit", breaks, *LINE, "--by", "wool", "--by", "tension", "--format", "json")
    table = sw.fit_groups(breaks, y="breaks", x="x", by=["wool", "tension"])
    assert json.loads(result.stdout) == table.to_dicts()
    assert (
        "6 groups; 54 rows used"
        in run("fit", breaks, *LINE, "--by", "wool", "--by", "tension").stdout
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare"],
        ["compare", "--null", "x"],
        ["compare", "--null", "x=1", "--by", "wool"],
        ["fit", "--by", "wool", "--std-errors", "hc3"],
        ["fit", "--by", "wool", "--null", 1],
        ["fit", "--sd-x", 1],
    ],
)
def test_options_are_never_silently_ignored(run, breaks, arguments):
    assert run(arguments[0], breaks, *LINE, *arguments[1:]).exit_code == 2
