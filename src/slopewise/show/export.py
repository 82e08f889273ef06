"""Results for other programs to read: JSON and CSV, never rounded."""

import dataclasses
import itertools
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from slopewise.errors import OptionError
from slopewise.show.atomic import replacing
from slopewise.show.render import printable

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


def csv_pieces(tables: Iterable[pl.DataFrame]) -> Iterator[str]:
    """One CSV text, from the consecutive parts of a table."""
    return (as_csv(table, header=not position) for position, table in enumerate(tables))


def json_pieces(tables: Iterable[pl.DataFrame]) -> Iterator[str]:
    """One JSON list of rows, from the consecutive parts of a table."""
    opening = "["
    for table in tables:
        for part in table.iter_slices():
            yield opening + as_json(part)[1:-2]
            opening = ","
    yield "[]\n" if opening == "[" else "\n]\n"


def write_tables(tables: Iterable[pl.DataFrame], path: Path, *, inputs: tuple[Path, ...]) -> None:
    """Write the consecutive parts of a table as one file, holding only one at a time."""
    ending = path.suffix.lower()
    if ending not in (".csv", ".parquet"):
        raise OptionError(f"{str(path)!r} must end in .csv or .parquet.")
    with replacing(path, inputs=inputs) as scratch:
        if ending == ".csv":
            with scratch.open("w", encoding="utf-8", newline="") as file:
                file.writelines(csv_pieces(tables))
            return
        from pyarrow import parquet

        parts = (table.to_arrow() for table in tables)
        first = next(parts)
        with parquet.ParquetWriter(scratch, first.schema, use_dictionary=False) as writer:
            for part in itertools.chain([first], parts):
                writer.write_table(part)


def fields_of(record: Any) -> dict[str, Any]:
    """The public fields of a record such as a ``Test``."""
    names = (field.name for field in dataclasses.fields(record))
    return {name: getattr(record, name) for name in names if not name.startswith("_")}


def _inert(text: str) -> str:
    text = printable(text)
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text


def _plain(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(float(value))
    if isinstance(value, pl.DataFrame):
        return _plain(value.to_dicts())
    if dataclasses.is_dataclass(value):
        return _plain(fields_of(value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
