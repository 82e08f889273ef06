import io
import json

import polars as pl
import pytest

import slopewise as sw
from tests.support import X, Y

TREES = ("correlate", "example:trees")
PAIR = (*TREES, "-x", "Height", "-y", "Volume")


def words(result):
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def test_the_summary_gives_direction_strength_and_cautions(run):
    said = words(run(*PAIR))
    assert "Pearson's r = 0.5982" in said and "t(29) = 4.0205, p = 0.0003784" in said
    assert "moderate and positive: where Height is higher, Volume tends to be higher" in said
    assert "only straight-line association, and does not show cause" in said
    assert "consistent with no correlation" not in said
    said = words(run("correlate", "--r", -0.3, "--n", 10))
    assert "weak and negative" in said and "consistent with no correlation" in said


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
def test_json_and_csv_hold_the_librarys_numbers(run, method):
    options = ("--method", method, "--level", 0.9, "--null", 0.2, "--alternative", "greater")
    record = json.loads(run(*PAIR, *options, "--format", "json").stdout)
    found = sw.correlate(sw.example("trees"), x="Height", y="Volume", method=method)
    assert record["estimate"] == found.estimate
    assert record["conf_low"] == found.interval(level=0.9, alternative="greater").low
    assert record["p_value"] == found.test(0.2, alternative="greater").p_value
    table = pl.read_csv(io.StringIO(run(*PAIR, *options, "--format", "csv").stdout))
    assert table.to_dicts() == [{name: record[name] for name in record if name != "checks"}]


@pytest.mark.filterwarnings("default::slopewise.errors.SlopewiseWarning")
def test_a_matrix_is_a_square_and_names_what_it_leaves_out(run, tmp_path):
    path = tmp_path / "data.csv"
    pl.DataFrame({"a": X, "who": list("abcdefg"), "b": -Y, "k": [1] * 7}).write_csv(path)
    result = run("correlate", path)
    assert "a b k a 1.000 -0.930* n/a b -0.930* 1.000 n/a k n/a n/a n/a" in words(result)
    assert "no correlation for 2 pairs with a constant column" in words(result)
    assert "'who'" in result.stderr
    rows = json.loads(run("correlate", path, "-c", "b", "-c", "k", "--format", "json").stdout)
    assert [(row["x"], row["y"], row["n"], row["estimate"]) for row in rows] == [
        ("b", "k", 7, None)
    ]


@pytest.mark.parametrize("count", [12, 40])
def test_a_wide_table_fits_the_terminal(run, tmp_path, count):
    path = tmp_path / "wide.csv"
    pl.DataFrame({f"\x1b[31m温度 number {k}": Y + X * k for k in range(count)}).write_csv(path)
    result = run("correlate", path)
    assert "28 strongest of" in words(result) and "\x1b" not in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_the_test_can_be_chosen(run):
    pair = ("correlate", "example:anscombe", "-x", "x1", "-y", "y1", "--method", "spearman")
    assert "exact permutation test" in words(run(*pair))
    assert "t approximation" in words(run(*pair, "--test", "asymptotic"))


def test_explain(run):
    assert "= 0.6 × √(18 − 2) / √(1 − 0.6²) = 3" in words(
        run("correlate", "--r", 0.6, "--n", 18, "--explain")
    )
    assert r"\sqrt" in words(run(*PAIR, "--explain", "--format", "markdown"))


@pytest.mark.parametrize("call", [PAIR, TREES])
def test_plot(run, tmp_path, call):
    assert "Pearson's r" in words(run(*call, "--plot", tmp_path / "r.png"))
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")
    assert run(*call, "--plot", tmp_path / "r.txt").exit_code == 2


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        (("correlate",), 2, "Give the data"),
        ((*TREES, "-x", "Girth"), 2, "both -x and -y"),
        ((*TREES, "--explain"), 2, "A matrix takes no --explain"),
        ((*PAIR, "--adjust", "bh"), 2, "takes no --adjust"),
        ((*PAIR, "--test", "exact"), 2, "Pearson's r takes no --test"),
        ((*PAIR, "--explain", "--format", "csv"), 2, "text or markdown"),
        (("correlate", "--r", 0.5, "--n", 9, "--method", "kendall"), 2, "Ranks need the data"),
        ((*TREES, "-x", "Girth", "-y", "Mass"), 1, "'Mass'"),
        ((*PAIR, "--method", "kendall", "--test", "exact"), 1, "limit of 16"),
    ],
)
def test_wrong_calls_and_refusals(run, call, status, message):
    result = run(*call)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
