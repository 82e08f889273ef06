"""Sources that are already in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from slopewise.data.batch import Batch
from slopewise.data.convert import to_column, to_labels
from slopewise.data.table import MemoryTable, Source, Table
from slopewise.errors import SlopewiseError, listed


class MemorySource(Source):
    """Anything that gives a column for a name."""

    def __init__(self, columns: Mapping[str, Any] | pl.DataFrame, description: str) -> None:
        self._columns, self.description = columns, description

    def select(self, numbers: Sequence[str], labels: Sequence[str] = ()) -> Table:
        for name in (*numbers, *labels):
            if name not in self._columns:
                raise SlopewiseError(f"There is no column {name!r}.")
        columns = tuple([to_column(self._columns[name], name) for name in numbers])
        keys = tuple([to_labels(self._columns[name], name) for name in labels])
        sizes = [len(column.values) for column in columns] + [len(key) for key in keys]
        for name, size in zip((*numbers, *labels), sizes, strict=True):
            if size != sizes[0]:
                raise SlopewiseError(
                    f"{listed(numbers[:1])} has {sizes[0]:,} values and {name!r} has {size:,}. "
                    "Give one value of each for every row."
                )
        return MemoryTable(numbers, labels, Batch(columns, keys, sizes[0]))
