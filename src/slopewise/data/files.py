"""CSV and Parquet files, read in batches."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from slopewise.data.batch import Batch, batch_rows
from slopewise.data.convert import Kind, to_column
from slopewise.data.memory import MemorySource
from slopewise.data.table import Source, Table
from slopewise.errors import SlopewiseError

_SMALL_BYTES = 2**22


class FileSource(Source):
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise SlopewiseError(f"There is no file {str(path)!r}.")
        self._path, self.description, self.paths = path, str(path), (path,)

    def _scan(self) -> pl.LazyFrame:
        scan = pl.scan_parquet if self._path.suffix == ".parquet" else pl.scan_csv
        return scan(self._path, glob=False)

    def column_names(self) -> list[str]:
        return self._scan().collect_schema().names()

    def kind(self, name: str) -> Kind:
        return MemorySource(self._scan().head(100).collect(), self.description).kind(name)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        frame = self._scan()
        if self._path.stat().st_size <= _SMALL_BYTES:
            return MemorySource(frame.collect(), self.description).select(numbers, labels)
        return LazyTable(frame, numbers, labels)


class LazyTable(Table):
    def __init__(self, frame: pl.LazyFrame, numbers: Sequence[str], labels: Sequence[str]) -> None:
        self.numbers, self.labels = tuple(numbers), tuple(labels)
        self._frame = frame.select(*dict.fromkeys([*numbers, *labels]))

    def batches(self) -> Iterator[Batch]:
        first_row = 0
        for frame in self._frame.collect_batches(chunk_size=batch_rows(len(self.numbers))):
            numbers = tuple(to_column(frame[name], name) for name in self.numbers)
            yield Batch(numbers, tuple(frame[name] for name in self.labels), len(frame), first_row)
            first_row += len(frame)
