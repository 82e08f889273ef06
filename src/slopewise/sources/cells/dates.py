"""Dates and times that are written as text."""

import datetime as dt
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import polars as pl

from slopewise.errors import OptionError
from slopewise.sources.column import Clock

Order = Literal["day", "month", "year"]
"""Which comes first in a date such as 01/02/03."""

DAY = 86_400
TICKS_PER_DAY = {"s": DAY, "ms": DAY * 10**3, "us": DAY * 10**6, "ns": DAY * 10**9}
DATE = Clock("date", 1)
TIME = Clock("time", TICKS_PER_DAY["ns"])

ELAPSED = Clock("duration", TICKS_PER_DAY["us"])
PAST_A_DAY = r"^(?:-\d+|2[4-9]|[3-9]\d|\d{3,}):\d\d:\d\d"
"""Hours that show a column to be of durations, and not of times of day."""

FIRST_YEAR = 1970
"""Years of two digits are the hundred from this one, unless their column shows otherwise."""

# A column may mix a few spellings, as when a spreadsheet leaves out the time at midnight.
_MOST_FORMATS = 24

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = (
    r"\d\d?:\d\d(?P<seconds>:\d\d(?:\.\d+)?)?(?P<half> ?[ap]m)?"
    r"(?P<zone> ?(?:z|utc|gmt|[+-]\d\d(?::?\d\d)?))?"
)
_MOMENT = re.compile(
    r"(?:(?P<year>\d{4}(?P<a>[-/.])\d\d?(?P=a)\d\d?|\d{4}-(?:0\d|1[0-2]))"
    r"|(?P<either>\d\d?(?P<b>[-/.])\d\d?(?P=b)(?:\d{4}|\d\d))"
    rf"|(?P<named>\d\d?\.?[-/ ]?{_MONTH}\.?,?[-/ ]?(?:\d{{4}}|\d\d)"
    rf"|\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?|{_MONTH}\.?[-/ ](?:\d\d?,?[-/ ])?\d{{4}}))"
    rf"(?:(?P<join>t|,? +){_TIME})?",
    re.IGNORECASE | re.ASCII,
)
_TIME_ALONE = re.compile(r"\d\d?:\d\d:\d\d(?:\.\d+)?( ?[ap]m)?", re.IGNORECASE | re.ASCII)
_HAS_TIME = re.compile(r"%-?[HIklTRXcs+]")
_HAS_YEAR = re.compile(r"%-?[YyGDFxcs+]")
_HAS_DAY = re.compile(r"%-?[dejmbBh]")
_END_OF_DAY = r"([ T])24(:00(?::00(?:\.0+)?)?(?:$|[ Z+-]))"  # as loggers write midnight
_PACKED = re.compile(r"(?:%[YymdHMS])+")
_HAS_ZONE = re.compile(r"%[:#]*z|%\+|(?:Z|UTC|GMT)$", re.IGNORECASE)


def is_date(cell: str) -> bool:
    return bool(_MOMENT.fullmatch(cell) or _TIME_ALONE.fullmatch(cell))


def formats_of(cell: str) -> dict[Order | None, str]:
    """The formats that a cell's shape allows, by the order that each assumes, if any."""
    if alone := _TIME_ALONE.fullmatch(cell):
        return {None: _time_format(":%S%.f", alone[1])}
    if not (match := _MOMENT.fullmatch(cell)):
        return {}
    time = ""
    if match["join"]:
        time = match["join"] + _time_format(":%S%.f" if match["seconds"] else "", match["half"])
        time += re.sub(r"[+-].*", "%#z", match["zone"] or "")
    if match["year"]:
        mark = match["a"]
        return {None: (f"%Y{mark}%m{mark}%d" if mark else "%Y-%m") + time}
    if match["named"]:
        form = _named_format(match["named"])
        if not re.fullmatch(r"\d\d\D+\d\d", match["named"]):
            return {None: form + time}
        return {None: form + time, "day": form + time, "year": f"%y{form[2:-2]}%d{time}"}
    mark = match["b"]
    year = "%Y" if match["either"][-4:].isdigit() else "%y"
    fields: dict[Order, list[str]] = {"day": ["%d", "%m", year], "month": ["%m", "%d", year]}
    if year == "%y":
        fields["year"] = [year, "%m", "%d"]
    return {order: mark.join(parts) + time for order, parts in fields.items()}


def _time_format(seconds: str, half: str | None) -> str:
    return f"%I:%M{seconds}{half[:-2]}%p" if half else f"%H:%M{seconds}"


def _named_format(date: str) -> str:
    date = re.sub(r"\d{4}", "\0", date)
    date = re.sub(r"[a-zA-Z]+", lambda month: "%b" if len(month[0]) == 3 else "%B", date)
    date = re.sub(r"\d+", "%d", date, count=1)
    return re.sub(r"\d+", "%y", date).replace("\0", "%Y")


def fitting_formats(cells: pl.Series) -> list[str]:
    """Formats that are never assumed, and that all these cells have, to suggest to the user."""
    days = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d"]
    times = [" %H:%M:%S,%f", " %H:%M:%S:%f", " %H:%M:%S %Z", " %H:%M %Z", " %H.%M", "T%H%M%S"]
    alone = ["%H:%M", "%M:%S", "%M:%S.%f", "%I:%M %p", "%b-%y", "%b %y", "%m/%Y", "%Y/%m", "%YM%m"]
    return [
        form
        for form in [*alone, "%c", *(day + time for day in days for time in times)]
        if len([*_by_python(cells, with_zone_name(form, cells[0]), format_clock(form))])
        == len(cells)
    ]


def with_zone_name(form: str, cell: str) -> str:
    """The format with this cell's own name of a zone for %Z, so that no other name fits it.

    Such names say too little to convert from: IST is the time of India, Ireland and Israel.
    """
    names = [name for name in re.findall(r"\b[A-Z]{1,5}\b", cell) if name not in ("AM", "PM")]
    return form.replace("%Z", names[-1]) if names else form


def format_clock(form: str) -> Clock:
    """What a format of ``strptime`` measures."""
    if not _HAS_YEAR.search(form):
        if _HAS_DAY.search(form):
            raise OptionError(
                f"The format {form!r} has no year, so the days between its dates are not known. "
                "Add the year to the dates and to the format."
            )
        return TIME
    if not _HAS_TIME.search(form):
        return DATE
    return Clock("datetime", TICKS_PER_DAY["us"], "UTC" if _HAS_ZONE.search(form) else None)


def clock_of(cells: pl.Series, form: str) -> Clock:
    """The clock that is fine enough for all these cells, of which the first has this format."""
    clock = format_clock(form)
    if clock == TIME or not cells.str.contains(":", literal=True).any():
        return clock
    unit = "ns" if cells.str.contains(r":\d\d\.\d{7}").any() else "us"
    return Clock("datetime", TICKS_PER_DAY[unit], clock.time_zone)


def as_strptime(
    cells: pl.Series, form: str, clock: Clock, first_year: int = FIRST_YEAR
) -> pl.Series:
    """The ticks of the cells under a format of Python's. The first left null does not have it.

    Polars reads the usual formats as Python does, and a hundred times as fast.
    """
    # Python's fraction of a second is %f after any mark. Polars has only %.f, with its point.
    alike, dotted = form.replace("%S,%f", "%S.%f").replace(".%f", "%.f"), cells
    if "%S,%f" in form:
        dotted = cells.str.replace(r"(\d),(\d+[^,]*)$", "$1.$2")
    ticks = pl.Series(dtype=pl.Int64).extend_constant(None, len(cells))
    if "%f" not in alike:
        with suppress(pl.exceptions.PolarsError):
            ticks = _in_format(dotted, alike, clock)
    unread = (ticks.is_null() & cells.is_not_null()).arg_true()
    if len(unread) and not _PACKED.fullmatch(form):
        found = list(_by_python(cells.gather(unread), form, clock))
        ticks = ticks.scatter(unread[: len(found)], found) if found else ticks
    return _in_century(ticks, form, clock, first_year)


def _by_python(cells: pl.Series, form: str, clock: Clock) -> Iterator[int]:
    """The ticks of the cells, up to the first that does not have the format."""
    start = dt.datetime(1900 if clock == TIME else 1970, 1, 1, tzinfo=dt.UTC)
    for cell in cells:
        try:
            moment = dt.datetime.strptime(cell, form)
        except (ValueError, re.error):
            return
        since = moment.replace(tzinfo=moment.tzinfo or dt.UTC) - start
        ticks = since // dt.timedelta(microseconds=1) * clock.ticks_per_day // TICKS_PER_DAY["us"]
        if abs(ticks) >= 2**63:
            return
        yield ticks


def elapsed(cells: pl.Series) -> pl.Series:
    """The ticks of text such as 36:00:00."""
    sign, *fields = cells.str.extract_groups(
        r"^(-?)(\d{1,9}):([0-5]\d):([0-5]\d(?:\.\d+)?)$"
    ).struct.unnest()
    hours, minutes, seconds = (field.cast(pl.Float64) for field in fields)
    ticks = ((hours * 60 + minutes) * 60 * 1e6 + (seconds * 1e6).round()).cast(pl.Int64)
    return (-ticks).zip_with(sign == "-", ticks)


def years_of(ticks: pl.Series, clock: Clock) -> pl.Series:
    return (ticks // clock.ticks_per_day).cast(pl.Date).dt.year()


def _in_century(ticks: pl.Series, form: str, clock: Clock, first_year: int) -> pl.Series:
    """Move years of two digits into the hundred that begin with ``first_year``."""
    if not has_short_year(form):
        return ticks
    centuries = (years_of(ticks, clock) - first_year) // 100
    if not (centuries != 0).any():
        return ticks
    days = (ticks // clock.ticks_per_day).cast(pl.Date)
    moved = days.dt.offset_by((centuries * -100).cast(pl.String) + "y")
    return ticks + (moved - days).dt.total_days() * clock.ticks_per_day


def has_short_year(form: str) -> bool:
    return bool(re.search(r"%[yDx]", form))


def _in_format(cells: pl.Series, form: str, clock: Clock) -> pl.Series:
    if _PACKED.fullmatch(form):  # which would take 123456 for 1234-5-6
        width = len(form) + 2 * form.count("%Y")
        if form[:2] in ("%d", "%m", "%y"):  # As a number, such a date loses a first zero.
            cells = cells.str.zfill(width)
        cells = cells.set((cells.str.len_bytes() != width).fill_null(False), None)
    if "%B" in form:
        cells = cells.str.replace(r"(?i)sept\b", "September")
    # Polars wants both the hour and the minute, or neither.
    if clock == TIME and not _HAS_TIME.search(form):
        cells, form = "0 " + cells, "%H " + form
    if "%H" in form and "%M" not in form:
        cells, form = cells + " 0", form + " %M"
    if clock == TIME:
        return cells.str.to_time(form, strict=False).to_physical()
    if "%Y" in form:  # which would take 24 for the year 24
        cells = cells.set(~cells.str.contains(r"\d{4}").fill_null(True), None)
    if clock == DATE:
        return cells.str.to_date(form, strict=False).to_physical().cast(pl.Int64)
    ticks = cells.str.to_datetime(form, time_unit="us", strict=False).to_physical()
    if clock.ticks_per_day == TICKS_PER_DAY["us"]:
        return ticks
    # Nanoseconds reach from 1678 to 2261 only, and would wrap around beyond.
    cells = cells.set((ticks.abs() >= 2**63 // 1000).fill_null(True), None)
    return cells.str.to_datetime(form, time_unit="ns", strict=False).to_physical()


def in_order(
    cells: pl.Series, order: Order | None, clock: Clock, first_year: int = FIRST_YEAR
) -> pl.Series:
    """The ticks of the cells. The first cell that is left null is no such date."""
    if clock.kind == "datetime" and (is_late := cells.str.contains(_END_OF_DAY)).any():
        early = in_order(cells.str.replace(_END_OF_DAY, "${1}00$2"), order, clock, first_year)
        return early + is_late.cast(pl.Int64) * clock.ticks_per_day
    ticks = pl.Series(dtype=pl.Int64).extend_constant(None, len(cells))
    for _ in range(_MOST_FORMATS):
        unread = (ticks.is_null() & cells.is_not_null()).arg_true()
        if not len(unread):
            break
        forms = formats_of(cells[unread[0]])
        form = forms.get(order, forms.get(None))
        if form is None or not _suits(format_clock(form), clock):
            break
        read = _in_format(cells.gather(unread), form, clock)
        ticks = ticks.scatter(unread, _in_century(read, form, clock, first_year))
        if ticks[unread[0]] is None:
            break
    return ticks


def _suits(cell: Clock, column: Clock) -> bool:
    """A time with a zone and one without are not on one scale, and neither fits in a date."""
    kinds = (cell.kind, column.kind)
    return bool(cell.time_zone) == bool(column.time_zone) and (
        cell.kind == column.kind or kinds == ("date", "datetime")
    )
