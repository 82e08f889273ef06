import datetime as dt

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from tests.sources.reading import advised, cells
from tests.support import close, refused

DAYS = [dt.datetime(2023, 12, 20) + dt.timedelta(days=4 * i) for i in range(9)]
SINCE_1970 = [(day - dt.datetime(1970, 1, 1)).days for day in DAYS]


def column(values):
    return "x,y\n" + "".join(f"{value},{i % 3}\n" for i, value in enumerate(values))


@pytest.mark.parametrize(
    "form", ["%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%m%d%H", "%Y%m%d%H%M", "%y%m%d", "%d%m%y"]
)
def test_packed_dates_are_not_taken_for_numbers(form, write, tmp_path):
    numbers = [int(day.strftime(form)) for day in DAYS]
    pl.DataFrame({"x": numbers, "y": range(9)}).write_parquet(typed := tmp_path / "a.parquet")
    for path in write(column(numbers)), typed:
        read, options = advised(path)
        assert (read[0], options) == (SINCE_1970, {"date_format": form})
        assert advised(path, choice=-1)[0][0] == numbers


def test_other_long_numbers_are_numbers(write):
    pascals = np.random.default_rng(0).integers(100_900, 101_290, 40).tolist()
    for values in (
        [20_000_000, 20_150_000, 20_240_131],
        [1_700_000_000 + i for i in range(9)],
        pascals,
    ):
        assert cells(write(column(values)))[0] == values


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("minutes", [0.05, 10, 60])
def test_a_log_that_passes_midnight(step, minutes, write):
    times = [dt.datetime(2024, 1, 2) + dt.timedelta(minutes=minutes * i) for i in range(-3, 30)]
    path = write(column(f"{time:%H:%M:%S}" for time in times[::step]))
    with refused("'x' passes midnight in line"):
        cells(path)
    assert max(advised(path)[0][0]) < 1


def test_the_format_of_short_times_does_not_hide_midnight(write):
    with refused("passes midnight"):
        cells(sw.read(write(column(["23:40", "23:50", "00:00", "00:10"])), date_format="%H:%M"))


def test_times_of_day_in_no_order_or_by_day_are_data(write):
    minutes = np.random.default_rng(0).integers(0, 1440, 300)
    close(cells(write(column(f"{m // 60}:{m % 60:02}:00" for m in minutes)))[0], minutes / 1440)
    assert len(cells(write(column([f"{hour}:00:00" for hour in range(6, 21)] * 3)))[0]) == 45


def test_a_log_with_a_pause_over_midnight(write):
    with refused("passes midnight in line 5"):
        cells(write(column(["20:00:00", "20:15:00", "22:00:00", "02:00:00", "08:00:00"])))


def test_hours_past_a_day_and_the_end_of_a_day(write):
    assert cells(write(column(["0:00:00", "12:00:00", "36:00:00"])))[0] == [0, 0.5, 1.5]
    assert cells(write(column(["1970-01-01 12:00", "1970-01-01 24:00"])))[0] == [0.5, 1]


def test_new_dates_of_two_digit_years_cannot_slip_a_century_or_an_order(write):
    fit = sw.fit(write(column(["06/15/67", "06/15/68", "06/15/69", "06/15/70"])), y="y", x="x")
    with refused("reads as 2068-06-15.*Write it as"):
        fit.predict("06/15/68")
    assert len(fit.predict(["06/15/71"])) == len(fit.predict("1968-06-15")) == 1
    path = write(column(["24/01/25", "24/01/26", "24/01/28"]))
    fit = sw.fit(sw.read(path, date_format="%y/%m/%d"), y="y", x="x")
    with refused("reads as 2026-02-24"):
        fit.update(write(column(["24/02/26"]), "more.csv"))
