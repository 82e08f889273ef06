"""Parquet files. Polars reads small ones together, and PyArrow streams the rest."""

import functools
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import polars as pl

from slopewise.sources.batch import batch_rows
from slopewise.sources.files.arrow_files import column_of
from slopewise.sources.files.file import File
from slopewise.sources.files.reader import Reader
from slopewise.sources.names import find_columns, only
from slopewise.sources.places import Place, Rows
from slopewise.sources.source import SAMPLE_CELLS
from slopewise.sources.streams.pieces import Part, Piece, Pieces

# Small Parquet files are read together, up to this many bytes and values.
_GROUP_BYTES = 2**24
_GROUP_VALUES = 2**23
_NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__"
# Types at which Polars gives up on a whole file, though the column is not used.
_FOREIGN = re.compile(r"tz=[+-]|decimal256|extension|union|interval", re.IGNORECASE)


def _scan(*files: File) -> pl.LazyFrame:
    paths = [file.path for file in files]
    scan = functools.partial(pl.scan_parquet, paths, glob=False, extra_columns="ignore")
    frame, keys = scan(hive_partitioning=False), _folder_columns(files[0])
    if keys and not set(keys) & set(frame.collect_schema()):
        return scan(hive_partitioning=True, hive_schema=dict.fromkeys(keys, pl.String))
    return frame


def _folder_columns(file: File) -> dict[str, str | None]:
    """Writers of partitioned data move a column into the names of folders, such as sensor=12."""
    pairs = (folder.split("=", 1) for folder in file.path.parent.parts if "=" in folder)
    return {key: None if value == _NULL_FOLDER else unquote(value) for key, value in pairs}


def _suits_polars(file: File, names: Sequence[str]) -> bool:
    """Whether Polars can open the file, and would read these columns as they were meant.

    It loses the order of pandas' categories, and wraps INT96 around at 1677 and 2262.
    """
    if _is_beyond_arrow(file):
        return True
    with _opened(file) as stored:
        schema = stored.schema_arrow
        is_ordered = any(getattr(f.type, "ordered", False) for f in schema if f.name in names)
        return not (is_ordered or _int96(stored, names) or _FOREIGN.search(str(schema.types)))


def _is_beyond_arrow(file: File) -> bool:
    """Polars writes integers of 128 bits, which only it can read."""
    import pyarrow as pa
    from pyarrow import parquet

    with file.reading(pa.ArrowException):
        try:
            parquet.read_schema(file.path)
        except pa.ArrowNotImplementedError:
            return True
    return False


@contextmanager
def _opened(file: File, **options: Any) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow import parquet

    with (
        file.reading(pa.ArrowException),
        parquet.ParquetFile(file.path, pre_buffer=False, buffer_size=2**20, **options) as stored,
    ):
        yield stored


def _row_count(file: File) -> int:
    if _is_beyond_arrow(file):
        return int(_scan(file).select(pl.len()).collect().item())
    with _opened(file) as stored:
        return int(stored.metadata.num_rows)


class ParquetReader(Reader):
    def column_names(self) -> list[str]:
        return _column_names(self.file)

    def part(self, wanted: Sequence[str]) -> Part:
        self.require_no_lines()
        return _Parquet(self.file, self.spelled(wanted))

    def part_like(self, first: Part) -> Part:
        # Opening each of thousands of files twice would take longer than reading them.
        return _Parquet(self.file, first.names)

    def sample(self, name: str) -> pl.Series:
        names = self.spelled([name])
        with closing(_Parquet(self.file, names).pieces(rows=SAMPLE_CELLS)) as pieces:
            return next((piece.columns[0] for piece in pieces), pl.Series(dtype=pl.Null))


def _column_names(file: File) -> list[str]:
    if _is_beyond_arrow(file):
        return _scan(file).collect_schema().names()
    with _opened(file) as stored:
        return list(dict.fromkeys([*stored.schema_arrow.names, *_folder_columns(file)]))


class _Parquet(Part):
    def __init__(self, file: File, names: list[str]) -> None:
        self.file, self.names = file, names

    def expected_rows(self) -> int:
        return _row_count(self.file)

    def pieces(self, numbers: int = 0, rows: int | None = None) -> Pieces:
        every, first = _column_names(self.file), 0
        names = [every[i] for i in find_columns(self.names, every, self.file.name)]
        with closing(_batches(self.file, names, rows or batch_rows(len(names)))) as batches:
            for found in batches:
                yield Piece([found[name] for name in names], Rows(self.file.name, first))
                first += len(found[names[0]])

    @classmethod
    def pieces_of_all(cls, parts: Sequence[Any], numbers: int) -> Pieces:
        for group in _groups(parts):
            if piece := _together([part.file for part in group], group[0].names):
                yield piece
            else:
                yield from super().pieces_of_all(group, numbers)


def _batches(file: File, names: list[str], step: int) -> Generator[Any]:
    """PyArrow streams a file of any size in constant memory, where Polars reads far ahead."""
    if _is_beyond_arrow(file):
        with file.reading():
            yield from only(_scan(file), names).collect_batches(chunk_size=step)
        return
    with _opened(file) as stored, _opened(file, coerce_int96_timestamp_unit="us") as coarsely:
        inside = [name for name in stored.schema_arrow.names if name in names]
        folders = {
            key: pl.Series([value], dtype=pl.String) for key, value in _folder_columns(file).items()
        }
        times = _int96(stored, inside)
        coarse_batches = coarsely.iter_batches(step, columns=times)
        for rows in stored.iter_batches(step, columns=inside):
            found = {key: value.new_from_index(0, len(rows)) for key, value in folders.items()}
            found |= {name: column_of(rows, name) for name in inside}
            for coarse in pl.DataFrame(next(coarse_batches)) if times else ():
                # Nanoseconds are kept unless they have wrapped around.
                if not found[coarse.name].dt.year().equals(coarse.dt.year()):
                    found[coarse.name] = coarse
            yield found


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
    if files[0].size > _GROUP_BYTES // 4 or not _suits_polars(files[0], names):
        return None
    limit = _GROUP_VALUES // len(names)
    try:
        rows = only(_scan(*files), names).head(limit).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        return None
    if len(rows) == limit:
        return None
    return Piece([rows.get_column(name) for name in names], _RowOfFiles(files))


def _int96(stored: Any, names: Sequence[str]) -> list[str]:
    """The columns among these that hold times as Spark and Impala store them."""
    return [c.name for c in stored.schema if c.physical_type == "INT96" and c.path in names]


@dataclass(frozen=True, slots=True)
class _RowOfFiles(Place):
    files: list[File]

    def __call__(self, row: int) -> str:
        for file in self.files[:-1]:
            if row < (count := _row_count(file)):
                return f"row {row} of {file.name}"
            row -= count
        return f"row {row} of {self.files[-1].name}"
