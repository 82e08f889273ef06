"""New points at which to evaluate a model: the argument ``at``."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats
from slopewise.sources.batch import Batch
from slopewise.sources.cells.dates import TICKS_PER_DAY
from slopewise.sources.cells.notation import is_value
from slopewise.sources.column import Clock, Column
from slopewise.sources.frames.containers import is_instance
from slopewise.sources.frames.convert import type_of_clock
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.opening import STANDARD_INPUT, open_source
from slopewise.sources.source import MemoryTable, Source
from slopewise.sources.stream import joined

_EXAMPLES = {
    None: "numbers",
    "date": "dates, such as '2024-03-31'",
    "datetime": "dates or times, such as '2024-03-31 14:30'",
    "duration": "durations, such as a timedelta or '01:30:00'",
    "time": "times of day, such as '14:30:00'",
}
# The days of the years 1 to 9999, which are all that Python can show.
_CALENDAR = (-719_161, 2_932_895)
_SCALES = {None: "number", "date": "date", "datetime": "date", "duration": "span", "time": "span"}


class Points(NamedTuple):
    batch: Batch
    shown: list[pl.Series]
    """The points under their variables' names, for the table of results."""


def read_points(
    at: Any, variables: Sequence[str], clocks: Sequence[Clock | None], categories: Sequence[str]
) -> Points:
    """Read a value, a sequence, a mapping, a frame or a file of the variables and categories."""
    names = [*variables, *categories]
    if not names:
        return Points(Batch((), (), 1), [])
    if at is None:
        raise SlopewiseError(f"Say where, by giving values of {listed(names)} as at=.")
    batch = _rows(at, variables, categories)
    numbers = tuple(map(_on_clock, variables, batch.numbers, clocks))
    for name, column in zip(variables, numbers, strict=True):
        _require_finite(name, column, batch)
    labels = tuple(map(pl.Series.alias, batch.labels, categories))
    shown = [*map(as_series, variables, numbers), *labels]
    return Points(batch._replace(numbers=numbers, labels=labels), shown)


def names_a_file(at: Any) -> bool:
    """Whether ``at`` is a path, and not a number, a date or a category."""
    if not isinstance(at, str):
        return isinstance(at, os.PathLike)
    looks_like_one = at == STANDARD_INPUT or re.search(r"\.(?:csv|tsv|txt|xlsx|parquet)$", at, re.I)
    return not is_value(at) and bool(looks_like_one or os.path.isfile(at))  # noqa: PTH113


def _rows(at: Any, variables: Sequence[str], categories: Sequence[str]) -> Batch:
    names = [*variables, *categories]
    if not _is_table(at):
        source: Source = MemorySource(_columns(at, names), "at")
    else:
        source = open_source(at)
        if len(variables) == len(names) == 1 and source.column_names() == ["column_1"]:
            variables = ["column_1"]  # a bare list of values
    table = source.select(variables, categories)
    if not table.is_local:
        raise SlopewiseError("at is on a cluster. Collect it into a frame first.")
    return table.rows if isinstance(table, MemoryTable) else joined(list(table.batches()))


def _is_table(at: Any) -> bool:
    if isinstance(at, list | tuple):
        return bool(at) and isinstance(at[0], Mapping)
    if isinstance(at, np.ndarray):
        return at.dtype.names is not None
    return isinstance(at, Source | pl.LazyFrame) or names_a_file(at) or hasattr(at, "columns")


def _columns(at: Any, names: list[str]) -> dict[str, Any]:
    """Values for each name. One that is given alone holds for every point."""
    if is_instance(at, "pandas", "Series") and set(names) <= set(at.index):
        at = at.to_dict()  # a row of a frame
    elif isinstance(at, np.ndarray) and at.shape[1:] == (len(names),):
        at = dict(zip(names, at.T, strict=True))
    elif not isinstance(at, Mapping):
        if len(names) > 1:
            raise SlopewiseError(f"at must be a dict or a frame with values of {listed(names)}.")
        at = {names[0]: list(at) if isinstance(at, Iterator) else at}
    count = max((len(value) for value in at.values() if not _is_one(value)), default=1)
    return {name: [value] * count if _is_one(value) else value for name, value in at.items()}


def _is_one(value: Any) -> bool:
    return isinstance(value, str) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0


def _on_clock(name: str, column: Column, clock: Clock | None) -> Column:
    """Refuse values of another kind than the fitted ones, and put times in the same zone."""
    given = column.clock
    if given == clock:
        return column
    kind, given_kind = (None if c is None else c.kind for c in (clock, given))
    if _SCALES[kind] != _SCALES[given_kind]:
        if np.isnan(column.floats()).all():
            return column
        raise SlopewiseError(
            f"at gives {given_kind or 'number'}s for {name!r}. "
            f"Give {_EXAMPLES[kind]}, as in the data."
        )
    assert clock is not None and given is not None
    if given.time_zone and not clock.time_zone:
        raise SlopewiseError(
            f"at has a time zone and {name!r} has none, so they cannot be compared. "
            "Give the time as the data does, without a zone."
        )
    if given.time_zone:
        return column._replace(clock=given._replace(time_zone=clock.time_zone))
    return _localised(name, column, clock.time_zone) if clock.time_zone else column


def _localised(name: str, column: Column, zone: str) -> Column:
    """Times without a zone are what a clock shows in the data's zone."""
    wall = as_series(name, column)
    if wall.dtype == pl.Date:
        wall = wall.cast(pl.Datetime("us"))
    assert isinstance(wall.dtype, pl.Datetime)
    moments = wall.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    for time in wall.filter(moments.is_null()).drop_nulls()[:1]:
        raise SlopewiseError(
            f"Clocks in {zone} show {time} twice or never, as they change that night. "
            "Give the time with its offset, such as +01:00."
        )
    clock = Clock("datetime", TICKS_PER_DAY[wall.dtype.time_unit], zone)
    return Column(moments.to_physical().fill_null(0).to_numpy(), column.missing, clock)


def _require_finite(name: str, column: Column, batch: Batch) -> None:
    if column.values.dtype.kind == "f" and np.isinf(column.values).any():
        for row in np.flatnonzero(np.isinf(column.floats()))[:1]:
            raise SlopewiseError(
                f"at has an infinite value of {name!r} in {batch.place(int(row))}. "
                "Give finite points."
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
    ticks = ticks.set(~series.is_between(*_CALENDAR).fill_null(True), None)
    moments = ticks.cast(pl.Datetime("us", clock.time_zone))
    is_whole = clock.kind == "date" and (ticks % TICKS_PER_DAY["us"] == 0).all()
    return moments.cast(pl.Date) if is_whole else moments
