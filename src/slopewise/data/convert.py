"""Turn a sequence of values into a checked column."""

from typing import Any

import numpy as np
import polars as pl

from slopewise.data.column import Clock, Column
from slopewise.errors import SlopewiseError

_TICKS_PER_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}


def to_column(values: Any, name: str) -> Column:
    """Check that ``values`` are numbers or times, without copying them where that is possible."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiub":
        return Column(values)
    if isinstance(values, np.ma.MaskedArray):
        return to_column(values.data, name)._replace(missing=np.ma.getmaskarray(values))
    if isinstance(values, np.ndarray) and values.dtype.kind == "M":
        values = values.astype("datetime64[us]")
    return _from_series(pl.Series(name, values, strict=False))


def to_labels(values: Any, name: str) -> pl.Series:
    return pl.Series(name, values)


def _from_series(series: pl.Series) -> Column:
    dtype, clock = series.dtype, None
    if dtype == pl.String:
        numbers = series.cast(pl.Float64, strict=False)
        bad = (numbers.is_null() & series.is_not_null()).arg_true()
        if len(bad):
            raise SlopewiseError(
                f"{series.name!r} is text: {series[bad[0]]!r} in row {bad[0]} is not a number."
            )
        series = numbers
    elif isinstance(dtype, pl.Datetime):
        clock = Clock("datetime", _TICKS_PER_DAY[dtype.time_unit], dtype.time_zone)
    elif dtype == pl.Date:
        clock = Clock("date", 1)
    elif not (dtype.is_numeric() or dtype == pl.Boolean):
        raise SlopewiseError(f"{series.name!r} holds {dtype} values. Give numbers or dates.")
    series = series.to_physical()
    if series.null_count():
        return Column(
            series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy(), clock
        )
    return Column(series.to_numpy(), None, clock)
