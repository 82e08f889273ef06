import csv
import datetime as dt
import io
import json
import zipfile

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import slopewise as sw
from slopewise.sources.opening import open_source
from tests.sources.reading import cells
from tests.support import close, refused

FRAME = pl.DataFrame(
    {
        "x": [dt.date(1970, 1, 2), dt.date(1970, 1, 3), dt.date(1970, 1, 5)],
        "y": [1.2345678901234e-7, None, -7.0],
        "g": ["007", "a", "7"],
    }
)
CELLS = [[1, 2, 4], [1.2345678901234e-7, None, -7], ["007", "a", "7"]]
WRITERS = {
    "csv": FRAME.write_csv,
    "parquet": FRAME.write_parquet,
    "arrow": FRAME.write_ipc,
    "arrows": FRAME.write_ipc_stream,
    "jsonl": FRAME.write_ndjson,
    "json": FRAME.write_json,
    "xlsx": FRAME.write_excel,
    "ods": lambda path: pd.DataFrame(FRAME.to_dicts()).to_excel(path, index=False, engine="odf"),
}


@pytest.mark.parametrize("form", WRITERS)
def test_every_format_under_an_awkward_name_and_as_a_stream(form, tmp_path, write):
    WRITERS[form](tmp_path / f"plain.{form}")
    contents = (tmp_path / f"plain.{form}").read_bytes()
    path = write(contents, f"данные [1]/my data (2).{form.upper()}")
    for data in path, str(path), [path], io.BytesIO(contents):
        assert cells(data, ["X", "2"], ["g"]) == CELLS
    source = open_source(path)
    assert (source.paths, source.description) == ((path,), str(path))
    assert source.kinds(source.column_names())[:2] == ["number", "number"]
    assert source.select(["X"]).clocks["x"].kind == "date"
    with refused("no column 'gg'.*Did you mean 'g'"):
        cells(path, ["gg"])


@pytest.mark.parametrize("form", [form for form in WRITERS if form != "csv"])
def test_a_file_that_is_cut_off_gets_one_line(form, tmp_path, write):
    WRITERS[form](tmp_path / f"plain.{form}")
    contents = (tmp_path / f"plain.{form}").read_bytes()
    with refused("^[^\n]*(cut off|not one whole JSON object)[^\n]*$"):
        cells(write(contents[: len(contents) * 3 // 4], f"cut.{form}"))


def test_what_is_no_file(tmp_path):
    with refused("is a folder"):
        cells(tmp_path)
    with refused("There is no file"):
        cells(tmp_path / "absent.csv")
    with refused("No file matches"):
        cells(str(tmp_path / "*.csv"))


def test_json_lines(write):
    lines = ['{"y": "2.5", "x": 1, "n": [1]}', "", '{"x": 2}', '{"x": 1152921504606846977, "y": 1}']
    table = open_source(write("\n".join(lines), "a.jsonl")).select(["x", "y"])
    assert table.whole().numbers["x"].values.tolist() == [1, 2, 2**60 + 1]
    with refused("'y' has '<LOD' in line 5"):
        cells(write("\n".join([*lines, json.dumps({"y": "<LOD"})]), "a.jsonl"))


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    if str(cell).startswith("#"):
                        sheet.write_formula(i, j, "=1/0", None, cell)
                    else:
                        sheet.write(i, j, cell)
    return path


@pytest.fixture
def book(tmp_path):
    return lambda **sheets: workbook(tmp_path / "book.xlsx", **sheets)


TABLE = [["x", "y"], [1, 2.5], [2, 3.25], [4, -7]]
CLEAN = [[1, 2, 4], [2.5, 3.25, -7]]


def test_the_sheet_and_the_header_are_those_with_the_columns(book):
    rows = [["A title"], [], *([None, *row] for row in TABLE[:2]), [], [None, "2", " 3.25"]]
    path = book(Notes=[["Read me"]], Empty=[], Data=[*rows, [None, 4, -7]])
    assert cells(path) == cells(path, ["2", "3"]) == CLEAN


def test_several_sheets_that_fit(book):
    path = book(May=[["x", "y"], [0, 0], [1, 1]], June=TABLE)
    with refused("Sheets 'May' and 'June' of .* could each be meant.*sheet='May'"):
        cells(path)
    assert cells(sw.read(path, sheet="june")) == cells(sw.read(path, sheet=2)) == CLEAN
    with refused("no sheet 'July'.*'May' and 'June'"):
        cells(sw.read(path, sheet="July"))


def test_errors_and_totals_in_a_sheet(book):
    assert cells(book(S=[*TABLE, [5, "#N/A"]])) == [[1, 2, 4, 5], [2.5, 3.25, -7, None]]
    with refused("'y' has '#DIV/0!' in row 6 of sheet 'S'"):
        cells(book(S=[[], *TABLE, [5, "#DIV/0!"]]))
    path = book(S=[*(["a", *row] for row in TABLE), ["Total", 7, -1.25]])
    with refused("Row 5 of sheet 'S' .* labelled 'Total'"):
        cells(path)
    assert cells(sw.read(path, footer=1)) == CLEAN


def test_true_numbers_beside_typed_ones_keep_their_value(book):
    path = book(S=[["x"], [1.234], ["1.234,5"], ["2.000"]])
    assert cells(path, ["x"]) == [[1.234, 1234.5, 2000]]


def test_times_in_a_sheet(book):
    rows = [
        [dt.datetime(1970, 1, 2), dt.time(6), dt.timedelta(hours=6)],
        [dt.datetime(1970, 1, 2, 12), dt.time(18), dt.timedelta(hours=36)],
    ]
    close(cells(book(S=[["a", "b", "c"], *rows]), "abc"), [[1, 1.5], [0.25, 0.75], [0.25, 1.5]])


def test_a_workbook_past_the_limit_or_a_zip_of_something_else(book, tmp_path):
    path = tmp_path / "far.xlsx"
    with xlsxwriter.Workbook(path) as far:
        sheet = far.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        sheet.write(1_000_000, 16_000, 1)
    with refused("past the limits of a workbook"):
        cells(path)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "x,y\n1,2\n")
    with refused("a zip archive, not a workbook"):
        cells(tmp_path / "a.zip")
    with refused("is empty"):
        cells(book(S=[]))


@pytest.mark.parametrize(
    "option",
    [
        {"separator": "ab"},
        {"decimal": ";"},
        {"decimal": ",", "thousands": ","},
        {"header": -1},
        {"footer": 1.5},
        {"encoding": "klingon"},
        {"date_format": "dd/mm/yyyy"},
        {"sheet": 0},
    ],
    ids=str,
)
def test_a_wrong_option_is_named(option, write):
    with refused(next(iter(option))):
        sw.read(write("x,y\n1,2\n"), **option)


@pytest.mark.parametrize(
    ("start", "name", "call"),
    [
        (b"<stata_dta><header>", "a.bin", "Stata.*read_stata"),
        (b"r\x02\x01\x00\x02\x00", "a.dta", "Stata.*read_stata"),
        (b"$FL2@(#) IBM SPSS", "a.sav", "SPSS.*read_spss"),
        (bytes(12) + b"\xc2\xea\x81\x60", "a.sas7bdat", "SAS.*read_sas"),
        (b"HEADER RECORD*******LIBRARY", "a.xpt", "SAS.*read_sas"),
    ],
)
def test_files_of_other_programs_are_named(start, name, call, write):
    with refused(call):
        cells(write(start, name))
    assert cells(write("x,y\n1,2\n", name)) == [[1], [2]]


def test_a_long_cell_leaves_the_csv_module_as_it_was(write):
    assert cells(write(f'x,y,shape\n1,2,"{"a," * 100_000}"\n')) == [[1], [2]]
    assert csv.field_size_limit() == 131_072


def test_a_mistyped_name_among_very_many(write):
    names = ",".join(f"gene_{i:05}" for i in range(99_999))
    with refused("Did you mean 'gene_54321'"):
        cells(write(f"{names}\n{'1,' * 99_998}1\n"), ["gen_54321"])
