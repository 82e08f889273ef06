"""New points at which to evaluate a model: the argument ``at``."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from slopewise.data.batch import Batch
from slopewise.data.column import Clock, Column
from slopewise.data.memory import MemorySource
from slopewise.data.table import MemoryTable
from slopewise.errors import SlopewiseError, listed
from slopewise.numerics.arrays import Floats


class Points(NamedTuple):
    batch: Batch
    shown: list[pl.Series]
    """The points under their variables' names, for the table of results."""


def read_points(
    at: Any, variables: Sequence[str], clocks: Sequence[Clock | None], categories: Sequence[str]
) -> Points:
    """Read a value, a sequence, a mapping or a frame of the given variables and categories."""
    names = [*variables, *categories]
    if not names:
        return Points(Batch((), (), 1), [])
    if at is None:
        raise SlopewiseError(f"Say where, by giving values of {listed(names)} as at=.")
    if not isinstance(at, Mapping | pl.DataFrame):
        if len(names) > 1:
            raise SlopewiseError(f"at must be a dict or a frame with values of {listed(names)}.")
        at = {names[0]: at}
    if isinstance(at, Mapping):
        at = {name: [value] if np.ndim(value) == 0 else value for name, value in at.items()}
    table = MemorySource(at, "at").select(variables, categories)
    assert isinstance(table, MemoryTable)
    batch = table.rows
    shown = [as_series(name, column) for name, column in zip(variables, batch.numbers, strict=True)]
    return Points(batch, [*shown, *batch.labels])


def as_series(name: str, column: Column) -> pl.Series:
    """A column as its user knows it: dates as dates."""
    if column.clock is None:
        return pl.Series(name, column.values if column.missing is None else column.floats())
    return from_days(name, column.floats(), column.clock)


def from_days(name: str, days: Floats, clock: Clock | None) -> pl.Series:
    """Values on the model's scale, as dates or times if that is what they measure."""
    series = pl.Series(name, days, nan_to_null=True)
    if clock is None:
        return series
    microseconds = (series * 86_400e6).round().cast(pl.Int64, strict=False)
    return microseconds.cast(pl.Datetime("us", clock.time_zone))
