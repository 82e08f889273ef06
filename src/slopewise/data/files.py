"""CSV and Parquet files, read in batches."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from slopewise.data.batch import Batch, batch_rows
from slopewise.data.convert import to_column
from slopewise.data.memory import MemorySource
from slopewise.data.table import Source, Table
from slopewise.errors import SlopewiseError

_SMALL_BYTES = 2**22


class FileSource(Source):
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise SlopewiseError(f"There is no file {str(path)!r}.")
        self._path, self.description = path, str(path)

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        scan = pl.scan_parquet if self._path.suffix == ".parquet" else pl.scan_csv
        frame = scan(self._path, glob=False)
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
