"""Parquet and Arrow files, whose columns have types."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from slopewise.sources.batch import batch_rows
from slopewise.sources.files.file import File
from slopewise.sources.files.reader import Reader
from slopewise.sources.names import find_columns, names_at, only
from slopewise.sources.pieces import Part, Piece, Pieces
from slopewise.sources.places import Lines, Place
from slopewise.sources.source import SAMPLE_CELLS

# Small Parquet files are read together, up to this many bytes and values.
_GROUP_BYTES = 2**24
_GROUP_VALUES = 2**23


def _scan(*files: File) -> pl.LazyFrame:
    paths = [file.path for file in files]
    scan = functools.partial(pl.scan_parquet, paths, glob=False, extra_columns="ignore")
    frame = scan(hive_partitioning=False)
    # Writers of partitioned data move a column into folder names such as sensor=12.
    keys = [folder.partition("=")[0] for folder in paths[0].parent.parts if "=" in folder]
    if keys and not set(keys) & set(frame.collect_schema()):
        return scan(hive_partitioning=True, hive_schema=dict.fromkeys(keys, pl.String))
    return frame


def _row_count(file: File) -> int:
    with file.reading():
        return int(_scan(file).select(pl.len()).collect().item())


class ParquetReader(Reader):
    @functools.cached_property
    def _schema(self) -> pl.Schema:
        with self.file.reading():
            return _scan(self.file).collect_schema()

    def column_names(self) -> list[str]:
        return self._schema.names()

    def part(self, wanted: Sequence[str]) -> Part:
        return _Parquet(self.file, self.spelled(wanted))

    def part_like(self, first: Part) -> Part:
        # Opening each of thousands of files twice would take longer than reading them.
        return _Parquet(self.file, first.names)

    def sample(self, name: str) -> pl.Series:
        (name,) = self.spelled([name])
        if self._schema[name] != pl.String:
            return pl.Series(dtype=self._schema[name])
        with self.file.reading():
            return only(_scan(self.file), [name]).head(SAMPLE_CELLS).collect().to_series()


class _Parquet(Part):
    def __init__(self, file: File, names: list[str]) -> None:
        self.file, self.names = file, names

    def expected_rows(self) -> int:
        return _row_count(self.file)

    def pieces(self, numbers: int = 0) -> Pieces:
        """PyArrow streams a file of any size in constant memory, where Polars reads far ahead."""
        import pyarrow as pa
        from pyarrow import parquet

        with self.file.reading(pa.ArrowException):
            frame = _scan(self.file)
            every = frame.collect_schema().names()
            names = [every[i] for i in find_columns(self.names, every, self.file.name)]
            types = only(frame, names).clear().collect()
            with parquet.ParquetFile(self.file.path, pre_buffer=False, buffer_size=2**20) as stored:
                inside = [name for name in types.columns if name in stored.schema_arrow.names]
                from_folders = only(frame, list({*names} - {*inside})).head(1).collect()
                first = 0
                for rows in stored.iter_batches(batch_rows(len(names)), columns=inside):
                    found = {name: pl.Series(name, rows[name]) for name in inside}
                    found |= {key.name: key.new_from_index(0, len(rows)) for key in from_folders}
                    columns = [found[name].cast(types[name].dtype) for name in names]
                    yield Piece(columns, Lines("row", self.file.name, first))
                    first += len(rows)

    @classmethod
    def pieces_of_all(cls, parts: Sequence[Any], numbers: int) -> Pieces:
        for group in _groups(parts):
            if piece := _together([part.file for part in group], group[0].names):
                yield piece
            else:
                yield from super().pieces_of_all(group, numbers)


def _groups(parts: Sequence[_Parquet]) -> Iterator[list[_Parquet]]:
    """The first file stands alone, since choosing the columns reads its group once more."""
    group: list[_Parquet] = []
    size = 0
    for part in parts:
        if group and (group[0] is parts[0] or size + part.file.size > _GROUP_BYTES):
            yield group
            group, size = [], 0
        group.append(part)
        size += part.file.size
    yield group


def _together(files: list[File], names: list[str]) -> Piece[Place] | None:
    """All the rows of small files. None leaves it to each file to be read, or refused, alone."""
    if files[0].size > _GROUP_BYTES // 4:
        return None
    limit = _GROUP_VALUES // len(names)
    try:
        rows = only(_scan(*files), names).head(limit).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None
    if len(rows) == limit:
        return None
    return Piece([rows.get_column(name) for name in names], _RowOfFiles(files))


@dataclass(frozen=True, slots=True)
class _RowOfFiles:
    files: list[File]

    def __call__(self, row: int) -> str:
        for file in self.files[:-1]:
            if row < (count := _row_count(file)):
                return f"row {row} of {file.name}"
            row -= count
        return f"row {row} of {self.files[-1].name}"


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
                columns = [pl.Series(table.column(fields.index(i))) for i in self._positions]
                yield Piece(columns, Lines("row", self._file.name, first))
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
