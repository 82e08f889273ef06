"""Turn a sequence of values, in any container, into a checked column or into labels."""

import datetime as dt
from contextlib import suppress
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import SMALL_ROWS
from slopewise.sources.cells.dates import DATE, TICKS_PER_DAY
from slopewise.sources.cells.decoders import NumberDecoder
from slopewise.sources.cells.notation import is_value
from slopewise.sources.cells.series import checked_labels, from_series, is_text, not_numbers
from slopewise.sources.column import Clock, Column
from slopewise.sources.engines.forks import require_unforked
from slopewise.sources.frames.containers import cell_text, is_missing, unboxed
from slopewise.sources.places import Place, row_number
from slopewise.sources.source import SAMPLE_CELLS, Kind, kind_of_cells


def to_column(values: Any, name: str, place: Place = row_number) -> Column:
    """Check that ``values`` are numbers or times, without copying them where that is possible."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiub":
        return Column(values)
    found = column_or_text(values, name)
    return found if isinstance(found, Column) else _decoded(found, name, place)


def column_or_text(values: Any, name: str) -> Column | pl.Series:
    """The values as a column if they have a type, and otherwise as cells yet to be read."""
    values = unboxed(values, name)
    if isinstance(values, pl.Series):
        if values.dtype == pl.Object:
            return _from_objects(values.to_list(), name)
        return values if is_text(values.dtype) else from_series(values, name)
    if values.dtype.kind in "OUST":
        return _from_objects(values.tolist(), name)
    if isinstance(values, np.ma.MaskedArray):
        column, hidden = to_column(values.data, name), np.ma.getmaskarray(values)
        return column._replace(
            missing=hidden if column.missing is None else hidden | column.missing
        )
    if values.dtype.kind in "fiub":
        return Column(values)
    if values.dtype.kind in "Mm":
        return _from_times(values, name)
    raise not_numbers(name, values.dtype)


def may_be_text(values: Any, name: str) -> bool:
    """Whether the type of a column, even an empty one, leaves open what its cells hold."""
    values = unboxed(values, name)
    if isinstance(values, pl.Series):
        return is_text(values.dtype) or values.dtype == pl.Object
    return values.dtype.kind in "OUST"


def to_labels(values: Any, name: str) -> pl.Series:
    """The values in their own type, with null for whatever is missing."""
    require_unforked("use groups or categories")
    if isinstance(values, list | tuple):
        values = np.fromiter(values, object, len(values))
    values = unboxed(values, name)
    if isinstance(values, np.ma.MaskedArray):
        hidden = np.flatnonzero(np.ma.getmaskarray(values))
        return to_labels(values.data, name).clone().scatter(hidden, None)
    series = values if isinstance(values, pl.Series) else _labels_of_array(values, name)
    if series.dtype == pl.Object:
        return to_labels(series.to_list(), name)
    return checked_labels(series, name)


def kind_of(values: Any, name: str) -> Kind:
    """Whether these first values of a column are numbers and dates, or text, or neither."""
    try:
        values = unboxed(values, name)
    except SlopewiseError:
        return "other"
    if isinstance(values, np.ndarray):
        if values.dtype.kind not in "OUST":
            return "number" if values.dtype.kind in "fiubMm" else "other"
        present = [value for value in values.tolist() if not is_missing(value)]
        known = str | bytes | Real | Decimal | np.generic | dt.date | dt.time | dt.timedelta
        if not all(isinstance(value, known) for value in present):
            return "other"
        cells = [cell_text(value) if isinstance(value, str | bytes) else "0" for value in present]
        return kind_of_cells(cells)
    dtype = values.dtype
    if dtype == pl.String:
        return kind_of_cells(values.drop_nulls().to_list())
    if dtype == pl.Object:
        return kind_of(np.fromiter(values, object, len(values)), name)
    if is_text(dtype):  # declared to be categories, even if they look like numbers
        return "ordered" if dtype == pl.Enum else "text"
    is_number = dtype.is_numeric() or dtype.is_temporal() or dtype in (pl.Boolean, pl.Null)
    return "number" if is_number else "other"


def _decoded(cells: pl.Series, name: str, place: Place) -> Column:
    if len(cells) > SMALL_ROWS:  # A column of words is refused by its first cells, and far sooner.
        first = (
            cells[:SAMPLE_CELLS].drop_nulls().cast(pl.String).str.strip_chars().unique().to_list()
        )
        if kind_of_cells(first) == "text" and not any(map(is_value, first)):
            _decoded(cells[:SAMPLE_CELLS], name, place)
    decoder = NumberDecoder(name)
    decoder.see(cells, place)
    decoder.conclude()
    return decoder.decode(cells, place)


def _from_times(values: NDArray[Any], name: str) -> Column:
    kind, (unit, _) = values.dtype.kind, np.datetime_data(values.dtype)
    if kind == "m" and unit in ("Y", "M"):
        raise SlopewiseError(f"{name!r} counts months or years, whose lengths vary. Give days.")
    if kind == "M" and unit in ("Y", "M", "W", "D"):
        unit, clock = "D", DATE
    else:
        unit = unit if unit in TICKS_PER_DAY else "ns" if unit in ("ps", "fs", "as") else "s"
        clock = Clock("datetime" if kind == "M" else "duration", TICKS_PER_DAY[unit])
    ticks, missing = values.astype(f"{kind}8[{unit}]", copy=False).view(np.int64), np.isnat(values)
    if missing.any():
        return Column(np.where(missing, 0, ticks), missing, clock)
    return Column(ticks, None, clock)


def _from_objects(values: list[Any], name: str) -> Column | pl.Series:
    types = set(map(type, values)) - {type(None)}
    if types <= {float}:
        return Column(np.array(values, float))
    if types != {str}:
        values = [None if is_missing(value) else value for value in values]
        types = set(map(type, values)) - {type(None)}
    if all(issubclass(kind, dt.timedelta | np.timedelta64) for kind in types) and types:
        spans = [getattr(value, "asm8", value) for value in values]  # pandas' nanoseconds
        return _from_times(np.array(spans, "m8"), name)
    if all(issubclass(kind, Real | Decimal | np.bool_) for kind in types):
        return _from_numbers(values, name)
    zones = {getattr(value, "tzinfo", None) for value in values if value is not None}
    if types in ({str}, {dt.date}, {dt.datetime}, {dt.time}) and zones == {None}:
        return column_or_text(pl.Series(values), name)
    # Whatever else is a number or a date says so in its text, and the rest is refused by its text.
    cells = pl.Series([None if v is None else cell_text(v) for v in values], dtype=pl.String)
    if len(zones) == 1 and (zone := getattr(zones.pop(), "key", None)):
        column = _decoded(cells, name, row_number)
        return column._replace(clock=column.clock and column.clock._replace(time_zone=zone))
    return cells


def _from_numbers(values: list[Any], name: str) -> Column:
    numbers = np.array([0 if value is None else value for value in values])
    try:
        numbers = numbers.astype(float) if numbers.dtype == object else numbers
    except OverflowError:
        raise SlopewiseError(f"{name!r} has a number beyond 1e308. Use other units.") from None
    return Column(numbers, np.array([value is None for value in values], bool))


def _labels_of_array(values: NDArray[Any], name: str) -> pl.Series:
    kind = values.dtype.kind
    if kind in "Mm":
        is_date = _from_times(values[:0], name).clock == DATE
        unit = "D" if is_date else "ns" if np.datetime_data(values.dtype)[0] == "ns" else "us"
        return pl.Series(values.astype(f"{kind}8[{unit}]"))
    if kind in "iub":
        native = values.dtype.newbyteorder("=")
        return pl.Series(values.astype(native, copy=len(values) <= SMALL_ROWS))
    if kind == "f":
        return pl.Series(values.astype(np.float32 if values.itemsize <= 4 else float))
    items = values.tolist()
    types = {str} if kind == "U" else set(map(type, items)) - {type(None)}
    if types <= {str}:
        return pl.Series(items, dtype=pl.String)
    if types != {int}:
        items = [None if is_missing(item) else item for item in items]
        items = [item.item() if isinstance(item, np.number | np.bool_) else item for item in items]
        types = set(map(type, items)) - {type(None)}
    if types in ({int}, {bool}, {float}, {int, float}, {dt.date}, {dt.datetime}):
        with suppress(OverflowError, TypeError):
            return pl.Series(items, dtype=pl.Float64 if float in types else None)
    return pl.Series([None if item is None else cell_text(item) for item in items], dtype=pl.String)
