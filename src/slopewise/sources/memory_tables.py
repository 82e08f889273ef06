"""Tables that are in memory, or that have a column in memory beside them."""

from collections.abc import Iterator, Sequence

from slopewise.errors import SlopewiseError
from slopewise.sources.batch import SMALL_ROWS, Batch, Reducer, Summary, batch_rows
from slopewise.sources.column import Column
from slopewise.sources.source import Table


class MemoryTable(Table):
    """Columns that are all in memory. They may be the user's own, until they are ``kept``."""

    def __init__(
        self, numbers: Sequence[str], labels: Sequence[str], rows: Batch, *, is_small: bool = False
    ) -> None:
        self.numbers, self.labels, self._rows = tuple(numbers), tuple(labels), rows
        self.clocks = {name: column.clock for name, column in rows.numbers.items() if column.clock}
        self.is_small, self.expected_rows = is_small, rows.size

    def batches(self) -> Iterator[Batch]:
        return self._rows.split()

    def reduce(self, reducer: Reducer[Summary]) -> Summary:
        if self._rows.size <= batch_rows(len(self._rows.numbers)):
            return reducer.summarise(self._rows)
        return super().reduce(reducer)

    def whole(self) -> Batch:
        return self._rows

    def kept(self) -> Table:
        if self.is_small or self._rows.size > SMALL_ROWS:
            return self
        copies = {name: column.copy() for name, column in self._rows.numbers.items()}
        self._rows, self.is_small = Batch(copies, *self._rows[1:]), True
        return self


class ExtendedTable(Table):
    """A table with one more column of numbers, given as values: weights, or an order."""

    def __init__(self, table: Table, name: str, column: Column) -> None:
        if not (table.is_local and table.is_ordered):
            raise SlopewiseError(
                f"{name} must be the name of a column, because this source does not keep its rows "
                "in one place and order, so values cannot be paired with them. Make them a "
                "column, or collect the rows into a frame first."
            )
        self.numbers, self.labels, self.clocks = (*table.numbers, name), table.labels, table.clocks
        self.is_small, self.expected_rows = table.is_small, len(column.values)
        self._table, self._name = table, name
        self._column = column.copy() if table.is_small else column

    def batches(self) -> Iterator[Batch]:
        given, rows = len(self._column.values), 0
        for batch in self._table.batches():
            start, rows = rows, rows + batch.size
            if rows <= given:
                extra = {self._name: self._column.take(slice(start, rows))}
                yield batch._replace(numbers={**batch.numbers, **extra})
        if rows != given:
            raise SlopewiseError(
                f"{self._name} has {given:,} values and the data has {rows:,} rows. "
                "Give one value for each row."
            )
