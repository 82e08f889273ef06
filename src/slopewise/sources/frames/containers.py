"""Take values out of the containers of other libraries, without importing those."""

import re
import sys
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.errors import SlopewiseError
from slopewise.sources.cells.series import not_numbers
from slopewise.sources.cells.zones import with_offset


def is_instance(value: Any, library: str, *classes: str) -> bool:
    """``isinstance``, for a library that is not worth importing if the user has not."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def is_frame(value: Any) -> bool:
    return (
        isinstance(value, pl.DataFrame)
        or is_instance(value, "pandas", "DataFrame")
        or is_instance(value, "pyarrow", "Table", "RecordBatch")
    )


def unboxed(values: Any, name: str) -> NDArray[Any] | pl.Series:
    """Any sequence as one of the two containers that are read here."""
    if isinstance(values, pl.Series):
        return values
    if not isinstance(values, list | tuple | np.ndarray):
        if is_instance(values, "pandas", "Series", "Index", "Categorical"):
            return _from_pandas(values)
        if hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__"):
            return from_arrow(values, name)
        if isinstance(values, str | bytes | Set | Mapping) or not isinstance(values, Iterable):
            raise SlopewiseError(
                f"{name!r} must be a sequence of values, and is of type {type(values).__name__}."
            )
        values = values if hasattr(values, "__array__") else list(values)
    try:
        array = values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
    except ValueError:
        raise SlopewiseError(f"{name!r} holds lists. Give one value for each row.") from None
    if array.ndim != 1:
        if array.shape[1:] != (1,):
            raise SlopewiseError(f"{name!r} must be one column, and has the shape {array.shape}.")
        array = array[:, 0]
    return array


def _from_pandas(values: Any) -> NDArray[Any] | pl.Series:
    if isinstance(values.dtype, np.dtype):
        return np.asarray(values.values)
    import pyarrow as pa

    array = getattr(values, "array", values)
    if is_instance(array.dtype, "pandas", "PeriodDtype"):
        return np.asarray(array.to_timestamp())
    if getattr(array.dtype, "ordered", False) and not _are_in_their_own_order(array.categories):
        # An Enum keeps the order of the categories, and names the intervals of pd.cut.
        names = [str(category) for category in array.categories]
        if len(set(names)) == len(names):
            codes = pl.Series(array.codes)
            return pl.Series(names, dtype=pl.Enum(names)).gather(codes.set(codes < 0, None))
    try:
        series = from_arrow(pa.array(array), "")
    except (pa.ArrowException, SlopewiseError, TypeError):
        return np.asarray(array, object)
    is_foreign = series.dtype.is_nested() or series.dtype.is_extension()
    return np.asarray(array, object) if is_foreign else series


def _are_in_their_own_order(categories: Any) -> bool:
    return bool(categories.dtype.kind != "O" and categories.is_monotonic_increasing)


def from_arrow(values: Any, name: str) -> pl.Series:
    """An Arrow column as a series, with the order of its categories and with any time zone."""
    stored: Any = getattr(values, "type", None)
    try:
        if re.fullmatch(r"[+-]\d\d:\d\d", zone := str(getattr(stored, "tz", ""))):
            return with_offset(pl.Series(values.cast("int64")), stored.unit, zone)
        series = pl.Series(values)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise not_numbers(name, stored or "such") from None
    if getattr(stored, "ordered", False) and series.dtype != pl.Enum:
        whole = values.combine_chunks() if hasattr(values, "combine_chunks") else values
        levels = pl.Series(whole.dictionary)
        if levels.dtype == pl.String or not levels.is_sorted():
            return series.cast(pl.String).cast(pl.Enum(levels.cast(pl.String).drop_nulls()))
    return series


def is_missing(value: Any) -> bool:
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64):
        return bool(value != value)
    if isinstance(value, Decimal):
        return value.is_nan()
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def cell_text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
