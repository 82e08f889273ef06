"""New points at which to evaluate a model: the argument ``at``."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.advice import Option
from slopewise.errors import OptionError, SlopewiseError, listed
from slopewise.numerics.arrays import first_true
from slopewise.sources.batch import Batch
from slopewise.sources.cells.dates import TICKS_PER_DAY
from slopewise.sources.cells.notation import is_value
from slopewise.sources.cells.series import as_series
from slopewise.sources.cells.zones import SEVERAL_OFFSETS, fixed_offset
from slopewise.sources.column import Clock, Column
from slopewise.sources.frames.containers import is_instance
from slopewise.sources.frames.memory import MemorySource
from slopewise.sources.opening import STANDARD_INPUT, open_source
from slopewise.sources.source import Source, Table

_EXAMPLES = {
    None: "numbers",
    "date": "dates, such as '2024-03-31'",
    "datetime": "dates or times, such as '2024-03-31 14:30'",
    "duration": "durations, such as a timedelta or '01:30:00'",
    "time": "times of day, such as '14:30:00'",
}


class Points(NamedTuple):
    batch: Batch
    shown: list[pl.Series]
    """The points under their variables' names, for the table of results."""


def read_points(
    at: Any, variables: Sequence[str], clocks: Mapping[str, Clock], categories: Sequence[str] = ()
) -> Points:
    """Read a value, a sequence, a mapping, a frame or a file of the variables and categories."""
    names = [*variables, *categories]
    if not names:
        return Points(Batch({}, {}, 1), [])
    if at is None:
        raise SlopewiseError(
            f"Say where, by giving values of {listed(names)} as ", Option("at"), "."
        )
    table = _table(at, variables, categories)
    rows = table.whole()
    numbers = {
        name: _on_clock(name, rows.numbers[spelled], clocks.get(name))
        for name, spelled in zip(variables, table.numbers, strict=True)
    }
    labels = {
        name: rows.labels[spelled].alias(name)
        for name, spelled in zip(categories, table.labels, strict=True)
    }
    for name, column in numbers.items():
        _require_finite(name, column, rows)
    shown = [*itertools.starmap(as_series, numbers.items()), *labels.values()]
    return Points(rows._replace(numbers=numbers, labels=labels), shown)


def _names_a_file(at: Any) -> bool:
    """Whether ``at`` is a path, and not a number, a date or a category."""
    if not isinstance(at, str):
        return isinstance(at, os.PathLike)
    looks_like_one = at == STANDARD_INPUT or re.search(r"\.(?:csv|tsv|txt|xlsx|parquet)$", at, re.I)
    return not is_value(at) and bool(looks_like_one or os.path.isfile(at))  # noqa: PTH113


def _table(at: Any, variables: Sequence[str], categories: Sequence[str]) -> Table:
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
    return table


def _is_table(at: Any) -> bool:
    if isinstance(at, list | tuple):
        return bool(at) and isinstance(at[0], Mapping)
    if isinstance(at, np.ndarray):
        return at.dtype.names is not None
    return isinstance(at, Source | pl.LazyFrame) or _names_a_file(at) or hasattr(at, "columns")


def _columns(at: Any, names: list[str]) -> dict[str, Any]:
    """Values for each name. One that is given alone holds for every point."""
    if is_instance(at, "pandas", "Series") and set(names) <= set(at.index):
        at = at.to_dict()  # a row of a frame
    elif isinstance(at, np.ndarray) and at.shape[1:] == (len(names),):
        at = dict(zip(names, at.T, strict=True))
    elif not isinstance(at, Mapping):
        if len(names) > 1:
            example = Option("at", dict.fromkeys(names, 1))
            raise OptionError(
                f"A point needs a value of each of {listed(names)}, as in ", example, "."
            )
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
    if (given and given.is_calendar) != (clock and clock.is_calendar):
        if np.isnan(column.floats()).all():
            return column
        raise SlopewiseError(
            f"at gives {given.kind if given else 'number'}s for {name!r}. "
            f"Give {_EXAMPLES[clock and clock.kind]}, as in the data."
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
    if zone == SEVERAL_OFFSETS:
        raise SlopewiseError(
            f"The times of {name!r} have more than one offset, so at needs its own. "
            "Give the time with its offset, such as +01:00."
        )
    if (offset := fixed_offset(zone)) is not None:
        moments = wall - offset
    else:
        moments = wall.dt.replace_time_zone(zone, ambiguous="null", non_existent="null")
    if (row := first_true(moments.is_null() & wall.is_not_null())) is not None:
        raise SlopewiseError(
            f"Clocks in {zone} show {wall[row]} twice or never, as they change that night. "
            "Give the time with its offset, such as +01:00."
        )
    clock = Clock("datetime", TICKS_PER_DAY[wall.dtype.time_unit], zone)
    return Column(moments.to_physical().fill_null(0).to_numpy(), column.missing, clock)


def _require_finite(name: str, column: Column, batch: Batch) -> None:
    if column.values.dtype.kind != "f" or not np.isinf(column.values).any():
        return
    if (row := first_true(np.isinf(column.floats()))) is not None:
        raise SlopewiseError(
            f"at has an infinite value of {name!r} in {batch.place_of(row)}. Give finite points."
        )
