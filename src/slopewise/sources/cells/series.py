"""Columns from Polars series, and series from columns."""

from typing import Literal

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError
from slopewise.numerics.arrays import Floats
from slopewise.sources.cells.dates import DATE, TICKS_PER_DAY, TIME
from slopewise.sources.cells.notation import Notation
from slopewise.sources.cells.zones import shown_zone
from slopewise.sources.column import Clock, Column
from slopewise.sources.places import row_number

_UNITS: dict[int, Literal["ms", "us", "ns"]] = {
    TICKS_PER_DAY["us"]: "us",
    TICKS_PER_DAY["ns"]: "ns",
}

# The days of the years 1 to 9999, which are all that Python can show.
CALENDAR = (-719_161, 2_932_895)


def from_series(series: pl.Series, name: str) -> Column:
    """A series that has a type of numbers or times. Text is for a decoder."""
    dtype, clock = series.dtype, None
    if dtype.is_float() and dtype != pl.Float16:
        return Column(series.to_numpy())
    if dtype.is_decimal() or dtype in (pl.Int128, pl.UInt128):
        series = Notation().read(series.cast(pl.String), row_number)  # which rounds correctly
    elif dtype.is_temporal():
        series, clock = series.to_physical(), clock_of_type(dtype)
    elif dtype == pl.Null:
        series = series.cast(pl.Float64)
    elif not (dtype.is_numeric() or dtype == pl.Boolean):
        raise not_numbers(name, dtype)
    if not series.null_count() or series.dtype.is_float():
        return Column(series.to_numpy(), None, clock)
    return Column(series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy(), clock)


def is_text(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.String | pl.Categorical | pl.Enum)


def clock_of_type(dtype: pl.DataType) -> Clock | None:
    if isinstance(dtype, pl.Datetime):
        return Clock("datetime", TICKS_PER_DAY[dtype.time_unit], dtype.time_zone)
    if isinstance(dtype, pl.Duration):
        return Clock("duration", TICKS_PER_DAY[dtype.time_unit])
    return DATE if dtype == pl.Date else TIME if dtype == pl.Time else None


def type_of_clock(clock: Clock) -> pl.DataType:
    """The type that counts the clock's ticks, or milliseconds if they are seconds."""
    if clock.kind in ("date", "time"):
        return pl.Date() if clock.kind == "date" else pl.Time()
    unit = _UNITS.get(clock.ticks_per_day, "ms")
    return (
        pl.Duration(unit)
        if clock.kind == "duration"
        else pl.Datetime(unit, shown_zone(clock.time_zone))
    )


def as_series(name: str, column: Column) -> pl.Series:
    """A column as its user knows it: dates as dates."""
    values = column.values
    if values.dtype.kind == "f" and (values.itemsize not in (4, 8) or column.missing is not None):
        return pl.Series(name, column.floats(), nan_to_null=True)
    series = pl.Series(name, values.astype(values.dtype.newbyteorder("=")), nan_to_null=True)
    if column.missing is not None:
        series = series.scatter(np.flatnonzero(column.missing), None)
    if column.clock is None:
        return series
    if column.clock.ticks_per_day == TICKS_PER_DAY["s"]:  # a unit that Polars lacks
        series = series * 1000
    return series.cast(type_of_clock(column.clock))


def from_days(name: str, days: Floats, clock: Clock | None) -> pl.Series:
    """Values on the model's scale, as dates, times or durations if that is what they measure.

    Dates that fall within a day keep their time, and times of day past either midnight become
    durations. What is not finite, or is beyond the calendar, is null.
    """
    series = pl.Series(name, days, nan_to_null=True)
    if clock is None:
        return series
    ticks = (series * float(TICKS_PER_DAY["us"])).round().cast(pl.Int64, strict=False)
    if clock.kind == "time" and ticks.is_between(0, TICKS_PER_DAY["us"], "left").all():
        return (ticks * 1000).cast(pl.Time)
    if clock.kind in ("time", "duration"):
        return ticks.cast(pl.Duration("us"))
    ticks = ticks.set(~series.is_between(*CALENDAR).fill_null(True), None)
    moments = ticks.cast(pl.Datetime("us", shown_zone(clock.time_zone)))
    is_whole = clock.kind == "date" and (ticks % TICKS_PER_DAY["us"] == 0).all()
    return moments.cast(pl.Date) if is_whole else moments


def not_numbers(name: str, dtype: object) -> SlopewiseError:
    return SlopewiseError(f"{name!r} holds {dtype} values. Give real numbers or dates.")


def checked_labels(series: pl.Series, name: str) -> pl.Series:
    """The values in their own type, with null for NaN."""
    if series.dtype.is_nested():
        raise SlopewiseError(f"{name!r} holds {series.dtype} values. Give one label for each row.")
    return (series.fill_nan(None) if series.dtype.is_float() else series).alias(name)
