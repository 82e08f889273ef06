import datetime as dt
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import slopewise as sw
from slopewise.sources.frames.convert import to_column, to_labels
from slopewise.sources.opening import open_source
from tests.sources.reading import cells
from tests.support import W, X, Y, close, refused

DAYS = [dt.date(1970, 1, 2), None, dt.date(1970, 1, 4)]
MOMENTS = [dt.datetime(1970, 1, 2), None, dt.datetime(1970, 1, 4)]
SPANS = [dt.timedelta(1), None, dt.timedelta(3)]
GAPPED = {
    "list": [1, None, 3.0],
    "tuple of mixed types": (True, pd.NA, Fraction(3)),
    "decimals": [Decimal(1), Decimal("NaN"), Decimal("3.0")],
    "text": [" 1", "NA", "3e0"],
    "text and numbers": ["1", np.nan, 3],
    "bytes": np.array([b"1", b"", b"3"]),
    "masked": np.ma.masked_equal(np.array([1, 9, 3], ">i2"), 9),
    "masked text": np.ma.masked_equal(["1", "?", "3"], "?"),
    "long double": np.array([1, np.nan, 3], np.longdouble),
    "one column": np.array([[1], [np.nan], [3]]),
    "dates": DAYS,
    "datetimes": MOMENTS,
    "dates and timestamps": [DAYS[0], pd.NaT, pd.Timestamp(MOMENTS[2])],
    "aware datetimes": [m and m.replace(hour=1, tzinfo=ZoneInfo("Europe/Oslo")) for m in MOMENTS],
    "timedeltas": SPANS,
    **{f"M8[{unit}]": np.array(DAYS, "M8[D]").astype(f"M8[{unit}]") for unit in ("D", "h", "ns")},
    "m8[m]": np.array(SPANS, "m8[m]"),
    **{
        f"pandas {dtype}": pd.Series([1, None, 3], dtype=dtype)
        for dtype in ("Int8", "Float32", "int64[pyarrow]", "category", "object", "Sparse[float]")
    },
    "pandas text": pd.Series(["1", None, "3"]),
    "pandas array": pd.array([1, None, 3]),
    "pandas zone": pd.Series(MOMENTS).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "pandas offset": pd.Series(MOMENTS).dt.tz_localize("UTC").dt.tz_convert("+05:30"),
    "pandas periods": pd.PeriodIndex(DAYS, freq="D"),
    "pandas timedeltas": pd.Series(SPANS),
    **{
        f"polars {dtype}": pl.Series([1, None, 3]).cast(dtype)
        for dtype in (pl.UInt64, pl.Int128, pl.Float16, pl.Decimal(9, 2), pl.Date, pl.String)
    },
    "polars durations": pl.Series(SPANS),
    "arrow": pa.chunked_array([[1], [None, 3]]),
    "arrow dictionary": pa.array([1, None, 3]).dictionary_encode(),
}


@pytest.mark.parametrize("name", GAPPED)
def test_containers(name):
    assert cells({"x": GAPPED[name]}, ["x"]) == [[1, None, 3]]


def test_iterables_times_and_large_integers():
    assert cells({"x": range(2), "y": (v for v in [dt.time(6), None])}) == [[0, 1], [0.25, None]]
    assert to_column([2**60 + 1, None], "x").values[0] == 2**60 + 1
    assert to_column([2**70, 1], "x").floats().tolist() == [2.0**70, 1]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1j, 2], "complex128 values"),
        ([1, [2, 3]], "holds lists"),
        (np.ones((2, 2, 2)), "one column"),
        ({1, 2}, "must be a sequence"),
        (3.0, "must be a sequence"),
        ([1, object()], "in row 1"),
        ([10**400], "beyond 1e308"),
        (["1", "1,200"], "'1,200' in row 1, which is ambiguous"),
        (pl.Series([[1], [2]]), "List"),
        (np.array([1], "m8[M]"), "months or years"),
    ],
)
def test_values_that_are_refused(values, message):
    with refused(message):
        to_column(values, "x")


FRAMES = {
    "dict": lambda columns: columns,
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
    "record batch": pa.record_batch,
    "record array": lambda columns: pd.DataFrame(columns).to_records(index=False),
    "records": lambda columns: pd.DataFrame(columns).to_dict("records"),
}
COLUMNS = {
    "X": [1, 2, 4],
    "y": ["1", "?", "3"],
    "*": [0.5] * 3,
    "g": list("aba"),
    "z": [[1, 2]] * 3,
}


@pytest.mark.parametrize("name", FRAMES)
def test_frames(name):
    source = open_source(FRAMES[name](COLUMNS))
    assert source.column_names() == list(COLUMNS)
    assert source.kinds(list("xygz")) == ["number", "number", "text", "other"]
    assert source.select(["x"], ["G"]).numbers == ("X",)
    assert cells(source, ["x", "*"], ["g"]) == [[1, 2, 4], [0.5] * 3, list("aba")]
    with refused(r"'y' has '\?' in row 1"):
        cells(source)
    with refused("no column 'gg'.*Did you mean 'g'.*'X', 'y'"):
        cells(source, ["gg"])


def test_two_columns_of_one_name():
    with refused("'x' is the name of columns 1 and 3"):
        cells(pd.DataFrame([[1, 2, 3]], columns=["x", "y", "x"]))


@pytest.mark.parametrize("role", ["x", "weights"])
@pytest.mark.parametrize("index", [range(6, -1, -1), range(10, 17)])
def test_series_whose_indexes_differ(role, index):
    roles = {"x": pd.Series(X), "y": pd.Series(Y), "weights": pd.Series(W)}
    close(sw.fit(**roles).slope.estimate, 0.703333, rtol=1e-6)
    roles[role].index = index
    with refused("indexes of .* differ"):
        sw.fit(**roles)


def test_several_predictors_as_values():
    expected = sw.fit({"a": X, "b": W, "y": Y}, y="y", x=["a", "b"]).sse
    matrix = np.column_stack([X, W])
    for x in (
        matrix,
        matrix.tolist(),
        pd.DataFrame(matrix),
        pl.DataFrame(matrix),
        pa.table([X, W], ["a", "b"]),
    ):
        assert sw.fit(x=x, y=Y).sse == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["a", None, np.nan], ["a", None, None]),
        ([1, None, np.int64(2)], [1, None, 2]),
        ([1, 2**200], ["1", str(2**200)]),
        ([1, "a"], ["1", "a"]),
        (np.array([1.5, np.nan]), [1.5, None]),
        (np.ma.masked_equal([1, 9], 9), [1, None]),
        (np.array(["007", "7"]), ["007", "7"]),
        (np.array(DAYS, "M8[D]"), DAYS),
        (pd.Series(["a", None], dtype=object), ["a", None]),
        (pd.Series(["a", None], dtype="category"), ["a", None]),
        (pd.Series([3, None], dtype="Int8"), [3, None]),
        (pd.cut(pd.Series([1, 9]), [0, 5]), ["(0, 5]", None]),
    ],
)
def test_labels(values, expected):
    assert to_labels(values, "g").to_list() == expected


def test_a_fit_keeps_its_own_copy_of_small_labels():
    groups = np.array([1, 2])
    labels = to_labels(groups, "g")
    groups[0] = 9
    assert labels.to_list() == [1, 2]


def test_plain_lists_load_no_reader():
    probe = (
        "import sys, slopewise as sw; sw.fit(x=[1, 2, None, 4], y=[1.5, 3, 4, 4]); "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"pandas", "pyarrow", "fastexcel", "slopewise.sources.files.file_set"} & set(loaded)
