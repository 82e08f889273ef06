import datetime as dt

import pandas as pd
import polars as pl
import pytest

import slopewise as sw
from tests.sources.reading import cells
from tests.support import refused

RUN = pl.DataFrame(
    {
        "Type": ["Standard", "Blank", " Standard", "QC", "Standard", None],
        "day": [dt.date(2024, 1, day) for day in (1, 1, 1, 2, 2, 2)],
        "rack": [1.0, 2.0, 1.0, 2.0, 1.5, 2.0],
        "x": ["1", "n.d.", "2", "3", "4", "5"],
        "y": [2.5, 0.1, 3.25, 9.0, -7.0, 1.0],
    }
)


@pytest.fixture(params=["csv", "parquet", "ndjson", "xlsx", "polars", "lazy", "pandas", "dict"])
def data(request, tmp_path):
    frames = {"polars": RUN, "lazy": RUN.lazy(), "pandas": RUN.to_pandas(), "dict": RUN.to_dict()}
    if request.param in frames:
        return frames[request.param]
    path = tmp_path / f"run.{request.param}"
    getattr(RUN, f"write_{request.param.replace('xlsx', 'excel')}")(path)
    return path


@pytest.mark.parametrize(
    ("where", "x"),
    [
        ({"type": "Standard"}, [1, 2, 4]),
        ({"Type": ["QC", "Standard"]}, [1, 2, 3, 4]),
        ({"Type": "Standard", "rack": 1}, [1, 2]),
        ({"day": dt.date(2024, 1, 2)}, [3, 4, 5]),
        ({"Type": None}, [5]),
        ({"y": [-7, 2.5]}, [1, 4]),
    ],
    ids=str,
)
def test_only_those_rows_are_read(data, where, x):
    assert cells(sw.read(data, where=where))[0] == x


def test_a_formula_sees_only_those_rows(data):
    fit = sw.fit(sw.read(data, where={"Type": "Standard"}), "y ~ x")
    assert (fit.terms, fit.n, fit.n_dropped) == (("Intercept", "x"), 3, 0)


def test_a_value_that_no_row_has(data):
    with refused("No row has 'Std' in 'Type'. It has 'Standard', 'Blank' and 'QC'"):
        cells(sw.read(data, where={"Type": ["QC", "Std"]}))


def test_a_refusal_still_names_the_line(write):
    with refused("'n.d.' in line 3 of"):
        cells(sw.read(write(RUN.write_csv()), where={"rack": 2}))


def test_rows_of_other_kinds_may_have_other_widths(write):
    path = write("kind,x,y\nD,1,2.5\nE,disk,full,at,noon\nD,2,3\n")
    assert cells(sw.read(path, where={"kind": "D"})) == [[1, 2], [2.5, 3]]


def test_a_value_in_another_case_is_left_out_with_a_warning(write):
    with pytest.warns(sw.SlopewiseWarning, match="'Std' and 'std'"):
        assert cells(sw.read(write("t,x,y\nStd,1,2\nstd,2,3\n"), where={"t": "Std"}))[0] == [1]


def test_missing_in_a_frame_which_is_not_changed():
    frame = pd.DataFrame({"x": [1, -999, 3], "y": ["2", "4", "<LOD"], "g": ["a", "?", "b"]})
    before, source = frame.copy(), sw.read(frame, missing=[-999, "<LOD", "?"])
    assert cells(source, "xy", "g") == [[1, None, 3], [2, 4, None], ["a", None, "b"]]
    assert frame.equals(before)
    with refused("lines= is for files"):
        sw.read(frame, lines=(1, 2))


def test_on_the_command_line(run, write):
    path = write("Run 7\n" + RUN.write_csv() + "\nNotes,1,2,3,4\n")
    options = "--where", "Type=Standard", "--where", "Type=QC", "--lines", "3:8"
    assert "4 rows used" in run("fit", path, "-y", "y", "-x", "x", *options).output
    for wrong in (
        ("--where", "Type"),
        ("--where", "Type!=QC"),
        ("--lines", "3-8"),
        ("--lines", "8:3"),
    ):
        assert run("fit", path, "-y", "y", "-x", "x", *wrong).exit_code == 2
