"""Results for other programs to read: JSON and CSV, never rounded."""

import json
import math
from collections.abc import Mapping
from typing import Any

import polars as pl

from slopewise.present.render import printable

# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")


def as_json(result: object) -> str:
    """Strict JSON: undefined is null, infinity is a string, and a table is a list of its rows."""
    return json.dumps(_plain(result), indent=2, allow_nan=False, default=str)


def as_csv(table: pl.DataFrame, *, header: bool = True) -> str:
    """CSV in which text that a spreadsheet would take for a formula has an apostrophe before it."""
    columns: dict[str, pl.Series] = {}
    for column in table:
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
            column = pl.Series(column.name, [None if v is None else str(v) for v in column])
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            column = column.cast(pl.String)
            column = column.replace({text: _inert(text) for text in column.drop_nulls().unique()})
        elif column.dtype == pl.Duration:
            column = column.dt.to_string()
        columns[_inert(column.name)] = column
    return pl.DataFrame(columns).write_csv(include_header=header)


def _inert(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text


def _plain(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(float(value))
    if isinstance(value, pl.DataFrame):
        return _plain(value.to_dicts())
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
