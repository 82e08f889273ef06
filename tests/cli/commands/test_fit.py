import io
import json

import polars as pl
import pytest

import slopewise as sw
from slopewise.cli.flags import as_flag
from slopewise.cli.main import COMMANDS
from tests.support import close

TREES = ("example:trees", "-y", "Girth", "-x", "Volume")


def test_text_is_the_printed_fit_with_flags_for_options(run):
    fit = sw.fit("example:trees", y="Girth", x="Volume")
    assert run("fit", *TREES).stdout == f"{fit.summary().worded(as_flag)}\n"


def test_json_is_not_rounded(run, trees):
    record = json.loads(run("fit", *TREES, "--format", "json", "--level", 0.9).stdout)
    assert record["coefficients"] == trees.coefficients(level=0.9).to_dicts()
    assert record["anova"] == trees.anova().to_dicts()
    assert [record[name] for name in ("n", "n_dropped", "sigma")] == [31, 0, trees.sigma]


def test_csv_and_markdown(run, trees):
    assert pl.read_csv(io.StringIO(run("fit", *TREES, "--format", "csv").stdout)).equals(
        trees.coefficients()
    )
    assert "| Volume | 0.184632 |" in run("fit", *TREES, "--format", "markdown").stdout


@pytest.mark.parametrize(
    ("flags", "method", "options"),
    [
        ([], "predict", {}),
        (["-m", 3, "--alternative", "less"], "predict", {"m": 3, "alternative": "less"}),
        (
            ["--mean", "--simultaneous", "bonferroni"],
            "mean_response",
            {"simultaneous": "bonferroni"},
        ),
    ],
)
def test_predict(run, trees, flags, method, options):
    result = run("predict", *TREES, "--at", 20, "--at", 90, "--format", "csv", *flags)
    close(pl.read_csv(io.StringIO(result.stdout)), getattr(trees, method)([20, 90], **options), 0)
    assert "outside the range" in run("predict", *TREES, "--at", 90, *flags).stdout


def test_predict_with_several_predictors(run):
    result = run(
        "predict", *TREES, "-x", "Height", "--at", "Volume=20,Height=70", "--format", "json"
    )
    fit = sw.fit(sw.example("trees"), y="Girth", x=["Volume", "Height"])
    assert json.loads(result.stdout) == fit.predict({"Volume": 20, "Height": 70}).to_dicts()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["fit", "no-such-file.csv", "-y", "a"], 1),
        (["fit", *TREES, "-x", "Volume"], 1),
        (["fit", "example:trees"], 2),
        (["fit", *TREES, "--level", 95], 2),
        (["predict", *TREES], 2),
    ],
)
def test_failures_go_to_standard_error(run, arguments, status):
    result = run(*arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert result.stderr.splitlines()[-1].startswith("Error: ")


def test_a_test_of_the_slope(run, trees):
    options = ("--null", 0.17, "--alternative", "greater")
    test = json.loads(run("fit", *TREES, *options, "--format", "json").stdout)["slope_test"]
    assert test["p_value"] == trees.slope.test(0.17, alternative="greater").p_value
    assert "against slope > 0.17: t(29) = 1.6229" in run("fit", *TREES, *options).stdout


def test_version(run):
    assert sw.__version__ in run("--version").stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(run, command):
    assert f"  slopewise {command} " in run(command, "--help").stdout.split("Examples:")[1]


def test_a_saved_fit_stands_in_for_the_data_and_takes_more(run, record, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cars = sw.example("cars")
    cars[:30].write_csv("old.csv")
    cars[30:].write_csv("new.csv")
    assert run("fit", "old.csv", "-y", "dist", "-x", "speed", "--save", "m.json").exit_code == 0
    assert run("fit", "new.csv", "--update", "m.json", "--save", "m.json").exit_code == 0
    for line in (
        "predict --at 9",
        "calibrate --value 9",
        "compare --null speed=3",
        "power --slope 1",
    ):
        assert record(f"{line} --model m.json") == record(f"{line} example:cars -y dist -x speed")
    assert "rows are needed" in run("diagnose", "--model", "m.json").stderr
    assert (
        "is the data itself"
        in run("fit", "new.csv", "--update", "m.json", "--save", "new.csv").stderr
    )
    for wrong in (
        "fit new.csv --model m.json",
        "fit --model m.json -x speed",
        "fit --update m.json",
    ):
        assert run(*wrong.split()).exit_code == 2


def test_known_errors(run):
    flags = "fit", "example:trees", "-y", "Volume", "-x", "Girth"
    assert "--method york" in " ".join(run(*flags, "--weights", "Height").stdout.split())
    result = run(*flags, "--method", "york", "--sd-y", "Height", "--sd-x", 0.5, "--format", "json")
    expected = sw.york(sw.example("trees"), y="Volume", x="Girth", sd_y="Height", sd_x=0.5)
    assert json.loads(result.stdout) == expected.to_dict()
