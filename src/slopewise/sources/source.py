"""A source of rows, and a table: some of its columns, which can be read any number of times."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import SMALL_ROWS, Batch, Reducer, Summary, batch_rows
from slopewise.sources.column import Column
from slopewise.sources.engines.progress import with_progress
from slopewise.sources.engines.threads import reduce_locally
from slopewise.sources.frames.convert import Kind, to_column


class Source(ABC):
    """Somewhere that has named columns: a frame, files or a cluster."""

    description: str
    """What to call it in a report: a path, or words such as ``a data frame``."""

    paths: tuple[Path, ...] = ()
    """The files that it reads, which no output may replace."""

    @abstractmethod
    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> "Table":
        """Find these columns, or refuse. No other column is ever touched."""

    @abstractmethod
    def column_names(self) -> list[str]: ...

    @abstractmethod
    def kind(self, name: str) -> Kind:
        """What a column holds, judged from its type or its first rows. Dates are numbers."""

    def column_beside(self, name: str, values: Any) -> Column:
        """Further values for these rows, such as weights."""
        return to_column(values, name)


class Table(ABC):
    """Selected columns."""

    numbers: tuple[str, ...]
    """The names of the columns of numbers, as the source spells them."""

    labels: tuple[str, ...]

    is_small = False
    """Whether the rows are a private copy, and so cheap to read again and sure not to change."""

    is_local = True
    """False on a cluster, where only ``reduce`` may be used."""

    is_ordered = True
    """Whether the rows have an order that every pass will see."""

    expected_rows: int | None = None
    """About how many rows there are, where that is cheap to tell, for showing progress."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """The rows in order, in at least one batch."""

    def reduce(self, reducer: Reducer[Summary]) -> Summary:
        return reduce_locally(reducer, with_progress(self.batches(), self.expected_rows))


class MemoryTable(Table):
    """Columns that are all in memory. Large ones are only viewed."""

    def __init__(self, numbers: Sequence[str], labels: Sequence[str], rows: Batch) -> None:
        self.numbers, self.labels = tuple(numbers), tuple(labels)
        self.is_small = rows.size <= SMALL_ROWS
        if self.is_small:
            rows = Batch(tuple([column.copy() for column in rows.numbers]), *rows[1:])
        self.rows, self.expected_rows = rows, rows.size

    def batches(self) -> Iterator[Batch]:
        step = batch_rows(len(self.numbers))
        if self.rows.size <= step:
            yield self.rows
            return
        for start in range(0, self.rows.size, step):
            yield self.rows.slice(start, start + step)

    def reduce(self, reducer: Reducer[Summary]) -> Summary:
        if self.rows.size <= batch_rows(len(self.numbers)):
            return reducer.summarise(self.rows)
        return super().reduce(reducer)


class ExtendedTable(Table):
    """A table followed by one more column of numbers, given as values: weights, or an order."""

    def __init__(self, table: Table, name: str, column: Column) -> None:
        if not table.is_local:
            raise SlopewiseError(f"On a cluster, {name} must be the name of a column.")
        self.numbers, self.labels = (*table.numbers, name), table.labels
        self.is_small, self.expected_rows = table.is_small, len(column.values)
        self._table, self._column = table, column.copy() if table.is_small else column

    def batches(self) -> Iterator[Batch]:
        given, rows = len(self._column.values), 0
        for batch in self._table.batches():
            start, rows = rows, rows + batch.size
            if rows <= given:
                extra = self._column.take(slice(start, rows))
                yield batch._replace(numbers=(*batch.numbers, extra))
        if rows != given:
            raise SlopewiseError(
                f"{self.numbers[-1]} has {given:,} values and the data has {rows:,} rows. "
                "Give one value for each row."
            )
