import datetime as dt
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

import slopewise as sw
from slopewise.sources.files import parquet as reader
from tests.sources.reading import cells

XY = {"x": [1, 2, 4], "y": [2.5, 3.25, -7]}


@pytest.fixture(params=["whole", "streamed"])
def path(request, tmp_path, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(reader, "_GROUP_BYTES", 0)
    return tmp_path / "a.parquet"


@pytest.mark.parametrize(("year", "unit"), [(1500, "us"), (2500, "us"), (2024, "ns")])
def test_int96_in_any_year(year, unit, path):
    days = [(dt.date(year, 1, day) - dt.date(1970, 1, 1)).days for day in (1, 2, 4)]
    ticks = [day * 86_400 * {"us": 10**6, "ns": 10**9}[unit] + 7 * (day > 0) for day in days]
    table = pa.table({"x": pa.array(ticks, pa.timestamp(unit)), "y": XY["y"]})
    parquet.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert sw.read(path).select(["x"]).whole().numbers["x"].values.tolist() == ticks


def test_an_unused_column_of_a_type_that_one_library_lacks(path, capfd):
    for odd in (
        pa.array([1, 2, 3], pa.timestamp("us", "+05:30")),
        pa.array([Decimal(1)] * 3, pa.decimal256(50)),
    ):
        parquet.write_table(pa.table({**XY, "odd": odd}), path)
        assert sw.fit(path, "y ~ x").n == 3
    pl.DataFrame({**XY, "odd": pl.Series([1, 2, 3], dtype=pl.Int128)}).write_parquet(path)
    assert cells(path) == list(XY.values())
    assert not capfd.readouterr().err


def test_categories_keep_their_order(path):
    levels, doses = ["none", "low", "high"], ["low", "high", "none"] * 2
    frame = pd.DataFrame({"g": pd.Categorical(doses, levels, True), "y": [2, 5, 1, 3, 7, 0]})
    polars = pl.DataFrame({"g": pl.Series(doses, dtype=pl.Enum(levels)), "y": frame["y"].tolist()})
    for write in frame.to_parquet, polars.write_parquet:
        write(path)
        assert sw.fit(path, "y ~ g").terms == ("Intercept", "g[T.low]", "g[T.high]")
        assert sw.correlate(path, x="g", y="y", method="kendall").estimate > 0.89


def test_folders_that_writers_keep_for_themselves(path):
    for folder in "k=1", "_k=2", "_temporary/0/k=1", "k=1/_delta_log", ".hidden":
        (path.parent / folder).mkdir(parents=True)
        pl.DataFrame(XY).write_parquet(path.parent / folder / "part.parquet")
    assert len(cells(str(path.parent / "**/*.parquet"))[0]) == 6
    assert cells(str(path.parent / "_temporary/**/*.parquet"), "x", "k") == [XY["x"], ["1"] * 3]
