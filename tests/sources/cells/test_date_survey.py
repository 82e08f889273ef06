import datetime as dt
import io

import pandas as pd
import polars as pl
import pytest

import slopewise as sw
from tests.sources.reading import advised, cells
from tests.support import close, refused

EPOCH = dt.datetime(1970, 1, 1)


def text(values):
    return "x;y\n" + "".join(f"{value};{i + i % 2 / 4}\n" for i, value in enumerate(values))


def days(moments):
    return [(moment - EPOCH) / dt.timedelta(1) for moment in moments]


@pytest.mark.parametrize("form", ["%y/%m/%d", "%y.%m.%d", "%y-%b-%d", "%y/%m/%d %H:%M:%S"])
def test_year_first_in_two_digits(form, write):
    moments = [dt.datetime(2023, 8, 26) + dt.timedelta(2 * i) for i in range(8)]
    path = write(text(moment.strftime(form) for moment in moments))
    assert advised(path, choice=-1) == ([days(moments), cells(path, "y")[0]], {"date_format": form})


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y"])
@pytest.mark.parametrize(("first", "step"), [(2023, 2), (1963, 731), (1935, 3000), (1997, 200)])
def test_two_digit_years_are_the_hundred_that_keep_them_together(form, first, step, write):
    moments = [dt.datetime(first, 8, 26) + dt.timedelta(step * i) for i in range(8)]
    path = write(text(moment.strftime(form) for moment in moments))
    assert cells(path)[0] == cells(sw.read(path, date_format=form))[0] == days(moments)


def test_years_that_fill_a_century(write):
    with refused("either century. Write the years in four digits"):
        cells(write(text(f"25/12/{year:02}" for year in range(0, 100, 3))))


def test_a_century_that_turns_late_in_a_long_file(write):
    path = write(text(["25/12/68"] * 250_000 + ["25/12/71"]))
    assert cells(path)[0][-2:] == days([dt.datetime(1968, 12, 25), dt.datetime(1971, 12, 25)])


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S,%f",
        "%Y-%m-%d %H:%M:%S:%f",
        "%Y%m%d%H%M%S%f",
        "%Y-%j %H.%M",
        "%a %d %B %Y %I%p",
        "%Y week %U day %w",
        "%d %b %Y",
        "%b-%y",
        "%c",
    ],
)
def test_a_format_means_what_it_does_to_strptime(form, write):
    moments = [
        dt.datetime(2024, 5, 6, 15, 4, 5, 250_000) + dt.timedelta(40.01 * i) for i in range(4)
    ]
    written = [moment.strftime(form).removesuffix("000") for moment in moments]
    expected = days(dt.datetime.strptime(cell, form) for cell in written)
    close(cells(sw.read(write(text(written)), date_format=form))[0], expected, rtol=1e-15)


@pytest.mark.parametrize("cell", ["2024-01-31 10:00:00,250", "Jan-24", "01/2024", "10:30"])
def test_the_format_that_is_advised_fits(cell, write):
    assert list(advised(write(text([cell] * 3)))[1]) == ["date_format"]


def test_names_of_zones_are_not_ignored(write):
    one = ["2024-03-10 01:00 EST", "2024-03-10 01:30 EST"]
    form = "%Y-%m-%d %H:%M %Z"
    assert len(cells(sw.read(write(text(one)), date_format=form))[0]) == 2
    with refused("'2024-03-10 03:00 EDT' in line 4 .* as its offset"):
        cells(sw.read(write(text([*one, "2024-03-10 03:00 EDT"])), date_format=form))


@pytest.mark.parametrize("offset", ["+05:30", "-03:30", "+02:00", "+00:00"])
def test_a_new_time_is_in_the_datas_own_offset(offset, tmp_path):
    written = [f"2024-01-31T{hour:02}:00:00{offset}" for hour in range(8, 14)]
    frame = pd.DataFrame({"x": pd.to_datetime(written), "y": [0, 1.25, 2, 3.25, 4, 5.25]})
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_feather(tmp_path / "a.arrow")
    for data in io.StringIO(text(written)), frame, tmp_path / "a.parquet", tmp_path / "a.arrow":
        fit = sw.load(sw.fit(data, y="y", x="x").save(tmp_path / "fit.json"))
        bare, full = (fit.predict("2024-01-31 10:30" + zone) for zone in ("", offset))
        close([bare["estimate"][0], full["estimate"][0]], [2.625, 2.625])
        assert bare["x"][0] == dt.datetime.fromisoformat("2024-01-31 10:30" + offset)


def test_times_of_several_offsets_need_one_for_a_new_time():
    times = ["2024-03-30 12:00+01:00", "2024-03-31 12:00+02:00", "2024-04-01 12:00+02:00"]
    fit = sw.fit(pl.DataFrame({"x": times, "y": [0, 23, 47]}), y="y", x="x")
    close(fit.mean_response("2024-03-31 13:00+02:00")["estimate"], [24])
    with refused("more than one offset"):
        fit.mean_response("2024-03-31 13:00")
