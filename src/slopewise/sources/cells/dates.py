"""Dates and times that are written as text."""

import re
from typing import Literal

import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.sources.column import Clock

Order = Literal["day", "month", "year"]
"""Which comes first in a date such as 01/02/03."""

DAY = 86_400
TICKS_PER_DAY = {"s": DAY, "ms": DAY * 10**3, "us": DAY * 10**6, "ns": DAY * 10**9}
DATE = Clock("date", 1)
TIME = Clock("time", TICKS_PER_DAY["ns"])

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
_HAS_DATE = re.compile(r"%-?[YyGDFxcs+]")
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
        return {None: _named_format(match["named"]) + time}
    mark = match["b"]
    year = "%Y" if match["either"][-4:].isdigit() else "%y"
    fields: dict[Order, list[str]] = {"day": ["%d", "%m", year], "month": ["%m", "%d", year]}
    if year == "%y" and mark == "-":
        fields["year"] = [year, "%m", "%d"]
    return {order: mark.join(parts) + time for order, parts in fields.items()}


def _time_format(seconds: str, half: str | None) -> str:
    return f"%I:%M{seconds}{half[:-2]}%p" if half else f"%H:%M{seconds}"


def _named_format(date: str) -> str:
    date = re.sub(r"\d{4}", "\0", date)
    date = re.sub(r"[a-zA-Z]+", lambda month: "%b" if len(month[0]) == 3 else "%B", date)
    date = re.sub(r"\d+", "%d", date, count=1)
    return re.sub(r"\d+", "%y", date).replace("\0", "%Y")


def format_clock(form: str) -> Clock:
    """What a format of ``strptime`` measures."""
    if not _HAS_TIME.search(form) and _HAS_DATE.search(form):
        return DATE
    if not _HAS_DATE.search(form):
        return TIME
    return Clock("datetime", TICKS_PER_DAY["us"], "UTC" if _HAS_ZONE.search(form) else None)


def clock_of(cells: pl.Series, form: str) -> Clock:
    """The clock that is fine enough for all these cells, of which the first has this format."""
    clock = format_clock(form)
    if clock == TIME or not cells.str.contains(":", literal=True).any():
        return clock
    unit = "ns" if cells.str.contains(r":\d\d\.\d{7}").any() else "us"
    return Clock("datetime", TICKS_PER_DAY[unit], clock.time_zone)


def in_format(cells: pl.Series, form: str, clock: Clock) -> pl.Series:
    """The ticks of the cells that have this format, and null for the others."""
    # Python writes a fraction of a second as .%f, and Polars as %.f.
    try:
        return _in_format(cells, form.replace(".%f", "%.f"), clock)
    except pl.exceptions.PolarsError:
        raise SlopewiseError(
            f"{form!r} is not the format of a whole date or time. Give one such as '%d/%m/%Y'."
        ) from None


def _in_format(cells: pl.Series, form: str, clock: Clock) -> pl.Series:
    if re.fullmatch(r"(?:%[YymdHMS])+", form):  # which would take 123456 for 1234-5-6
        width = len(form) + 2 * form.count("%Y")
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


def in_order(cells: pl.Series, order: Order | None, clock: Clock) -> pl.Series:
    """The ticks of the cells. The first cell that is left null is no such date."""
    ticks = pl.Series(dtype=pl.Int64).extend_constant(None, len(cells))
    for _ in range(_MOST_FORMATS):
        unread = (ticks.is_null() & cells.is_not_null()).arg_true()
        if not len(unread):
            break
        forms = formats_of(cells[unread[0]])
        form = forms.get(order, forms.get(None))
        if form is None or not _suits(format_clock(form), clock):
            break
        ticks = ticks.scatter(unread, in_format(cells.gather(unread), form, clock))
        if ticks[unread[0]] is None:
            break
    return ticks


def _suits(cell: Clock, column: Clock) -> bool:
    """A time with a zone and one without are not on one scale, and neither fits in a date."""
    kinds = (cell.kind, column.kind)
    return cell.time_zone == column.time_zone and (
        cell.kind == column.kind or kinds == ("date", "datetime")
    )
