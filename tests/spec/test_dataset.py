"""What a fit keeps of its rows, and of their source."""

import copy
import gc
import io
import pickle
import tempfile

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import slopewise as sw
from slopewise.sources import memory_tables
from slopewise.sources.streams import stream
from tests.support import W, X, Y, close, refused

LINE = {"y": "y", "x": "x"}


@pytest.fixture
def series():
    """Errors that wander in the order of t, in shuffled rows."""
    random = np.random.default_rng(3)
    x = random.normal(size=300)
    frame = pd.DataFrame({"t": range(300), "x": x, "y": x + random.normal(size=300).cumsum()})
    return frame.sample(frac=1, random_state=1).reset_index(drop=True)


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    if request.param == "large":
        for module in (memory_tables, stream):
            monkeypatch.setattr(module, "SMALL_ROWS", 50)


def test_order_by_never_pairs_a_changed_frame_with_the_fitted_rows(series, size):
    fit = sw.fit(series, **LINE)
    in_order = sw.fit(series.sort_values("t"), **LINE).durbin_watson()
    close(fit.durbin_watson(order_by="t").statistic, in_order.statistic)
    series["unused"] = 0
    assert fit.check("t")["concern"][3]
    series[list(series)] = series.sort_values("t").reset_index(drop=True)
    for order in ("t", series["t"], series["t"].to_numpy()):
        with refused("data has changed"):
            fit.durbin_watson(order_by=order)


def test_order_by_never_pairs_a_changed_file_with_the_fitted_rows(series, tmp_path):
    series.to_csv(path := tmp_path / "series.csv", index=False)
    fit = pickle.loads(pickle.dumps(sw.fit(path, **LINE)))
    assert fit.durbin_watson(order_by="t").p_value < 1e-30
    series.sort_values("t").to_csv(path, index=False)
    with refused("data has changed"):
        fit.durbin_watson(order_by="t")


SOURCES = {
    "polars": lambda frame: frame,
    "pandas": pl.DataFrame.to_pandas,
    "dict": lambda frame: frame.to_dict(as_series=False),
    "lazy": pl.DataFrame.lazy,
    "duckdb": lambda frame: duckdb.from_arrow(frame.to_arrow()),
    "arrow stream": pa.RecordBatchReader.from_stream,
    "open file": lambda frame: io.StringIO(frame.write_csv()),
}


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
def test_a_copy_has_its_own_rows_and_no_other_column(make, series, size, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    frame = pl.from_pandas(series).with_columns(patient=pl.lit("CONFIDENTIAL NAME"))
    fit = sw.fit(make(frame), **LINE)
    residuals, stored, duplicate = fit.residuals(), pickle.dumps(fit), copy.deepcopy(fit)
    del fit
    gc.collect()
    assert b"CONFIDENTIAL" not in stored
    close(duplicate.residuals(), residuals, 0)
    del duplicate
    gc.collect()
    assert not list(tmp_path.iterdir())
    close(pickle.loads(stored).residuals(), residuals, 0)
    with refused("keeps only the columns of its model"):
        pickle.loads(stored).check("t")


@pytest.mark.parametrize("make", [sw.correlate, sw.bivariate_normal, sw.theil_sen])
def test_other_results_keep_no_other_column(make):
    result = make({"x": X, "y": Y, "patient": ["CONFIDENTIAL"] * 7}, **LINE)
    assert b"CONFIDENTIAL" not in pickle.dumps(result)


def test_values_of_weights_beside_a_column_named_weights():
    fit = sw.fit({"weights": X, "y": Y}, y="y", x="weights", weights=W)
    assert fit.slope == sw.fit(x=X, y=Y, weights=W).slope


def test_two_columns_of_one_name_chosen_by_number():
    fit = sw.fit(io.StringIO("a,a\n1,2\n2,5\n3,6\n"), y="2", x="1")
    assert (fit.terms[1], fit.slope.estimate) == ("a (column 1)", 2)


@pytest.mark.parametrize("rounded_first", [False, True])
def test_precision_is_that_of_the_coarsest_batch(rounded_first, tmp_path, monkeypatch):
    """z is 3x in both files: exactly in one, and to 7 digits in the other."""
    monkeypatch.setattr(stream, "SMALL_ROWS", 1)
    x = np.arange(40)
    whole = pl.DataFrame({"x": x, "z": 3 * x, "y": np.sin(x)})
    rounded = whole.with_columns(x=pl.Series(x / 7, dtype=pl.Float32))
    rounded = rounded.with_columns(z=pl.Series(3 * x / 7, dtype=pl.Float32))
    for name, part in zip("ba" if rounded_first else "ab", (whole, rounded), strict=True):
        part.write_parquet(tmp_path / f"{name}.parquet")
    files = str(tmp_path / "*.parquet")
    with refused("collinear"):
        sw.fit(files, y="y", x=["x", "z"])


def test_rows_that_are_held_for_the_checks_are_those_of_the_fit():
    x, y = np.random.default_rng(0).normal(size=(2, 150_000))
    fit = sw.fit(x=x, y=y)
    y[7] += 1
    with refused("has changed since the fit"):
        fit.check()
