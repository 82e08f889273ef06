"""Results for other programs to read: JSON, CSV and Parquet, never rounded."""

import itertools
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any, Literal, get_args

import polars as pl

from slopewise.errors import OptionError, require_choice
from slopewise.show.atomic import replacing
from slopewise.show.escaping import printable
from slopewise.show.report.reported import as_row
from slopewise.show.result import inputs_of
from slopewise.sources.engines.forks import require_unforked
from slopewise.typing import ExportFormat, HasFigures, PathLike

_OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\s*[=+\-@]")
# A signed number, or signs alone, as in the labels -0.5 and +/-.
_HARMLESS = re.compile(r"[-+](?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d+)?%?|[-+][-+/]*")


def export(
    result: pl.DataFrame | Iterable[pl.DataFrame] | HasFigures | Mapping[str, object],
    to: PathLike | IO[str],
    *,
    format: ExportFormat | None = None,
) -> None:
    """Write a result for another program to read, with nothing rounded.

    Parameters
    ----------
    result
        A table; or the consecutive parts of one, of which only one is held at a time; or any other
        result, or its ``to_dict()``.
    to
        An open text file, or a path. A path is written whole or not at all, and never over the data
        of a table.
    format
        ``"json"``, ``"csv"`` or ``"parquet"``. By default it is the path's ending.

    Examples
    --------
    >>> import sys, slopewise as sw
    >>> sw.export(sw.Interval(1.5, 2.5, 0.95), sys.stdout, format="csv")
    low,high,level,method
    1.5,2.5,0.95,t
    """
    require_unforked("export a table")
    if not isinstance(to, str | os.PathLike):
        require_choice("For an open file, format", format, Literal["json", "csv"])
        for piece in _json_pieces(result) if format == "json" else _csv_pieces(_tables(result)):
            to.write(piece)
        return
    ending = format or Path(to).suffix.lower().removeprefix(".")
    if ending not in get_args(ExportFormat):
        raise OptionError(f"{str(to)!r} must end in .csv or .parquet, or in .json.")
    inputs = inputs_of(result)
    if not _is_record(result):
        tables = _tables(result)
        first = next(tables)
        result, inputs = itertools.chain([first], tables), inputs_of(first)
    with replacing(to, inputs=inputs) as scratch:
        if ending == "parquet":
            _write_parquet(_tables(result), scratch)
            return
        with scratch.open("w", encoding="utf-8", newline="") as file:
            export(result, file, format="json" if ending == "json" else "csv")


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


def _is_record(result: Any) -> bool:
    is_table = isinstance(result, pl.DataFrame)
    return isinstance(result, Mapping) or (hasattr(result, "to_dict") and not is_table)


def _fields(record: Any) -> Mapping[str, Any]:
    return record if isinstance(record, Mapping) else record.to_dict()


def _tables(result: Any) -> Iterator[pl.DataFrame]:
    """A record is a table of one row, which leaves out any tables within it."""
    if _is_record(result):
        return iter([as_row(_fields(result)).fill_nan(None)])
    return iter([result] if isinstance(result, pl.DataFrame) else result)


def _csv_pieces(tables: Iterable[pl.DataFrame]) -> Iterator[str]:
    return (as_csv(table, header=not position) for position, table in enumerate(tables))


def _json_pieces(result: Any) -> Iterator[str]:
    """A record as an object, or the consecutive parts of a table as one list of rows."""
    if _is_record(result):
        yield as_json(_fields(result)) + "\n"
        return
    opening = "["
    for table in _tables(result):
        for part in table.iter_slices():
            yield opening + as_json(part)[1:-2]
            opening = ","
    yield "[]\n" if opening == "[" else "\n]\n"


def _write_parquet(tables: Iterator[pl.DataFrame], path: Path) -> None:
    from pyarrow import parquet

    parts = (table.to_arrow() for table in tables)
    first = next(parts)
    with parquet.ParquetWriter(path, first.schema, use_dictionary=False) as writer:
        for part in itertools.chain([first], parts):
            writer.write_table(part)


def _inert(text: str) -> str:
    """A label as it was, to join back on, unless a terminal or a spreadsheet would obey it."""
    text = _OBEYED.sub(lambda control: printable(control[0]), text)
    return "'" + text if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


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
