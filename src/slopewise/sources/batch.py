"""Batches of rows, and the reducers that summarise them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import polars as pl

from slopewise.numerics.arrays import Integers
from slopewise.sources.column import Column
from slopewise.sources.places import Place, Places, row_number

Summary = TypeVar("Summary")

# Values in one batch. It is fixed, so that a result does not depend on the number of cores.
BATCH_VALUES = 2**19
# Up to this many rows are copied into a fit, and read again whenever that is of use.
SMALL_ROWS = 100_000


def batch_rows(columns: int) -> int:
    return max(BATCH_VALUES // max(columns, 2), 2048)


class Batch(NamedTuple):
    """Consecutive rows of the selected columns, by name. One column may be in both mappings."""

    numbers: Mapping[str, Column]
    labels: Mapping[str, pl.Series]
    """Columns that name groups or categories, in any type."""

    size: int
    first_row: int = 0
    """The position of the first row among all the data rows of the source."""

    place: Place = row_number
    """Words for such a position in a message, such as ``line 12 of trees.csv``."""

    @staticmethod
    def joined(batches: Sequence["Batch"]) -> "Batch":
        """Consecutive batches, from the first, as one."""
        first = batches[0]
        if len(batches) == 1:
            return first
        return Batch(
            {name: Column.joined([b.numbers[name] for b in batches]) for name in first.numbers},
            {name: pl.concat([b.labels[name] for b in batches]) for name in first.labels},
            sum(batch.size for batch in batches),
            place=Places([b.first_row for b in batches], [b.place for b in batches]),
        )

    def split(self, columns: int = 0) -> Iterator["Batch"]:
        """The same rows in at least one batch, each short enough for so many columns or its own."""
        step = batch_rows(columns or len(self.numbers))
        for start in range(0, self.size or 1, step):
            rows = slice(start, start + step)
            yield Batch(
                {name: column.take(rows) for name, column in self.numbers.items()},
                {name: labels[rows] for name, labels in self.labels.items()},
                min(step, self.size - start),
                self.first_row + start,
                self.place,
            )

    def among(self, positions: Sequence[int]) -> Integers:
        """Those of these rows of the source that are here, counted from the first that is."""
        rows = np.array(positions, np.int64) - self.first_row
        return rows[(rows >= 0) & (rows < self.size)]

    def masked(self, positions: Sequence[int]) -> "Batch":
        """The same, with every number missing in these rows of the source."""
        hidden = np.zeros(self.size, bool)
        hidden[self.among(positions)] = True
        numbers = {
            name: c._replace(missing=hidden if c.missing is None else hidden | c.missing)
            for name, c in self.numbers.items()
        }
        return self._replace(numbers=numbers)

    def place_of(self, row: int | np.integer[Any]) -> str:
        """Words for one of these rows, counted from the first of them."""
        return self.place(self.first_row + int(row))


@dataclass(slots=True)
class Reducer(Generic[Summary]):
    """How to summarise one batch, and how to merge the summaries of neighbouring rows.

    ``summarise`` must accept a batch of no rows. ``merge`` must be associative, and gets the
    earlier rows on the left. Both may run in other threads or on other machines.
    """

    summarise: Callable[[Batch], Summary]
    merge: Callable[[Summary, Summary], Summary]

    fold: Callable[[Iterable[Batch]], Summary] | None = None
    """A faster way to summarise consecutive batches, for a summary that is costly to merge."""
