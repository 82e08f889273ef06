import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest

import slopewise as sw
from slopewise.sources.cells.series import from_days
from slopewise.sources.column import Clock
from tests.support import W, X, Y, close, refused

OSLO = ZoneInfo("Europe/Oslo")
AT_4 = 4.83125


def test_points_in_any_container(tmp_path):
    fit = sw.fit(x=X, y=Y)
    named, bare = tmp_path / "named.csv", tmp_path / "bare.txt"
    named.write_text("note;X\na;4,0\n")
    bare.write_text("4\n")
    frames = pd.DataFrame({"x": [4]}), pl.LazyFrame({"x": [4]}), [{"x": 4}], {"x": 4}
    values = 4, "4", np.float16(4), np.array(4), [4], np.array([[4]]), pd.Series([4], [9])
    for at in *values, *frames, named, str(bare), sw.read(named):
        table = fit.predict(at)
        close(table["x", "estimate"].row(0), [4, AT_4])


def test_several_predictors():
    fit = sw.fit({"a": X, "b": W, "y": Y}, y="y", x=["a", "b"])
    expected = fit.predict({"a": [1, 2], "b": [5, 5]})
    for at in {"b": 5, "a": [1, 2]}, np.array([[1, 5], [2, 5]]):
        assert fit.predict(at).equals(expected)
    assert fit.predict(pd.Series({"b": 5, "a": 1})).equals(expected[:1])


def dated(make):
    return sw.fit(x=[make(dt.timedelta(day)) for day in X], y=Y)


@pytest.mark.parametrize(
    "at",
    [
        dt.date(2024, 1, 5),
        dt.datetime(2024, 1, 5),
        np.datetime64("2024-01-05"),
        np.datetime64("2024-01-05T00:00:00"),
        pd.Timestamp("2024-01-05"),
        "2024-01-05",
        "5 Jan 2024",
    ],
    ids=repr,
)
@pytest.mark.parametrize("start", [dt.date(2024, 1, 1), dt.datetime(2024, 1, 1, tzinfo=OSLO)])
def test_dates_without_a_zone_are_in_that_of_the_data(at, start):
    table = dated(lambda days: start + days).predict(at)
    close(table["estimate"], [AT_4])
    assert str(table["x"][0]).startswith("2024-01-05")


def test_time_zones():
    fit = dated(lambda days: dt.datetime(2024, 1, 1, tzinfo=OSLO) + days)
    table = fit.predict("2024-01-04T23:00Z")
    close(table["estimate"], [AT_4])
    assert table["x"].dtype.time_zone == "Europe/Oslo"
    with refused("twice or never"):
        fit.predict("2024-10-27 02:30")
    with refused("at has a time zone and 'x' has none"):
        dated(lambda days: dt.datetime(2024, 1, 1) + days).predict("2024-01-04T23:00Z")


def test_points_that_are_refused():
    with refused("at gives numbers for 'x'. Give dates"):
        dated(lambda days: dt.date(2024, 1, 1) + days).predict(19727)
    with refused("Give durations"):
        dated(lambda days: days).predict(4)
    with refused("at gives dates for 'x'. Give numbers"):
        sw.fit(x=X, y=Y).predict("2024-01-05")
    with refused("infinite value of 'x' in row 1"):
        sw.fit(x=X, y=Y).predict([1, np.inf])


def test_a_missing_point_has_no_estimate():
    table = dated(lambda days: days).predict([dt.timedelta(4), None])
    assert table["x"].to_list() == [dt.timedelta(4), None]
    assert table["estimate"].null_count() == 1


@pytest.mark.parametrize(
    ("clock", "days", "expected"),
    [
        (Clock("date", 1), [1, np.nan, np.inf, 1e7], [dt.date(1970, 1, 2), None, None, None]),
        (Clock("date", 1), [1.5], [dt.datetime(1970, 1, 2, 12)]),
        (Clock("datetime", 1, "Europe/Oslo"), [0], [dt.datetime(1970, 1, 1, 1, tzinfo=OSLO)]),
        (Clock("duration", 1), [-1.5], [dt.timedelta(-1.5)]),
        (Clock("time", 1), [0.25], [dt.time(6)]),
        (Clock("time", 1), [1.25], [dt.timedelta(1.25)]),
    ],
)
def test_from_days(clock, days, expected):
    assert from_days("x", np.array(days, float), clock).to_list() == expected
