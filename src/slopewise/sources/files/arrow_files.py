"""Arrow's files and streams."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from slopewise.sources.batch import batch_rows
from slopewise.sources.files.file import File
from slopewise.sources.files.reader import Reader
from slopewise.sources.frames.containers import from_arrow
from slopewise.sources.names import find_columns, names_at
from slopewise.sources.places import Rows
from slopewise.sources.streams.pieces import Part, Piece, Pieces


class ArrowReader(Reader):
    """PyArrow reads both of Arrow's layouts, and passes over types that Polars does not have."""

    @functools.cached_property
    def _names(self) -> list[str]:
        import pyarrow as pa

        with self.file.reading(pa.ArrowException), pa.OSFile(str(self.file.path)) as stream:
            return list(_open_arrow(self.file, stream, []).schema.names)

    def column_names(self) -> list[str]:
        return self._names

    def part(self, wanted: Sequence[str]) -> Part:
        self.require_no_lines()
        found = find_columns(wanted, self._names, self.file.name, by_number=True)
        return _Arrow(self.file, names_at(self._names, found), found)


class _Arrow(Part):
    def __init__(self, file: File, names: list[str], positions: list[int]) -> None:
        self._file, self.names, self._positions = file, names, positions

    def pieces(self, numbers: int = 0) -> Pieces:
        import pyarrow as pa

        fields, first = sorted(set(self._positions)), 0
        with self._file.reading(pa.ArrowException), pa.OSFile(str(self._file.path)) as stream:
            reader = _open_arrow(self._file, stream, fields)
            if hasattr(reader, "get_batch"):
                reader = map(reader.get_batch, range(reader.num_record_batches))
            for table in _tables(reader, batch_rows(len(fields))):
                table.validate(full=True)
                columns = [column_of(table, fields.index(i)) for i in self._positions]
                yield Piece(columns, Rows(self._file.name, first))
                first += len(table)


def _open_arrow(file: File, stream: Any, fields: list[int]) -> Any:
    from pyarrow import ipc

    opener = ipc.open_file if file.start().startswith(b"ARROW1") else ipc.open_stream
    return opener(stream, options=ipc.IpcReadOptions(included_fields=fields))


def _tables(batches: Iterator[Any], rows: int) -> Iterator[Any]:
    """Record batches, which may be tiny, gathered into tables of about so many rows."""
    import pyarrow as pa

    held, count = [], 0
    for batch in batches:
        held.append(batch)
        count += len(batch)
        if count >= rows:
            yield pa.Table.from_batches(held)
            held, count = [], 0
    if held:
        yield pa.Table.from_batches(held)


def column_of(table: Any, column: int | str) -> pl.Series:
    field = table.schema.field(column)
    if any(b"ENUM" in key for key in field.metadata or ()):  # where Polars keeps the levels
        return pl.DataFrame(table.select([column])).to_series()
    return from_arrow(table.column(column), field.name)
