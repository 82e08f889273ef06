"""What users really type and save, across the commands."""

import json
import subprocess
import sys

import polars as pl
import pytest
import xlsxwriter

import slopewise as sw
from slopewise.sources.files import parquet
from tests.support import X, Y, close

TREES = ("example:trees", "-y", "Girth", "-x", "Volume")
LINE = ("-y", "y", "-x", "x")


@pytest.fixture
def sales(tmp_path):
    days = [f"2024-01-0{day:.0f}" for day in X]
    pl.DataFrame({"x": days, "y": Y, "shop": ["a"] * 7}).write_csv(tmp_path / "sales.csv")
    return tmp_path / "sales.csv"


def test_unknowns_beside_their_standards_need_a_sheet(run, tmp_path):
    path = tmp_path / "assay.xlsx"
    with xlsxwriter.Workbook(path) as book:
        pl.DataFrame({"x": X, "y": Y}).write_excel(book, "Standards")
        pl.DataFrame({"sample": ["S1", "S2"], "y": [3.0, 4.0]}).write_excel(book, "Unknowns")
    assert "could each be meant" in run("calibrate", path, *LINE, "--unknowns", path).stderr
    found = sw.fit(path, y="y", x="x").inverse_predict(sw.read(path, sheet="Unknowns"))
    assert found["y"].to_list() == [3, 4]


def test_dates_in_calibration_and_in_groups(run, sales):
    assert "2024-01-04" in run("calibrate", sales, *LINE, "--value", 5).stdout
    assert "slope of y on x, per day" in run("fit", sales, "-y", 2, "-x", 1, "--by", 3).stdout


def test_a_file_on_standard_input_is_not_replaced(sales):
    before = sales.read_bytes()
    with sales.open() as stdin:
        command = [sys.executable, "-m", "slopewise", "diagnose", "-", *LINE, "-o", sales]
        result = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert "is the data itself" in result.stderr
    assert sales.read_bytes() == before


@pytest.mark.parametrize("read_together", [0, 2**24])
def test_a_column_that_is_in_the_folder_names(run, tmp_path, monkeypatch, read_together):
    monkeypatch.setattr(parquet, "_GROUP_BYTES", read_together)
    frame = pl.DataFrame({"x": [*X, *X], "y": [*Y, *(2 * Y)], "site": ["007"] * 7 + ["7"] * 7})
    frame.to_pandas().to_parquet(tmp_path / "sites", partition_cols=["site"])
    pattern = str(tmp_path / "sites" / "**" / "*.parquet")
    assert pattern in run("fit", tmp_path / "sites", *LINE).stderr
    tables = (sw.fit_groups(data, y="y", x="x", by="site") for data in (pattern, frame))
    assert pl.DataFrame.equals(*tables)


def test_joint_intervals_and_a_bound(run, trees):
    options = ("--simultaneous", "bonferroni", "--alternative", "less", "--format", "json")
    record = json.loads(run("fit", *TREES, *options).stdout)
    assert record["coefficients"] == trees.coefficients(simultaneous="bonferroni").to_dicts()
    close(record["slope_interval"]["high"], trees.slope.interval(alternative="less").high, 0)


@pytest.mark.parametrize(
    "arguments",
    [
        ["fit", *TREES, "--lags", 3],
        ["fit", *TREES, "--degree", 25],
        ["fit", *TREES, "--level", "nan"],
        ["fit", *TREES, "--null", 1, "--format", "csv"],
        ["predict", *TREES, "--at", 3, "--simultaneous", "working-hotelling"],
        ["plot", *TREES, "-o", "picture.jpg"],
        ["power", "--rho", 2, "-n", 10],
        ["power", "--width", 1, "--sigma", 1, "--design", "1,2,3", "--alpha", 0.5],
    ],
)
def test_a_wrong_call_exits_with_2(run, arguments):
    assert run(*arguments).exit_code == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit example:trees -y Girth -y Height -x Volume", "-y takes one value"),
        ("fit example:trees -y Girth -x Volume Height", "repeat the option"),
        ("fit example:trees -y Girth -x Volume --level 90", "for 90%, give 0.9"),
        ("fit example:trees -y log(Girth) -x Volume", "give a --formula"),
        ("fit example:trees Girth~Volume", "--formula 'Girth~Volume'"),
        ("predict example:trees -y Girth -x Volume -x Height --at 9", "--at Volume=1,Height=1"),
        ("predict example:trees -y Girth -x Volume --at 9 --std-errors hc3", "use --mean"),
        ("fit --summary n=10,sum_x=10,sum_y=142,sum_xx=20,sum_xy=182", "lack 'sum_yy'"),
    ],
)
def test_a_slip_is_named(run, line, message):
    result = run(*line.split())
    assert result.exit_code and message in " ".join(result.stderr.split())
