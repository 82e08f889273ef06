import datetime as dt
import io

import pytest

import slopewise as sw
from slopewise.sources.frames.convert import to_column
from tests.sources.reading import cells
from tests.support import close, refused

JANUARY_31 = (dt.date(2024, 1, 31) - dt.date(1970, 1, 1)).days


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-01-31|2024-02-01",
        "2024/1/31|2024/2/1",
        "31/01/2024|01/02/2024",
        "1/31/2024|2/1/2024",
        "31.01.2024|01.02.2024",
        "31/01/24|01/02/24",
        "31 Jan 2024|1 February 2024",
        "31-JAN-24|01-FEB-24",
        "January 31, 2024|Feb 1 2024",
        "31JAN2024|01FEB2024",
        "2024-01-31|Feb 2024",
        "2024-01-31|2024-02",
    ],
)
def test_dates(spelling):
    column = to_column(spelling.split("|"), "x")
    assert column.clock.kind == "date"
    assert column.floats().tolist() == [JANUARY_31, JANUARY_31 + 1]


@pytest.mark.parametrize(
    ("spelling", "zone"),
    [
        ("2024-01-31|2024-01-31T18:00", None),
        ("2024-01-31 00:00:00.000|2024-01-31 18:00:00", None),
        ("1/31/2024 12:00 AM|1/31/2024 6:00:00 pm", None),
        ("2024-01-31T00:00:00Z|2024-01-31T20:00:00+02:00", "several offsets"),
        ("2024-01-31 00:00 UTC|2024-01-31 12:30:00-0530", "several offsets"),
    ],
)
def test_dates_with_times(spelling, zone):
    column = to_column(spelling.split("|"), "x")
    assert (column.clock.kind, column.clock.time_zone) == ("datetime", zone)
    assert column.floats().tolist() == [JANUARY_31, JANUARY_31 + 0.75]


def test_sept():
    assert to_column(["3 Sept 1970"], "x").floats().tolist() == [245]


def test_nanoseconds_and_times_of_day():
    assert to_column(["1970-01-01 00:00:01.000000007"], "x").values.tolist() == [10**9 + 7]
    close(to_column(["06:00:00", "6:00:00 PM", "NA"], "x").floats()[:2], [0.25, 0.75])


def test_dates_that_are_the_same_in_either_order_are_not_ambiguous():
    assert to_column(["01/01/1970", "01/01/1971"], "x").floats().tolist() == [0, 365]


@pytest.mark.parametrize(
    ("spelling", "message"),
    [
        ("01/02/2024|03/04/2024", "ambiguous"),
        ("24-01-15|23-02-16", "ambiguous.*day-first and year-first"),
        ("13/01/2024|01/13/2024", "in row 1"),
        ("2024-01-31|2024-02-30", "'2024-02-30' in row 1, which is not a date"),
        ("2024-01-31|2024-02-01|45000", "'45000' in row 2"),
        ("2024-01-31 10:00Z|2024-01-31 11:00", "in row 1"),
        ("2024-02-01|2024-12-01|13/01/2024", "'13/01/2024' in row 2 .* may have swapped"),
        ("2000-01-01 00:00:00.123456789|1500-01-01 00:00:00", "in row 1"),
        ("12:30|13:45", "'12:30' in row 0"),
    ],
)
def test_dates_that_are_refused(spelling, message):
    with refused(message):
        to_column(spelling.split("|"), "x")


@pytest.mark.parametrize(
    ("cell", "form", "days"),
    [
        ("02/01/1970", "%d/%m/%Y", 1),
        ("02/01/1970", "%m/%d/%Y", 31),
        ("19700103", "%Y%m%d", 2),
        ("1970010212", "%Y%m%d%H", 1.5),
        ("1970-01-03", "%d/%m/%Y", 2),
        ("12:00", "%H:%M", 0.5),
        ("36:00", "%M:%S", 0.025),
        ("1970-01-01 12:00:00.000", "%Y-%m-%d %H:%M:%S.%f", 0.5),
    ],
)
def test_a_given_format_applies_to_the_dates_only(cell, form, days):
    source = sw.read(io.StringIO(f"x,y\n{cell},123456\n"), date_format=form)
    assert source.kinds(["x"]) == ["number"]
    assert cells(source) == [[days], [123456]]


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%Q%Q", "%Y", "%Y %H", "%d/%m", "%"])
def test_a_format_that_does_not_fit_is_refused(form):
    with refused("format"):
        cells(sw.read(io.StringIO("x,y\n02/01/70,1\n"), date_format=form))
